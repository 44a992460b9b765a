"""Turns a file's bytes into a book, or raises a BadInput that says in one sentence why it cannot."""

import os
import stat
from collections.abc import Callable
from pathlib import Path, PurePath

from bookgist.books import limits
from bookgist.books.book import Book
from bookgist.books.cleaning import tidy
from bookgist.books.decoding import to_text
from bookgist.books.draft import BookDraft
from bookgist.books.language import detect_language
from bookgist.books.limits import Unreadable
from bookgist.books.pdf.scans import ScanCache
from bookgist.books.readers import InputFile, reader_for
from bookgist.errors import BadInput

READER_VERSION = 2  # Raise it with any change that can give other text or chapters for the same bytes.


def is_book_folder(path: Path) -> bool:
    """Whether the path is an EPUB that is kept as a folder."""
    return os.path.isfile(path / "META-INF/container.xml")  # noqa: PTH113 (Path raises on an unreadable path)


def load_file(path: Path) -> bytes:
    """Returns a file's bytes. An EPUB that is a folder gives those of the same book as one file."""
    try:
        if is_book_folder(path):
            from bookgist.books.formats.folder import pack_folder

            return pack_folder(path)
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise Unreadable("it is a folder, not a file")
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is not an ordinary file")
        limits.check_file_size(status.st_size, limits.FILE_BYTES)
        return path.read_bytes()
    except FileNotFoundError:
        raise BadInput(f"Cannot read {path}: there is no such file.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {str(error.strerror).lower()}.") from None
    except Unreadable as cause:
        raise cause.for_file(str(path)) from None


def decode(data: bytes, encoding: str | None = None, *, name: str = "the file") -> str:
    """Returns the bytes as text, or raises a BadInput whose message calls the file `name`."""
    try:
        return to_text(data, encoding)
    except Unreadable as cause:
        raise cause.for_file(name) from None


def read_book(
    data: bytes,
    name: str,
    *,
    password: str | None = None,
    encoding: str | None = None,
    scans: ScanCache | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Book:
    """The same bytes always give the same book. Every refusal is a BadInput.

    `progress(done, total)` is called around each page of OCR, and may raise to stop it.
    """
    file = InputFile(data, name, password, encoding, scans, progress)
    try:
        limits.check_file_size(len(data), limits.FILE_BYTES)
        file = file.unzipped()
        reader = reader_for(file)
        return book_from_draft(reader.read(file), file.name, reader.name)
    except Unreadable as cause:
        raise cause.for_file(name) from None


def title_from_name(name: str) -> str:
    """Returns the title of a book that has none of its own."""
    return tidy(PurePath(name).stem.replace("_", " ")) or "Untitled"


def book_from_draft(draft: BookDraft, name: str, format: str) -> Book:
    """Finds the chapters of a draft that was read from the file called `name`."""
    from bookgist.books.formats.plain import join_wrapped_lines
    from bookgist.books.structure import find_structure

    if format in ("docx", "html", "epub"):
        draft = join_wrapped_lines(draft)
    found = find_structure(draft, title_from_name(name), office_file=format in ("pdf", "docx"))
    body = [unit.text for unit in found.units if unit.included]
    if not body:
        raise Unreadable("it has no text to summarize")
    return Book(
        title=found.title,
        own_title=found.own_title,
        author=found.author,
        language=detect_language(body),
        format=format,
        units=found.units,
        warnings=draft.warnings + found.warnings,
        chapters_in_doubt=bool(found.warnings),
        unread_pages=draft.unread_pages,
    )
