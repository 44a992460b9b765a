"""What a person does with a report under review: `job.review`."""

from typing import TYPE_CHECKING

from bookgist.engine import Place, Ticket, Tickets
from bookgist.errors import BadInput, Cause, Stopped
from bookgist.jobs import corrections, lifecycle
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.records import JobRecord
from bookgist.jobs.runner import Runner
from bookgist.jobs.settings import Settings
from bookgist.jobs.status import ReviewTicket, Status, review_ticket, review_tickets
from bookgist.jobs.tickets import corrects, versions

if TYPE_CHECKING:
    from bookgist.jobs.job import Job


class Review:
    """`approve` and `reject` run the job. The other methods only write a record for its next run.

    Deciding, correcting or reopening another version than the current one makes it the current one.
    """

    def __init__(self, job: "Job", runner: Runner, id: str) -> None:
        self._job, self._runner, self._storage = job, runner, runner.storage
        self._tickets = Tickets(Place(runner.storage.store, id))

    def tickets(self) -> list[ReviewTicket]:
        """Return the current version's ticket, and then those of other versions. Some may be decided."""
        return review_tickets(self._storage, self._saved(), self._storage.latest_run(self._job.id))

    def waiting(self) -> list[ReviewTicket]:
        return [ticket for ticket in self.tickets() if not ticket.decision]

    def ticket(self, seen: str | None = None) -> ReviewTicket:
        """Return the ticket that a person has `seen`, if the job still has it, or else the current one."""
        record, latest = self._saved(), self._storage.latest_run(self._job.id)
        if (id := seen or latest.ticket) in versions(record, latest):
            return review_ticket(self._storage, record, latest, id)
        if seen:
            raise Stopped("The report has changed since you read it. Read it again.", Cause.DECIDED)
        if latest.other_tickets:
            raise self._which()
        raise BadInput(f"Job {self._job.id} has no review. `summarize --review` or `--publish` asks for one.")

    def approve(self, by: str | None = None, reason: str | None = None, ticket: str | None = None) -> Status:
        self.decide(True, by, reason, ticket)
        return self._job.run(note="approved")

    def reject(self, by: str | None = None, reason: str | None = None, ticket: str | None = None) -> Status:
        self.decide(False, by, reason, ticket)
        return self._job.run(note="rejected")

    def decide(
        self, approved: bool, by: str | None = None, reason: str | None = None, ticket: str | None = None
    ) -> None:
        """Record a decision. Repeating one is harmless."""
        found = self._meant(ticket)
        if found.decision and found.current:
            self._tickets.decide(found.id, approved, by, reason)
            return
        # A run that is under way may be past the point where it would see a new decision.
        with self._runner.lock(self._job.id):
            if not (found := self.ticket(found.id)).decision:
                self._check_not_corrected(found)
                self._return_to(found)
            self._tickets.decide(found.id, approved, by, reason)
            self._return_to(self.ticket(found.id))

    def reopen(self, by: str | None = None, ticket: str | None = None) -> None:
        """Ask for a new review of a report that was approved or rejected. The next run opens its ticket."""
        with self._runner.lock(self._job.id):
            if not (found := self.ticket(ticket)).decision:
                raise BadInput("This report already waits for a review.")
            self._return_to(found)
            self._tickets.reopen(found.id, by)

    def assign(self, assignee: str, ticket: str | None = None) -> ReviewTicket:
        if not assignee.strip():
            raise BadInput("Give the name of the new reviewer.")
        return self.ticket(self._tickets.reassign(self._meant(ticket).id, assignee.strip()).id)

    def text(self, part: str | int, revision: str | None = None) -> str:
        """Return the text of "summary", or of the chapter with this index, as `correct` takes it."""
        return corrections.editable_text(self._job.report(revision), str(part))

    def newest(self, revision: str | None = None) -> str:
        """Return the revision that has followed this one, such as through a correction, or else itself."""
        return self._version_of(revision).settings.revision

    def correct(self, part: str | int, text: str, by: str | None = None, revision: str | None = None) -> None:
        """Replace a part's text. `revision` is the one that was edited, by default the current one.

        It is refused if someone has corrected the same part since that revision.
        """
        with self._runner.lock(self._job.id):  # A run that is under way would not take it up.
            version = self._version_of(revision)
            if revision:
                edited = version.with_settings(self._settings_of(revision))
                corrections.check_still_current(self._storage, edited, version, str(part))
            correction = corrections.parsed(version, self._job.report(revision), str(part), text, by)
            lifecycle.return_to(self._storage, version)
            corrections.save(self._storage, version, correction)

    def settle(self, published: bool) -> None:
        """Say whether a webhook got a send of unknown outcome. Any other target is asked by the next run."""
        self._job.posts.settle(published)

    def remind(self) -> int:
        """Escalate each overdue ticket and tell the webhook, once for a deadline. Return how many it told."""
        environment = self._runner.environment
        url, escalate_to = environment.notify_url, environment.config.review.escalate_to
        if not (url or escalate_to):
            return 0
        sent = sum(self._tickets.remind(ticket.id, self._notify, escalate_to) for ticket in self.waiting())
        return sent if url else 0

    def _saved(self) -> JobRecord:
        """Return the record that the tickets and reports belong to, with no unsaved choice."""
        return self._storage.record(self._job.id) or self._job.record

    def _versions(self) -> dict[str, JobRecord]:
        return versions(self._saved(), self._storage.latest_run(self._job.id))

    def _meant(self, seen: str | None) -> ReviewTicket:
        if not seen and len(self.waiting()) > 1:
            raise self._which()
        return self.ticket(seen)

    def _which(self) -> BadInput:
        choices = (f"--ticket {ticket.id} ({ticket.language})" for ticket in self.waiting() or self.tickets())
        return BadInput(f"Say which version of the report you mean: {' or '.join(choices)}.")

    def _return_to(self, ticket: ReviewTicket) -> None:
        if not ticket.current:
            lifecycle.return_to(self._storage, self._versions()[ticket.id])

    def _check_not_corrected(self, ticket: ReviewTicket) -> None:
        """Refuse a decision on a text whose correction is saved, but has no ticket yet."""
        now = corrections.with_corrections(self._storage, self._saved())
        if corrects(now.settings, self._versions()[ticket.id].settings):
            raise Stopped(
                "The report has been corrected since you read it. Resume the job, and read it again.",
                Cause.DECIDED,
            )

    def _settings_of(self, revision: str) -> Settings:
        known = revision.isalnum() and self._storage.read(JobPaths(self._job.id).settings(revision), Settings)
        if not known:
            raise Stopped("The report has changed since you read it. Read it again.", Cause.DECIDED)
        return known

    def _version_of(self, revision: str | None) -> JobRecord:
        """Return the version, among the current one and those with a ticket, that is nearest a revision."""
        job = self._saved()
        if revision is None:
            return job
        edited = job.with_settings(self._settings_of(revision))
        return max(
            [job, *self._versions().values()],
            key=lambda version: (
                version.settings.text_id == edited.settings.text_id,
                version.report_language == edited.report_language,
            ),
        )

    def _notify(self, ticket: Ticket, successor: str | None) -> None:
        environment = self._runner.environment
        if not environment.notify_url:
            return
        from bookgist.publish.web import checked_url  # These two load an HTTP client.
        from bookgist.publish.webhook import deliver

        event: dict[str, object] = {
            "type": "review.escalated" if successor else "review.overdue",
            "timestamp": ticket.due.isoformat(timespec="seconds"),
            "data": {
                "job": self._job.id,
                "title": self._job.record.title,
                "language": self.ticket(ticket.id).language,
                "ticket": ticket.id,
                "assignee": successor or ticket.assignee,
            },
        }
        address = checked_url(environment.notify_url, "BOOKGIST_NOTIFY_URL")
        deliver(address, f"msg_{ticket.id}_{ticket.round}", event, environment.variables)
