"""`bookgist summarize` and `bookgist resume`."""

import os
from pathlib import Path
from typing import Annotated, NoReturn

from typer import Argument, Option

from bookgist.books import load_file
from bookgist.cli import flags
from bookgist.cli.batch import summarize_many
from bookgist.cli.following import default_folder, follow, report_stop
from bookgist.cli.inspect import describe_estimate, warn_about
from bookgist.cli.terminal import counted, say
from bookgist.cli.wishes import Wishes, name_of, usable_folder
from bookgist.engine import Place
from bookgist.errors import BadInput, Stopped
from bookgist.jobs import reviews
from bookgist.jobs.advance import Request
from bookgist.jobs.config import load_config
from bookgist.jobs.endpoints import current_endpoint, endpoint_if_set, endpoint_of
from bookgist.jobs.intake import check_step, keep_book
from bookgist.jobs.library import Library, open_library
from bookgist.jobs.pipeline import estimate
from bookgist.jobs.runner import Order
from bookgist.jobs.settings import Settings, Writer
from bookgist.publish import checked_target
from bookgist.steps.chunk import chosen_units


def summarize(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="BOOK...",
            readable=False,
            help="PDF, EPUB, TXT, Markdown, DOCX or HTML files, or folders.",
        ),
    ],
    style: Annotated[
        str | None,
        Option(metavar="NAME", help="executive, technical, study or chapters.  [default: executive]"),
    ] = None,
    language: Annotated[
        str | None, Option(metavar="TAG", help="Such as en, de or zh-Hans.  [default: the book's]")
    ] = None,
    words: Annotated[
        int | None, Option(metavar="N", help="The summary's length; characters in Chinese and Japanese.")
    ] = None,
    focus: Annotated[str | None, Option(metavar="TEXT", help="What you care most about.")] = None,
    outputs: flags.Outputs = None,
    chapters: flags.Chapters = None,
    formats: flags.Formats = None,
    out: flags.Out = None,
    model: flags.Model = None,
    offline: Annotated[
        bool, Option("--offline", help="Use no model: pick the book's own sentences.")
    ] = False,
    max_cost: flags.MaxCost = None,
    concurrency: flags.Concurrency = None,
    chunk_tokens: flags.ChunkTokens = None,
    context_window: flags.ContextWindow = None,
    continuity: Annotated[
        str | None, Option(metavar="chains|book", help="`book` reads every chunk in turn, slowly.")
    ] = None,
    review: Annotated[bool, Option("--review", help="Wait for a person's approval.")] = False,
    publish: Annotated[
        str | None, Option(metavar="TARGET", help="Once approved: wordpress:URL, folder:PATH or webhook:URL.")
    ] = None,
    slug: Annotated[str | None, Option(metavar="NAME", help="Names the post, in place of its title.")] = None,
    password: flags.Password = None,
    encoding: flags.Encoding = None,
    until: flags.Until = None,
    json: flags.Json = False,
) -> None:
    """Turn a book, or many, into a report. Run it again to go on, or to change anything."""
    library = open_library()
    options = load_config().defaults.changed(
        style=style,
        language=language,
        words=words,
        focus=focus,
        outputs=outputs,
        chapters=chapters,
        formats=formats,
        max_cost=max_cost,
        concurrency=concurrency,
        chunk_tokens=chunk_tokens,
        context_window=context_window,
        continuity=continuity,
        encoding=encoding,
        review=review or None,
        slug=slug,
    )
    endpoint = None if offline else current_endpoint(model)
    if model and endpoint is None:
        raise BadInput("--model needs an endpoint, and no --offline: set OPENAI_BASE_URL or OPENAI_API_KEY.")
    if library.workers and endpoint is None and not offline:
        raise BadInput(
            "No endpoint is set here, so nothing says which model the workers should use. "
            "Set the endpoint and model as they have them (no key is needed), or pass --offline."
        )
    settings = Settings(
        file_name="",
        options=options,
        writer=Writer.of(endpoint),
        publish=publish and checked_target(publish, os.environ),
    )
    check_step(settings, until)
    wishes = Wishes(settings, endpoint, offline, max_cost is not None, password, Order(until=until))
    if len(paths) > 1 or os.path.isdir(paths[0]):  # noqa: PTH112 (Path.is_dir raises on an unreadable path)
        summarize_many(library, paths, wishes, out, json)
    _summarize_one(library, paths[0], wishes, out, json)


def _summarize_one(library: Library, path: Path, wishes: Wishes, out: Path | None, json: bool) -> NoReturn:
    data, name = load_file(path), name_of(path)
    folder = usable_folder(out or default_folder(name))
    job, book = wishes.job_for(library, name, data, folder)
    settings, endpoint = job.settings, wishes.endpoint
    warn_about(book)
    chapters = counted(len(chosen_units(book, settings.options.chapters)), "chapter")
    say(f"{book.title}: {chapters}. Job {job.id}.")
    try:
        say(
            describe_estimate(
                estimate(
                    Place(library.store, job.id, settings.revision),
                    settings,
                    book,
                    endpoint,
                    window=None,
                    earlier=None,
                    refresh=False,
                ),
                settings.writer,
            )
        )
        if library.workers:
            keep_book(library, data, settings, book)
        else:
            library.save_book(data)
    except Stopped as stop:
        report_stop(library, job, stop, json)
    follow(library, job, Request(wishes.order, endpoint, book), json, folder)


def resume(
    name: flags.JobName,
    max_cost: flags.MaxCost = None,
    fill_gaps: Annotated[
        str | None, Option(metavar="MODEL", help="Ask this model for what the job's own will not answer.")
    ] = None,
    outputs: flags.Outputs = None,
    formats: flags.Formats = None,
    out: flags.Out = None,
    concurrency: flags.Concurrency = None,
    context_window: flags.ContextWindow = None,
    until: flags.Until = None,
    resend: Annotated[
        bool, Option("--resend", help="A post of unknown outcome is not there: send it again.")
    ] = False,
    mark_published: Annotated[
        bool, Option("--mark-published", help="It is there: only record that.")
    ] = False,
    restart: Annotated[
        bool, Option("--restart", help="Set the checkpoint aside; saved answers are kept.")
    ] = False,
    json: flags.Json = False,
) -> None:
    """Go on with a job, with the settings that it was given."""
    library = open_library()
    job = library.find(name)
    options = job.settings.options.changed(
        max_cost=max_cost,
        outputs=outputs,
        formats=formats,
        concurrency=concurrency,
        context_window=context_window,
    )
    folder = usable_folder(out) if out else job.settings.out
    job.settings = job.settings.model_copy(update={"options": options, "out": folder})
    check_step(job.settings, until)
    if resend and mark_published:
        raise BadInput("Give --resend or --mark-published, not both.")
    try:
        needs_none = library.workers or library.latest_run(job.id).ticket
        endpoint = endpoint_if_set(job) if needs_none else endpoint_of(job)
        if resend or mark_published:
            reviews.settle(library, job, mark_published)
    except Stopped as stop:
        report_stop(library, job, stop, json)
    try:
        reviews.remind(library, job)
    except Stopped as stop:
        say(f"The reminder was not sent. {stop}")
    order = Order(spare_model=fill_gaps, until=until, restart=restart, note="resume requested")
    follow(library, job, Request(order, endpoint), json, folder if out else None)
