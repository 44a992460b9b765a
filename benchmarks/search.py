"""Times retrieval in one long book, and over a library, once the index exists.

    python benchmarks/search.py LONG_BOOK OTHER_BOOK... [--books 200] [--home DIR]

The library holds LONG_BOOK once, and copies of the others in turn, each under a title of its own.
With --home it is kept for the next run. The exit code is 1 if a question's median CPU time passes
100 ms in the long book or 300 ms over the library.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bookgist import Library
from bookgist.jobs.search_index import SearchIndex

QUESTIONS = [
    "What is the black spot?",
    "Why does Pierre go to the battle of Borodino?",
    "What did the old man think of the young woman at that time?",
    "How do love, money and marriage change a family's life?",
    "曹操为什么要杀吕伯奢？",
]
ROUNDS, PASSAGES = 5, 24


def fill(library: Library, others: list[Path], count: int) -> None:
    books = [library.inspect(path, offline=True).book() for path in others]
    for number in range(len(library.ids()), count):
        book = books[number % len(books)]
        chapters = "".join(f"## {unit.title}\n\n{unit.text}\n\n" for unit in book.units if unit.included)
        library.add(f"# {book.title} {number}\n\n{chapters}".encode(), name="copy.md", offline=True)


def measure(name: str, search: Callable[[str], object], limit: float) -> bool:
    print(f"{name}: median milliseconds, on the clock and of CPU (limit {limit:g})")
    slowest = 0.0
    for question in QUESTIONS:
        times = []
        for _ in range(ROUNDS):
            wall, cpu = time.perf_counter(), time.process_time()
            search(question)
            times.append((time.perf_counter() - wall, time.process_time() - cpu))
        wall, cpu = (1000 * statistics.median(each) for each in zip(*times, strict=True))
        print(f"{wall:7.0f}{cpu:7.0f}  {question}")
        slowest = max(slowest, cpu)
    return slowest < limit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("long", type=Path)
    parser.add_argument("others", type=Path, nargs="+")
    parser.add_argument("--books", type=int, default=200)
    parser.add_argument("--home", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        library = Library.open(home := given.home or Path(temporary), environ={})
        job = library.add(given.long, offline=True)
        fill(library, given.others, given.books)
        began = time.process_time()
        library.search("")
        size = sum(file.stat().st_size for file in (home / ".search").iterdir())
        print(
            f"Bringing the index up to date: {time.process_time() - began:.1f} s of CPU, {size / 1e6:.0f} MB"
        )
        in_book = partial(
            SearchIndex(library.runner).search_book,
            job.record,
            job.book(),
            job.chosen_chapters(),
            limit=PASSAGES,
        )
        held = [
            measure(job.record.title, in_book, 100),
            measure(f"{len(library.ids())} books", partial(library.search, limit=PASSAGES), 300),
        ]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
