import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.asking import Notes
from support.command import wait_until
from support.endpoint import Error, Hang

from bookgist.models import EndpointProfile, congestion


def test_a_vendor_gets_many_calls_before_its_first_answer_but_not_the_whole_book(job, fake):
    fake.script = lambda _: Hang()
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(job.ask_many, 80, threads=80)
        wait_until(lambda: len(fake.requests) == 64)
        time.sleep(3 * congestion.ACCEPTED_SECONDS)
        sent = len(fake.requests)
        fake.release()
    assert (sent, len(asked.result())) == (64, 80)


@pytest.mark.parametrize(
    ("options", "pages"),
    [
        ({"model": "my-own-model"}, {}),
        ({"config": {"free": True}}, {}),
        ({}, {"/v1/models": {"data": [{"id": "any", "meta": {"n_ctx": 8192}}]}}),
        ({}, {"/api/v1/models": {"models": []}}),
    ],
    ids=["local", "free", "llama.cpp", "LM Studio"],
)
def test_a_server_of_ones_own_gets_only_a_few_calls_until_it_answers(start, fake, options, pages):
    fake.script, job = lambda _: Hang(), start(**options)
    fake.pages |= pages
    with ThreadPoolExecutor() as pool:
        pool.submit(job.ask_many, 12)
        wait_until(lambda: len(fake.requests) >= 4)
        time.sleep(3 * congestion.ACCEPTED_SECONDS)
        sent = len(fake.requests)
        fake.release()
    assert sent == 4


def test_an_urgent_question_goes_before_those_that_wait(start, fake):
    job, release = start(concurrency=1), threading.Event()
    queue = job.model._caller._limiter._queue
    fake.script = lambda _: release.wait() and None
    with ThreadPoolExecutor() as pool:
        pool.submit(job.ask_many, 3)
        wait_until(lambda: fake.requests and len(queue) == 2)
        pool.submit(job.ask, "The urgent one.", urgent=True)
        wait_until(lambda: len(queue) == 3)
        release.set()
    assert ["urgent" in request.user for request in fake.requests] == [False, True, False, False]


def test_a_jobs_ceiling_holds_over_all_its_threads(start, fake):
    pair = threading.Barrier(2)
    fake.script = lambda _: (pair.wait(10), time.sleep(0.01), None)[-1]
    start(concurrency=2).ask_many(20)
    assert max(request.crowd for request in fake.requests) == 2


def test_jobs_share_a_hidden_limit_and_remember_it(start, fake):
    fake.script = lambda request: Error(429) if request.crowd > 3 else time.sleep(0.04)
    jobs = [start(), start()]
    with ThreadPoolExecutor() as pool:
        outcomes = [outcome for many in pool.map(lambda job: job.ask_many(40), jobs) for outcome in many]
    assert all(isinstance(outcome, Notes) for outcome in outcomes)
    assert len(fake.requests) < 110
    assert all(job.saved[-1].concurrency for job in jobs)


def test_a_resumed_run_starts_at_the_limit_it_found(start, fake):
    fake.script = lambda _: time.sleep(0.03)
    start(learned=EndpointProfile(concurrency=2)).ask_many(8)
    assert max(request.crowd for request in fake.requests) <= 2


def test_a_given_concurrency_is_reached_after_one_answer(start, fake):
    job, everyone = start(concurrency=12), threading.Barrier(12)
    job.ask()
    fake.script = lambda _: (everyone.wait(10), None)[-1]
    job.ask_many(12)
    assert not everyone.broken
