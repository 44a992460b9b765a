"""Answer a reader's question from the passages that match it, or say that the book does not."""

from operator import methodcaller

from pydantic import BaseModel, Field

from bookgist.books import Book, split_text
from bookgist.models.question import Question, TooLong
from bookgist.report.content import Evidence, Statement
from bookgist.steps.common.asking import Asker
from bookgist.steps.common.evidence import Locator
from bookgist.steps.common.prompts import GROUND_RULES, at_most, instructions, numbered
from bookgist.steps.results import Chunk
from bookgist.text.search import best_passages

SEARCH = """The user message is a question about a book. Do not answer it.
Give the words, names and synonyms that the book is likely to use where it answers it."""
ANSWER = """Answer this question from the numbered passages of a book, in the same language:
{question}
In "quotes", copy exactly the sentences that bear the answer out.
If the passages do not answer it, set "answered" to false and do not guess."""

_PASSAGE_TOKENS = 250
_FOR_A_MODEL, _FOR_A_READER = 12, 3


class SearchWords(BaseModel):
    words: list[str] = at_most(12)


class Finding(BaseModel):
    quotes: list[str] = at_most(4)
    answered: bool
    answer: str = ""


class Searched(BaseModel):
    """Where an answer was looked for. Not finding it there does not show that the book is silent."""

    chapters: list[int] = Field(default=[], description="Those whose text was searched.")
    words: list[str] = Field(default=[], description="What it was searched for.")
    passages: int = Field(default=0, description="How many the model read.")
    summaries: int = Field(default=0, description="How many chapters' summaries the model read.")


class Reply(BaseModel):
    """With no `answer`, the evidence is the best passages (offline), or else nothing was found."""

    question: str
    answer: str | None = None
    sentences: list[Statement] = Field(default=[], description="The answer, each sentence with its evidence.")
    evidence: list[Evidence] = []
    searched: Searched = Searched()


def passages_of(book: Book, units: list[int]) -> list[Chunk]:
    return [
        Chunk(chapter=index, start=start, end=end)
        for index in units
        for start, end in split_text(book.units[index].text, _PASSAGE_TOKENS)
    ]


def look_up(book: Book, passages: list[Chunk], question: str) -> Reply:
    best = _best(book, passages, question, _FOR_A_READER)
    return Reply(question=question, evidence=[Locator(book, passage).whole() for passage in best])


def answer(asker: Asker, book: Book, passages: list[Chunk], question: str) -> Reply:
    # A search finds words, and the question may use others, or another language.
    words = asker.ask(Question(instructions(SEARCH, book.language), question, SearchWords, 100)).words
    best = _best(book, passages, " ".join([question, *words]), _FOR_A_MODEL)
    task = f"{ANSWER.format(question=question)}\n{GROUND_RULES}"
    while best:
        in_order = sorted(best, key=lambda passage: (passage.chapter, passage.start))
        try:
            finding = asker.ask(Question(task, numbered([p.text(book) for p in in_order]), Finding, 400))
        except TooLong:
            if len(best) == 1:
                raise
            best = best[: len(best) * 2 // 3]
            continue
        if not (finding.answered and finding.answer.strip()):
            break
        finders = [Locator(book, passage) for passage in best]
        spans = [max(finders, key=methodcaller("likeness", quote)).quote(quote) for quote in finding.quotes]
        evidence = list(dict.fromkeys(span for found in spans for span in found))
        return Reply(question=question, answer=finding.answer.strip(), evidence=evidence)
    return Reply(question=question)


def _best(book: Book, passages: list[Chunk], query: str, limit: int) -> list[Chunk]:
    return [passages[index] for index in best_passages([p.text(book) for p in passages], query, limit)]
