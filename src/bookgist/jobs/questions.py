"""Asking a job's book a question. It is billed to the job, and takes no lock while a call is out."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from bookgist.engine import Budget, Context, Halt, Ledger, Place, Step
from bookgist.engine.answers import Answers
from bookgist.engine.checkpoint import StepRecord
from bookgist.errors import BadInput, Cause, Stopped
from bookgist.jobs import lifecycle, paths
from bookgist.jobs.cleanup import delete_job
from bookgist.jobs.reading_place import checked_chapter
from bookgist.jobs.records import JobRecord
from bookgist.jobs.runner import Busy, Runner
from bookgist.jobs.search_index import SearchIndex
from bookgist.jobs.storage import NoReport
from bookgist.models import Endpoint, NoAnswer
from bookgist.report.content import Report
from bookgist.steps.ask import Reply
from bookgist.steps.ask_book import OpenBook
from bookgist.steps.chunk import chosen_units
from bookgist.steps.common.asking import Asker
from bookgist.steps.graph import cannot_run
from bookgist.steps.so_far import Knowledge, saved_knowledge
from bookgist.store import StoreError

if TYPE_CHECKING:
    from bookgist.jobs.conversations import Turn
    from bookgist.jobs.job import Job

LONGEST_QUESTION = 500

_STEP = Step("ask", Reply, cannot_run)  # It only names the answers and their cost records.
_LOOK_EVERY = 0.25  # seconds, for a cancellation


def checked_question(question: str) -> str:
    question = " ".join(question.split())
    if not 0 < len(question) <= LONGEST_QUESTION:
        raise BadInput(f"A question has 1 to {LONGEST_QUESTION} characters.")
    return question


def ask_book(
    runner: Runner, job: "Job", turn: "Turn", history: Sequence[Reply], cancelled: Callable[[], bool]
) -> Reply:
    record, book, storage, revision = job.record, job.book(turn.revision), runner.storage, turn.revision
    settings = (storage.revisions(job.id).get(revision) if revision else None) or record.settings

    def load() -> tuple[Report | None, Knowledge]:
        known = saved_knowledge(storage.place(record, revision))
        try:
            return storage.report(record, revision), known
        except NoReport:
            return None, known

    opened = OpenBook(
        book,
        chosen_units(book, settings.options.chapters),
        None if turn.up_to is None else checked_chapter(book, turn.up_to),
        partial(SearchIndex(runner).search_book, record, book),
        load,
    )
    if turn.offline or not (endpoint := runner.environment.endpoint_of(record.settings.writer)):
        return opened.look_up(turn.question, history)
    with billed_asker(runner, record, endpoint, job.limit(), cancelled) as asker:
        return opened.answer(asker, turn.question, history)


@contextmanager
def billed_asker(
    runner: Runner,
    record: JobRecord,
    endpoint: Endpoint,
    limit: float,
    cancelled: Callable[[], bool] = lambda: False,
) -> Iterator[Asker]:
    """Yield an asker that spends from the job's `limit`, in dollars, beside any run or other question."""
    storage, halt = runner.storage, Halt()
    place = storage.place(record)
    ledger = Ledger(place.store, place.ledger, Budget(round(limit * 1e6)), guest=True)
    context = Context(
        _STEP, StepRecord(key=""), Answers(place, ledger, halt, lambda _: None), halt, workers=1
    )
    try:
        with _halting_when(cancelled, halt):
            yield Asker(context, lifecycle.connect_model(storage, record, endpoint, halt))
    except NoAnswer as failure:
        raise Stopped(f"The model gave no answer. {failure}", Cause.ENDPOINT) from failure
    finally:
        _record_cost(runner, place, ledger)


@contextmanager
def _halting_when(cancelled: Callable[[], bool], halt: Halt) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        while not done.is_set():
            with suppress(StoreError):  # The question itself reports a store that fails.
                if cancelled():
                    halt.cancel(0)
            done.wait(_LOOK_EVERY)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _record_cost(runner: Runner, place: Place, ledger: Ledger) -> None:
    """Bring the job's totals up to date. A run that holds the lock does that itself."""
    with suppress(Busy):
        with runner.lock(place.job, patience=0.5):
            if runner.storage.store.get(paths.record(place.job)) is not None:
                lifecycle.record_totals(runner.storage, place.job, ledger.totals())
                return
        delete_job(runner, place.job)  # It was deleted meanwhile, so what this question wrote must go too.
