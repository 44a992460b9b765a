import os
import signal
import threading
import time

import pytest
from support.command import wait_until
from support.endpoint import Hang
from support.jobs import bought_twice
from support.sites import ENVIRON, Blog, serving


@pytest.fixture
def stuck(cluster, fake):
    """A client whose job will hang at its fourth call."""
    fake.script = lambda request: Hang() if request.number == 4 else None
    with cluster.summarizing("--concurrency", 1) as client:
        yield client


def at_the_fourth_call(cluster, fake, **environ):
    worker = cluster.worker(**environ)
    wait_until(lambda: len(fake.requests) == 4)
    return worker


def test_a_killed_worker_is_replaced_and_no_saved_answer_is_bought_again(cluster, fake, stuck):
    at_the_fourth_call(cluster, fake).kill()
    cluster.worker()
    states = set()
    wait_until(lambda: states.add(cluster.status.status) or time.sleep(0.2) or len(fake.requests) > 4)
    assert "interrupted" not in states
    assert stuck.wait(60) == 0
    assert not bought_twice(fake)
    assert (cluster.status.usage.calls, cluster.status.uncertain.calls) == (len(fake.answered), 1)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_the_call_in_flight_and_hands_the_job_on(cluster, fake, stuck, number):
    first = at_the_fourth_call(cluster, fake)
    first.send_signal(number)
    wait_until(lambda: "worker stopping" in first.log())
    time.sleep(1.5)
    fake.release()
    assert first.wait(60) == 0
    assert "job handed on" in first.log()
    assert cluster.status.status == "running"
    cluster.worker()
    assert stuck.wait(60) == 0
    assert len(fake.requests) == len(fake.answered) == cluster.status.usage.calls
    assert not bought_twice(fake)


@pytest.mark.parametrize("service", ["store", "temporal"])
def test_an_outage_loses_not_even_the_answer_in_hand(cluster, fake, stuck, service):
    cable, behind_it = cluster.cable(service)
    worker = at_the_fourth_call(cluster, fake, **behind_it)
    cable.cut()
    if service == "store":
        fake.release()
        wait_until(lambda: "waiting for the store" in worker.log())
    else:
        wait_until(lambda: cluster.runner.temporal.turn(cluster.job).heartbeat is None)
        fake.release()
        wait_until(lambda: len(list(cluster.runner.store.list("answers"))) == 4)
    assert (len(fake.requests), cluster.status.status) == (4, "running")
    cable.mend()
    assert stuck.wait(90) == 0
    assert len(fake.requests) == cluster.status.usage.calls
    assert not bought_twice(fake)


def test_a_frozen_worker_that_wakes_writes_buys_and_publishes_nothing(cluster, fake):
    store, shell = cluster.runner.store, cluster.shell
    shell.environ |= ENVIRON
    fake.script = lambda request: Hang() if request.number == 4 else None
    with serving(Blog()) as blog:
        with cluster.summarizing("--concurrency", 1, "--publish", f"wordpress:{blog.url}") as client:
            frozen = at_the_fourth_call(cluster, fake)
            frozen.send_signal(signal.SIGSTOP)
            successor = cluster.worker()
            assert client.wait(90) == 4
        shell.run("review", cluster.job, "--approve")
        successor.kill()

        def everything():
            keys = [entry.key for entry in store.list("") if "/ledger/" not in entry.key]
            return {key: store.get(key) for key in keys}, len(fake.requests), blog.requests

        before = everything()
        fake.release()
        frozen.send_signal(signal.SIGCONT)
        wait_until(lambda: "job given up" in frozen.log())
        assert everything() == before
        assert len(blog.visible) == 1


def test_a_write_that_was_held_up_on_its_way_loses_to_the_successor(cluster, monkeypatch):
    from bookgist.cluster.store import Fence, FencedStore
    from bookgist.jobs.lifecycle import HandOver
    from bookgist.store.s3 import S3Store

    store, fence, (cable, behind_it) = cluster.runner.store, Fence(), cluster.cable("store")
    monkeypatch.setenv(*behind_it.popitem())
    stale, once = FencedStore(S3Store.at(store.url, os.environ), fence), threading.Lock()
    stale.put("jobs/a/run.json", b"running")

    def take_over(data):
        if data.startswith(b"PUT") and once.acquire(blocking=False):
            fence.lease.lose()
            store.put("jobs/a/run.json", b"completed")

    cable.tap = take_over
    with pytest.raises(HandOver):
        stale.put("jobs/a/run.json", b"still running")
    assert store.get("jobs/a/run.json") == b"completed"
    with pytest.raises(HandOver):
        stale.put_new("posts/a/1/intent.json", b"{}")
    assert store.get("posts/a/1/intent.json") is None
    assert stale.put_new("answers/ab/abc.json", b"paid for")


def test_put_if_absent_knows_its_own_write_when_the_reply_was_lost(cluster, monkeypatch):
    from bookgist.store.s3 import S3Store

    (cable, behind_it), puts = cluster.cable("store"), []
    monkeypatch.setenv(*behind_it.popitem())
    store = S3Store.at(cluster.runner.store.url, os.environ)
    cable.tap = lambda data: data.startswith(b"PUT") and (puts.append(data) or (len(puts) == 1 and "lose"))
    assert store.put_new("intent", b"same")
    assert len(puts) == 2
    assert not store.put_new("intent", b"same")


def test_a_wrong_secret_is_named_and_not_repeated(cluster):
    cluster.shell.environ["AWS_SECRET_ACCESS_KEY"] = "not-the-secret"
    said = cluster.shell.run("list", exits=3).stderr
    assert "SignatureDoesNotMatch" in said
    assert "not-the-secret" not in said
