"""`bookgist inspect`."""

from typing import Annotated

from typer import Context, Option

from bookgist.cli import flags
from bookgist.cli.progress import scan_progress
from bookgist.cli.terminal import print_err, print_json, print_out, print_table
from bookgist.cli.wording import describe_estimate
from bookgist.library import Library


def inspect(
    context: Context,
    path: flags.BookFile,
    chapters: flags.Chapters = None,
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
    job = library.inspect(path, password=password, on_scan=scan_progress, model=model, **options)
    expected, book, entries = job.estimate(), job.book(), job.outline().chapters
    for warning in book.warnings:
        print_err(f"Warning: {warning}")
    if json:
        units = [
            entry.model_dump(include={"number", "tokens", "title", "part", "included", "reason"})
            | ({"text": unit.text} if text else {})
            for entry, unit in zip(entries, book.units, strict=True)
        ]
        about = book.model_dump(exclude={"units"})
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
