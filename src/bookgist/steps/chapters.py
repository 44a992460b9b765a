"""Merge each chapter's notes, in the target language. One note in the right language needs no call."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from bookgist.books import Unit
from bookgist.models.question import NoAnswer, Question
from bookgist.report.content import Chapter, Gap, Section
from bookgist.steps.chunk import CHUNK
from bookgist.steps.common.asking import Asker, planned_for_another_window, reason
from bookgist.steps.common.batching import translate, translation
from bookgist.steps.common.merging import (
    SAMPLE_PARTS,
    PartSummary,
    SummaryMerger,
    estimate_retelling,
    retell_question,
    short_quote,
)
from bookgist.steps.common.picking import best_of_each
from bookgist.steps.common.prompts import SAMPLE_LANGUAGES, tokens_for
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, ExpectedNote, Sizes
from bookgist.steps.corrections import SUMMARY, corrected_chapters
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.read import READ
from bookgist.steps.results import Chapters, Note
from bookgist.steps.step import Inputs
from bookgist.text import count_words

_MOST_WORDS = 350
_EXTRA_POINTS = 4  # a chapter keeps this many key points more than it has notes


def _write_chapters(asker: Asker, inputs: Inputs) -> Chapters:
    book, notes, options = inputs[EXTRACT], inputs[READ], inputs.settings.writing
    merger = SummaryMerger(asker, "chapters", options.language_for(book), options.translates(book))
    groups = [list(group) for _, group in groupby(notes.notes, lambda note: note.chapter)]
    several = [note.summary for group in groups if len(group) > 1 for note in group]
    window = asker.planned_window(several) if several else 0
    asker.context.progress(0, len(groups))

    def merged(group: list[Note]) -> str | None:
        summary = _merge(merger, group, window) if len(group) > 1 else None
        asker.context.tick()
        return summary

    summaries = asker.context.map(merged, groups)
    chapters = [
        gather_chapter(book.units[g[0].chapter], g, summary)
        for g, summary in zip(groups, summaries, strict=True)
    ]
    if not merger.translating:
        return Chapters(chapters=chapters, gaps=merger.gaps)
    translated = _translate(asker, chapters, set(summaries), merger.language)
    return Chapters(chapters=translated.chapters, gaps=merger.gaps + translated.gaps)


def _merge(merger: SummaryMerger, notes: list[Note], window: int) -> str | None:
    parts = [
        PartSummary(
            n.summary,
            n.end - n.start,
            [n.chapter],
            short_quote([e for p in n.key_points for e in p.evidence]),
        )
        for n in notes
    ]
    words = _merged_words(sum(count_words(note.summary) for note in notes), window)
    merged = merger.merge(parts, lambda last: merger.retell(last, words))
    # A small model may answer with a phrase. The notes themselves, joined, then say more.
    return merged if merged and count_words(merged) >= words // 8 else None


def _merged_words(noted: int, window: int) -> int:
    return min(noted, 120 + noted // 4, _MOST_WORDS, window // 8)


def gather_chapter(unit: Unit, notes: list[Note], summary: str | None = None) -> Chapter:
    """A chapter from its notes. Without a merged `summary`, theirs are joined."""
    return Chapter(
        chapter=notes[0].chapter,
        title=unit.title,
        part=unit.part,
        summary=summary or "\n\n".join(note.summary for note in notes),
        sections=_sections(unit, notes),
        key_points=best_of_each([note.key_points for note in notes], _EXTRA_POINTS + len(notes)),
        listings=best_of_each([note.listings for note in notes], 2 + len(notes) // 3),
    )


def _sections(unit: Unit, notes: list[Note]) -> list[Section]:
    """Each note goes under the headings that begin in it, or else under the note before."""
    if len(notes) < 2 or not unit.sections:
        return []
    sections: list[Section] = []
    for note in notes:
        headings = [mark.label for mark in unit.sections if note.start <= mark.offset < note.end]
        if headings or not sections:
            title = " · ".join(headings) if len(headings) <= 3 else f"{headings[0]} – {headings[-1]}"
            sections.append(Section(title=title or unit.title, summary=note.summary))
        else:
            sections[-1].summary += f"\n\n{note.summary}"
    return sections


def _translate(asker: Asker, chapters: list[Chapter], done: set[str | None], language: str) -> Chapters:
    """Translate by paragraphs, which fit any window. One that fails stays as it is, and is a gap."""

    def paragraphs(text: str) -> list[str]:
        return [] if text in done else [part for part in text.split("\n\n") if any(map(str.isalpha, part))]

    wanted = {c.chapter: [part for text in _texts(c) for part in paragraphs(text)] for c in chapters}
    answers = translate(asker, [part for parts in wanted.values() for part in parts], language)
    known = {text: answer for text, answer in answers.items() if isinstance(answer, str)}
    gaps = [
        Gap(missing="chapters", reason=reason(answer), chapters=[index])
        for index, parts in wanted.items()
        for answer in map(answers.get, parts)
        if isinstance(answer, NoAnswer)
    ]

    def put(text: str) -> str:
        return "\n\n".join(known.get(part, part) for part in text.split("\n\n"))

    return Chapters(chapters=[_rewritten(chapter, put) for chapter in chapters], gaps=gaps)


def _texts(chapter: Chapter) -> list[str]:
    texts: list[str] = []

    def collect(text: str) -> str:
        texts.append(text)
        return text

    _rewritten(chapter, collect)
    return texts


def _rewritten(chapter: Chapter, rewrite: Callable[[str], str]) -> Chapter:
    return Chapter(
        chapter=chapter.chapter,
        title=rewrite(chapter.title),
        part=chapter.part and rewrite(chapter.part),
        summary=rewrite(chapter.summary),
        sections=[Section(title=rewrite(s.title), summary=rewrite(s.summary)) for s in chapter.sections],
        key_points=[point.model_copy(update={"text": rewrite(point.text)}) for point in chapter.key_points],
        listings=[block.model_copy(update={"caption": rewrite(block.caption)}) for block in chapter.listings],
    )


def _prompts() -> Iterator[Question[Any]]:
    for language in SAMPLE_LANGUAGES:
        yield retell_question(SAMPLE_PARTS, 100, language)
    yield translation("sv").question(["A paragraph.", "Another."])


def expected_summary_tokens(sizes: Sizes, notes: list[ExpectedNote]) -> int:
    """The likely size of the summary of the chapter that has these notes."""
    if len(notes) == 1:
        return notes[0].summary_tokens
    return tokens_for(_expected_words(sizes, notes), sizes.language)


def _expected_words(sizes: Sizes, notes: list[ExpectedNote]) -> int:
    noted = sum(note.summary_tokens for note in notes) * 100 // tokens_for(100, sizes.book.language)
    return _merged_words(noted, sizes.window)


def _estimate(sizes: Sizes) -> list[Call]:
    calls, untranslated = [], []
    for notes in sizes.chapters:
        summaries = [note.summary_tokens for note in notes]
        if len(notes) > 1:
            last = retell_question([], _expected_words(sizes, notes), sizes.language)
            calls += estimate_retelling(sizes.window, summaries, last, sizes.language)
        if len(notes) == 1 or sizes.book.units[notes[0].chapter].sections:
            untranslated += summaries
        points = min(sum(note.points for note in notes), _EXTRA_POINTS + len(notes))
        untranslated += [ITEM_TOKENS // 2] * (points + 1)  # and the title; quotes are not translated
    if sizes.writing.translates(sizes.book):
        calls += translation(sizes.language).estimate(sizes.window, untranslated)
    return calls


CHAPTERS = ModelStep(
    id="chapters",
    output=Chapters,
    needs=(EXTRACT, CHUNK, READ),
    weight=8,
    optional=True,
    options=lambda settings: {
        "language": settings.writing.language,
        "corrections": {part: digest for part, digest in settings.corrections.items() if part != SUMMARY},
    },
    outdated=planned_for_another_window,
    write=_write_chapters,
    offline=lambda engine, inputs: engine.chapters(inputs[READ]),
    corrected=lambda corrections, write: corrected_chapters(write(), corrections),
    prompts=_prompts,
    estimate=_estimate,
)
