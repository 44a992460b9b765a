"""The pace against endpoints with limits of each kind, in simulated time."""

import heapq
import itertools
import math
import random
from typing import NamedTuple

import pytest

from bookgist.models.congestion import ACCEPTED_SECONDS, CongestionControl
from bookgist.models.prices import Tokens
from bookgist.models.replies import ChatReply, Fault

CALL = Tokens(3000, 500)
CALLS, CEILING = 600, 32


class Server:
    def __init__(self, latency, at_once=math.inf, slots=None, rate=None, burst=1, says=None, noise=0):
        self.latency, self.at_once, self.rate, self.burst = latency, at_once, rate, burst
        self.says, self.noise = says, noise
        self.free_at, self.ends = [0] * (slots or 999), []
        self.level, self.level_at, self.dice = burst, 0, random.Random(1)

    def serve(self, now):
        self.ends = [end for end in self.ends if end > now]
        if len(self.ends) >= self.at_once or self.dice.random() < self.noise:
            return ChatReply(Fault.RATE, seconds=0.02)
        headers = {}
        if self.rate:
            self.level, self.level_at = min(self.burst, self.level + (now - self.level_at) * self.rate), now
            if self.level < 1:
                wait = math.ceil((1 - self.level) / self.rate) if self.says else None
                return ChatReply(Fault.RATE, retry_after=wait, seconds=0.02)
            self.level -= 1
            if self.says == "headers":
                headers = {
                    "x-ratelimit-limit-tokens": str(self.burst * sum(CALL)),
                    "x-ratelimit-remaining-tokens": str(int(self.level * sum(CALL))),
                    "x-ratelimit-reset-tokens": f"{(self.burst - self.level) / self.rate:.3f}s",
                }
        end = max(now, heapq.heappop(self.free_at)) + self.latency * self.dice.uniform(0.5, 1.5)
        heapq.heappush(self.free_at, end)
        self.ends.append(end)
        return ChatReply(tokens=CALL, seconds=end - now, headers=headers)


class Run(NamedTuple):
    seconds: float
    refused: float
    crowds: list
    late: int


def run(server, hosted=False, ceiling=CEILING):
    control, now, flying, order = CongestionControl(), 0.0, [], itertools.count()
    answered, crowds, late = 0, [], 0
    while answered < CALLS:
        may_start = control.in_flight < min(control.limit, ceiling, CALLS - answered)
        opens = max(now, control.opens_at(sum(CALL))) if may_start else math.inf
        if flying and flying[0][0] <= opens:
            now, _, admission, reply = heapq.heappop(flying)
            if reply is None:
                control.accepted()
                continue
            control.finish(now, admission, reply)
            answered += reply.fault is None
        else:
            now = opens
            admission, reply = control.start(now, sum(CALL)), server.serve(now)
            crowds.append(admission.in_flight)
            late += reply.seconds > control.deadline(admission, Tokens(CALL.input, 2 * CALL.output))
            heapq.heappush(flying, (now + reply.seconds, next(order), admission, reply))
            if hosted and reply.seconds > ACCEPTED_SECONDS:
                heapq.heappush(flying, (now + ACCEPTED_SECONDS, next(order), admission, None))
    return Run(now, 1 - CALLS / len(crowds), crowds, late)


@pytest.mark.parametrize(
    ("limits", "calls_a_second"),
    [
        ({"latency": 10}, CEILING / 10),
        ({"latency": 10, "at_once": 1}, 0.1),
        ({"latency": 10, "at_once": 6}, 0.6),
        ({"latency": 1, "rate": 12, "burst": 12, "says": "retry-after"}, 12),
        ({"latency": 10, "rate": 1, "burst": 60, "says": "retry-after"}, 1),
        ({"latency": 10, "rate": 1, "burst": 60}, 1),
        ({"latency": 3, "rate": 1 / 6, "burst": 10, "says": "retry-after"}, 1 / 6),
        ({"latency": 3, "rate": 1 / 6, "burst": 10}, 1 / 6),
    ],
    ids=str,
)
@pytest.mark.parametrize("hosted", [False, True])
def test_a_hidden_limit_is_found_with_few_refusals(limits, calls_a_second, hosted):
    result = run(Server(**limits), hosted)
    assert result.seconds <= 1.2 * CALLS / calls_a_second
    assert result.refused <= 0.17


@pytest.mark.parametrize("at_once", [20, 50, 100, 256])
def test_a_vendors_high_limit_is_found_within_the_first_call(at_once):
    result = run(Server(10, at_once=at_once), hosted=True, ceiling=256)
    assert result.seconds <= 1.1 * CALLS * 10 / at_once + 15
    assert result.refused <= 0.2
    assert result.crowds.index(at_once) < 1.1 * at_once  # It got there before any call had ended.


def test_rate_headers_avoid_refusals():
    result = run(Server(10, rate=0.5, burst=30, says="headers"))
    assert result.refused <= 0.01
    assert result.seconds <= CALLS / 0.5


def test_stray_refusals_do_not_throttle_the_run():
    assert run(Server(10, noise=0.06)).seconds <= 1.3 * CALLS * 10 / CEILING


@pytest.mark.parametrize("slots", [1, 2, 4])
def test_a_server_that_queues_is_kept_busy_with_a_short_queue_and_no_timeout(slots):
    result = run(Server(90, slots=slots))
    assert result.seconds <= 1.1 * CALLS * 90 / slots
    assert sum(result.crowds) / CALLS <= 1 + 3 * slots
    assert result.late == 0


@pytest.mark.parametrize("seed", range(20))
def test_latency_that_only_varies_is_not_taken_for_a_queue(seed):
    server = Server(10)
    server.dice.seed(seed)
    server.dice.uniform = lambda *_: server.dice.lognormvariate(-0.08, 0.4)
    assert run(server).crowds.count(CEILING) >= 0.8 * CALLS


@pytest.mark.parametrize(("tokens", "seconds"), [(Tokens(300, 50), 10), (Tokens(12_000, 2000), 40)])
def test_calls_of_another_size_are_not_taken_for_a_queue(tokens, seconds):
    control = CongestionControl()
    control.trust(16)
    for reply in (ChatReply(tokens=CALL, seconds=10), ChatReply(tokens=tokens, seconds=seconds)):
        for admission in [control.start(0, 0) for _ in range(7 if reply.tokens is CALL else 15)][::-1]:
            control.finish(0, admission, reply)
    assert not control.found
