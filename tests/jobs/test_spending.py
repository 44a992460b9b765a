"""No money goes unasked: the default limits, a batch's total, and a useless endpoint."""

import os
import pty
from pathlib import Path

import pytest
from support.command import Shell, wait_until
from support.endpoint import Content, Error
from support.jobs import Desk, novel

from bookgist import BadInput, Library

DEAR = "[endpoint]\nprices = { input = %s, output = %s }\n"


def configure(text):
    Path(os.environ["BOOKGIST_HOME"], "config.toml").write_text(text)


def edition(number):
    return novel([2, 2]).replace("The ", f"The {number}th ")


@pytest.fixture
def shell(tmp_path, fake):
    (tmp_path / "shelf").mkdir()
    for number in range(8):
        (tmp_path / "shelf" / f"{number}.md").write_text(edition(number))
    return Shell(tmp_path, fake.environ)


def test_an_estimate_past_the_default_limit_stops_before_any_call_and_says_what_to_type(shell, fake):
    configure(DEAR % (2000, 2000))
    found = shell.json("summarize", "valley.md", "--format", "md", exits=3)
    assert (found["status"], found["cause"], fake.requests) == ("stopped", "budget", [])
    flag = found["message"].removesuffix(".").split()[-2:]
    assert flag[0] == "--max-cost"
    assert shell.json("summarize", "valley.md", "--format", "md", *flag)["usage"]["cost_micros"] > 10e6


def test_a_terminal_is_asked(shell, fake):
    configure(DEAR % (2000, 2000))
    ours, theirs = pty.openpty()
    with shell.started("summarize", "valley.md", "--format", "md", stdin=theirs, stderr=theirs) as process:
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(ours, 4096)
        assert not fake.requests
        os.write(ours, b"y\n")
        os.close(theirs)
        with pytest.raises(
            OSError, match="Input/output"
        ):  # The terminal is read until the command closes it.
            list(iter(lambda: os.read(ours, 4096), None))
        assert process.wait(60) == 0


def test_a_limit_that_the_user_gave_is_spent(tmp_path, fake):
    (tmp_path / "config.toml").write_text(DEAR % (1500, 1500))  # Any one call fits the limit.
    found = Desk(tmp_path, fake).summarize(max_cost=10, concurrency=1)
    assert found.cause == "budget"
    assert 0 < found.usage.cost_micros <= 10e6


def test_a_lower_limit_in_the_config_file_applies_to_a_known_book_unless_it_has_its_own(tmp_path, fake):
    desk = Desk(tmp_path, fake)
    desk.summarize(request={"until": "chunk"})
    (tmp_path / "config.toml").write_text("[defaults]\nmax_cost = 0\n")
    assert (desk.resume().cause, desk.summarize().cause, fake.requests) == ("budget", "budget", [])
    desk.summarize(max_cost=5, request={"until": "chunk"})
    assert desk.summarize().status == "completed"


def test_many_books_past_the_default_total_are_listed_and_none_is_sent(shell, fake):
    configure(DEAR % (500, 500))
    for hidden in ("node_modules/pad/README.md", ".git/notes.txt"):
        (path := shell.folder / "shelf" / hidden).parent.mkdir(parents=True)
        path.write_text(edition(hidden))
    said = shell.run("summarize", "shelf", "--format", "md", exits=3).stderr
    assert all(f"shelf/{number}.md: job" in said for number in range(8))
    assert ("--max-total" in said, "README" in said, "notes.txt" in said, fake.requests) == (
        True,
        False,
        False,
        [],
    )


def test_a_total_that_the_user_gave_is_never_passed_and_buys_whole_books(shell, fake):
    configure(DEAR % (500, 500))
    command = ("summarize", "shelf", "--format", "md", "--max-total")
    for _ in range(2):
        books = shell.json(*command, 12, exits=3)
        assert 6e6 < sum(book["usage"]["cost_micros"] for book in books) <= 12e6
        assert books[0]["status"] == "completed"
        assert {book["cause"] for book in books} == {None, "total"}
    assert {book["status"] for book in shell.json(*command, 100)} == {"completed"}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(Content("No JSON here."), "endpoint"), (Error(401, "Incorrect API key.", "invalid_api_key"), "key")],
)
def test_books_stop_together_when_the_endpoint_is_useless(tmp_path, fake, reply, cause):
    fake.script = lambda _: reply
    library = Library.open(tmp_path, environ=fake.environ)
    jobs = [library.add(edition(n).encode(), name="book.md", concurrency=1) for n in range(6)]
    assert [found.cause for found in library.batch(jobs).run()] == [cause] * 6
    assert not any(f"The {n}th" in request.user for request in fake.requests for n in range(2, 6))


def test_a_batch_may_be_empty_or_hold_a_book_twice(tmp_path, fake):
    library = Library.open(tmp_path, environ=fake.environ)
    assert (library.batch([]).estimate().calls, library.batch([]).run()) == (0, [])
    copies = [library.add(novel().encode(), name="book.md", formats="md") for _ in range(2)]
    assert library.batch(copies).estimate() == copies[0].estimate()
    assert [found.status for found in library.batch(copies).run()] == ["completed"] * 2


@pytest.mark.parametrize("total", [-1, float("nan"), float("inf")])
def test_a_total_is_a_sum_of_money(tmp_path, total):
    with pytest.raises(BadInput, match="max_total"):
        Library.open(tmp_path).batch([], total)


def test_an_offline_book_does_not_hide_what_the_others_would_cost(tmp_path, fake):
    (tmp_path / "config.toml").write_text(DEAR % (500, 500))
    library = Library.open(tmp_path, environ=fake.environ)
    jobs = [library.add(edition(n).encode(), name="book.md", offline=n == 0) for n in range(9)]
    assert ({found.cause for found in library.batch(jobs).run()}, fake.requests) == ({"total"}, [])


@pytest.mark.parametrize("failure", [KeyboardInterrupt, BrokenPipeError])
def test_an_interrupted_batch_keeps_its_call_in_flight_and_starts_no_other_book(tmp_path, fake, failure):
    library = Library.open(tmp_path, environ=fake.environ)
    jobs = [library.add(edition(n).encode(), name="book.md", concurrency=1) for n in range(2)]
    fake.script = lambda _: wait_until(lambda: "Stopping" in (jobs[0].status().message or ""))

    def interrupt(_):
        if fake.requests:
            raise failure

    with pytest.raises(failure):
        library.batch(jobs).run(interrupt)
    assert [(job.status().status, job.status().usage.calls) for job in jobs] == [("cancelled", 1), ("new", 0)]


def test_a_cancellation_before_the_start_leaves_the_saved_choices_and_the_ticket(tmp_path, fake, monkeypatch):
    desk = Desk(tmp_path, fake)
    ticket = desk.summarize(review=True).ticket.id
    job = desk.add(style="study")
    batch, prepare = desk.library.batch([job]), job.prepare
    monkeypatch.setattr(job, "prepare", lambda options: (batch.cancel(), prepare(options))[1])
    assert batch.run()[0].cause == "cancelled"
    assert (desk.status.options.style, desk.status.ticket.id) == ("executive", ticket)


def test_a_refresh_that_stops_says_to_go_on_with_a_refresh(shell):
    said = shell.run("summarize", "valley.md", "--refresh", "--max-cost", 0, exits=3).stderr
    assert f"resume {shell.job} --refresh --max-cost" in said
