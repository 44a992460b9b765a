"""The reader's edits to a book's title, author and chapters, and the book that they give.

A book's chapters are a list of starts, and each runs to the next. Edits are the difference between
that list and the one that was found, so a book that is put back as it was has none.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import AfterValidator, BaseModel, Field

from bookgist.books.book import Book, Mark, Origin, Unit
from bookgist.books.chunking import paragraph_starts
from bookgist.books.cleaning import key, tidy
from bookgist.errors import BadInput

Level = Literal["parts", "chapters", "sections"]
LEVELS: tuple[Level, ...] = get_args(Level)
Place = tuple[int, int]  # a unit as it was found, and an offset in its text
Line = Annotated[str, AfterValidator(tidy)]

LEFT_OUT = "your choice"  # the reason for a chapter that the reader left out
_OPENING = 60  # characters: enough to tell one paragraph from another, and few enough for a title


class ChapterEdit(BaseModel, extra="forbid", frozen=True):
    """A place where the chapters differ from those that were found."""

    unit: int = Field(ge=0, description="The index of a unit as it was found.")
    offset: int = Field(ge=0, description="Where in that unit's text the chapter starts.")
    found_title: str = Field(description="That unit's title.")
    opening: str = Field(description="The words there, which find the place again in a new reading.")
    title: Line | None = Field(description="Null if the unit is joined to the one before.")
    included: bool = True
    part: Line | None = None


class Edits(BaseModel, extra="forbid", frozen=True):
    """All that the reader has changed. With nothing in it, the book is as it was found."""

    title: Line | None = None
    author: Line | None = Field(default=None, description='"" for a book that has none.')
    chapters: list[ChapterEdit] = []

    def __bool__(self) -> bool:
        return bool(self.title or self.author is not None or self.chapters)


class Start(NamedTuple):
    """Where a chapter begins, and what it is."""

    place: Place
    title: str
    included: bool
    part: str | None


def starts_of(book: Book) -> list[Start]:
    return [
        Start(book.found_place(index, 0), unit.title, unit.included, unit.part)
        for index, unit in enumerate(book.units)
    ]


def chapter_edits(found: Book, starts: list[Start]) -> list[ChapterEdit]:
    """Return the edits that give these chapters. The first always begins where the book does."""
    wanted = {start.place: start for start in [starts[0]._replace(place=(0, 0)), *starts[1:]]}
    before = {start.place: start for start in starts_of(found)}
    edits = []
    for place in sorted(wanted.keys() | before.keys()):
        unit, start = found.units[place[0]], wanted.get(place)
        if start and not start.included:  # Only the chapters that are read belong to parts.
            start = start._replace(part=unit.part)
        if _shown(start) != _shown(before.get(place)):
            edits.append(
                ChapterEdit(
                    unit=place[0],
                    offset=place[1],
                    found_title=unit.title,
                    opening=unit.text[place[1] : place[1] + _OPENING].partition("\n")[0],
                    title=start.title if start else None,
                    included=start.included if start else True,
                    part=start.part if start else None,
                )
            )
    return edits


def _shown(start: Start | None) -> object:
    return start and (tidy(start.title), start.included, tidy(start.part or ""))


def edited(found: Book, edits: Edits) -> Book:
    """Return the book with the edits. One whose place is no longer in the text gives a warning."""
    if not edits:
        return found
    starts, lost = {start.place: start for start in starts_of(found)}, []
    for edit in edits.chapters:
        if (place := _locate(found, edit)) is None:
            lost.append(f"“{edit.title or edit.found_title}”")
        elif edit.title:
            starts[place] = Start(place, edit.title, edit.included, edit.part or None)
        elif place != (0, 0):
            starts.pop(place, None)
    end = (len(found.units), 0)
    units = [_unit(found, starts[place], until) for place, until in pairwise([*sorted(starts), end])]
    if not any(unit.included and unit.text.strip() for unit in units):
        raise BadInput("That leaves nothing to read. Include at least one chapter that has text.")
    warning = f"Your edits to {', '.join(lost)} no longer fit the book's text, and are not applied."
    changes = {
        "title": edits.title or found.title,
        "author": found.author if edits.author is None else edits.author or None,
        "warnings": found.warnings + [warning] * bool(lost),
    }
    return found.model_copy(update=changes | ({"units": units, "found": found} if edits.chapters else {}))


def _locate(found: Book, edit: ChapterEdit) -> Place | None:
    """Find an edit's place, which moves when OCR or a newer reader gives the book another text."""
    nearest = sorted(range(len(found.units)), key=lambda index: abs(index - edit.unit))
    if edit.offset:
        for index in nearest:
            text = found.units[index].text
            starts = paragraph_starts(text) if edit.opening and edit.opening in text else ()
            if matches := [at for at in starts if text.startswith(edit.opening, at)]:
                return index, min(matches, key=lambda at: abs(at - edit.offset))
        return None

    def likeness(index: int) -> tuple[bool, bool]:
        unit = found.units[index]
        return bool(edit.opening) and unit.text.startswith(edit.opening), unit.title == edit.found_title

    best = nearest[0] if all(likeness(nearest[0])) else max(nearest, key=likeness)
    return (best, 0) if any(likeness(best)) else None


def _unit(found: Book, start: Start, until: Place) -> Unit:
    """Build the chapter that runs from `start` to the place `until`."""
    first = found.units[start.place[0]]
    reason = None if start.included else first.reason or LEFT_OUT
    unit = Unit(title=start.title, text="", included=start.included, reason=reason, part=start.part)
    for index, begin, end in _stretches(found, start.place, until):
        source = found.units[index]
        # A unit's heading is no part of its text. In a join it becomes a section's, so no word is lost.
        heading = source.title if unit.origins and _has_own_heading(found, source) else ""
        body = source.text[begin:end].rstrip() if end < len(source.text) else source.text[begin:]
        lead = f"{heading}\n\n" if heading and body else heading
        unit.text += "\n\n" if unit.text and (lead or body) else ""
        at = len(unit.text)
        unit.origins.append(Origin(offset=at, heading=len(lead), unit=index, start=begin))
        unit.text += lead + body
        shift = at + len(lead) - begin
        unit.sections += [Mark(offset=at, label=heading)] * bool(heading)
        unit.sections += _shifted(source.sections, begin + bool(begin), end, shift)
        if page := source.page_at(begin):
            unit.pages.append(Mark(offset=at, label=page))
        unit.pages += _shifted(source.pages, begin + 1, end, shift)
    return unit


def _stretches(found: Book, place: Place, until: Place) -> Iterator[tuple[int, int, int]]:
    """Yield the index of each found unit between two places, with the offsets of its text between them."""
    for index in range(place[0], until[0] + bool(until[1])):
        end = until[1] if index == until[0] else len(found.units[index].text)
        yield index, place[1] if index == place[0] else 0, end


def _has_own_heading(found: Book, unit: Unit) -> bool:
    """Whether the title is neither in the text already, nor one that Bookgist made up."""
    made_up = unit.title.lower() == unit.reason or unit.title.startswith(f"{found.title} (")
    return not made_up and not unit.text.startswith(unit.title)


def _shifted(marks: list[Mark], begin: int, end: int, shift: int) -> list[Mark]:
    return [Mark(offset=m.offset + shift, label=m.label) for m in marks if begin <= m.offset < end]


def start_at(book: Book, chapter: int, offset: int) -> Start:
    """Return the start of a new chapter at this paragraph, titled by its heading or its first words."""
    unit, place = book.units[chapter], book.found_place(chapter, offset)
    line = tidy(unit.text[offset:].partition("\n")[0])
    words = line if len(line) <= _OPENING else line[:_OPENING].rsplit(" ", 1)[0] + "…"
    heading = next((mark.label for mark in unit.sections if mark.offset == offset), None)
    title = (book.found or book).units[place[0]].title if not place[1] else heading or words
    return Start(place, title or unit.title, unit.included, unit.part)


def place_with(found: Book, words: str, after: Place, before: Place) -> Place:
    """Return the one paragraph between two places that begins with these words, whatever their punctuation.

    One that consists of the words, as a heading does, wins over those that only begin so.
    """
    wanted = key(words)
    lines = {
        (index, at): key(found.units[index].text[at:end].partition("\n")[0])
        for index, begin, stop in _stretches(found, after, before)
        for at, end in pairwise([*paragraph_starts(found.units[index].text), len(found.units[index].text)])
        if begin <= at < stop and (index, at) != after
    }
    matches = [place for place, line in lines.items() if wanted and line.startswith(wanted)]
    matches = [place for place in matches if lines[place] == wanted] or matches
    if len(matches) > 1:
        raise BadInput(f"{len(matches)} paragraphs begin with “{words}”. Give more of the words.")
    if not matches:
        raise BadInput(f"No paragraph begins with “{words}” between that chapter's start and the next.")
    return matches[0]


def starts_at_level(found: Book, level: Level) -> list[Start]:
    """Return the chapters that the book has when it is cut at its parts, its chapters or its sections."""
    starts: list[Start] = []
    chapters = starts_of(found)
    for index, (start, unit) in enumerate(zip(chapters, found.units, strict=True)):
        if level == "parts" and start.included and start.part:
            previous = chapters[index - 1]
            if not (index and previous.included and previous.part == start.part):
                starts.append(start._replace(title=start.part, part=None))
        elif level == "sections" and start.included and unit.sections:
            titles = {0: unit.title} | {mark.offset: mark.label for mark in unit.sections}
            paragraphs = [0, *paragraph_starts(unit.text)]
            places = {paragraphs[bisect_right(paragraphs, at) - 1]: title for at, title in titles.items()}
            starts += [Start((index, at), title, True, unit.title) for at, title in places.items()]
        else:
            starts.append(start)
    return starts


def levels_of(found: Book) -> list[Level]:
    """Return the levels that this book has headings for."""
    chapters = [unit for unit in found.units if unit.included]
    has = {"parts": any(u.part for u in chapters), "sections": any(u.sections for u in chapters)}
    return [level for level in LEVELS if has.get(level, True)]
