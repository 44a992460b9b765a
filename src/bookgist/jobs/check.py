"""Finding damaged and missing files, without changing any."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from pydantic import BaseModel

from bookgist.engine import Checkpoint, Decision, Intent, Receipt, digest
from bookgist.engine.artifact import open_envelope, parse
from bookgist.engine.facts import last_number
from bookgist.engine.ledger import Record
from bookgist.engine.place import ANSWERS
from bookgist.engine.tickets import Assignment, Opening, Reopening
from bookgist.jobs import paths
from bookgist.jobs.cleanup import JobFiles, outputs_of
from bookgist.jobs.conversations import Turn
from bookgist.jobs.cover import is_whole
from bookgist.jobs.deck import DAMAGED_CARD, CardRecord
from bookgist.jobs.delivery import Rendered
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.pipeline import pipeline
from bookgist.jobs.quiz import SavedQuiz
from bookgist.jobs.reading_place import SavedPlace
from bookgist.jobs.records import JobRecord, LatestRun, State
from bookgist.jobs.settings import RunOptions, Settings
from bookgist.jobs.storage import Storage, StoreFormat
from bookgist.jobs.text import EarlierText
from bookgist.models import EndpointProfile
from bookgist.publish.post import DraftClaim, Sighting
from bookgist.steps.corrections import Correction

FREE = "the job's next run makes it again, at no cost"
PAID = "the next run that needs it buys it again"
FROM_BOOK = "run `bookgist summarize` on the book again"
EARLIER = "it is part of an earlier revision, which `bookgist summarize` with its options makes again"
UNDERSTATED = "the job's cost will read too low"
BACKUP = "it cannot be made again: restore it from a backup"

_ANY = JobPaths("*")
_RECORDS: dict[str, tuple[type[BaseModel], str]] = {
    paths.FORMAT: (StoreFormat, FREE),
    paths.record("*"): (JobRecord, FROM_BOOK),
    _ANY.run: (LatestRun, FREE),
    _ANY.order: (RunOptions, FREE),
    _ANY.settings("*"): (Settings, FREE),
    _ANY.text("*"): (EarlierText, BACKUP),
    _ANY.rendered("*"): (Rendered, FREE),
    f"{_ANY.profiles}/*": (EndpointProfile, FREE),
    f"{_ANY.corrections}/*": (Correction, BACKUP),
    _ANY.card("*"): (CardRecord, DAMAGED_CARD),
    _ANY.quiz: (SavedQuiz, "the next quiz replaces it"),
    f"{_ANY.conversations}/*": (Turn, BACKUP),
    _ANY.reading_place: (SavedPlace, "set the reading place again"),
    "*/checkpoint.json": (Checkpoint, FREE),
    "*/ledger/*": (Record, UNDERSTATED),
    "*/ticket.json": (Opening, BACKUP),
    "*/decision.json": (Decision, BACKUP),
    "*/reopened.json": (Reopening, BACKUP),
    "*/assignments/*": (Assignment, BACKUP),
    "*/notices/*": (Assignment, BACKUP),
    "*/intent.json": (Intent, BACKUP),
    "*/result.json": (Receipt, BACKUP),
    "*/seen.json": (Sighting, "the target is asked again"),
    "*/claims/*": (DraftClaim, BACKUP),
}


class Damage(NamedTuple):
    key: str
    fault: str  # "damaged" or "missing"
    remedy: str


def check(storage: Storage) -> Iterator[Damage]:
    for problem in _problems(storage):
        job, kind, name = paths.parse(problem.key)
        record = storage.record(job) if kind == "revisions" else None
        earlier = record and name not in (record.settings.revision, paths.QUESTIONS)
        yield problem._replace(remedy=EARLIER) if earlier else problem


def _problems(storage: Storage) -> Iterator[Damage]:
    store, keys = storage.store, {entry.key for entry in storage.store.list("")}
    for key in sorted(keys):
        if "/aside/" in key:
            continue
        data = store.get(key) if key.startswith(f"{ANSWERS}/") else None
        if data is not None and not open_envelope(key, data):
            yield Damage(key, "damaged", PAID)
        for pattern, (schema, remedy) in _RECORDS.items():
            if fnmatchcase(key, pattern) and not storage.read(key, schema) and store.get(key) is not None:
                yield Damage(key, "damaged", remedy)
    started = {parts.job for parts in map(paths.parse, keys) if parts.kind == "revisions"}
    for job in sorted(started.union(storage.ids())):
        yield from _check_job(storage, job)
    yield from (Damage(key, "missing", BACKUP) for key in sorted(_implied(storage, keys) - keys))


def _implied(storage: Storage, keys: set[str]) -> set[str]:
    """Return the records that cannot be made again, and whose existence other records prove."""
    implied = set()
    for key in keys:
        if (parts := paths.parse(key)).kind == "tickets":
            implied.add(f"{JobPaths(parts.job).tickets}/{parts.name}/ticket.json")
        elif found := re.fullmatch(r"(posts/\w+)/(\d+)/.*", key):
            implied.update(f"{found[1]}/{number}/intent.json" for number in range(1, int(found[2]) + 1))
            implied.update(f"{found[1]}/{number}/result.json" for number in range(1, int(found[2])))
    for job in filter(None, map(storage.record, storage.ids())):
        if (latest := storage.latest_run(job.id)).ticket:
            implied.update(
                _behind_review(storage, f"{JobPaths(job.id).tickets}/{latest.ticket}", latest.state)
            )
        implied.update(f"{JobPaths(job.id).tickets}/{id}/ticket.json" for id in latest.other_tickets)
        folder = JobPaths(job.id).corrections
        count = max(last_number(storage.store, folder), len(job.settings.corrections))
        implied.update(f"{folder}/{number}.json" for number in range(1, count + 1))
    return implied


def _behind_review(storage: Storage, ticket: str, state: State) -> Iterator[str]:
    yield f"{ticket}/ticket.json"
    opening = storage.read(f"{ticket}/ticket.json", Opening)
    if state in ("completed", "incomplete", "rejected"):
        yield f"{ticket}/decision.json"
    if state in ("completed", "incomplete") and opening and (post := opening.subject["post"]):
        yield from (f"{post}/1/intent.json", f"{post}/1/result.json")


def _check_job(storage: Storage, job: str) -> Iterator[Damage]:
    store, held, files = storage.store, JobFiles(storage, job), JobPaths(job)
    if store.get(record := paths.record(job)) is None:
        yield Damage(record, "missing", FROM_BOOK)
    if paths.job_id((data := store.get(book := files.book)) or b"") != job:
        yield Damage(book, _fault(data), FROM_BOOK)
    if not is_whole(store.get(files.cover) or b""):
        yield Damage(files.cover, "damaged", "the web app makes it again, at no cost")
    if storage.latest_run(job).totals.billed.calls and not held.under("ledger"):
        yield Damage(held.place.ledger, "missing", UNDERSTATED)

    schemas = {step.id: step.output for step in pipeline(Settings(file_name="")).steps}
    outputs = {
        key for checkpoint in held.checkpoints.values() if checkpoint for key in outputs_of(checkpoint)
    }
    for key in sorted(outputs):
        schema = schemas.get(paths.parse(key).name)
        if not (parse(key, store.get(key), schema) if schema else held.outputs.get(key)):
            yield Damage(key, _fault(store.get(key)), FREE)
    for key in sorted(map(held.place.answer, held.answers_behind(outputs))):
        if store.get(key) is None:
            yield Damage(key, "missing", PAID)

    for revision in held.checkpoints:
        rendered = storage.read(files.rendered(revision), Rendered) or Rendered()
        for name, expected in rendered.digests.items():
            if digest((data := store.get(key := files.file(revision, name))) or b"") != expected:
                yield Damage(key, _fault(data), FREE)


def _fault(data: bytes | None) -> str:
    return "missing" if data is None else "damaged"
