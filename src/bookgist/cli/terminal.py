"""Printing. Titles and messages come from books and endpoints, so they never reach a terminal as commands."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from bookgist.jobs import Usage

_WIDEST_COLUMN = 60
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def print_out(text: str = "") -> None:
    print(printable(text))


def print_err(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], numbers: Sequence[str] = ()
) -> None:
    """A cell that is wider than its column pushes the rest of its row along, so nothing is cut."""
    table = [list(headings), *([" ".join(printable(str(cell)).split()) for cell in row] for row in rows)]
    widths = [min(_WIDEST_COLUMN, max(map(cell_len, column))) for column in zip(*table, strict=True)]

    def padded(cell: str, heading: str, width: int) -> str:
        space = " " * (width - cell_len(cell))
        return space + cell if heading in numbers else cell + space

    print("\n".join("  ".join(map(padded, row, headings, widths)).rstrip() for row in table))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(micros: int) -> str:
    return f"${micros / 1e6:,.{4 if 0 < micros < 100_000 else 2}f}"


def cost(usage: Usage) -> str:
    if not usage.unpriced_tokens:
        return dollars(usage.cost_micros)
    return f"{dollars(usage.cost_micros)} + price unknown" if usage.cost_micros else "price unknown"
