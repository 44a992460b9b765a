"""What the library remembers about a job, beside its outputs."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field

from bookgist.engine import Totals, Usage
from bookgist.jobs.settings import Settings
from bookgist.text import same_language

State = Literal[
    "new", "running", "interrupted", "stopped", "cancelled", "waiting", "rejected", "incomplete", "completed"
]

MOST_EVENTS = 100


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class JobRecord(BaseModel):
    id: str
    title: str
    author: str | None = None
    language: str  # the book's
    added: datetime = Field(default_factory=now)
    settings: Settings
    earlier_revision: str | None = None

    @property
    def report_language(self) -> str:
        chosen = self.settings.options.language
        return chosen if chosen and not same_language(chosen, self.language) else self.language

    def with_settings(self, settings: Settings) -> "JobRecord":
        current = self.settings.revision
        earlier = self.earlier_revision if settings.revision == current else current
        return self.model_copy(update={"settings": settings, "earlier_revision": earlier})


class Event(BaseModel):
    at: datetime = Field(default_factory=now)
    text: str


class OtherTicket(BaseModel):
    """A ticket of another version than the job's current one."""

    settings: Settings
    finished: bool  # Its decision has been carried out.


class LatestRun(BaseModel):
    """The state of a job and its tickets. Only `lifecycle` writes it."""

    state: State = "new"
    message: str | None = None  # why it stopped, or what it is waiting for
    cause: str | None = None
    progress: float = 0.0
    restored: list[str] = []
    ran: list[str] = []
    totals: Totals = Totals()
    reused: Usage = Usage()
    ticket: str | None = None
    other_tickets: dict[str, OtherTicket] = {}  # by id
    link: str | None = None  # of the published post
    events: list[Event] = []

    def log(self, text: str) -> None:
        self.events.append(Event(text=text))
        del self.events[:-MOST_EVENTS]
