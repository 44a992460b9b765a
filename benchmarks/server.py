"""How fast the server answers with a large library: at rest, with jobs running, and with uploads too.

    python benchmarks/server.py [--library 1000] [--running 20] [--seconds 10]

The endpoint is simulated on loopback, in a process of its own, and takes a second for each call.
"""

import argparse
import itertools
import multiprocessing
import os
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from support.command import wait_until
from support.endpoint import FakeEndpoint
from support.jobs import novel
from support.server import serving


def endpoint(link):
    with FakeEndpoint(lambda _: time.sleep(1)) as fake:
        link.send(fake.environ)
        link.recv()


def book(name, chapters):
    return novel([2] * chapters).replace("The Valley", f"Valley {name}").replace("The ", f"In {name} the ")


def fill_library(home, finished, count):
    """With copies of a finished job's records, which are all that a listing reads."""
    records = [home / "library" / f"{finished}.json", home / "jobs" / finished / "run.json"]
    records += (home / "jobs" / finished / "revisions").glob("*/*")
    texts = {path: b"" if path.name.startswith("report.") else path.read_bytes() for path in records}
    for number, path in itertools.product(range(count), records):
        copy = Path(str(path).replace(finished, f"{number:016x}"))
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(texts[path].replace(finished.encode(), f"{number:016x}".encode()))


def measure(server, jobs, seconds):
    """The 95th percentile of each kind of request, in milliseconds."""
    polls = itertools.cycle(jobs)
    paths = {
        "status poll": lambda: f"/api/jobs/{next(polls)}",
        "first page": lambda: "/api/jobs",
        "search": lambda: "/api/jobs?q=valley",
    }
    times, deadline = {name: [] for name in paths}, time.monotonic() + seconds
    while time.monotonic() < deadline:
        for name in ["status poll"] * 5 + ["first page", "search"]:
            began = time.perf_counter()
            server.http.get(paths[name]()).raise_for_status()
            times[name].append((time.perf_counter() - began) * 1000)
            time.sleep(0.01)
    return {name: statistics.quantiles(taken, n=20, method="inclusive")[-1] for name, taken in times.items()}


def keep_uploading(server, done):
    text = book("large", 3000)
    for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
        server.upload(f"{text}\nCopy {number}.\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name, default in {"library": 1000, "running": 20, "seconds": 10}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    link, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=endpoint, args=(theirs,), daemon=True).start()
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder), "--jobs", args.running, **link.recv()) as server,
    ):
        finished = server.upload(book("first", 3))
        assert server.run(finished)["status"] == "completed"
        fill_library(Path(folder, "home"), finished, args.library - args.running - 1)
        jobs = [server.upload(book(f"n{number}", 300)) for number in range(args.running)]
        assert server.get("jobs", q="valley")["total"] == args.library
        rows = {"at rest": measure(server, jobs, args.seconds)}
        for job in jobs:
            server.post(f"jobs/{job}/start")
        wait_until(lambda: all(server.status(job)["usage"]["calls"] for job in jobs))
        rows[f"{args.running} jobs running"] = measure(server, jobs, args.seconds)
        uploader = threading.Thread(target=keep_uploading, args=(server, done := threading.Event()))
        uploader.start()
        rows["and uploads being parsed"] = measure(server, jobs, args.seconds)
        done.set()
        uploader.join()
        assert all(server.status(job)["status"] == "running" for job in jobs), "a job ended too soon"
        for job in jobs:
            server.post(f"jobs/{job}/cancel")
        server.process.terminate()
        server.process.wait()
    print(
        f"{args.library} jobs in the library, {os.cpu_count()} cores; 95th percentile, and its ratio to rest"
    )
    for state, row in rows.items():
        cells = (f"{name} {ms:4.0f} ms ({ms / rows['at rest'][name]:.1f}x)" for name, ms in row.items())
        print(f"{state:26}", *cells, sep="  ")


if __name__ == "__main__":
    main()
