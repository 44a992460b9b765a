"""A book as a reader sees it: titled units of clean text, in reading order."""

from bisect import bisect_right

from pydantic import BaseModel


class Mark(BaseModel):
    """Something that begins at an offset in a unit's text."""

    offset: int
    label: str


class Origin(BaseModel):
    """Where a stretch of an edited unit's text comes from, in the book as it was found."""

    offset: int  # where the stretch begins
    heading: int  # the length of the heading that a join put before it
    unit: int
    start: int


class Unit(BaseModel):
    """A chapter, or a piece of front or back matter.

    In `text`, paragraphs are unwrapped and separated by a blank line. Code stands between ``` fences,
    or in `backticks` within a line, and a displayed formula between $$ lines.
    """

    title: str
    text: str
    included: bool = True
    reason: str | None = None  # why it is left out: "contents", "index", "licence" and the like
    part: str | None = None  # the title of the part that holds it
    sections: list[Mark] = []  # its own top-level headings
    pages: list[Mark] = []  # printed page labels
    origins: list[Origin] = []  # only in a book whose chapters the reader has edited

    def page_at(self, offset: int) -> str | None:
        index = bisect_right(self.pages, offset, key=lambda page: page.offset)
        return self.pages[index - 1].label if index else None


class Book(BaseModel):
    title: str
    own_title: bool | None = None  # False if the title is the file's name; None in a text stored by 0.1.0
    author: str | None = None
    language: str  # a BCP 47 tag; Chinese is zh-Hans or zh-Hant
    format: str
    units: list[Unit]
    warnings: list[str] = []
    chapters_in_doubt: bool = False  # One of the warnings says that the chapters may be wrong.
    unread_pages: list[str] = []  # the labels of pages that are pictures of text, and could not be read
    found: "Book | None" = None  # the book before the reader edited its chapters

    def found_place(self, chapter: int, offset: int) -> tuple[int, int]:
        """Return the unit and offset that a place has in the book as it was found."""
        if not (origins := self.units[chapter].origins):
            return chapter, offset
        origin = origins[bisect_right(origins, offset, key=lambda each: each.offset) - 1 if offset else 0]
        return origin.unit, origin.start + max(0, offset - origin.offset - origin.heading)

    def edited_place(self, unit: int, offset: int) -> tuple[int, int]:
        """Return the chapter and offset here of a place in the book as it was found."""
        if not self.found:
            return unit, offset
        chapter = (
            bisect_right(range(len(self.units)), (unit, offset), key=lambda i: self.found_place(i, 0)) - 1
        )
        origin = next(each for each in self.units[chapter].origins if each.unit == unit)
        return chapter, origin.offset + origin.heading + offset - origin.start
