"""Finds printed lists of contents, so that their lines are never taken for chapters."""

import re
from itertools import pairwise

from bookgist.books.cleaning import key
from bookgist.books.structure.labels import NumberLabel, Rank, read_label
from bookgist.books.structure.layout import TITLE_TOKENS, Layout
from bookgist.books.structure.names import read_name

_LEADER = re.compile(r"[.·…_] ?[.·…_] ?[.·…_] ?\s?(?:\d{1,4}|[ivxlc]{1,6})$")
_PAGE = re.compile(r"[\s.·…_]\d{1,4}$")
_LONGEST_HEADING = 42  # A list's own heading has no more characters than this.
_LONGEST_ENTRY = 200  # Old books list each chapter with a digest of up to this many tokens.
_FEWEST_ENTRIES = 3  # A list without a heading needs this many entries.
_STRAY_COST = 1 / 3  # A line that is no entry counts this much against a list, where an entry counts 1.
_EDGE = 1 / 8  # The contents stand within this share of the book from its start or its end.
_HEADING_SIZE = 1.3  # Type larger than this ends a list, whose own entries may be somewhat large.
_LINE_END = 60  # A label or a page number lies within this many characters of a line's start or end.


def mark_contents(layout: Layout) -> None:
    """Marks each list's blocks as matter."""
    finder = _Finder(layout)
    at = 0
    while at < len(layout.blocks):
        end = finder.list_end(at)
        for block in layout.blocks[at:end]:
            block.matter = "contents"
        at = max(end, at + 1)
    layout.recount()


def listed_titles(layout: Layout) -> set[str]:
    """The keys of the titles that the book's contents name."""
    lines = zip(layout.blocks, layout.labels, strict=True)
    return {
        found for block, label in lines if block.matter == "contents" for found in _keys(block.text, label)
    }


def _keys(text: str, label: NumberLabel | None) -> set[str]:
    """A title may be listed with a page number, and with or without its label."""
    spellings = [text, label.title] if label else [text]
    if text[-1].isdigit() and not (label and not label.title):
        spellings += [_PAGE.sub("", spelling) for spelling in spellings]
    return {found for found in map(key, spellings) if found and not found.isdigit()}


class _Finder:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._blocks = layout.blocks
        self._keys = [
            _keys(block.text, label) if label or layout.is_short(at) else set()
            for at, (block, label) in enumerate(zip(layout.blocks, layout.labels, strict=True))
        ]
        self._last = {found: at for at, keys in enumerate(self._keys) for found in keys}
        self._first = {found: at for at in reversed(range(len(self._keys))) for found in self._keys[at]}
        self._scanned = 0

    def list_end(self, at: int) -> int:
        """Where the list that begins at this block ends; `at` if none begins here."""
        if self._blocks[at].matter or at + 1 == len(self._blocks):
            return at
        name = self._name(at) if len(self._blocks[at].text) <= _LONGEST_HEADING else None
        # "Índice" and its kin also mean contents, when they stand at the front.
        headed = name == "contents" or (name == "index" and at >= self._scanned and self._is_early(at))
        if not headed and (at < self._scanned or not self._opens_list(at)):
            return at
        first = at + headed
        if self._blocks[first].verbatim:
            return first + 1 if name == "contents" and self._is_early(at) else at
        stop = self._scanned = self._scan(first)
        # The list ends where entries become rare: what follows may be verse or a cast list.
        end, lead, best = at, 0.0, 0.0
        for previous, entry in pairwise([first - 1, *filter(self._is_entry, range(first, stop))]):
            lead += 1 - (entry - previous - 1) * _STRAY_COST
            if lead >= best:
                end, best = entry + 1, lead
        if best >= (2 if name == "contents" else _FEWEST_ENTRIES):
            return end
        # Titles that do not come again, as of illustrations, are a list only as far as a wide gap.
        gaps = (index for index in range(first + _FEWEST_ENTRIES, stop) if self._blocks[index].gap > 2)
        return next(gaps, at) if name == "contents" else at

    def _name(self, at: int) -> str | None:
        return read_name(self._blocks[at].text) if self._layout.is_short(at) else None

    def _is_early(self, at: int) -> bool:
        return self._layout.between(0, at) < self._layout.total * _EDGE

    def _opens_list(self, at: int) -> bool:
        """Without a heading it takes dot leaders, links, or numbered titles that come again."""
        if self._points(at):
            return self._points(at + 1) or self._points(at + 2)
        label, inner = self._layout.labels[at : at + 2]
        if label and inner and label.rank is Rank.PART and inner.rank is not Rank.PART:
            at, label = at + 1, inner
        if not label or label.number > 1 or self._blocks[at].level or (label.bare and not self._is_early(at)):
            return False
        run = [at]
        for index in range(at + 1, at + 1 + 2 * _FEWEST_ENTRIES):
            if not self._layout.is_short(index) or index - run[-1] > 2:
                break
            if self._follows(index, label, len(run)):
                run.append(index)
        return len(run) >= _FEWEST_ENTRIES and all(map(self._recurs, run[:_FEWEST_ENTRIES]))

    def _follows(self, at: int, label: NumberLabel, step: int = 1) -> bool:
        other = self._layout.labels[at] if at < len(self._blocks) else None
        return other is not None and (other.word, other.number) == (label.word, label.number + step)

    def _scan(self, first: int) -> int:
        """The block at which prose or another list begins, or at which the list's first titles come again."""
        opening: set[str] = set()
        counted = False
        for at in range(first, len(self._blocks)):
            block = self._blocks[at]
            if self._points(at) and not block.matter:
                if at == first:
                    opening |= self._keys[at]
                continue
            if block.matter or block.verbatim or self._name(at) == "contents":
                return at
            is_heading = block.level or (block.size > _HEADING_SIZE and at > first + 1)
            if is_heading and (self._name(at) or not (self._points(at + 1) or self._points(at + 2))):
                return at
            if self._layout.tokens[at] > TITLE_TOKENS and not self._is_long_entry(at):
                return at
            label = self._layout.labels[at]
            restarts = counted and label and label.rank is Rank.CHAPTER and label.number == 1
            if (restarts or self._keys[at] & opening) and not self._list_goes_on(at):
                return at
            counted = counted or bool(label and label.number > 1)
            if at <= first + _FEWEST_ENTRIES:
                opening |= self._keys[at]
        return len(self._blocks)

    def _is_long_entry(self, at: int) -> bool:
        text = self._blocks[at].text
        labelled = read_label(text[:_LINE_END]) is not None
        if labelled and _PAGE.search(text):  # Several entries have run together.
            return True
        if self._layout.tokens[at] > _LONGEST_ENTRY or not (labelled or self._layout.labels[at - 1]):
            return False
        if labelled:
            return self._recurs(at) or not self._blocks[at].gap or text.count("—") + text.count("--") > 1
        # A digest under its chapter's number, if the next number comes at once.
        above = self._layout.labels[at - 1]
        return above is not None and self._follows(at + 1, above) and self._recurs(at - 1)

    def _list_goes_on(self, at: int) -> bool:
        """Whether a repeated title belongs to the list all the same, as in another part of it."""
        label = self._layout.labels[at]
        if not label:
            return False
        if label.number > 1 or label.rank is Rank.SECTION:
            return True
        return self._follows(at + 1, label) or (
            self._layout.is_short(at + 1) and self._follows(at + 2, label)
        )

    def _points(self, at: int) -> bool:
        if at >= len(self._blocks):
            return False
        block = self._blocks[at]
        return (block.link and not block.level) or bool(_LEADER.search(block.text[-_LINE_END:]))

    def _recurs(self, at: int) -> bool:
        if self._layout.between(at, len(self._blocks)) < self._layout.total * _EDGE:
            return any(self._first[found] < at for found in self._keys[at])
        return any(self._last[found] > at for found in self._keys[at])

    def _is_entry(self, at: int) -> bool:
        block, label = self._blocks[at], self._layout.labels[at]
        if self._points(at) or self._layout.tokens[at] > TITLE_TOKENS or (label and label.number > 1):
            return True
        if label and not label.title:
            return self._follows(at + 1, label)  # or it is the book's own first heading
        return self._recurs(at) or (not label and bool(_PAGE.search(block.text[-_LINE_END:])))
