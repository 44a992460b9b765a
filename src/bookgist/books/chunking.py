"""Cuts a chapter into even chunks at the places where a reader would pause."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate, pairwise
from zlib import crc32

from bookgist.books.book import Book
from bookgist.text import Span, count_tokens, sentence_spans

_LEEWAY = 0.15  # how far a cut may stray from its even place, as a share of a chunk
_SLIVER = 0.25  # a piece under this share of a chunk is too little to read by itself
_PARAGRAPH = re.compile(
    r"^(?P<whole>(?P<fence>`{3,})[^`\n]*\n(?s:.*?)(?:^(?P=fence)$|\Z)|\$\$\n(?s:.*?)(?:^\$\$$|\Z)|(?:\|.*\n?)+)"
    r"|\S.*(?:\n(?!```)[^\S\n]*\S.*)*",
    re.M,
)
_HEADING = re.compile(r"\w.{0,78}[\w)?]")
_LINE_START = re.compile(r"\n(?=.)")
_WORD_START = re.compile(r"\s(?=\S)|[，；、](?=.)")


class _Seam(IntEnum):
    """Places to cut, best first."""

    SECTION = 0
    PARAGRAPH = 1
    LEAD_IN = 2  # between a heading or a colon and what it introduces
    SENTENCE = 3
    LINE = 4
    WORD = 5
    CHARACTER = 6


@lru_cache(maxsize=8)
def paragraph_starts(text: str) -> tuple[int, ...]:
    """Where a chapter may be split: at any line, but not inside code, a table or a formula."""
    starts = []
    for paragraph in _PARAGRAPH.finditer(text):
        lines = () if paragraph["whole"] else _LINE_START.finditer(text, *paragraph.span())
        starts += [paragraph.start(), *(line.end() for line in lines)]
    return tuple(starts)


def split_chapter(book: Book, chapter: int, max_tokens: int) -> list[Span]:
    """Like `split_text`, but an edited chapter keeps the chunks that it had, and so their saved notes."""
    unit = book.units[chapter]
    if not book.found or (
        len(unit.origins) == 1 and unit.text == book.found.units[unit.origins[0].unit].text
    ):
        return split_text(unit.text, max_tokens)

    def is_sliver(start: int, end: int) -> bool:
        return 0 < count_tokens(unit.text[start:end].strip()) < max_tokens * _SLIVER

    kept: list[Span] = []
    for origin, stop in zip(
        unit.origins, [*(o.offset for o in unit.origins[1:]), len(unit.text)], strict=True
    ):
        shift = origin.offset + origin.heading - origin.start
        for start, end in _found_chunks(book.found.units[origin.unit].text, max_tokens):
            if start >= origin.start and end + shift <= stop and not is_sliver(start + shift, end + shift):
                kept.append((start + shift, end + shift))
    # What lies between the kept chunks is cut anew. A sliver there takes in the chunk beside it.
    cuts = [0]
    for start, end in kept:
        if not is_sliver(cuts[-1], start):
            cuts += [start, end]
    if len(cuts) > 1 and is_sliver(cuts[-1], len(unit.text)):
        cuts.pop()
    return [
        (at + start, at + end)
        for at, stop in pairwise([*cuts, len(unit.text)])
        for start, end in split_text(unit.text[at:stop], max_tokens)
    ]


@lru_cache(maxsize=1)  # The pieces of a split chapter ask in turn.
def _found_chunks(text: str, max_tokens: int) -> list[Span]:
    return split_text(text, max_tokens)


def split_text(text: str, max_tokens: int) -> list[Span]:
    """Ordered spans of at most `max_tokens` each, which hold all of the text but white space."""
    if max_tokens < 2:
        raise ValueError("a chunk must have room for any one character")
    if count_tokens(text.strip()) <= max_tokens:
        return _trimmed(text, [0, len(text)])
    seams = {0: _Seam.SECTION} | dict(_seams(text, max_tokens))
    offsets = [*sorted(seams), len(text)]
    tokens = [0, *accumulate(count_tokens(text[start:end]) for start, end in pairwise(offsets))]

    # Packing from the end gives the fewest chunks, and the earliest place that each cut can take.
    earliest = [len(offsets) - 1]
    while earliest[-1]:
        earliest.append(bisect_left(tokens, tokens[earliest[-1]] - max_tokens))
    earliest.reverse()
    size = tokens[-1] / (len(earliest) - 1)

    def merit(index: int, even: float) -> tuple[float, int, int]:
        # Among equals the text itself decides, so that an edit elsewhere seldom moves the cut.
        at = offsets[index]
        stray = max(abs(tokens[index] - even), size * _LEEWAY)
        return stray, seams[at], crc32(text[at : at + 64].encode(errors="replace"))

    cuts = [0]
    for number, first in enumerate(earliest[1:-1], 1):
        last = min(bisect_right(tokens, tokens[cuts[-1]] + max_tokens), len(offsets) - 1)
        cuts.append(min((merit(i, number * size), i) for i in range(max(first, cuts[-1] + 1), last))[1])
    return _trimmed(text, [*(offsets[cut] for cut in cuts), len(text)])


def _seams(text: str, max_tokens: int) -> Iterator[tuple[int, _Seam]]:
    """Enough seams that the text between any two neighbours fits a chunk."""
    paragraphs = list(_PARAGRAPH.finditer(text))
    starts = [paragraph.start() for paragraph in paragraphs]
    yield from _inner_seams(text, 0, starts[0], max_tokens, _Seam.CHARACTER)
    leads_in = False
    for paragraph, end in zip(paragraphs, [*starts[1:], len(text)], strict=True):
        heading = bool(_HEADING.fullmatch(paragraph[0]))
        yield paragraph.start(), _Seam.LEAD_IN if leads_in else _Seam.SECTION if heading else _Seam.PARAGRAPH
        leads_in = heading or paragraph[0].endswith((":", "："))
        if paragraph["whole"]:
            yield from _inner_seams(text, paragraph.start(), end, max_tokens, _Seam.LINE)
        elif count_tokens(text[paragraph.start() : end]) > max_tokens // 2:
            yield from _cut(text, paragraph.start(), end, max_tokens, _Seam.SENTENCE)


def _inner_seams(
    text: str, start: int, end: int, max_tokens: int, seam: _Seam
) -> Iterator[tuple[int, _Seam]]:
    if count_tokens(text[start:end]) > max_tokens:
        yield from _cut(text, start, end, max_tokens, seam)


def _cut(text: str, start: int, end: int, max_tokens: int, seam: _Seam) -> Iterator[tuple[int, _Seam]]:
    piece = text[start:end]
    if seam is _Seam.CHARACTER:
        step = max(1, max_tokens // 16)
        yield from ((at, seam) for at in range(start + step, end, step))
        return
    if seam is _Seam.SENTENCE:
        inner = [first for first, _ in sentence_spans(piece)[1:]]
    else:
        inner = [
            found.end() for found in (_LINE_START if seam is _Seam.LINE else _WORD_START).finditer(piece)
        ]
    yield from ((start + at, seam) for at in inner)
    for first, last in pairwise([0, *inner, len(piece)]):
        yield from _inner_seams(text, start + first, start + last, max_tokens, _Seam(seam + 1))


def _trimmed(text: str, cuts: list[int]) -> list[Span]:
    spans = []
    for start, end in pairwise(cuts):
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans
