"""What the child process reports of a page. Lengths are in points."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

BROKEN = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
AFTER_INITIAL = "\ufdd0"  # This follows a drop capital that may be a word of its own, such as "A".


class Cell(NamedTuple):
    """The part of a line between two wide gaps."""

    text: str
    left: float
    right: float


class TextLine(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float  # grows down the page, and is below zero because PDF counts from the foot
    size: float
    bold: bool = False
    monospaced: bool = False  # Nearly all of its characters are in fonts of even widths.
    pitch: float = 0  # The width of a character, if at least half of them are in such fonts.
    cells: tuple[Cell, ...] = ()  # Its parts, if it has wide gaps. In code, two spaces are a wide gap.
    mathematical: bool = False  # It is mostly mathematics.
    marks: tuple[str, ...] = ()  # Its note marks, such as "1" or "*". The text has each in square brackets.


def line_from_json(row: list[Any]) -> TextLine:
    """Restores a line that JSON has turned into lists."""
    row[-3], row[-1] = tuple(map(Cell._make, row[-3])), tuple(row[-1])
    return TextLine._make(row)


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int
    y: float | None  # as PDF counts, upwards


@dataclass
class Page:
    lines: list[TextLine]
    label: str = ""
    pictured: float = 0  # on a page with little text, the share of it that pictures cover
    garbled: bool = False


def usual_size(pages: list[Page]) -> float:
    lengths: dict[float, int] = defaultdict(int)
    for page in pages:
        for line in page.lines:
            lengths[line.size] += len(line.text)
    return max(lengths, key=lengths.__getitem__, default=0) or 1.0
