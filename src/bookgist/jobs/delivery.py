"""A report as files: rendering them into the store, and delivering them to a folder."""

import itertools
import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from bookgist.books import is_book_folder, load_file
from bookgist.engine import Context, digest, fingerprint
from bookgist.engine.artifact import digest_of
from bookgist.errors import BadInput
from bookgist.export import FORMATS, obsidian
from bookgist.export.layout import shared_layouts
from bookgist.jobs import paths
from bookgist.jobs.deck import Deck
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.records import JobRecord
from bookgist.jobs.storage import NotFound, Storage
from bookgist.jobs.vault import write_notes
from bookgist.report.content import Report
from bookgist.store import StoreError, write_durably

_FILES = {name: format for name, format in FORMATS.items() if name != "obsidian"}  # That one is a folder.


class Rendered(BaseModel):
    digests: dict[str, str] = {}  # by file name, for `check`
    made_from: str = ""  # the fingerprint of the report, and of the release that drew it


class Delivery(BaseModel):
    files: list[Path] = []
    set_aside: list[Path] = []  # files that Bookgist cannot make again, under their new names
    removed: list[Path] = []  # files of another report, which it can
    kept: list[Path] = []  # notes that were edited, and so were not written
    replaced: set[str] = set()  # other jobs whose reports were in the folder


def downloads(storage: Storage, record: JobRecord, revision: str | None = None) -> dict[str, str]:
    """Return the key of each format whose file is in the store."""
    existing = {entry.key for entry in storage.store.list(storage.place(record, revision).revision_folder)}
    return {name: key for name in FORMATS if (key := _key(record, revision, name)) in existing}


def finished_at(storage: Storage, record: JobRecord, revision: str) -> datetime:
    """Return when the files of a revision that has a report were last made."""
    keys = {JobPaths(record.id).rendered(revision), *(_key(record, revision, name) for name in FORMATS)}
    entries = storage.store.list(storage.place(record, revision).revision_folder)
    return datetime.fromtimestamp(
        max((each.modified for each in entries if each.key in keys), default=0), UTC
    )


def export(context: Context, storage: Storage, record: JobRecord, report: Report, refresh: bool) -> None:
    """Store the report's files. Formats made earlier are made again, or they would keep a filled gap."""
    wanted = {*record.settings.options.formats, *downloads(storage, record)}
    key = JobPaths(record.id).rendered(record.settings.revision)
    made_from, before = fingerprint([digest_of(report), version("bookgist")]), storage.read(key, Rendered)
    current = before.digests if before and before.made_from == made_from and not refresh else {}

    def store(name: str) -> tuple[str, str]:
        filename, data = FORMATS[name].filename, storage.store.get(_key(record, None, name))
        if data is None or digest(data) != current.get(filename):
            storage.put_if_changed(_key(record, None, name), data := FORMATS[name].render(report))
        return filename, digest(data)

    # Only the typesetter works outside Python's lock, so more threads would just delay its start.
    queues = [
        [name for name in FORMATS if name in wanted and (name == "pdf") == pdf] for pdf in (True, False)
    ]
    with shared_layouts(report):
        digests = dict(itertools.chain(*context.map(lambda names: [*map(store, names)], queues)))
    storage.write(key, Rendered(digests=digests, made_from=made_from))


def render(storage: Storage, record: JobRecord, format: str, revision: str | None = None) -> bytes:
    """Return a format's file: the stored one, or else one made from the revision's report."""
    if format not in FORMATS:
        raise NotFound(f"There is no such format. Choose among {', '.join(FORMATS)}.")
    if format == "anki":  # It follows the reader's edits, which the stored file lacks.
        return Deck(storage, record, revision).anki()
    stored = storage.store.get(_key(record, revision, format))
    return stored if stored is not None else FORMATS[format].render(storage.report(record, revision))


def deliver(
    storage: Storage, record: JobRecord, folder: Path, formats: Sequence[str], revision: str | None = None
) -> Delivery:
    files = [name for name in formats if name in _FILES]
    delivery = _deliver_files(storage, record, folder, files, revision) if files else Delivery()
    if "obsidian" in formats:
        notes = obsidian.notes(storage.report(record, revision))
        main, data = next(iter(notes.items()))
        with suppress(BadInput):
            delivery.replaced |= {_maker(storage, load_file(folder / main))} - {"", record.id}
        storage.put_if_changed(paths.delivered(data), _key(record, revision, "obsidian").encode())
        try:
            delivery.kept = write_notes(folder, notes)
        except OSError as error:
            raise StoreError(f"Cannot write {error.filename or folder}: {error.strerror}.") from error
        delivery.files.append(folder / main)
    return delivery


def _deliver_files(
    storage: Storage, record: JobRecord, folder: Path, formats: Sequence[str], revision: str | None
) -> Delivery:
    """Write the report, and clear away the files of any other. What cannot be made again is renamed."""
    wanted = {name: render(storage, record, name, revision) for name in formats}
    present = _reports_in(folder)
    makers = {name: _maker(storage, data) for name, data in present.items()}
    current = {
        name
        for name, data in present.items()
        if makers[name] and data == (wanted.get(name) or render(storage, record, name, revision))
    } if set(present) - set(wanted) else set()  # fmt: skip
    held_another = any(makers[name] and name not in current for name in present)
    delivery = Delivery(replaced={maker for maker in makers.values() if maker and maker != record.id})
    for name, format in _FILES.items():
        path, data, old = folder / format.filename, wanted.get(name), present.get(name)
        try:
            if data is not None:
                storage.put_if_changed(paths.delivered(data), _key(record, revision, name).encode())
                delivery.files.append(path)
            if old == data or name in current or (data is None and not held_another):
                continue
            if old is not None and _is_book(storage, record, old):
                if data is None:
                    continue
                raise _in_the_way(path)
            if not makers.get(name) and os.path.lexists(path):
                delivery.set_aside.append(path.rename(_free_name(path)))
            elif data is None:
                path.unlink()
                delivery.removed.append(path)
            if data is not None:
                write_durably(path, data)
        except OSError as error:
            raise StoreError(f"Cannot write {path}: {error.strerror}.") from error
    return delivery


def usable_folder(storage: Storage, record: JobRecord, folder: str | Path, formats: Sequence[str]) -> Path:
    """Return the folder's full path. A fault is found now, rather than after the book is paid for."""
    folder = Path(folder).expanduser().absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise BadInput(f"The report cannot go to {folder}: {nearest} is not a folder that you can write to.")
    if (shown := unicode_name(folder)) != str(folder):
        raise BadInput(f"The report cannot go to {shown}: that name is not UTF-8. Give another with --out.")
    for name, data in _reports_in(folder).items():
        if name in formats and not _maker(storage, data) and _is_book(storage, record, data):
            raise _in_the_way(folder / FORMATS[name].filename)
    return folder


def unicode_name(path: str | Path) -> str:
    """A name from an old archive may not be UTF-8, and records hold only Unicode."""
    return os.fsencode(path).decode(errors="replace")


def default_folder(file_name: str) -> Path:
    folder = Path(_stem(file_name))
    return folder.with_name(f"{folder.name}-report") if _is_taken(folder) else folder


def _is_taken(path: Path) -> bool:
    """Whether a file or a book has this name, so that a report's folder cannot."""
    return path.is_file() or is_book_folder(path)


def batch_folders(storage: Storage, parent: Path, records: list[JobRecord]) -> Iterator[Path]:
    """Name a folder after each book, and also after its job where two books would share one."""
    stems = [_stem(record.settings.file_name) for record in records]
    folded = [unicodedata.normalize("NFC", stem).casefold() for stem in stems]
    uses = Counter(folded)
    for record, stem, name in zip(records, stems, folded, strict=True):
        others = {_maker(storage, data) for data in _reports_in(parent / stem).values()} - {"", record.id}
        taken = uses[name] > 1 or _is_taken(parent / stem) or others
        yield parent / (f"{stem}-{record.id[:8]}" if taken else stem)


def holds_report(storage: Storage, folder: Path) -> bool:
    """Whether the folder's `report.*` files are Bookgist's. One is enough, since others may be edited."""
    present = _reports_in(folder)
    with suppress(ValueError):  # This also finds the report of a deleted job, or of another data folder.
        return bool(Report.model_validate_json(present.get("json", b"")))
    return any(_maker(storage, data) for data in present.values())


def forget_deliveries(storage: Storage, folders: list[str]) -> None:
    """Record that reports delivered from these folders of the store can no longer be made again."""
    sources = tuple(f"{folder}/".encode() for folder in folders)
    for entry in list(storage.store.list(paths.DELIVERED)):
        if (storage.store.get(entry.key) or b"").startswith(sources):
            storage.store.delete(entry.key)


def _key(record: JobRecord, revision: str | None, format: str) -> str:
    return JobPaths(record.id).file(revision or record.settings.revision, FORMATS[format].filename)


def _reports_in(folder: Path) -> dict[str, bytes]:
    present = {}
    for name, format in _FILES.items():
        with suppress(BadInput):
            present[name] = load_file(folder / format.filename)
    return present


def _maker(storage: Storage, data: bytes) -> str:
    """Return the job that delivered these bytes and can make them again, or "" if there is none."""
    return paths.parse((storage.store.get(paths.delivered(data)) or b"").decode(errors="replace")).job


def _is_book(storage: Storage, record: JobRecord, data: bytes) -> bool:
    job = paths.job_id(data)
    return job == record.id or (not _maker(storage, data) and storage.record(job) is not None)


def _in_the_way(path: Path) -> BadInput:
    return BadInput(f"{path} is a book, and the report would take its name. Give another folder with --out.")


def _stem(file_name: str) -> str:
    return Path(file_name.removesuffix(".zip")).stem.strip(". ") or "book"


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.kept-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
