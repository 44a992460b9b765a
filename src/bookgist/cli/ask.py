"""`bookgist ask`, `conversations` and `recap`."""

import textwrap
from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Option

from bookgist.cli import flags
from bookgist.cli.foreground import stopping_on_signals
from bookgist.cli.search import Books, ask_books
from bookgist.cli.terminal import counted, print_json, print_out, print_table
from bookgist.errors import BadInput
from bookgist.jobs import Job, NotFound, Turn
from bookgist.library import Library

_UP_TO = "Use nothing after this chapter: its number, or words of its title."


def ask(
    words: Annotated[list[str], Argument(metavar="[JOB] QUESTION", help="No JOB with --all or --book.")],
    all_books: Annotated[bool, Option("--all", help="Ask all the books.")] = False,
    books: Books = None,
    send_to: Annotated[
        str | None, Option(metavar="ENDPOINT", help="Let it see books that it did not read.")
    ] = None,
    go_on: Annotated[bool, Option("--continue", help="Continue the latest conversation.")] = False,
    conversation: Annotated[str | None, Option(metavar="ID", help="Continue this conversation.")] = None,
    up_to: Annotated[str | None, Option(metavar="CHAPTER", help=_UP_TO)] = None,
    offline: Annotated[bool, Option("--offline", help="Only show the best passages.")] = False,
    json: flags.Json = False,
) -> None:
    """Answer a question from a book, or from many, with their own words as evidence."""
    many = all_books or bool(books)
    if len(words) != (1 if many else 2) or (all_books and books):
        raise BadInput("Give one of JOB, --all and --book, and then the question in quotes.")
    if many and (go_on or conversation or up_to):
        raise BadInput("--continue, --conversation and --up-to are for one JOB, not for --all or --book.")
    if many:
        return ask_books(words[0], books, offline, send_to, json)
    if send_to:
        raise BadInput("--send-to goes with --all or --book.")
    name, question = words
    job = Library.open().get(name)
    talks, last = job.conversations, None if up_to is None else job.place.find(up_to)
    if go_on and not conversation:
        conversation = next((each.id for each in talks.all()), None)
        if not conversation:
            raise BadInput("This book has no conversation to continue. Leave out --continue.")
    if conversation and last is None:
        last = talks.get(conversation).up_to
    turn = talks.begin(question, conversation, up_to=last, offline=offline)
    # A question is short, so the first signal lets it finish.
    with stopping_on_signals(lambda now: talks.cancel(turn.conversation) if now else None):
        answered = talks.ask(turn)
    return print_json(answered.model_dump(mode="json")) if json else _print_turn(job, answered)


def conversations(
    name: flags.JobName,
    id: Annotated[str | None, Argument(metavar="[ID]", help="Show this conversation.")] = None,
    cancel: Annotated[bool, Option("--cancel", help="Stop the question that it is asking.")] = False,
    delete: Annotated[bool, Option("--delete", help="Delete it.")] = False,
    json: flags.Json = False,
) -> None:
    """List a book's conversations, or show, cancel or delete one."""
    job = Library.open().get(name)
    if not id:
        if cancel or delete:
            raise BadInput("Give the conversation's id. Without a flag, this command lists them.")
        found = job.conversations.all()
        if json:
            return print_json([each.model_dump(mode="json") for each in found])
        rows = [(c.id, f"{c.updated.astimezone():%Y-%m-%d %H:%M}", len(c.turns), c.title) for c in found]
        headings = ["Conversation", "Last asked", "Questions", "First question"]
        return print_table(headings, rows, ["Questions"]) if rows else print_out("No conversations yet.")
    if cancel or delete:
        (job.conversations.delete if delete else job.conversations.cancel)(id)
        done = "deleted" if delete else "cancelled"
        return print_json({done: id}) if json else print_out(f"{done.capitalize()}.")
    conversation = job.conversations.get(id)
    if json:
        return print_json(conversation.model_dump(mode="json"))
    for turn in conversation.turns:
        print_out(f"? {turn.question}\n")
        _print_turn(job, turn)
        print_out()
    return None


def recap(
    name: flags.JobName,
    up_to: Annotated[str, Option(metavar="CHAPTER", help=_UP_TO)],
    who: Annotated[str | None, Option(metavar="NAME", help="Say only who this is so far.")] = None,
    json: flags.Json = False,
) -> None:
    """Tell the story so far and who is in it, with no spoilers and no model call."""
    job = Library.open().get(name)
    report = job.report(up_to=job.place.find(up_to))
    if who:
        report.people = [
            p for p in report.people if who.casefold() in " ".join([p.name, *p.aliases]).casefold()
        ]
    if json:
        return print_json(report.model_dump(mode="json", include={"people"} if who else None))
    if not who:
        for paragraph in report.summary.paragraphs if report.summary else []:
            print_out(f"{paragraph.heading}\n{paragraph.text}\n".lstrip())
    for person in report.people:
        also = f" (also {', '.join(person.aliases)})" if person.aliases else ""
        print_out(f"- {person.name}{also}: {person.description}")
    if not report.people and (who or not report.summary):
        print_out(f"The report has nothing on {who or 'the book'} up to that chapter.")
    return None


def _print_turn(job: Job, turn: Turn) -> None:
    if turn.state != "answered":
        return print_out(turn.message or "It is still being answered.")
    try:  # Edits since then may have changed the chapters that its evidence points into.
        units = job.book(None if turn.revision == job.record.settings.revision else turn.revision).units
    except NotFound:  # `gc` has removed that revision.
        return print_out(
            "\n\n> ".join([turn.answer or "No answer.", *(span.quote for span in turn.evidence)])
        )
    if turn.answer:
        numbers = {span: number for number, span in enumerate(turn.evidence, 1)}
        marked = (s.text + "".join(f" [{numbers[span]}]" for span in s.evidence) for s in turn.sentences)
        print_out(" ".join(marked))
    elif turn.evidence:
        print_out("Offline: the passages that match best.")
    else:
        print_out("No passage has those words." if turn.offline else "No answer was found.")
    for number, span in enumerate(turn.evidence, 1):
        unit = units[span.chapter]
        place = ", ".join(filter(None, [unit.part, unit.title, span.page and f"p. {span.page}"]))
        print_out(f"\n{textwrap.indent(span.quote, '> ', lambda _: True)}\n  [{number}] {place}")
    titles = [units[index].title for index in turn.searched.chapters]
    if not turn.evidence or len(titles) < sum(unit.included for unit in units):
        print_out(f"\n{_searched(turn, titles)}")
    return None


def _searched(turn: Turn, titles: Sequence[str]) -> str:
    if not titles:
        return "None of this job's chapters comes that early."
    searched = turn.searched
    where = (
        f"{len(titles)} chapters, from “{titles[0]}” to “{titles[-1]}”" if titles[1:] else f"“{titles[0]}”"
    )
    if turn.evidence:
        return f"Searched only {where}."
    words = ", ".join(searched.words) or "no telling word"
    read = (
        f" The model read {counted(searched.passages, 'passage')}"
        f" and {searched.summaries} of the summaries and notes."
    )
    return (
        f"Searched {where}, for: {words}.{'' if turn.offline else read} The book may put it in other words."
    )
