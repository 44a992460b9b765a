"""A job is one book, with all that has been made of it. Every front end works through this class."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, Field

from bookgist.books import Book
from bookgist.errors import BadInput, Cause, Stopped
from bookgist.jobs import delivery, lifecycle, text
from bookgist.jobs.batch import Batch
from bookgist.jobs.conversations import Conversations, Turn
from bookgist.jobs.corrections import with_corrections
from bookgist.jobs.cover import make_cover, stored_cover
from bookgist.jobs.editing import Editor, differences, moved_choice
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.pipeline import chapters_so_far, estimate, pipeline
from bookgist.jobs.posts import Posts
from bookgist.jobs.reading_place import ReadingPlace
from bookgist.jobs.records import JobRecord, LatestRun
from bookgist.jobs.review import Review
from bookgist.jobs.runner import Busy, Runner
from bookgist.jobs.settings import ModelRef, Options, OverLimit, RunOptions, Settings
from bookgist.jobs.status import ReviewTicket, Status, current_run, describe, read_status
from bookgist.jobs.study import Study
from bookgist.jobs.tickets import takes_place_of, versions
from bookgist.jobs.upgrade import upgraded
from bookgist.models import EndpointProfile
from bookgist.publish import checked_target
from bookgist.report.content import Report
from bookgist.steps.chunk import chosen_units
from bookgist.steps.estimate import Estimate
from bookgist.steps.preview import ChaptersSoFar
from bookgist.store import StoreError

_POLL_EVERY = 0.4  # seconds


class Revision(BaseModel):
    revision: str
    current: bool
    finished: datetime = Field(description="When a run last ended with its report.")
    options: Options
    endpoint: str | None
    model: str | None
    corrected: bool
    edited: bool = Field(description="The reader changed its title, author or chapters.")
    kept: bool = Field(description="It is current, and an earlier release made it. A refresh writes it anew.")
    downloads: list[str]


class Upload(NamedTuple):
    """What only the caller who gave the book's file has."""

    data: bytes | None = None
    password: str | None = None
    progress: text.Progress | None = None


class Job:
    """Get one from a `Library`. Changed options are saved only when the job is next started."""

    def __init__(self, runner: Runner, record: JobRecord, upload: Upload | None = None) -> None:
        """With an `upload`, `record` holds choices that may not be saved yet."""
        self._runner, self._storage, self._environment = runner, runner.storage, runner.environment
        self._record, self._changed, self._upload = record, upload is not None, upload or Upload()
        self._chose_outputs = upload is None or upload.data is None
        self._parsed: dict[bool, Book] = {}  # text that the store does not have yet, by `refresh`
        self._estimates: dict[bool, Estimate] = {}
        self._run: Future[LatestRun] | None = None
        self.id, self.review, self.edit = record.id, Review(self, runner, record.id), Editor(self)
        self.study = Study(self, runner.storage, self._saved)
        self.conversations = Conversations(self, runner, record.id)
        self.posts = Posts(runner, record.id)
        self.place = ReadingPlace(self, runner.storage, record.id)

    def __repr__(self) -> str:
        return f"<Job {self.id}: {self._record.title}>"

    @property
    def record(self) -> JobRecord:
        """The title and the settings, with any change that has not been saved yet."""
        return self._record if self._changed else self._saved()

    @property
    def has_changes(self) -> bool:
        """Whether it holds choices that no run has saved yet."""
        return self._changed

    def _saved(self) -> JobRecord:
        return self._storage.record(self.id) or self._record

    # Choosing

    def update(self, *, model: str | None = None, offline: bool | None = None, **options: Any) -> Self:
        """Change options, `publish`, `out` or an outline's `edits` for the next run, and return this job.

        `offline=False` or a `model` moves the job to the endpoint that is set now.
        """
        record, changes = self.record, dict[str, Any]()
        if "publish" in options:
            target = options.pop("publish")
            changes["publish"] = target and checked_target(target, self._environment.variables)
        if offline is not None or model:
            endpoint = None if offline else self._environment.endpoint(model)
            if model and not endpoint:
                raise BadInput("--model needs an endpoint, and no --offline. `bookgist init` connects one.")
            if not offline and not endpoint:
                raise Stopped("No model is connected. Connect one, or choose highlights.", Cause.ENDPOINT)
            changes["writer"] = endpoint and ModelRef.of(endpoint)
        if "edits" in options:
            changes["edits"] = edits = options.pop("edits") or None
            choice = record.settings.options.chapters
            if choice and "chapters" not in options and edits != record.settings.edits:
                options["chapters"] = moved_choice(
                    self.book(), text.with_edits(self.found_book(), edits), choice
                )
        out = options.pop("out", None)
        changes["options"] = merged = record.settings.options.merged(options)
        if out:
            changes["out"] = str(delivery.usable_folder(self._storage, record, out, merged.formats))
        self._chose_outputs |= "outputs" in options
        if options.get("max_cost") is not None:
            changes["limit_from"] = "job"
        if merged.encoding != record.settings.options.encoding:
            self._parsed = {}
        self._record = record.model_copy(update={"settings": record.settings.changed(**changes)})
        if options or changes.keys() - {"options", "out"}:
            self._estimates = {}
        self._changed = True
        return self

    def _planned(self, refresh: bool = False) -> JobRecord:
        """Return the record that a start would save."""
        saved = self._saved()
        record = with_corrections(self._storage, self._record if self._changed else saved)
        settings = self._environment.with_limit(record.settings)
        record = saved.with_settings(saved.settings.changed(**dict(settings)))
        return saved.with_settings(upgraded(self._storage, record, refresh, self._chose_outputs))

    def changes(self, refresh: bool = False) -> list[str]:
        """Say, in sentences, which saved choices the next run changes, and whether it drops a ticket."""
        latest, old, new = (
            self._storage.latest_run(self.id),
            self._saved().settings,
            self._planned(refresh).settings,
        )
        before, after = _choices(old), _choices(new)
        changed = [f"{k} from {_shown(v)} to {_shown(after[k])}" for k, v in before.items() if v != after[k]]
        if old.edits != new.edits:
            changed += differences(*(text.with_edits(self.found_book(), s.edits) for s in (old, new)))
        if old.publish != new.publish:  # An address may hold a secret, so it is not repeated.
            changed.append("the publish target" + ("" if new.publish else " to none"))
        notes = [f"This changes the job's saved choices: {'; '.join(changed)}."] * bool(changed)
        if self.drops_corrections():
            notes.append(
                "It sets aside a reviewer's correction, which was written for other choices or chapters. "
                "The corrected version is kept."
            )
        if ticket := self._dropped_ticket():
            passes = " The new report's ticket keeps its reviewer and deadline." * new.reviewed
            notes.append(f"It drops ticket {ticket.id}, which waits for a review.{passes}")
        elif latest.state == "waiting" and old.same_review(new):
            ticket = self.status(steps=False).ticket
            # A refresh, or a gap that is filled, changes the text that waits.
            if ticket and (refresh or (ticket.gaps and not ticket.decision)):
                notes.append(f"It may drop ticket {ticket.id}, which waits for a review.")
        if new.kept_from:
            notes.append("An earlier release made this report, and it is kept. --refresh writes it anew.")
        return notes if latest.state != "new" else []

    def drops_corrections(self) -> bool:
        """Whether the new choices or chapters leave a correction unused. Going back brings it back."""
        old, new = with_corrections(self._storage, self._saved()).settings, self._planned().settings
        return not set(old.corrections.values()) <= set(new.corrections.values())

    def drops_ticket(self) -> bool:
        """Whether the next run replaces or withdraws a ticket that waits."""
        return self._dropped_ticket() is not None

    def _dropped_ticket(self) -> ReviewTicket | None:
        new, every = self._planned(), versions(self._saved(), self._storage.latest_run(self.id))
        if any(new.settings.same_review(version.settings) for version in every.values()):
            return None
        dropped = {id for id, version in every.items() if takes_place_of(new, version)}
        return next((ticket for ticket in self.review.waiting() if ticket.id in dropped), None)

    def estimate(self, refresh: bool = False) -> Estimate:
        """Work out what the next run would buy, with no call. Offline, it is what a model would take."""
        if refresh not in self._estimates:
            record, storage = self._planned(refresh), self._storage
            book, settings, profile = self._text(record, refresh), record.settings, None
            text.check_fit(book, settings)
            if endpoint := self._environment.endpoint_if_set(settings.writer):
                profile = storage.read(lifecycle.profile_key(record, endpoint), EndpointProfile)
            place, earlier = storage.place(record), storage.place(record, record.earlier_revision)
            window = profile.window if profile else None
            self._estimates[refresh] = estimate(
                place, settings, book, endpoint, window=window, earlier=earlier, refresh=refresh
            )
        return self._estimates[refresh]

    def spent_micros(self) -> int:
        """Return what counts against the job's limit so far."""
        totals = current_run(self._runner, self.id).totals
        return totals.billed.budget_micros + totals.uncertain.budget_micros

    def limit(self) -> float:
        """Return the spending limit that the next run would have, in dollars."""
        return self._planned().settings.options.max_cost

    def can_call(self) -> bool:
        """Whether a run could reach the job's model from here, or needs none."""
        writer = self.record.settings.writer
        return not writer or self._runner.remote or bool(self._environment.endpoint_if_set(writer))

    # Running

    def run(self, on_progress: Callable[[Status], None] | None = None, **options: Any) -> Status:
        """Do whatever is not done, and return the status. A stop is in the status; bad input is raised.

        The first Ctrl-C cancels the job and waits for the calls in flight. The second drops them.
        """
        return Batch([self], None, self._runner.remote, **options).run(on_progress)[0]

    def start(self, **options: Any) -> None:
        """Begin a run and return at once, or raise Stopped. The options are those of `RunOptions`."""
        asked = RunOptions.of(options)
        self.submit(self.prepare(asked), asked)

    def prepare(self, options: RunOptions) -> JobRecord:
        """Do the slow half of `start`: refuse a run that cannot finish, before anything is changed."""
        record, saved, latest = (
            self._planned(options.refresh),
            self._saved().settings,
            self._storage.latest_run(self.id),
        )
        settings = record.settings
        names = [step.id for step in pipeline(settings).steps if step.enabled]
        if options.until not in (None, *names):
            raise BadInput(f"--until: choose among {', '.join(names)}.")
        written = (latest.ticket or latest.state == "completed") and settings.text_id == saved.text_id
        if not self._runner.remote and (not written or options.refresh or options.spare_model):
            self._environment.endpoint_of(settings.writer)
        # A finished report keeps its text, also if an estimate has read more of the book meanwhile.
        if self._changed or not written or options.refresh or settings.revision != saved.revision:
            book = self._text(record, options.refresh)
            text.check_fit(book, settings)
            if over := self.over_limit(options.refresh):
                raise over
            if self._upload.data is not None:  # It came from `Library.inspect`.
                self.register()
            self._store_text(record := _titled(record, book), options.refresh)
        return record

    def over_limit(self, refresh: bool = False) -> OverLimit | None:
        """Return the refusal that an estimate past the default limit earns. A chosen limit is spent."""
        settings = self._planned().settings
        if settings.writer and settings.limit_from == "default":
            expected, limit = self.estimate(refresh), settings.options.max_cost
            if expected.cost_micros and (total := self.spent_micros() + expected.cost_micros) > limit * 1e6:
                return OverLimit(total, limit, "max_cost", expected.price_assumed)
        return None

    def submit(self, prepared: JobRecord, options: RunOptions) -> None:
        """Do the quick half of `start`."""
        self._run = self._runner.start(prepared, options)
        self._record, self._changed, self._estimates, self._parsed = prepared, False, {}, {}

    def wait(self, on_progress: Callable[[Status], None] | None = None, seconds: float = math.inf) -> Status:
        """Follow the job until it no longer runs, or for at most `seconds`, and return its status."""
        deadline = time.monotonic() + seconds
        while True:
            if self._run and self._run.done():
                return self._ended(self._run)
            try:
                found = self.status()
            except StoreError as outage:
                found = describe(self._record, LatestRun(state="running", message=f"{outage} Still trying."))
            if found.status != "running" and not self._run:
                return found
            if on_progress:
                on_progress(found)
            if (pause := min(_POLL_EVERY, deadline - time.monotonic())) <= 0:
                return found.model_copy(update={"status": "running"})
            wait([self._run or Future()], pause)  # A run in this process ends the pause early.

    def _ended(self, run: Future[LatestRun]) -> Status:
        latest, self._run = run.result(), None  # The store may have refused this record.
        with suppress(StoreError):
            return read_status(self._storage, self._saved(), latest)
        return describe(self._record, latest)

    def cancel(self, now: bool = False) -> None:
        """Ask the run to stop once its calls in flight have landed, or to drop them `now`."""
        try:
            with self._runner.lock(self.id, patience=0 if self._run else 0.2):
                lifecycle.cancel_idle(self._storage, self.id)
        except Busy:
            try:
                lifecycle.request_cancel(self._storage, self.id, now)
            finally:
                self._runner.cancel(self.id, now)

    def status(self, *, steps: bool = True, thorough: bool = False) -> Status:
        """`thorough` adds up the whole ledger, and says why each stale step is stale."""
        latest = current_run(self._runner, self.id)
        if latest.state == "running":
            latest.message = self._runner.queue_reason(self.id) or latest.message
        return read_status(self._storage, self._saved(), latest, steps=steps, thorough=thorough)

    def refused(self, stop: Stopped) -> Status:
        """Return the status to show for a stop that came outside a run, and so is in no record."""
        try:
            found = self.status()
        except Stopped:
            found = describe(self._record, LatestRun())
        found.message, found.cause = str(stop), stop.cause
        if stop.cause == Cause.CANCELLED:
            found.status = "new" if found.status == "new" else "cancelled"
        elif stop.cause not in (Cause.LOCK, Cause.DECIDED):
            found.status = "stopped"
        return found

    # The book

    def register(self) -> Self:
        """Put the book in the library, if it is not there. This also mends a damaged copy of its file."""
        if (data := self._upload.data) is not None:
            self._storage.put_if_changed(JobPaths(self.id).book, data)
        if self._storage.record(self.id) is None:
            record = _titled(self._planned(), self.book())
            with self._runner.lock(self.id, patience=5):
                self._store_text(record, refresh=False)
                if self._storage.record(self.id) is None:
                    self._storage.save(record)
        self._upload = self._upload._replace(data=None)
        return self

    def cover(self) -> bytes | None:
        """Return the cover as a small JPEG, no bytes if the book has none, or None before `make_cover`."""
        return stored_cover(self._storage, self.id)

    def make_cover(self) -> None:
        """Take the cover from the book's file, and save it."""
        make_cover(self._storage, self._saved(), self._upload.password)

    def book(self, revision: str | None = None) -> Book:
        """Return the book's text by chapter, with the reader's edits, or as a `revision`'s report has it."""
        if revision:
            return text.revision_text(self._storage, self._saved(), revision)
        return text.with_edits(self.found_book(), self.record.settings.edits)

    def found_book(self) -> Book:
        """Return the book as it was found, without the reader's edits."""
        return text.cached_text(self._storage, self._planned()).book or self._found(self._planned())

    def _text(self, record: JobRecord, refresh: bool = False) -> Book:
        """Return the text that the next run would use."""
        book = text.with_edits(self._found(record, refresh), record.settings.edits)
        self._record = _titled(self._record, book)
        return book

    def _found(self, record: JobRecord, refresh: bool = False) -> Book:
        if refresh in self._parsed:
            return self._parsed[refresh]
        stored = text.cached_text(self._storage, record).book
        book = text.read_text(self._storage, record, stored, refresh=refresh, **self._upload._asdict())
        if book is not stored:
            self._parsed[refresh] = book
            self._record = _titled(self._record, text.with_edits(book, record.settings.edits))
        return book

    def _store_text(self, record: JobRecord, refresh: bool) -> None:
        if refresh in self._parsed:
            text.save_text(self._storage, record, self._parsed.pop(refresh))
        else:
            text.save_edited(self._storage, record)

    def next_book(self, refresh: bool = False) -> Book:
        """Return the book as the next run would read it, with its warnings."""
        return self._text(self._planned(), refresh)

    def chosen_chapters(self) -> list[int]:
        return chosen_units(self.book(), self.record.settings.options.chapters)

    def outline(self, revision: str | None = None) -> text.Outline:
        earlier = self._storage.revisions(self.id).get(revision) if revision else None
        return text.outline(self.book(revision), earlier or self.record.settings)

    def source(self, chapter: int, revision: str | None = None) -> text.SourceText:
        return text.source(self.book(revision), chapter)

    def ask(
        self,
        question: str,
        offline: bool = False,
        revision: str | None = None,
        *,
        conversation: str | None = None,
        up_to: int | None = None,
    ) -> Turn:
        """Answer from the book, as far as the chapter `up_to`. With a model it is billed to the job.

        It starts a conversation, or continues the given one, whose last `up_to` is then the default.
        With a `revision`, the answer comes from that one's chapters, and its evidence points into them.
        """
        if self._upload.data is not None:  # It came from `Library.inspect`.
            self.register()
        talks = self.conversations
        if conversation and up_to is None:
            up_to = talks.get(conversation).up_to
        return talks.ask(talks.begin(question, conversation, up_to=up_to, offline=offline, revision=revision))

    # The results

    def chapters(self) -> ChaptersSoFar:
        """Return the chapters that are finished, also while the job runs."""
        record = self._saved()
        known = text.cached_text(self._storage, record).chapters.setdefault(record.settings.revision, {})
        book = text.with_edits(self.found_book(), record.settings.edits)
        return chapters_so_far(self._storage.place(record), record.settings, book, known)

    def report(self, revision: str | None = None, up_to: int | None = None) -> Report:
        """With `up_to`, it has nothing from later chapters, and its summary is the story so far."""
        if up_to is not None:
            return self.place.report(up_to, revision)
        return self._storage.report(self._saved(), revision)

    def revisions(self) -> list[Revision]:
        """Return the revisions that have a report, in the order in which they were finished."""
        record = self._saved()
        found = [
            Revision(
                revision=name,
                current=name == record.settings.revision,
                finished=delivery.finished_at(self._storage, record, name),
                options=settings.options,
                endpoint=settings.writer.endpoint if settings.writer else None,
                model=settings.writer.model if settings.writer else None,
                corrected=bool(settings.corrections),
                edited=bool(settings.edits),
                kept=name == record.settings.revision and self._is_kept(record),
                downloads=list(files),
            )
            for name, settings in self._storage.revisions(self.id).items()
            if (files := delivery.downloads(self._storage, record, name))
        ]
        return sorted(found, key=lambda each: each.finished)

    def _is_kept(self, record: JobRecord) -> bool:
        with suppress(Stopped):  # A run names the damaged record. Until then, the reports stay readable.
            return upgraded(self._storage, record, refresh=False).kept_from is not None
        return False

    def reading_minutes(self, revision: str | None = None) -> dict[str, int]:
        """Return how long each depth of a report takes to read."""
        from bookgist.export.layout import reading_minutes

        return reading_minutes(self.report(revision))

    def people_map(self, revision: str | None = None) -> bytes | None:
        """Return the main relations as an SVG file, or None if there are none to draw."""
        from bookgist.export.people_map import draw

        return draw(self.report(revision))

    def render(self, format: str, revision: str | None = None) -> bytes:
        """Return a finished report as one file of any format. It needs no endpoint."""
        return delivery.render(self._storage, self._saved(), format, revision)

    def save(
        self,
        folder: str | Path | None = None,
        formats: str | Sequence[str] | None = None,
        revision: str | None = None,
    ) -> delivery.Delivery:
        """Write a finished report to a folder, by default the job's `out` or one named after the book."""
        record, settings = self._saved(), self.record.settings
        # In a cluster, `out` may be a folder on the machine of another client.
        elsewhere = self._runner.remote and settings.out and not Path(settings.out).parent.is_dir()
        folder = (
            folder or (None if elsewhere else settings.out) or delivery.default_folder(settings.file_name)
        )
        wanted = settings.options.merged({"formats": formats}).formats
        folder = delivery.usable_folder(self._storage, record, folder, wanted)
        return delivery.deliver(self._storage, record, folder, wanted, revision)


def _titled(record: JobRecord, book: Book) -> JobRecord:
    return record.model_copy(update={"title": book.title, "author": book.author, "language": book.language})


def _choices(settings: Settings) -> dict[str, object]:
    model = f"{writer.model} at {writer.endpoint}" if (writer := settings.writer) else "offline"
    return settings.options.model_dump(exclude={"max_cost"}) | {"model": model}


def _shown(value: object) -> str:
    return ",".join(value) if isinstance(value, list) else "the default" if value is None else str(value)
