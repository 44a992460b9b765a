"""Delivering a report as Obsidian notes. A note that the reader has edited is theirs, and stays as it is."""

import os
from contextlib import suppress
from pathlib import Path

from bookgist.export import obsidian
from bookgist.store import write_durably


def write_notes(vault: Path, notes: dict[str, bytes]) -> list[Path]:
    """Write the notes, and remove the untouched ones of an earlier version. Return those left unwritten."""
    folder = (vault / next(iter(notes))).parent
    for path in list(folder.rglob("*.md")):
        if path.relative_to(vault).as_posix() not in notes and _untouched(vault, path):
            path.unlink()
            with suppress(OSError):  # The folder still holds notes.
                path.parent.rmdir()
    kept = []
    for name, data in notes.items():
        old = _untouched(vault, path := vault / name)
        if old is None and os.path.lexists(path):
            kept.append(path)
        elif old != data:
            write_durably(path, data)
    return kept


def holds_notes(folder: Path) -> bool:
    """Whether this is the folder of a book's notes. One is enough, since others may be edited."""
    has_own_note = os.path.lexists(folder / f"{folder.name}.md")
    return has_own_note and any(_untouched(folder.parent, path) for path in folder.rglob("*.md"))


def _untouched(vault: Path, path: Path) -> bytes | None:
    """Return the bytes of a note that is as Bookgist wrote it."""
    with suppress(OSError):
        if path.is_file() and not path.is_symlink():
            data = path.read_bytes()
            return data if obsidian.is_untouched(path.relative_to(vault).as_posix(), data) else None
    return None
