"""Merge each chapter's notes, in the target language. One note in the right language needs no call."""

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import Any

from bookgist.books import Book, Unit
from bookgist.models.question import NoAnswer, Question
from bookgist.report.content import Chapter, Gap, Section, Statement
from bookgist.steps.chunk import CHUNK
from bookgist.steps.common.asking import Asker, planned_for_another_window, reason
from bookgist.steps.common.batching import translate, translation
from bookgist.steps.common.citing import prose, sentences_of
from bookgist.steps.common.merging import (
    SAMPLE_BLOCKS,
    Block,
    SummaryMerger,
    estimate_retelling,
    note_block,
    retell_question,
)
from bookgist.steps.common.names import Naming
from bookgist.steps.common.picking import best_of_each
from bookgist.steps.common.prompts import SAMPLE_LANGUAGES, scaled, tokens_for
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, ExpectedNote, Sizes
from bookgist.steps.corrections import Correction, correct_chapters, of_chapters
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep, asker_for
from bookgist.steps.names import NAMES, naming
from bookgist.steps.read import READ
from bookgist.steps.results import Chapters, Index, Names, Note, Notes
from bookgist.steps.step import Inputs, chosen
from bookgist.text import count_words

_MOST_WORDS = 350
_EXTRA_POINTS = 4  # a chapter keeps this many key points more than it has notes


def _write_chapters(asker: Asker, inputs: Inputs) -> Chapters:
    book, notes, options = inputs[EXTRACT], inputs[READ], inputs.settings.writing
    groups = [list(group) for _, group in groupby(notes.notes, lambda note: note.chapter)]
    names = naming(inputs, asker.planned_window([note.summary for note in notes.notes]))
    merger = SummaryMerger(asker, "chapters", options.language_for(book), options.translates(book), names)
    asker.context.progress(0, len(groups))

    def merged(group: list[Note]) -> list[Statement] | None:
        sentences = _merge(merger, book, group)
        asker.context.tick()
        return sentences

    written = asker.context.map(merged, groups)
    chapters = [
        gather_chapter(book.units[g[0].chapter], g, own) for g, own in zip(groups, written, strict=True)
    ]
    if not merger.translating:
        return Chapters(chapters=chapters, gaps=merger.gaps)
    translated = _translate(merger, chapters, {sentence.text for own in written for sentence in own or ()})
    return Chapters(chapters=translated.chapters, gaps=merger.gaps + translated.gaps)


def _merge_early(inputs: Inputs, chapter: Notes) -> None:
    """Merge a chapter while others are being read. A translation must wait for the names."""
    book, options = inputs[EXTRACT], inputs.settings.writing
    if (asker := asker_for(inputs)) and not options.translates(book):
        names = Naming(Index(), Names(), 0)
        _merge(
            SummaryMerger(asker, "chapters", options.language_for(book), False, names), book, chapter.notes
        )


def _merge(merger: SummaryMerger, book: Book, notes: list[Note]) -> list[Statement] | None:
    if len(notes) < 2:
        return None
    window = merger.asker.planned_window([note.summary for note in notes])
    words = _merged_words(
        sum(count_words(note.summary) for note in notes), book.language, merger.language, window
    )
    merged = merger.merge([note_block(book, note) for note in notes], lambda last: merger.retell(last, words))
    # A small model may answer with a phrase. The notes themselves, joined, then say more.
    return merged if merged and count_words(prose(merged)) >= words // 8 else None


def _merged_words(noted: int, noted_in: str, language: str, window: int) -> int:
    english = noted * 100 // scaled(100, noted_in)
    return min(scaled(min(english, 130 + english // 4, _MOST_WORDS), language), window // 10)


def gather_chapter(unit: Unit, notes: list[Note], merged: list[Statement] | None = None) -> Chapter:
    """Make a chapter from its notes. Without `merged` sentences, theirs are joined."""
    return Chapter(
        chapter=notes[0].chapter,
        title=unit.title,
        part=unit.part,
        summary=prose(merged) if merged else "\n\n".join(note.summary for note in notes),
        sentences=merged or [sentence for note in notes for sentence in note.sentences],
        sections=_sections(unit, notes),
        key_points=best_of_each([note.key_points for note in notes], _EXTRA_POINTS + len(notes)),
        listings=best_of_each([note.listings for note in notes], 2 + len(notes) // 3),
    )


def chapter_block(book: Book, chapter: Chapter) -> Block:
    sentences = chapter.sentences or sentences_of(chapter.summary)
    return Block(chapter.title, sentences, len(book.units[chapter.chapter].text), [chapter.chapter])


def _sections(unit: Unit, notes: list[Note]) -> list[Section]:
    """Each note goes under the headings that begin in it, or else under the note before."""
    if len(notes) < 2 or not unit.sections:
        return []
    sections: list[Section] = []
    for note in notes:
        headings = [mark.label for mark in unit.sections if note.start <= mark.offset < note.end]
        if headings or not sections:
            title = " · ".join(headings) if len(headings) <= 3 else f"{headings[0]} – {headings[-1]}"
            sections.append(
                Section(title=title or unit.title, summary=note.summary, sentences=note.sentences)
            )
        else:
            sections[-1].summary += f"\n\n{note.summary}"
            sections[-1].sentences += note.sentences
    return sections


def _translate(merger: SummaryMerger, chapters: list[Chapter], done: set[str]) -> Chapters:
    """Translate sentence by sentence, so each keeps its evidence. One that fails stays, and is a gap."""
    wanted = {
        c.chapter: [t for t in _texts(c) if t not in done and any(map(str.isalpha, t))] for c in chapters
    }
    answers = translate(
        merger.asker, [text for own in wanted.values() for text in own], merger.language, merger.names
    )
    known = {text: answer for text, answer in answers.items() if isinstance(answer, str)}
    gaps = [
        Gap(missing="chapters", reason=reason(answer), chapters=[index])
        for index, own in wanted.items()
        for answer in map(answers.get, own)
        if isinstance(answer, NoAnswer)
    ]
    return Chapters(chapters=[_rewritten(c, lambda text: known.get(text, text)) for c in chapters], gaps=gaps)


def _texts(chapter: Chapter) -> list[str]:
    texts: list[str] = []

    def collect(text: str) -> str:
        texts.append(text)
        return text

    _rewritten(chapter, collect)
    return texts


def _rewritten(chapter: Chapter, rewrite: Callable[[str], str]) -> Chapter:
    def each(statements: list[Statement]) -> list[Statement]:
        return [Statement(text=rewrite(one.text), evidence=one.evidence) for one in statements]

    return Chapter(
        chapter=chapter.chapter,
        title=rewrite(chapter.title),
        part=chapter.part and rewrite(chapter.part),
        summary=prose(sentences := each(chapter.sentences)),
        sentences=sentences,
        sections=[
            Section(
                title=rewrite(section.title), summary=prose(own := each(section.sentences)), sentences=own
            )
            for section in chapter.sections
        ],
        key_points=each(chapter.key_points),
        listings=[block.model_copy(update={"caption": rewrite(block.caption)}) for block in chapter.listings],
    )


def _corrected(corrections: Mapping[str, Correction], write: Callable[[], Chapters]) -> Chapters:
    correct_chapters((written := write()).chapters, corrections)
    return written


def _prompts() -> Iterator[Question[Any]]:
    for language in SAMPLE_LANGUAGES:
        yield retell_question(SAMPLE_BLOCKS, 100, language)
    yield translation("sv").question(["A paragraph.", "Another."])


def expected_summary_tokens(sizes: Sizes, notes: list[ExpectedNote]) -> int:
    """The likely size of the summary of the chapter that has these notes."""
    if len(notes) == 1:
        return notes[0].summary_tokens
    return tokens_for(_expected_words(sizes, notes), sizes.language)


def _expected_words(sizes: Sizes, notes: list[ExpectedNote]) -> int:
    noted = sum(note.summary_tokens for note in notes) * 100 // tokens_for(100, sizes.book.language)
    return _merged_words(noted, sizes.book.language, sizes.language, sizes.window)


def _estimate(sizes: Sizes) -> list[Call]:
    calls, untranslated = [], []
    for notes in sizes.chapters:
        summaries = [note.summary_tokens for note in notes]
        if len(notes) > 1:
            last = retell_question([], _expected_words(sizes, notes), sizes.language)
            calls += estimate_retelling(sizes.window, summaries, last, sizes.language)
        if len(notes) == 1 or sizes.book.units[notes[0].chapter].sections:
            untranslated += [ITEM_TOKENS // 2] * (sum(summaries) * 2 // ITEM_TOKENS)
        points = min(sum(note.points for note in notes), _EXTRA_POINTS + len(notes))
        untranslated += [ITEM_TOKENS // 2] * (points + 1)  # and the title; quotes are not translated
    if sizes.writing.translates(sizes.book):
        calls += translation(sizes.language).estimate(sizes.window, untranslated)
    return calls


CHAPTERS = ModelStep(
    id="chapters",
    output=Chapters,
    needs=(EXTRACT, CHUNK, READ, NAMES),
    weight=8,
    when=chosen("chapters"),
    options=lambda settings: {
        "language": settings.writing.language,
        "corrections": of_chapters(settings.corrections),
    },
    outdated=planned_for_another_window,
    head_start=_merge_early,
    write=_write_chapters,
    offline=lambda engine, inputs: engine.chapters(inputs[READ]),
    corrected=_corrected,
    prompts=_prompts,
    estimate=_estimate,
)
