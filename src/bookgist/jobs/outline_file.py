"""A book's title, author and chapters as a small text file that a person edits."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from bookgist.books import Book, decode
from bookgist.books.chunking import paragraph_starts
from bookgist.books.cleaning import tidy
from bookgist.books.edits import Place, Start, place_with, start_at, starts_of
from bookgist.engine import fingerprint
from bookgist.errors import BadInput
from bookgist.steps.chunk import unit_numbers

_HELP = """\
# Edit this file, and give it to `bookgist summarize` or `resume` with --outline.
# Each line starts a chapter: + (read) or - (left out), its place in the book, and its title.
#   Rename     Change the title. Leave the place as it is.
#   Leave out  Change + to -, or the other way to include it.
#   Join       Delete the line. Its text goes to the chapter above.
#   Split      Remove the # before a heading, or add a line with a paragraph's first words:
#              + "It was a dark and stormy night" The Storm
#   Parts      "part: Its title" holds for the chapters below it, and "part:" alone ends it.
"""
# Editors and input methods swap in other dashes, quotation marks and full-width signs.
_FIELD = re.compile(r"(book|title|author|part) ?[:：] ?(.*)", re.I)
_CHAPTER = re.compile(
    r"(?:(?P<read>[+＋])|[-－–—−]) ?"
    r"""(?:(?P<unit>\d{1,7})(?:[.．](?P<paragraph>\d{1,7}))?(?= |$)"""
    r"""|["“”„«「＂](?P<words>.+?)["“”»」＂]|['‘](?P<quoted>.+?)['’](?= |$))"""
    r" ?(?P<title>.*)"
)


class Contents(NamedTuple):
    """What a file says. A title or an author is None if it has no line for it."""

    title: str | None
    author: str | None
    starts: list[Start]


def write(found: Book, book: Book) -> str:
    """List the chapters of `book`, with each heading at which it could also be cut as a comment."""
    numbers, starts = unit_numbers(found), {start.place: start for start in starts_of(book)}
    headings = {(index, 0): unit.title for index, unit in enumerate(found.units)}
    for index, unit in enumerate(found.units):
        headings |= {(index, mark.offset): mark.label for mark in unit.sections if mark.offset}
    lines = [f"book: {_name(found)}", f"title: {tidy(book.title)}", f"author: {tidy(book.author or '')}", ""]
    part, included = None, True
    for place in sorted(starts.keys() | headings.keys()):
        number = f"{numbers[place[0]]}"
        if place[1]:
            number += f".{bisect_right(paragraph_starts(found.units[place[0]].text), place[1])}"
        if start := starts.get(place):
            if (included := start.included) and start.part != part:
                lines += ["", f"part: {tidy((part := start.part) or '')}"]
            lines.append(f"{'+' if included else '-'} {number:<9} {tidy(start.title)}")
        else:
            lines.append(f"# {'+' if included else '-'} {number:<9} {tidy(headings[place])}")
    return _HELP + "".join(f"\n{line.rstrip()}" for line in lines) + "\n"


def _name(found: Book) -> str:
    """A place means something only in the text that it was counted in."""
    return fingerprint([[unit.text, unit.included] for unit in found.units])[:12]


def read(found: Book, data: bytes, name: str) -> Contents:
    """Parse a file as any editor may have saved it. A refusal names the line."""
    fields: dict[str, str] = {}
    chapters: dict[int, tuple[re.Match[str], str | None]] = {}
    numbered: dict[int, Place] = {}
    units = {number: index for index, number in enumerate(unit_numbers(found))}
    for number, line in enumerate(map(tidy, re.split(r"\r\n?|\n", _decoded(data, name))), 1):
        with _naming_line(name, number):
            if chapter := _CHAPTER.fullmatch(line):
                chapters[number] = chapter, fields.get("part") or None
                if chapter["unit"]:
                    numbered[number] = _numbered_place(found, units, chapter)
            elif line and line[0] not in "#＃":
                fields |= _field(found, line, fields)
    starts: list[Start] = []
    for number, (chapter, part) in chapters.items():
        with _naming_line(name, number):
            previous = starts[-1].place if starts else (0, 0)
            if (place := numbered.get(number)) is None:
                until = next((at for line, at in numbered.items() if line > number), (len(found.units), 0))
                place = place_with(found, chapter["words"] or chapter["quoted"], previous, until)
            if starts and place <= previous:
                raise BadInput("this place does not come after the one above. Keep the book's order.")
            title = chapter["title"] or start_at(found, *place).title
            starts.append(Start(place, title, bool(chapter["read"]), part))
    if starts and not any(start.included for start in starts):
        raise BadInput(f"{name} leaves every chapter out. Put a + before at least one.")
    if not starts and not fields.keys() & {"title", "author"}:
        raise BadInput(f"{name} names no chapter, title or author.")
    return Contents(fields.get("title"), fields.get("author"), starts)


@contextmanager
def _naming_line(name: str, number: int) -> Iterator[None]:
    try:
        yield
    except BadInput as problem:
        raise BadInput(f"{name}, line {number}: {str(problem)[0].lower()}{str(problem)[1:]}") from None


def _field(found: Book, line: str, earlier: dict[str, str]) -> dict[str, str]:
    if line.startswith(("{\\rtf", "<")):
        raise BadInput("this is not plain text. Save the file as plain text.")
    if not (field := _FIELD.fullmatch(line)):
        raise BadInput('expected + 3 Title, - 3 Title, + "First words" Title, title:, author: or part:.')
    kind, value = field[1].lower(), field[2]
    if kind == "book" and value != _name(found):
        raise BadInput(
            "this file was written for another book, or for an earlier reading of this one. "
            "`bookgist inspect BOOK --write-outline FILE` writes a new one."
        )
    if kind == "title" and not value:
        raise BadInput("the book needs a title.")
    if kind != "part" and kind in earlier:
        raise BadInput(f"there is a line for the {kind} already.")
    return {kind: value}


def _decoded(data: bytes, name: str) -> str:
    with suppress(UnicodeDecodeError):  # The file is short, so a guess could mistake even valid UTF-8.
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    try:
        return decode(data)
    except BadInput:
        raise BadInput(f"Cannot read {name}: save it as plain text, in UTF-8.") from None


def _numbered_place(found: Book, units: dict[int, int], chapter: re.Match[str]) -> Place:
    """The place 3.12 is the 12th paragraph of the unit that was number 3 when the book was found."""
    if (index := units.get(int(chapter["unit"]))) is None:
        raise BadInput(f"there is no place {chapter['unit']}. The last is {len(units)}.")
    if (paragraph := int(chapter["paragraph"] or 1)) == 1:
        return index, 0
    starts = paragraph_starts(found.units[index].text)
    if not 1 < paragraph <= len(starts):
        raise BadInput(f"place {chapter['unit']} has no paragraph {paragraph}. Its last is {len(starts)}.")
    return index, starts[paragraph - 1]
