"""Answer a reader's question from given sources, with the book's own lines as evidence for each sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from pydantic import BaseModel, Field

from bookgist.models.question import Question, TooLong
from bookgist.report.content import Evidence, Statement
from bookgist.steps.common.asking import Asker
from bookgist.steps.common.citing import Cited, inherited, line_spans
from bookgist.steps.common.prompts import GROUND_RULES, at_most
from bookgist.text import count_tokens

ANSWER = """Answer this question from the numbered lines, in the language of the question:
{question}
The lines are passages of the book, summaries of it and notes from its index, in the book's order. They \
are only a selection. A conversation before them shows what the question refers to, and is no evidence.
Write the answer as a list of sentences: one to three for a fact, and up to eight for a chapter, a theme \
or a change. Begin with the direct answer. In "cite", give each sentence the numbers of the few lines that \
show all that it says, and prefer a passage's lines to a summary's. Say nothing that the lines do not show.
If the lines do not answer the question, give no sentences: do not guess, and do not offer related facts \
instead. If they answer a part of it, answer that part. Never say that the book does not tell something."""

SOURCE_TOKENS = 12_000  # the most that one question sends, however large the window is
_HISTORY_TURNS, _HISTORY_CHARACTERS = 4, 1200  # the latest turns, and so much of each answer


class Finding(BaseModel):
    sentences: list[Cited] = at_most(8)


class Searched(BaseModel):
    """Where an answer was looked for. Not finding it there does not show that the book is silent."""

    chapters: list[int] = Field(default=[], description="Those whose text was searched.")
    words: list[str] = Field(default=[], description="What it was searched for.")
    missing: list[str] = Field(default=[], description="Offline, the question's words that were not found.")
    matched: list[str] = Field(default=[], description="Offline, the words of the evidence that were hit.")
    passages: int = Field(default=0, description="How many the model read.")
    summaries: int = Field(default=0, description="How many summaries and index entries the model read.")


class Reply(BaseModel):
    """With no `answer`, the evidence is the best passages (offline), or else nothing was found."""

    question: str
    answer: str | None = None
    sentences: list[Statement] = Field(default=[], description="The answer, each sentence with its evidence.")
    evidence: list[Evidence] = []
    searched: Searched = Searched()


@dataclass(frozen=True)
class Source:
    """Lines that an answer may cite, each with its evidence."""

    heading: str  # tells the model what it is, and where it stands in which book
    lines: Sequence[Statement]
    order: tuple[int, int]  # its chapter and offset
    book: str = ""  # any key that keeps the sources of several books apart
    is_passage: bool = False

    @classmethod
    def of_passage(cls, heading: str, passage: Evidence, book: str = "") -> "Source":
        """Each sentence of the passage becomes a line, with the page on which the passage begins."""
        lines = []
        for start, end in line_spans(passage.quote):
            text, at = passage.quote[start:end], passage.start
            span = Evidence(
                chapter=passage.chapter, start=at + start, end=at + end, quote=text, page=passage.page
            )
            lines.append(Statement(text=text, evidence=[span]))
        return cls(heading, lines, (passage.chapter, passage.start), book, is_passage=True)

    @property
    def tokens(self) -> int:
        return count_tokens(self.heading) + sum(count_tokens(line.text) + 3 for line in self.lines)


@dataclass(frozen=True)
class Sentence:
    text: str
    evidence: dict[str, list[Evidence]]  # by the `book` of the sources that it cites


def answer_from(
    asker: Asker, question: str, sources: Sequence[Source], history: Sequence[Reply] = ()
) -> tuple[list[Sentence], list[Source]]:
    """Return the answer, which is empty if none was found, and the sources that the model read.

    `sources` are given with the most useful first. The budget shrinks in fixed steps until they fit the
    window, so that the prompt is the same whenever the window is learned.
    """
    task, budget = f"{ANSWER.format(question=question)}\n{GROUND_RULES}", SOURCE_TOKENS
    while read := sorted(_within(sources, budget), key=lambda source: (source.book, source.order)):
        try:
            finding = asker.ask(Question(task, told(history) + _numbered(read), Finding, 500))
        except TooLong:
            budget = budget * 2 // 3
            if not _within(sources, budget):
                raise
        else:
            return _sentences(finding, read), read
    return [], []


def told(history: Sequence[Reply]) -> str:
    """Write out the latest turns of a conversation, to go before a prompt's material."""
    turns = "".join(
        f"Question: {turn.question}\nAnswer: {(turn.answer or '(none)')[:_HISTORY_CHARACTERS]}\n"
        for turn in history[-_HISTORY_TURNS:]
    )
    return f"# The conversation so far\n{turns}\n" if turns else ""


def _within(sources: Iterable[Source], budget: int) -> list[Source]:
    chosen: dict[object, Source] = {}
    for source in sources:
        key = source.book, source.heading, source.order
        if source.lines and key not in chosen and (tokens := source.tokens) <= budget:
            chosen[key] = source
            budget -= tokens
    return list(chosen.values())


def _numbered(sources: Sequence[Source]) -> str:
    blocks, number = [], 1
    for heading, group in groupby(sources, lambda source: source.heading):
        blocks.append(f"# {heading}")
        for source in group:
            blocks.append("\n".join(f"[{n}] {line.text}" for n, line in enumerate(source.lines, number)))
            number += len(source.lines)
    return "\n\n".join(blocks)


def _sentences(finding: Finding, sources: Sequence[Source]) -> list[Sentence]:
    """A sentence that cites no line is the model's own word, and is dropped."""
    books = [source.book for source in sources for _ in source.lines]
    evidence = [line.evidence for source in sources for line in source.lines]
    sentences = []
    for cited in finding.sentences:
        by_book = groupby(sorted(n for n in cited.cite if 0 < n <= len(books)), lambda n: books[n - 1])
        if spans := {book: inherited(numbers, evidence, cited.text) for book, numbers in by_book}:
            sentences.append(Sentence(cited.text, spans))
    return sentences
