"""`bookgist inspect`."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from bookgist.cli import flags
from bookgist.cli.progress import scan_progress
from bookgist.cli.terminal import print_err, print_json, print_out, print_table
from bookgist.cli.wording import describe_estimate, describe_warnings
from bookgist.errors import BadInput
from bookgist.library import Library


def inspect(
    context: Context,
    path: flags.BookFile,
    chapters: flags.Chapters = None,
    write_outline: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            readable=False,
            help="Write the title, author and chapters to a new file, to edit.",
        ),
    ] = None,
    outline: flags.Outline = None,
    level: flags.Level = None,
    as_found: flags.AsFound = False,
    chunk_tokens: flags.ChunkTokens = None,
    model: flags.Model = None,
    password: flags.Password = None,
    encoding: flags.Encoding = None,
    text: Annotated[bool, Option("--text", help="Print each chapter's text too.")] = False,
    json: flags.Json = False,
) -> None:
    """Show a book's chapters and the likely cost, with no model call."""
    library, options = Library.open(), flags.options_in(context)
    if library.environment.endpoint(model) is None:  # Nothing is run, so a default language is no fault.
        model, options = None, options | {"offline": True, "language": None}
    options.pop("chapters", None)
    job = library.inspect(path, password=password, on_scan=scan_progress, model=model, **options)
    flags.edit_book(job, outline, level, as_found, chapters)
    expected, book, entries = job.estimate(), job.book(), job.outline().chapters
    for line in describe_warnings(book, job):
        print_err(line)
    if write_outline:
        _write_new(write_outline, job.edit.text())
        print_err(f"Edit {write_outline}, and give it to `summarize` or `resume` with --outline.")
    if json:
        units = [
            entry.model_dump(include={"number", "tokens", "title", "part", "included", "reason"})
            | ({"text": unit.text} if text else {})
            for entry, unit in zip(entries, book.units, strict=True)
        ]
        about = book.model_dump(exclude={"units", "found"})
        return print_json({"job": job.id, **about, "estimate": expected.model_dump(), "chapters": units})
    print_out(
        f"{book.title}{f', by {book.author}' if book.author else ''} ({book.format}, {book.language})\n"
    )
    rows = [
        (
            entry.number,
            f"{entry.part} / {entry.title}" if entry.part else entry.title,
            f"{entry.tokens:,}",
            "" if entry.included else f"left out: {entry.reason}",
        )
        for entry in entries
    ]
    print_table(["No.", "Title", "Tokens", ""], rows, numbers=["No.", "Tokens"])
    print_out(f"\n{describe_estimate(expected, job)}")
    for entry in entries if text else ():
        print_out(f"\n===== {entry.number}. {entry.title} =====\n\n{book.units[entry.chapter].text}")
    return None


def _write_new(path: Path, text: str) -> None:
    """Never replace a file, which may hold edits that no run has saved."""
    try:
        if not path.exists():
            path.write_text(text, "utf-8")
        elif not path.is_file() or path.read_text("utf-8", "replace") != text:
            raise BadInput(f"{path} exists already. Remove it, or give another name.")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {str(error.strerror).lower()}.") from None
