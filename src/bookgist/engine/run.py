"""One pass over a graph. Starting and resuming are the same pass."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Literal

from pydantic import BaseModel

from bookgist.engine.answers import Answers
from bookgist.engine.checkpoint import Checkpoint, StepRecord
from bookgist.engine.clock import Clock
from bookgist.engine.context import Ahead, Context
from bookgist.engine.continuity import Migration, continued
from bookgist.engine.graph import Graph, Step
from bookgist.engine.guard import Guard, Reference, guard_for, last_recipes, made_by_another_release
from bookgist.engine.halt import Halt
from bookgist.engine.ledger import Budget, Ledger
from bookgist.engine.place import Place
from bookgist.engine.schedule import schedule
from bookgist.engine.tickets import Rejected, Waiting
from bookgist.errors import Stopped
from bookgist.store import StoreError

Outcome = Literal["completed", "incomplete", "paused", "waiting", "rejected"]


class Run:
    def __init__(
        self,
        graph: Graph,
        place: Place,
        *,
        budget: Budget | None = None,
        halt: Halt | None = None,
        workers: int = 8,
        log: Callable[[str], None] = lambda _: None,
        clock: Clock | None = None,
        hand_over: Callable[[Step], int] = lambda _: 0,
        migrations: Mapping[int, Migration] | None = None,
        restart: bool = False,
        keep_gaps: bool = False,
        refresh: bool = False,
        earlier: Place | None = None,
    ) -> None:
        """`hand_over` passes a step its inputs, just before it really runs, and returns the tokens that took.

        `keep_gaps` restores partial outputs too, instead of trying them again.
        `refresh` makes again the outputs that an earlier release made (see `Step.release`).
        `earlier` is the revision that ran last. This one reuses its outputs, and says what has changed.
        """
        self.graph, self.place, self.halt = graph, place, halt or Halt()
        if restart and (data := place.store.get(place.checkpoint)) is not None:
            place.set_aside(place.checkpoint, data)
        saved = None if restart else Checkpoint.load(place)
        self.checkpoint = (
            continued(saved, graph, place, migrations or {}) if saved else _first(graph, place, earlier)
        )
        self.ledger = Ledger(place.store, place.ledger, budget)
        self.answers = Answers(place, self.ledger, self.halt, log)
        self.outputs: dict[str, BaseModel] = {}
        self._workers, self._log, self._clock, self._hand_over = workers, log, clock or Clock(), hand_over
        self._keep_gaps, self._refresh = keep_gaps, refresh
        self._restored: set[str] = set()
        self._took: dict[str, int] = {}  # milliseconds for each step that ran, with its hand-over
        self._earlier_milliseconds = self.checkpoint.milliseconds
        self._saving = threading.Lock()
        self._saved = b""

    @property
    def restored(self) -> list[str]:
        return [step.id for step in self.graph.steps if step.id in self._restored]

    @property
    def ran(self) -> list[str]:
        return [step.id for step in self.graph.steps if step.id in self._took]

    @property
    def progress(self) -> float:
        return self.checkpoint.progress(self.graph)

    @property
    def milliseconds(self) -> int:
        """The time of the longest chain of steps, since steps that need not wait run side by side."""
        ends: dict[str, int] = {}
        for step in self.graph.steps:
            ends[step.id] = max((ends[need] for need in step.needs), default=0) + self._took.get(step.id, 0)
        return max(ends.values())

    def advance(self, *until: str) -> Outcome:
        """Do what is not done, or only what the steps `until` need.

        A step that fails holds up only its dependants; a Stopped halts every step. Either is raised
        once all work in flight has landed.
        """
        enabled = {step.id for step in self.graph.steps if step.enabled}
        wanted = enabled & self.graph.leading_to(*until) if until else enabled
        for name in self.checkpoint.steps.keys() - enabled:
            self.checkpoint.steps[name].status = "skipped"
        failures: list[Exception] = []

        def visit(step: Step, inputs: Mapping[str, Reference], *, work: bool = True) -> Reference | None:
            if (
                step.id in wanted
                and enabled.intersection(step.needs) <= inputs.keys()
                and not self.halt.reason
            ):
                try:
                    return self._visit(
                        step, inputs, partial(self._start_ahead, pool, wanted) if work else None
                    )
                except BaseException as failure:
                    if isinstance(failure, Exception) and not isinstance(failure, Stopped):
                        failures.append(failure)
                    else:
                        self.halt.request(failure)
            return None

        with ThreadPoolExecutor(self._workers) as pool:
            restored: dict[str, Reference] = {}
            for step in self.graph.steps:
                if step.kind == "compute" and (output := visit(step, restored, work=False)):
                    restored[step.id] = output
            schedule(self.graph, visit, restored)
        self.halt.check()
        if failures:
            raise failures[0]
        self.save()
        statuses = {self.checkpoint.steps[name].status for name in wanted}
        if statuses & {"rejected", "waiting"}:
            return "rejected" if "rejected" in statuses else "waiting"
        if wanted != enabled:
            return "paused"
        return "incomplete" if "partial" in statuses else "completed"

    def save(self) -> None:
        """Write the checkpoint if it has changed. Call it from another thread to keep progress current."""
        with self._saving:
            self.checkpoint.milliseconds = self._earlier_milliseconds + self.milliseconds
            data = self.checkpoint.model_dump_json(indent=1).encode()
            if data != self._saved:
                self.place.store.put(self.place.checkpoint, data)
                self._saved = data

    def _start_ahead(
        self, pool: Executor, wanted: set[str], name: str, work: Callable[[Context], None]
    ) -> None:
        step = next(step for step in self.graph.steps if step.id == name)
        record = self.checkpoint.steps[name].model_copy()  # The step reports its progress when it runs.

        def run() -> None:
            try:
                self.halt.check()
                work(Context(step, record, self.answers, self.halt, self._workers))
            except BaseException as failure:  # The step meets any ordinary failure again, and reports it.
                if isinstance(failure, Stopped) or not isinstance(failure, Exception):
                    self.halt.request(failure)

        if name in wanted and (self._refresh or not made_by_another_release(step, record.recipe)):
            pool.submit(run)

    def _visit(self, step: Step, inputs: Mapping[str, Reference], ahead: Ahead | None) -> Reference | None:
        """Without `ahead`, it only restores a saved output."""
        record = self.checkpoint.steps[step.id]
        guard = guard_for(
            self.place, step, inputs, record.recipe, refresh=self._refresh, keep_gaps=self._keep_gaps
        )
        given = [self.outputs.get(need) for need in step.needs]
        output: Reference | None
        if saved := guard.fresh_but_for_gaps if self._keep_gaps else guard.fresh:
            for name, use in saved.envelope.uses.items():
                self.answers.count(name, use.usage)
            output = self._restore(step, saved.value, guard.reference(saved.value))
            record.status = "partial" if saved.envelope.partial else "succeeded"
        elif ahead is None:
            return None
        elif step.look and (value := step.look(*given)):
            output = self._restore(step, value, guard.save(value, {}, partial=False))
        else:
            reason = guard.why_stale(record.recipe)
            self._log(f"{step.id}: started ({reason})" if reason else f"{step.id}: started")
            output = self._work(step, record, guard, given, ahead)
            self._log(f"{step.id}: {record.status}")
        if output:
            record.output, record.recipe = output.key, guard.recipe
        self.save()
        return output

    def _restore(self, step: Step, value: BaseModel, output: Reference) -> Reference:
        self._restored.add(step.id)
        self.outputs[step.id] = value
        self.checkpoint.steps[step.id].status = "succeeded"
        self._log(f"{step.id}: restored")
        return output

    def _work(
        self, step: Step, record: StepRecord, guard: Guard, given: list[BaseModel | None], ahead: Ahead
    ) -> Reference | None:
        # Looking at a ticket again is no new attempt.
        record.attempts = 1 if step.kind == "human" else record.attempts + 1
        for later in self.graph.steps:
            if later.enabled and step.id in self.graph.leading_to(later.id):
                self.checkpoint.steps[later.id].reset()
        record.status, self._took[step.id] = "running", 0
        context = Context(step, record, self.answers, self.halt, self._workers, ahead)
        began = handed = self._clock.milliseconds()
        try:
            try:
                if step.needs:
                    record.hand_over_tokens += self._hand_over(step)
                    handed = self._clock.milliseconds()
                self.save()
                value = self.outputs[step.id] = step.run(context, *given)
                output = guard.save(value, context.uses, context.partial)
            finally:
                ended = self._clock.milliseconds()
                record.hand_over_milliseconds += handed - began
                record.milliseconds += ended - handed
                self._took[step.id] = ended - began
        except (Waiting, Rejected) as verdict:
            record.status = "waiting" if isinstance(verdict, Waiting) else "rejected"
            return None
        except Exception:
            record.status = "failed"
            with suppress(StoreError):  # the first failure is the one to report
                self.save()
            raise
        record.status = "partial" if context.partial else "succeeded"
        return output


def _first(graph: Graph, place: Place, earlier: Place | None) -> Checkpoint:
    checkpoint, recipes = Checkpoint.new(graph, place), last_recipes(place, earlier)
    for name, record in checkpoint.steps.items():
        record.recipe = recipes.get(name, {})
    return checkpoint
