"""Headings without a number, known by the book's own contents, by their look or by their name."""

import re
from collections import Counter, defaultdict
from statistics import median, median_low
from typing import NamedTuple

from bookgist.books.cleaning import key
from bookgist.books.draft import LARGE
from bookgist.books.structure.labels import says_chapter
from bookgist.books.structure.layout import FoundHeading, Layout, Role, is_closing, join_title, reads_as_title
from bookgist.books.structure.names import BODY, read_name

_SHORTEST_USUAL = 100  # tokens: lines that come more often than this are a list
_WIDEST_GAP = 4
_WORDED = re.compile(r"""[“"'‘«_\[(¿¡]?[^\W\u02b0-\u02ff]""")  # not a sign from a formula


class _Look(NamedTuple):
    """Sorts by prominence."""

    size: float
    gap: int = 0  # at least
    bold: bool = False
    capitals: bool = False


def divides_book(layout: Layout, starts: list[int], least: int) -> bool:
    if len(starts) < least:
        return False
    spread = layout.is_spread(starts, 0.8 if layout.is_large(starts[-1]) and len(starts) > 2 else 0.55)
    return spread and median(layout.lengths(starts)) >= min(_SHORTEST_USUAL, layout.total / 12)


def find_titles(layout: Layout, listed: set[str]) -> list[int]:
    return _listed_titles(layout, listed) or _titles_by_look(layout)


def _listed_titles(layout: Layout, listed: set[str]) -> list[int]:
    found: dict[str, int] = {}
    for at, block in enumerate(layout.blocks if listed else ()):
        if layout.is_short(at) and block.gap and (title := key(block.text)) in listed:
            rival = layout.blocks[found.setdefault(title, at)]
            if (block.size, block.gap) > (rival.size, rival.gap):
                found[title] = at
    members = sorted(found.values())
    if len({round(layout.blocks[at].size, 1) for at in members}) > 1:
        return []  # the list has sections too, and the type tells them apart
    return _with_same_room(layout, members) if len(members) > 1 and layout.is_spread(members) else []


def _with_same_room(layout: Layout, listed: list[int]) -> list[int]:
    """Where wide gaps mark the titles, they correct the list, which may name sections or misquote a title."""
    gap = min(_WIDEST_GAP, median_low(layout.blocks[at].gap for at in listed))
    wide = [at for at in listed if layout.blocks[at].gap >= gap]
    if gap < 3 or len(wide) < len(listed) * 0.7:
        return listed
    capitals = all(layout.blocks[at].text.isupper() for at in wide)
    kept = listed[:1] + [at for at in listed[1:] if layout.blocks[at].gap >= gap - 1]
    alike = [
        at
        for at in _looks(layout).get(_Look(1.0, gap, False, capitals), [])
        if at > listed[0] and not layout.is_numbered(at) and not layout.blocks[at].matter
    ]
    return sorted({*kept, *alike}) if len(alike) < len(listed) * 1.5 else kept


def _titles_by_look(layout: Layout) -> list[int]:
    """The most prominent look that short lines share throughout the book."""
    looks = _looks(layout)
    for look in sorted(looks, reverse=True):
        members = looks[look]
        if look.gap > 2:  # one blank line more or less does not make another level
            wider = looks[look._replace(gap=look.gap - 1)]
            members = wider if len(wider) <= len(members) * 1.5 else members
        if look == _Look(1.0, 1):  # with nothing to set it off, a line must at least lack a full stop
            members = [at for at in members if layout.blocks[at].text[-1].isalnum()]
        counts = {
            at for at in members if (label := layout.labels[at]) and label.is_certain and not label.title
        }
        if len({layout.blocks[at].text for at in counts}) < len(counts):
            members = [at for at in members if at not in counts]  # it restarts under each of the others
        lengths = layout.lengths(members)
        members = [at for at, length in zip(members, lengths, strict=True) if length > layout.tokens[at]]
        titles = {text for at in members if _WORDED.match(text := layout.blocks[at].text)}
        # The first line of a file has all the room above it, so it counts for little.
        least = 3 if look.gap == 1 or (look.gap > 2 and members[:1] == [0]) else 2
        if len(titles) >= len(members) * 0.8 and divides_book(layout, members, least):
            return members
    return []


def _looks(layout: Layout) -> dict[_Look, list[int]]:
    looks: dict[_Look, list[int]] = defaultdict(list)
    for at, block in enumerate(layout.blocks):
        if not layout.is_short(at) or not block.gap or block.link or block.size < 0.95:
            continue
        if layout.is_large(at) and any(map(str.isalpha, block.text)):
            looks[_Look(round(block.size, 1))].append(at)
        elif layout.stands_alone(at) and layout.tokens[at] <= 25 and _is_title(block.text):
            for gap in range(1, min(block.gap, _WIDEST_GAP) + 1):
                looks[_Look(1.0, gap, block.bold, block.text.isupper())].append(at)
    return looks


def _is_title(text: str) -> bool:
    return (reads_as_title(text) or says_chapter(text)) and not is_closing(text)


def unnumbered_peers(layout: Layout, headings: list[FoundHeading], listed: set[str]) -> list[FoundHeading]:
    """Prefaces, epilogues, indexes and the like, which stand beside the chapters."""
    chapters = [
        heading for heading in headings if heading.role is Role.CHAPTER and heading.at < len(layout.blocks)
    ]
    first, last = min(chapter.at for chapter in chapters), max(chapter.at for chapter in chapters)
    size = median(max(b.size for b in layout.blocks[c.at : max(c.end, c.at + 1)]) for c in chapters)
    gap = median(layout.blocks[chapter.at].gap for chapter in chapters)
    taken = {at for heading in headings for at in range(heading.at, heading.end)}
    taken |= {chapter.end for chapter in chapters}  # a chapter's first section
    candidates = [
        at
        for at, block in enumerate(layout.blocks)
        if at not in taken
        and layout.is_short(at)
        and block.gap
        and not block.link
        and not block.text[0].islower()
        and (block.text[0] not in '“"«„「' or layout.is_set_off(at))
        if size <= LARGE or block.size >= size * 0.68
    ]
    names = {at: name for at in candidates if (name := read_name(layout.blocks[at].text))}
    repeats = Counter(key(layout.blocks[at].text) for at in names)

    def believed(at: int) -> bool:
        block, name, outside = layout.blocks[at], names.get(at), not first <= at <= last
        if not name:
            prominent = block.size >= size * 0.97 if size > LARGE else block.gap >= max(2, gap - 1)
            known = size > LARGE or key(block.text) in listed
            return outside and prominent and known and not layout.is_numbered(at) and len(key(block.text)) > 1
        if size > LARGE:
            return block.size >= size * (0.68 if at < first else 0.8 if at > last and name != BODY else 0.97)
        if repeats[key(block.text)] > 2:
            return False  # what recurs in chapter after chapter is a section
        if at < first and name == BODY and layout.stands_alone(at) and not layout.is_short(at + 1):
            return True
        if block.text[-1] in ".。:" and not layout.is_set_off(at):
            return False
        if outside:
            return block.gap >= min(gap, 2) or (at < first and block.text.isupper())
        return name == BODY and block.gap >= gap

    peers: list[FoundHeading] = []
    for at in filter(believed, candidates):
        if peers and peers[-1].end == at and at not in names:
            peers[-1].title, peers[-1].end = join_title(peers[-1].title, layout.blocks[at].text), at + 1
        else:
            peers.append(FoundHeading(at, at + 1, layout.blocks[at].text))
    return peers
