"""Finding damaged and missing files, without changing any."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import BaseModel

from bookgist.engine import Checkpoint, Decision, Intent, Receipt, digest
from bookgist.engine.artifact import open_envelope, parse
from bookgist.engine.facts import last_number
from bookgist.engine.ledger import Record
from bookgist.engine.place import ANSWERS
from bookgist.engine.tickets import Assignment, Opening
from bookgist.jobs.exporting import Rendered
from bookgist.jobs.holdings import Holdings, outputs_of
from bookgist.jobs.library import Format, Library, job_id
from bookgist.jobs.pipeline import pipeline
from bookgist.jobs.questions import QUESTIONS
from bookgist.jobs.records import Job, LatestRun, State
from bookgist.jobs.settings import Settings
from bookgist.models import EndpointProfile
from bookgist.publish.post import DraftClaim
from bookgist.steps.corrections import Correction

FREE = "the job's next run makes it again, at no cost"
PAID = "the next run that needs it buys it again"
FROM_BOOK = "run `bookgist summarize` on the book again"
EARLIER = "it is part of an earlier revision, which `bookgist summarize` with its options makes again"
UNDERSTATED = "the job's cost will read too low"
BACKUP = "it cannot be made again: restore it from a backup"

_RECORDS: dict[str, tuple[type[BaseModel], str]] = {
    r"format\.json": (Format, FREE),
    r"library/.*": (Job, FROM_BOOK),
    r".*/run\.json": (LatestRun, FREE),
    r".*/settings\.json": (Settings, FREE),
    r".*/checkpoint\.json": (Checkpoint, FREE),
    r".*/rendered\.json": (Rendered, FREE),
    r".*/learned/.*": (EndpointProfile, FREE),
    r".*/ledger/.*": (Record, UNDERSTATED),
    r".*/corrections/.*": (Correction, BACKUP),
    r".*/ticket\.json": (Opening, BACKUP),
    r".*/decision\.json": (Decision, BACKUP),
    r".*/(assignments|notices)/.*": (Assignment, BACKUP),
    r"posts/.*/intent\.json": (Intent, BACKUP),
    r"posts/.*/result\.json": (Receipt, BACKUP),
    r"posts/.*/claims/.*": (DraftClaim, BACKUP),
}


class Problem(NamedTuple):
    key: str
    fault: str  # "damaged" or "missing"
    remedy: str


def check(library: Library) -> Iterator[Problem]:
    for problem in _problems(library):
        found = re.match(r"jobs/(\w+)/revisions/(\w+)/", problem.key)
        earlier = (
            found and (job := library.job(found[1])) and found[2] not in (job.settings.revision, QUESTIONS)
        )
        yield problem._replace(remedy=EARLIER) if earlier else problem


def _problems(library: Library) -> Iterator[Problem]:
    store, keys = library.store, {entry.key for entry in library.store.list("")}
    for key in sorted(keys):
        if "/aside/" in key:
            continue
        data = store.get(key) if key.startswith(f"{ANSWERS}/") else None
        if data is not None and not open_envelope(key, data):
            yield Problem(key, "damaged", PAID)
        for pattern, (schema, remedy) in _RECORDS.items():
            if re.fullmatch(pattern, key) and not library.read(key, schema) and store.get(key) is not None:
                yield Problem(key, "damaged", remedy)
    started = {found[1] for key in keys if (found := re.fullmatch(r"jobs/(\w+)/revisions/.*", key))}
    for job in sorted(started.union(library.ids())):
        yield from _check_job(library, job)
    yield from (Problem(key, "missing", BACKUP) for key in sorted(_implied(library, keys) - keys))


def _implied(library: Library, keys: set[str]) -> set[str]:
    """Records that cannot be made again, and that others show there must have been."""
    implied = set()
    for key in keys:
        if found := re.fullmatch(r"(jobs/\w+/tickets/\w+)/.*", key):
            implied.add(f"{found[1]}/ticket.json")
        elif found := re.fullmatch(r"(posts/\w+)/(\d+)/.*", key):
            implied.update(f"{found[1]}/{number}/intent.json" for number in range(1, int(found[2]) + 1))
            implied.update(f"{found[1]}/{number}/result.json" for number in range(1, int(found[2])))
    for job in filter(None, map(library.job, library.ids())):
        if (latest := library.latest_run(job.id)).ticket:
            implied.update(_behind_review(library, f"jobs/{job.id}/tickets/{latest.ticket}", latest.state))
        folder = f"jobs/{job.id}/corrections"
        count = max(last_number(library.store, folder), len(job.settings.corrections))
        implied.update(f"{folder}/{number}.json" for number in range(1, count + 1))
    return implied


def _behind_review(library: Library, ticket: str, state: State) -> Iterator[str]:
    yield f"{ticket}/ticket.json"
    opening = library.read(f"{ticket}/ticket.json", Opening)
    if state in ("completed", "incomplete", "rejected"):
        yield f"{ticket}/decision.json"
    if state in ("completed", "incomplete") and opening and (post := opening.subject["post"]):
        yield from (f"{post}/1/intent.json", f"{post}/1/result.json")


def _check_job(library: Library, job: str) -> Iterator[Problem]:
    store, held = library.store, Holdings(library, job)
    if store.get(record := f"library/{job}.json") is None:
        yield Problem(record, "missing", FROM_BOOK)
    if job_id((data := store.get(book := f"jobs/{job}/book")) or b"") != job:
        yield Problem(book, _fault(data), FROM_BOOK)
    if library.latest_run(job).totals.billed.calls and not held.under("ledger"):
        yield Problem(held.place.ledger, "missing", UNDERSTATED)

    schemas = {step.id: step.output for step in pipeline(Settings(file_name="")).steps}
    outputs = {
        key for checkpoint in held.checkpoints.values() if checkpoint for key in outputs_of(checkpoint)
    }
    for key in sorted(outputs):
        schema = schemas.get(key.split("/")[3])
        if not (parse(key, store.get(key), schema) if schema else held.outputs.get(key)):
            yield Problem(key, _fault(store.get(key)), FREE)
    for key in sorted(map(held.place.answer, held.answers_behind(outputs))):
        if store.get(key) is None:
            yield Problem(key, "missing", PAID)

    for revision in held.checkpoints:
        folder = f"jobs/{job}/revisions/{revision}"
        rendered = library.read(f"{folder}/rendered.json", Rendered) or Rendered()
        for name, expected in rendered.digests.items():
            if digest((data := store.get(f"{folder}/{name}")) or b"") != expected:
                yield Problem(f"{folder}/{name}", _fault(data), FREE)


def _fault(data: bytes | None) -> str:
    return "missing" if data is None else "damaged"
