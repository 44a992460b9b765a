"""Citations by number. A model names numbered lines, and the evidence is cut from the book, never from it.

A merge cites the numbered sentences that it was given, and inherits their evidence.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from bookgist.books import Book
from bookgist.report.content import Evidence, Listing, Statement
from bookgist.steps.common.evidence import BLOCK, listing_of
from bookgist.steps.common.picking import best_of_each
from bookgist.steps.common.prompts import Prose
from bookgist.steps.results import Chunk
from bookgist.text import Span, count_tokens, count_words, sentence_spans
from bookgist.text.words import find_words

MOST_CITED = 10  # lines for one statement, and passages that one statement keeps
_SHORTEST_LINE = 12  # tokens; a shorter sentence shares its number with the next one
_LONGEST_HEADING = 14  # words
_BULLET = re.compile(r"[-*+•] +")
_NOTE_MARK = re.compile(r"(?<=[.!?”。])\[(\d+)\]")  # A footnote's mark would pass for a line's number.


def _numbers(given: object) -> object:
    """Accept 3, "[3]", "3-5" and null too, which models write where no schema binds them."""
    ranges = re.findall(r"(\d{1,6})(?:\s*[-–]\s*(\d{1,6}))?", str(given))
    return [n for first, last in ranges for n in range(int(first), int(last or first) + 1)[:MOST_CITED]]


Cites = Annotated[
    list[int], BeforeValidator(_numbers), Field(default=[], json_schema_extra={"maxItems": MOST_CITED})
]


class Cited(BaseModel):
    text: Prose
    cite: Cites


class Lines:
    """A passage of the book with a number on each sentence. A heading has none, since it proves nothing."""

    def __init__(self, book: Book, passage: Chunk) -> None:
        self._unit, self._passage, self._text = book.units[passage.chapter], passage, passage.text(book)
        self._spans = line_spans(self._text)

    def __len__(self) -> int:
        return len(self._spans)

    def shown(self, mark: str = "[{}] ", first: int = 1) -> str:
        starts = [start for start, _ in self._spans]
        pieces = (self._text[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True))
        opening, *lines = (
            _NOTE_MARK.sub(r"(\1)", piece) if "[" in piece and not BLOCK.match(piece) else piece
            for piece in pieces
        )
        return opening + "".join(mark.format(number) + line for number, line in enumerate(lines, first))

    def evidence(self, numbers: Iterable[int]) -> list[Evidence]:
        """Return one passage for each run of these lines. A number that names no line is ignored."""
        runs: list[list[int]] = []
        cited = {number - 1 for number in numbers if 0 < number <= len(self._spans)}
        # A line that ends in a colon only introduces the example or the speech after it.
        cited |= {
            i + 1 for i in cited if i + 1 < len(self._spans) and self._text[self._spans[i][1] - 1] in ":："
        }
        for index in sorted(cited):
            if runs and runs[-1][1] == index - 1:
                runs[-1][1] = index
            else:
                runs.append([index, index])
        return [self._cut(self._spans[first][0], self._spans[last][1]) for first, last in runs][:MOST_CITED]

    def statement(self, cited: Cited) -> Statement:
        return Statement(text=cited.text, evidence=self.evidence(cited.cite))

    def listing(self, numbers: Iterable[int], caption: str) -> list[Listing]:
        """Return the first code block or formula among these lines."""
        blocks = (block for span in self.evidence(numbers) for block in BLOCK.finditer(span.quote))
        return [listing for block in blocks if (listing := listing_of(block, caption))][:1]

    def _cut(self, start: int, end: int) -> Evidence:
        at, chapter = self._passage.start, self._passage.chapter
        page = self._unit.page_at(at + start)
        return Evidence(
            chapter=chapter, start=at + start, end=at + end, quote=self._text[start:end], page=page
        )


@lru_cache(maxsize=512)  # A question and its answer need the same lines.
def line_spans(text: str) -> Sequence[Span]:
    return list(_lines(text)) or sentence_spans(text)


def _lines(text: str) -> Iterator[Span]:
    position = 0
    for block in [*BLOCK.finditer(text), None]:
        for paragraph in re.finditer(
            r"[^\n]+(?:\n[^\n]+)*", text[position : block.start() if block else None]
        ):
            at = position + paragraph.start()
            yield from ((at + start, at + end) for start, end in _sentences(paragraph[0]))
        if block:
            yield block.span()
            position = block.end()


def _is_heading(paragraph: str) -> bool:
    """Whether it is one short line of words with no closing mark. Unfenced code and list items are not."""
    if not paragraph.rstrip()[-1:].isalnum() or re.search(r"^[-*+•] |[\n=<>(){}\[\]_|]", paragraph):
        return False
    first = next(filter(str.isalpha, paragraph[:200]), "")
    return bool(first) and not first.islower() and count_words(paragraph) <= _LONGEST_HEADING


def _sentences(paragraph: str) -> list[Span]:
    if _is_heading(paragraph):
        return []
    spans: list[Span] = []
    for start, end in sentence_spans(paragraph):
        if spans and count_tokens(paragraph[slice(*spans[-1])]) < _SHORTEST_LINE:
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((bullet.end() if (bullet := _BULLET.match(paragraph, start, end)) else start, end))
    return spans


def inherited(
    numbers: Iterable[int], sources: Sequence[Sequence[Evidence]], text: str = ""
) -> list[Evidence]:
    """Return the evidence of the sources with these numbers, from 1. Overlapping passages become one.

    Where there is too much, each source keeps the passages that share the most words with `text`.
    """
    cited = [sources[number - 1] for number in dict.fromkeys(numbers) if 0 < number <= len(sources)]
    if text and sum(map(len, cited)) > MOST_CITED:
        words = {word.key for word in find_words(text)}
        cited = [
            sorted(own, key=lambda span: -len(words.intersection(w.key for w in find_words(span.quote))))
            for own in cited
        ]
    joined: list[Evidence] = []
    for span in sorted(best_of_each(cited, MOST_CITED), key=lambda span: (span.chapter, span.start)):
        last = joined[-1] if joined else None
        if last is None or last.chapter != span.chapter or span.start > last.end:
            joined.append(span)
        elif span.end > last.end:
            quote = last.quote + span.quote[last.end - span.start :]
            joined[-1] = last.model_copy(update={"end": span.end, "quote": quote})
    return joined


def statements(written: Iterable[Cited], sources: Sequence[Sequence[Evidence]]) -> list[Statement]:
    return [
        Statement(text=cited.text, evidence=inherited(cited.cite, sources, cited.text)) for cited in written
    ]


def prose(sentences: Iterable[Statement]) -> str:
    """Join sentences into a text. Chinese and Japanese punctuation takes no space after it."""
    return "".join(s.text + ("" if s.text[-1:] in "。！？」』）；" else " ") for s in sentences).strip()


def sentences_of(text: str, known: Iterable[Statement] = ()) -> list[Statement]:
    """Split a text that cites nothing. A sentence that is among the `known` ones keeps its evidence."""
    evidence = {
        each.text[start:end]: each.evidence for each in known for start, end in sentence_spans(each.text)
    }
    return [
        Statement(text=(s := text[start:end]), evidence=evidence.get(s, []))
        for start, end in sentence_spans(text)
    ]
