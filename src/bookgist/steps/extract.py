"""Read the file into a book: its clean text, in chapters."""

from bookgist.books import READER_VERSION, Book
from bookgist.steps.step import CodeStep, Inputs


def _extract(inputs: Inputs) -> Book:
    book = inputs.resources.read_book(inputs.context)
    inputs.context.partial = bool(book.unread_pages)  # a later run may be able to read them
    return book


EXTRACT = CodeStep(
    id="extract",
    output=Book,
    weight=2,
    options=lambda settings: {"file name": settings.file_name, "encoding": settings.encoding},
    versions={"reader": READER_VERSION},
    compute=_extract,
)
