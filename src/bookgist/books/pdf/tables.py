"""Finds the tables on a page by the gaps that run down through their lines.

Columns come from where the cells stand, and rows from the order in which they are drawn.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from bookgist.books.pdf.measures import CAPTION, Measures, Span, split_cell
from bookgist.books.pdf.page import Cell, TextLine

Row = list[list[Cell]]  # The lines of text in each column.
_Gap = tuple[float, float]

# Distances are in ems.
_NARROWEST_GUTTER = 0.3
_ROW_STEP = 3.2  # A row begins no farther than this below the last line.
_LINE_STEP = 1.7  # So does the next line of a cell.
_WIDEST_SPACE = 1.5  # Justified prose has few wider spaces.
_LARGEST = 1.15  # Type that is larger by this factor is a heading's.
_MARKER = re.compile(r"[^\w\s]{1,2}|o|[(\[]?(\d{1,3}(\.\d+)*|[a-zA-Z]|[ivxIVX]{1,5})[.)\]]|\d{1,3}(\.\d+)*|\[\w+\]")
_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxl]{1,6}|page|seite|pág(ina)?\.?|стр\.?", re.I)


def find_tables(lines: list[TextLine], measures: Measures) -> Iterator[tuple[Span, list[Row]]]:
    floor = place = 0
    while place < len(lines):
        seed = _seed(lines, place, measures)
        if not seed:
            place += 1
            continue
        start, end = _grow(lines, seed, floor, measures)
        rows = _rows(lines[start:end])
        # Short lines above and below a table fit its first column.
        while rows and not any(rows[0][1:]):
            start += len(rows.pop(0)[0])
        while rows and not any(rows[-1][1:]):
            end -= len(rows.pop()[0])
        if start < end and _is_table(lines[start:end], rows, measures):
            if sum(map(len, (cell for row in rows for cell in row))) >= sum(len(line.parts) for line in lines[start:end]):
                yield (start, end), rows
        floor = place = max(end, place + 1)


def _seed(lines: list[TextLine], place: int, measures: Measures) -> Span | None:
    """Returns one or two lines that have a gutter: a line of cells, or a line and one beside it."""
    line = lines[place]
    if line.cells:
        return (place, place + 1) if _may_be_row(line, measures) else None
    following = lines[min(place + 1, len(lines) - 1)]
    beside = following.left > line.right + line.size * _NARROWEST_GUTTER
    if beside and following.baseline < line.baseline + line.size and _may_be_row(line, measures):
        return (place, place + 2) if _may_be_row(following, measures) else None
    return None


def _may_be_row(line: TextLine, measures: Measures) -> bool:
    return not (
        line.size > measures.size * _LARGEST * _LARGEST
        or any(map(measures.fills_column, line.parts))
        or (" ... " in line.text[-12:] and line.text[-1].isdigit())
        or CAPTION.match(line.text)
    )


def _grow(lines: list[TextLine], seed: Span, floor: int, measures: Measures) -> Span:
    """Takes in the lines after and before the seed for as long as they leave a gutter open."""
    start, end = seed
    cells = sorted((cell for line in lines[start:end] for cell in line.parts), key=lambda cell: cell.left)
    gutters = [(a.right, b.left) for a, b in pairwise(cells) if b.left > a.right]
    em = max(cell.size for cell in cells)
    top, bottom = min(cell.baseline for cell in cells), max(cell.baseline for cell in cells)

    def take(line: TextLine) -> bool:
        nonlocal gutters, top, bottom
        if not gutters or line.size > em * _LARGEST or not _may_be_row(line, measures):
            return False
        distance = max(top - line.baseline, line.baseline - bottom)
        in_last_column = not line.cells and line.left > gutters[0][0] and line.baseline > bottom
        if distance > em * (_LINE_STEP if in_last_column else _ROW_STEP):
            return False
        narrowed = [_narrow(gutter, line.parts, em) for gutter in gutters]
        if not any(narrowed) or (not line.cells and not narrowed[0] and line.left < gutters[0][0]):
            return False
        gutters = [new or old for new, old in zip(narrowed, gutters, strict=True)]
        top, bottom = min(top, line.baseline), max(bottom, line.baseline)
        return True

    while end < len(lines) and take(lines[end]):
        end += 1
    while start > floor and take(lines[start - 1]):
        start -= 1
    return start, end


def _narrow(gutter: _Gap, cells: tuple[Cell, ...], em: float) -> _Gap | None:
    """Returns the widest part of a gutter that the cells leave open."""
    left, right = gutter
    for cell in cells:
        if cell.left < right and cell.right > left:
            left, right = (left, cell.left) if cell.left - left > right - cell.right else (cell.right, right)
    return (left, right) if right - left > em * _NARROWEST_GUTTER else None


def _columns(cells: list[Cell]) -> list[_Gap]:
    """Returns the extent of each column. The narrow cells decide, since a wide one may span several."""
    lefts: list[float] = []
    rights: list[float] = []
    for cell in sorted(cells, key=lambda cell: cell.right - cell.left):
        first, end = bisect_right(rights, cell.left), bisect_left(lefts, cell.right)
        if first >= end:
            lefts.insert(first, cell.left)
            rights.insert(first, max(cell.left, cell.right))
        elif first + 1 == end:
            lefts[first], rights[first] = min(lefts[first], cell.left), max(rights[first], cell.right)
    columns = list(zip(lefts, rights, strict=True))
    inside, crossing = [0] * len(columns), [0] * len(columns)
    for cell in cells:
        first, end = bisect_right(rights, cell.left), bisect_left(lefts, cell.right)
        for column in range(first, end):
            (inside if first + 1 == end else crossing)[column] += first + 1 == end or column > first
    # A gap that is crossed more often than it is kept is a space in a justified cell.
    merged = columns[:1]
    for column in range(1, len(columns)):
        if crossing[column] >= min(inside[column - 1], inside[column]):
            merged[-1] = merged[-1][0], rights[column]
        else:
            merged.append(columns[column])
    return merged


def _rows(lines: list[TextLine]) -> list[Row]:
    cells = [cell for line in lines for cell in line.parts]
    columns = _columns(cells)
    rights = [right for _, right in columns]
    rows: list[Row] = []
    last = len(columns)
    for cell in cells:
        column = min(bisect_right(rights, cell.left), len(columns) - 1)
        parts: tuple[Cell, ...] = (cell,)
        if column + 1 < len(columns) and cell.right > columns[column + 1][0] and abs(cell.left - columns[column][0]) < cell.size:
            parts = split_cell(cell, rights[column], columns[column + 1][0])
        if column < last and not (rows and _wraps(rows[-1], column, cell)):
            rows.append([[] for _ in columns])
        elif column > last and rows[-1][last] and not any(rows[-1][last + 1 :]):
            rows[-1:] = _part_rows(rows[-1], last, cell)
        for last, part in enumerate(parts, column):
            rows[-1][last].append(part)
    rows.sort(key=lambda row: min(cell[0].baseline for cell in row if cell))
    return _without_spare_columns(rows)


def _wraps(row: Row, column: int, cell: Cell) -> bool:
    """Whether a cell is the next line of one above, in a table that is drawn line by line."""
    return (
        column > 0
        and bool(row[column])
        and row[column][-1].text.count(" ") > 1
        and cell.text[0].islower()
        and cell.baseline - row[column][-1].baseline < cell.size * 1.3
    )


def _part_rows(row: Row, column: int, beside: Cell) -> list[Row]:
    """Parts a row if its first cell has lines above the one that the next cell stands beside."""
    lines = row[column]
    level = next((at for at, line in enumerate(lines) if abs(line.baseline - beside.baseline) < 1), 0)
    if not level or any(row[:column]) or lines[level].text[0] == "(":
        return [row]
    if lines[level].text[0].islower() and lines[level].baseline - lines[level - 1].baseline < beside.size * 1.3:
        return [row]
    parts = [*([line] for line in lines[:level]), lines[level:]]
    return [[part if at == column else [] for at in range(len(row))] for part in parts]


def _without_spare_columns(rows: list[Row]) -> list[Row]:
    """Joins neighbouring columns that no row fills both of, as where a heading is centred over short cells."""
    for column in range(len(rows[0]) - 1, 0, -1):
        if not any(row[column - 1] and row[column] for row in rows):
            for row in rows:
                row[column - 1] += row.pop(column)
    return rows


def _is_table(lines: list[TextLine], rows: list[Row], measures: Measures) -> bool:
    filled = [row for row in rows if sum(map(bool, row)) > 1]
    if len(filled) < 2 or len(filled) * 2 < len(rows):
        return False
    if len(filled) == 2 and len(rows[0]) == 2 and not any(line.bold for line in lines):
        return False
    code = sum(line.monospaced for line in lines) * 2 > len(lines) and not measures.typewritten
    formula = lines[0].mathematical and ("=" in lines[0].text or not all(line.cells for line in lines))
    return not (code or formula or _is_list(filled) or _is_contents(filled) or _is_justified(lines, filled))


def _is_list(rows: list[Row]) -> bool:
    markers = [bool(row[0] and _MARKER.fullmatch(row[0][0].text)) for row in rows]
    narrow = sum(sum(map(bool, row)) == 2 for row in rows) * 2 > len(rows)
    return narrow and markers[0] and sum(markers) * 2 > len(rows)


def _is_contents(rows: list[Row]) -> bool:
    """Whether each row ends in a page number, and the numbers never fall."""
    ends = [next(cell for cell in reversed(row) if cell)[-1].text for row in rows]
    numbers = [int(end) for end in ends if end.isdecimal() and len(end) < 5]
    return all(map(_PAGE_NUMBER.fullmatch, ends)) and numbers == sorted(numbers)


def _is_justified(lines: list[TextLine], rows: list[Row]) -> bool:
    """Whether the gutters are only wide spaces that happen to lie below each other."""
    gaps = [(b.left - a.right) / max(1, line.size) for line in lines for a, b in pairwise(line.cells)]
    words = median(len(line.text.split()) / len(line.parts) for line in lines)
    flush = sum(abs(a.right - b.right) < 1.5 for a, b in pairwise(lines)) * 2 >= len(lines) - 1
    prose = sum(line.text[0].islower() for line in lines) * 3 >= len(lines) or words > 2
    return bool(gaps) and median(gaps) < _WIDEST_SPACE and flush and prose
