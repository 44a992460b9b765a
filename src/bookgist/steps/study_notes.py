"""Choose the ideas to remember from every chapter, and write a review question and answer for each."""

import math

from pydantic import BaseModel

from bookgist.models.question import NoAnswer, Question
from bookgist.report.content import (
    Gap,
    Kind,
    Statement,
    StudyNote,
    Style,
)
from bookgist.steps.chapters import CHAPTERS
from bookgist.steps.chunk import CHUNK
from bookgist.steps.classify import CLASSIFY
from bookgist.steps.common.asking import Asker, reason
from bookgist.steps.common.batching import BatchPrompt
from bookgist.steps.common.merging import (
    short_quote,
    with_quote,
)
from bookgist.steps.common.picking import spread
from bookgist.steps.common.prompts import (
    SAMPLE_FOCUS,
    Prose,
    tokens_for,
)
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, Sizes
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.options import writing_options
from bookgist.steps.results import (
    StudyNotes,
)
from bookgist.steps.step import Inputs
from bookgist.text import count_tokens

TASK = """Each numbered item is an idea to remember from a book.
For each, write one review question that makes sense on its own and cannot be answered with yes or no,
and its answer in one or two sentences. {kind}"""
KINDS: dict[Kind, str] = {
    "fiction": "Ask about motives and consequences, and name the people.",
    "nonfiction": "Ask why and how, not for trivia.",
    "technical": "Ask what something does, how it works or when to use it.",
}
TOKENS_PER_NOTE = 3000
_FEWEST = 10


class Card(BaseModel):
    question: Prose
    answer: Prose


def _write_study_notes(asker: Asker, inputs: Inputs) -> StudyNotes:
    book, chapters, options = inputs[EXTRACT], inputs[CHAPTERS].chapters, inputs.settings.writing
    ideas = []
    for chapter in chapters:
        by_length = round(count_tokens(book.units[chapter.chapter].text) / TOKENS_PER_NOTE)
        count = _count(by_length, len(chapters), options.style)
        points = chapter.key_points or [Statement(text=chapter.summary)]
        founded = [point for point in points if point.evidence] or points
        # One chunk's points are in order of importance; those of several, in the book's order.
        chosen = spread(founded, count) if by_length > 1 else founded[:count]
        ideas += [(chapter.chapter, point) for point in chosen]

    prompt = _prompt(
        inputs[CLASSIFY].kind, options.language_for(book), options.translates(book), options.focus
    )
    cards = prompt.ask_each(asker, [_shown(point) for _, point in ideas])
    result = StudyNotes(notes=[])
    for index, point in ideas:
        if isinstance(card := cards[_shown(point)], NoAnswer):
            result.gaps.append(Gap(missing="study_notes", reason=reason(card), chapters=[index]))
        else:
            result.notes.append(
                StudyNote(chapter=index, idea=point.text, evidence=point.evidence, **dict(card))
            )
    return result


def _shown(point: Statement) -> str:
    return with_quote(point.text, short_quote(point.evidence))


def _count(by_length: int, chapters: int, style: Style) -> int:
    """How many ideas to take from one chapter."""
    return max(by_length, math.ceil(_FEWEST / chapters)) + (style == "study")


def _prompt(
    kind: Kind, language: str, translating: bool = False, focus: str | None = None
) -> BatchPrompt[Card]:
    task = TASK.format(kind=KINDS[kind])
    return BatchPrompt(task, Card, lambda _: tokens_for(55, language), language, translating, focus)


def _prompts() -> list[Question[BaseModel]]:
    ideas = [with_quote("An idea.", "A sentence of the book."), "Another."]
    return [_prompt(kind, "en", focus=SAMPLE_FOCUS).question(ideas) for kind in KINDS]


def _estimate(sizes: Sizes) -> list[Call]:
    chapters, count = sizes.chapters, 0
    for notes in chapters:
        by_length = round(sum(note.text_tokens for note in notes) / TOKENS_PER_NOTE)
        count += min(
            _count(by_length, len(chapters), sizes.writing.style), sum(note.points for note in notes)
        )
    return _prompt("nonfiction", sizes.language).estimate(sizes.window, [ITEM_TOKENS] * count)


STUDY_NOTES = ModelStep(
    id="study_notes",
    output=StudyNotes,
    needs=(EXTRACT, CHUNK, CHAPTERS, CLASSIFY),
    weight=4,
    optional=True,
    options=writing_options,
    write=_write_study_notes,
    offline=lambda engine, inputs: engine.study_notes(inputs.settings.writing),
    prompts=_prompts,
    estimate=_estimate,
)
