"""From a file and the user's choices to a job. Whatever is wrong with them is found here, before any call."""

from collections.abc import Callable

from bookgist.books import Book, ScanCache, read_book
from bookgist.engine import Guard, Place
from bookgist.errors import BadInput
from bookgist.jobs.library import Library, job_id
from bookgist.jobs.pipeline import extract_step, pipeline
from bookgist.jobs.settings import Settings
from bookgist.steps.chunk import chosen_units

Progress = Callable[[int, int], None]


def open_book(
    library: Library,
    data: bytes,
    settings: Settings,
    password: str | None = None,
    progress: Progress | None = None,
) -> Book:
    """As it was saved, if it has been read before."""
    saved = _extraction(library, data, settings).fresh
    return (
        Book.model_validate(saved.value) if saved else parse_book(library, data, settings, password, progress)
    )


def keep_book(library: Library, data: bytes, settings: Settings, book: Book) -> None:
    """For a job that another process will run: that one never needs the password, or to parse again."""
    library.save_book(data)
    if not (guard := _extraction(library, data, settings)).fresh:
        guard.save(book, {}, partial=False)


def _extraction(library: Library, data: bytes, settings: Settings) -> Guard:
    return Guard(Place(library.store, job_id(data)), extract_step(settings), {})


def parse_book(
    library: Library,
    data: bytes,
    settings: Settings,
    password: str | None = None,
    progress: Progress | None = None,
) -> Book:
    scans = ScanCache(library.store, f"jobs/{job_id(data)}/scans")
    encoding = settings.options.encoding
    return read_book(
        data, settings.file_name, password=password, encoding=encoding, scans=scans, progress=progress
    )


def check_settings(book: Book, settings: Settings) -> None:
    options = settings.options
    chosen_units(book, options.chapters)
    if settings.writer is None and options.brief.translates(book):
        raise BadInput(
            f"{settings.file_name} is in {book.language}, and the offline engine cannot translate it into "
            f"{options.language}. Connect a model with `bookgist init`, or leave out --language."
        )


def check_not_paid_for(library: Library, job: str, settings: Settings) -> None:
    """A shell that lacks its variables must not swap a model's report for the offline engine's."""
    if writers := [earlier.writer for earlier in library.revisions(job).values() if earlier.writer]:
        raise BadInput(
            f"{settings.file_name} has been summarised with {writers[-1].model} at "
            f"{writers[-1].endpoint}, and no endpoint is set now. "
            "Set OPENAI_BASE_URL or OPENAI_API_KEY again, or pass --offline."
        )


def check_step(settings: Settings, step: str | None) -> None:
    names = [known.id for known in pipeline(settings).steps if known.enabled]
    if step is not None and step not in names:
        raise BadInput(f"--until: choose among {', '.join(names)}.")
