"""Showing a run as it goes: a bar on a terminal, and an occasional line in a log."""

import sys
from typing import Self

from bookgist.cli.terminal import cost, counted, print_err, printable
from bookgist.jobs import Batch, Status


class Display:
    def __init__(self, batch: Batch | None = None) -> None:
        """With a `batch`, the bar stands for all its books."""
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        self._batch, self._latest = batch, dict[str, Status]()
        self._bar = Progress(
            BarColumn(bar_width=24),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
            disable=not sys.stderr.isatty(),
        )
        self._task = self._bar.add_task("", total=1.0)
        self._logged: object = None

    def __enter__(self) -> Self:
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def update(self, status: Status) -> None:
        if batch := self._batch:
            self._latest[status.job] = status
            books = [each for job, each in self._latest.items() if job not in batch.results]
            done, message = len(batch.results), next((each.message for each in books if each.message), None)
            line = " · ".join(filter(None, [f"{done} of {counted(len(batch.jobs), 'book')}", message]))
            return self._show((done + sum(each.progress for each in books)) / len(batch.jobs), line, message)
        running = [step for step in status.steps if step.status == "running"]
        doing = ", ".join(
            f"{step.name} {step.done}/{step.total}" if step.total else step.name for step in running
        )
        line = " · ".join(
            filter(None, [doing, cost(status.usage) if status.usage.calls else "", status.message])
        )
        is_news = running or (status.status == "running" and status.message)
        return self._show(
            status.progress, line, (int(status.progress * 20), status.message) if is_news else None
        )

    def _show(self, progress: float, line: str, news: object) -> None:
        """Update the bar. A log gets the line only when `news` is something, and has changed."""
        self._bar.update(self._task, completed=progress, description=printable(line))
        if self._bar.disable and news and news != self._logged:
            self._logged = news
            print_err(f"{progress:4.0%} {line}")


def scan_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(
            f"\rOCR: page {done} of {total}", end="\n" if done == total else "", file=sys.stderr, flush=True
        )
    elif done == total or done % 10 == 0:
        print_err(f"OCR: page {done} of {total}")
