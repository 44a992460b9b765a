"""Which files in a folder are books."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from bookgist.books import READERS, is_book_folder
from bookgist.jobs.delivery import holds_report
from bookgist.jobs.storage import Storage
from bookgist.jobs.vault import holds_notes

# Hidden files, an editor's lock files, and the folders in which programs keep other people's packages.
_SKIPPED = (".", "~$", "__MACOSX", "node_modules", "site-packages", "__pycache__")


@dataclass
class Found:
    books: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)  # files of a kind that no reader takes
    links: list[Path] = field(default_factory=list)  # links to folders, which are not followed


def holds_books(path: Path) -> bool:
    """Whether the path is a folder to look for books in, and not a book itself."""
    return os.path.isdir(path) and not is_book_folder(path)  # noqa: PTH112 (Path raises on an unreadable path)


def find_books(storage: Storage, home: Path, paths: Iterable[Path]) -> Found:
    """A file that is named is always a book. So is a folder that cannot be opened, to have it reported."""
    found, extensions = Found(), tuple(each for reader in READERS.values() for each in reader.extensions)
    for path in paths:
        if not holds_books(path):
            found.books.append(path)
            continue
        for top, folders, names in os.walk(
            path, onerror=lambda error: found.books.append(Path(error.filename))
        ):
            kept = [Path(top, name) for name in sorted(folders) if not name.startswith(_SKIPPED)]
            books = [folder for folder in kept if is_book_folder(folder)]
            found.books += books
            kept = [folder for folder in kept if folder not in books and not holds_notes(folder)]
            folders[:] = [folder.name for folder in kept if folder.resolve() != home.resolve()]
            found.links += [folder for folder in kept if folder.is_symlink()]
            skipped = (*_SKIPPED, "report.") if holds_report(storage, Path(top)) else _SKIPPED
            for file in (Path(top, name) for name in sorted(names) if not name.startswith(skipped)):
                (found.books if file.name.lower().endswith(extensions) else found.others).append(file)
    return found
