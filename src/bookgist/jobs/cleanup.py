"""Removing things from the store: a whole job, or what nothing needs any more."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from bookgist.engine import Checkpoint, Intent, Ledger, Place
from bookgist.engine.artifact import Envelope, open_envelope
from bookgist.engine.facts import need_fact
from bookgist.engine.ledger import GUESTS
from bookgist.engine.sharing import bought_by, release, shared_answers
from bookgist.jobs import paths
from bookgist.jobs.delivery import forget_deliveries
from bookgist.jobs.records import JobRecord
from bookgist.jobs.runner import Busy, Runner
from bookgist.jobs.search_index import SearchIndex
from bookgist.jobs.storage import Storage
from bookgist.store import Entry

_DAY = 86_400


class JobFiles:
    """The files that one job has in the store."""

    def __init__(self, storage: Storage, job: str) -> None:
        self.store, self.place = storage.store, Place(storage.store, job)
        self.entries = list(storage.store.list(self.place.job_folder))

    def under(self, folder: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.key.startswith(f"{self.place.job_folder}/{folder}/")]

    @cached_property
    def checkpoints(self) -> dict[str, Checkpoint | None]:
        """Each revision's checkpoint, or None where it is missing or damaged."""
        revisions = {paths.parse(entry.key).name for entry in self.under("revisions")}
        return {name: Checkpoint.load(Place(self.store, self.place.job, name)) for name in sorted(revisions)}

    @cached_property
    def outputs(self) -> dict[str, Envelope | None]:
        """Each step output by its key, or None where it is damaged."""
        return {
            entry.key: open_envelope(entry.key, self.store.get(entry.key)) for entry in self.under("steps")
        }

    def answers_behind(self, outputs: set[str]) -> set[str]:
        return {name for key in outputs if (envelope := self.outputs.get(key)) for name in envelope.uses}

    def answers(self, shared: dict[str, set[str]]) -> set[str]:
        """Return every answer that the job has bought or used."""
        borrowed = {name for name, jobs in shared.items() if self.place.job in jobs}
        return (
            Ledger(self.store, self.place.ledger).answers | self.answers_behind(set(self.outputs)) | borrowed
        )


def outputs_of(checkpoint: Checkpoint) -> set[str]:
    return {record.output for record in checkpoint.steps.values() if record.output}


def delete_job(runner: Runner, job: str) -> None:
    """Delete the book and all that only it used. Records of its posts stay, so that none is made twice.

    The job's own record goes last: a delete that is interrupted can be run again.
    """
    storage = runner.storage
    with runner.lock(job):
        held = JobFiles(storage, job)
        release(held.place, held.answers(shared_answers(storage.store)))
        forget_deliveries(storage, [held.place.job_folder])
        for entry in held.entries:
            storage.store.delete(entry.key)
        storage.store.delete(paths.record(job))
    SearchIndex(runner).forget_deleted()


@dataclass
class Garbage:
    job: str
    title: str
    revisions: list[str] = field(default_factory=list)
    files: list[Entry] = field(default_factory=list)
    answers: dict[str, int] = field(default_factory=dict)  # the size of each

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.files) + sum(self.answers.values())


def collect(runner: Runner, days: float | None, *, free: bool) -> Iterator[Garbage]:
    """Find what each job no longer needs. With `days`, that includes revisions unused for so long.

    Each job is locked in turn, and one that is running is skipped.
    """
    storage = runner.storage
    shared, published = shared_answers(storage.store), _published(storage)
    cutoff = time.time() - days * _DAY if days is not None else 0.0
    for name in storage.ids():
        try:
            with runner.lock(name, patience=0.2):
                if (job := storage.record(name)) is None:
                    continue
                held = JobFiles(storage, name)
                garbage = _garbage(storage, job, held, cutoff, published, shared)
                if free:
                    _free(storage, held, garbage)
        except Busy:
            continue
        if garbage.files or garbage.answers:
            yield garbage
    yield from _abandoned_scans(storage, free)


def _abandoned_scans(storage: Storage, free: bool) -> Iterator[Garbage]:
    """`inspect` saves the pages that it recognises, for a job that may never come.

    A cover that was saved while its job was being deleted goes the same way.
    """
    entries = sorted(storage.store.list(paths.JOBS))
    for job, group in groupby(entries, lambda entry: paths.parse(entry.key).job):
        files = list(group)
        if all(
            paths.parse(entry.key).kind in ("scans", "cover.jpg") and entry.modified < time.time() - _DAY
            for entry in files
        ):
            for entry in files if free else ():
                storage.store.delete(entry.key)
            yield Garbage(job, "(a scan that was only inspected)", files=files)


def _garbage(
    storage: Storage,
    job: JobRecord,
    held: JobFiles,
    cutoff: float,
    published: set[tuple[str, str]],
    shared: dict[str, set[str]],
) -> Garbage:
    garbage = Garbage(
        job.id, job.title, files=[entry for entry in held.under("aside") if entry.modified < cutoff]
    )
    revisions = storage.revisions(job.id)
    corrected = {revision for revision, settings in revisions.items() if settings.corrections}
    reviewed = {other.settings.revision for other in storage.latest_run(job.id).other_tickets.values()}
    kept = []
    for revision, checkpoint in held.checkpoints.items():
        if revision == paths.QUESTIONS:
            continue
        files, current = held.under(f"revisions/{revision}"), revision == job.settings.revision
        needed = current or revision in corrected | reviewed or (job.id, revision) in published
        if not needed and all(entry.modified < cutoff for entry in files):
            garbage.revisions.append(revision)
            garbage.files += files
        elif current or not all(entry.key.endswith("/settings.json") for entry in files):  # else it never ran
            kept.append(checkpoint)

    finished = [checkpoint for checkpoint in kept if checkpoint and _is_finished(checkpoint)]
    outputs = {key for checkpoint in finished for key in outputs_of(checkpoint)}
    outputs |= {key for key, saved in held.outputs.items() if saved and (saved.step == "ask" or saved.edited)}
    if any(settings.edits for settings in revisions.values()):  # Edits start from the text as it was found.
        outputs |= {
            key
            for key, saved in held.outputs.items()
            if saved and saved.step == "extract" and "found" not in saved.value
        }
    if len(finished) < len(kept) or not all(held.outputs.get(key) for key in outputs):
        return garbage  # there is no telling what an unfinished or damaged revision will need

    garbage.files += [entry for entry in held.under("steps") if entry.key not in outputs]
    asked = Ledger(held.store, f"{held.place.ledger}/{GUESTS}").answers  # what questions have bought
    for name in held.answers(shared) - held.answers_behind(outputs) - asked - shared.keys():
        data = held.store.get(key := held.place.answer(name))
        if (
            data is not None
            and bought_by(held.place, key, data)
            and not ((saved := open_envelope(key, data)) and saved.edited)
        ):
            garbage.answers[name] = len(data)
    return garbage


def _is_finished(checkpoint: Checkpoint) -> bool:
    making = (record for name, record in checkpoint.steps.items() if name not in ("review", "publish"))
    return all(record.status in ("succeeded", "skipped") for record in making)


def _free(storage: Storage, held: JobFiles, garbage: Garbage) -> None:
    if garbage.revisions:
        places = (Place(storage.store, garbage.job, revision) for revision in garbage.revisions)
        forget_deliveries(storage, [place.revision_folder for place in places])
    for entry in garbage.files:
        storage.store.delete(entry.key)
    release(held.place, garbage.answers)


def _published(storage: Storage) -> set[tuple[str, str]]:
    keys = [entry.key for entry in storage.store.list(paths.POSTS) if entry.key.endswith("/intent.json")]
    requests = (need_fact(storage.store, key, Intent).request for key in keys)
    return {(str(request["job"]), str(request["revision"])) for request in requests}
