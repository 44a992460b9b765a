"""Write the final summary from the chapters, giving each its share by its length."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from bookgist.models.question import NoAnswer, Question
from bookgist.report.content import (
    Chapter,
    Kind,
    Paragraph,
    Statement,
    Style,
    Summary,
)
from bookgist.steps.chapters import CHAPTERS, expected_summary_tokens
from bookgist.steps.chunk import CHUNK
from bookgist.steps.classify import CLASSIFY
from bookgist.steps.common.asking import Asker, planned_for_another_window
from bookgist.steps.common.merging import (
    LEVEL_WORDS,
    SAMPLE_PARTS,
    PartSummary,
    SummaryMerger,
    estimate_retelling,
    retell_question,
    short_quote,
    with_budgets,
)
from bookgist.steps.common.names import gather_terms, usual_spelling
from bookgist.steps.common.picking import even_groups
from bookgist.steps.common.prompts import (
    SAMPLE_FOCUS,
    SAMPLE_LANGUAGES,
    Prose,
    instructions,
    length,
    tokens_for,
)
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, Sizes
from bookgist.steps.corrections import SUMMARY, corrected_summary
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.options import WritingOptions, writing_options
from bookgist.steps.read import READ
from bookgist.steps.results import (
    FinalSummary,
    Mention,
    Note,
)
from bookgist.steps.step import Inputs
from bookgist.text import count_tokens, count_words

TASK = """The numbered items retell {scope}. Write its summary, about {length} in all.
{style}
{kind}
Cover every item, at about the length marked on it. Say who or what each name is when it first appears.
For each paragraph give a short heading, and in "items" the numbers of the items that it rests on."""
STYLES: dict[Style, str] = {
    "executive": "Write for a busy reader: the bottom line first, then its grounds and its consequences.",
    "technical": "Write for a specialist: precise terms, mechanisms, figures, limits, and how it all fits.",
    "study": "Write for a student: explain plainly, with causes and examples, and end on what to remember.",
    "chapters": "Walk through the book strictly in order, a paragraph for each stage, without commentary.",
}
KINDS: dict[Kind, str] = {
    "fiction": "This is fiction: tell who the people are, what they want, what happens and how it ends.",
    "nonfiction": "Give the main claims or events, and the reasons and evidence for them.",
    "technical": "This is a technical book: give its methods and definitions, and what each is for.",
}
SCOPE = "part {number} of {count} of a book; the others are written separately, and this must join on to them"
REPAIR = "\nA first draft was not good enough: {faults}. Put that right."

_WORDS_PER_CALL = 1500  # past this, models fall far short of the length that they are asked for
FEWEST_ITEMS = 12  # a paragraph cites whole items, so with two it would cite half of the book
_TOLERANCE = 0.2


class Passage(BaseModel):
    heading: str = ""
    text: Prose
    items: list[int] = []


class Draft(BaseModel):
    paragraphs: list[Passage] = Field(min_length=1)


def _write_summary(asker: Asker, inputs: Inputs) -> FinalSummary:
    book, chunks, notes, chapters = inputs[EXTRACT], inputs[CHUNK], inputs[READ], inputs[CHAPTERS]
    kind, options = inputs[CLASSIFY].kind, inputs.settings.writing
    language, words = options.language_for(book), options.words_for(book, chunks)
    notes_of: defaultdict[int, list[Note]] = defaultdict(list)
    for note in notes.notes:
        notes_of[note.chapter].append(note)
    in_detail = _needs_detail(sum(count_words(chapter.summary) for chapter in chapters.chapters), words)
    parts = [
        part
        for chapter in chapters.chapters
        for part in _part_summaries(chapter, notes_of[chapter.chapter], in_detail)
    ]

    def write(window: int) -> FinalSummary:
        sections = _sections([part.weight for part in parts], words, window, language)
        merger = SummaryMerger(
            asker,
            "summary",
            language,
            options.translates(book),
            options.focus,
            _level_words(words),
            FEWEST_ITEMS,
        )

        def write_section(number: int) -> list[Paragraph]:
            indexes, share = sections[number]
            own = [parts[index] for index in indexes]
            covered = dict.fromkeys(part.chapters[0] for part in own)
            mentions = [term for index in covered for note in notes_of[index] for term in note.terms]
            cast = _who_is_who(gather_terms(book, mentions), _cast_tokens(window))
            prompt = _Prompt(
                options, kind, language, merger.translating, share, cast, number + 1, len(sections)
            )
            return merger.merge(own, partial(_draft, asker, prompt)) or []

        written = asker.context.map(write_section, range(len(sections)))
        paragraphs = [paragraph for section in written for paragraph in section]
        return FinalSummary(summary=Summary(paragraphs=paragraphs), gaps=merger.gaps)

    window = asker.planned_window([part.text for part in parts])
    while (summary := write(window)).gaps and asker.window < window:  # it has proved smaller
        window = asker.window
    return summary


def _needs_detail(chapter_words: int, words: int) -> bool:
    """Whether to write from the notes, not the chapters. With little to choose from, a model invents."""
    return chapter_words < 3 * words


def _sections(weights: list[int], words: int, window: int, language: str) -> list[tuple[list[int], int]]:
    """Divide a long summary among calls. Each gets the indexes of its parts, and its number of words."""
    most_words = window // 4 * 100 // tokens_for(100, language)
    count, whole = math.ceil(words / min(most_words, _WORDS_PER_CALL)), sum(weights)
    return [
        (indexes, min(most_words, max(20, words * sum(weights[index] for index in indexes) // whole)))
        for indexes in even_groups(range(len(weights)), count, weights.__getitem__)
    ]


def _level_words(words: int) -> int:
    """There are only two sizes, so that the usual lengths of all styles share the tree's lower levels."""
    return LEVEL_WORDS if words < 1000 else _WORDS_PER_CALL


def _cast_tokens(window: int) -> int:
    return min(500, window // 16)


@dataclass(frozen=True)
class _Prompt:
    """The question for section `number` of the summary's `count`."""

    options: WritingOptions
    kind: Kind
    language: str
    translating: bool
    words: int
    cast: str = ""
    number: int = 1
    count: int = 1

    def question(self, parts: Sequence[PartSummary], draft: Draft | None = None) -> Question[Draft]:
        """With a `draft`, it asks for a better one."""
        task = TASK.format(
            scope="a book" if self.count == 1 else SCOPE.format(number=self.number, count=self.count),
            length=length(self.words, self.language),
            style=STYLES[self.options.style],
            kind=KINDS[self.kind],
        )
        if draft:
            task += REPAIR.format(faults="; ".join(self.faults(parts, draft)))
        return Question(
            instructions(task, self.language, self.options.focus),
            self.cast + with_budgets(parts, self.words, self.language),
            Draft,
            tokens_for(self.words, self.language) + 100 + 3 * len(parts),
            self.language,
            self.translating,
            urgent=True,  # a repair may follow
        )

    def faults(self, parts: Sequence[PartSummary], draft: Draft) -> dict[str, float]:
        """Each fault of the draft, with its size as a share."""
        written = sum(count_words(passage.text) for passage in draft.paragraphs)
        numbers = set(range(1, len(parts) + 1))
        missed = sorted(numbers.difference(*(passage.items for passage in draft.paragraphs)))
        unfounded = [passage for passage in draft.paragraphs if numbers.isdisjoint(passage.items)]
        faults = {}
        if (miss := abs(written / self.words - 1)) > _TOLERANCE:
            faults[f"it had {length(written, self.language)} instead of {self.words}"] = miss
        if (miss := len(missed) / len(numbers)) > _TOLERANCE:
            faults[f"it left out {len(missed)} items, such as {', '.join(map(str, missed[:8]))}"] = miss
        if unfounded:
            faults["a paragraph named no item"] = len(unfounded) / len(draft.paragraphs)
        return faults


def _draft(asker: Asker, prompt: _Prompt, parts: list[PartSummary]) -> list[Paragraph]:
    """Write one section. A miss of length or references gets one repair, and the better draft is kept."""
    draft = asker.ask(prompt.question(parts))
    if prompt.faults(parts, draft):
        with suppress(NoAnswer):
            repaired = asker.ask(prompt.question(parts, draft))
            draft = min(draft, repaired, key=lambda each: sum(prompt.faults(parts, each).values()))
    sources = dict(enumerate(parts, 1))
    return [
        Paragraph(
            heading=passage.heading.strip() if any(map(str.isalpha, passage.heading)) else "",
            text=passage.text,
            chapters=sorted({c for item in passage.items if item in sources for c in sources[item].chapters}),
        )
        for passage in draft.paragraphs
    ]


def _part_summaries(chapter: Chapter, notes: list[Note], in_detail: bool) -> list[PartSummary]:
    def part(lines: list[str], weight: int, points: list[Statement]) -> PartSummary:
        quote = short_quote([span for point in points for span in point.evidence])
        return PartSummary(f"{chapter.title}: " + "\n".join(lines), weight, [chapter.chapter], quote)

    if not in_detail or chapter.corrected:
        return [part([chapter.summary], sum(note.end - note.start for note in notes), chapter.key_points)]
    return [
        part(
            [note.summary, *(point.text for point in note.key_points)], note.end - note.start, note.key_points
        )
        for note in notes
    ]


def _who_is_who(terms: list[list[Mention]], tokens: int) -> str:
    """List the main names, since a merged summary otherwise tends to use one without introducing it."""
    cast = ""
    for group in terms:
        line = f"{usual_spelling(group)}: {group[0].definition}\n"
        if count_tokens(cast + line) > tokens:
            break
        cast += line
    return f"Names:\n{cast}\n" if cast else ""


def _prompts() -> Iterator[Question[Any]]:
    cast = _who_is_who([[Mention(term="A name", definition="Who that is.")]], 100)
    plain = _Prompt(WritingOptions(), "fiction", "en", False, 100, cast)
    for style in STYLES:
        yield replace(plain, options=WritingOptions(style)).question(SAMPLE_PARTS)
    for kind in KINDS:
        yield replace(plain, kind=kind, count=2).question(SAMPLE_PARTS)
    for language in SAMPLE_LANGUAGES:
        focused = replace(plain, options=WritingOptions(focus=SAMPLE_FOCUS), language=language)
        yield focused.question(SAMPLE_PARTS, Draft(paragraphs=[Passage(text="Too short.")]))
        yield retell_question(SAMPLE_PARTS, 100, language, SAMPLE_FOCUS)


def _estimate(sizes: Sizes) -> list[Call]:
    window, language, words = sizes.window, sizes.language, sizes.writing.words_for(sizes.book, sizes.chunks)
    chapters = sizes.chapters
    tokens = [expected_summary_tokens(sizes, notes) for notes in chapters]
    weights = [sum(note.text_tokens for note in notes) for notes in chapters]
    if _needs_detail(sum(tokens) * 100 // tokens_for(100, language), words):
        tokens = [note.summary_tokens + note.points * ITEM_TOKENS // 2 for note in sizes.notes]
        weights = [note.text_tokens for note in sizes.notes]
    cast = "name" * _cast_tokens(window)  # a token each
    calls = []
    for indexes, share in _sections(weights, words, window, language):
        last = _Prompt(sizes.writing, "nonfiction", language, False, share, cast).question([])
        own = [tokens[index] for index in indexes]
        calls += estimate_retelling(window, own, last, language, _level_words(words), FEWEST_ITEMS)
    return calls


FINAL_SUMMARY = ModelStep(
    id="summary",
    output=FinalSummary,
    needs=(EXTRACT, CHUNK, READ, CHAPTERS, CLASSIFY),
    weight=5,
    optional=True,
    options=lambda settings: {
        **writing_options(settings),
        "words": settings.writing.words,
        "correction": settings.corrections.get(SUMMARY),
    },
    outdated=planned_for_another_window,
    write=_write_summary,
    offline=lambda engine, inputs: engine.summary(inputs[CHAPTERS], inputs.settings.writing),
    corrected=lambda given, write: corrected_summary(given[SUMMARY]) if SUMMARY in given else write(),
    prompts=_prompts,
    estimate=_estimate,
)
