"""Changing a book's title, author and chapters: `job.edit`."""

from bisect import bisect_right
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bookgist.books import Book, load_file
from bookgist.books.chunking import paragraph_starts
from bookgist.books.cleaning import tidy
from bookgist.books.edits import (
    Edits,
    Start,
    chapter_edits,
    edited,
    levels_of,
    place_with,
    start_at,
    starts_at_level,
    starts_of,
)
from bookgist.errors import BadInput
from bookgist.jobs import outline_file
from bookgist.jobs.storage import NotFound
from bookgist.steps.chunk import chosen_units, unit_numbers

if TYPE_CHECKING:
    from bookgist.jobs.job import Job


class Editor:
    """Like `Job.update`, each method returns the job, and its change is saved by the next run.

    A `chapter` is an index into `job.outline().chapters` as that is now.
    """

    def __init__(self, job: "Job") -> None:
        self._job = job

    def title(self, title: str) -> "Job":
        return self._set(title=_title(title))

    def author(self, author: str | None) -> "Job":
        return self._set(author=tidy(author or ""))

    def rename(self, chapter: int, title: str) -> "Job":
        starts = self._starts(chapter)
        starts[chapter] = starts[chapter]._replace(title=_title(title))
        return self._set(starts)

    def include(self, chapter: int, included: bool = True) -> "Job":
        """Make it one of the book's chapters, or leave it out like the index."""
        starts = self._starts(chapter)
        starts[chapter] = starts[chapter]._replace(included=included)
        return self._set(starts)

    def join(self, chapter: int) -> "Job":
        """Join the chapter to the one before it. The result is read if either was, under that one's title."""
        starts = self._starts(chapter)
        if chapter == 0:
            raise BadInput("The first chapter has none before it to be joined to.")
        first, second = starts[chapter - 1], starts.pop(chapter)
        if second.included and not first.included:
            starts[chapter - 1] = second._replace(place=first.place)
        return self._set(starts)

    def split(self, chapter: int, at: int | str, title: str | None = None) -> "Job":
        """Begin a new chapter at a paragraph, given by its first words or by its offset in the text."""
        starts, book = self._starts(chapter), self._job.book()
        if isinstance(at, str):
            until = starts[chapter + 1].place if starts[chapter + 1 :] else (len(self._found.units), 0)
            at = book.edited_place(*place_with(self._found, at, starts[chapter].place, until))[1]
        if at not in paragraph_starts(book.units[chapter].text)[1:]:
            raise BadInput("A chapter can be split only where one of its later paragraphs begins.")
        start = start_at(book, chapter, at)
        starts.insert(chapter + 1, start._replace(title=_title(title)) if title else start)
        return self._set(starts)

    def level(self, level: str) -> "Job":
        """Cut the book anew at its "parts", "chapters" or "sections". This replaces edits to the chapters."""
        levels = levels_of(self._found)
        if level not in levels:
            raise BadInput(f"This book can be cut at its {' or '.join(levels)}, not at {level!r}.")
        return self._set(starts_at_level(self._found, level))

    def reset(self) -> "Job":
        """Go back to the title, author and chapters that were found."""
        return self._job.update(edits=None)

    def text(self) -> str:
        """Return the outline as a file for a person to edit, which `load` takes."""
        return outline_file.write(self._found, self._job.book())

    def load(self, path: str | Path) -> "Job":
        """Take the title, author and chapters from an outline file."""
        title, author, starts = outline_file.read(self._found, load_file(Path(path)), str(path))
        return self._set(starts, title, author)

    @property
    def _found(self) -> Book:
        return self._job.found_book()

    def _starts(self, chapter: int) -> list[Start]:
        if not 0 <= chapter < len(starts := starts_of(self._job.book())):
            raise NotFound("The book has no such chapter.")
        return starts

    def _set(
        self, starts: list[Start] | None = None, title: str | None = None, author: str | None = None
    ) -> "Job":
        """Change what is given. What equals the book as it was found is no edit."""
        found, edits = self._found, dict(self._job.record.settings.edits or Edits())
        if starts:
            edits["chapters"] = chapter_edits(found, starts)
        if title:
            edits["title"] = None if title == tidy(found.title) else title
        if author is not None:
            edits["author"] = None if author == tidy(found.author or "") else author
        edited(found, new := Edits(**edits))  # This refuses edits that leave nothing to read.
        return self._job.update(edits=new)


def _title(title: str) -> str:
    if not tidy(title):
        raise BadInput("A title cannot be empty.")
    return tidy(title)


def moved_choice(old: Book, new: Book, choice: str) -> str | None:
    """Return the option `chapters` that chooses the same text in `new` as `choice` does in `old`.

    A chapter that has just been included or left out follows that edit instead.
    """
    were: set[int] = set()
    with suppress(BadInput):  # A choice that did not fit has nothing to carry over.
        were = set(chosen_units(old, choice))
    places = [start.place for start in starts_of(old)]
    heirs = {new.edited_place(*places[index])[0] for index in were}
    numbers, chosen = unit_numbers(new), []
    for index, start in enumerate(starts_of(new)):
        source = bisect_right(places, start.place) - 1
        same_kind = start.included == old.units[source].included
        if (source in were or index in heirs) if same_kind else start.included:
            chosen.append(index)
    if not chosen or chosen == chosen_units(new, None):
        return None
    with suppress(BadInput):
        if chosen == chosen_units(new, choice):
            return choice
    wanted = {numbers[index] for index in chosen}
    firsts, lasts = (sorted(n for n in wanted if n + step not in wanted) for step in (-1, 1))
    return ",".join(f"{a}" if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))


def differences(old: Book, new: Book) -> list[str]:
    """Name what differs between two editings of a book, as parts of a sentence."""
    said = [
        f"the {name} from {before or 'none'} to {after or 'none'}"
        for name, before, after in (("title", old.title, new.title), ("author", old.author, new.author))
        if before != after
    ]
    was, now = ({start.place: start for start in starts_of(book)} for book in (old, new))
    kept = [(was[place], now[place]) for place in was.keys() & now.keys()]
    counts = {
        "split off": len(now) - len(kept),
        "joined": len(was) - len(kept),
        "renamed": sum(before.title != after.title for before, after in kept),
        "included": sum(after.included and not before.included for before, after in kept),
        "left out": sum(before.included and not after.included for before, after in kept),
        "in another part": sum(before.part != after.part for before, after in kept),
    }
    if listed := ", ".join(f"{count} {what}" for what, count in counts.items() if count):
        said.append(f"the chapters ({listed})")
    return said
