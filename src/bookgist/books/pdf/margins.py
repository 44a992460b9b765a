"""Takes running heads and page numbers off the pages, and works out each page's printed label."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from operator import attrgetter
from typing import NamedTuple

from bookgist.books.cleaning import key
from bookgist.books.pdf.page import Page, TextLine
from bookgist.books.structure.labels import Rank, read_label
from bookgist.books.structure.layout import reads_as_title
from bookgist.books.structure.numerals import roman

_NEARBY = 4  # pages
_SAME_HEIGHT = 4  # points
_FEWEST_PAGES = 5  # A notice in the margin stands on at least this many pages, and on most of the book's.
_NUMBER = re.compile(r"\b(\d{1,5}|[ivxlc]{1,7})\b")


class _Edge(NamedTuple):
    """A line in the top or bottom row of a page."""

    page: int
    line: TextLine
    words: str  # without numbers, unless it is a chapter's label
    folios: dict[int, str]  # numbers that may be the page's, by their distance from its index


def strip_margins(pages: list[Page], body_size: float) -> None:
    folios: dict[int, str] = {}
    notices = _standing_notices(pages, body_size)
    for top in (True, False) * 2:  # twice, for heads of two rows
        edges = [_edges(index, page, top, notices) for index, page in enumerate(pages)]
        bands: dict[int, list[tuple[_Edge, bool]]] = defaultdict(list)
        for index, row in enumerate(edges):
            nearby = [
                e
                for near in edges[max(0, index - _NEARBY) : index + _NEARBY + 1]
                for e in near
                if e.page != index
            ]
            for edge in row:
                level = [e for e in nearby if abs(e.line.baseline - edge.line.baseline) <= _SAME_HEIGHT]
                folio = next(
                    (text for offset, text in edge.folios.items() if any(offset in e.folios for e in nearby)),
                    "",
                )
                recurs = bool(folio) or any(e.words == edge.words for e in level)
                bands[round(edge.line.baseline / _SAME_HEIGHT)].append((edge, recurs))
                if folio and not edge.words and edge.line.size <= body_size * 1.25:
                    folios.setdefault(index, folio)
                    _remove(pages[index], edge.line)
                elif folio:
                    folios.setdefault(index, folio)
        for height, band in bands.items():
            # Body text recurs now and then; a running head does on most of the pages that have one.
            alike = [found for step in (-1, 0, 1) for found in bands.get(height + step, ())]
            around = [recurs for _, recurs in alike]
            if sum(around) >= max(2, len(around) * 0.6):
                # Where a stretch of pages has no running heads, its text may begin at their height.
                headed = {
                    edge.page + step
                    for edge, recurs in alike
                    if recurs
                    for step in range(-_NEARBY, _NEARBY + 1)
                }
                for edge, recurs in band:
                    likely = sum(around) > 8 and edge.page in headed and not _is_sentence(edge.line.text)
                    if edge.line.size <= body_size * 1.25 and (recurs or likely):
                        _remove(pages[edge.page], edge.line)
    _label(pages, folios)


def _standing_notices(pages: list[Page], body_size: float) -> set[tuple[int, str]]:
    """Returns the height and the words of each line of small print that most pages have in one place."""
    places = Counter(
        place
        for page in pages
        for place in {_place(line) for line in page.lines if line.size < body_size * 0.95}
    )
    least = max(_FEWEST_PAGES, len(pages) / 2)
    return {place for place, count in places.items() if count >= least and place[1]}


def _place(line: TextLine) -> tuple[int, str]:
    return round(line.baseline / _SAME_HEIGHT), key(_NUMBER.sub("", line.text))


def _edges(index: int, page: Page, top: bool, notices: set[tuple[int, str]]) -> list[_Edge]:
    outer = sorted(page.lines, key=attrgetter("baseline"), reverse=not top)[:5]
    distances = [abs(line.baseline - outer[0].baseline) for line in outer]
    row = outer[: bisect_right(distances, _SAME_HEIGHT)]
    if not row or len(row) > 4 or (not top and any(_is_footnote(line, page) for line in row)):
        return []
    if outer[len(row) :] and distances[len(row)] < row[0].size * 1.45:  # as close as a paragraph's lines
        row = [line for line in row if (place := _place(line)) in notices or not place[1]]
    return [_edge(index, line) for line in row]


def _is_sentence(text: str) -> bool:
    return text.endswith((".", ":", ",", ";")) and not reads_as_title(text)


def _is_footnote(line: TextLine, page: Page) -> bool:
    """Notes such as "4 Ibid." can recur and count up as a running foot does, but the page refers to them."""
    mark, _, rest = line.text.partition(" ")
    return (
        bool(rest)
        and (mark[0] == "[" or rest[-1] == ".")
        and any(mark.strip("[].") in other.marks for other in page.lines)
    )


def _edge(index: int, line: TextLine) -> _Edge:
    label = read_label(line.text)
    numbers = _NUMBER.findall(line.text)
    words = key(_NUMBER.sub("", line.text))
    if label and label.rank in (Rank.CHAPTER, Rank.PART):
        numbers = [
            number for number in numbers if _value(number) != label.number or numbers.count(number) > 1
        ]
        words += str(label.number)
    candidates = numbers[:1] + numbers[-2:]
    return _Edge(index, line, words, {value - index: text for text in candidates if (value := _value(text))})


def _value(number: str) -> int | None:
    return int(number) if number.isdecimal() else roman(number)


def _remove(page: Page, line: TextLine) -> None:
    page.lines = [other for other in page.lines if other is not line]


def _label(pages: list[Page], folios: dict[int, str]) -> None:
    """The file's own labels come first, then printed numbers, then places in the file."""
    if any(page.label for page in pages):
        for index, page in enumerate(pages):
            page.label = page.label or str(index + 1)
        return
    trusted = folios if len(folios) * 2 > len(pages) else {}
    for index, page in enumerate(pages):
        near = next(
            (
                i
                for i in (index, index + 1, index - 1, index + 2, index - 2)
                if trusted.get(i, "").isdecimal()
            ),
            None,
        )
        counted = int(trusted[near]) + index - near if near is not None else 0
        page.label = trusted.get(index) or str(counted if counted > 0 else index + 1)
