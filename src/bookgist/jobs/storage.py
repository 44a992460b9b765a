"""Reads and writes the jobs' records in a store."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from bookgist.engine import Checkpoint, Place
from bookgist.engine.artifact import parse
from bookgist.errors import BadInput, Cause, Stopped
from bookgist.jobs import paths
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.records import JobRecord, LatestRun
from bookgist.jobs.settings import RunOptions, Settings
from bookgist.report.content import Report
from bookgist.store import Store

Record = TypeVar("Record", bound=BaseModel)

FORMAT_VERSION = 2  # A folder of format 1 opens as it is, and is marked as 2 when a job is next saved.


class StoreFormat(BaseModel):
    format: int


class NotFound(BadInput):
    """There is no such job, chapter or format."""


class NoReport(NotFound):
    """The job, or that revision of it, has no report yet."""


class Storage:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._check_format()

    def _check_format(self) -> None:
        stored = self.read(paths.FORMAT, StoreFormat)
        if stored and stored.format > FORMAT_VERSION:
            raise BadInput(
                f"The data folder has format {stored.format}, and this Bookgist knows formats up to "
                f"{FORMAT_VERSION}. Upgrade Bookgist."
            )

    def read(self, key: str, schema: type[Record]) -> Record | None:
        """Return the record, or None if it is missing or damaged."""
        try:
            return schema.model_validate_json(self.store.get(key) or b"")
        except ValidationError:
            return None

    def write(self, key: str, record: BaseModel) -> None:
        self.put_if_changed(key, record.model_dump_json(indent=1).encode())

    def put_if_changed(self, key: str, data: bytes) -> None:
        if self.store.get(key) != data:
            self.store.put(key, data)

    def ids(self) -> list[str]:
        """Return the jobs' ids, the most recently added or changed first."""
        entries = sorted(self.store.list(paths.LIBRARY), key=lambda entry: -entry.modified)
        return [job for entry in entries if (job := paths.parse(entry.key).job)]

    def record(self, job: str) -> JobRecord | None:
        return self.read(paths.record(job), JobRecord)

    def save(self, record: JobRecord) -> None:
        self._check_format()  # A newer Bookgist may have been here since this process began.
        self.write(paths.FORMAT, StoreFormat(format=FORMAT_VERSION))
        self.write(JobPaths(record.id).settings(record.settings.revision), record.settings)
        self.write(paths.record(record.id), record)

    def place(self, record: JobRecord, revision: str | None = None) -> Place:
        return Place(self.store, record.id, revision or record.settings.revision)

    def revisions(self, job: str) -> dict[str, Settings]:
        """Return the settings of each revision, oldest first."""
        files = JobPaths(job)
        entries = sorted(self.store.list(files.revisions), key=lambda entry: entry.modified)
        names = [
            name for entry in entries if entry.key == files.settings(name := paths.parse(entry.key).name)
        ]
        return {name: settings for name in names if (settings := self.read(files.settings(name), Settings))}

    def report(self, record: JobRecord, revision: str | None = None) -> Report:
        checkpoint = Checkpoint.load(self.place(record, revision))
        key = checkpoint.steps["export"].output if checkpoint and "export" in checkpoint.steps else None
        if key and (artifact := parse(key, self.store.get(key), Report)):
            return artifact.value
        raise NoReport(f"Job {record.id} has no such report yet. `bookgist resume {record.id}` goes on.")

    def book_file(self, job: str) -> bytes:
        data = self.store.get(key := JobPaths(job).book)
        if data is None or paths.job_id(data) != job:
            raise Stopped(
                f"The stored book, {key}, is damaged or missing. Run `bookgist summarize` on the book again.",
                Cause.DAMAGED,
            )
        return data

    def latest_run(self, job: str) -> LatestRun:
        return self.read(JobPaths(job).run, LatestRun) or LatestRun()

    def run_options(self, job: str) -> RunOptions:
        return self.read(JobPaths(job).order, RunOptions) or RunOptions()
