"""Fail at the 1st, 2nd, ... write or call until a run meets no fault; the next run must mend each."""

import itertools
import time
from contextlib import suppress

import pytest
from support.endpoint import Error, Hang, Reset
from support.faults import Crash, FaultyStore
from support.jobs import Desk, is_read, novel

from bookgist.errors import Stopped
from bookgist.store import FolderStore


@pytest.fixture
def outputs(mode):
    """A crash is tried in every step. Errors are handled alike in all steps, so fewer do for those."""
    return {} if mode == "crash" else {"outputs": "chapters,concepts"}


@pytest.fixture
def expect_mended(tmp_path, fake, outputs):
    unbroken = Desk(tmp_path / "unbroken", fake)
    prompts = {request.digest for request in unbroken.spends(**outputs)}
    report = unbroken.download("md")

    def expect(folder):
        desk = Desk(folder, fake)
        saved = {path: path.read_bytes() for path in desk.answers()}
        fake.script = None
        asked = desk.spends(**outputs)
        assert desk.download("md") == report
        assert {request.digest for request in asked} <= prompts
        assert len(asked) == len(prompts) - len(saved)
        assert all(path.read_bytes() == data for path, data in saved.items())
        found = desk.status
        assert found.usage.calls + found.uncertain.calls >= len(prompts)

    expect.calls = len(prompts)
    return expect


@pytest.mark.parametrize("mode", ["crash", "once", "lasting"])
def test_a_fault_at_any_write_loses_nothing(tmp_path, fake, expect_mended, mode, outputs):
    for nth in itertools.count(1):
        store = FaultyStore(tmp_path / str(nth), nth, mode)
        with suppress(Crash, Stopped):
            Desk(store.root, fake, store).summarize(**outputs)
        if not store.met:
            break
        expect_mended(store.root)
    assert nth > 3 * expect_mended.calls


@pytest.mark.parametrize("mode", ["crash", "once", "lasting"])
def test_a_fault_at_any_call_loses_nothing(tmp_path, fake, expect_mended, mode, outputs):
    for nth in itertools.count(1):
        store, met = FaultyStore(tmp_path / str(nth), 10**6, "crash"), []
        desk = Desk(store.root, fake, store)
        fake.script = failing(len(fake.requests) + nth, mode, desk, met)
        with suppress(Crash):
            found = desk.summarize(**outputs)
            assert found.status == ("stopped" if met and mode != "once" else "completed")
        if not met:
            break
        expect_mended(store.root)
    assert nth == expect_mended.calls + 1


def failing(number, mode, desk, met):
    def script(request):
        if request.number < number or (request.number > number and mode == "once"):
            return None
        met.append(request)
        if mode == "crash":
            desk.store.left = 0
            halt, _ = desk.library.runner.running[desk.id]
            halt.request(Crash(), grace=0)
            return Hang()
        return Reset() if mode == "once" else Error(429, "You exceeded your quota.", "insufficient_quota")

    return script


def test_on_a_slow_disk_no_more_answers_are_unsaved_than_there_are_calls_at_once(tmp_path, fake):
    saved, unsaved = [], []

    class SlowStore(FolderStore):
        def put_new(self, key, data):
            if key.startswith("answers/") and b'"read"' in data:
                time.sleep(0.1)
                saved.append(key)
            return super().put_new(key, data)

    fake.script = lambda _: unsaved.append(sum(map(is_read, fake.requests)) - len(saved))
    Desk(tmp_path, fake, SlowStore(tmp_path)).summarize(novel([1] * 8), concurrency=2, outputs="chapters")
    assert (len(saved), max(unsaved)) == (8, 2)
