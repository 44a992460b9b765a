"""`bookgist check`, `delete` and `gc`."""

import sys
from typing import Annotated

import typer
from typer import Option

from bookgist.cli import flags
from bookgist.cli.terminal import counted, print_err, print_json, print_out, print_table, printable
from bookgist.errors import BadInput, Stopped
from bookgist.library import Library


def check(json: flags.Json = False) -> None:
    """Name every damaged or missing file in the store. It changes nothing."""
    problems = list(Library.open().check())
    if json:
        print_json([problem._asdict() for problem in problems])
    else:
        for problem in problems:
            print_out(f"{problem.key} is {problem.fault}; {problem.remedy}.")
        print_err(
            f"Found {counted(len(problems), 'problem')}." if problems else "Nothing is damaged or missing."
        )
    raise typer.Exit(Stopped.exit_code if problems else 0)


def delete(
    name: flags.JobName, yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Remove a book and all that only it used. Published posts and delivered reports stay."""
    library = Library.open()
    job = library.resolve(name, whole_title=True)
    title = next((each.record.title for each in library.jobs([job])), job)
    if not yes and sys.stdin.isatty():
        if not typer.confirm(printable(f"Delete {title}, with its saved answers and corrections?"), err=True):
            return
    elif not yes and name != job:
        raise BadInput(f"To delete {title}, give its whole id, {job}, or --yes.")
    library.delete(job)
    print_out(f"Deleted {title}.")


def gc(
    yes: Annotated[bool, Option("--yes", help="Free it, instead of only showing it.")] = False,
    older_than: Annotated[
        float | None, Option(metavar="DAYS", min=0, help="Also earlier revisions unused for this long.")
    ] = None,
    json: flags.Json = False,
) -> None:
    """Show what nothing needs any more, and free it when told."""
    found = Library.open().garbage(older_than, free=yes)
    rows = [(each.job, len(each.revisions), len(each.answers), each.size, each.title) for each in found]
    total = sum(each.size for each in found)
    if json:
        jobs = [
            dict(zip(("job", "revisions", "answers", "bytes", "title"), row, strict=True)) for row in rows
        ]
        return print_json({"freed": yes, "bytes": total, "jobs": jobs})
    if not found:
        return print_out("There is nothing to free.")
    headings = ["Job", "Revisions", "Answers", "Bytes", "Title"]
    print_table(headings, rows, numbers=headings[1:4])
    return print_out(
        f"Freed {total / 1e6:.1f} MB." if yes else f"Add --yes to free these {total / 1e6:.1f} MB."
    )
