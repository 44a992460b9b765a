"""Printing. Titles and messages come from books and endpoints, so they never reach a terminal as commands."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

from bookgist.jobs import Usage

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
    from rich.console import Console
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right" if heading in numbers else "left", overflow="fold")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(
        table
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(micros: int) -> str:
    return f"${micros / 1e6:,.{4 if 0 < micros < 100_000 else 2}f}"


def cost(usage: Usage) -> str:
    if not usage.unpriced_tokens:
        return dollars(usage.cost_micros)
    return f"{dollars(usage.cost_micros)} + price unknown" if usage.cost_micros else "price unknown"
