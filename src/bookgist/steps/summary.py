"""Write the final summary from the parts, or from the chapters or notes where those are too few."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from bookgist.models.question import NoAnswer, Question
from bookgist.report.content import Kind, Paragraph, Statement, Style, Summary
from bookgist.steps.chapters import CHAPTERS, chapter_block, expected_summary_tokens
from bookgist.steps.chunk import CHUNK
from bookgist.steps.classify import CLASSIFY
from bookgist.steps.common.asking import Asker, planned_for_another_window
from bookgist.steps.common.citing import Cited, prose
from bookgist.steps.common.merging import (
    CITE_SENTENCES,
    LEVEL_WORDS,
    MERGE_TOKENS,
    SAMPLE_BLOCKS,
    Block,
    SummaryMerger,
    answer_tokens,
    cited,
    estimate_retelling,
    note_block,
    numbered_blocks,
    retell_question,
)
from bookgist.steps.common.picking import even_groups, spread
from bookgist.steps.common.prompts import SAMPLE_FOCUS, SAMPLE_LANGUAGES, instructions, length, tokens_for
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, Sizes
from bookgist.steps.corrections import SUMMARY, corrected_summary
from bookgist.steps.extract import EXTRACT
from bookgist.steps.index import INDEX
from bookgist.steps.model_step import ModelStep
from bookgist.steps.names import NAMES, naming
from bookgist.steps.options import WritingOptions, writing_options
from bookgist.steps.parts import PARTS, chapter_groups, expected_parts, part_title, part_words, write_parts
from bookgist.steps.read import READ
from bookgist.steps.results import FinalSummary
from bookgist.steps.step import Inputs, chosen
from bookgist.text import count_tokens, count_words

TASK = f"""The numbered sentences retell {{scope}}. Write its summary, about {{length}} in all.
{{style}}
{{kind}}
Cover every stretch. Give each at least the length marked on it, and the rest to what matters most.
Say who or what each name is when it first appears. Give each paragraph a short heading.
{CITE_SENTENCES}"""
STYLES: dict[Style, str] = {
    "executive": "Write for a busy reader: the bottom line first, then its grounds and its consequences.",
    "technical": "Write for a specialist: precise terms, mechanisms, figures, limits, and how it all fits.",
    "study": "Write for a student: explain plainly, with causes and examples, and end on what to remember.",
    "chapters": "Walk through the book strictly in order, a paragraph for each stage, without commentary.",
}
KINDS: dict[Kind, str] = {
    "fiction": "This is fiction: tell who the people are, what they want, and what comes of it.",
    "nonfiction": "Give the main claims or events, and the reasons and evidence for them.",
    "technical": "This is a technical book: give its methods and definitions, and what each is for.",
}
SCOPE = "part {number} of {count} of a book; the others are written separately, and this must join on to them"
REPAIR = "\nA first draft was not good enough: {faults}. Put that right."

_WORDS_PER_CALL = 1500  # past this, models fall far short of the length that they are asked for
_TOLERANCE = 0.2
_BUDGETED = 0.6  # of the words. The rest is free, for a climax or to introduce a name.
_CHOICE = 3  # With fewer than so many words to choose from for each that it writes, a model invents.


class Passage(BaseModel):
    heading: str = ""
    sentences: list[Cited] = Field(min_length=1)


class Draft(BaseModel):
    paragraphs: list[Passage] = Field(min_length=1)


def sources(asker: Asker, inputs: Inputs, words: int, window: int) -> list[Block]:
    """Return the depth of the book to write a text of `words` from: its parts, chapters or notes.

    Only a book whose chapters do not fit one prompt waits for its parts, whose answers are shared.
    """
    book, every = inputs[EXTRACT], inputs[CHAPTERS].chapters
    language, groups = inputs.settings.writing.language_for(book), chapter_groups(inputs)
    chapters = {chapter.chapter: chapter_block(book, chapter) for chapter in every}

    def block(title: str, sentences: list[Statement], indexes: list[int]) -> Block:
        return Block(title, sentences, sum(chapters[index].weight for index in indexes), indexes)

    noted = [sum(chapters[chapter.chapter].words for chapter in own) for own in groups]
    is_long = _is_long(sum(count_tokens(each.shown) for each in chapters.values()), window)
    if is_long and sum(part_words(each, language, window) for each in noted) >= _CHOICE * words:
        written = write_parts(replace(asker, shared_with=PARTS.id), inputs)
        asker.context.partial |= bool(written.gaps)
        return [block(part.title, part.sentences, part.chapters) for part in written.parts]
    if sum(block.words for block in chapters.values()) >= _CHOICE * words:
        return [
            block(
                part_title(own, every),
                [each for chapter in own for each in chapters[chapter.chapter].sentences],
                [chapter.chapter for chapter in own],
            )
            for own in groups
        ] or list(chapters.values())
    corrected = {chapter.chapter for chapter in inputs[CHAPTERS].chapters if chapter.corrected}
    detail = [note_block(book, n, with_points=True) for n in inputs[READ].notes if n.chapter not in corrected]
    return sorted([*detail, *(chapters[index] for index in corrected)], key=lambda block: block.chapters)


def _is_long(tokens: int, window: int) -> bool:
    return tokens > min(MERGE_TOKENS, window // 2)


def background(inputs: Inputs, window: int) -> str:
    """Name the book, how much of it was read, and the ideas that its notes raise most often."""
    book, read = inputs[EXTRACT], len(inputs[CHAPTERS].chapters)
    lines = [f"Book: {book.title[:150]}" + (f", by {book.author[:60]}" if book.author else "")]
    if read < (whole := sum(unit.included for unit in book.units)):
        lines.append(
            f"Only {read} of its {whole} chapters are retold here. Do not write as if they were all of it."
        )
    ideas = Counter(concept.name[:50] for note in inputs[READ].notes for concept in note.concepts)
    count = min(10, window // 500)
    recurring = [name for name, times in ideas.most_common(count) if times > 1]
    if themes := recurring + spread([name for name in ideas if ideas[name] == 1], count - len(recurring)):
        lines.append(f"Themes and ideas: {'; '.join(themes)}")
    return "\n".join(lines) + "\n\n"


def _write_summary(asker: Asker, inputs: Inputs) -> FinalSummary:
    book, kind, options = inputs[EXTRACT], inputs[CLASSIFY].kind, inputs.settings.writing
    language, words = options.language_for(book), options.words_for(book, inputs[CHUNK])

    def write(window: int) -> FinalSummary:
        blocks, names = sources(asker, inputs, words, window), naming(inputs, window)
        sections = _sections([block.weight for block in blocks], words, window, language)
        merger = SummaryMerger(
            asker, "summary", language, options.translates(book), names, options.focus, _level_words(words)
        )

        def write_section(number: int) -> list[Paragraph]:
            indexes, share = sections[number]
            own = [blocks[index] for index in indexes]
            head = background(inputs, window) + names.cast(
                {index for block in own for index in block.chapters}
            )
            prompt = _Prompt(
                options, kind, language, merger.translating, share, head, number + 1, len(sections)
            )
            return merger.merge(own, partial(_draft, asker, prompt)) or []

        written = asker.context.map(write_section, range(len(sections)))
        paragraphs = [paragraph for section in written for paragraph in section]
        return FinalSummary(summary=Summary(paragraphs=paragraphs), gaps=merger.gaps)

    window = asker.planned_window([chapter.summary for chapter in inputs[CHAPTERS].chapters])
    while (summary := write(window)).gaps and asker.window < window:  # it has proved smaller
        window = asker.window
    return summary


def _sections(weights: list[int], words: int, window: int, language: str) -> list[tuple[list[int], int]]:
    """Divide a long summary among calls. Each gets the indexes of its blocks, and its number of words."""
    most_words = window // 5 * 100 // tokens_for(100, language)
    count, whole = math.ceil(words / min(most_words, _WORDS_PER_CALL)), sum(weights)
    return [
        (indexes, min(most_words, max(20, words * sum(weights[index] for index in indexes) // whole)))
        for indexes in even_groups(range(len(weights)), count, weights.__getitem__)
    ]


def _level_words(words: int) -> int:
    """There are only two sizes, so that the usual lengths of all styles share the tree's lower levels."""
    return LEVEL_WORDS if words < 1000 else _WORDS_PER_CALL


@dataclass(frozen=True)
class _Prompt:
    """The question for section `number` of the summary's `count`."""

    options: WritingOptions
    kind: Kind
    language: str
    translating: bool
    words: int
    head: str = ""
    number: int = 1
    count: int = 1

    def question(self, blocks: Sequence[Block], draft: Draft | None = None) -> Question[Draft]:
        """With a `draft`, it asks for a better one."""
        task = TASK.format(
            scope="a book" if self.count == 1 else SCOPE.format(number=self.number, count=self.count),
            length=length(self.words, self.language),
            style=STYLES[self.options.style],
            kind=KINDS[self.kind],
        )
        if draft:
            task += REPAIR.format(faults="; ".join(self.faults(blocks, draft)))
        whole = sum(block.weight for block in blocks)
        budgets = [
            length(max(1, round(self.words * _BUDGETED * b.weight / whole)), self.language) for b in blocks
        ]
        return Question(
            instructions(task, self.language, self.options.focus),
            self.head + numbered_blocks(blocks, budgets),
            Draft,
            answer_tokens(self.words, self.language) + 80,
            self.language,
            self.translating,
            urgent=True,  # a repair may follow
        )

    def faults(self, blocks: Sequence[Block], draft: Draft) -> dict[str, float]:
        """Return each fault of the draft, with its size as a share."""
        written = [sentence for passage in draft.paragraphs for sentence in passage.sentences]
        words, covered = (
            sum(count_words(sentence.text) for sentence in written),
            _cited_blocks(blocks, written),
        )
        missed = [block for block in blocks if block not in covered]
        faults = {}
        if (miss := abs(words / self.words - 1)) > _TOLERANCE:
            faults[f"it had {length(words, self.language)} instead of {self.words}"] = miss
        if (
            miss := sum(block.weight for block in missed) / sum(block.weight for block in blocks)
        ) > _TOLERANCE:
            faults[f"it left out {len(missed)} of the {len(blocks)} stretches"] = miss
        if (
            miss := sum(not _cited_blocks(blocks, [sentence]) for sentence in written) / len(written)
        ) > _TOLERANCE:
            faults["some sentences cited nothing"] = miss
        return faults


def _cited_blocks(blocks: Sequence[Block], written: Sequence[Cited]) -> list[Block]:
    owners = [block for block in blocks for _ in block.sentences]
    return [
        owners[number - 1] for sentence in written for number in sentence.cite if 0 < number <= len(owners)
    ]


def _draft(asker: Asker, prompt: _Prompt, blocks: list[Block]) -> list[Paragraph]:
    """Write one section. A miss of length or citations gets one repair, and the better draft is kept."""
    draft = asker.ask(prompt.question(blocks))
    if prompt.faults(blocks, draft):
        with suppress(NoAnswer):
            repaired = asker.ask(prompt.question(blocks, draft))
            draft = min(draft, repaired, key=lambda each: sum(prompt.faults(blocks, each).values()))
    paragraphs = []
    for passage in draft.paragraphs:
        sentences = cited(passage.sentences, blocks)
        chapters = {span.chapter for sentence in sentences for span in sentence.evidence}
        chapters = chapters or {
            index for block in _cited_blocks(blocks, passage.sentences) for index in block.chapters
        }
        heading = passage.heading.strip() if any(map(str.isalpha, passage.heading)) else ""
        paragraphs.append(
            Paragraph(heading=heading, text=prose(sentences), sentences=sentences, chapters=sorted(chapters))
        )
    return paragraphs


def _prompts() -> Iterator[Question[Any]]:
    plain = _Prompt(WritingOptions(), "fiction", "en", False, 100)
    for style in STYLES:
        yield replace(plain, options=WritingOptions(style)).question(SAMPLE_BLOCKS)
    for kind in KINDS:
        yield replace(plain, kind=kind, count=2).question(SAMPLE_BLOCKS)
    for language in SAMPLE_LANGUAGES:
        focused = replace(plain, options=WritingOptions(focus=SAMPLE_FOCUS), language=language)
        yield focused.question(
            SAMPLE_BLOCKS, Draft(paragraphs=[Passage(sentences=[Cited(text="Short.", cite=[])])])
        )
        yield retell_question(SAMPLE_BLOCKS, 100, language)


def expected_sources(sizes: Sizes, words: int) -> list[tuple[int, int]]:
    """Return the likely size in tokens, and the weight, of each block that `sources` gives."""
    enough = tokens_for(_CHOICE * words, sizes.language)
    parts = [(tokens_for(length, sizes.language), sum(own)) for own, length in expected_parts(sizes)]
    chapters = [
        (expected_summary_tokens(sizes, own), sum(n.text_tokens for n in own)) for own in sizes.chapters
    ]
    notes = [(note.summary_tokens + note.points * ITEM_TOKENS // 2, note.text_tokens) for note in sizes.notes]
    depths = [parts, chapters] if _is_long(sum(size for size, _ in chapters), sizes.window) else [chapters]
    return next((depth for depth in depths if sum(size for size, _ in depth) >= enough), notes)


def _estimate(sizes: Sizes) -> list[Call]:
    window, language, words = sizes.window, sizes.language, sizes.writing.words_for(sizes.book, sizes.chunks)
    blocks, calls = expected_sources(sizes, words), []
    for indexes, share in _sections([weight for _, weight in blocks], words, window, language):
        last = _Prompt(sizes.writing, "nonfiction", language, False, share, sizes.cast).question([])
        calls += estimate_retelling(
            window, [blocks[i][0] for i in indexes], last, language, _level_words(words)
        )
    return calls


FINAL_SUMMARY = ModelStep(
    id="summary",
    output=FinalSummary,
    needs=(EXTRACT, CHUNK, READ, CLASSIFY, INDEX, NAMES, CHAPTERS),
    weight=5,
    when=chosen("summary"),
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
