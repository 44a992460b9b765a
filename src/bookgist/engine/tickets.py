"""Human steps. Waiting is neither success nor failure, holds no process, and never ends by time."""

from collections.abc import Callable
from datetime import datetime, timedelta

from pydantic import BaseModel, JsonValue

from bookgist.engine.clock import Clock
from bookgist.engine.facts import last_number, need_fact, read_fact, record_fact
from bookgist.engine.fingerprint import fingerprint
from bookgist.engine.place import Place
from bookgist.errors import Stopped


class Waiting(Exception):
    """Raised by a human step that has no decision yet."""


class Rejected(Exception):
    """Raised by a human step to end the graph."""


class Assignment(BaseModel):
    assignee: str | None
    at: datetime


class Decision(BaseModel):
    approved: bool
    by: str | None = None
    reason: str | None = None
    at: datetime


class Opening(Assignment):
    subject: dict[str, JsonValue]
    hours: float  # that each assignee has
    earlier: Decision | None = None


class Reopening(BaseModel):
    by: str | None
    at: datetime


class Ticket(BaseModel):
    id: str
    subject: dict[str, JsonValue]
    opened: datetime
    assignee: str | None
    round: int  # Each assignment after the first begins a round, with its own deadline.
    due: datetime
    overdue: bool
    decision: Decision | None
    earlier: Decision | None  # the last decision on the tickets whose place it took

    def approval(self) -> Decision:
        """Return the approval, or raise Waiting or Rejected."""
        if self.decision is None:
            raise Waiting(self.id)
        if not self.decision.approved:
            raise Rejected(self.id)
        return self.decision


class Tickets:
    """A ticket's id must cover exactly what an approval is for, so that nothing else can borrow it."""

    def __init__(self, place: Place, clock: Clock | None = None) -> None:
        self._store, self._folder, self._clock = place.store, f"{place.job_folder}/tickets", clock or Clock()

    def open(
        self,
        id: str,
        subject: dict[str, JsonValue],
        assignee: str | None = None,
        hours: float = 48,
        earlier: Decision | None = None,
    ) -> Ticket:
        """Opening a ticket again returns it unchanged."""
        opening = Opening(
            assignee=assignee, at=self._clock.now(), subject=subject, hours=hours, earlier=earlier
        )
        record_fact(self._store, self._key(id, "ticket"), opening)
        return self.get(id)

    def find(self, id: str) -> Ticket | None:
        return None if self._store.get(self._key(id, "ticket")) is None else self.get(id)

    def get(self, id: str) -> Ticket:
        opening = need_fact(self._store, self._key(id, "ticket"), Opening)
        round = last_number(self._store, f"{self._folder}/{id}/assignments")
        latest = (
            need_fact(self._store, self._key(id, f"assignments/{round}"), Assignment) if round else opening
        )
        decision = read_fact(self._store, self._key(id, "decision"), Decision)
        due = latest.at + timedelta(hours=opening.hours)
        return Ticket(
            id=id,
            subject=opening.subject,
            opened=opening.at,
            assignee=latest.assignee,
            round=round,
            due=due,
            overdue=decision is None and self._clock.now() >= due,
            decision=decision,
            earlier=opening.earlier,
        )

    def decide(self, id: str, approved: bool, by: str | None = None, reason: str | None = None) -> Ticket:
        """The first decision stands. Repeating it is harmless, and contradicting it is an error."""
        decision = Decision(approved=approved, by=by, reason=reason, at=self._clock.now())
        record_fact(self._store, self._key(id, "decision"), decision)
        ticket = self.get(id)
        if ticket.decision and ticket.decision.approved != approved:
            raise _decided(ticket.decision)
        return ticket

    def reopen(self, id: str, by: str | None = None) -> None:
        """Ask for the same thing to be decided again. The decision stays, and `newest` gives a new id."""
        record_fact(self._store, self._key(id, "reopened"), Reopening(by=by, at=self._clock.now()))

    def newest(self, id: str) -> str:
        """Return the id that stands for this one after any reopening. Its ticket may not be open yet."""
        while read_fact(self._store, self._key(id, "reopened"), Reopening):
            id = fingerprint([id, "reopened"])[:16]
        return id

    def carry_over(self, old: Ticket, id: str) -> Ticket:
        """Give a ticket the assignee and the deadline of the one whose place it takes."""
        hours = need_fact(self._store, self._key(id, "ticket"), Opening).hours
        ticket = self.get(id)
        if (ticket.assignee, ticket.due) != (old.assignee, old.due):
            assignment = Assignment(assignee=old.assignee, at=old.due - timedelta(hours=hours))
            record_fact(self._store, self._key(id, f"assignments/{ticket.round + 1}"), assignment)
            ticket = self.get(id)
        if notice := read_fact(self._store, self._key(old.id, f"notices/{old.round}"), Assignment):
            record_fact(self._store, self._key(id, f"notices/{ticket.round}"), notice)
        return ticket

    def reassign(self, id: str, assignee: str) -> Ticket:
        while (ticket := self.get(id)).assignee != assignee:
            if ticket.decision:
                raise _decided(ticket.decision)
            assignment = Assignment(assignee=assignee, at=self._clock.now())
            record_fact(self._store, self._key(id, f"assignments/{ticket.round + 1}"), assignment)
        return ticket

    def remind(
        self, id: str, notify: Callable[[Ticket, str | None], None], escalate_to: str | None = None
    ) -> bool:
        """Notify once of a missed deadline, and hand the ticket on. Return whether it notified."""
        ticket = self.get(id)
        if not ticket.overdue:
            return False
        successor = escalate_to if escalate_to != ticket.assignee else None
        notice = self._key(id, f"notices/{ticket.round}")
        if first := record_fact(self._store, notice, Assignment(assignee=successor, at=self._clock.now())):
            try:
                notify(ticket, successor)
            except Stopped:
                self._store.delete(notice)
                raise
        if successor:
            self.reassign(id, successor)
        return first

    def _key(self, id: str, name: str) -> str:
        return f"{self._folder}/{id}/{name}.json"


def _decided(decision: Decision) -> Stopped:
    verb, by = "approved" if decision.approved else "rejected", f" by {decision.by}" if decision.by else ""
    return Stopped(f"This was already {verb}{by}, and that decision stands.", "decided")
