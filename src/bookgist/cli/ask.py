"""`bookgist ask`."""

import textwrap
from typing import Annotated

from typer import Argument, Option

from bookgist.cli import flags
from bookgist.cli.foreground import stopping_on_signals
from bookgist.cli.terminal import print_json, print_out
from bookgist.library import Library


def ask(
    name: flags.JobName,
    question: Annotated[str, Argument(metavar="QUESTION")],
    offline: Annotated[bool, Option("--offline", help="Only show the best passages.")] = False,
    json: flags.Json = False,
) -> None:
    """Answer a question from the book, with its own words as evidence."""
    job = Library.open().get(name)
    book, settings = job.book(), job.record.settings
    with stopping_on_signals(lambda _: None):  # A question is short, so the first signal lets it finish.
        reply = job.ask(question, offline)
    if json:
        return print_json(reply.model_dump())
    if reply.answer:
        print_out(
            reply.answer if reply.evidence else f"{reply.answer}\n\nNo quote for this was found in the book."
        )
    elif reply.evidence:
        print_out("Offline: the passages that match best.")
    else:
        print_out(
            "The book does not say."
            if settings.writer and not offline
            else "No passage of the book has those words."
        )
    if chosen := settings.options.chapters:
        print_out(f"Only this job's chapters, {chosen}, were searched.")
    for span in reply.evidence:
        unit = book.units[span.chapter]
        place = ", ".join(filter(None, [unit.part, unit.title, span.page and f"p. {span.page}"]))
        print_out(f"\n{textwrap.indent(span.quote, '> ', lambda _: True)}\n  — {place}")
    return None
