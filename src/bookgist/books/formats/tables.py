"""Lays out a table with merged cells so that every value stays in its own column."""

from typing import NamedTuple

_LONGEST_REPEATED = 80  # A longer cell is prose, which is written only once.
_MOST_GROWTH = 4  # Spans that would make a table this many times longer are ignored.
_SEPARATOR = len(" | ")


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


def unmerged(rows: list[list[Cell]]) -> list[list[str]]:
    """A cell that spans rows is repeated in each. One that spans columns is followed by empty cells."""
    room = _MOST_GROWTH * sum(len(cell.text) + _SEPARATOR for row in rows for cell in row) + 100
    grid: list[list[str]] = []
    above: dict[int, Cell] = {}  # The cells that reach into this row, by their first column.
    for row in rows:
        line: list[str] = []
        below: dict[int, Cell] = {}
        waiting, last = row[::-1], max(above, default=-1)
        while waiting or len(line) <= last:
            cell = above.get(len(line)) or (waiting.pop() if waiting else Cell(""))
            if (room := room - len(cell.text) - cell.columns * _SEPARATOR) < 0:
                return [[cell.text for cell in row] for row in rows if any(cell.text for cell in row)]
            if cell.rows > 1:
                repeated = cell.text if len(cell.text) <= _LONGEST_REPEATED else ""
                below[len(line)] = Cell(repeated, cell.columns, cell.rows - 1)
            line += [cell.text, *[""] * (cell.columns - 1)]
        if any(cell.text for cell in row):
            grid.append(line)
        above = below
    return grid


def span(value: str | None) -> int:
    """Reads the number of rows or columns that a cell spans."""
    value = (value or "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 6 else 1
