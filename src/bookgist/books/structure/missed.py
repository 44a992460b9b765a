"""Looks again where the chapters suggest a missed heading: a gap in their count, or a very long one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median, median_low, mode
from typing import NamedTuple

from bookgist.books.draft import Block
from bookgist.books.structure.labels import NumberLabel, Rank, read_label, says_chapter
from bookgist.books.structure.layout import (
    FEWEST_CHAPTERS,
    FoundHeading,
    Layout,
    Look,
    Role,
    chapters_of,
    is_title,
)
from bookgist.books.structure.subtitles import with_subtitles

_MOST_SKIPPED = 10  # A count that skips more numbers than this is one of selections, years or poems.
_LONG = 1.8  # A chapter of this many times the usual length may be two.
_SHORTEST_SHARE = 0.25  # Each of the two must have this share of the usual length.
_SENTENCE_BREAK = re.compile(r"""(?<=[.!?…"”’»।] )(?=\w)|(?<=[。！？」』”])(?=第)""")
_LABEL = re.compile(r"第.{1,8}?[章回話话]|\S+ \w+\b[.:]?")


class Gap(NamedTuple):
    """Numbers that the chapters' count skips."""

    numbers: range
    start: int  # The missing headings belong from this block up to `end`.
    end: int
    model: NumberLabel  # This is the label of the chapter after the gap.


def find_gaps(headings: list[FoundHeading]) -> Iterator[Gap]:
    labelled = [(chapter, read_label(chapter.title)) for chapter in chapters_of(headings)]
    words = [label.word for _, label in labelled if label and label.rank is not Rank.SECTION]
    word = mode(words) if words else None
    if words.count(word or "") < max(2, len(labelled) / 2):
        return
    start, wanted, others = 0, 1, 0
    for chapter, label in labelled:
        if not label or label.word != word:
            others += 1  # A chapter without a number may stand for a missing one.
            continue
        # A second volume goes on from the first, so at the start only a missing first chapter counts.
        if others < label.number - wanted <= (_MOST_SKIPPED if start else 1):
            yield Gap(range(wanted, label.number), start, chapter.at, label)
        start, wanted, others = max(chapter.end, chapter.at + 1), label.number + 1, 0


def split_run_in_headings(layout: Layout, headings: list[FoundHeading]) -> tuple[Layout, list[FoundHeading]]:
    """Cuts in two each paragraph that has swallowed the heading of a missing chapter."""
    cuts = dict(cut for gap in find_gaps(headings) if not gap.model.bare for cut in _run_in(layout, gap))
    if not cuts:
        return layout, headings
    blocks: list[Block] = []
    moved = []
    for at, block in enumerate(layout.blocks):
        moved.append(len(blocks))
        blocks += _cut(block, *cuts[at]) if at in cuts else [block]
    moved.append(len(blocks))
    return Layout(blocks), [replace(h, at=moved[h.at], end=moved[h.end]) for h in headings]


def _run_in(layout: Layout, gap: Gap) -> Iterator[tuple[int, tuple[int, int]]]:
    """Yields each block that holds a missing heading, with the heading's offsets in it."""
    missing = set(gap.numbers)
    for at in range(gap.start, gap.end):
        block = layout.blocks[at]
        if block.verbatim or block.matter:
            continue
        for start in (0, *(found.end() for found in _SENTENCE_BREAK.finditer(block.text))):
            printed = _LABEL.match(block.text, start)
            label = read_label(printed[0]) if printed else None
            if not (printed and label and label.word == gap.model.word and label.number in missing):
                continue
            rest = block.text[printed.end() :].lstrip()
            titled = bool(gap.model.title) and len(rest) <= 2 * len(gap.model.title) and is_title(rest or "A")
            cites = (
                rest[:1].islower() or rest[:1] in tuple(",;，)") or block.text[printed.end() :][:1].isalpha()
            )
            if titled or not cites:
                missing.remove(label.number)
                yield at, (start, len(block.text) if titled or layout.is_short(at) > start else printed.end())
                break


def _cut(block: Block, start: int, end: int) -> Iterator[Block]:
    for first, last in pairwise([0, start, end, len(block.text)]):
        if text := block.text[first:last].strip():
            pages = tuple((offset - first, label) for offset, label in block.pages if first <= offset < last)
            yield replace(block, text=text, gap=1 if first else block.gap, pages=pages)


def with_missed(layout: Layout, headings: list[FoundHeading]) -> list[FoundHeading]:
    """Adds the headings that fill the gaps in the count, and then those inside very long chapters."""
    headings = _adding(layout, headings, [at for gap in find_gaps(headings) for at in _in_gap(layout, gap)])
    return _adding(layout, headings, list(_in_long_chapters(layout, headings)))


def _adding(layout: Layout, headings: list[FoundHeading], starts: list[int]) -> list[FoundHeading]:
    kept = [heading for heading in headings if heading.role is not Role.SECTION or heading.at not in starts]
    taken = {at for heading in kept for at in range(heading.at, max(heading.end, heading.at + 1))}
    added = with_subtitles(layout, [at for at in starts if at not in taken], {*taken, *starts})
    return sorted(kept + added, key=lambda heading: heading.at)


def _in_gap(layout: Layout, gap: Gap) -> Iterator[int]:
    """Here the missing number is evidence enough, whatever the line's type and the space around it."""
    start, model = gap.start, layout.look(gap.end)
    lines = [at for at in range(start, gap.end) if layout.is_short(at) and not layout.blocks[at].link]

    def fits(at: int, number: int) -> bool:
        label = layout.labels[at]
        if not label:  # The number may be misread or misspelt, as in "CHAPTER Il".
            return says_chapter(layout.blocks[at].text) and layout.look(at).type == model.type
        if label.number != number or label.rank is not gap.model.rank:
            return False
        if label.bare:  # A list's item or a page number is told from a heading only by its look.
            look = layout.look(at)
            alike = look.size >= model.size and (look.bold, look.capitals) == (model.bold, model.capitals)
            return alike and bool(label.title) == bool(gap.model.title) and _may_be_heading(layout, at)
        is_phrase = layout.stands_alone(at) and label.title[-1:].isalnum()  # It may begin in lower case.
        return label.word == gap.model.word and (is_phrase or _may_be_heading(layout, at))

    for number in gap.numbers:
        if found := [at for at in lines if at >= start and fits(at, number)]:
            yield (at := max(found, key=layout.look))
            start = at + 1


def _in_long_chapters(layout: Layout, headings: list[FoundHeading]) -> Iterator[int]:
    chapters = [chapter for chapter in chapters_of(headings) if chapter.end > chapter.at]
    if len(chapters) < FEWEST_CHAPTERS:
        return
    starts = [heading.at for heading in headings if heading.role is not Role.SECTION]
    ends = dict(pairwise([*starts, len(layout.blocks)]))
    usual = median(layout.between(chapter.at, ends[chapter.at]) for chapter in chapters)
    long = [chapter for chapter in chapters if layout.between(chapter.end, ends[chapter.at]) > usual * _LONG]
    sections = {heading.at for heading in headings if heading.role is Role.SECTION}

    def alike(chapter: FoundHeading, model: Look) -> Iterator[int]:
        """Yields the lines that are set like the model and would cut the chapter into two of fair length."""
        start, end = chapter.end, ends[chapter.at]
        for at in range(start, end):
            shorter = min(layout.between(start, at), layout.between(at, end))
            if shorter > usual * _SHORTEST_SHARE and at not in sections and _is_alike(layout, at, model):
                yield (start := at)

    labels = {chapter.at: label for chapter in chapters if (label := read_label(chapter.title))}
    if sum(label.bare or label.is_certain for label in labels.values()) <= len(chapters) / 2:
        # A look that chapters of the usual length have inside them is that of their sections.
        model = median_low(layout.look(chapter.end - 1) for chapter in chapters)
        if not any(next(alike(chapter, model), 0) for chapter in chapters if chapter not in long):
            yield from (at for chapter in long for at in alike(chapter, model))
        return
    # An unbroken count leaves room for a missed chapter only at its end, or in a preface or an appendix.
    for chapter in long:
        if chapter.at == max(labels):
            yield from _in_gap_at_end(layout, labels[chapter.at], chapter, ends[chapter.at])
        elif chapter.at not in labels and (model := layout.look(chapter.at)).gap > 1:
            found = alike(chapter, model)
            yield from (at for at in found if layout.look(at).gap >= model.gap and not layout.labels[at])


def _in_gap_at_end(layout: Layout, label: NumberLabel, chapter: FoundHeading, end: int) -> Iterator[int]:
    number = label.number + 1
    for at in range(chapter.end, end):
        own = layout.labels[at]
        if (
            own
            and (own.word, own.number) == (label.word, number)
            and not own.bare
            and _may_be_heading(layout, at)
        ):
            yield at
            number += 1


def _may_be_heading(layout: Layout, at: int) -> bool:
    label = layout.labels[at]
    title = label.title if label else layout.blocks[at].text
    return layout.is_short(at) and not layout.blocks[at].link and (not title or is_title(title))


def _is_alike(layout: Layout, at: int, model: Look) -> bool:
    if not _may_be_heading(layout, at):
        return False
    look = layout.look(at)
    if look.type != model.type or at in layout.bylines:
        return False
    if look.type != Look().type:
        return look.gap >= model.gap or not look.gap or layout.is_large(at)
    # With nothing but space to mark it, it is the line that closes a paragraph without being a sentence.
    ends_paragraph = not look.gap and layout.stands_over_prose(at) and not layout.is_short(at - 1)
    return ends_paragraph and layout.blocks[at].text[-1].isalnum() and layout.blocks[at - 1].text[-1] != ":"
