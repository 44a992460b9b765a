"""What the PDF costs as a report grows, and when several are typeset at once.

    python benchmarks/typesetting.py

Exits 1 if a report five times as long, or four at once, take more than twice the memory of one
365-chapter report, or twice the CPU for each chapter. Needs Linux or macOS.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from io import BytesIO
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import pypdf
from support.reports import long_report

from bookgist.export import pdf

MOST_TIMES = 2
CASES = [(365, 1), (5 * 365, 1), (365, 4)]  # chapters, and reports at once


class Cost(NamedTuple):
    pages: int
    seconds: float
    cpu_seconds: float
    megabytes: float  # the rise in the process's peak


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(chapters: int, at_once: int) -> Cost:
    reports = [long_report(chapters, title=f"Copy {number}") for number in range(at_once)]
    memory, began, cpu = peak_megabytes(), time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(at_once) as pool:
        files = list(pool.map(pdf.render, reports))
    spent = time.perf_counter() - began, time.process_time() - cpu, peak_megabytes() - memory
    return Cost(len(pypdf.PdfReader(BytesIO(files[0])).pages), *spent)


def main() -> None:
    ratios: list[float] = []
    first = None
    for chapters, at_once in CASES:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # a process's peak never falls
            cost = fresh.submit(measure, chapters, at_once).result()
        cpu_each = cost.cpu_seconds / (chapters * at_once)
        first = first or (cpu_each, cost.megabytes)
        ratios += [cpu_each / first[0], cost.megabytes / first[1]]
        print(
            f"{at_once} x {cost.pages:4} pages {cost.seconds:6.2f} s {cost.cpu_seconds:6.2f} s of CPU "
            f"{cost.megabytes:4.0f} MB   CPU a chapter {ratios[-2]:.2f}, memory {ratios[-1]:.2f}"
        )
    sys.exit(max(ratios) > MOST_TIMES)


if __name__ == "__main__":
    main()
