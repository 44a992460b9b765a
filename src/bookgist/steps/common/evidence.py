"""Finding the book's own sentences for a model's quotation. Models misquote, so theirs is never shown."""

import re
from bisect import bisect_right

from rapidfuzz import fuzz

from bookgist.books.book import Book
from bookgist.report.content import Evidence, Listing
from bookgist.steps.results import Chunk
from bookgist.text import Span, count_tokens, sentence_spans

_LEAST_LIKENESS = 85
_FEWEST_TOKENS = 4  # anything shorter is found by chance
_LONGEST_QUOTE = 700  # characters; a table or a listing has no sentence ends
_SAME_LENGTH_FOLDS = str.maketrans("‘’“”\n\u00a0–—", "''\"\"  --")
BLOCK = re.compile(
    r"^(?:(`{3,})(?P<syntax>[^\n`]*)\n(?P<code>.+?)\n\1|\$\$\n(?P<formula>.+?)\n\$\$)$", re.M | re.S
)
_WORD_START, _WORD_END = re.compile("(?<![a-z])"), re.compile("(?:e?s)?(?![a-z])")
_LONGEST_LISTING = 40  # lines


class Locator:
    """Finds things in one chunk of the book."""

    def __init__(self, book: Book, chunk: Chunk) -> None:
        self._unit, self._chunk = book.units[chunk.chapter], chunk
        self._text = chunk.text(book)
        self._folded = _fold(self._text)
        self._sentences = sentence_spans(self._text)

    def quote(self, quote: str) -> list[Evidence]:
        """One span for each part of the quotation (a model may splice with an ellipsis) that is there."""
        spans: list[Span] = []
        for part in _parts(quote):
            if span := self._find(part, after=spans[-1][1] if spans else 0):
                spans.append(span)
        return list(dict.fromkeys(map(self._evidence, spans)))

    def likeness(self, quote: str) -> float:
        """Score how closely this chunk holds the quotation. A word-for-word match scores highest."""
        return sum(fuzz.partial_ratio(part, self._folded) for part in _parts(quote))

    def term(self, term: str, definition: str) -> list[Evidence]:
        """Of the sentences that use the term, the one closest to its definition."""
        text, word = self._folded, _fold(term).strip("`")
        starts, at = [], -1
        while word and (at := text.find(word, at + 1)) >= 0:
            if _WORD_START.match(text, at) and _WORD_END.match(text, at + len(word)):
                starts.append(at)
        # A capital in mid-sentence makes it a name: the man Will is not in "she will".
        if term[:1].isupper() and re.search(rf"\b[a-z]+,? {re.escape(term)}\b", self._text):
            starts = [at for at in starts if self._text.startswith(term, at)]
        uses = [self._evidence((at, at + len(word))) for at in starts]
        return sorted(uses, key=lambda use: -fuzz.token_set_ratio(use.quote.lower(), definition.lower()))[:1]

    def listing(self, line: str, caption: str) -> list[Listing]:
        """The whole code block or formula that holds this line."""
        wanted = "".join(line.strip("`$").split())
        blocks = filter(None, (listing_of(block, caption) for block in BLOCK.finditer(self._text)))
        return [block for block in blocks if wanted and wanted in "".join(block.text.split())][:1]

    def opening(self) -> Evidence:
        return self._evidence((self._sentences[0][0], self._sentences[0][0] + 1))

    def whole(self) -> Evidence:
        return self._cut(0, len(self._text))

    def _find(self, wanted: str, after: int) -> Span | None:
        for beginning in (after, 0):
            if (start := self._folded.find(wanted, beginning)) >= 0:
                return start, start + len(wanted)
        match = fuzz.partial_ratio_alignment(wanted, self._folded, score_cutoff=_LEAST_LIKENESS)
        if match is None:
            return None
        slack = (match.dest_end - match.dest_start) // 8  # a loose match spills into the next sentence
        return match.dest_start + slack, match.dest_end - slack

    def _evidence(self, span: Span) -> Evidence:
        first, last = (
            max(0, bisect_right(self._sentences, (at, len(self._text))) - 1) for at in (span[0], span[1] - 1)
        )
        start, end = self._sentences[first][0], self._sentences[last][1]
        if end - start > _LONGEST_QUOTE:
            start = max(start, self._text.rfind("\n", 0, span[0]) + 1)
            end = min(end, f"{self._text}\n".index("\n", span[1]))
        return self._cut(start, end)

    def _cut(self, start: int, end: int) -> Evidence:
        offset = self._chunk.start
        return Evidence(
            chapter=self._chunk.chapter,
            start=offset + start,
            end=offset + end,
            quote=self._text[start:end],
            page=self._unit.page_at(offset + start),
        )


def listing_of(block: re.Match[str], caption: str) -> Listing | None:
    """Return the code or formula that BLOCK matched, unless it is too long to show."""
    text, syntax = block["code"] or block["formula"], (block["syntax"] or "").strip()
    listing = Listing(kind="code" if block["code"] else "formula", text=text, syntax=syntax, caption=caption)
    return listing if text.count("\n") < _LONGEST_LISTING else None


def has_listings(text: str) -> bool:
    return ("```" in text or "$$" in text) and BLOCK.search(text) is not None


def _parts(quote: str) -> list[str]:
    parts = (part.strip(" \"'") for part in re.split(r"\.{3}|…+", _fold(" ".join(quote.split()))))
    return [part for part in parts if count_tokens(part) >= _FEWEST_TOKENS]


def _fold(text: str) -> str:
    """Lower case and plain punctuation, with every character still at its offset."""
    return text.replace("İ", "i").lower().translate(_SAME_LENGTH_FOLDS)  # İ alone lowers to two characters
