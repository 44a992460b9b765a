"""Cutting a chapter into its sentences and its listings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bookgist.books.book import Unit
from bookgist.report.content import Listing
from bookgist.text import Span, sentence_spans

_FENCED = re.compile(
    r"^(?P<fence>`{3,}+|\$\$)(?P<syntax>[^\n`$]*)\n(?P<body>.*?)(?:^(?P=fence)[ \t]*$|\Z)", re.M | re.S
)
_PARAGRAPH = re.compile(r"\S[^\n]*+(?:\n[^\S\n]*+\S[^\n]*+)*+")
_MARKER = re.compile(r"(?:[-*+>]|\d{1,3}[.)])\s+|•\s*(?=\S)|– (?=[a-z\u3400-\u9fff])")
_ENDLESS = 2000  # characters
_PIECE = re.compile(r"\S(?:.{0,160}\S)?(?!\S)|\S{1,60}")
_SPEAKER = re.compile(r"([A-Z][A-Z’' ]{1,24})[.:]\s+(?=\S)")
_QUOTE = re.compile(
    r"""“[^“”]*+”?|「[^」]*+」?|«[^»]*+»?|„[^“”]*+[“”]?|»[^«]*+«?|"[^"]*+"?"""
    r"""|(?<![^\s—])[‘'](?=[A-Z])(?:[^’']|[’'](?=\w))*+[’']?|\A[—–].*|(?<=[曰道]：)[^「“"].*""",
    re.S,
)
_CLOSER = {"“": "”", "「": "」", "«": "»", "„": "“", "»": "«", '"': '"', "‘": "’", "'": "'"}


@dataclass(frozen=True, slots=True)
class Line:
    """A sentence, heading or table row where it stands in its chapter."""

    start: int
    end: int
    text: str  # for showing: on one line, with no bullet, and with its quotation marks paired
    spoken: float  # the share of it that a character says
    opens: bool  # it is the first in its paragraph
    alone: bool  # it is a whole paragraph
    scrap: bool  # a table row or a stage direction


def lines_of(unit: Unit) -> Iterator[Line]:
    """Everything outside the chapter's listings."""
    fences = [fenced.span() for fenced in _FENCED.finditer(unit.text)]
    stretches = zip(
        [0, *(end for _, end in fences)], [*(start for start, _ in fences), len(unit.text)], strict=True
    )
    paragraphs = [
        paragraph for stretch in stretches for paragraph in _PARAGRAPH.finditer(unit.text, *stretch)
    ]
    speeches = sum(bool(_SPEAKER.match(paragraph[0])) for paragraph in paragraphs)
    play = speeches >= max(8, len(paragraphs) / 2)
    for paragraph in paragraphs:
        yield from (_play_lines if play else _paragraph_lines)(paragraph[0], paragraph.start())


def listings_of(unit: Unit) -> Iterator[tuple[Span, Listing]]:
    for fenced in _FENCED.finditer(unit.text):
        if body := fenced["body"].strip("\n").rstrip():
            listing = Listing(
                kind="formula" if fenced["fence"] == "$$" else "code",
                text=body,
                syntax=re.split(r"[\s,]", fenced["syntax"].strip())[0],
            )
            yield fenced.span(), listing


def _play_lines(text: str, offset: int) -> Iterator[Line]:
    """A speech means little without its speaker, so each of its sentences is shown with the name."""
    speaker = _SPEAKER.match(text)
    start = speaker.end() if speaker else 0
    for line in _paragraph_lines(text[start:], offset + start):
        shown = f"{speaker[1].title()}: “{line.text}”" if speaker else line.text
        yield replace(line, text=shown, spoken=1, scrap=not speaker or "[" in line.text)


def _paragraph_lines(text: str, offset: int) -> Iterator[Line]:
    quotes = [quote.span() for quote in _QUOTE.finditer(text)][::-1]
    spans = [piece for span in sentence_spans(text) for piece in _pieces(text, span)]
    for index, (start, end) in enumerate(spans):
        if marker := _MARKER.match(text, start, end):
            start = marker.end()
        shown, spoken = " ".join(text[start:end].split()), 0
        while quotes and quotes[-1][0] < end:
            first, last = quotes[-1]
            spoken += max(0, min(last, end) - max(first, start))
            shown = _with_marks(shown, text[first], opens=first < start < last, closes=last > end)
            if last > end:
                break
            quotes.pop()
        if row := shown.startswith("|"):
            shown = " — ".join(filter(None, map(str.strip, shown.strip("|").split(" | "))))
        share = spoken / (end - start)
        yield Line(offset + start, offset + end, shown, share, index == 0, len(spans) == 1, row)


def _pieces(text: str, sentence: Span) -> list[Span]:
    """Text with no full stops is cut into lines, lest a whole chapter be chosen as one sentence."""
    if sentence[1] - sentence[0] <= _ENDLESS:
        return [sentence]
    return [piece.span() for piece in _PIECE.finditer(text, *sentence)]


def _with_marks(sentence: str, mark: str, *, opens: bool, closes: bool) -> str:
    """A sentence from the middle of a speech, with the quotation marks that it lacks."""
    if mark not in _CLOSER:
        return sentence
    return (mark if opens else "") + sentence + (_CLOSER[mark] if closes else "")
