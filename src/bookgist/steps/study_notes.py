"""Choose what matters most in the whole book, and write a card for each with its passage at hand."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from bookgist.books import Book
from bookgist.models.question import NoAnswer, Question
from bookgist.report.content import Evidence, Gap, Kind, Statement, StudyNote, Style
from bookgist.steps.chunk import CHUNK
from bookgist.steps.classify import CLASSIFY
from bookgist.steps.common.asking import Asker, planned_for_another_window, reason
from bookgist.steps.common.batching import BatchPrompt
from bookgist.steps.common.citing import Cited, Cites, Lines, inherited
from bookgist.steps.common.merging import MERGE_TOKENS, Block, numbered_blocks
from bookgist.steps.common.names import Naming
from bookgist.steps.common.picking import even_groups, spread
from bookgist.steps.common.prompts import SAMPLE_FOCUS, Prose, at_most, instructions, tokens_for
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, Sizes, expected_call, fitting_groups, room
from bookgist.steps.corrections import of_chapters
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.names import NAMES, naming
from bookgist.steps.options import writing_options
from bookgist.steps.read import READ
from bookgist.steps.results import Chunk, StudyNotes
from bookgist.steps.step import Inputs, chosen
from bookgist.text import count_tokens

CHOOSE = """The numbered points were noted in a book. Choose the {count} things that a teacher would most \
want a student to know, the most important first. {kind} Leave out trivia, and choose nothing twice.
For each, name the thing to learn in a few words, and in "cite" give the one to three points that hold it."""
CHOICES: dict[Kind, str] = {
    "fiction": "Take the turning points, the famous scenes, and the main people's motives and changes.",
    "nonfiction": "Take the main claims, their reasons and their consequences.",
    "technical": "Cover every basic construct or method once before any finer point.",
}
WRITE = """Each numbered item is something to learn from a book, with notes on it and the book's own lines.
Write one flash card for each, on its main point and not a side detail. {kind}
question: it names who or what it is about and the situation, so that it makes sense months later with no \
book at hand. It asks one thing, has one right answer, does not give that away, and is \
not a yes-or-no question.
answer: one or two sentences that the lines prove, and that add to the question instead of repeating it.
wrong: three false answers as long and as specific as the right one, which someone who half remembers the \
book would find plausible.
idea: the wider lesson, in one sentence and in other words than the notes.
cite: the numbers in round brackets of all the lines that prove the answer."""
KINDS: dict[Kind, str] = {
    "fiction": "Ask about a motive, a consequence or a theme.",
    "nonfiction": "Ask why or how.",
    "technical": "Ask why or how, or have the student apply it: show a little code and ask what it does.",
}
_TOKENS_PER_CARD: dict[Kind, int] = {"fiction": 3000, "nonfiction": 2500, "technical": 1300}
_FEWEST, _MOST_AT_ONCE = 20, 60
_PASSAGE_TOKENS = 450  # of the book for one card


class Topics(BaseModel):
    topics: list[Cited] = Field(min_length=1)


class Card(BaseModel):
    question: Prose
    answer: Prose
    wrong: list[str] = at_most(3)
    idea: Prose
    cite: Cites


class _Point(NamedTuple):
    chapter: int
    title: str
    statement: Statement


class _Topic(NamedTuple):
    chapter: int
    shown: str
    evidence: list[Evidence]
    passages: list[Lines]

    def cited(self, numbers: Sequence[int]) -> list[Evidence]:
        """Return the lines that the card cites, or else the evidence that the topic was chosen by."""
        evidence, before = [], 0
        for lines in self.passages:
            evidence += lines.evidence(number - before for number in numbers)
            before += len(lines)
        return evidence or self.evidence


def _write_study_notes(asker: Asker, inputs: Inputs) -> StudyNotes:
    book, options, kind, points = (
        inputs[EXTRACT],
        inputs.settings.writing,
        inputs[CLASSIFY].kind,
        _points(inputs),
    )
    window = asker.planned_window([point.statement.text for point in points])
    tokens = sum(count_tokens(note.text(book)) for note in inputs[READ].notes)
    count, gaps = _count(tokens, len(points), kind, options.style), []

    def choose(group: Sequence[_Point]) -> list[list[_Point]]:
        share = math.ceil(count * len(group) / len(points))
        if share >= len(group):
            return [[point] for point in group]
        topics = asker.ask(_choice(group, share, kind, book.language, options.focus), divisible=True).topics[
            :share
        ]
        found = [(t.text, [group[n - 1] for n in t.cite[:3] if 0 < n <= len(group)]) for t in topics]
        return [[own[0]._replace(statement=Statement(text=text)), *own] for text, own in found if own]

    groups = even_groups(points, _batch_count(sum(map(_size, points)), count), _size)
    picked = asker.in_groups(groups, choose, lambda point, _: [[point]])
    if not 0 < len(picked) <= 2 * count:  # The model made no usable choice, so code makes one.
        picked = spread(picked or [[point] for point in points], count)
    topics = sorted(
        (_topic(book, own, min(_PASSAGE_TOKENS, window // 6)) for own in picked), key=lambda t: t.chapter
    )
    prompt = _prompt(
        kind, options.language_for(book), options.translates(book), options.focus, naming(inputs, window)
    )
    cards, notes = prompt.ask_each(asker, [topic.shown for topic in topics]), {}
    for topic in topics:
        if isinstance(card := cards[topic.shown], NoAnswer):
            gaps.append(Gap(missing="study_notes", reason=reason(card), chapters=[topic.chapter]))
            continue
        evidence = topic.cited(card.cite)
        notes[card.question] = StudyNote(
            # A reader can answer the card once they have read the last passage that it rests on.
            chapter=max((span.chapter for span in evidence), default=topic.chapter),
            **card.model_dump(include={"idea", "question", "answer"}),
            wrong_answers=[
                each for each in dict.fromkeys(map(str.strip, card.wrong)) if each not in ("", card.answer)
            ],
            evidence=evidence,
        )
    return StudyNotes(notes=sorted(notes.values(), key=lambda note: note.chapter), gaps=gaps)


def _points(inputs: Inputs) -> list[_Point]:
    """Return what the cards are chosen from: each note's key points and ideas, or a reviewer's."""
    book, points = inputs[EXTRACT], []
    for chapter, notes in groupby(inputs[READ].notes, lambda note: note.chapter):
        found = []
        for note in notes:
            ideas = [Statement(text=f"{c.name}: {c.explanation}", evidence=c.evidence) for c in note.concepts]
            found += [
                *(note.key_points or note.sentences),
                *(ideas if inputs[CLASSIFY].kind != "fiction" else []),
            ]
        if own := inputs.resources.corrections.get(str(chapter)):
            found = own.key_points or [Statement(text=paragraph.text) for paragraph in own.paragraphs]
        points += [_Point(chapter, book.units[chapter].title, statement) for statement in found]
    return points


def _topic(book: Book, points: Sequence[_Point], tokens: int) -> _Topic:
    """Show the points with as many of the passages behind them as fit."""
    evidence = inherited(range(1, len(points) + 1), [point.statement.evidence for point in points])
    text, passages, first = "\n".join(point.statement.text for point in points), list[Lines](), 1
    for span in evidence:
        if (size := count_tokens(span.quote)) <= tokens:
            passages.append(lines := Lines(book, Chunk(chapter=span.chapter, start=span.start, end=span.end)))
            text, first, tokens = f"{text}\n{lines.shown('({}) ', first)}", first + len(lines), tokens - size
    return _Topic(points[0].chapter, text, evidence, passages)


def _size(point: _Point) -> int:
    return count_tokens(point.statement.text) + 2


def _count(tokens: int, points: int, kind: Kind, style: Style) -> int:
    wanted = max(_FEWEST, tokens // _TOKENS_PER_CARD[kind]) * (5 if style == "study" else 4) // 4
    return max(1, min(wanted, points * 2 // 3))


def _batch_count(tokens: int, cards: int) -> int:
    return math.ceil(max(tokens / MERGE_TOKENS, cards / _MOST_AT_ONCE))


def _choice(
    points: Sequence[_Point], count: int, kind: Kind, language: str, focus: str | None
) -> Question[Topics]:
    blocks = [
        Block(title, [point.statement for point in own], 1, [chapter])
        for (chapter, title), own in groupby(points, lambda point: point[:2])
    ]
    task = instructions(CHOOSE.format(count=count, kind=CHOICES[kind]), language, focus)
    return Question(task, numbered_blocks(blocks), Topics, 30 + count * 35, urgent=True)


def _prompt(
    kind: Kind,
    language: str,
    translating: bool = False,
    focus: str | None = None,
    names: Naming | None = None,
) -> BatchPrompt[Card]:
    task = WRITE.format(kind=KINDS[kind])
    return BatchPrompt(
        task, Card, lambda _: tokens_for(150, language), language, translating, focus, names, 4000
    )


def _prompts() -> Iterator[Question[Any]]:
    for kind in KINDS:
        yield _choice([_Point(0, "A chapter", Statement(text="A point."))], 1, kind, "en", SAMPLE_FOCUS)
        yield _prompt(kind, "en", focus=SAMPLE_FOCUS).question(["A topic.\n(1) A line of the book."])


def _estimate(sizes: Sizes) -> list[Call]:
    points = [ITEM_TOKENS // 2] * sum(note.points + note.concepts // 2 for note in sizes.notes)
    count = _count(sizes.text_tokens, len(points), "nonfiction", sizes.writing.style)

    def blank(group: Sequence[int]) -> Question[Topics]:
        return _choice([], math.ceil(count * len(group) / len(points)), "nonfiction", sizes.language, None)

    groups = even_groups(points, _batch_count(sum(points), count), int)
    parts = [
        p for group in groups for p in fitting_groups(group, lambda g: sum(g) <= room(sizes.window, blank(g)))
    ]
    cards = _prompt("nonfiction", sizes.language).estimate(
        sizes.window, [min(300, sizes.window // 6)] * count
    )
    return [*(expected_call(blank(part), sum(part)) for part in parts), *cards]


STUDY_NOTES = ModelStep(
    id="study_notes",
    output=StudyNotes,
    needs=(EXTRACT, CHUNK, READ, CLASSIFY, NAMES),
    weight=4,
    when=chosen("study_notes"),
    options=lambda settings: {**writing_options(settings), "corrections": of_chapters(settings.corrections)},
    outdated=planned_for_another_window,
    write=_write_study_notes,
    offline=lambda engine, inputs: engine.study_notes(inputs.settings.writing),
    prompts=_prompts,
    estimate=_estimate,
)
