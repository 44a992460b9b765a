"""Headings without a number, known by the book's own contents, by their look or by their name."""

import re
import unicodedata
from collections import Counter, defaultdict
from statistics import median, median_low

from bookgist.books.cleaning import key
from bookgist.books.draft import LARGE
from bookgist.books.structure.layout import (
    FEWEST_CHAPTERS,
    WIDEST_GAP,
    FoundHeading,
    Layout,
    Look,
    Role,
    is_title,
    join_title,
)
from bookgist.books.structure.names import BODY, read_name

_SHORTEST_USUAL = 100  # Lines that come more often than once in this many tokens are a list,
_MOST_IN_SHORT_BOOK = 12  # unless the book is so short that they are no more than this many.
_LONGEST_PLAIN = 25  # A title that no type marks has no more tokens than this.
_SMALLEST = 0.95  # A title is not set smaller than the body.
_DISTINCT = 0.8  # This share of the titles differ, unlike a play's speakers or a stamp on each page.
_MOST_ADDED = 1.5  # A looser rule may add to a set of titles only until it is this many times as large.
_ROOMY = 3  # This many blank lines mark a heading by themselves.
_SAME_SIZE = 0.97  # Type of this share of the chapters' size is as large as theirs.
_SMALLER_SIZE = 0.68  # A preface or an index may have a heading this much smaller.
_WORDED = re.compile(r"""[^\w=<>+]{0,3}[^\W\u02b0-\u02ff]""")  # A sign from a formula is no title.
_QUOTED_OR_UNFINISHED = re.compile(r"""^["“„«‘].*[.!?…]["”“»’]?$|^[—–]|[,;]$""")


def divides_book(layout: Layout, starts: list[int], least: int) -> bool:
    if len(starts) < least:
        return False
    # Large type may mark very uneven chapters. So may space, if more of them follow the longest.
    lengths = layout.lengths(starts)
    roomy = lengths.index(max(lengths)) < len(starts) - 2 and all(layout.blocks[at].gap > 1 for at in starts)
    if len(starts) >= FEWEST_CHAPTERS and (roomy or layout.is_large(starts[-1])):
        spread = layout.between(0, starts[0]) < layout.total / 2
    else:
        spread = layout.is_spread(starts)
    shortest = min(_SHORTEST_USUAL, layout.total / _MOST_IN_SHORT_BOOK)
    return spread and median(lengths) >= shortest


def find_titles(layout: Layout, listed: set[str]) -> list[int]:
    return _listed_titles(layout, listed) or _titles_by_look(layout)


def _listed_titles(layout: Layout, listed: set[str]) -> list[int]:
    found: dict[str, int] = {}
    for at, block in enumerate(layout.blocks if listed else ()):
        if (
            layout.is_short(at)
            and (block.gap or layout.stands_over_prose(at))
            and (title := key(block.text)) in listed
        ):
            rival = layout.blocks[found.setdefault(title, at)]
            if (block.size, block.gap) > (rival.size, rival.gap):
                found[title] = at
    members = sorted(found.values())
    if len({round(layout.blocks[at].size, 1) for at in members}) > 1:
        return []  # the list has sections too, and the type tells them apart
    return _with_same_room(layout, members) if len(members) > 1 and layout.is_spread(members) else []


def _with_same_room(layout: Layout, listed: list[int]) -> list[int]:
    """Where wide gaps mark the titles, they correct the list, which may name sections or misquote a title."""
    gap = min(WIDEST_GAP, median_low(layout.blocks[at].gap for at in listed))
    wide = [at for at in listed if layout.blocks[at].gap >= gap]
    if gap < _ROOMY:
        return listed
    capitals = all(layout.blocks[at].text.isupper() for at in wide)
    kept = listed[:1] + [at for at in listed[1:] if layout.blocks[at].gap >= gap - 1]
    contents = max(
        (at for at in range(listed[0]) if layout.blocks[at].matter == "contents"), default=listed[0]
    )
    alike = [
        at
        for at in _looks(layout).get(Look(gap=gap, capitals=capitals), [])
        if at > contents and not layout.is_numbered(at) and not layout.blocks[at].matter
    ]
    return sorted({*kept, *alike}) if len(alike) < len(listed) * _MOST_ADDED else kept


def _titles_by_look(layout: Layout) -> list[int]:
    """The most prominent look that short lines share throughout the book."""
    looks = _looks(layout)
    for look in sorted(looks, reverse=True):
        members = looks[look]
        if look.gap >= _ROOMY:  # one blank line more or less does not make another level
            wider = looks[look._replace(gap=look.gap - 1)]
            members = wider if len(wider) <= len(members) * _MOST_ADDED else members
        if look == Look(gap=1):  # With nothing to set it off, a line must at least lack a full stop.
            members = [at for at in members if unicodedata.category(layout.blocks[at].text[-1])[0] in "LMN"]
        counts = {
            at for at in members if (label := layout.labels[at]) and label.is_certain and not label.title
        }
        if len({layout.blocks[at].text for at in counts}) < len(counts):
            members = [at for at in members if at not in counts]  # it restarts under each of the others
        lengths = layout.lengths(members)
        members = [at for at, length in zip(members, lengths, strict=True) if length > layout.tokens[at]]
        titles = {text for at in members if _WORDED.match(text := layout.blocks[at].text)}
        # The first line of a file has all the room above it, so it counts for little.
        opens_file = members[:1] == [0] and (look.gap >= _ROOMY or not layout.stands_over_prose(0))
        least = FEWEST_CHAPTERS if opens_file or (look.gap <= 1 and look.size == 1) else 2
        if len(titles) >= len(members) * _DISTINCT and divides_book(layout, members, least):
            return _with_kindred(layout, looks, look, members)
    return []


def _with_kindred(layout: Layout, looks: dict[Look, list[int]], look: Look, members: list[int]) -> list[int]:
    """Adds titles in other type that have as much room, and a first one that follows the book's title."""
    if look.size > 1 or look.gap < 2:
        return members
    roomy = {
        at
        for other, lines in looks.items()
        if other.gap == look.gap and other.type > look.type
        for at in lines
        if at > members[0] and layout.stands_over_prose(at)
    }
    first = next((at for at in range(1, members[0]) if layout.stands_over_prose(at)), 0)
    opening = [first] if first and first in looks[look._replace(gap=1)] else []
    return sorted({*members, *roomy, *opening}) if len(roomy) < len(members) * (_MOST_ADDED - 1) else members


def _looks(layout: Layout) -> dict[Look, list[int]]:
    """The lines that may be titles, by look. Each is listed under every narrower gap as well."""
    looks: dict[Look, list[int]] = defaultdict(list)
    for at, block in enumerate(layout.blocks):
        if not layout.is_short(at) or block.link or block.size < _SMALLEST or at in layout.bylines:
            continue
        look = layout.look(at)._replace(marked=0.0)
        if layout.is_large(at):
            if block.gap and not _is_display_text(layout, at):
                looks[Look(look.size)].append(at)
        elif layout.tokens[at] <= _LONGEST_PLAIN and is_title(block.text):
            has_room = at + 1 == len(layout.blocks) or layout.blocks[at + 1].gap > 0
            if has_room or layout.stands_over_prose(at):
                # Without a blank line above it, a line needs capitals, bold type or an ornament.
                for gap in range(look.type == Look(), look.gap + 1):
                    looks[look._replace(gap=gap)].append(at)
    return looks


def _is_display_text(layout: Layout, at: int) -> bool:
    """Whether this large type is a pull quote, a drop capital or the like, and so no heading."""
    text = layout.blocks[at].text
    letters = [character for character in text if character.isalpha()]
    if not letters or (len(letters) == 1 and text.isascii() and not layout.labels[at]):
        return True
    is_sentence = text.endswith((".", "。")) and not (is_title(text) or layout.is_numbered(at))
    return is_sentence or bool(_QUOTED_OR_UNFINISHED.search(text))


def unnumbered_peers(layout: Layout, headings: list[FoundHeading], listed: set[str]) -> list[FoundHeading]:
    """Prefaces, epilogues, indexes and the like, which stand beside the chapters."""
    chapters = [
        heading for heading in headings if heading.role is Role.CHAPTER and heading.at < len(layout.blocks)
    ]
    # What stands before the book's contents is its title page, however it is set.
    starts = sorted(chapter.at for chapter in chapters)
    contents = next((chapter.at for chapter in chapters[:2] if read_name(chapter.title) == "contents"), -1)
    first, last = next((at for at in starts if at > contents), starts[0]), starts[-1]
    size = median(max(b.size for b in layout.blocks[c.at : max(c.end, c.at + 1)]) for c in chapters)
    gap = median(layout.blocks[chapter.at].gap for chapter in chapters)
    taken = {at for heading in headings for at in range(heading.at, heading.end)}
    taken |= {chapter.end for chapter in chapters}  # a chapter's first section
    candidates = [
        at
        for at, block in enumerate(layout.blocks)
        if at not in taken
        and at not in layout.bylines
        and layout.is_short(at)
        and block.gap
        and not block.link
        and not block.text[0].islower()
        and (block.text[0] not in '“"«„「' or layout.is_set_off(at))
        if size <= LARGE or block.size >= size * _SMALLER_SIZE
    ]
    names = {at: name for at in candidates if (name := read_name(layout.blocks[at].text))}
    repeats = Counter(key(layout.blocks[at].text) for at in names)

    def believed(at: int) -> bool:
        block, name, outside = layout.blocks[at], names.get(at), not first <= at <= last
        if not name:
            prominent = block.size >= size * _SAME_SIZE if size > LARGE else block.gap >= max(2, gap - 1)
            known = size > LARGE or key(block.text) in listed
            return (
                outside
                and prominent
                and known
                and not layout.is_numbered(at)
                and not _is_display_text(layout, at)
            )
        if size > LARGE:
            if at > last and not layout.is_large(at):
                return False
            return block.size >= size * (
                _SMALLER_SIZE if at < first or (at > last and name != BODY) else _SAME_SIZE
            )
        if repeats[key(block.text)] > 2:
            return False  # what recurs in chapter after chapter is a section
        if (
            at < first
            and name == BODY
            and layout.stands_alone(at)
            and not (layout.is_short(at + 1) and layout.is_short(at + 2))
        ):
            return True
        if block.text[-1] in ".。:" and not layout.is_set_off(at):
            return False
        if outside:
            return block.gap >= min(gap, 2) or layout.is_large(at) or (at < first and block.text.isupper())
        return name == BODY and block.gap >= gap

    peers: list[FoundHeading] = []
    for at in filter(believed, candidates):
        if peers and peers[-1].end == at and at not in names:
            peers[-1].title, peers[-1].end = join_title(peers[-1].title, layout.blocks[at].text), at + 1
        else:
            peers.append(FoundHeading(at, at + 1, layout.blocks[at].text))
    return peers
