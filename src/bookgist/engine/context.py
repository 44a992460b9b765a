"""What a running step can do: buy an answer once, work in parallel, and report progress."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, cast

from bookgist.engine.answers import Answers, answer_name
from bookgist.engine.artifact import Use, Value
from bookgist.engine.checkpoint import StepRecord
from bookgist.engine.graph import Step
from bookgist.engine.halt import Halt
from bookgist.engine.ledger import Tab

Item = TypeVar("Item")
Made = TypeVar("Made")
Ahead = Callable[[str, Callable[["Context"], None]], None]


class Context:
    def __init__(
        self,
        step: Step,
        record: StepRecord,
        answers: Answers,
        halt: Halt,
        workers: int,
        ahead: Ahead = lambda *_: None,
    ) -> None:
        """`ahead(step, work)` does `work` in the background, with the context of that later step.

        It is for buying answers that the step will ask for, and does nothing if the step will not run.
        """
        self.ahead = ahead
        self._step, self._record, self._answers, self._workers = step, record, answers, workers
        self._lock = threading.Lock()
        self.halt = halt
        self.uses: dict[str, Use] = {}
        self.partial = False  # set it to hand the output on, yet have the next run try again

    def once(
        self,
        request: object,
        schema: type[Value],
        buy: Callable[[Tab], Value],
        shared_with: str | None = None,
    ) -> Value:
        """The saved answer to this request (any JSON value), or else `buy`'s, saved before it is returned.

        The request must hold everything that shapes the answer, and nothing of job or position.
        Each step has its own answers, unless they are `shared_with` another step, given by its id.
        """
        name = answer_name(shared_with or self._step.id, request)
        value, self.uses[name] = self._answers.once(self._step.id, name, schema, buy)
        return value

    def saved(self, request: object, schema: type[Value], shared_with: str | None = None) -> Value | None:
        """The answer that `once` has saved for this request, if any."""
        name = answer_name(shared_with or self._step.id, request)
        if (found := self._answers.find(name, schema)) is None:
            return None
        value, self.uses[name] = found
        return value

    @property
    def authors(self) -> set[str]:
        """The `Tab.author` of every answer used so far, whether it was bought or found."""
        return {use.author for use in self.uses.values() if use.author}

    def map(self, work: Callable[[Item], Made], items: Sequence[Item]) -> list[Made]:
        """In parallel and in order. After a failure nothing more starts, and what has started finishes."""
        failures: list[BaseException] = []

        def attempt(item: Item) -> Made | None:
            try:
                self.halt.check()
                return None if failures else work(item)
            except BaseException as failure:
                failures.append(failure)
                return None

        if len(items) > 1:
            with ThreadPoolExecutor(self._workers) as pool:
                made = list(pool.map(attempt, items))
        else:
            made = [attempt(item) for item in items]
        if failures:
            raise failures[0]
        return cast(list[Made], made)

    def progress(self, done: int, total: int) -> None:
        """Raises if the run has been stopped, so a long loop that reports also stops promptly."""
        self._record.done, self._record.total = done, total
        self.halt.check()

    def tick(self, done: int = 1, more: int = 0) -> None:
        """From any thread: items done, and items that have been added to the total."""
        with self._lock:
            self._record.done += done
            self._record.total += more
