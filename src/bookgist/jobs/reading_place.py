"""How far the reader has got in a job's book, and what may be shown of it so far."""

import re
from typing import TYPE_CHECKING

from pydantic import BaseModel

from bookgist.books import Book
from bookgist.errors import BadInput
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.storage import Storage
from bookgist.report.content import Report
from bookgist.steps.ask_book import numbered_chapters
from bookgist.steps.chunk import unit_numbers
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

    def find(self, name: str) -> int:
        """Return the index of the chapter that a reader calls `name`: its number, or words of its title.

        A number is the book's own. Where the book's numbers start again, it is the one that `inspect` shows.
        """
        book, name = self._job.book(), name.strip()
        if name.isdecimal() and len(name) < 10:
            found = numbered_chapters(book, int(name))
            if not _has_own_numbers(book):
                numbers = unit_numbers(book)
                found = [i for i, unit in enumerate(book.units) if unit.included and numbers[i] == int(name)]
        else:
            words = re.compile(rf"(?<![a-z0-9]){re.escape(name.casefold())}(?![a-z0-9])")
            found = [
                i
                for i, unit in enumerate(book.units)
                if name and unit.included and words.search(unit.title.casefold())
            ]
        if len(found) != 1:
            problem = "More than one chapter matches" if found else "No chapter matches"
            raise BadInput(f"{problem} {name!r}. `bookgist inspect` lists the chapters.")
        return found[0]

    def report(self, up_to: int, revision: str | None = None) -> Report:
        """Return the report as far as a chapter. Its summary is the story so far."""
        return self.cut(self._job.report(revision), up_to, revision)

    def cut(self, report: Report, up_to: int, revision: str | None = None) -> Report:
        """Do the same to a report that points into the revision's chapters."""
        book = self._job.book(revision)
        known = saved_knowledge(self._storage.place(self._job.record, revision))
        return report_so_far(report, book, known, checked_chapter(book, up_to))


def checked_chapter(book: Book, chapter: int) -> int:
    if not 0 <= chapter < len(book.units):
        raise BadInput(f"This book has no chapter with the index {chapter}.")
    return chapter


def _has_own_numbers(book: Book) -> bool:
    """Whether its numbers run through the whole book, so that each names one chapter."""
    return all(len(numbered_chapters(book, number)) <= 1 for number in (1, 2))


def _end(book: Book, chapter: int) -> tuple[int, int]:
    return book.found_place(chapter, max(0, len(book.units[chapter].text) - 1))
