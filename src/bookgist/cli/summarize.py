"""`bookgist summarize` and `bookgist resume`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from bookgist.cli import flags, foreground
from bookgist.cli.foreground import Item, reporting_stops
from bookgist.cli.progress import scan_progress
from bookgist.cli.terminal import counted, print_err
from bookgist.cli.wording import describe_estimate, describe_warnings
from bookgist.errors import BadInput, Cause, Stopped, as_stop
from bookgist.jobs import Job, default_folder, format_names, holds_books, unicode_name
from bookgist.library import Library

_NAMED = 5  # files that were passed over


def summarize(
    context: Context,
    paths: Annotated[
        list[Path], Argument(metavar="BOOK...", readable=False, help=f"{format_names()} files, or folders.")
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
    outline: flags.Outline = None,
    level: flags.Level = None,
    as_found: flags.AsFound = False,
    formats: flags.Formats = None,
    out: flags.Out = None,
    model: flags.Model = None,
    offline: Annotated[
        bool, Option("--offline", help="Use no model: make highlights from the book's own sentences.")
    ] = False,
    max_cost: flags.MaxCost = None,
    max_total: Annotated[
        float | None, Option(metavar="DOLLARS", help="The most that many books may cost.  [default: 10]")
    ] = None,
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
    refresh: flags.Refresh = False,
    json: flags.Json = False,
) -> None:
    """Turn a book, or many, into a report. Run it again to go on, or to change anything."""
    library, options = Library.open(), flags.options_in(context)
    library.environment.config.defaults.merged(options)  # A bad option is no fault of any one book.
    options |= {"model": model, "offline": offline, "publish": publish}
    options |= {"password": password, "on_scan": scan_progress, "will_run": True}
    many = len(paths) > 1 or holds_books(paths[0])
    if many and slug:
        raise BadInput("--slug names one post, so it takes one book.")
    if many and (outline or level or as_found):
        raise BadInput("--outline, --level and --as-found edit one book, so they take one.")
    if many:
        items = _add_many(library, paths, out, options, refresh)
    else:
        options.pop("chapters", None)
        out = out or default_folder(unicode_name(paths[0].absolute().name))
        job = library.inspect(paths[0], out=out, **options)
        flags.edit_book(job, outline, level, as_found, chapters)
        items = [_add_one(job, paths[0], json, refresh)]
    batch = library.batch([item.job for item in items if item.job], max_total, until=until, refresh=refresh)
    if many and batch.jobs:
        print_err(f"{counted(len(batch.jobs), 'book')}, {describe_estimate(batch.estimate(), batch.jobs[0])}")
    if not offline and library.environment.has_unused_key(model):
        print_err("OPENAI_API_KEY is set, but is used only if --model or BOOKGIST_MODEL names a model.")
    for job in batch.jobs:
        _print_changes(job, refresh, f"{job.record.title}: " if many else "")
    foreground.run(library, items, batch, many)
    if many:
        foreground.finish_many(items, json)
    foreground.finish_one(items[0], json, refresh)


def _add_one(job: Job, path: Path, json: bool, refresh: bool) -> Item:
    with reporting_stops(job, json):
        expected = job.estimate(refresh)
        for line in describe_warnings(job.next_book(refresh), job):
            print_err(line)
        print_err(f"{job.record.title}: {counted(len(job.chosen_chapters()), 'chapter')}. Job {job.id}.")
        print_err(describe_estimate(expected, job))
        return Item(job.register(), path)


def _add_many(
    library: Library, paths: list[Path], out: Path | None, options: dict[str, Any], refresh: bool
) -> list[Item]:
    """Read every book into the library, and name each file before any is sent."""
    found, items = library.find_books(paths), []
    for link in found.links:
        print_err(f"Passed over {link}, a link to a folder. Name it to have it read.")
    if others := found.others:
        names = ", ".join(file.name for file in others[:_NAMED]) + (", …" if others[_NAMED:] else "")
        print_err(
            f"Passed over {counted(len(others), 'file')} of a kind that Bookgist does not read: {names}"
        )
    if not found.books:
        raise BadInput(f"Cannot read {', '.join(map(str, paths))}: there is no book in the folder.")
    first: dict[str, Path] = {}
    for path in found.books:
        try:
            job = library.add(path, **options)
            if first.setdefault(job.id, path) is not path:
                print_err(f"{path} is the same book as {first[job.id]}.")
                continue
            job.estimate(refresh)  # It is worked out while the book is in memory, and kept.
            print_err(" ".join([f"{path}: job {job.id}.", *describe_warnings(job.next_book(refresh), job)]))
            items.append(Item(job, path))
        except Exception as failure:
            if (stop := as_stop(failure)).cause == Cause.STORE:  # That is no fault of this book's.
                raise
            items.append(Item(None, path, refusal=str(stop)))
            print_err(str(stop) if str(path) in str(stop) else f"{path}: {stop}")
    jobs = [item.job for item in items if item.job]
    for job, folder in zip(jobs, library.folders(jobs, out or Path()), strict=True):
        job.update(out=folder)
    return items


def _print_changes(job: Job, refresh: bool, prefix: str = "") -> None:
    for note in job.changes(refresh):
        print_err(prefix + note)


def resume(
    context: Context,
    name: flags.JobName,
    max_cost: flags.MaxCost = None,
    fill_gaps: Annotated[
        str | None, Option(metavar="MODEL", help="Ask this model for what the job's own will not answer.")
    ] = None,
    outputs: Annotated[str | None, Option(metavar="LIST", help="Outputs to add to the report.")] = None,
    outline: flags.Outline = None,
    level: flags.Level = None,
    as_found: flags.AsFound = False,
    formats: flags.Formats = None,
    out: flags.Out = None,
    concurrency: flags.Concurrency = None,
    context_window: flags.ContextWindow = None,
    until: flags.Until = None,
    resend: Annotated[
        bool, Option("--resend", help="A webhook did not get a post of unknown outcome: send it again.")
    ] = False,
    mark_published: Annotated[
        bool, Option("--mark-published", help="The webhook got it: only record that.")
    ] = False,
    restart: Annotated[
        bool, Option("--restart", help="Set the checkpoint aside; saved answers are kept.")
    ] = False,
    refresh: flags.Refresh = False,
    json: flags.Json = False,
) -> None:
    """Go on with a job, with the settings that it was given."""
    if resend and mark_published:
        raise BadInput("Give --resend or --mark-published, not both.")
    library, options = Library.open(), flags.options_in(context)
    job = library.get(name)
    if outputs is not None:
        options["outputs"] = [*job.record.settings.options.outputs, *outputs.split(",")]
    if options or out:
        job.update(out=out, **options)
    with reporting_stops(job, json):
        flags.edit_book(job, outline, level, as_found)
        if resend or mark_published:
            job.review.settle(mark_published)
        if refresh or outputs or outline or level or as_found:
            print_err(describe_estimate(job.estimate(refresh), job))
        _print_changes(job, refresh)
    try:
        job.review.remind()
    except Stopped as stop:
        print_err(f"The reminder was not sent. {stop}")
    asked = {"spare_model": fill_gaps, "until": until, "restart": restart, "refresh": refresh}
    foreground.run_one(library, job, json, note="resume requested", **asked)
