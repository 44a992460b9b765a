"""The measures of a book's body text, against which each line is judged."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise

from bookgist.books.pdf.page import Cell, Page, TextLine

_SAME_SIZE = 0.06  # Sizes that differ by less than this share are the same.
_FULL = 0.9  # A line that fills this share of a column is running text.
_TYPEWRITTEN = 0.8  # With this share of its lines in a typewriter font, a book sets its prose in it.
_LINES_WITH_SYNTAX = 0.15  # In code, more than this share of the lines has signs of it.

BULLETS = tuple("•◦▪■●‣∙")
SYNTAX = re.compile(r"[={}←_]|\w\(")  # Code has these signs, and prose seldom does.
CAPTION = re.compile(
    r"(fig(ure|ura|uur)?|tab(le|leau|elle|la|ela|ella|el)?|abb(ildung)?|listing|plate|exhibit|chart|box|(?-i:Map)"
    r"|рис(унок)?|табл(ица)?|[图圖図表]|그림|표)"
    r"\.? ?([A-Z][.-]?)?\d+([.–-]\d+)*[a-z]?([:：]|\.? (?-i:(?![a-zà-ÿа-я]))|\.?$)",
    re.I,
)

Span = tuple[int, int]  # The start and the end of some neighbouring lines of a page.


class Measures:
    def __init__(self, pages: list[Page], size: float) -> None:
        self.size = size
        self._smallest, self._largest = size * (1 - _SAME_SIZE), size * (1 + _SAME_SIZE)
        body = [line for page in pages for line in page.lines if self.is_body(line)]
        even = [line for line in body if line.monospaced]
        self.typewritten = len(even) > len(body) * _TYPEWRITTEN and not has_syntax(even)
        self.has_code = has_syntax([line for page in pages for line in page.lines if line.monospaced])
        prose = [line for line in body if self.typewritten or not line.monospaced]
        # A line that ends in another size may have a note in the margin joined to it.
        widths = sorted(
            line.right - line.left
            for line in prose
            if not line.cells or line.cells[0].size == line.cells[-1].size
        )
        self.width = widths[len(widths) * 85 // 100] if widths else 0.0
        steps = sorted(step for a, b in pairwise(body) if (step := b.baseline - a.baseline) > size * 0.8)
        self.leading = steps[len(steps) // 3] if steps else size * 1.2
        self._margins = [self._column_edges(pages[side::2]) for side in (0, 1)]

    def is_body(self, line: TextLine) -> bool:
        return self._smallest <= line.size <= self._largest

    def fills_column(self, line: TextLine | Cell) -> bool:
        return line.right - line.left >= self.width * _FULL

    def is_outside(self, line: TextLine | Cell, margin: float) -> bool:
        """Whether it lies beside the column that has this left edge."""
        return line.left > margin + self.width or line.right < margin

    def margin(self, page: int, left: float) -> float:
        """Returns the left edge of the column in which a line begins. Facing pages may differ in it."""
        edges = self._margins[page % 2] or self._margins[1 - page % 2] or [0]
        return edges[bisect_left(edges, left + self.width / 8, 1) - 1]

    def _column_edges(self, pages: list[Page]) -> list[int]:
        counts = Counter(
            round(line.left)
            for page in pages
            for line in page.lines
            if self.fills_column(line) and self.is_body(line)
        )
        most = max(counts.values(), default=0)
        edges: list[int] = []
        for left in sorted(left for left, count in counts.items() if count * 5 >= most):
            if not edges or left > edges[-1] + self.width * _FULL:
                edges.append(left)
        return edges


def has_syntax(lines: list[TextLine]) -> bool:
    return sum(bool(SYNTAX.search(line.text)) for line in lines) > len(lines) * _LINES_WITH_SYNTAX


def is_entry(line: TextLine) -> bool:
    """Whether it is a line of the contents or the index, with dots that lead to a page number."""
    return " ... " in line.text[-12:] and line.text[-1].isdigit()


def same_size(size: float, other: float) -> bool:
    return abs(size - other) <= other * _SAME_SIZE
