"""Which tickets a job has.

A job runs one version at a time, but the ticket of another version goes on waiting. It ends only when it
is decided, when a newer ticket in its language takes its place, or when its version is run with no review.
"""

from contextlib import suppress

from pydantic import JsonValue

from bookgist.engine import Ticket, Tickets
from bookgist.engine.facts import Damaged
from bookgist.jobs.config import ReviewConfig
from bookgist.jobs.records import JobRecord, LatestRun, OtherTicket
from bookgist.jobs.settings import Settings
from bookgist.jobs.storage import Storage
from bookgist.text import same_language

_FINISHED = ("completed", "incomplete", "rejected")


def versions(job: JobRecord, latest: LatestRun) -> dict[str, JobRecord]:
    """Return the version that each of the job's tickets is about, the current one first."""
    others = {id: job.with_settings(other.settings) for id, other in latest.other_tickets.items()}
    return ({latest.ticket: job} if latest.ticket else {}) | others


def leave_version(saved: JobRecord | None, latest: LatestRun) -> None:
    """Keep the current ticket among the others, before the job moves to another version."""
    if saved and latest.ticket:
        other = OtherTicket(settings=saved.settings, finished=latest.state in _FINISHED)
        latest.other_tickets[latest.ticket] = other
    latest.ticket = latest.link = None


def enter_version(job: JobRecord, latest: LatestRun) -> None:
    """Make this version's ticket the current one, or withdraw it if the version is no longer reviewed."""
    for id, other in list(latest.other_tickets.items()):
        if other.settings.same_review(job.settings):
            latest.ticket = id
            del latest.other_tickets[id]
        elif not job.settings.reviewed and takes_place_of(job, job.with_settings(other.settings)):
            del latest.other_tickets[id]


def takes_place_of(new: JobRecord, old: JobRecord) -> bool:
    """Whether running the new version ends the wait of the old one's ticket."""
    if new.settings.reviewed:
        return same_language(new.report_language, old.report_language)
    return new.settings.text_id == old.settings.text_id


def corrects(new: Settings, old: Settings) -> bool:
    """Whether the two are one version, with different corrections."""
    return new.text_id == old.text_id and new.corrections != old.corrections


class RunTickets:
    """Finds or opens the ticket of the version that runs, and notes it in `latest`."""

    def __init__(self, storage: Storage, job: JobRecord, latest: LatestRun, config: ReviewConfig) -> None:
        self._tickets, self._job, self._latest = Tickets(storage.place(job)), job, latest
        self._config = config

    def find(self, id: str) -> Ticket | None:
        ticket = self._tickets.find(self._tickets.newest(id))
        return self._make_current(ticket) if ticket else None

    def open(self, id: str, subject: dict[str, JsonValue]) -> Ticket:
        """A report that was rejected goes back to its reviewer, with the reason."""
        assignee, earlier = self._config.reviewer, None
        if before := next(iter(self._replaced(id := self._tickets.newest(id))), None):
            earlier = before.decision or before.earlier
            if before.decision and not before.decision.approved:
                assignee = before.assignee or assignee
        return self._make_current(self._tickets.open(id, subject, assignee, self._config.hours, earlier))

    def _replaced(self, id: str) -> list[Ticket]:
        """Return the other tickets in this version's language, with the one that waits first."""
        found = []
        for other, version in versions(self._job, self._latest).items():
            if other != id and takes_place_of(self._job, version):
                with suppress(Damaged):  # `check` names it.
                    found.append(self._tickets.get(other))
        return sorted(found, key=lambda ticket: ticket.decision is not None)

    def _make_current(self, ticket: Ticket) -> Ticket:
        ended, every = {ticket.id}, versions(self._job, self._latest)
        for old in self._replaced(ticket.id):
            if not old.decision and not ticket.decision:
                ticket = self._tickets.carry_over(old, ticket.id)
            # A past decision does not end another version's wait, unless that text has been corrected away.
            if old.decision or not ticket.decision or corrects(self._job.settings, every[old.id].settings):
                ended.add(old.id)
        others = self._latest.other_tickets
        self._latest.ticket = ticket.id
        self._latest.other_tickets = {id: other for id, other in others.items() if id not in ended}
        return ticket
