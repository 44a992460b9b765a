import json
import threading
import time

from support import sites
from support.command import Shell, wait_until
from support.endpoint import Hang
from support.jobs import Desk, bought_twice, is_read, novel
from support.server import refusal, serving


def add(desk, name, **options):
    text = novel([2] * 4).replace("The Valley", name).replace("The ", f"In {name} the ")
    changes = {"formats": ["md"], "outputs": ["chapters"]} | options
    return desk.library.add(text.encode(), name="book.md", **changes)


def desk_for(tmp_path, fake, monkeypatch):
    for name, value in fake.environ.items():
        monkeypatch.setenv(name, value)
    return Desk(tmp_path / "home", fake)


def test_only_jobs_that_were_cut_off_go_on_and_no_answer_is_bought_twice(tmp_path, fake, monkeypatch):
    desk = desk_for(tmp_path, fake, monkeypatch)
    cut = add(desk, "Ash", continuity="book")  # It is read one chunk at a time.
    cancelled, poor = add(desk, "Birch"), add(desk, "Cedar", max_cost=0)

    def reads():
        return [request for request in fake.requests if is_read(request) and "Ash" in request.user]

    def first_life(request):
        late = "Birch" in request.user or (is_read(request) and len(reads()) > 1)
        return Hang(keep_alive=True) if late else None

    fake.script = first_life
    with serving(tmp_path, **fake.environ) as server:
        assert server.run(poor.id)["cause"] == "budget"
        for job in (cut, cancelled):
            server.post(f"jobs/{job.id}/start")
        wait_until(lambda: len(reads()) == 2)
        server.post(f"jobs/{cancelled.id}/cancel")  # killed before its calls can land
    wait_until(lambda: cut.status().status != "running", 5)  # the runner died with the server

    landing = threading.Event()
    fake.script = lambda request: landing.wait() and None if is_read(request) else None
    with serving(tmp_path, **fake.environ) as server:
        wait_until(lambda: len(reads()) == 3)
        server.process.terminate()
        wait_until(lambda: server.events("stopping"))
        time.sleep(0.3)
        landing.set()
        assert server.process.wait(20) == 0
    stopped = cut.status()
    assert (stopped.cause, reads()[2].answered, len(reads())) == ("shutdown", True, 3)

    with serving(tmp_path, **fake.environ) as server:
        wait_until(lambda: server.status(cut.id)["status"] == "completed")
        assert [server.status(job.id)["cause"] for job in (cancelled, poor)] == ["cancelled", "budget"]
        assert [line["job"] for line in server.events("job started")] == [cut.id]
    assert not bought_twice(fake)


def test_a_killed_command_is_taken_no_further_than_it_was_asked_to_go(tmp_path, fake):
    shell = Shell(tmp_path, fake.environ | {"BOOKGIST_HOME": str(tmp_path / "home")})
    fake.script = lambda _: Hang()
    with shell.started("summarize", "valley.md", "--until", "read"):
        wait_until(lambda: fake.requests)
    fake.script = None
    with serving(tmp_path, **fake.environ) as server:
        assert server.settled(shell.job)["cause"] == "until"
    assert all(map(is_read, fake.requests))


def test_an_overdue_ticket_is_escalated_without_a_webhook(tmp_path, monkeypatch):
    (config := tmp_path / "config.toml").write_text('[review]\nhours = 0.00001\nescalate_to = "chief"\n')
    monkeypatch.setenv("BOOKGIST_CONFIG", str(config))
    desk = Desk(tmp_path / "home")
    desk.summarize(review=True)
    with serving(tmp_path, BOOKGIST_CONFIG=str(config)):
        wait_until(lambda: desk.job.review.ticket().assignee == "chief")


def test_a_job_that_keeps_crashing_the_runner_is_given_up_and_its_neighbour_is_not(
    tmp_path, fake, monkeypatch
):
    desk = desk_for(tmp_path, fake, monkeypatch)
    guilty, innocent = add(desk, "Hemlock", concurrency=1), add(desk, "Elm")
    with serving(tmp_path, **fake.environ) as server:
        killed, both_started = set(), threading.Event()

        def crash(request):
            both_started.wait(60)  # A crash during a request to start would fail that request.
            runners = len(server.events("runner started"))
            if "Hemlock" in request.user and runners not in killed:
                killed.add(runners)
                server.kill_runner()
            # The neighbour gets nowhere for as long as the other runs beside it.
            other = server.status(guilty.id)
            beside = other["status"] in ("running", "interrupted") and not other["queued"]
            return Hang(keep_alive=True) if beside else None

        fake.script = crash
        for job in (guilty, innocent):
            server.post(f"jobs/{job.id}/start")
        both_started.set()
        states = set()
        wait_until(lambda: states.add(server.status(guilty.id)["status"]) or "stopped" in states)
        assert states == {"running", "stopped"}  # It never asks to be resumed while the server will do that.
        assert server.settled(guilty.id)["cause"] == "crash"
        assert server.settled(innocent.id)["status"] == "completed"
        fake.script = None
        assert server.run(guilty.id, "resume")["status"] == "completed"


def test_a_server_without_the_jobs_endpoint_takes_up_decisions_and_reminders_but_moves_no_book(
    tmp_path, fake, monkeypatch
):
    (tmp_path / "config.toml").write_text("[review]\nhours = 0.00001\n")
    monkeypatch.setenv("BOOKGIST_CONFIG", str(tmp_path / "config.toml"))
    desk = desk_for(tmp_path, fake, monkeypatch)
    approved, overdue = [
        desk.library.get(desk.summarize(novel([n, 2]), review=True, formats=["md"]).job) for n in (2, 3)
    ]
    approved.review.decide(True, "editor")
    unstarted, calls = add(desk, "Fir"), len(fake.requests)
    with (
        sites.serving(sites.Receiver()) as receiver,
        serving(tmp_path, BOOKGIST_NOTIFY_URL=receiver.url, **sites.ENVIRON) as server,
    ):
        for body in ({}, {"writer": "current"}):
            assert refusal(server.http.post(f"/api/jobs/{unstarted.id}/start", json=body)) == (
                409,
                "endpoint",
            )
        assert not server.post(f"jobs/{unstarted.id}/estimate")["reachable"]
        offline = server.run(unstarted.id, writer="offline")
        assert (offline["status"], offline["model"]) == ("completed", None)
        wait_until(lambda: server.status(approved.id)["status"] == "completed" and receiver.received)
        assert [json.loads(body)["data"]["job"] for _, body in receiver.received] == [overdue.id]
        assert [each["overdue"] for each in server.get("reviews")] == [True]
    assert len(fake.requests) == calls
