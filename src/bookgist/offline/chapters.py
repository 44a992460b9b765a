"""Notes on each chunk, and chapters made from them."""

import math
import re
from itertools import groupby
from typing import TypeVar

from bookgist.offline.corpus import Corpus
from bookgist.offline.selection import Picker, Scorer
from bookgist.report.content import Chapter, Listing, Section, Statement
from bookgist.steps.results import Chunk, Note
from bookgist.text import count_words

_T = TypeVar("_T")

_LISTINGS = 3  # for each chapter
_PLACEHOLDER = re.compile(r"\s*\{\{.*\}\}\s*", re.S)  # code that a site generator would have pasted in
_OPENING = 200  # characters shown of a passage that has no prose


def note_on(corpus: Corpus, scorer: Scorer, chunk: Chunk) -> Note:
    """The chunk's share of its chapter's summary and key points, which repeat no sentence."""
    sentences = corpus.prose(chunk.chapter, chunk.start, chunk.end)
    if not sentences:
        return _note_without_prose(corpus, chunk)
    whole, own = corpus.lengths[chunk.chapter], corpus.length(sentences)
    enough = 0.15 * max(sentence.clarity for sentence in sentences)
    clear = [sentence for sentence in sentences if sentence.clarity >= enough]
    picker = Picker(corpus, scorer)
    # A chapter four times as long gets about twice as much.
    words = min(own / 3, (25 + 1.5 * math.sqrt(whole)) * own / whole)
    summary = picker.fill(clear, words * corpus.cues.word_length)
    count = max(1, round((2 + math.sqrt(whole) / 25) * own / whole))
    if corpus.kind == "fiction":  # a story's points follow it from start to end
        points = [point for stretch in _evenly(clear, count) for point in picker.best(stretch, 1)]
    else:
        points = picker.best(clear, count)
    return Note(
        **chunk.model_dump(),
        summary=corpus.join(summary),
        sentences=corpus.statements(summary),
        key_points=corpus.statements(points or summary[:1]),
    )


def _evenly(items: list[_T], count: int) -> list[list[_T]]:
    """At most `count` runs of nearly equal length."""
    runs = (items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count))
    return [run for run in runs if run]


def _note_without_prose(corpus: Corpus, chunk: Chunk) -> Note:
    """The summary of a chunk with no prose: its opening or title, unless the chapter has prose elsewhere."""
    unit = corpus.book.units[chunk.chapter]
    if corpus.prose(chunk.chapter, 0, len(unit.text)) or unit.text[: chunk.start].strip():
        return Note(**chunk.model_dump(), summary="")
    listings = corpus.listings[chunk.chapter]
    opening = (listings[0][1].text if listings else unit.text).strip().partition("\n")[0][:_OPENING]
    start = unit.text.find(opening)
    evidence = [corpus.cite(chunk.chapter, start, start + len(opening))] if opening else []
    text = f"`{opening}`" if listings and "`" not in opening else opening or unit.title
    shown = [Statement(text=text, evidence=evidence)]
    return Note(**chunk.model_dump(), summary=text, sentences=shown, key_points=shown)


def chapters_from(corpus: Corpus, scorer: Scorer, notes: list[Note]) -> list[Chapter]:
    chapters = []
    for index, group in groupby(notes, key=lambda note: note.chapter):
        unit, own = corpus.book.units[index], list(group)
        sentences = [sentence for note in own for sentence in note.sentences]
        chapters.append(
            Chapter(
                chapter=index,
                title=unit.title,
                part=unit.part,
                summary=corpus.join(sentences),
                sentences=sentences,
                sections=_sections(corpus, scorer, index, own) if corpus.kind != "fiction" else [],
                key_points=[point for note in own for point in note.key_points],
                listings=_listings(corpus, index) if corpus.kind == "technical" else [],
            )
        )
    return chapters


def _sections(corpus: Corpus, scorer: Scorer, chapter: int, notes: list[Note]) -> list[Section]:
    unit = corpus.book.units[chapter]
    if len(unit.sections) < 2:
        return []
    shown = {statement.text for note in notes for statement in note.sentences + note.key_points}
    ends = [*(mark.offset for mark in unit.sections[1:]), len(unit.text)]
    sections = []
    for mark, end in zip(unit.sections, ends, strict=True):
        prose = [s for s in corpus.prose(chapter, mark.offset, end) if s.clarity > 0.03]
        fresh = [s for s in prose if s.text not in shown]
        if best := corpus.statements(
            Picker(corpus, scorer).best(fresh or prose, 1 if len(prose) < 15 else 2)
        ):
            sections.append(Section(title=mark.label, summary=corpus.join(best), sentences=best))
    return sections


def _listings(corpus: Corpus, chapter: int) -> list[Listing]:
    """The best short listing from each part of the chapter."""
    found = [
        listing.model_copy(update={"caption": _caption(corpus, chapter, start)})
        for (start, _), listing in corpus.listings[chapter]
        if not _PLACEHOLDER.fullmatch(listing.text)
    ]
    best = (max(stretch, key=_listing_worth) for stretch in _evenly(found, _LISTINGS))
    return [listing for listing in best if listing.text.count("\n") < 30]


def _caption(corpus: Corpus, chapter: int, start: int) -> str:
    """The sentence that ends in a colon directly before a listing. Any other may be about something else."""
    for lead in corpus.prose(chapter, start - 300, start)[-1:]:
        adjacent = corpus.book.units[chapter].text[lead.end : start].isspace()
        if adjacent and lead.text.endswith((":", "：")) and lead.words >= 5 and not lead.scrap:
            return lead.text[:-1].rstrip()
    return ""


def _listing_worth(listing: Listing) -> float:
    lines = listing.text.count("\n") + 1
    size = min(1, count_words(listing.text) / 12) * min(1, 12 / lines) ** 2
    output = listing.syntax in ("console", "text", "output") or "error" in listing.text.lower()
    size *= 0.4 if lines == 1 and listing.kind == "code" else 1
    return size * (0.3 if output else 1) * (1 if listing.caption else 0.5)
