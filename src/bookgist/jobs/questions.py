"""Asking a job's book a question. The answer is saved and billed like any other."""

from bookgist.books import Book
from bookgist.engine import Budget, Context, Graph, Halt, Run, Step
from bookgist.errors import BadInput, Cause, Stopped
from bookgist.jobs import lifecycle, paths
from bookgist.jobs.records import JobRecord
from bookgist.jobs.runner import Runner
from bookgist.models import Endpoint, NoAnswer
from bookgist.steps.ask import Reply, answer, look_up, passages_of
from bookgist.steps.chunk import chosen_units
from bookgist.steps.common.asking import Asker

LONGEST_QUESTION = 500


def ask_book(
    runner: Runner,
    record: JobRecord,
    book: Book,
    choice: str | None,
    question: str,
    endpoint: Endpoint | None,
) -> Reply:
    question, options, storage = " ".join(question.split()), record.settings.options, runner.storage
    if not 0 < len(question) <= LONGEST_QUESTION:
        raise BadInput(f"A question has 1 to {LONGEST_QUESTION} characters.")
    passages = passages_of(book, chosen_units(book, choice))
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
