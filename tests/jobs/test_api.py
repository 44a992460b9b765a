"""The Python API, as docs/python.md shows it."""

import json
import re
import signal
import threading
from pathlib import Path

import pytest
from support.command import wait_until
from support.endpoint import FakeEndpoint, Hang
from support.jobs import Desk, bought_twice, novel

from bookgist import BadInput, Library, NotFound

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


def test_every_example_in_the_manual_runs(tmp_path, fake, monkeypatch):
    for name, value in fake.environ.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    Path("book.md").write_text(novel())
    Path("shelf").mkdir()
    for number in (2, 3):
        Path(f"shelf/{number}.md").write_text(novel([number, 1]))
    examples, names = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.S), {}
    for example in examples:
        exec(example, names)
    assert len(examples) > 4
    assert "The Valley" in Path("out/report.md").read_text()


def test_two_libraries_share_a_process_and_each_keeps_the_settings_that_it_was_opened_with(tmp_path, fake):
    with FakeEndpoint() as other:
        first = Library.open(tmp_path / "a", environ=fake.environ)
        second = Library.open(tmp_path / "b", environ=other.environ)
        (tmp_path / "a").mkdir(exist_ok=True)
        (tmp_path / "a/config.toml").write_text('[defaults]\nstyle = "study"\n')
        one = first.add(novel().encode(), name="book.md", formats="md")
        two = second.add(novel([1, 1]).encode(), name="book.md", formats="md")
        one.start()
        assert (two.run().usage.calls, one.wait().usage.calls) == (len(other.requests), len(fake.requests))
    assert (one.report().style, first.ids(), second.ids()) == ("executive", [one.id], [two.id])


def test_mistakes_are_typed(tmp_path):
    job = Desk(tmp_path).add()
    with pytest.raises(NotFound):
        Library.open(tmp_path).get("../format")
    for mistake in (
        lambda: job.update(stile="study"),
        lambda: job.update(words=1),
        lambda: job.run(untill="read"),
    ):
        with pytest.raises(BadInput):
            mistake()


def test_ctrl_c_in_python_waits_for_the_call_in_flight(tmp_path, fake):
    job, seen = Desk(tmp_path, fake).add(concurrency=1), []
    fake.script = lambda request: Hang() if request.number == 2 else None

    def interrupt():
        wait_until(lambda: seen and seen[-1].in_flight and len(fake.requests) == 2)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        wait_until(lambda: "waiting for 1 call" in (job.status().message or ""))
        fake.release()

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        job.run(seen.append)
    assert (job.status().status, job.status().usage.calls) == ("cancelled", 2)
    assert (job.run().status, bought_twice(fake)) == ("completed", 0)


def test_a_revision_keeps_its_stored_id(tmp_path):
    desk = Desk(tmp_path)
    old = desk.summarize().revision
    (tmp_path / f"jobs/{desk.id}/revisions/{old}").rename(tmp_path / f"jobs/{desk.id}/revisions/0123456789ab")
    record = json.loads((path := tmp_path / f"library/{desk.id}.json").read_text())
    record["settings"]["revision"] = "0123456789ab"
    path.write_text(json.dumps(record))
    assert (desk.status.revision, desk.status.downloads) == ("0123456789ab", ["md", "json"])
    assert desk.summarize(max_cost=3).revision == "0123456789ab"


def test_a_book_that_was_only_inspected_is_stored_whole_by_its_run(tmp_path):
    library = Library.open(tmp_path, environ={})
    job = library.inspect(novel().encode(), name="book.md", formats="md")
    assert library.ids() == []
    assert (job.run().status, list(library.check())) == ("completed", [])
