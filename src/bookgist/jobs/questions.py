"""Asking a job's book a question. The answer is saved and billed like any other."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from bookgist.engine import Budget, Context, Graph, Halt, Run, Step
from bookgist.errors import BadInput, Cause, Stopped
from bookgist.jobs import lifecycle, paths
from bookgist.jobs.runner import Runner
from bookgist.models import NoAnswer
from bookgist.steps.ask import Reply, answer, look_up, passages_of
from bookgist.steps.chunk import chosen_units
from bookgist.steps.common.asking import Asker

if TYPE_CHECKING:
    from bookgist.jobs.conversations import Turn
    from bookgist.jobs.job import Job

LONGEST_QUESTION = 500


def checked_question(question: str) -> str:
    question = " ".join(question.split())
    if not 0 < len(question) <= LONGEST_QUESTION:
        raise BadInput(f"A question has 1 to {LONGEST_QUESTION} characters.")
    return question


def ask_book(
    runner: Runner, job: "Job", turn: "Turn", history: Sequence[Reply], cancelled: Callable[[], bool]
) -> Reply:
    record, book, storage, question = job.record, job.book(turn.revision), runner.storage, turn.question
    options = record.settings.options
    settings = (storage.revisions(job.id).get(turn.revision) if turn.revision else None) or record.settings
    endpoint = None if turn.offline else runner.environment.endpoint_of(record.settings.writer)
    units = chosen_units(book, settings.options.chapters)
    passages = passages_of(book, [unit for unit in units if turn.up_to is None or unit <= turn.up_to])
    if endpoint is None:
        return look_up(book, passages, question)
    model = lifecycle.connect_model(storage, record, endpoint, halt := Halt())

    def ask(context: Context) -> Reply:
        return answer(Asker(context, model), book, passages, question)

    step = Step("ask", Reply, ask, recipe={"question": question}, kind="unguarded")
    with runner.lock(record.id):  # Two spenders could pass the budget together.
        place, budget = storage.place(record, paths.QUESTIONS), Budget(round(options.max_cost * 1e6))
        run = Run(Graph("bookgist-question", 1, [step]), place, budget=budget, halt=halt)
        try:
            run.advance()
        except NoAnswer as failure:
            raise Stopped(f"The model gave no answer. {failure}", Cause.ENDPOINT) from failure
        finally:
            lifecycle.record_totals(storage, record.id, run.ledger.totals())
    return Reply.model_validate(run.outputs["ask"])
