"""Reads a file into chapters, and splits a chapter into chunks.

One of the `READERS` turns a file into a draft: blocks of text with what is known of their look.
`structure` finds the chapters in a draft, whichever format it came from.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bookgist.books.book import Book, Mark, Unit
    from bookgist.books.chunking import split_chapter, split_text
    from bookgist.books.pdf.scans import ScanCache, can_read_scans
    from bookgist.books.readers import READERS, Reader, format_names
    from bookgist.books.reading import (
        READER_VERSION,
        decode,
        is_book_folder,
        load_file,
        read_book,
        title_from_name,
    )
else:
    _MODULES = {
        "book": ("Book", "Mark", "Unit"),
        "chunking": ("split_chapter", "split_text"),
        "pdf.scans": ("ScanCache", "can_read_scans"),
        "readers": ("READERS", "Reader", "format_names"),
        "reading": (
            "READER_VERSION",
            "decode",
            "is_book_folder",
            "load_file",
            "read_book",
            "title_from_name",
        ),
    }

    def __getattr__(name):
        # Names are imported on use, because help texts and the PDF child process need few of them.
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(name)


__all__ = [
    "READERS",
    "READER_VERSION",
    "Book",
    "Mark",
    "Reader",
    "ScanCache",
    "Unit",
    "can_read_scans",
    "decode",
    "format_names",
    "is_book_folder",
    "load_file",
    "read_book",
    "split_chapter",
    "split_text",
    "title_from_name",
]
