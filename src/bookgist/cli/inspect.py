"""`bookgist inspect`."""

from typing import Annotated

from typer import Option

from bookgist.books import Book, load_file
from bookgist.cli import flags
from bookgist.cli.progress import scan_progress
from bookgist.cli.terminal import counted, dollars, say, show, show_json, show_table
from bookgist.cli.wishes import name_of
from bookgist.engine import Place
from bookgist.jobs.config import load_config
from bookgist.jobs.endpoints import current_endpoint
from bookgist.jobs.intake import open_book
from bookgist.jobs.library import job_id, open_library
from bookgist.jobs.pipeline import estimate
from bookgist.jobs.settings import Settings, Writer
from bookgist.steps.chunk import unit_numbers
from bookgist.steps.estimate import Estimate
from bookgist.text import count_tokens


def inspect(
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
    options = load_config().defaults.changed(chapters=chapters, chunk_tokens=chunk_tokens, encoding=encoding)
    data, library, endpoint = load_file(path), open_library(), current_endpoint(model)
    settings = Settings(file_name=name_of(path), options=options, writer=Writer.of(endpoint))
    book = open_book(library, data, settings, password, scan_progress)
    expected = estimate(
        Place(library.store, job_id(data), settings.revision),
        settings,
        book,
        endpoint,
        window=None,
        earlier=None,
        refresh=False,
    )
    numbered = list(zip(unit_numbers(book), book.units, strict=True))
    warn_about(book)
    if json:
        fields = {"title", "part", "included", "reason"} | ({"text"} if text else set())
        units = [
            {"number": n, "tokens": count_tokens(u.text), **u.model_dump(include=fields)} for n, u in numbered
        ]
        about = book.model_dump(exclude={"units"})
        return show_json({"job": job_id(data), **about, "estimate": expected.model_dump(), "chapters": units})
    show(f"{book.title}{f', by {book.author}' if book.author else ''} ({book.format}, {book.language})\n")
    rows = [
        (
            number,
            f"{unit.part} / {unit.title}" if unit.part else unit.title,
            f"{count_tokens(unit.text):,}",
            "" if unit.included else f"left out: {unit.reason}",
        )
        for number, unit in numbered
    ]
    show_table(["No.", "Title", "Tokens", ""], rows, numbers=["No.", "Tokens"])
    show(f"\n{describe_estimate(expected, settings.writer)}")
    for number, unit in numbered if text else ():
        show(f"\n===== {number}. {unit.title} =====\n\n{unit.text}")
    return None


def warn_about(book: Book) -> None:
    for warning in book.warnings:
        say(f"Warning: {warning}")


def describe_estimate(expected: Estimate, writer: Writer | None) -> str:
    chunks = counted(expected.chunks, "chunk")
    if expected.saved_chunks:
        chunks += f", {expected.saved_chunks:,} already read"
    if not expected.calls:
        return f"{chunks}. Everything is saved: no calls."
    tokens = round(expected.input_tokens + expected.output_tokens, -2)
    work = f"{counted(expected.calls, 'call')} and {tokens:,} tokens"
    if writer is None:
        return f"{chunks}. Offline: no calls, no cost. With a model (see `bookgist init`), about {work}."
    price = "price unknown" if expected.cost_micros is None else f"about {dollars(expected.cost_micros)}"
    return f"{chunks}. About {work} with {writer.model} at {writer.endpoint}: {price}."
