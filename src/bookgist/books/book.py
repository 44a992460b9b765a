"""A book as a reader sees it: titled units of clean text, in reading order."""

from bisect import bisect_right

from pydantic import BaseModel


class Mark(BaseModel):
    """Something that begins at an offset in a unit's text."""

    offset: int
    label: str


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

    def page_at(self, offset: int) -> str | None:
        index = bisect_right(self.pages, offset, key=lambda page: page.offset)
        return self.pages[index - 1].label if index else None


class Book(BaseModel):
    title: str
    author: str | None = None
    language: str  # a BCP 47 tag; Chinese is zh-Hans or zh-Hant
    format: str
    units: list[Unit]
    warnings: list[str] = []
    unread_pages: list[str] = []  # the labels of pages that are pictures of text, and could not be read
