"""Sends one job's calls. Each takes a slot from the limiter and is recorded in the ledger."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from bookgist.engine import Tab
from bookgist.engine.ledger import Attempt
from bookgist.errors import Stopped
from bookgist.models.congestion import ACCEPTED_SECONDS
from bookgist.models.endpoint import Endpoint
from bookgist.models.limiter import MAX_CONCURRENCY, JobQuota, Slot, limiter_for
from bookgist.models.prices import Tokens, bill, worst_bill
from bookgist.models.profile import ProfileStore
from bookgist.models.replies import ChatReply, Fault
from bookgist.models.request import ChatRequest
from bookgist.models.window import Window
from bookgist.text import count_tokens

FIRST_ANSWER, SLOW_CALL = "waiting for the endpoint's first answer", "waiting for a slow call"
_SILENT_SECONDS = 10.0  # before the user is told that nothing has been answered


class Caller:
    def __init__(self, endpoint: Endpoint, profiles: ProfileStore, window: Window, quota: JobQuota) -> None:
        self._endpoint, self._profiles, self._window, self._quota = endpoint, profiles, window, quota
        self._limiter = limiter_for(endpoint, profiles.current)
        self.reached = False
        self.last_answer: float | None = None

    @contextmanager
    def slot(self, tokens: int, *, first: bool) -> Iterator[Slot]:
        with self._limiter.slot(self._quota, tokens, first=first) as slot:
            try:
                yield slot
            except Stopped as stopped:
                self._quota.halt.request(stopped)  # before the slot passes to another call
                raise
        self._save_limit()

    def send(self, request: ChatRequest, slot: Slot, tab: Tab, timeouts: int = 0) -> ChatReply:
        from bookgist.models import http

        endpoint = self._endpoint
        with self._reserve(request, tab) as attempt, self._watching(request, slot, timeouts) as keep_waiting:
            reply = http.post(endpoint, request.body(endpoint), self._quota.halt, keep_waiting)
            tokens = reply.tokens
            if reply.fault is None:
                self.last_answer = time.monotonic()
                tokens = tokens or _estimate(request, reply)
            if tokens:
                attempt.billed(bill(endpoint.pricing, tokens))
                self._note_overrun(request, tokens)  # before the reservation passes to another call
            elif not reply.lost:
                attempt.free()
        self.reached |= reply.fault is not Fault.UNREACHABLE
        slot.reply = slot.reply or replace(reply, tokens=tokens)
        return reply

    @contextmanager
    def _watching(self, request: ChatRequest, slot: Slot, timeouts: int) -> Iterator[Callable[[float], bool]]:
        """Yield a function that is told how long the call has taken, and says whether to wait on."""
        size, shown = Tokens(request.tokens, request.cap), None
        counts = self._endpoint.is_hosted and not self._window.survey().personal

        def keep_waiting(seconds: float) -> bool:
            nonlocal counts, shown
            if counts and seconds >= ACCEPTED_SECONDS:
                counts = False
                self._limiter.accepted()
            deadline = self._limiter.deadline(slot, size) * 2.0**timeouts
            reason = SLOW_CALL if 2 * seconds > deadline else None
            if self.last_answer is None and seconds > _SILENT_SECONDS:
                reason = FIRST_ANSWER
            if reason != shown:
                notice.close()
                if shown := reason:
                    notice.enter_context(self._quota.waiting(reason))
            return seconds < deadline

        with ExitStack() as notice:
            yield keep_waiting

    @contextmanager
    def _reserve(self, request: ChatRequest, tab: Tab) -> Iterator[Attempt]:
        """Reserve the call's worst case. Start again if that grew, or a stop came, during the wait."""
        pricing, halt = self._endpoint.pricing, self._quota.halt
        while True:
            halt.check()
            most = self._most_tokens(request)
            with tab.attempt(worst_bill(pricing, most), bill(pricing, request.likely_tokens)) as attempt:
                if not halt.reason and most == self._most_tokens(request):
                    yield attempt
                    return
                attempt.free()

    def _most_tokens(self, request: ChatRequest) -> Tokens:
        """An endpoint that has ignored the cap is allowed twice its longest such reply."""
        output = max(request.cap, 2 * self._profiles.current.longest_overrun)
        return request.most_tokens._replace(output=output)

    def _note_overrun(self, request: ChatRequest, tokens: Tokens) -> None:
        with self._profiles.lock:
            if tokens.output > max(request.cap, self._profiles.current.longest_overrun):
                self._profiles.update(longest_overrun=tokens.output)

    def _save_limit(self) -> None:
        """Save the concurrency limit. It changes often, so only a large change is written."""
        congestion, saved = self._limiter.congestion, self._profiles.current
        limit, gap = min(congestion.limit, self._quota.concurrency or MAX_CONCURRENCY), congestion.gap
        moved = _far_apart(limit, saved.concurrency or 0) or _far_apart(gap, saved.seconds_between_calls)
        if congestion.found and (moved or saved.concurrency is None):
            self._profiles.update(concurrency=limit, seconds_between_calls=round(gap, 2))


def _far_apart(one: float, other: float) -> bool:
    return abs(one - other) > max(1, 0.3 * max(one, other))


def _estimate(request: ChatRequest, reply: ChatReply) -> Tokens:
    """Estimate the tokens of a reply that reports no usage."""
    made = round(count_tokens(reply.text) * request.profile.token_ratio)
    if made <= 2 * request.cap:  # only a clear excess shows that the cap was ignored
        made = request.cap if reply.cut_off else min(request.cap, made)
    return request.likely_tokens._replace(output=made)
