import json
import re
import signal
import time
from urllib.request import urlopen

import pytest
from support.command import Shell, wait_until
from support.jobs import Desk, bought_twice, novel
from support.server import serving
from support.services import SECRET

from bookgist import Busy


def test_a_job_waits_for_a_worker_and_is_running_meanwhile(cluster, fake):
    shell, job = cluster.shell, cluster.job
    with cluster.summarizing() as client:
        next(line for line in client.stderr if "No worker is polling" in line)
        client.terminate()
        assert client.wait(30) == 3
    assert (cluster.status.status, cluster.status.cause) == ("running", "queued")
    assert shell.json("summarize", "valley.md", "--style", "study", exits=3)["cause"] == "lock"
    assert "already running" in shell.run("delete", job, exits=3).stderr
    assert shell.json("cancel", job)["status"] == "cancelled"
    assert not fake.requests

    worker = cluster.worker("--port", 0)
    (shell.folder / "elsewhere").mkdir()
    keyless = Shell(shell.folder / "elsewhere")
    assert "pass --offline" in keyless.run("summarize", "valley.md", exits=2).stderr
    assert keyless.json("resume", job, "--out", "here")["usage"]["calls"] == len(fake.answered)
    assert "The Valley" in (keyless.folder / "here/report.md").read_text()
    assert shell.json("ask", job, "Who sold the anchors?")["evidence"]
    assert shell.json("check") == []
    assert shell.json("gc", "--yes")["bytes"] == 0
    shell.run("delete", job)
    assert [entry.key for entry in cluster.runner.store.list("")] == ["format.json"]

    lines = [json.loads(line) for line in worker.log().splitlines()]
    address = f"http://127.0.0.1:{lines[0]['port']}"
    assert urlopen(f"{address}/healthz").status == 200
    assert 'runs_total{status="completed"} 1' in urlopen(f"{address}/metrics").read().decode()
    assert not re.search(f"(?i)valley|miller|{SECRET}", worker.log())


def test_ctrl_c_cancels_a_job_on_its_worker(cluster, fake):
    fake.script = lambda _: time.sleep(2)
    cluster.worker()
    with cluster.summarizing("--concurrency", 1) as client:
        wait_until(lambda: fake.requests)
        client.send_signal(signal.SIGINT)
        assert client.wait(60) == 3
    assert (cluster.status.status, cluster.status.usage.calls) == ("cancelled", len(fake.requests))


def test_the_server_hands_its_jobs_to_the_workers(cluster, fake):
    with serving(cluster.shell.folder, **cluster.settings, **fake.environ) as server:
        job = server.upload(novel(), formats=["md"])
        assert server.post(f"jobs/{job}/start")["queued"]
        cluster.worker()
        assert server.settled(job)["status"] == "completed"
        assert "The Valley" in server.http.get(f"/api/jobs/{job}/downloads/md").text
        assert not server.events("runner started")
    with serving(cluster.shell.folder, **cluster.settings) as keyless:
        assert keyless.run(job, options={"style": "study"})["status"] == "completed"


def test_a_worker_does_not_start_on_a_bucket_that_is_not_there(cluster):
    shell = Shell(cluster.shell.folder, {"BOOKGIST_STORE": "s3://no-such-bucket/library"})
    assert "NoSuchBucket" in shell.run("worker", exits=3).stderr


def test_a_worker_sends_no_book_to_another_endpoint(cluster, fake):
    cluster.worker(OPENAI_BASE_URL=fake.url.replace("127.0.0.1", "localhost"))
    found = cluster.shell.json("summarize", "valley.md", exits=3)
    assert found["cause"] == "endpoint"
    assert "On the worker" in found["message"]
    assert not fake.requests


def test_a_hold_outlasts_its_term_and_keeps_out_clients_and_workers(cluster, fake, monkeypatch):
    monkeypatch.setattr("bookgist.cluster.temporal.HOLD_SECONDS", 6)
    monkeypatch.setattr("bookgist.cluster.runner.HOLD_SECONDS", 6)
    runner = cluster.runner
    with cluster.summarizing():
        wait_until(lambda: not runner.temporal.is_held(cluster.job))
    runner.temporal.drop(cluster.job, runner.temporal.turn(cluster.job))
    assert cluster.status.status == "interrupted"
    with runner.lock(cluster.job):
        runner.temporal.wake(cluster.job)
        cluster.worker()
        wait_until(lambda: runner.temporal.turn(cluster.job).heartbeat)
        began = runner.temporal.turn(cluster.job).heartbeat
        wait_until(lambda: runner.temporal.turn(cluster.job).heartbeat > began + 5)
        with pytest.raises(Busy), runner.lock(cluster.job, patience=0):
            pass
        assert not fake.requests
    wait_until(lambda: cluster.status.status == "completed")


def test_a_data_folder_copied_into_a_bucket_goes_on_there(cluster, fake, tmp_path):
    desk, other = Desk(tmp_path / "data", fake), novel([3, 3])
    desk.summarize()
    finished, report = desk.job, desk.download("md")
    desk.summarize(other, request={"until": "read"})
    bucket = cluster.runner.store.bucket
    for path in filter(lambda path: path.is_file(), desk.folder.rglob("*")):  # locks and all
        bucket.put(path.relative_to(desk.folder).as_posix(), path.read_bytes())

    cluster.worker()
    assert cluster.shell.json("check") == []
    assert cluster.shell.json("resume", finished.id, "--out", "moved")["ran"] == ["export"]
    assert (tmp_path / "moved/report.md").read_text() == report
    found = cluster.library.get(desk.id).run()
    assert (found.status, "read" in found.restored) == ("completed", True)
    assert not bought_twice(fake)


def test_a_batch_is_queued_whole_and_ctrl_c_empties_the_queue(cluster, fake):
    shell, library = cluster.shell, cluster.library
    (shelf := shell.folder / "shelf").mkdir()
    for number in range(1, 7):
        (shelf / f"{number}.md").write_text(novel([number, 1]).replace("The ", f"The {number}th "))
    command = ("summarize", "shelf", "--format", "md", "--json")
    with shell.started(*command) as client:
        wait_until(lambda: library.totals()[0]["queued"] == 6)
        client.send_signal(signal.SIGINT)
        printed, _ = client.communicate(timeout=60)
    assert [book["status"] for book in json.loads(printed)] == ["cancelled"] * 6
    cluster.worker()
    assert [book["status"] for book in shell.json(*command[:-1])] == ["completed"] * 6
    assert len(list(shell.folder.glob("?/report.md"))) == 6


def test_a_worker_reads_the_book_as_the_reader_cut_it(cluster, fake):
    shell = cluster.shell
    cluster.worker()
    (shell.folder / "outline.txt").write_text("title: The Dale\n+ 1 Spring\n+ 5 Autumn\n")
    shell.run("summarize", "valley.md", "--outline", "outline.txt", "--format", "json", "--out", "here")
    report = json.loads((shell.folder / "here/report.json").read_text())
    assert [report["title"], *(c["title"] for c in report["chapters"])] == ["The Dale", "Spring", "Autumn"]
