"""A job's status for HTTP, which shows a target's name instead of its address, and the time left."""

import threading
import time
from collections import deque

from pydantic import Field

from bookgist.jobs import JobCard, ReviewTicket, Status
from bookgist.server.targets import Targets


class ShelfCard(JobCard):
    cover: bool = Field(description="Whether `/cover` has a picture. It may turn true in a later answer.")


class JobDetail(Status, ShelfCard):
    seconds_left: int | None = Field(description="Known after a few seconds of polling.")


def for_http(found: Status, targets: Targets) -> Status:
    found.target = targets.name_of(found.target)
    found.ticket = found.ticket and ticket_for_http(found.ticket, targets)
    found.other_tickets = [ticket_for_http(ticket, targets) for ticket in found.other_tickets]
    for post in found.posts:
        post.target = targets.name_of(post.target) or ""
    found.cause = None if found.queued else found.cause
    for step in found.steps:
        if step.name in found.restored and step.status == "succeeded":
            step.status = "restored"
    return found


def ticket_for_http(ticket: ReviewTicket, targets: Targets) -> ReviewTicket:
    return ticket.model_copy(update={"target": targets.name_of(ticket.target), "subject": {}, "post": None})


class TimeLeft:
    """Estimates the time left from the progress that the last minute's polls have seen."""

    _WINDOW, _SHORTEST = 60.0, 2.0  # seconds

    def __init__(self) -> None:
        self._seen: dict[str, deque[tuple[float, float]]] = {}
        self._lock = threading.Lock()

    def seconds(self, found: Status) -> int | None:
        now = time.monotonic()
        with self._lock:
            if found.status != "running" or found.queued or not found.ran:
                self._seen.pop(found.job, None)
                return None
            seen = self._seen.setdefault(found.job, deque())
            if seen and found.progress < seen[-1][1]:
                seen.clear()
            if not seen or found.progress > seen[-1][1]:
                seen.append((now, found.progress))
            while len(seen) > 3 and seen[1][0] < now - self._WINDOW:
                seen.popleft()
            # The first advance is left out: it may be a leap over saved answers.
            if len(seen) < 3 or now - seen[1][0] < self._SHORTEST:
                return None
            since, then = seen[1]
        return round((1 - found.progress) * (now - since) / (found.progress - then))
