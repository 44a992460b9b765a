"""Finds how many calls an endpoint takes at once, from its replies. It has no threads and no clock.

One number, the calls allowed at once, follows limits of every kind: a rate of requests or tokens is
that number divided by the time a call takes. Below one call at once, calls are spaced out instead.
"""

import math
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean, median, pstdev
from typing import NamedTuple

from bookgist.models.prices import Tokens
from bookgist.models.replies import ChatReply, Fault, duration

FIRST_DEADLINE, SHORTEST_DEADLINE, LONGEST_DEADLINE = 900.0, 15.0, 3600.0
LONGEST_PAUSE = 600.0  # a longer Retry-After stops the run instead

ACCEPTED_SECONDS = 0.25  # a vendor that has not refused a call by now is taken to be working on it

_FIRST_LIMIT = 4
_ANSWERS_BEFORE_RAISE = 32  # answers between a cut and the next try at one more call
_SHORTEST_GAP, _LONGEST_GAP = 0.1, 30.0
_HARMLESS_SECONDS = 2.0  # a queue this short costs nothing, and timings this short are mostly noise
_STANDARD_ERRORS = 3.5  # how clear a slowdown must be before the limit is cut
_HINT_SECONDS = 30.0


@dataclass(frozen=True)
class Admission:
    """The state of congestion control when a call started."""

    at: float
    in_flight: int  # calls in flight, with this one
    limit: int
    sent: Mapping[str, int]  # requests and tokens so far, with this one


class _Timing(NamedTuple):
    in_flight: int
    seconds: float
    unit_seconds: float


class _Allowance(NamedTuple):
    """What the x-ratelimit headers said was left after the call with this admission."""

    admission: Admission
    left: int
    per_second: float
    expires: float


class CongestionControl:
    def __init__(self, limit: int | None = None, gap: float = 0) -> None:
        self.limit, self.gap = limit or _FIRST_LIMIT, gap
        self.found = limit is not None  # whether the endpoint has ever shown a limit
        self.in_flight = 0
        self._paused_until = self._last_start = self._last_refused = -math.inf
        self._answers = self._raises = self._last_answered = 0
        self._sent = {"requests": 0, "tokens": 0}
        self._allowances: dict[str, _Allowance] = {}
        self._timings: defaultdict[int, deque[_Timing]] = defaultdict(lambda: deque(maxlen=16))
        self._recent: deque[_Timing] = deque(maxlen=32)

    def opens_at(self, tokens: int) -> float:
        """Return the time at which the rate limits allow the next call."""
        times = [self._paused_until, self._last_start + self.gap]
        for kind, allowance in self._allowances.items():
            needed = self._sent[kind] - allowance.admission.sent[kind] + (tokens if kind == "tokens" else 1)
            refilled = allowance.admission.at + (needed - allowance.left) / allowance.per_second
            times.append(min(refilled, allowance.expires))
        return max(times)

    def start(self, now: float, tokens: int) -> Admission:
        self.in_flight += 1
        self._last_start = now
        self._sent = {"requests": self._sent["requests"] + 1, "tokens": self._sent["tokens"] + tokens}
        return Admission(now, self.in_flight, self.limit, self._sent)

    def finish(self, now: float, admission: Admission, reply: ChatReply | None) -> None:
        self.in_flight -= 1
        if reply is None:
            return
        self._read_hints(now, admission, reply.headers)
        if reply.fault is None:
            self._answered(admission, reply)
        elif reply.fault is Fault.TIMEOUT:
            # A call that later ones have overtaken, or that had little company, has only stalled.
            if self._last_answered < admission.sent["requests"] and 2 * admission.in_flight >= self.limit:
                self._cut(admission.in_flight // 2)
        elif reply.fault in (Fault.RATE, Fault.OVERLOADED):
            self._refused(now, admission, reply)

    def accepted(self) -> None:
        """Allow two more calls for one that a vendor has accepted, until it shows a limit.

        This finds a high limit before the first answer. It is not for a server that queues in silence.
        """
        if not self.found and 2 * self.in_flight >= self.limit:
            self.limit += 2

    def trust(self, limit: int) -> None:
        """Skip the ramp up to a figure that the user gave, unless the endpoint has shown its own."""
        if not self.found:
            self.limit = max(self.limit, limit)

    def deadline(self, admission: Admission, most: Tokens) -> float:
        """Return a call's timeout: three times what the slowest recent call suggests for its size.

        It changes while the call waits, so the first call too has a short one once others have answered.
        """
        if not self._recent:
            return FIRST_DEADLINE
        # Unless a later call has been answered, this one may be in a queue behind those before it.
        crowd = admission.in_flight if self._last_answered < admission.sent["requests"] else 1
        slowest = max(t.unit_seconds * max(1, crowd / t.in_flight) for t in self._recent)
        return min(LONGEST_DEADLINE, max(SHORTEST_DEADLINE, 3 * slowest * work(most)))

    def _answered(self, admission: Admission, reply: ChatReply) -> None:
        self._answers += 1
        self._last_answered = max(self._last_answered, admission.sent["requests"])
        if self._queued(admission, reply):
            return
        if self.gap:
            self.gap *= max(0.5, 1 - self._answers / 100)
            self.gap = self.gap if self.gap >= _SHORTEST_GAP else 0
        elif not self.found:
            if 4 * admission.in_flight >= self.limit:  # a limit that is not in use is not being tested
                self.limit += 2
        elif (
            self._answers >= _ANSWERS_BEFORE_RAISE >> self._raises and admission.in_flight >= 0.8 * self.limit
        ):
            # Each successful raise halves the wait for the next, to catch up when a limit is lifted.
            self.limit, self._answers, self._raises = self.limit + 1, 0, self._raises + 1

    def _refused(self, now: float, admission: Admission, reply: ChatReply) -> None:
        number, previous = admission.sent["requests"], self._last_refused
        self._last_refused = number
        if not (reply.retry_after or self.gap or abs(number - previous) <= 2):
            return  # a single refusal may be chance, while a real limit refuses the next call too
        if reply.fault is Fault.RATE and admission.limit == 1:
            self.gap = min(_LONGEST_GAP, 1.5 * max(self.gap, _SHORTEST_GAP))
        self._cut(max(self.in_flight, admission.limit // 2))  # the calls in flight are those it accepted
        if reply.retry_after and reply.retry_after <= LONGEST_PAUSE:
            self._paused_until = max(self._paused_until, now + reply.retry_after)
            # A rate accepts more than it can keep up, for as long as its burst allowance lasts.
            self._cut(int(0.85 * admission.limit))

    def _cut(self, limit: int) -> None:
        self.limit, self.found = max(1, min(self.limit, limit)), True
        self._answers = self._raises = 0

    def _queued(self, admission: Admission, reply: ChatReply) -> bool:
        """Whether this call seems to have waited in the server. If that is the rule, cut the limit.

        A server that queues answers twice the calls in twice the time. So timings are kept by the
        number of calls in flight, in powers of two, and each group is compared with those below it.
        """
        if reply.tokens is None:
            return False
        timing = _Timing(admission.in_flight, reply.seconds, reply.seconds / work(reply.tokens))
        these = self._timings[size := admission.in_flight.bit_length()]
        self._recent.append(timing)
        these.append(timing)
        fewer: list[_Timing] = []
        for smaller in range(size - 1, 0, -1):
            fewer += self._timings[smaller] if len(fewer) < 3 else ()
        if not fewer or reply.seconds < _HARMLESS_SECONDS:
            return False
        growth = median(t.in_flight for t in these) / median(t.in_flight for t in fewer)
        if min(len(these), len(fewer)) >= 3 and _slower(
            these, fewer, max(1.6, growth**0.75), _STANDARD_ERRORS
        ):
            self._cut(max(2, 2 ** (size - 1) - 1))
            these.clear()
        return _slower([timing], fewer, 1.6)

    def _read_hints(self, now: float, admission: Admission, headers: Mapping[str, str]) -> None:
        for kind in self._sent:
            full, left, reset = (
                headers.get(f"x-ratelimit-{n}-{kind}", "") for n in ("limit", "remaining", "reset")
            )
            known = self._allowances.get(kind)
            if not (full.isdecimal() and left.isdecimal()) or (known and known.admission.at > admission.at):
                continue
            if (used := int(full) - int(left)) > 0 and (seconds := duration(reset)):
                self._allowances[kind] = _Allowance(admission, int(left), used / seconds, now + _HINT_SECONDS)


def _slower(these: Sequence[_Timing], those: Sequence[_Timing], times: float, errors: float = 0) -> bool:
    """Whether `these` are slower than `those` by the factor `times` and by `errors` standard errors.

    They must be slower both in seconds and for their size. Large calls alone would pass the first
    test, and small calls alone the second.
    """
    for measure in (attrgetter("seconds"), attrgetter("unit_seconds")):
        slow, fast = ([math.log(max(1e-9, measure(t))) for t in each] for each in (these, those))
        spread = max(pstdev(slow), pstdev(fast))
        error = spread * math.sqrt(1 / len(slow) + 1 / len(fast))
        if fmean(slow) - fmean(fast) <= max(math.log(times), errors * error):
            return False
    return True


def work(tokens: Tokens, calls: int = 1) -> float:
    """Return the size of calls in output tokens. Input counts a tenth, and each call has an overhead."""
    return 50 * calls + tokens.output + tokens.input / 10
