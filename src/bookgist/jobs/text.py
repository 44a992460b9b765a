"""A job's text: reading it from the book's file, keeping it in the store, and showing it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from pydantic import BaseModel, Field

from bookgist.books import Book, Mark, ScanCache, can_read_scans, read_book
from bookgist.books.chunking import paragraph_starts
from bookgist.books.edits import Edits, Level, chapter_edits, edited, levels_of, starts_at_level
from bookgist.engine import Checkpoint, Guard, fingerprint
from bookgist.engine.artifact import parse
from bookgist.engine.guard import guard_for, last_recipes
from bookgist.errors import BadInput, PasswordNeeded
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.pipeline import extract_step
from bookgist.jobs.records import JobRecord
from bookgist.jobs.settings import Settings
from bookgist.jobs.storage import NotFound, Storage
from bookgist.report.content import Chapter
from bookgist.steps.assemble import EXPORT
from bookgist.steps.chunk import chosen_units, unit_numbers
from bookgist.steps.extract import EXTRACT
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
    chapters_in_doubt: bool = Field(description="A warning says that the chapters may be wrong.")
    chapters: list[OutlineEntry]
    choice: str | None = Field(description="The option `chapters`, by the numbers in this outline.")
    edits: Edits = Field(description="How it differs from what was found.")
    levels: list[Level] = Field(description="The levels at which this book can be cut.")
    level: Level | None = Field(description="Null if the chapters have been edited otherwise.")


class SourceText(BaseModel):
    chapter: int
    title: str
    part: str | None
    text: str = Field(description="Offsets into it count Unicode code points, not UTF-16 units.")
    sections: list[Mark]
    pages: list[Mark]
    paragraphs: list[int] = Field(description="Where each begins. It can be split at any but the first.")


class EarlierText(BaseModel):
    """The text that a revision's report points into, kept when the book was read again."""

    report: str  # the key of that report
    book: Book


@dataclass
class CachedText:
    book: Book | None = None
    chapters: dict[str, dict[int, Chapter]] = field(default_factory=dict)  # finished ones, by revision


def cached_text(storage: Storage, record: JobRecord) -> CachedText:
    """Return the job's stored text as it was found, without edits. A few are kept in memory."""
    place, step = storage.place(record), extract_step(record.settings.changed(edits=None))
    recipe = _last_recipe(storage, record)
    cached = _cache_entry(storage, record.id, record.added, fingerprint([step.recipe, recipe]))
    if cached.book is None or cached.book.unread_pages:  # Another process may have read those pages.
        saved = guard_for(place, step, {}, recipe, keep_gaps=True).fresh_but_for_gaps
        cached.book = Book.model_validate(saved.value) if saved else None
    return cached


def _last_recipe(storage: Storage, record: JobRecord) -> dict[str, str]:
    recipes = last_recipes(storage.place(record), storage.place(record, record.earlier_revision))
    return recipes.get(EXTRACT.id, {})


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


def with_edits(found: Book, edits: Edits | None) -> Book:
    return edited(found, edits) if edits else found


def save_text(storage: Storage, record: JobRecord, found: Book) -> None:
    """Save the text as today's reader's, so that no run needs the password or parses the file again.

    It is saved as it was found, and with the job's edits if there are any.
    """
    place, settings, partial = storage.place(record), record.settings, bool(found.unread_pages)
    guard = Guard(place, extract_step(settings.changed(edits=None)), {})
    replaced = guard.fresh_but_for_gaps
    if (old := replaced.value if replaced else cached_text(storage, record).book) and old != found:
        _keep_earlier_texts(storage, record)
    guard.save(found, {}, partial)
    if settings.edits:
        Guard(place, extract_step(settings), {}).save(edited(found, settings.edits), {}, partial)
    _cache_entry.cache_clear()


def save_edited(storage: Storage, record: JobRecord) -> None:
    """Save the stored text with the job's edits, as the work of the same reader."""
    place, settings = storage.place(record), record.settings
    if settings.edits and (found := cached_text(storage, record).book):
        step, recipe = extract_step(settings.changed(edits=None)), _last_recipe(storage, record)
        made_with = guard_for(place, step, {}, recipe, keep_gaps=True).recipe
        guard = Guard(place, extract_step(settings), {}, made_with)
        guard.save(edited(found, settings.edits), {}, partial=bool(found.unread_pages))


def text_for_run(storage: Storage, record: JobRecord, progress: Progress) -> Book:
    """Do the work of the step `extract`, for a run that finds no whole text saved."""
    found = read_text(storage, record, cached_text(storage, record).book, progress=progress)
    save_text(storage, record, found)
    return with_edits(found, record.settings.edits)


def _keep_earlier_texts(storage: Storage, record: JobRecord) -> None:
    """Give each report a copy of its text, because the stored one is about to be replaced."""
    for revision in storage.revisions(record.id):
        if report := _output_key(storage, record, revision, EXPORT.id):
            kept = EarlierText(report=report, book=revision_text(storage, record, revision))
            storage.write(JobPaths(record.id).text(revision), kept)


def revision_text(storage: Storage, record: JobRecord, revision: str) -> Book:
    """Return the text, with the chapters, that a revision's report points into."""
    if (settings := storage.read(JobPaths(record.id).settings(revision), Settings)) is None:
        if revision != record.settings.revision:
            raise NotFound("The job has no such revision.")
        settings = record.settings
    report = _output_key(storage, record, revision, EXPORT.id)
    cached = _cache_entry(storage, record.id, record.added, revision, report) if report else CachedText()
    if cached.book is None:
        kept = storage.read(JobPaths(record.id).text(revision), EarlierText)
        key = _output_key(storage, record, revision, EXTRACT.id)
        if kept and (kept.report == report or settings.kept_from):
            cached.book = kept.book
        elif key and (saved := parse(key, storage.store.get(key), Book)):
            cached.book = saved.value
        else:
            cached.book = with_edits(found_text(storage, record.with_settings(settings)), settings.edits)
    return cached.book


def found_text(storage: Storage, record: JobRecord) -> Book:
    return cached_text(storage, record).book or read_text(storage, record, None)


def _output_key(storage: Storage, record: JobRecord, revision: str, step: str) -> str | None:
    checkpoint = Checkpoint.load(storage.place(record, revision))
    return checkpoint.steps[step].output if checkpoint and step in checkpoint.steps else None


def check_fit(book: Book, settings: Settings) -> None:
    """Raise BadInput if the settings cannot work for this book."""
    language = settings.options.language
    chosen_units(book, settings.options.chapters)
    if settings.writer is None and language and not same_language(language, book.language):
        raise BadInput(
            f"{settings.file_name} is in {book.language}, and the offline engine cannot translate it into "
            f"{language}. Connect a model with `bookgist init`, or leave out --language."
        )


def source(book: Book, chapter: int) -> SourceText:
    if not 0 <= chapter < len(book.units):
        raise NotFound("The book has no such chapter.")
    unit = book.units[chapter]
    return SourceText(chapter=chapter, paragraphs=list(paragraph_starts(unit.text)), **unit.model_dump())


def outline(book: Book, settings: Settings) -> Outline:
    choice, edits, found = settings.options.chapters, settings.edits or Edits(), book.found or book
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
    levels = levels_of(found)
    level = next(
        (each for each in levels if chapter_edits(found, starts_at_level(found, each)) == edits.chapters),
        None,
    )
    about = book.model_dump(exclude={"units", "found"})
    return Outline(chapters=entries, choice=choice, edits=edits, levels=levels, level=level, **about)
