"""Cut the chosen chapters into chunks. No chunk crosses a chapter."""

from bookgist.books import READER_VERSION, Book, split_chapter
from bookgist.errors import BadInput
from bookgist.steps.extract import EXTRACT
from bookgist.steps.results import Chunk, Chunks
from bookgist.steps.step import CodeStep


def chunk(book: Book, choice: str | None, max_tokens: int) -> Chunks:
    return Chunks(
        chunks=[
            Chunk(chapter=index, start=start, end=end)
            for index in chosen_units(book, choice)
            for start, end in split_chapter(book, index, max_tokens)
        ]
    )


def unit_numbers(book: Book) -> list[int]:
    """Each unit's number for `--chapters`. Matter that is left out comes last, so that chapter 1 is 1."""
    order = sorted(range(len(book.units)), key=lambda index: not book.units[index].included)
    numbers = {index: number for number, index in enumerate(order, 1)}
    return [numbers[index] for index in range(len(book.units))]


def chosen_units(book: Book, choice: str | None) -> list[int]:
    """Indexes of the units that a choice such as "1-3,7,10-" names, in reading order."""
    chapters = sum(unit.included for unit in book.units)
    wanted: set[int] = set()
    for part in (choice or "1-").split(","):
        start, dash, end = part.partition("-")
        first = int(start)
        last = int(end) if end else chapters if dash else first
        if not 1 <= first <= last <= len(book.units):
            raise BadInput(f"--chapters {part} does not fit this book, whose chapters are 1 to {chapters}.")
        wanted.update(range(first, last + 1))
    numbers = unit_numbers(book)
    units = [index for index, unit in enumerate(book.units) if numbers[index] in wanted and unit.text.strip()]
    if not units:
        raise BadInput(f"--chapters {choice} holds no text.")
    return units


CHUNK = CodeStep(
    id="chunk",
    output=Chunks,
    needs=(EXTRACT,),
    weight=1,
    options=lambda settings: {"chunk size": settings.chunk_tokens, "chapters": settings.chapters},
    versions={"reader": READER_VERSION},
    compute=lambda inputs: chunk(inputs[EXTRACT], inputs.settings.chapters, inputs.settings.chunk_tokens),
)
