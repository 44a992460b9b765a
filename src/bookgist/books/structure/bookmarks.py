"""Checks a file's outline against its pages. Bookmarks may be misplaced, or be only names of anchors."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from bookgist.books.cleaning import key
from bookgist.books.draft import OutlineEntry
from bookgist.books.structure.layout import Layout
from bookgist.books.structure.outline import printed_heading

_MACHINE_MADE = re.compile(
    r"(?i:(page|seite|scan|img|image|section|split)[ _]?\d{3,}|page \d+|.*\.(pdf|x?html?|jpe?g|tiff?|png))"
)
_ANCHOR_NAME = re.compile(r"\w*_\w*|[a-z][a-z\d.-]*|[A-Z]?[a-z]+([A-Z][a-z]+|\d+)+|(?i:word bookmarks)")


class CheckedOutline(NamedTuple):
    entries: list[OutlineEntry]
    is_printed: bool  # Most entries point at something that looks like a heading.


def check_outline(layout: Layout, entries: list[OutlineEntry]) -> CheckedOutline:
    """Moves each misplaced entry to where its title is printed, and drops those that are not titles."""
    printed = [_is_printed(layout, entry) for entry in entries]
    named = [
        bool(_MACHINE_MADE.fullmatch(entry.title) or (not found and _ANCHOR_NAME.fullmatch(entry.title)))
        for entry, found in zip(entries, printed, strict=True)
    ]
    if sum(named) > len(entries) / 2:
        return CheckedOutline([], False)
    places = {} if all(printed) else _places(layout)
    limits = _next_printed(entries, printed, len(layout.blocks))
    checked: list[OutlineEntry] = []
    mostly_printed = sum(printed) > len(entries) / 2
    start = 0
    for entry, found, is_name, end in zip(entries, printed, named, limits, strict=True):
        if is_name and "_" in entry.title:
            continue
        # A title is sought only between its neighbours, because one such as "Summary" may recur.
        between = [] if found else [at for at in places.get(key(entry.title), []) if start <= at < end]
        if between:
            entry = replace(entry, at=max(between, key=lambda at: (layout.look(at), -abs(at - entry.at))))
        if found or between:
            start = entry.at + 1
        elif entry.title[:1].islower() and mostly_printed:
            continue  # It is a reader's own bookmark, such as "read on here".
        checked.append(entry)
    headed = sum(
        layout.is_short(entry.at) and (layout.is_set_off(entry.at) or _is_printed(layout, entry))
        for entry in checked
    )
    return CheckedOutline(checked, headed >= len(checked) / 2)


def _is_printed(layout: Layout, entry: OutlineEntry) -> bool:
    if entry.at >= len(layout.blocks):
        return False
    if layout.blocks[entry.at].matter:
        return key(entry.title) == key(layout.blocks[entry.at].text)
    heading = printed_heading(layout, entry.at, len(layout.blocks), entry.title)
    return heading.end > heading.at


def _next_printed(entries: list[OutlineEntry], printed: list[bool], end: int) -> list[int]:
    """For each entry, the block of the next entry whose title is printed where it points."""
    limits = []
    for entry, found in zip(reversed(entries), reversed(printed), strict=True):
        limits.append(end)
        end = entry.at if found else end
    return limits[::-1]


def _places(layout: Layout) -> dict[str, list[int]]:
    """The blocks at which a heading may begin, by the key of each way to write its title."""
    places: dict[str, list[int]] = defaultdict(list)
    for at, (block, label) in enumerate(zip(layout.blocks, layout.labels, strict=True)):
        if not layout.is_short(at) or block.link or not (layout.is_set_off(at) or layout.is_numbered(at)):
            continue
        below = layout.blocks[at + 1].text if layout.is_short(at + 1) else ""
        spellings = [block.text, f"{block.text} {below}"]
        if label:
            spellings += [label.title or below, block.text.removesuffix(label.title)]
        for spelling in set(map(key, spellings)) - {""}:
            places[spelling].append(at)
    return places
