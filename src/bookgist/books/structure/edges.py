"""Judges text outside the chapters by what it is made of, whatever its title and language.

Such text is left out only if little of it is the author's own, and the rest shows what it is.
"""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from bookgist.books.cleaning import key
from bookgist.books.draft import LARGE, Block
from bookgist.books.structure.layout import TITLE_TOKENS
from bookgist.books.structure.matter import ADDRESS, LEGAL, has_copyright_notice, is_sentence, kind_of
from bookgist.books.structure.names import BODY, read_name
from bookgist.text import count_tokens

_LICENCE_TERMS = re.compile(r"hereby grant|[Pp]ermission is granted|[\"“]AS IS[\"”]|WARRANT(Y|IES)")
_PATH = re.compile(r"\w{2}/[\w-]{4}")
_YEAR = re.compile(r"\D{8}(1[5-9]|20)\d\d(?!\d)")  # A year that begins its line belongs to a chronology.
_FIGURES = re.compile(r"[\d,.:;()]")
_NUMBER = re.compile(r"\d[.)\]]?$|, ?\d")
_CREDITS = ("licence", "copyright", "acknowledgments", "about the author", "advertisement")
_LISTS = ("index", "contents", "bibliography")
_DENSE = 0.1  # An entry has more than this share of digits and stops, and a sentence about half as many.
_LONGEST_NOTICE = 250  # In tokens. A longer paragraph that has a legal word in it is prose all the same.
_LONGEST_CREDITS = 600  # In tokens. A longer section under a heading such as "Licence" is not taken on trust.
_LITTLE = 0.2  # A list has less than this share of the author's own text,
_SOME = 0.4  # and a page of notices has less than this,
_MOST_OWN = 300  # and fewer tokens of it than this.
_STRAY = 40  # Fewer tokens of sentences than this are a slogan or a caption.
_FEWEST_ENTRIES = 5
_SORTED = 0.85  # In an alphabetical list, this share of the entries follow the one above.


class _Kind(Enum):
    OWN = auto()  # sentences, code, tables and formulas
    NOTICE = auto()  # legal words, and what stands under a heading such as "Licence"
    POINTER = auto()  # a link, an address, or the title of something elsewhere in the book
    CITATION = auto()  # mostly names and figures, with a year
    NUMBERED = auto()  # a line with page or section numbers
    OTHER = auto()  # a line of verse, a name or a heading


class _Paragraph(NamedTuple):
    start: int
    text: str
    tokens: int
    kind: _Kind


class Makeup:
    """The paragraphs of some blocks, by kind. `printed` counts the keys of the whole book's short lines."""

    def __init__(self, blocks: list[Block], printed: Counter[str]) -> None:
        self._blocks = blocks
        self._paragraphs = list(_paragraphs(blocks, printed))
        self._tokens: Counter[_Kind] = Counter()
        for paragraph in self._paragraphs:
            self._tokens[paragraph.kind] += paragraph.tokens

    def matter(self, title: str, at_front: bool) -> str | None:
        """Why these blocks are left out when they stand outside the chapters, if they are."""
        if not self._paragraphs:
            return None
        if self._is_licence(title):
            return "licence"
        if self._share(_Kind.OWN) < _LITTLE and (kind := self._list_kind(title)):
            return kind
        return "copyright" if read_name(title) != BODY and self._is_notices(at_front) else None

    def is_scrap(self) -> bool:
        """Whether it is loose lines, with no code or table and hardly a sentence."""
        own = sum(
            p.tokens
            for p in self._paragraphs
            if p.kind is _Kind.OWN and (p.tokens > _LONGEST_NOTICE or not p.text[-1].isalnum())
        )
        return own < min(_STRAY, self._tokens.total() * _SOME) and not any(b.verbatim for b in self._blocks)

    def imprint_end(self) -> int:
        """The block after the notices that open the text, or 0 if it opens with the author's own."""
        end = own = 0
        for paragraph, following in pairwise(self._paragraphs):
            own += paragraph.tokens * (paragraph.kind is _Kind.OWN)
            if own >= _STRAY:
                break
            blocks = self._blocks[paragraph.start : following.start]
            if paragraph.kind is _Kind.NOTICE and (end or has_copyright_notice(blocks)):
                end = following.start
        return end if own >= _STRAY else 0

    def _share(self, *kinds: _Kind) -> float:
        return sum(self._tokens[kind] for kind in kinds) / max(1, self._tokens.total())

    def _is_licence(self, title: str) -> bool:
        legal = sum(paragraph.tokens for paragraph in self._paragraphs if LEGAL.search(paragraph.text))
        return (
            bool(LEGAL.search(title))
            and legal > self._tokens.total() / 2
            and any(_LICENCE_TERMS.search(paragraph.text) for paragraph in self._paragraphs)
        )

    def _list_kind(self, title: str) -> str | None:
        entries = [p for p in self._paragraphs if p.kind in (_Kind.POINTER, _Kind.CITATION, _Kind.NUMBERED)]
        if len(entries) < _FEWEST_ENTRIES or sum(p.tokens for p in entries) < self._tokens.total() * _SOME:
            return None
        if named := next((kind for kind in map(read_name, title.split()) if kind in _LISTS), None):
            return named
        if self._share(_Kind.CITATION) > _SOME:
            return "bibliography"
        if self._share(_Kind.POINTER) > _SOME:
            return "list"
        # Lines of figures may be data or answers, unless they are sorted as an index is.
        initials = [key(entry.text)[:1] for entry in entries if entry.text[0].isalpha()]
        in_order = sum(above <= below for above, below in pairwise(initials))
        is_index = len(set(initials)) > _FEWEST_ENTRIES and in_order > len(entries) * _SORTED
        return "index" if is_index and read_name(title) != BODY else None

    def _is_notices(self, at_front: bool) -> bool:
        first = next((p.kind for p in self._paragraphs if p.kind is not _Kind.OTHER), None)
        return (
            (at_front or first is not _Kind.OWN)  # The author's last words may have a notice under them.
            and self._tokens[_Kind.OWN] < _MOST_OWN
            and self._share(_Kind.OWN) < _SOME
            and self._share(_Kind.NOTICE, _Kind.POINTER) > _LITTLE
            and has_copyright_notice(self._blocks)
        )


def _paragraphs(blocks: list[Block], printed: Counter[str]) -> Iterator[_Paragraph]:
    here = Counter(key(block.text) for block in blocks)
    headings = [at for at, block in enumerate(blocks) if _is_heading(block)]
    credits = {
        at
        for start, end in pairwise([*headings, len(blocks)])
        if kind_of(blocks[start].text) in _CREDITS
        and sum(count_tokens(block.text) for block in blocks[start:end]) < _LONGEST_CREDITS
        for at in range(start, end)
    }
    # Each line is judged alone, and then the plain lines of a stanza together.
    kinds = [
        _Kind.NOTICE if at in credits else _kind(block, printed[key(block.text)] > here[key(block.text)])
        for at, block in enumerate(blocks)
    ]
    starts = [
        at
        for at, block in enumerate(blocks)
        if not at or block.gap or not {kinds[at - 1], kinds[at]} <= {_Kind.OWN, _Kind.OTHER}
    ]
    for start, end in pairwise([*starts, len(blocks)]):
        text = " ".join(block.text for block in blocks[start:end])
        is_stanza = end - start > 1 and is_sentence(text)
        yield _Paragraph(start, text, count_tokens(text), _Kind.OWN if is_stanza else kinds[start])


def _is_heading(block: Block) -> bool:
    is_set_off = block.level or block.bold or block.size > LARGE
    return bool(is_set_off) and not block.verbatim and count_tokens(block.text) <= TITLE_TOKENS


def _kind(block: Block, recurs: bool) -> _Kind:
    text, tokens = block.text, count_tokens(block.text)
    if block.verbatim or text.startswith(("|", "+-", "+=")):  # These draw a table in plain text.
        return _Kind.OWN
    is_short = tokens <= TITLE_TOKENS
    signs = len(LEGAL.findall(text)) + has_copyright_notice([block])
    if tokens < _LONGEST_NOTICE and signs >= (1 if is_short else 2):
        return _Kind.NOTICE
    if block.link or (is_short and ADDRESS.search(text)):
        return _Kind.POINTER
    is_dense = len(_FIGURES.findall(text)) > len(text) * _DENSE
    if is_dense and _YEAR.search(text):
        return _Kind.CITATION
    if is_short and not is_sentence(text) and (recurs or _PATH.search(text)):
        return _Kind.POINTER
    if (is_dense or not is_sentence(text)) and _NUMBER.search(text):
        return _Kind.NUMBERED
    return _Kind.OWN if is_sentence(text) else _Kind.OTHER
