"""Tell what kind of book this is, and its subjects. The kind tunes the writing steps."""

import re

from pydantic import BaseModel

from bookgist.books import Book, Unit
from bookgist.models.question import NoAnswer, Question
from bookgist.report.content import Kind
from bookgist.steps.chunk import CHUNK
from bookgist.steps.common.asking import Asker
from bookgist.steps.common.picking import spread
from bookgist.steps.common.prompts import at_most, instructions
from bookgist.steps.common.sizing import expected_call
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.results import Chunk, Chunks, Classification
from bookgist.steps.step import Inputs

TASK = """From a book's title, some chapter titles and some excerpts, give its kind and a few subjects.
"technical" is a manual, a textbook or a scientific work; "fiction" includes plays and poems.
Each subject is one to three words."""
_SUBJECT = re.compile(r"\w[^<>{}\[\]\n]{0,35}")  # they become a post's tags


class Verdict(BaseModel):
    kind: Kind
    subjects: list[str] = at_most(5)


def _classify(asker: Asker, inputs: Inputs) -> Classification:
    for question in _questions(inputs[EXTRACT], inputs[CHUNK]):
        try:
            verdict = asker.ask(question)
        except NoAnswer:
            continue
        subjects = dict.fromkeys(filter(_SUBJECT.fullmatch, map(str.strip, verdict.subjects)))
        return Classification(kind=verdict.kind, subjects=list(subjects)[:5])
    return Classification(kind="nonfiction", subjects=[])  # its prompts suit any book


def _questions(book: Book, chunks: Chunks) -> list[Question[Verdict]]:
    """The question, and one without excerpts for a model that refuses those."""
    titles = list(dict.fromkeys(book.units[chunk.chapter].title[:50] for chunk in chunks.chunks))
    outline = f"Title: {book.title[:200]}\nChapters: {'; '.join(spread(titles, 10))}"
    excerpts = [f"Excerpt: {chunk.text(book)[:300]}" for chunk in spread(chunks.chunks, 3)]
    return [
        Question(instructions(TASK, book.language), material, Verdict, 100, urgent=True)
        for material in ("\n\n".join([outline, *excerpts]), outline)
    ]


def _prompts() -> list[Question[Verdict]]:
    unit = Unit(title="A chapter", text="Its text.")
    book = Book(title="A book", language="en", format="txt", units=[unit])
    return _questions(book, Chunks(chunks=[Chunk(chapter=0, start=0, end=len(unit.text))]))


CLASSIFY = ModelStep(
    id="classify",
    output=Classification,
    needs=(EXTRACT, CHUNK),
    weight=1,
    write=_classify,
    offline=lambda engine, _: engine.classify(),
    prompts=_prompts,
    estimate=lambda sizes: [expected_call(_questions(sizes.book, sizes.chunks)[0])],
)
