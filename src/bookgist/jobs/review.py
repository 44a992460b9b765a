"""What a person does with a report that waits: `job.review`."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from bookgist.engine import Actions, Place, Receipt, Ticket, Tickets
from bookgist.errors import BadInput, Cause, Stopped
from bookgist.jobs import corrections
from bookgist.jobs.runner import Runner
from bookgist.jobs.status import ReviewTicket, Status, review_ticket

if TYPE_CHECKING:
    from bookgist.jobs.job import Job


class Review:
    """`approve` and `reject` run the job. The other methods only write a record for its next run."""

    def __init__(self, job: "Job", runner: Runner, id: str) -> None:
        self._job, self._runner, self._storage = job, runner, runner.storage
        self._tickets = Tickets(Place(runner.storage.store, id))

    def ticket(self, seen: str | None = None) -> ReviewTicket:
        """Return the current ticket. `seen` is the one that the person read, and must be the same."""
        current = self._storage.latest_run(self._job.id).ticket
        if seen and seen != current:
            now = f"Read it again: its ticket is {current}." if current else "It has no ticket now."
            raise Stopped(f"The report has changed since ticket {seen}. {now}", Cause.DECIDED)
        if current is None:
            raise BadInput(
                f"Job {self._job.id} has no review. `summarize --review` or `--publish` asks for one."
            )
        return review_ticket(self._job.id, self._tickets.get(current))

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
        # A run that is under way may be past the point where it would see a new decision.
        with nullcontext() if self.ticket(ticket).decision else self._runner.lock(self._job.id):
            self._tickets.decide(self.ticket(ticket).id, approved, by, reason)

    def assign(self, assignee: str) -> ReviewTicket:
        return review_ticket(self._job.id, self._tickets.reassign(self.ticket().id, assignee))

    def text(self, part: str | int) -> str:
        """Return the text of "summary", or of the chapter with this index, as `correct` takes it."""
        return corrections.editable_text(self._job.report(), str(part))

    def correct(self, part: str | int, text: str, by: str | None = None, revision: str | None = None) -> None:
        """Replace a part's text. `revision` is the one that was edited, and must still be the current one."""
        with self._runner.lock(self._job.id):  # A run that is under way would not take it up.
            record = (
                self._storage.record(self._job.id) or self._job.record
            )  # The report's, with no new choice.
            if revision not in (None, record.settings.revision):
                raise Stopped(
                    "The report has changed since this text was read. Read it again.", Cause.DECIDED
                )
            corrections.correct(self._storage, record, self._job.report(), str(part), text, by)

    def settle(self, published: bool) -> None:
        """Record a person's word on a post of unknown outcome: it is there, or it may be sent again."""
        post, store = self.ticket().post, self._storage.store
        with self._runner.lock(self._job.id):  # The intent of a running job is not in doubt.
            if not post or (intent := Actions(store, post).unsettled()) is None:
                raise BadInput(f"Job {self._job.id} has no post whose outcome is unknown.")
            Actions(store, post).settle(intent, Receipt(done=published))

    def remind(self) -> bool:
        """Escalate an overdue ticket and tell the webhook, once for each deadline. Return whether it did."""
        environment, current = self._runner.environment, self._storage.latest_run(self._job.id).ticket
        url, escalate_to = environment.notify_url, environment.config.review.escalate_to
        if not current or not (url or escalate_to):
            return False
        return self._tickets.remind(current, self._notify, escalate_to) and bool(url)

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
                "ticket": ticket.id,
                "assignee": successor or ticket.assignee,
            },
        }
        address = checked_url(environment.notify_url, "BOOKGIST_NOTIFY_URL")
        deliver(address, f"msg_{ticket.id}_{ticket.round}", event, environment.variables)
