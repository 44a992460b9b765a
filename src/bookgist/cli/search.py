"""`bookgist search`, and `bookgist ask` across books."""

import textwrap
from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Option

from bookgist.cli import flags
from bookgist.cli.foreground import stopping_on_signals
from bookgist.cli.terminal import counted, print_json, print_out
from bookgist.jobs import MOST_PASSAGES, LeftOut, Passage
from bookgist.library import Library

Books = Annotated[list[str] | None, Option("--book", metavar="JOB", help="Only this book; repeatable.")]

_MOST_NAMED = 10  # books


def search(
    words: Annotated[str, Argument(metavar="WORDS")],
    books: Books = None,
    limit: Annotated[int, Option(metavar="N", min=1, max=MOST_PASSAGES, help="The most passages.")] = 10,
    json: flags.Json = False,
) -> None:
    """Find passages in the library's books, with no model call."""
    found = Library.open().search(words, books or None, limit=limit)
    if json:
        return print_json(found.model_dump())
    print_out("The passages that match best:" if found.passages else "No passage has those words.")
    _print_passages(found.passages)
    return _print_left_out(found.left_out)


def ask_books(question: str, books: list[str] | None, offline: bool, send_to: str | None, json: bool) -> None:
    with stopping_on_signals(lambda _: None):  # A question is short, so the first signal lets it finish.
        reply = Library.open().ask(question, books or None, offline=offline, send_to=send_to)
    if json:
        return print_json(reply.model_dump())
    if reply.answer:
        numbers = {span: number for number, span in enumerate(reply.evidence, 1)}
        print_out(
            " ".join(s.text + "".join(f" [{numbers[span]}]" for span in s.evidence) for s in reply.sentences)
        )
    elif reply.evidence:
        print_out("Offline: the passages that match best.")
    else:
        print_out("No answer was found. Other words may find one.")
    _print_passages(reply.evidence)
    named = "; ".join(each.book for each in reply.searched) if len(reply.searched) <= _MOST_NAMED else ""
    print_out(f"\nSearched {counted(len(reply.searched), 'book')}{named and f': {named}'}.")
    _print_left_out(reply.left_out)
    if any(each.reason == "endpoint" for each in reply.left_out):
        print_out(f"To include them, add --send-to {reply.endpoint}, or --offline to see only passages.")
    return None


def _print_passages(passages: Sequence[Passage]) -> None:
    for number, passage in enumerate(passages, 1):
        place = passage.place + (f", p. {passage.page}" if passage.page else "")
        print_out(f"\n{textwrap.indent(passage.quote, '> ', lambda _: True)}\n  [{number}] {place}")


def _print_left_out(books: Sequence[LeftOut]) -> None:
    for each in books[:_MOST_NAMED]:
        print_out(f"Left out: {each.book}. {each.message}")
    if more := len(books[_MOST_NAMED:]):
        print_out(f"Left out: {more} more, which --json names.")
