"""What needs a whole book or report in memory. It runs in a pool's process, which keeps a few books."""

from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from bookgist.books import Book, Mark
from bookgist.errors import BadInput
from bookgist.export import FORMATS
from bookgist.jobs import corrections, reviews
from bookgist.jobs.endpoints import endpoint_if_set, endpoint_of
from bookgist.jobs.intake import check_settings
from bookgist.jobs.library import Library
from bookgist.jobs.pipeline import chapters_so_far, estimate
from bookgist.jobs.proposals import check_endpoint
from bookgist.jobs.questions import ask_book, book_of
from bookgist.jobs.records import Job
from bookgist.report.content import Chapter, Report
from bookgist.server.problems import Refusal
from bookgist.steps.ask import Reply
from bookgist.steps.chunk import chosen_units, unit_numbers
from bookgist.steps.estimate import Estimate
from bookgist.steps.preview import ChaptersSoFar
from bookgist.text import count_tokens

_BOOKS_KEPT = 4
_PREVIEW = 400  # characters


class OutlineEntry(BaseModel):
    chapter: int = Field(description="Its index, as in evidence and reports.")
    number: int = Field(description="What the option `chapters` calls it.")
    title: str
    part: str | None
    included: bool = Field(description="Whether it is read by default.")
    reason: str | None = Field(description="Why not.")
    chosen: bool = Field(description="Whether the job's saved options read it.")
    tokens: int
    preview: str


class Outline(BaseModel):
    title: str
    author: str | None
    language: str
    format: str
    warnings: list[str]
    chapters: list[OutlineEntry]


class SourceText(BaseModel):
    chapter: int
    title: str
    part: str | None
    text: str = Field(description="Offsets into it count Unicode code points, not UTF-16 units.")
    sections: list[Mark]
    pages: list[Mark]


class Forecast(Estimate):
    """Offline there are no calls, and the figures say what a model would take."""

    endpoint: str | None = Field(description="Where the book would be sent; null for the offline engine.")
    model: str | None
    reachable: bool = Field(description="False if the server is no longer set to that endpoint.")


@dataclass
class _Opened:
    book: Book
    chapters: dict[str, dict[int, Chapter]] = field(default_factory=dict)  # by revision


_opened: dict[object, _Opened] = {}


def _open(library: Library, job: Job) -> _Opened:
    key = (job.id, job.added, job.settings.file_name, job.settings.options.encoding)
    _opened[key] = _opened.pop(key) if key in _opened else _Opened(book_of(library, job))
    if len(_opened) > _BOOKS_KEPT:
        del _opened[next(iter(_opened))]
    return _opened[key]


def warm_up(_: Library) -> None:
    """Unpickling this function imports all that the others need."""


def outline(library: Library, job: Job) -> Outline:
    book = _open(library, job).book
    try:
        chosen = set(chosen_units(book, job.settings.options.chapters))
    except BadInput:  # the outline is what a person needs to choose better
        chosen = set()
    entries = [
        OutlineEntry(
            chapter=index,
            number=number,
            chosen=index in chosen,
            tokens=count_tokens(unit.text),
            preview=unit.text[:_PREVIEW],
            **unit.model_dump(include={"title", "part", "included", "reason"}),
        )
        for index, (number, unit) in enumerate(zip(unit_numbers(book), book.units, strict=True))
    ]
    return Outline(chapters=entries, **book.model_dump(exclude={"units"}))


def source(library: Library, job: Job, chapter: int) -> SourceText:
    units = _open(library, job).book.units
    if not 0 <= chapter < len(units):
        raise Refusal("not_found", "The book has no such chapter.")
    return SourceText(chapter=chapter, **units[chapter].model_dump())


def forecast(library: Library, job: Job) -> Forecast:
    book, writer, endpoint = _open(library, job).book, job.settings.writer, endpoint_if_set(job)
    check_settings(book, job.settings)
    return Forecast(
        **estimate(
            library.place(job), job.settings, book, endpoint, window=None, earlier=None, refresh=False
        ).model_dump(),
        endpoint=writer.endpoint if writer else None,
        model=writer.model if writer else None,
        reachable=bool(writer is None or endpoint or library.workers),
    )


def checked_for_start(library: Library, job: Job) -> Job:
    """With the book's title as these settings read it, since another encoding may have mended it."""
    check_endpoint(library, job)
    check_settings(book := _open(library, job).book, job.settings)
    return Job.of(job.id, book, job.settings)


def chapters(library: Library, job: Job) -> ChaptersSoFar:
    opened = _open(library, job)
    return chapters_so_far(
        library.place(job), job.settings, opened.book, opened.chapters.setdefault(job.settings.revision, {})
    )


def ask(library: Library, job: Job, question: str, offline: bool) -> Reply:
    return ask_book(library, job, _open(library, job).book, question, None if offline else endpoint_of(job))


def report(library: Library, job: Job, revision: str | None = None) -> Report:
    try:
        return reviews.report_of(library, job, revision)
    except BadInput:
        raise Refusal("no_report", "There is no such report yet.") from None


def mind_map(library: Library, job: Job, revision: str | None) -> bytes:
    return FORMATS["svg"].render(report(library, job, revision))


def report_json(library: Library, job: Job, revision: str | None) -> str:
    return report(library, job, revision).model_dump_json()


def editable_text(library: Library, job: Job, part: str) -> str:
    return corrections.editable_text(report(library, job), part)


def correct(library: Library, job: Job, part: str, text: str, by: str | None) -> None:
    current = report(library, job)
    if text.strip() == corrections.editable_text(current, part).strip():
        raise BadInput("The text is unchanged.")
    with library.writing(job.id):  # a run that is under way would not take it up
        corrections.correct(library, job, current, part, text, by)
