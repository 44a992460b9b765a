"""The full-text index of the library's passages: a SQLite file that can always be rebuilt from the store."""

import heapq
import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple, TypeVar

from pydantic import Field

from bookgist.books import Book, split_text
from bookgist.engine import digest, fingerprint
from bookgist.errors import BookgistError
from bookgist.jobs import text
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.records import JobRecord
from bookgist.jobs.runner import Runner
from bookgist.report.content import Evidence
from bookgist.steps.chunk import chosen_units
from bookgist.store import StoreError
from bookgist.text.search import FULL_TEXT, PASSAGE_TOKENS, search_phrases, spaced

Result = TypeVar("Result")

_VERSION = 1  # Raise it when the tables, the passages or the splitting of words change.
_TABLES = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS texts(id INTEGER PRIMARY KEY AUTOINCREMENT, job, digest, sizes);
    CREATE TABLE IF NOT EXISTS current(job PRIMARY KEY, stamp, text, chapters);
    CREATE TABLE IF NOT EXISTS passages(id INTEGER PRIMARY KEY, start, page, title, part, quote);
    CREATE VIRTUAL TABLE IF NOT EXISTS word_index USING {FULL_TEXT};
    PRAGMA user_version = {_VERSION};
    COMMIT;
"""
# A passage's id is made of its text's id, its chapter and its number there, so a book is a range of ids.
_BITS = 20
_COMMON = 3000  # A word in more passages than this is only counted as present, which is much quicker.
_PATIENCE = 120  # seconds to wait while another process writes
_UNAVAILABLE = {  # With any other error, the file itself is taken to be damaged.
    sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_PERM,
}  # fmt: skip


class Passage(Evidence, frozen=True):
    """Evidence that names its book."""

    job: str
    book: str = Field(description="The book's title.")
    chapter_title: str
    part: str | None = None

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.book, self.part, self.chapter_title]))


class Found(NamedTuple):
    passages: list[Passage]  # the best first
    unreadable: dict[str, str]  # why a book could not be searched, by job


class _Scope(NamedTuple):
    """The chapters to search in one indexed text."""

    record: JobRecord
    text: int
    chapters: Sequence[int]
    sizes: list[int]  # how many passages each chapter has


class SearchIndex:
    """A book is indexed when it is first searched. Any number of threads and processes may share the file."""

    def __init__(self, runner: Runner) -> None:
        self._storage = runner.storage
        self._path = runner.environment.home / ".search" / "passages.sqlite"

    def search_book(
        self, record: JobRecord, book: Book, chapters: Sequence[int], query: str, limit: int
    ) -> list[Passage]:
        """Return the best passages in these chapters of `book`, which may be any revision's text."""

        def search(db: sqlite3.Connection) -> list[Passage]:
            id, sizes = _indexed(db, record.id, book)
            return _best(db, [_Scope(record, id, chapters, sizes)], query, limit)

        return self._using(search)

    def search(
        self, records: Sequence[JobRecord], query: str, limit: int, up_to: Mapping[str, int] | None = None
    ) -> Found:
        """Return the best passages in the chapters that these jobs read, each `up_to` its last one."""

        def search(db: sqlite3.Connection) -> Found:
            scopes, unreadable = [], {}
            for record in records:
                try:
                    scope, last = self._current(db, record), (up_to or {}).get(record.id, math.inf)
                    scopes.append(scope._replace(chapters=[each for each in scope.chapters if each <= last]))
                except StoreError:
                    raise
                except BookgistError as problem:
                    unreadable[record.id] = str(problem)
            return Found(_best(db, scopes, query, limit), unreadable)

        return self._using(search)

    def forget_deleted(self) -> None:
        """Erase the text of every book that is no longer in the library."""
        if self._path.exists():
            self._using(lambda _: None)

    def _current(self, db: sqlite3.Connection, record: JobRecord) -> _Scope:
        """Return the job's current text, indexing it first if it may have changed."""
        files = sorted(self._storage.store.list(JobPaths(record.id).texts))
        stamp = fingerprint([record.settings.revision, files])
        known = db.execute(
            "SELECT text, chapters, sizes FROM current JOIN texts ON id = text "
            "WHERE current.job = ? AND stamp = ?",
            (record.id, stamp),
        ).fetchone()
        if known:
            return _Scope(record, known[0], json.loads(known[1]), json.loads(known[2]))
        book = text.with_edits(text.found_text(self._storage, record), record.settings.edits)
        chapters = chosen_units(book, record.settings.options.chapters)
        id, sizes = _indexed(db, record.id, book)
        with _transaction(db, "IMMEDIATE"):
            db.execute(
                "REPLACE INTO current VALUES (?, ?, ?, ?)", (record.id, stamp, id, json.dumps(chapters))
            )
            for (old,) in db.execute(
                "SELECT id FROM texts WHERE job = ? AND id != ?", (record.id, id)
            ).fetchall():
                _remove(db, old)
        return _Scope(record, id, chapters, sizes)

    def _using(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Do the work. If the file is damaged or of another version, start a new one and try once more."""
        try:
            try:
                return self._attempt(work)
            except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _UNAVAILABLE:
                    raise
            for file in self._path.parent.glob(f"{self._path.name}*"):
                file.unlink(missing_ok=True)
            return self._attempt(work)
        except (sqlite3.DatabaseError, OSError) as error:
            raise StoreError(f"Cannot use the search index in {self._path.parent}: {error}.") from error

    def _attempt(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, _PATIENCE, isolation_level=None)) as db:
            db.execute("PRAGMA secure_delete = ON")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if not version:
                db.executescript(_TABLES)
            elif version != _VERSION:
                raise sqlite3.DatabaseError("another version of Bookgist made it")
            result = work(db)
            self._erase_deleted(db)  # This comes last, since a book may be deleted while it is being indexed.
            return result

    def _erase_deleted(self, db: sqlite3.Connection) -> None:
        indexed = {job for (job,) in db.execute("SELECT job FROM texts")}
        if deleted := indexed.difference(self._storage.ids()):
            with _transaction(db, "IMMEDIATE"):
                for job in deleted:
                    for (id,) in db.execute("SELECT id FROM texts WHERE job = ?", (job,)).fetchall():
                        _remove(db, id)
                    db.execute("DELETE FROM current WHERE job = ?", (job,))
                db.execute(
                    "INSERT INTO word_index(word_index) VALUES ('optimize')"
                )  # Removed words stay until then.


@contextmanager
def _transaction(db: sqlite3.Connection, kind: str) -> Iterator[None]:
    db.execute(f"BEGIN {kind}")
    with db:
        yield


def _ids_of(first_text: int, last_text: int) -> tuple[int, int]:
    return first_text << 2 * _BITS, (last_text + 1 << 2 * _BITS) - 1


def _indexed(db: sqlite3.Connection, job: str, book: Book) -> tuple[int, list[int]]:
    """Return the id of a book's text and its chapters' sizes, after indexing it if it is new."""
    key = job, digest(book.model_dump_json(include={"units"}).encode())
    find = "SELECT id, sizes FROM texts WHERE job = ? AND digest = ?"
    if not (known := db.execute(find, key).fetchone()):
        spans = [split_text(unit.text, PASSAGE_TOKENS) for unit in book.units]
        with _transaction(db, "IMMEDIATE"):
            if not db.execute(find, key).fetchone():  # Another process may have been quicker.
                sizes = json.dumps([len(each) for each in spans])
                id = db.execute("INSERT INTO texts VALUES (NULL, ?, ?, ?)", (*key, sizes)).lastrowid or 0
                rows = [
                    (
                        (id << _BITS | chapter) << _BITS | number,
                        start,
                        unit.page_at(start),
                        unit.title,
                        unit.part,
                        unit.text[start:end],
                    )
                    for chapter, unit in enumerate(book.units)
                    for number, (start, end) in enumerate(spans[chapter])
                ]
                db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", rows)
                words = ((row[0], spaced(row[-1])) for row in rows)
                db.executemany("INSERT INTO word_index(rowid, words) VALUES (?, ?)", words)
            known = db.execute(find, key).fetchone()
    return known[0], json.loads(known[1])


def _remove(db: sqlite3.Connection, id: int) -> None:
    rows = db.execute("SELECT id, quote FROM passages WHERE id BETWEEN ? AND ?", _ids_of(id, id)).fetchall()
    words = ((row, spaced(quote)) for row, quote in rows)
    db.executemany("INSERT INTO word_index(word_index, rowid, words) VALUES ('delete', ?, ?)", words)
    db.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", _ids_of(id, id))
    db.execute("DELETE FROM texts WHERE id = ?", (id,))


def _best(db: sqlite3.Connection, scopes: list[_Scope], query: str, limit: int) -> list[Passage]:
    if not scopes:
        return []
    records, passages = {scope.text: scope.record for scope in scopes}, []
    with _transaction(db, "DEFERRED"):
        scores = _scores(db, scopes, query)
        for id in heapq.nlargest(limit, sorted(scores), key=scores.__getitem__):
            start, page, title, part, quote = db.execute(
                "SELECT start, page, title, part, quote FROM passages WHERE id = ?", (id,)
            ).fetchone()
            text_id, chapter = divmod(id >> _BITS, 1 << _BITS)
            passages.append(
                Passage(
                    job=records[text_id].id,
                    book=records[text_id].title,
                    chapter=chapter,
                    chapter_title=title,
                    part=part,
                    page=page,
                    start=start,
                    end=start + len(quote),
                    quote=quote,
                )
            )
    return passages


def _scores(db: sqlite3.Connection, scopes: list[_Scope], query: str) -> dict[int, float]:
    """Score by BM25, with each word weighed by its rarity in the searched chapters alone.

    FTS5 would weigh it over the whole library, where a hero's name is rare though his own book is full of it.
    """
    chapters = {s.text << _BITS | chapter: s.sizes[chapter] for s in scopes for chapter in s.chapters}
    total, texts = sum(chapters.values()), [scope.text for scope in scopes]
    matching = "FROM word_index WHERE word_index MATCH ? AND rowid BETWEEN ? AND ?"
    scores: dict[int, float] = defaultdict(float)
    for phrase in search_phrases(query):
        asked = phrase, *_ids_of(min(texts), max(texts))
        (listed,) = db.execute(f"SELECT json_group_array(rowid) {matching}", asked).fetchone()
        matches = json.loads(listed)
        ids = [id for id in matches if id >> _BITS in chapters]
        rarity = math.log(1 + (total - len(ids) + 0.5) / (len(ids) + 0.5))
        if len(ids) > _COMMON:
            for id in ids:
                scores[id] += rarity
        elif ids:
            ranked = (
                f"SELECT rowid, bm25(word_index) {matching} AND +rowid IN (SELECT value FROM json_each(?))"
            )
            ranks = dict(db.execute(ranked, (*asked, json.dumps(ids))))
            weakest = max(ranks.values())  # Ranks are negative. Dividing by one cancels FTS5's own weight.
            for id, rank in ranks.items():
                scores[id] += rarity * rank / weakest
    return scores
