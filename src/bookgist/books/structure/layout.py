"""What the chapter finders share: blocks with their lengths, and the headings found among them."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate, pairwise
from typing import NamedTuple

from bookgist.books.draft import LARGE, Block
from bookgist.books.structure.bylines import find_bylines
from bookgist.books.structure.labels import NumberLabel, Rank, read_label, says_chapter
from bookgist.text import count_tokens

TITLE_TOKENS = 45  # No heading is longer than this.
FEWEST_CHAPTERS = 3  # Two lines may look alike by chance, and two chapters have no usual length.
WIDEST_GAP = 4  # More blank lines than this do not make a heading more prominent.
_LARGEST_SHARE = 0.55  # Cuts that leave more of the book in one piece do not divide it,
_TIMES_EVEN_SHARE = 1.8  # unless they are so few that an even share is nearly that large.
_SIZE_TOLERANCE = 0.05  # Relative sizes that differ by less than this are one size.
_CAPITALISED = 0.75  # A title in title case has capitals on this share of its long words.
_ORNAMENTS = "*＊☆★◎●○◇◆□■△▲▼※❖"

_UNFINISHED_OR_SPOKEN = re.compile(
    r"""^["“„«‘'「『—–(\[|-].*[.,;:!?…。！？]["”“»’'」』)\]]?(\s|$)|[,;，；。।؛،]$|\.{5}|，.*：$"""
)
_CLOSING = re.compile(
    r"^\W*((the )?end|fin|finis|ende|конец)\W*$|^(end of|fin d[eu]l?|ende des|конец) |[完终終]\W*$", re.I
)
_SENTENCE = re.compile(r"""[.!?:…؟]["”’»'_)]*$""")


class Role(Enum):
    PART = auto()
    CHAPTER = auto()
    SECTION = auto()


@dataclass(slots=True)
class FoundHeading:
    at: int
    end: int  # the blocks from `at` up to here are the printed heading; there may be none
    title: str
    role: Role = Role.CHAPTER


def chapters_of(headings: list[FoundHeading]) -> list[FoundHeading]:
    return [heading for heading in headings if heading.role is Role.CHAPTER]


class Look(NamedTuple):
    """How a line is set. A more prominent look sorts later."""

    size: float = 1.0
    marked: float = 0.0  # This is 1 for a heading of the top level, and less for each level below.
    gap: int = 0
    ornament: str = ""
    bold: bool = False
    capitals: bool = False

    @property
    def type(self) -> "Look":
        """The look without the space above the line."""
        return self._replace(gap=0)


class Layout:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self.tokens = [count_tokens(block.text) for block in blocks]
        self.labels: list[NumberLabel | None] = [None if b.verbatim else read_label(b.text) for b in blocks]
        self.bylines = {
            at: name
            for at, name in find_bylines(blocks).items()
            if not (at and (label := self.labels[at - 1]) and label.rank is Rank.CHAPTER and not label.title)
        }
        self.recount()

    def recount(self) -> None:
        """To be called when blocks have been marked as matter, which then counts for nothing."""
        body = (0 if block.matter else tokens for block, tokens in zip(self.blocks, self.tokens, strict=True))
        self._before = [0, *accumulate(body)]
        self.total = self._before[-1]

    def between(self, start: int, end: int) -> int:
        return self._before[end] - self._before[start]

    def lengths(self, starts: list[int]) -> list[int]:
        """The tokens from each of these blocks to the next, and from the last to the end."""
        return [self.between(start, end) for start, end in pairwise([*starts, len(self.blocks)])]

    def largest_share(self, starts: list[int]) -> float:
        """How much of the book the longest piece would hold, if it were cut at these blocks."""
        return max(self.lengths([0, *starts])) / max(1, self.total)

    def is_spread(self, starts: list[int], most: float = _LARGEST_SHARE) -> bool:
        """Whether cuts at these blocks divide the whole book, and not just one stretch of it."""
        return self.largest_share(starts) <= max(most, _TIMES_EVEN_SHARE / len(starts))

    def look(self, at: int) -> Look:
        block = self.blocks[at]
        return Look(
            round(block.size, 1) if self.is_large(at) else 1.0,
            1 / block.level if block.level else 0.0,
            min(block.gap, WIDEST_GAP),
            block.text[0] if block.text[0] in _ORNAMENTS else "",
            block.bold,
            block.text.isupper(),
        )

    def same_size(self, at: int, other: int) -> bool:
        return abs(self.blocks[at].size - self.blocks[other].size) < _SIZE_TOLERANCE

    def is_large(self, at: int) -> bool:
        return self.blocks[at].size > LARGE

    def is_numbered(self, at: int) -> bool:
        return (label := self.labels[at]) is not None and label.is_certain

    def is_short(self, at: int) -> bool:
        """Whether there is a block here that could be a line of a heading."""
        if at >= len(self.blocks):
            return False
        block = self.blocks[at]
        return self.tokens[at] <= TITLE_TOKENS and not (block.verbatim or block.aside or block.matter)

    def stands_alone(self, at: int) -> bool:
        return self.blocks[at].gap > 0 and (at + 1 == len(self.blocks) or self.blocks[at + 1].gap > 0)

    def stands_over_prose(self, at: int) -> bool:
        return at + 1 < len(self.blocks) and self.tokens[at + 1] > TITLE_TOKENS

    def is_set_off(self, at: int) -> bool:
        """Whether its type or the space above it says that this is no ordinary paragraph."""
        block = self.blocks[at]
        return bool(block.level or block.size > LARGE or block.bold or block.gap > 1 or block.text.isupper())


def reads_as_title(text: str) -> bool:
    """Not a sentence, a piece of one, or a line of dialogue."""
    text = text.strip("_*") or text
    if not any(map(str.isalpha, text)) or text[0].islower() or _UNFINISHED_OR_SPOKEN.search(text):
        return False
    long_words = [word for word in text.split() if len(word) > 3]
    capitalised = sum(not word[0].islower() for word in long_words) >= len(long_words) * _CAPITALISED
    return capitalised or not _SENTENCE.search(text)


def is_title(text: str) -> bool:
    return (reads_as_title(text) or says_chapter(text)) and not is_closing(text)


def is_closing(text: str) -> bool:
    """Such as "End of the second act", which is set like a heading."""
    return bool(_CLOSING.search(text) or _CLOSING.search(text.replace(" ", "")))


def bare_title(title: str) -> str:
    """Without the marks that plain text puts around a whole title."""
    while (
        len(title) > 2
        and title[0] + title[-1] in ("__", "**", "==", "[]", "【】")
        and title[-1] not in title[1:-1].strip(title[-1])
    ):
        title = title[1:-1].strip()
    if title[:1] != title[-1:]:
        title = title.lstrip(_ORNAMENTS + " 、") or title
    return title if "[" in title else title.removesuffix("]")  # it may close the caption of a picture


def join_title(first: str, second: str) -> str:
    """Two lines of one heading. A number takes a full stop before its title."""
    label = read_label(first)
    needs_stop = label and not label.title and first[-1].isalnum() and first[-1] < "\u2e80"
    return f"{first}. {second}" if needs_stop else f"{first} {second}"
