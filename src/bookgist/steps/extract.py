"""Read the file into a book: its clean text, in chapters, with the reader's edits."""

from bookgist.books import READER_VERSION, Book
from bookgist.steps.options import StepSettings
from bookgist.steps.step import CodeStep, Inputs


def _extract(inputs: Inputs) -> Book:
    book = inputs.resources.read_book(inputs.context)
    inputs.context.partial = bool(book.unread_pages)  # a later run may be able to read them
    return book


def _options(settings: StepSettings) -> dict[str, object]:
    edits = {"edits": settings.edits} if settings.edits else {}  # An unedited book keeps its stored text.
    return {"file name": settings.file_name, "encoding": settings.encoding, **edits}


EXTRACT = CodeStep(
    id="extract",
    output=Book,
    weight=2,
    options=_options,
    versions={"reader": READER_VERSION},
    compute=_extract,
)
