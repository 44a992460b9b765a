"""What the child process reports of a page. Lengths are in points."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

BROKEN = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
AFTER_INITIAL = "\ufdd0"  # This follows a drop capital that may be a word of its own, such as "A".


class Cell(NamedTuple):
    """The part of a line between two wide gaps, or on a baseline of its own."""

    text: str
    left: float
    right: float
    baseline: float
    size: float


class Bar(NamedTuple):
    """A thin horizontal rule, as in a fraction. Its height is counted like a baseline."""

    left: float
    right: float
    height: float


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

    @property
    def parts(self) -> tuple[Cell, ...]:
        """Its cells, or the whole line as one cell."""
        return self.cells or (Cell(self.text, self.left, self.right, self.baseline, self.size),)

    def of_cells(self, cells: tuple[Cell, ...]) -> "TextLine":
        """Returns the line that some of its cells make."""
        longest = max(cells, key=lambda cell: len(cell.text))
        return self._replace(
            text=" ".join(cell.text for cell in cells),
            left=min(cell.left for cell in cells),
            right=max(cell.right for cell in cells),
            baseline=longest.baseline,
            size=longest.size,
            cells=cells if len(cells) > 1 else (),
        )


def line_from_json(row: list[Any]) -> TextLine:
    """Restores a line that JSON has turned into lists."""
    row[-3], row[-1] = tuple(map(Cell._make, row[-3])) if row[-3] else (), tuple(row[-1])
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
    bars: tuple[Bar, ...] = ()  # They are looked for only on a page with mathematics.


def usual_size(pages: list[Page]) -> float:
    lengths: dict[float, int] = defaultdict(int)
    for page in pages:
        for line in page.lines:
            lengths[line.size] += len(line.text) * (1 if line.monospaced else 4)  # Code may outweigh prose.
    return max(lengths, key=lengths.__getitem__, default=0) or 1.0
