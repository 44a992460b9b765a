"""Asking a job's book a question. The answer is saved and billed like any other."""

from bookgist.books import Book
from bookgist.engine import Context, Graph, Halt, Run, Step
from bookgist.errors import BadInput, Stopped
from bookgist.jobs.endpoints import connect_for
from bookgist.jobs.intake import open_book
from bookgist.jobs.library import Library
from bookgist.jobs.records import Job
from bookgist.models import Endpoint, NoAnswer
from bookgist.steps.ask import Reply, answer, look_up, passages_of
from bookgist.steps.chunk import chosen_units
from bookgist.steps.common.asking import Asker

LONGEST_QUESTION = 500
QUESTIONS = "questions"  # stands where a revision's id would


def book_of(library: Library, job: Job) -> Book:
    return open_book(library, library.book(job.id), job.settings)


def ask_book(library: Library, job: Job, book: Book, question: str, endpoint: Endpoint | None) -> Reply:
    question, options = " ".join(question.split()), job.settings.options
    if not 0 < len(question) <= LONGEST_QUESTION:
        raise BadInput(f"A question has 1 to {LONGEST_QUESTION} characters.")
    passages = passages_of(book, chosen_units(book, options.chapters))
    if endpoint is None:
        return look_up(book, passages, question)
    halt = Halt()
    model = connect_for(library, job, endpoint, halt, lambda _: None)

    def ask(context: Context) -> Reply:
        return answer(Asker(context, model), book, passages, question)

    graph = Graph(
        "bookgist-question", 1, [Step("ask", Reply, ask, recipe={"question": question}, kind="unguarded")]
    )
    with library.writing(job.id):  # one spender at a time, or two could pass the budget together
        run = Run(graph, library.place(job, QUESTIONS), budget=options.budget, halt=halt)
        try:
            run.advance()
        except NoAnswer as failure:
            raise Stopped(f"The model gave no answer. {failure}", "endpoint") from failure
        finally:
            latest = library.latest_run(job.id)
            latest.totals = run.ledger.totals()
            library.save_run(job.id, latest)
    return Reply.model_validate(run.outputs["ask"])
