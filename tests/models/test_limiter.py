"""The queue for an endpoint stays cheap however many calls wait in it."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from support.command import wait_until

from bookgist import Stopped
from bookgist.engine import Halt
from bookgist.models.congestion import CongestionControl
from bookgist.models.limiter import JobQuota, Limiter


def test_one_queued_call_of_a_job_polls_and_a_cancel_ends_them_all():
    polls = Counter()

    class CountingHalt(Halt):
        def check(self):
            polls[threading.get_ident()] += 1
            super().check()

    limiter, quota = Limiter(CongestionControl(None, 0)), JobQuota(1, CountingHalt(), lambda _: None)

    def call():
        with limiter.slot(quota, 1, first=False):
            pass

    with ThreadPoolExecutor(50) as pool, limiter.slot(quota, 1, first=False):
        polls.clear()
        calls = [pool.submit(call) for _ in range(50)]
        wait_until(lambda: max(polls.copy().values(), default=0) > 3)
        pollers = len(polls)
        quota.halt.cancel()
        assert all(isinstance(each.exception(30), Stopped) for each in calls)
    assert pollers == 1
