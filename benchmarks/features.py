"""How long each feature takes through Python, the command line and HTTP.

    python benchmarks/features.py BOOK... [--library 3000]

The endpoint is simulated and answers at once, so the times are Bookgist's own. The command line pays
for starting Python each time, while the other two are timed in a process that is already up.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from server import fill_library
from support.endpoint import FakeEndpoint
from support.server import serving

from bookgist import Library

QUESTION = "Who leaves the house, and why?"


def endpoint(link):
    with FakeEndpoint() as fake:
        link.send(fake.environ)
        link.recv()


def through_python(book, folder, environ):
    library = Library.open(folder / "home", environ=environ)
    yield "inspect", library.inspect(book).estimate()
    yield "summarize", (job := library.add(book)).run()
    yield "run again", library.add(book).run()
    yield "another style", job.update(style="study").run()
    yield "status", job.status()
    yield "export EPUB", job.render("epub")
    yield "ask", job.ask(QUESTION)
    yield None, job.id
    yield "list", library.glance(library.ids())


def through_commands(book, folder, environ):
    def command(*words):
        env = {k: v for k, v in os.environ.items() if not k.startswith(("OPENAI_", "BOOKGIST_"))}
        env |= environ | {"BOOKGIST_HOME": str(folder / "home")}
        subprocess.run(
            [sys.executable, "-m", "bookgist", *words], env=env, cwd=folder, check=True, capture_output=True
        )

    yield "inspect", command("inspect", book)
    yield "summarize", command("summarize", book)
    yield "run again", command("summarize", book)
    yield "another style", command("summarize", book, "--style", "study")
    (job,) = Library.open(folder / "home", environ={}).ids()
    yield "status", command("status", job)
    yield "export EPUB", command("export", job, "--format", "epub")
    yield "ask", command("ask", job, QUESTION)
    yield None, job
    yield "list", command("list")


def through_http(book, folder, environ):
    with serving(folder, **environ) as server:
        yield None, None
        job = server.upload(book.read_bytes(), book.name)
        yield "inspect", server.post(f"jobs/{job}/estimate", options={})
        yield "summarize", server.run(job)
        yield "run again", server.run(job)
        yield "another style", server.run(job, options={"style": "study"})
        yield "status", server.status(job)
        yield "export EPUB", server.http.get(f"/api/jobs/{job}/downloads/epub").raise_for_status()
        yield "ask", server.post(f"jobs/{job}/ask", question=QUESTION)
        yield None, job
        yield "list", server.get("jobs")


def timed(features, folder, library):
    """A front end yields after each feature. What it yields under no name is not timed."""
    seconds, began = {}, time.monotonic()
    for name, result in features:
        if name:
            seconds[name] = time.monotonic() - began
        elif result:
            fill_library(folder / "home", result, library - 1)
        began = time.monotonic()
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("books", nargs="+", type=Path)
    parser.add_argument("--library", type=int, default=3000, help="jobs in the library for `list`")
    args = parser.parse_args()
    link, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=endpoint, args=(theirs,), daemon=True).start()
    environ = link.recv()
    for book in args.books:
        columns = []
        for front_end in (through_python, through_commands, through_http):
            with tempfile.TemporaryDirectory() as name:
                columns.append(
                    timed(front_end(book.resolve(), Path(name), environ), Path(name), args.library)
                )
        print(f"\n| {book.name} | Python | Command line | HTTP |\n" + "| --- " * 4 + "|")
        for feature in columns[0]:
            print(f"| {feature} | " + " | ".join(f"{column[feature]:.2f}" for column in columns) + " |")


if __name__ == "__main__":
    main()
