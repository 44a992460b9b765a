"""MOBI and AZW3 books without DRM, which calibre converts to EPUB where it is installed."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bookgist.books import limits
from bookgist.books.draft import BookDraft
from bookgist.books.formats.epub import read_epub
from bookgist.books.limits import Unreadable
from bookgist.books.readers import InputFile

_MAC_FOLDER = "/Applications/calibre.app/Contents/MacOS"  # Its installer does not put this on the PATH.
# calibre is to add no cover, chapters, contents or file breaks of its own.
_OPTIONS = (
    *("--no-default-epub-cover", "--flow-size=0", "--dont-split-on-page-breaks"),
    *("--chapter=/", "--page-breaks-before=/", "--max-toc-links=0"),
)
_COVER_OFFSET = 201  # This entry of the EXTH header counts records from the first picture to the cover.
_MOST_ENTRIES = 10_000


def read_kindle(file: InputFile) -> BookDraft:
    _check_header(file.data)
    program = shutil.which("ebook-convert") or shutil.which("ebook-convert", path=_MAC_FOLDER)
    if not program:
        raise Unreadable(
            "it is a Kindle book, which needs calibre; install that from https://calibre-ebook.com so that "
            "ebook-convert is on the PATH, or convert the book to EPUB on another computer"
        )
    # On Windows, a process that calibre leaves behind keeps its files from being deleted.
    with tempfile.TemporaryDirectory(prefix="bookgist-", ignore_cleanup_errors=True) as folder:
        source, converted = Path(folder, "book.mobi"), Path(folder, "book.epub")
        source.write_bytes(file.data)
        if _run([program, str(source), str(converted), *_OPTIONS], folder) or not converted.exists():
            raise Unreadable("it is damaged, or needs more than the memory limit: calibre cannot convert it")
        limits.check_file_size(len(file.data) + converted.stat().st_size)
        draft = read_epub(replace(file, data=converted.read_bytes()))
    # These are what calibre writes where the book names no title or author.
    draft.title = None if draft.title in ("Unknown", source.stem) else draft.title
    draft.author = None if draft.author == "Unknown" else draft.author
    return draft


def find_cover(file: InputFile) -> bytes:
    """The first record says which one is the cover, so this needs no conversion."""
    header = _record(file.data, 0)
    extended = 16 + _number(header, 20)
    if header[16:20] != b"MOBI" or header[extended : extended + 4] != b"EXTH":
        return b""
    at = extended + 12
    for _ in range(min(_number(header, extended + 8), _MOST_ENTRIES)):
        if _number(header, at) == _COVER_OFFSET:
            return _record(file.data, _number(header, 108) + _number(header, at + 8))
        at += _number(header, at + 4)
    return b""


def _record(data: bytes, index: int) -> bytes:
    count, entry = int.from_bytes(data[76:78]), 78 + 8 * index
    end = _number(data, entry + 8) if index + 1 < count else len(data)
    return data[_number(data, entry) : end] if index < count else b""


def _number(data: bytes, at: int) -> int:
    return int.from_bytes(data[at : at + 4])


def _check_header(data: bytes) -> None:
    """The first record says how long the text is and whether it is encrypted, without calibre."""
    count = int.from_bytes(data[76:78])
    first, last = (int.from_bytes(data[at : at + 4]) for at in (78, 78 + 8 * max(0, count - 1)))
    if not count or not 78 < first <= last <= len(data) or len(data) < first + 16:
        raise Unreadable("it is truncated or damaged")
    if any(data[first + 12 : first + 14]):
        raise Unreadable(limits.DRM)
    limits.check_text_size(int.from_bytes(data[first + 4 : first + 8]))


def _run(command: list[str], folder: str) -> int:
    """Runs calibre without the user's settings and plugins, so that a book always gives the same text."""
    own = {"CALIBRE_CONFIG_DIRECTORY": folder, "CALIBRE_TEMP_DIR": folder, "CALIBRE_OVERRIDE_LANG": "en"}
    silent = subprocess.DEVNULL
    try:
        child = subprocess.Popen(command, env=os.environ | own, stdin=silent, stdout=silent, stderr=silent)
    except OSError as error:
        raise Unreadable(f"calibre's ebook-convert does not start ({error.strerror})") from None
    try:
        if sys.platform == "linux":
            import resource

            with suppress(OSError):  # It has ended already, or a lower limit is in force.
                resource.prlimit(
                    child.pid, resource.RLIMIT_DATA, (limits.CONVERSION_MEMORY, limits.CONVERSION_MEMORY)
                )
        return child.wait(limits.CONVERSION_SECONDS)
    except subprocess.TimeoutExpired:
        raise Unreadable(
            f"calibre takes longer than the limit of {limits.CONVERSION_SECONDS} seconds to convert it"
        ) from None
    finally:
        child.kill()
        child.wait()
