"""The report as Markdown, with no raw HTML."""

import re
from collections import Counter
from collections.abc import Iterator
from textwrap import indent

from bookgist.export.document import (
    Block,
    Claim,
    Claims,
    Code,
    Document,
    Formula,
    Heading,
    Label,
    Line,
    Link,
    Notes,
    Prose,
    Questions,
    QuizQuestion,
    Remark,
    Sentence,
)
from bookgist.export.layout import lay_out
from bookgist.export.markdown_text import fenced, heading_text, inline, link_text, opening
from bookgist.export.text import ITALICS, Text, joined
from bookgist.report.content import Report

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")  # CommonMark has no footnotes.


def render(report: Report) -> bytes:
    document = lay_out(report)
    return f"# {heading_text((document.title,))}\n\n{body(document)}".encode()


def body(document: Document) -> str:
    """Returns everything below the title."""
    return "\n\n".join(filter(None, _MarkdownRenderer(document).blocks())) + "\n"


class _MarkdownRenderer:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._slugs = _slugs(document)

    def blocks(self) -> Iterator[str]:
        document = self._document
        yield opening((" · ".join(filter(None, (document.author, document.subtitle))),))
        yield opening((" · ".join(document.subjects),))
        yield "> " + opening((" ".join(document.notices),))
        if document.gaps:
            yield _bold((document.labels["gaps"],))
            yield "\n".join(f"- {opening((gap,))}" for gap in document.gaps)
        for block in document.opening:
            yield from self._block(block)
        if document.depths:
            times = [f"{self._link(depth.link)} {inline((depth.time,))}" for depth in document.depths]
            yield _bold((document.labels["reading_time"],)) + " — " + " · ".join(times)
        if len(document.divisions) > 1:
            headings = [division.heading for division in document.divisions]
            links = [self._link(Link("".join(heading.text), heading.anchor)) for heading in headings]
            yield "---"
            yield _bold((document.labels["contents"],)) + " — " + " · ".join(links)
        for block in document.blocks:
            yield from self._block(block)

    def _block(self, block: Block) -> Iterator[str]:
        match block:
            case Heading():
                yield f"{'#' * (block.level + 1)} {heading_text(block.text)}"
            case Label():
                yield _bold(block.text)
            case Remark():
                yield opening((block.text,))
            case Prose():
                yield _named(block.name, _running(block.sentences))
                if block.sources:
                    yield "— " + self._line(block.sources)
            case Claims(shape="entries"):
                for claim in block.claims:
                    yield _claim(claim)
                    yield "\n".join(f"- {self._line(line)}" for line in claim.lines)
            case Claims():
                for_each = ([_claim(claim), *map(self._line, claim.lines)] for claim in block.claims)
                yield "\n".join(_item("- ", " — ".join(pieces)) for pieces in for_each)
            case Questions():
                yield "\n".join(map(_question, block.questions))
            case Code():
                yield opening(block.caption)
                yield listing(block.text, block.syntax)
            case Formula():
                yield opening(block.caption)
                yield formula(block.tex)
            case Notes():
                notes = " ".join(f"{_raised(note.number)}\xa0{note.text}" for note in block.notes)
                yield _named((block.title,), (notes,))

    def _line(self, line: Line) -> str:
        return "".join(map(self._link, line))

    def _link(self, link: Link) -> str:
        text = link_text(link.text)
        return f"[{text}](#{self._slugs[link.anchor]})" if link.anchor else re.sub("!$", r"\\!", text)


_ACTIVE_FENCES = {"mermaid", "geojson", "topojson", "stl", "math", "dataview", "dataviewjs", "query"}


def listing(code: str, syntax: str) -> str:
    """Leaves out the name of a fence that some readers would run or draw, rather than show."""
    return fenced(code, "" if syntax in _ACTIVE_FENCES else syntax)


def formula(tex: str) -> str:
    """Sets TeX between dollar signs, or as code if a viewer without mathematics would see markup in it."""
    tex = " ".join(re.sub(r"(?<!\\)%.*", "", tex).split())
    if re.search(r"[$`]|<[^ =]|\]\(|://|www\.|@|\\(href|url|includegraphics)", tex):
        return fenced(tex, "tex")
    return f"$${tex}$$"


def _raised(number: int) -> str:
    return str(number).translate(_RAISED)


def _running(sentences: list[Sentence]) -> Text:
    """Joins the sentences before they are escaped, since markup can open in one and close in the next."""
    texts: list[Text] = []
    for sentence in sentences:
        mark = _raised(sentence.number) if sentence.number else ""
        if mark and not re.search(r"\W$", sentence.text[-1]):
            mark = f"\xa0{mark}"  # Straight after a letter, it would read as a power.
        warning = f" ({sentence.warning})" if sentence.warning else ""
        texts += [sentence.text, (mark + warning + sentence.space,)]
    return joined(texts)


def _claim(claim: Claim) -> str:
    return _named(claim.name, _running(claim.sentences), claim.original)


def _question(question: QuizQuestion) -> str:
    lines = [_bold(question.text), *(f"- ({letter}) {inline(text)}" for letter, text in question.choices)]
    lines += [_claim(question.answer)] if question.answer else []
    return _item(f"{question.number}. ", "\n".join(filter(None, lines)))


def _bold(text: Text) -> str:
    return f"**{inline(text)}**" if any(text) else ""


def _named(name: Text, text: Text, original: str = "") -> str:
    if not any(name):
        return opening(text)
    lead = _bold(name) + (f" ({inline((original,))})" if original else "")
    return f"{lead} — {inline(text)}" if any(text) else lead


def _item(marker: str, text: str) -> str:
    return marker + indent(text, " " * len(marker)).lstrip(" ")


def _slugs(document: Document) -> dict[str, str]:
    """Returns each heading's anchor, by the rule that GitHub and most editors share."""
    titles = [("", document.title)]
    for division in document.divisions:
        titles += [(head.anchor, "".join(head.text)) for head in (division.heading, *division.subheadings)]
    uses: Counter[str] = Counter()
    slugs = {}
    for anchor, title in titles:
        slug = stem = re.sub(r"[^\w -]", "", ITALICS.sub(r"\1", title).lower()).replace(" ", "-")
        while slug in uses:
            uses[stem] += 1
            slug = f"{stem}-{uses[stem]}"
        uses[slug] = 0
        slugs[anchor] = slug
    return slugs
