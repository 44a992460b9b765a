import os
import resource
import signal

import pytest
from support.command import Shell, wait_until
from support.endpoint import Hang
from support.jobs import bought_twice
from support.server import serving

QUICK = ("summarize", "valley.md", "--format", "md")


@pytest.fixture
def shell(tmp_path, fake):
    return Shell(tmp_path, fake.environ)


@pytest.fixture
def stuck(shell, fake):
    """A run that has three answers, and waits for its fourth."""
    fake.script = lambda request: Hang() if request.number == 4 else None
    with shell.started(*QUICK, "--concurrency", 1) as process:
        wait_until(lambda: len(fake.requests) == 4)
        yield process


def test_a_kill_leaves_no_lock_and_repeats_only_the_call_in_flight(shell, fake, stuck):
    job = shell.job
    assert shell.json(*QUICK, exits=3)["cause"] == "lock"
    assert shell.json("status", job)["status"] == "running"
    stuck.kill()
    stuck.wait()
    found = shell.json("status", job)
    assert (found["status"], found["usage"]["calls"], found["uncertain"]["calls"]) == ("interrupted", 3, 1)
    assert 0 < found["progress"] < 1
    assert shell.json("resume", job)["usage"]["calls"] == len(fake.answered)
    assert not bought_twice(fake)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_lets_the_call_in_flight_land(shell, fake, stuck, number):
    stuck.send_signal(number)
    wait_until(lambda: "waiting for 1 call" in (shell.json("list")[0]["message"] or ""))
    if number == signal.SIGHUP:
        stuck.send_signal(number)  # A closing terminal often sends two.
    else:
        next(line for line in stuck.stderr if "waiting for 1 call in flight" in line)
    fake.release()
    assert stuck.wait(30) == 3
    assert shell.json("resume", shell.job)["uncertain"]["calls"] == 0
    assert not bought_twice(fake)


def test_a_second_ctrl_c_drops_the_call_and_says_how_to_go_on(shell, stuck):
    stuck.send_signal(signal.SIGINT)
    next(line for line in stuck.stderr if "Ctrl-C again" in line)
    stuck.send_signal(signal.SIGINT)
    assert "To go on" in stuck.stderr.read()
    assert stuck.wait(30) == 3
    found = shell.json("status", shell.job)
    assert (found["status"], found["uncertain"]["calls"]) == ("cancelled", 1)


def test_a_cancelled_job_is_not_revived_though_its_process_died_first(shell, fake, stuck, tmp_path):
    stuck.send_signal(signal.SIGINT)
    next(line for line in stuck.stderr if "waiting for 1 call" in line)
    stuck.kill()
    stuck.wait()
    assert shell.json("status", shell.job)["status"] == "cancelled"
    with serving(tmp_path, BOOKGIST_HOME=os.environ["BOOKGIST_HOME"], **fake.environ) as server:
        wait_until(lambda: server.status(shell.job)["events"][-1]["text"] == "cancelled")
    assert len(fake.requests) == 4


def test_cancel_reaches_a_run_in_another_process(shell, stuck):
    assert shell.json("cancel", shell.job, "--now")["status"] == "cancelled"
    assert stuck.wait(30) == 3
    assert shell.json("resume", shell.job)["status"] == "completed"


def test_a_resume_differs_from_a_start_only_by_its_line_in_the_log(shell):
    logs = [[event["text"] for event in shell.json(*QUICK)["events"]] for _ in range(2)]
    resumed = [event["text"] for event in shell.json("resume", shell.job)["events"]]
    assert sorted(resumed[len(logs[1]) :]) == sorted(["resume requested", *logs[1][len(logs[0]) :]])


def test_a_disk_that_takes_no_more_stops_the_run_with_nothing_lost(shell, fake):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    result = shell.run(*QUICK, exits=3, python=["-B"], preexec_fn=small_files)
    assert "Cannot write" in result.stderr
    assert fake.answered
    shell.run(*QUICK)
    assert not bought_twice(fake)
