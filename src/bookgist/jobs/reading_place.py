"""How far the reader has got in a job's book, and what may be shown of it so far."""

from typing import TYPE_CHECKING

from pydantic import BaseModel

from bookgist.books import Book
from bookgist.errors import BadInput
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.storage import Storage
from bookgist.report.content import Report
from bookgist.steps.so_far import report_so_far, saved_knowledge

if TYPE_CHECKING:
    from bookgist.jobs.job import Job


class SavedPlace(BaseModel):
    """The end of the last chapter read, in the book as it was found, so that it outlasts edits."""

    unit: int
    offset: int


class ReadingPlace:
    def __init__(self, job: "Job", storage: Storage, id: str) -> None:
        self._job, self._storage, self._key = job, storage, JobPaths(id).reading_place

    def get(self, revision: str | None = None) -> int | None:
        """Return the index of the last chapter read, or None if no place is remembered."""
        if not (saved := self._storage.read(self._key, SavedPlace)):
            return None
        book = self._job.book(revision)
        read = (index for index in range(len(book.units)) if _end(book, index) <= (saved.unit, saved.offset))
        return max(read, default=0)

    def set(self, chapter: int | None, revision: str | None = None) -> None:
        if chapter is None:
            return self._storage.store.delete(self._key)
        book = self._job.book(revision)
        unit, offset = _end(book, checked_chapter(book, chapter))
        return self._storage.write(self._key, SavedPlace(unit=unit, offset=offset))

    def report(self, up_to: int, revision: str | None = None) -> Report:
        """Return the report as far as a chapter. Its summary is the story so far."""
        report, book = self._job.report(revision), self._job.book(revision)
        known = saved_knowledge(self._storage.place(self._job.record, revision))
        return report_so_far(report, book, known, checked_chapter(book, up_to))


def checked_chapter(book: Book, chapter: int) -> int:
    if not 0 <= chapter < len(book.units):
        raise BadInput(f"This book has no chapter with the index {chapter}.")
    return chapter


def _end(book: Book, chapter: int) -> tuple[int, int]:
    return book.found_place(chapter, max(0, len(book.units[chapter].text) - 1))
