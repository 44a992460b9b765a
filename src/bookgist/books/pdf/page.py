"""What the child process reports of a page. Lengths are in points."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

BROKEN = "\ufffe"  # PDFium's mark for a hyphen at the end of a line


class TextLine(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float  # grows down the page, and is below zero because PDF counts from the foot
    size: float
    bold: bool = False
    monospaced: bool = False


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
