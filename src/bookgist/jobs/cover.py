"""A job's cover. It is made from the stored book, and an empty file says that the book has none."""

from bookgist.jobs import paths
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.records import JobRecord
from bookgist.jobs.storage import Storage


def is_whole(cover: bytes) -> bool:
    """Whether the file is empty, or begins and ends as a JPEG does."""
    return not cover or (cover.startswith(b"\xff\xd8") and cover.endswith(b"\xff\xd9"))


def stored_cover(storage: Storage, job: str) -> bytes | None:
    """Return None if the cover has yet to be made, or is damaged."""
    cover = storage.store.get(JobPaths(job).cover)
    return cover if cover is not None and is_whole(cover) else None


def make_cover(storage: Storage, record: JobRecord, password: str | None) -> None:
    from bookgist.books.cover import read_cover

    if stored_cover(storage, record.id):  # It may have been made with a password that is gone.
        return
    key = JobPaths(record.id).cover
    storage.store.put(key, read_cover(storage.book_file(record.id), record.settings.file_name, password))
    if storage.store.get(paths.record(record.id)) is None:  # The job was deleted in the meantime.
        storage.store.delete(key)
