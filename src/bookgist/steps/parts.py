"""Summarise each part of the book: its own parts, or natural runs of chapters in a long book without any."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

from pydantic import BaseModel, Field

from bookgist.books import Book
from bookgist.models.question import Question
from bookgist.report.content import Chapter, Part
from bookgist.steps.chapters import CHAPTERS, chapter_block, expected_summary_tokens
from bookgist.steps.chunk import CHUNK
from bookgist.steps.common.asking import Asker, planned_for_another_window
from bookgist.steps.common.citing import Cited, prose
from bookgist.steps.common.merging import (
    SAMPLE_BLOCKS,
    Block,
    SummaryMerger,
    cited,
    estimate_retelling,
    retell_question,
)
from bookgist.steps.common.prompts import SAMPLE_LANGUAGES, scaled, tokens_for
from bookgist.steps.common.sizing import Call, Sizes
from bookgist.steps.extract import EXTRACT
from bookgist.steps.index import INDEX
from bookgist.steps.model_step import ModelStep
from bookgist.steps.names import NAMES, naming
from bookgist.steps.results import Parts
from bookgist.steps.step import Inputs, chosen
from bookgist.text import count_words

TITLE = "\nAlso give it a title of a few words."
_LONG_BOOK = 12  # chapters
_LONGEST_RUN = 20  # chapters
_FEWEST_WORDS, _MOST_WORDS = 60, 300


class TitledRetelling(BaseModel):
    title: str = ""
    sentences: list[Cited] = Field(min_length=1)


def divide(book: Book, chapters: Sequence[int], names: Mapping[int, set[str]]) -> list[list[int]]:
    """Group the chapters, given by their indexes, into parts. A short book without parts has none."""
    own: list[list[int]] = []
    loose: list[int] = []  # A prologue or an interlude goes with the part after it.
    for title, group in groupby(chapters, lambda index: book.units[index].part):
        loose += group
        if title:
            own, loose = [*own, loose], []
    if len(own) > 1:
        return [*own[:-1], own[-1] + loose]
    if len(chapters) < _LONG_BOOK:
        return []
    count = max(round(math.sqrt(len(chapters)) * 0.9), math.ceil(len(chapters) / _LONGEST_RUN))
    size = len(chapters) / count

    def overlap(cut: int) -> float:
        before, after = (
            set().union(*(names.get(i, ()) for i in side))
            for side in (chapters[max(0, cut - 2) : cut], chapters[cut : cut + 2])
        )
        return len(before & after) / (len(before | after) or 1)

    # Each cut moves a little from its even place, to where the people and terms change most.
    nearby = [
        sorted(
            range(math.ceil((n - 0.3) * size), math.floor((n + 0.3) * size) + 1),
            key=lambda cut: abs(cut - n * size),
        )
        for n in range(1, count)
    ]
    cuts = [0, *(min(options, key=overlap) for options in nearby), len(chapters)]
    return [list(chapters[start:end]) for start, end in pairwise(cuts)]


def part_words(noted: int, language: str, window: int) -> int:
    """Return the length of a part's summary, given that of its chapters'."""
    most = scaled(_MOST_WORDS, language)
    return min(max(scaled(_FEWEST_WORDS, language), min(noted // 3, most)), noted, window // 10)


def _question(
    blocks: Sequence[Block], words: int, language: str, cast: str, translating: bool = False
) -> Question[TitledRetelling]:
    plain = retell_question(blocks, words, language, cast, translating=translating, more=TITLE)
    return Question(
        plain.instructions, plain.material, TitledRetelling, plain.answer_tokens, language, translating, True
    )


def chapter_groups(inputs: Inputs) -> list[list[Chapter]]:
    """Return the chapters of each part."""
    index, chapters = inputs[INDEX], {chapter.chapter: chapter for chapter in inputs[CHAPTERS].chapters}
    present: defaultdict[int, set[str]] = defaultdict(set)
    for entry in (*index.people, *index.terms):
        for fact in entry.facts:
            present[fact.chapter].add(entry.name)
    return [[chapters[i] for i in group] for group in divide(inputs[EXTRACT], list(chapters), present)]


def part_title(own: Sequence[Chapter], every: Sequence[Chapter], written: str = "") -> str:
    """Return the book's own title for the part, or the `written` one, or its first and last chapter."""
    has_own = len({chapter.part for chapter in every} - {None}) > 1
    span = " – ".join(dict.fromkeys([own[0].title, own[-1].title]))
    return next((chapter.part for chapter in own if chapter.part and has_own), None) or written or span


def write_parts(asker: Asker, inputs: Inputs) -> Parts:
    book, options, chapters = inputs[EXTRACT], inputs.settings.writing, inputs[CHAPTERS].chapters
    if not (groups := chapter_groups(inputs)):
        return Parts()
    language, window = (options.language_for(book), asker.planned_window([c.summary for c in chapters]))
    names = naming(inputs, window)
    merger = SummaryMerger(asker, "parts", language, options.translates(book), names)

    def write(own: list[Chapter]) -> Part:
        group = [chapter.chapter for chapter in own]
        blocks, cast = [chapter_block(book, chapter) for chapter in own], names.cast(set(group))
        words = part_words(sum(count_words(chapter.summary) for chapter in own), language, window)

        def finish(last: list[Block]) -> tuple[str, Block]:
            answer = asker.ask(_question(last, words, language, cast, merger.translating))
            return answer.title.strip(), Block("", cited(answer.sentences, last), 0, group)

        title, block = (merger.merge(blocks, finish) if len(own) > 1 else None) or ("", None)
        sentences = block.sentences if block else [each for whole in blocks for each in whole.sentences]
        title = part_title(own, chapters, title)
        return Part(title=title, chapters=group, summary=prose(sentences), sentences=sentences)

    return Parts(parts=asker.context.map(write, groups), gaps=merger.gaps)


def expected_parts(sizes: Sizes) -> list[tuple[list[int], int]]:
    """For each part, the likely sizes of its chapters' summaries in tokens, and the words of its own."""
    tokens = {notes[0].chapter: expected_summary_tokens(sizes, notes) for notes in sizes.chapters}
    groups = [[tokens[index] for index in group] for group in divide(sizes.book, list(tokens), {})]
    per_hundred = tokens_for(100, sizes.language)
    return [(own, part_words(sum(own) * 100 // per_hundred, sizes.language, sizes.window)) for own in groups]


def _estimate(sizes: Sizes) -> list[Call]:
    return [
        call
        for own, words in expected_parts(sizes)
        if len(own) > 1
        for call in estimate_retelling(
            sizes.window, own, _question([], words, sizes.language, sizes.cast), sizes.language
        )
    ]


PARTS = ModelStep(
    id="parts",
    output=Parts,
    needs=(EXTRACT, CHUNK, CHAPTERS, INDEX, NAMES),
    weight=4,
    when=chosen("summary"),
    options=lambda settings: {"language": settings.writing.language},
    outdated=planned_for_another_window,
    write=write_parts,
    offline=lambda _engine, _inputs: Parts(),
    prompts=lambda: [_question(SAMPLE_BLOCKS, 100, language, "") for language in SAMPLE_LANGUAGES],
    estimate=_estimate,
)
