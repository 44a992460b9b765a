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
    Link,
    Prose,
    Questions,
    QuizQuestion,
)
from bookgist.export.layout import lay_out
from bookgist.export.markdown_text import fenced, heading_text, inline, link_text, opening
from bookgist.export.text import ITALICS, Text, in_marks
from bookgist.report.content import Report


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
            yield f"## {heading_text((document.gaps_title,))}"
            yield "\n".join(f"- {opening((gap,))}" for gap in document.gaps)
        if len(document.divisions) > 1:
            headings = [division.heading for division in document.divisions]
            links = [self._link(Link("".join(heading.text), heading.anchor)) for heading in headings]
            yield _bold((document.contents_title,)) + " " + " · ".join(links)
        for division in document.divisions:
            for block in (division.heading, *division.blocks):
                yield from self._block(block)

    def _block(self, block: Block) -> Iterator[str]:
        match block:
            case Heading():
                yield f"{'#' * (block.level + 1)} {heading_text(block.text)}"
            case Label():
                yield _bold(block.text)
            case Prose():
                yield _named(block.name, block.text)
                if block.sources:
                    yield "— " + "".join(map(self._link, block.sources))
            case Claims(shape="points"):
                yield "\n".join(_item("- ", self._claim(claim)) for claim in block.claims)
            case Claims():
                yield from map(self._claim, block.claims)
            case Questions():
                yield "\n".join(map(self._question, block.questions))
            case Code():
                yield opening(block.caption)
                # The fences that some readers run or draw, rather than show.
                yield fenced(block.text, "" if block.syntax in _ACTIVE_FENCES else block.syntax)
            case Formula():
                yield opening(block.caption)
                yield _formula(block.tex)

    def _claim(self, claim: Claim) -> str:
        text = _named(claim.name, claim.text, claim.original)
        if claim.sources:
            text += " — " + " · ".join(map(self._link, claim.sources))
        if claim.warning:
            text += f" *({inline((claim.warning,))})*"
        for quote in claim.quotes:
            # The sources stay plain: a link on every quote would drown the file for a reader of its text.
            source = inline((quote.source.text,))
            if self._document.compact:
                text += f" ({inline(in_marks(quote.text))} — {source})"
            else:
                text += "\n>" * (quote is not claim.quotes[0]) + f"\n> {opening(quote.text)} — {source}"
        return text

    def _question(self, question: QuizQuestion) -> str:
        parts = (_bold(question.text), self._claim(question.answer) if question.answer else "")
        return _item(f"{question.number}. ", "\n".join(filter(None, parts)))

    def _link(self, link: Link) -> str:
        text = link_text(link.text)
        return f"[{text}](#{self._slugs[link.anchor]})" if link.anchor else re.sub("!$", r"\\!", text)


_ACTIVE_FENCES = {"mermaid", "geojson", "topojson", "stl", "math", "dataview", "dataviewjs", "query"}


def _formula(tex: str) -> str:
    """Sets TeX between dollar signs, or as code if a viewer without mathematics would see markup in it."""
    tex = " ".join(re.sub(r"(?<!\\)%.*", "", tex).split())
    if re.search(r"[$`]|<[^ =]|\]\(|://|www\.|@|\\(href|url|includegraphics)", tex):
        return fenced(tex, "tex")
    return f"$${tex}$$"


def _bold(text: Text) -> str:
    return f"**{inline(text)}**" if any(text) else ""


def _named(name: Text | None, text: Text, original: str = "") -> str:
    if not name or not any(name):
        return opening(text)
    lead = _bold(name) + (f" ({inline((original,))})" if original else "")
    return f"{lead} — {inline(text)}" if any(text) else lead


def _item(marker: str, text: str) -> str:
    return marker + indent(text, " " * len(marker)).lstrip(" ")


def _slugs(document: Document) -> dict[str, str]:
    """Returns each heading's anchor, by the rule that GitHub and most editors share."""
    titles = [("", document.title), *([("", document.gaps_title)] if document.gaps else [])]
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
