"""A job's text: reading it from the book's file, keeping it in the store, and showing it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from pydantic import BaseModel, Field

from bookgist.books import Book, Mark, ScanCache, can_read_scans, read_book
from bookgist.engine import Guard, fingerprint
from bookgist.engine.guard import guard_for, last_recipes
from bookgist.errors import BadInput, PasswordNeeded
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.pipeline import extract_step
from bookgist.jobs.records import JobRecord
from bookgist.jobs.settings import Settings
from bookgist.jobs.storage import Storage
from bookgist.report.content import Chapter
from bookgist.steps.chunk import chosen_units, unit_numbers
from bookgist.text import count_tokens, same_language

Progress = Callable[[int, int], None]

_PREVIEW = 400  # characters


class OutlineEntry(BaseModel):
    chapter: int = Field(description="Its index, as in evidence and reports.")
    number: int = Field(description="What the option `chapters` calls it.")
    title: str
    part: str | None
    included: bool = Field(description="Whether it is read by default.")
    reason: str | None = Field(description="Why not.")
    chosen: bool = Field(description="Whether the job's options read it.")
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


@dataclass
class CachedText:
    book: Book | None = None
    chapters: dict[str, dict[int, Chapter]] = field(default_factory=dict)  # finished ones, by revision


def cached_text(storage: Storage, record: JobRecord) -> CachedText:
    """Return the job's stored text, as the reader that last made it wrote it. A few are kept in memory."""
    place, settings = storage.place(record), record.settings
    step = extract_step(settings)
    recipe = last_recipes(place, storage.place(record, record.earlier_revision)).get(step.id, {})
    cached = _cache_entry(storage, record.id, record.added, fingerprint([step.recipe, recipe]))
    if cached.book is None or cached.book.unread_pages:  # Another process may have read those pages.
        saved = guard_for(place, step, {}, recipe, keep_gaps=True).fresh_but_for_gaps
        cached.book = Book.model_validate(saved.value) if saved else None
    return cached


@lru_cache(maxsize=4)
def _cache_entry(*_key: object) -> CachedText:
    return CachedText()


def read_text(
    storage: Storage,
    record: JobRecord,
    stored: Book | None,
    *,
    data: bytes | None = None,
    password: str | None = None,
    refresh: bool = False,
    progress: Progress | None = None,
) -> Book:
    """Return the `stored` text, unless there is none or reading the file again may give a better one."""
    if stored and not refresh and not (stored.unread_pages and can_read_scans()):
        return stored
    try:
        return read_book(
            data if data is not None else storage.book_file(record.id),
            record.settings.file_name,
            password=password,
            encoding=record.settings.options.encoding,
            scans=ScanCache(storage.store, JobPaths(record.id).scans),
            progress=progress,
        )
    except PasswordNeeded:
        if stored is None:
            raise
        return stored


def save_text(storage: Storage, record: JobRecord, book: Book) -> None:
    """Save the text as today's reader's, so that no run needs the password or parses the file again."""
    guard = Guard(storage.place(record), extract_step(record.settings), {})
    guard.save(book, {}, partial=bool(book.unread_pages))
    _cache_entry.cache_clear()


def check_fit(book: Book, settings: Settings) -> None:
    """Raise BadInput if the settings cannot work for this book."""
    language = settings.options.language
    chosen_units(book, settings.options.chapters)
    if settings.writer is None and language and not same_language(language, book.language):
        raise BadInput(
            f"{settings.file_name} is in {book.language}, and the offline engine cannot translate it into "
            f"{language}. Connect a model with `bookgist init`, or leave out --language."
        )


def outline(book: Book, choice: str | None) -> Outline:
    chosen: set[int] = set()
    with suppress(BadInput):  # The outline is what a person needs to make a better choice.
        chosen = set(chosen_units(book, choice))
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
