"""How close a whole run comes to an endpoint's limit, and what kill -9 costs, beside plain LangGraph.

    python benchmarks/endpoint.py [BOOK...] [--only roomy|speed|kill|scale]

`roomy` takes every book, and the others take the last.
The endpoint is simulated on loopback. The peer needs `pip install -e '.[bench]'`.
"""

import argparse
import itertools
import operator
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, NamedTuple, TypedDict

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from support.endpoint import MODEL, Error, FakeEndpoint

AT_ONCE = 16
MERGED_AT_ONCE = 50  # summaries of 240 tokens, which is as much as Bookgist gives one merge
PEERS = ("max_concurrency", "semaphore")
WORDS = """harbour lantern river winter letter garden stranger promise window morning captain village
orchard secret journey silver shadow market bridge daughter carried watched opened followed remembered
answered waited crossed the the the a of and and to in with was had her his that quiet old narrow"""


class Limits:
    """A script for the fake endpoint. Each call takes 0.5 to 1.5 times the latency."""

    def __init__(self, latency, at_once=None, per_second=None, failing=0.0):
        self.latency, self.at_once, self.per_second, self.failing = latency, at_once, per_second, failing
        self.busy = self.level = self.level_at = 0.0
        self.lock, self.dice = threading.Lock(), random.Random(1)

    def __call__(self, request):
        seconds = self.latency * random.Random(request.digest).uniform(0.5, 1.5)
        with self.lock:
            if self.at_once and request.crowd > self.at_once:
                return Error(429, "Too many calls at once.")
            if self.per_second:
                now = time.monotonic()
                self.level = min(self.per_second, self.level + (now - self.level_at) * self.per_second)
                self.level_at = now
                if self.level < 1:
                    return Error(429, "Too many calls a second.", headers={"Retry-After": 1})
                self.level -= 1
            self.busy += seconds
            fails = self.dice.random() < self.failing
        time.sleep(seconds)
        return Error(500) if fails else None

    def least_seconds(self, answered):
        return answered / self.per_second if self.per_second else self.busy / self.at_once


class Run(NamedTuple):
    finished: bool
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(tool, book, fake, folder, *, told=False, kill_after=None):
    if tool == "bookgist":
        words = ["-m", "bookgist", "summarize", book, "--out", folder / "out"]
        words += ["--concurrency", AT_ONCE] if told else []
    else:
        words = [__file__, book, "--peer", tool]
    environ = {k: v for k, v in os.environ.items() if not k.startswith(("OPENAI_", "BOOKGIST_", "LANG"))}
    environ |= fake.environ | {"OPENAI_API_KEY": "none", "BOOKGIST_HOME": str(folder / "home")}
    began, quiet = time.monotonic(), subprocess.DEVNULL
    process = subprocess.Popen(
        [sys.executable, *map(str, words)], env=environ, cwd=folder, stdout=quiet, stderr=quiet
    )
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if kill_after and len(fake.answered) >= kill_after:
            os.kill(process.pid, 9)
        time.sleep(0.02)
    process.returncode, usage = ended[1], ended[2]
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(ended[1] == 0, time.monotonic() - began, usage.ru_utime + usage.ru_stime, megabytes)


def roomy(books, scratch):
    print("\n| Book | Tool | Calls | Seconds |\n" + "| --- " * 4 + "|")
    for book, tool in itertools.product(books, ("bookgist", "unlimited")):
        with FakeEndpoint(Limits(latency=4)) as fake:
            result = run(tool, book, fake, Path(tempfile.mkdtemp(dir=scratch)))
        row(
            book.name, label(tool), len(fake.requests), f"{result.seconds:.1f}" if result.finished else "died"
        )


def speed(books, scratch):
    book = books[-1]
    print("\n| Endpoint | Tool | Calls | Failed calls | Seconds | Times the limit |\n" + "| --- " * 6 + "|")
    for name, told, limits in (
        (f"{AT_ONCE} at once, told", True, {"latency": 1, "at_once": AT_ONCE}),
        (f"{AT_ONCE} at once, told; slow calls", True, {"latency": 4, "at_once": AT_ONCE}),
        ("6 at once, not told", False, {"latency": 0.4, "at_once": 6}),
        ("12 a second, not told", False, {"latency": 1, "per_second": 12}),
        ("One call in four fails", True, {"latency": 1, "at_once": AT_ONCE, "failing": 0.25}),
    ):
        for tool in ("bookgist", PEERS[0]):
            with FakeEndpoint(Limits(**limits)) as fake:
                result = run(tool, book, fake, Path(tempfile.mkdtemp(dir=scratch)), told=told)
            calls, answered = len(fake.requests), len(fake.answered)
            ratio = (
                f"{result.seconds / fake.script.least_seconds(answered):.2f}" if result.finished else "died"
            )
            row(
                name,
                label(tool),
                calls,
                f"{1 - answered / max(1, calls):.0%}",
                f"{result.seconds:.1f}",
                ratio,
            )


def kill(books, scratch):
    book = books[-1]
    print("\n| Tool | Answers before kill -9 | Bought again |\n" + "| --- " * 3 + "|")
    half = max(1, len(pieces(book)) // 2)
    for tool in ("bookgist", *PEERS):
        folder = Path(tempfile.mkdtemp(dir=scratch))
        with FakeEndpoint(Limits(0.3)) as fake:
            run(tool, book, fake, folder, told=True, kill_after=half)
            time.sleep(0.5)  # calls in flight are answered, and charged, with nobody listening
            before = len(fake.answered)
            finished = run(tool, book, fake, folder, told=True).finished
        again = len(fake.answered) - len({request.digest for request in fake.answered})
        row(label(tool), before, again if finished else "died")


def scale(_, scratch):
    print("\n| Words | Chapters | Calls | CPU seconds | Peak MB |\n" + "| --- " * 5 + "|")
    for words, chapters in ((200_000, 100), (2_000_000, 1000), (1_200_000, 3000)):
        with FakeEndpoint() as fake:
            book = write_book(scratch, words, chapters)
            result = run("bookgist", book, fake, Path(tempfile.mkdtemp(dir=scratch)))
        cpu = f"{result.cpu_seconds:.1f}" if result.finished else "died"
        row(f"{words:,}", f"{chapters:,}", len(fake.requests), cpu, f"{result.megabytes:.0f}")


def label(tool):
    return "Bookgist" if tool == "bookgist" else f"LangGraph, {tool}"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def write_book(folder, words, chapters):
    dice, vocabulary, path = random.Random(1), WORDS.split(), folder / f"book-{words}.txt"
    with path.open("w") as book:
        for chapter in range(1, chapters + 1):
            book.write(f"Chapter {chapter}\n\n")
            for _ in range(words // chapters // 80):
                sentences = (" ".join(dice.choices(vocabulary, k=16)).capitalize() for _ in range(5))
                book.write(". ".join(sentences) + ".\n\n")
    return path


def pieces(book):
    from bookgist.books import load_file, read_book

    text = "\n\n".join(unit.text for unit in read_book(load_file(book), book.name).units if unit.included)
    return [text[start : start + 10_000] for start in range(0, len(text), 10_000)]


def peer(book, mode):
    """The usual map-reduce: a task for each chunk, merges in a tree, SQLite checkpoints, default retries."""
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import START, StateGraph
    from langgraph.types import Send
    from openai import OpenAI

    class State(TypedDict):
        summaries: Annotated[list, operator.add]
        final: str

    client, texts = OpenAI(), pieces(book)
    turn = threading.Semaphore(AT_ONCE) if mode == "semaphore" else nullcontext()

    def summarise(text):
        with turn:
            messages = [{"role": "system", "content": "Summarise."}, {"role": "user", "content": text}]
            return client.chat.completions.create(model=MODEL, messages=messages).choices[0].message.content

    def reduce(state):
        summaries = state["summaries"]
        with ThreadPoolExecutor(threads) as pool:
            while len(summaries) > MERGED_AT_ONCE:
                groups = (
                    summaries[at : at + MERGED_AT_ONCE] for at in range(0, len(summaries), MERGED_AT_ONCE)
                )
                summaries = list(pool.map(summarise, map("\n".join, groups)))
        return {"final": summarise("\n".join(summaries))}

    graph = StateGraph(State)
    graph.add_node("map", lambda task: {"summaries": [summarise(texts[task["index"]])]})
    graph.add_node("reduce", reduce)
    graph.add_conditional_edges(START, lambda _: [Send("map", {"index": i}) for i in range(len(texts))])
    graph.add_edge("map", "reduce")
    # Checkpoints are written by the pool that runs the tasks, so the semaphore needs threads to spare.
    threads = AT_ONCE if mode == "max_concurrency" else 2 * len(texts)
    config = {"configurable": {"thread_id": "book"}, "max_concurrency": threads}
    with SqliteSaver.from_conn_string("checkpoints.sqlite") as saver:
        graph.compile(checkpointer=saver).invoke(None if saver.get(config) else {"summaries": []}, config)


def main():
    parts = {"roomy": roomy, "speed": speed, "kill": kill, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("books", nargs="*", type=Path, help="by default, 500,000 generated words")
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--peer", choices=[*PEERS, "unlimited"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        return peer(options.books[0], options.peer)
    import langgraph.checkpoint.sqlite  # noqa: F401  (without it, the peer would seem to die)

    with tempfile.TemporaryDirectory() as scratch:
        books = [book.resolve() for book in options.books] or [write_book(Path(scratch), 500_000, 250)]
        for name in [options.only] if options.only else parts:
            parts[name](books, Path(scratch))
    return None


if __name__ == "__main__":
    main()
