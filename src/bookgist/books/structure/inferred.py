"""Chapters in a book that does not mark them, found by numbering, type, spacing and its own contents."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile
from statistics import median

from bookgist.books.cleaning import fold
from bookgist.books.draft import LARGE
from bookgist.books.structure.contents import listed_titles
from bookgist.books.structure.labels import Rank, says_chapter
from bookgist.books.structure.layout import (
    FEWEST_CHAPTERS,
    FoundHeading,
    Layout,
    Role,
    is_closing,
    reads_as_title,
)
from bookgist.books.structure.series import Series, could_be_heading, find_series
from bookgist.books.structure.subtitles import with_subtitles
from bookgist.books.structure.unnumbered import divides_book, find_titles, unnumbered_peers

_LARGEST_SHARE = 0.85  # Lines that say "Chapter" are believed unless they leave this share in one piece.
_SHORTEST_CHAPTER = 500  # What a part holds is stanzas or paragraphs if it usually has fewer tokens,
_MOST_IN_SHORT_BOOK = 40  # unless the book is so short that they are no more than this many.
_TIMES_USUAL = 6  # A count passes over some stories if it leaves a piece this many times the usual length
_LONG_SHARE = 0.2  # that holds this share of the book.
_PART_OPENING = 100  # A part's title has no more tokens than this before its first chapter.
_PART_LINES = 4  # A part's heading stands within this many lines above its first chapter's.


def infer_headings(layout: Layout) -> list[FoundHeading]:
    listed = listed_titles(layout)
    every = find_series(layout)
    series = _chapter_series(layout, every)
    doubtful = not series or series.label.bare or series.label.rank in (Rank.SECTION, Rank.PART)
    titles = find_titles(layout, listed) if doubtful or (series and _is_lopsided(layout, series)) else []
    if series and (held := _titles_in_parts(layout, series, titles)):
        headings = [FoundHeading(at, at + 1, layout.blocks[at].text) for at in held]
        headings += with_subtitles(layout, series.members, set(held), Role.PART)
    elif series and not _outranked(layout, series, every, titles):
        chapters = _with_other_styles(layout, series)
        headings = with_subtitles(layout, chapters, set(chapters))
        headings += with_subtitles(layout, _parts(layout, series, chapters, every), set(chapters), Role.PART)
        headings += _companions(layout, series, chapters, every)
    elif titles:
        headings = [FoundHeading(at, at + 1, layout.blocks[at].text) for at in titles]
    else:
        return []
    headings += unnumbered_peers(layout, headings, listed if series else set())
    taken = {at for heading in headings for at in range(heading.at, heading.end)}
    sections = _sections(layout, every, headings) - taken
    headings += [FoundHeading(at, at + 1, layout.blocks[at].text, Role.SECTION) for at in sections]
    return sorted(headings, key=lambda heading: heading.at)


def _chapter_series(layout: Layout, every: list[Series]) -> Series | None:
    def size(series: Series) -> float:
        return round(median(layout.blocks[at].size for at in series.members), 1)

    def standing(series: Series) -> tuple[float, ...]:
        return (
            series.label.rank is not Rank.SECTION,
            size(series),
            len(series.runs) == 1 or not series.label.bare,
            median(layout.blocks[at].gap for at in series.members),
            -len(series.runs),
            len(series.members),
        )

    every = [series for series in every if len(series.members) > 1 and series.label.word.count(".") < 2]
    spanning = [
        s
        for s in every
        if divides_book(layout, s.members, FEWEST_CHAPTERS if s.label.rank is Rank.OTHER else 2)
    ]
    named = [series for series in every if series.label.rank is Rank.CHAPTER]
    named = [s for s in named if not spanning or layout.is_spread(s.members, _LARGEST_SHARE)]
    if named:
        return max(named, key=lambda series: (series in spanning, size(series), len(series.members)))
    parts = max((s for s in spanning if s.label.rank is Rank.PART), key=standing, default=None)
    others = max((s for s in spanning if s.label.rank is not Rank.PART), key=standing, default=None)
    if parts and others:  # what the parts hold may be chapters, or only stanzas and paragraphs
        holds_chapters = _are_chapter_length(layout, others.members)
        return others if holds_chapters and others.label.rank is not Rank.SECTION else parts
    return parts or others


def _are_chapter_length(layout: Layout, starts: list[int]) -> bool:
    return median(layout.lengths(starts)) > min(_SHORTEST_CHAPTER, layout.total / _MOST_IN_SHORT_BOOK)


def _is_lopsided(layout: Layout, series: Series) -> bool:
    """Whether the count passes over much of the book, as when only some stories have chapters."""
    members = series.members
    usual = median(layout.lengths(members)[:-1])
    if len(series.runs) == 1:
        return layout.between(members[0], members[-1]) + usual < layout.total / 2
    return layout.largest_share(members) * layout.total > max(
        layout.total * _LONG_SHARE, usual * _TIMES_USUAL
    )


def _titles_in_parts(layout: Layout, series: Series, titles: list[int]) -> list[int]:
    """The chapters, if the count is one of parts that each open with the first of several long stories."""
    parts = series.members
    held = [at for at in titles if at > parts[0] and at not in parts]
    if series.label.rank is not Rank.PART or len(held) < len(parts) * FEWEST_CHAPTERS:
        return []
    firsts = (held[min(bisect_left(held, part), len(held) - 1)] for part in parts)
    opened = all(
        0 < layout.between(part, first) < _PART_OPENING for part, first in zip(parts, firsts, strict=True)
    )
    return held if opened and _are_chapter_length(layout, held) else []


def _outranked(layout: Layout, series: Series, every: list[Series], titles: list[int]) -> bool:
    """Whether the numbers only divide stories or essays that have titles."""
    members = series.members
    numbered = set(members)
    if sum(at in numbered or at - 1 in numbered for at in titles) >= len(titles) / 2:
        return False
    roomier = median(layout.blocks[at].gap for at in titles) > median(layout.blocks[at].gap for at in members)
    if _is_lopsided(layout, series) and (series.runs[1:] or (roomier and len(titles) > len(members))):
        return layout.largest_share(titles) < layout.largest_share(members)
    if any(other.label.rank is Rank.PART and len(other.members) > 1 for other in every):
        return False
    larger = layout.look(titles[len(titles) // 2]).size > layout.look(members[0]).size
    restarts = 1 < len(series.runs) <= len(titles)
    return (restarts and (larger or not series.label.title)) or (larger and len(titles) > len(members))


def _with_other_styles(layout: Layout, series: Series) -> list[int]:
    """Adds the headings that fill a hole in the count, or carry it on, in another style."""
    members = series.members
    gap = min(2, median(layout.blocks[at].gap for at in members))
    found: list[int] = []
    for start, end in pairwise([-1, *members, len(layout.blocks)]):
        previous = layout.labels[start] if start >= 0 else None
        following = layout.labels[end] if end < len(layout.blocks) else None
        wanted = previous.number + 1 if previous else 1
        for at in range(start + 1, end):
            if following and following.number <= wanted:
                break
            alike = layout.blocks[at].gap >= gap and layout.same_size(at, members[0])
            if alike and _stands_in(layout, at, series, wanted):
                found.append(at)
                wanted += 1
    return sorted(members + found)


def _stands_in(layout: Layout, at: int, series: Series, number: int) -> bool:
    label, model = layout.labels[at], series.label
    if not label:
        text = layout.blocks[at].text
        alike = model.rank is Rank.CHAPTER and layout.is_short(at) and layout.is_set_off(at)
        return alike and says_chapter(text) and model.word in fold(text) and not is_closing(text)
    if label.number != number or label.rank not in (model.rank, Rank.OTHER):
        return False
    alike = bool(label.title) == bool(model.title) and layout.is_set_off(at)
    return alike and could_be_heading(layout, at, label)


def _parts(layout: Layout, series: Series, chapters: list[int], every: list[Series]) -> list[int]:
    starts = set()
    for other in every:
        if other is not series and other.label.rank is Rank.PART and len(other.members) > 1:
            # Each part begins a chapter of its own, unlike a list of "books" inside one chapter.
            opened = {bisect_left(chapters, at) for at in other.members}
            if len(opened) > len(other.members) / 2:
                starts.update(other.members)
    restarts = {run[0] for run in series.runs} if series.runs[1:] else set()
    for previous, chapter in pairwise([-1, *chapters]):
        above = list(
            takewhile(layout.is_short, range(chapter - 1, max(previous, chapter - 1 - _PART_LINES), -1))
        )
        set_off = [at for at in above if layout.is_set_off(at) and not is_closing(layout.blocks[at].text)]
        labelled = [at for at in set_off if (label := layout.labels[at]) and label.rank is Rank.PART]
        titled = [
            at for at in set_off if layout.blocks[at].gap > 1 and reads_as_title(layout.blocks[at].text)
        ]
        if starts.isdisjoint(above):
            starts.update((labelled or (titled if chapter in restarts else []))[:1])
    return sorted(starts - set(chapters))


def _companions(
    layout: Layout, series: Series, chapters: list[int], every: list[Series]
) -> Iterator[FoundHeading]:
    """Another series outside the chapters, such as the letters that open a novel or its side stories."""
    for other in every:
        members = other.members
        if other is series or other.label.bare or other.label.rank is not Rank.OTHER or len(members) < 2:
            continue
        if members[-1] < chapters[0]:
            believed = all(layout.is_set_off(at) or not other.label.title for at in members)
        else:  # The last chapter may have numbered exercises or questions, which are short.
            alike = all(layout.look(at) == layout.look(chapters[-1]) for at in members)
            pieces = layout.lengths([chapters[-1], *members])
            believed = (
                members[0] > chapters[-1] and alike and min(pieces) > median(layout.lengths(chapters)) / 2
            )
        if believed:
            yield from (FoundHeading(at, at + 1, layout.blocks[at].text) for at in members)


def _sections(layout: Layout, every: list[Series], headings: list[FoundHeading]) -> set[int]:
    numbered = [s.members for s in every if s.label.rank is Rank.SECTION and s.label.word.count(".") < 2]
    most = max(map(len, numbered), default=0)
    if numbered := [members for members in numbered if len(members) > max(1, most / 2)]:
        return set(
            max(numbered, key=lambda members: (round(layout.blocks[members[0]].size, 1), len(members)))
        )
    chapter_size = median(layout.blocks[heading.end - 1].size for heading in headings)
    larger = [
        at for at, b in enumerate(layout.blocks) if LARGE < b.size < chapter_size and layout.is_short(at)
    ]
    sizes = Counter(layout.blocks[at].size for at in larger)
    size = max((size for size, count in sizes.items() if count > 2), default=0)
    return {at for at in larger if layout.blocks[at].size == size}
