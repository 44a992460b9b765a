"""Scores how well a folder of books is read, or times the reading of one PDF.

    python benchmarks/reading.py FOLDER... [--cache DIR] [--only NAME] [--show]
    python benchmarks/reading.py BOOK.pdf [ROUNDS]

A folder needs a manifest.json, which docs/figures.md describes. The exit code is 1 if a book is misread.
A PDF is timed against bare pypdfium2, on Linux or macOS. The exit code is 1 past four times or 400 MB.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from bookgist.books import Book, load_file
from bookgist.books.cleaning import fold
from bookgist.books.draft import BookDraft
from bookgist.books.limits import Unreadable
from bookgist.books.readers import InputFile, reader_for
from bookgist.books.reading import book_from_draft
from bookgist.books.structure.labels import read_label
from bookgist.errors import BadInput

TITLE_LETTERS = 16  # Editions differ in how much of a long title they print.
MOST_TIMES = 4
MOST_MB = 400
BARE = """
import sys, pypdfium2
for page in pypdfium2.PdfDocument(sys.argv[1]):
    page.get_textpage().get_text_range()
    page.close()
"""


class Expected(BaseModel):
    """One entry of a manifest. Fields of other names are ignored."""

    file: str
    title: str | None = None
    author: str | None = None
    chapters: int = 0
    optional_extra: int = 0
    titles: list[str] = []
    must_contain: list[str] = []
    must_not_contain: list[str] = []
    exactly_once: list[str] = []
    verbatim: list[str] = []
    must_match: list[str] = []
    lines: list[str] = []
    refused: str | None = None
    needs_ocr: bool = False
    or_warns: list[str] = []


def letters(text: str) -> str:
    return "".join(character for character in fold(text) if character.isalpha())


def mentions(message: str, words: list[str]) -> bool:
    return any(word.casefold() in message.casefold() for word in words)


def read(path: Path, cache: Path | None) -> Book:
    """Reads the book. A cached draft spares the format's reader, so only the chapters are found anew."""
    file = InputFile(load_file(path), path.name).unzipped()
    reader = reader_for(file)
    drafts = TypeAdapter(BookDraft)
    saved = cache / f"{hashlib.sha256(file.data).hexdigest()}.json" if cache else None
    if saved and saved.exists():
        draft = drafts.validate_json(saved.read_bytes())
    else:
        draft = reader.read(file)
        if saved:
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_bytes(drafts.dump_json(draft))
    return book_from_draft(draft, file.name, reader.name)


def chapter_faults(book: Book, expected: Expected) -> Iterator[str]:
    titles = [unit.title for unit in book.units if unit.included]
    if not 0 <= len(titles) - expected.chapters <= expected.optional_extra:
        yield f"has {len(titles)} chapters, not {expected.chapters} and up to {expected.optional_extra} more"
    start = 0
    for title in expected.titles:
        label = read_label(title)
        words = letters(label.title if label and label.title and label.is_certain else title)[:TITLE_LETTERS]
        places = [at for at in range(start, len(titles)) if words in letters(titles[at])]
        if places:
            start = places[0] + 1
        else:
            yield f"lacks the chapter {title!r}"


def text_faults(book: Book, expected: Expected) -> Iterator[str]:
    text = unicodedata.normalize("NFC", "\n\n".join(unit.text for unit in book.units if unit.included))
    one_line, loose = re.sub(r"\s+", " ", text), letters(text)
    yield from (f"lacks {phrase!r}" for phrase in expected.must_contain if letters(phrase) not in loose)
    yield from (f"keeps {phrase!r}" for phrase in expected.must_not_contain if letters(phrase) in loose)
    for phrase in expected.exactly_once:
        if (count := loose.count(letters(phrase))) != 1:
            yield f"has {phrase!r} {count} times"
    yield from (f"misquotes {phrase!r}" for phrase in expected.verbatim if phrase not in one_line)
    for patterns, searched in ((expected.must_match, one_line), (expected.lines, text)):
        yield from (f"does not match {pattern}" for pattern in patterns if not re.search(pattern, searched))


def name_faults(book: Book, expected: Expected) -> Iterator[str]:
    """A title may have or lack its subtitle and its edition, and an author may have co-authors."""
    for field, found, wanted in (
        ("title", book.title, expected.title),
        ("author", book.author, expected.author),
    ):
        ours, theirs = letters(found or ""), letters(wanted or "")
        if wanted and not (ours and (ours in theirs or theirs in ours) and found != Path(expected.file).stem):
            yield f"the {field} is {found!r}, not {wanted!r}"


def score_book(folder: Path, expected: Expected, cache: Path | None, show: bool) -> tuple[bool, bool]:
    """Prints the verdict, and returns whether the chapters and text are right, and whether the names are."""
    try:
        book = read(folder / expected.file, cache)
    except (BadInput, Unreadable) as refusal:
        causes = [*expected.or_warns, *filter(None, [expected.refused, "OCR" * expected.needs_ocr])]
        right = mentions(str(refusal).replace(expected.file, ""), causes)
        print(f"{'right' if right else 'WRONG'}  {expected.file}\n       refused: {refusal}")
        return right, right
    faults = [*chapter_faults(book, expected), *text_faults(book, expected)]
    if expected.refused:
        faults = ["is not refused"]
    elif mentions(" ".join(book.warnings), expected.or_warns):
        faults = []
    names = list(name_faults(book, expected))
    print(f"{'WRONG' if faults else 'right'}  {expected.file}")
    notes = [*faults[:4], *names, *(f"warns: {warning}" for warning in book.warnings)]
    if show:
        notes.append(f"{book.title!r} by {book.author!r}")
        notes += (
            f"{len(unit.text):8} {unit.title} [{unit.reason or unit.part or ''}]" for unit in book.units
        )
    for note in notes:
        print(f"       {note}")
    return not faults, not names


def score_folder(folder: Path, cache: Path | None, only: str, show: bool) -> bool:
    entries = map(Expected.model_validate, json.loads((folder / "manifest.json").read_text("utf-8")))
    scores = [score_book(folder, entry, cache, show) for entry in entries if only in entry.file]
    right, misnamed = sum(score[0] for score in scores), sum(not score[1] for score in scores)
    print(f"{folder}: {right} of {len(scores)} read right, {misnamed} with a wrong title or author")
    return right == len(scores)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # with the child's
    megabytes: float  # of the largest process


def measure(*command: str | Path) -> Cost:
    with tempfile.TemporaryDirectory() as home:  # a new data folder, so that nothing saved is reused
        began = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, env=os.environ | {"BOOKGIST_HOME": home}
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command[0]} ended with {process.returncode}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes)


def time_pdf(book: Path, rounds: str = "3") -> bool:
    bookgist = Path(sys.executable).with_name("bookgist")
    runs = [
        (measure(sys.executable, "-c", BARE, book), measure(bookgist, "inspect", book))
        for _ in range(int(rounds))
    ]
    bare, ours = (Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*runs, strict=True))
    for name, cost in (("pypdfium2", bare), ("inspect", ours)):
        print(f"{name:10} {cost.seconds:6.2f} s {cost.cpu_seconds:6.2f} s of CPU {cost.megabytes:5.0f} MB")
    times = ours.seconds / bare.seconds
    print(f"{'ratio':10} {times:6.2f}   {ours.cpu_seconds / bare.cpu_seconds:6.2f}")
    return times <= MOST_TIMES and ours.megabytes <= MOST_MB


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument(
        "--cache", type=Path, help="keep drafts here; empty it when a format's reader changes"
    )
    parser.add_argument("--only", default="", help="score only the files whose names contain this")
    parser.add_argument("--show", action="store_true", help="list each book's units")
    options = parser.parse_args()
    first, *others = options.paths
    if Path(first).is_file():
        passed = [time_pdf(Path(first), *others)]
    else:
        passed = [
            score_folder(Path(path), options.cache, options.only, options.show) for path in options.paths
        ]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
