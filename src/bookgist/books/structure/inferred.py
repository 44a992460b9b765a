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
from bookgist.books.structure.layout import FoundHeading, Layout, Role, is_closing, reads_as_title
from bookgist.books.structure.series import Series, could_be_heading, find_series
from bookgist.books.structure.subtitles import with_subtitles
from bookgist.books.structure.unnumbered import divides_book, find_titles, unnumbered_peers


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
    spanning = [s for s in every if divides_book(layout, s.members, 3 if s.label.rank is Rank.OTHER else 2)]
    named = [series for series in every if series.label.rank is Rank.CHAPTER]
    named = [s for s in named if not spanning or layout.is_spread(s.members, 0.85)]
    if named:
        return max(named, key=lambda series: (series in spanning, size(series), len(series.members)))
    parts = max((s for s in spanning if s.label.rank is Rank.PART), key=standing, default=None)
    others = max((s for s in spanning if s.label.rank is not Rank.PART), key=standing, default=None)
    if parts and others:  # what the parts hold may be chapters, or only stanzas and paragraphs
        holds_chapters = median(layout.lengths(others.members)) > min(500, layout.total / 40)
        return others if holds_chapters and others.label.rank is not Rank.SECTION else parts
    return parts or others


def _is_lopsided(layout: Layout, series: Series) -> bool:
    """Whether the count passes over much of the book, as when only some stories have chapters."""
    members = series.members
    usual = median(layout.lengths(members)[:-1])
    if len(series.runs) == 1:
        return layout.between(members[0], members[-1]) + usual < layout.total / 2
    return layout.largest_share(members) * layout.total > max(layout.total / 5, 6 * usual)


def _titles_in_parts(layout: Layout, series: Series, titles: list[int]) -> list[int]:
    """The chapters, if the count is one of parts that each open with the first of several long stories."""
    parts = series.members
    held = [at for at in titles if at > parts[0] and at not in parts]
    if series.label.rank is not Rank.PART or len(held) < len(parts) * 3:
        return []
    firsts = (held[min(bisect_left(held, part), len(held) - 1)] for part in parts)
    opened = all(0 < layout.between(part, first) < 100 for part, first in zip(parts, firsts, strict=True))
    return held if opened and median(layout.lengths(held)) > min(1000, layout.total / 12) else []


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
    larger = layout.blocks[titles[len(titles) // 2]].size > layout.blocks[members[0]].size + 0.1
    restarts = 1 < len(series.runs) <= len(titles)
    return (restarts and (larger or not series.label.title)) or (larger and len(titles) > len(members))


def _with_other_styles(layout: Layout, series: Series) -> list[int]:
    """Adds the headings that fill a hole in the count, or carry it on, in another style."""
    members = series.members
    gap = min(3, median(layout.blocks[at].gap for at in members))
    size = layout.blocks[members[0]].size
    found: list[int] = []
    for start, end in pairwise([-1, *members, len(layout.blocks)]):
        previous = layout.labels[start] if start >= 0 else None
        following = layout.labels[end] if end < len(layout.blocks) else None
        wanted = previous.number + 1 if previous else 1
        for at in range(start + 1, end):
            if following and following.number <= wanted:
                break
            block = layout.blocks[at]
            alike = block.gap >= gap and abs(block.size - size) < 0.05
            if alike and _stands_in(layout, at, series, wanted, in_hole=following is not None):
                found.append(at)
                wanted += 1
    return sorted(members + found)


def _stands_in(layout: Layout, at: int, series: Series, number: int, in_hole: bool) -> bool:
    label, model = layout.labels[at], series.label
    if not label:
        text = layout.blocks[at].text
        alike = model.rank is Rank.CHAPTER and layout.is_short(at) and layout.is_set_off(at)
        return alike and says_chapter(text) and model.word in fold(text) and not is_closing(text)
    if label.number != number or label.rank not in (model.rank, Rank.OTHER):
        return False
    if in_hole and label.word == model.word and layout.is_short(at) and not layout.blocks[at].link:
        return layout.stands_alone(at)
    alike = bool(label.title) == bool(model.title) and layout.is_set_off(at)
    return alike and could_be_heading(layout, at, label)


def _parts(layout: Layout, series: Series, chapters: list[int], every: list[Series]) -> list[int]:
    starts = set()
    for other in every:
        if other is not series and other.label.rank is Rank.PART and len(other.members) > 1:
            # Each part begins a chapter of its own, unlike a list of "books" inside one chapter.
            opened = {bisect_left(chapters, at) for at in other.members}
            if len(opened) > len(other.members) * 0.6:
                starts.update(other.members)
    restarts = {run[0] for run in series.runs} if series.runs[1:] else set()
    for previous, chapter in pairwise([-1, *chapters]):
        above = list(takewhile(layout.is_short, range(chapter - 1, max(previous, chapter - 5), -1)))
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
    """Another series before the first chapter, such as the letters that open a novel."""
    for other in every:
        members = other.members
        if other is series or other.label.bare or other.label.rank is not Rank.OTHER or len(members) < 2:
            continue
        if members[-1] < chapters[0] and all(
            layout.is_set_off(at) or not other.label.title for at in members
        ):
            yield from (FoundHeading(at, at + 1, layout.blocks[at].text) for at in members)


def _sections(layout: Layout, every: list[Series], headings: list[FoundHeading]) -> set[int]:
    numbered = [s.members for s in every if s.label.rank is Rank.SECTION and s.label.word.count(".") < 2]
    most = max(map(len, numbered), default=0)
    if numbered := [members for members in numbered if len(members) > max(1, most / 3)]:
        return set(
            max(numbered, key=lambda members: (round(layout.blocks[members[0]].size, 1), len(members)))
        )
    chapter_size = median(layout.blocks[heading.end - 1].size for heading in headings)
    larger = [
        at
        for at, b in enumerate(layout.blocks)
        if LARGE < b.size < chapter_size - 0.05 and layout.is_short(at)
    ]
    sizes = Counter(layout.blocks[at].size for at in larger)
    size = max((size for size, count in sizes.items() if count > 2), default=0)
    return {at for at in larger if layout.blocks[at].size == size}
