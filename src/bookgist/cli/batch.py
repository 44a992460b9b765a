"""`bookgist summarize` on many books. Each is a job of its own, and only small records stay in memory."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn
from weakref import WeakSet

import typer

from bookgist.books import load_file
from bookgist.cli import following
from bookgist.cli.gathering import gather, report_folders
from bookgist.cli.inspect import describe_estimate
from bookgist.cli.progress import Display
from bookgist.cli.terminal import cost, counted, say, show_json
from bookgist.cli.wishes import Wishes, name_of, usable_folder
from bookgist.engine import Halt, Usage
from bookgist.errors import BadInput, Stopped, as_stop
from bookgist.jobs.advance import Request, advance, cancel
from bookgist.jobs.intake import keep_book
from bookgist.jobs.library import Library, job_id
from bookgist.jobs.pipeline import estimate
from bookgist.jobs.records import Job, LatestRun
from bookgist.jobs.status import Status, describe
from bookgist.steps.estimate import Estimate
from bookgist.store import StoreError

_AT_ONCE = 4  # books, so that one's reading fills the gaps in another's merging
_WORST_LAST = (0, 4, 5, 2, 3)
_WAY_ON = "Everything so far is kept. To go on, run the same command again."


@dataclass
class _Item:
    path: Path
    job: Job | None = None
    found: Status | None = None
    refusal: str | None = None
    files: list[Path] = field(default_factory=list)

    @property
    def state(self) -> str:
        return self.found.status if self.found else "refused"

    @property
    def exit_code(self) -> int:
        return following.exit_code(self.state) if self.found else BadInput.exit_code

    def as_json(self) -> dict[str, object]:
        about = {"job": None, "status": self.state, "message": self.refusal}
        if self.found:
            about = self.found.model_dump(mode="json", exclude={"steps", "events"})
        return {"file": str(self.path), **about, "files": list(map(str, self.files))}


def summarize_many(
    library: Library, paths: list[Path], wishes: Wishes, out: Path | None, as_json: bool
) -> NoReturn:
    if wishes.settings.options.slug:
        raise BadInput("--slug names one post, so it takes one book.")
    parent = Path(usable_folder(out or Path()))
    items = _take_in(library, gather(library, paths), wishes)
    books = [(item, item.job) for item in items if item.job]
    folders = report_folders(library, parent, [job for _, job in books])
    for (_, job), folder in zip(books, folders, strict=True):
        job.settings = job.settings.model_copy(update={"out": str(folder)})
    try:
        with Display() as display:
            batch = _Batch(library, books, wishes, display)
            following.interruptibly(library, batch.halt, batch.run, _WAY_ON)
    except following.Abandoned as abandoned:
        abandoned.exit()

    states = [item.state for item in items]
    tally = ", ".join(f"{states.count(state)} {state}" for state in dict.fromkeys(states))
    usage = sum((item.found.usage for item in items if item.found), Usage())
    say(f"{tally}." + (f" In all: {counted(usage.calls, 'call')}, {cost(usage)}." if usage.calls else ""))
    worst = max((item.exit_code for item in items), key=_WORST_LAST.index)
    if worst == Stopped.exit_code:
        say(_WAY_ON)
    if as_json:
        show_json([item.as_json() for item in items])
    else:
        following.show_files([file for item in items for file in item.files])
    raise typer.Exit(worst)


def _take_in(library: Library, paths: list[Path], wishes: Wishes) -> list[_Item]:
    """Read every book into the store, one at a time, and say what they will cost together."""
    items: list[_Item] = []
    first: dict[str, Path] = {}
    estimates: list[Estimate] = []
    for path in paths:
        item = _Item(path)
        try:
            if (id := job_id(data := load_file(path))) in first:
                say(f"{path} is the same book as {first[id]}.")
                continue
            job, book = wishes.job_for(library, name_of(path), data)
            estimates.append(
                estimate(
                    library.place(job),
                    job.settings,
                    book,
                    wishes.endpoint,
                    window=None,
                    earlier=None,
                    refresh=False,
                )
            )
            keep_book(library, data, job.settings, book)
            if library.job(id) is None:  # so that `list` and `delete` know of the book, even if it never runs
                library.save(job)
            item.job, first[id] = job, path
            say(f"{path}: job {id}." + "".join(f" Warning: {warning}" for warning in book.warnings))
        except StoreError:  # no fault of this book's
            raise
        except Exception as failure:
            item.refusal = str(as_stop(failure))
            say(item.refusal if str(path) in item.refusal else f"{path}: {item.refusal}")
        items.append(item)
    if estimates:
        total = sum(estimates[1:], estimates[0])
        say(f"{counted(len(estimates), 'book')}, {describe_estimate(total, wishes.settings.writer)}")
    return items


class _Halts(Halt):
    """Stops every book, whereas a book's own halt stops only that one."""

    def __init__(self) -> None:
        super().__init__()
        self._each: WeakSet[Halt] = WeakSet()
        self._joining = threading.Lock()

    def new(self) -> Halt:
        with self._joining:
            self.check()
            self._each.add(halt := Halt())
        return halt

    def request(self, reason: BaseException, grace: float = math.inf) -> None:
        with self._joining:
            super().request(reason, grace)
            for halt in self._each:
                halt.request(reason, grace)


class _Batch:
    def __init__(
        self, library: Library, books: list[tuple[_Item, Job]], wishes: Wishes, display: Display
    ) -> None:
        self._library, self._books, self._wishes, self._display = library, books, wishes, display
        self._progress = dict.fromkeys((job.id for _, job in books), 0.0)
        self._ended: list[str] = []
        self.halt = _Halts()
        for item, job in books:
            item.found = describe(job, LatestRun(), None)

    def run(self) -> None:
        library, wishes = self._library, self._wishes
        books = [each for each in self._books if self._submit(*each)] if library.workers else self._books
        # --concurrency bounds one job, and the offline engine is bound by the processor.
        side_by_side = library.workers or (wishes.endpoint and not wishes.settings.options.concurrency)
        with ThreadPoolExecutor(_AT_ONCE if side_by_side else 1) as pool:
            pending = {pool.submit(self._see_through, *each) for each in books}
            while pending and not self.halt.reason:
                pending = wait(pending, 0.1).not_done
            if library.workers and self.halt.reason:
                # The queue is emptied first, or each worker that came free would start on another book.
                list(ThreadPoolExecutor(16).map(self._cancel, [job for _, job in reversed(books)]))

    def _submit(self, item: _Item, job: Job) -> bool:
        """All are queued before any is followed, so that the batch outlives this machine."""
        if self.halt.reason or not self._library.workers:
            return False
        try:
            self._library.workers.start(job, self._wishes.order)
        except Stopped as stop:
            self._end(item, following.stopped_status(self._library, job, stop))
            return False
        return True

    def _cancel(self, job: Job) -> None:
        with suppress(Stopped):
            if job.id not in self._ended:
                cancel(self._library, job)

    def _see_through(self, item: _Item, job: Job) -> None:
        library, wishes = self._library, self._wishes
        if self.halt.reason and not library.workers:
            return
        try:
            if library.workers:
                found = following.await_workers(library, job, Request(halt=self.halt, watch=self._watch))
            else:
                request = Request(wishes.order, wishes.endpoint, halt=self.halt.new(), watch=self._watch)
                found = advance(library, job, request)
            item.files = following.fetch_report(library, job, found, Path(job.settings.out or ""))
        except Exception as failure:
            found = following.stopped_status(library, job, as_stop(failure))
        self._end(item, found)

    def _watch(self, found: Status) -> None:
        self._progress[found.job] = found.progress
        count = len(self._books)
        line = " · ".join(filter(None, [f"{len(self._ended)} of {counted(count, 'book')}", found.message]))
        self._display.show(sum(self._progress.values()) / count, line, found.message)

    def _end(self, item: _Item, found: Status) -> None:
        item.found = found.model_copy(update={"steps": [], "events": []})
        self._progress[found.job] = 1.0
        self._ended.append(found.job)
        count = f"[{len(self._ended)}/{len(self._books)}]"
        say(f"{count} {item.path}: {found.status}. {found.message or ''}".strip())
