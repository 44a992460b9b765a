"""Running several jobs under one total limit. One book is a batch of one."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from bookgist.errors import Cause, Stopped, as_stop
from bookgist.jobs.lifecycle import CANCELLED, TOTAL_REACHED
from bookgist.jobs.settings import DEFAULT_LIMIT, BadOption, OverLimit, RunOptions
from bookgist.jobs.status import Status
from bookgist.steps.estimate import Estimate

if TYPE_CHECKING:
    from bookgist.jobs.job import Job

_AT_ONCE = 4  # books, so that one's reading fills the pauses in another's merging
_POLL_EVERY = 0.4  # seconds
# How many books in a row must stop for a cause before the others are stopped too. A single book may
# fail at the endpoint for reasons of its own, such as a content filter.
_STOPS_ALL = {Cause.KEY: 1, Cause.QUOTA: 1, Cause.STORE: 1, Cause.ENDPOINT: 2}


class Batch:
    """The total bounds what the jobs cost over all their runs.

    Each job is given a share of it as a ceiling, so the total also holds where workers run the jobs.
    What a job leaves unspent goes to the others in a further round.
    """

    def __init__(self, jobs: Sequence["Job"], max_total: float | None, remote: bool, **options: Any) -> None:
        if max_total is not None and not 0 <= max_total <= 1e6:
            raise BadOption("max_total: give dollars, from 0 to 1,000,000.")
        self._given, self.jobs = list(jobs), list({job.id: job for job in jobs}.values())  # Copies run once.
        self.max_total, self._remote, self.options = max_total, remote, RunOptions.of(options)
        self.results: dict[str, Status] = {}
        self._running: list[Job] = []
        self._stop: Stopped | None = None
        self._now = False

    def estimate(self) -> Estimate:
        nothing = Estimate(chunks=0, saved_chunks=0, calls=0, input_tokens=0, output_tokens=0, cost_micros=0)
        return sum((job.estimate(self.options.refresh) for job in self.jobs), nothing)

    def over_limit(self) -> OverLimit | None:
        """Return the refusal that an estimate past a default limit earns."""
        if len(self.jobs) == 1:
            return self.jobs[0].over_limit(self.options.refresh)
        # An offline job has no price, and must not hide the others'.
        priced = [job.estimate(self.options.refresh) for job in self.jobs] if self.max_total is None else []
        if expected := sum(each.cost_micros or 0 for each in priced):
            total = expected + sum(job.spent_micros() for job in self.jobs)
            if total > DEFAULT_LIMIT * 1e6:
                return OverLimit(total, DEFAULT_LIMIT, "max_total", any(e.price_assumed for e in priced))
        return None

    def cancel(self, now: bool = False) -> None:
        """Start no more jobs, and cancel those that run. Any thread may call it."""
        self._stop, self._now = self._stop or CANCELLED, self._now or now

        def cancel(job: "Job") -> None:
            with suppress(Stopped):
                job.cancel(self._now)

        # The queue is emptied from its end, or each worker that came free would start on another book.
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(cancel, self._running[::-1]))

    def run(
        self,
        on_progress: Callable[[Status], None] | None = None,
        on_end: Callable[["Job", Status], None] = lambda *_: None,
    ) -> list[Status]:
        """Run every job, and return their statuses in order. Ctrl-C acts as it does in `Job.run`."""
        self._on_progress, self._on_end, slack = on_progress, on_end, 1
        if len(self.jobs) > 1:
            self._stop = self._stop or self.over_limit()
        try:
            while (todo := [job for job in self.jobs if job.id not in self.results]) and not self._stop:
                ceilings, all_to_first = self._ceilings(todo, slack := slack * 2)
                self._run_round(ceilings)
                if all_to_first and todo[0].id not in self.results:
                    self._stop = self._stop or TOTAL_REACHED
        except BaseException:  # This is Ctrl-C, or a callback's failure.
            try:
                self.cancel()
                for job in self._running:
                    job.wait()
            except KeyboardInterrupt:
                self.cancel(now=True)
            raise
        for job in todo:
            self._end(job, job.refused(self._stop or TOTAL_REACHED))
        return [self.results[job.id] for job in self._given]

    def _ceilings(self, todo: list["Job"], slack: int) -> tuple[dict["Job", int | None], bool]:
        """Share out what is left, in order, at `slack` times each estimate or more.

        Also return whether the first job got all of it, in which case no later round can give it more.
        """
        total = self.max_total if self.max_total is not None or len(self.jobs) == 1 else DEFAULT_LIMIT
        if total is None:
            return dict.fromkeys(todo), True
        spent = {job: job.spent_micros() for job in self.jobs}
        left = whole = max(0, round(total * 1e6) - sum(spent.values()))
        costs = {job: job.estimate(self.options.refresh).cost_micros for job in todo}
        factor = max(slack, left / sum(cost or 1 for cost in costs.values()))
        ceilings: dict[Job, int | None] = {}
        for job, cost in costs.items():
            share = min(left, int((cost or 1) * factor))
            if share or not cost or job is todo[0]:
                ceilings[job], left = spent[job] + share, left - share
        return ceilings, ceilings[todo[0]] == spent[todo[0]] + whole

    def _run_round(self, ceilings: dict["Job", int | None]) -> None:
        # `concurrency` bounds one job, and the offline engine is bound by the processor. A cluster
        # gets every job at once, so that the batch outlives this machine.
        settings, waiting = self.jobs[0].record.settings, deque(ceilings)
        at_once = _AT_ONCE if settings.writer and not settings.options.concurrency else 1
        while self._running or (waiting and not self._stop):
            if waiting and not self._stop and (self._remote or len(self._running) < at_once):
                self._start(job := waiting.popleft(), ceilings[job])
            else:
                for job in (followed := self._running[:_AT_ONCE]):
                    self._follow(job, _POLL_EVERY / len(followed))

    def _start(self, job: "Job", ceiling: int | None) -> None:
        options = self.options.model_copy(update={"ceiling_micros": ceiling})
        try:
            prepared = job.prepare(options)
            if self._stop:  # Preparing may take minutes. A job that was cancelled meanwhile is not changed.
                return None
            job.submit(prepared, options)
        except Exception as failure:
            return self._end(job, self._failed(job, failure))
        self._running.append(job)
        return self.cancel() if self._stop else self._follow(job, 0)

    def _follow(self, job: "Job", seconds: float) -> None:
        try:
            found = job.wait(seconds=seconds)
        except Exception as failure:
            self._running.remove(job)
            return self._end(job, self._failed(job, failure))
        if found.status == "running":
            return self._on_progress(found) if self._on_progress else None
        self._running.remove(job)
        if found.cause == Cause.CANCELLED and self._stop and self._stop is not CANCELLED:
            found = job.refused(self._stop)
        return None if found.cause == Cause.TOTAL else self._end(job, found)

    def _failed(self, job: "Job", failure: Exception) -> Status:
        if len(self.jobs) == 1 and not isinstance(failure, Stopped):
            raise failure
        return job.refused(as_stop(failure))

    def _end(self, job: "Job", found: Status) -> None:
        self.results[job.id] = found
        self._on_end(job, found)
        for cause, count in _STOPS_ALL.items():
            if not self._stop and [each.cause for each in self.results.values()][-count:] == [cause] * count:
                self._stop = Stopped(f"Stopped with the other books. {found.message}", cause)
                self.cancel()
