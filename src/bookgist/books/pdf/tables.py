"""Finds the tables on a page by the gaps that run down through their lines.

Columns come from where the cells stand, and rows from the order in which they are drawn.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise, takewhile
from statistics import median

from bookgist.books.pdf.measures import BULLETS, CAPTION, Measures, Span, is_entry, same_size
from bookgist.books.pdf.page import Cell, TextLine

Row = list[list[Cell]]  # The lines of text in each column.
_Gap = tuple[float, float]

# Distances are in ems.
_NARROWEST_GUTTER = 0.3
_ROW_STEP = 3.6  # A row begins no farther than this below the last line.
_LINE_STEP = 1.7  # So does the next line of a cell.
_WIDEST_SPACE = 1.5  # Justified prose has few wider spaces.
_LARGEST = 1.15  # Type that is larger by this factor is a heading's.
_MARKER = re.compile(
    r"[^\w\s]{1,2}|o|[(\[]?(\d{1,3}(\.\d+)*|[a-zA-Z]|[ivxIVX]{1,5})[.)\]]|\d{1,3}(\.\d+)*|\[\w+\]"
)
_FORMULA_PART = re.compile(
    "[\u239b-\u23b3\uf8e5-\uf8fe]|=$"
)  # A piece of a tall bracket, or the sign before it.
_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivxl]{1,6}|page|seite|pág(ina)?\.?|стр\.?", re.I)


def find_tables(lines: list[TextLine], measures: Measures) -> Iterator[tuple[Span, list[Row]]]:
    floor = tried = 0
    for place, line in enumerate(lines):
        # Among lines that made no table, only a cell that is drawn on its own is worth another try.
        if place < (tried if line.cells else floor) or not (seed := _seed(lines, place, measures)):
            continue
        start, end = _grow(lines, seed, floor, measures)
        floor = floor if place >= tried else end
        tried = end
        if end - start < 2:
            continue
        rows = _rows(lines[start:end])
        # A heading or a short line of prose beside a table may fit one of its columns.
        trimmed = (
            start + _loose_lines(lines[start:end], rows),
            end - _loose_lines(lines[start:end][::-1], rows[::-1]),
        )
        if trimmed[1] - trimmed[0] < 2:
            continue
        if trimmed != (start, end):
            start, end = trimmed
            rows = _rows(lines[start:end])
        rows.sort(key=_top)
        if _is_table(lines[start:end], rows, measures):
            yield (start, end), rows
            floor = tried = end


def _loose_lines(lines: list[TextLine], rows: list[Row]) -> int:
    """Returns how many of the first lines make rows of only one cell. A long cell may be carried over."""
    loose = takewhile(lambda row: sum(map(bool, row)) == 1 and (row[0] or sum(map(len, row)) == 1), rows)
    cells = sum(len(cell) for row in loose for cell in row)
    return bisect_right(list(accumulate(len(line.parts) for line in lines)), cells)


def _top(row: Row) -> float:
    return min(line.baseline for cell in row for line in cell)


def _seed(lines: list[TextLine], place: int, measures: Measures) -> Span | None:
    """Returns one or two lines that have a gutter: a line of cells, or a line and one beside it."""
    line = lines[place]
    if line.monospaced and line.cells and not measures.typewritten:
        return None  # It is most likely code. A table has other rows to be found by.
    if line.cells:
        return (place, place + 1) if _may_be_row(line, measures) else None
    following = lines[place + 1] if place + 1 < len(lines) else line
    beside = following.left > line.right + line.size * _NARROWEST_GUTTER
    if beside and following.baseline < line.baseline + line.size and _may_be_row(line, measures):
        return (place, place + 2) if _may_be_row(following, measures) else None
    return None


def _may_be_row(line: TextLine, measures: Measures) -> bool:
    if len(line.cells) == 2 and line.cells[0].text.endswith("."):
        first, second = line.cells
        is_long = first.right - first.left > measures.width / 2
        if is_long and second.left - first.right < line.size * _WIDEST_SPACE:
            return False  # It is justified prose, with a wide space after a sentence.
    return not (
        line.size > measures.size * _LARGEST * _LARGEST
        or is_entry(line)
        or any(map(measures.fills_column, line.cells or (line,)))
        or CAPTION.match(line.text)
        or (
            line.text.endswith(":") and not line.cells and line.text.count(" ") > 2
        )  # It introduces the table.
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
        # A wide space in a line of justified prose may happen to lie in a gutter.
        if measures.fills_column(line) and all(
            not new
            or (new[1] - new[0] < min(em * _WIDEST_SPACE, (old[1] - old[0]) / 4) and abs(new[1] - old[1]) > 1)
            for new, old in zip(narrowed, gutters, strict=True)
        ):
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
        if (
            column + 1 < len(columns)
            and cell.right > columns[column + 1][0]
            and abs(cell.left - columns[column][0]) < cell.size
        ):
            parts = _split(cell, rights[column], columns[column + 1][0])
        apart = column == last and abs(cell.baseline - rows[-1][last][-1].baseline) > cell.size * _ROW_STEP
        if apart or (column < last and not (rows and _wraps(rows[-1], column, cell))):
            rows.append([[] for _ in columns])
        elif column > last and rows[-1][last] and not any(rows[-1][last + 1 :]):
            rows[-1:] = _part_rows(rows[-1], last, cell)
        for last, part in enumerate(parts, column):
            rows[-1][last].append(part)
    return _without_spare_columns(rows)


def _split(cell: Cell, start: float, end: float) -> tuple[Cell, ...]:
    """Cuts a cell in two at a space that seems to lie between start and end, if it has one."""
    pitch = (cell.right - cell.left) / len(cell.text)
    spaces = {cell.left + (at + 0.5) * pitch: at for at, sign in enumerate(cell.text) if sign == " "}
    place = min(spaces, key=lambda place: abs(place - (start + end) / 2), default=None)
    if place is None or not start - cell.size < place < end + cell.size:
        return (cell,)
    at = spaces[place]
    return cell._replace(text=cell.text[:at], right=start), cell._replace(text=cell.text[at + 1 :], left=end)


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
    if any(row[:column]):
        return [row]
    if (
        lines[-1].baseline < beside.baseline - beside.size
        and beside.baseline - lines[-1].baseline > beside.size * 1.4
    ):
        return [row, [[] for _ in row]]
    if not level:
        return [row]
    if (
        not lines[level].text[0].isupper()
        and lines[level].baseline - lines[level - 1].baseline < beside.size * 1.3
    ):
        return [row]
    parts = [*([line] for line in lines[:level]), lines[level:]]
    return [[part if at == column else [] for at in range(len(row))] for part in parts]


def _without_spare_columns(rows: list[Row]) -> list[Row]:
    """Joins a column of bullets to the next, and two columns if no row fills both."""
    for column in range(len(rows[0]) - 1, 0, -1):
        bullets = all(line.text in BULLETS for row in rows for line in row[column - 1])
        if bullets or not any(row[column - 1] and row[column] for row in rows):
            for row in rows:
                row[column - 1] = sorted(
                    row[column - 1] + row.pop(column), key=lambda line: round(line.baseline)
                )
    return rows


def _is_table(lines: list[TextLine], rows: list[Row], measures: Measures) -> bool:
    filled = [row for row in rows if sum(map(bool, row)) > 1]
    if len(filled) < 2 or len(filled) * 2 < len(rows):
        return False
    if len(filled) == 2 and len(rows[0]) == 2 and not any(line.bold for line in lines):
        return False
    if _is_scattered(rows) or _is_annotated_prose(filled, measures):
        return False
    code = sum(line.monospaced for line in lines) * 2 > len(lines) and not measures.typewritten
    code = code and bool(lines[0].pitch)  # A table of names from a program has a heading in the body's type.
    formula = any(line.mathematical and _FORMULA_PART.search(line.text) for line in lines) or (
        lines[0].mathematical and ("=" in lines[0].text or not all(line.cells for line in lines))
    )
    return not (code or formula or _is_list(filled) or _is_contents(filled) or _is_justified(lines, filled))


def _is_scattered(rows: list[Row]) -> bool:
    """Whether the cells are the labels of a drawing. In a table, each row lies below the one before."""
    cells = [cell for row in rows for cell in row if cell]
    overlapping = sum(
        _top(below) < max(line.baseline for cell in row for line in cell) + 1 for row, below in pairwise(rows)
    )
    # A cell is wrapped because it is long, so it is not a pile of single letters or numbers.
    piles = sum(
        len(cell) > 1
        and (all(len(line.text) < 3 for line in cell) or cell[-1].baseline < cell[0].baseline - 1)
        for cell in cells
    )
    return (overlapping + piles) * 4 > len(rows) or len(cells) * 3 < len(rows) * len(rows[0])


def _is_annotated_prose(rows: list[Row], measures: Measures) -> bool:
    """Whether the two columns are the body text and a note in smaller type beside it."""
    if len(rows[0]) != 2:
        return False
    note, body = sorted((cell[0] for cell in rows[0]), key=lambda line: line.size)
    return not same_size(note.size, body.size) and body.right - body.left > measures.width * 0.75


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
    return len(gaps) * 2 > len(lines) and median(gaps) < _WIDEST_SPACE and flush and prose
