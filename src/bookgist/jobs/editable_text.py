"""The plain text in which a reviewer edits a part of a report: paragraphs, headings and lists."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from bookgist.errors import BadInput
from bookgist.report.content import Paragraph, Statement

BULLET = "• "  # A report's text has no markup, so a list item is a paragraph that begins with this.

_HEADING = re.compile(r"#{1,6}\s+(\S.*)")
# In Chinese and Japanese, no space follows an item's number.
_NUMBER = (
    r"(?:\d{1,3}\.|\(?(?:\d{1,3}|[a-z])\))\s"
    r"|(?:\d{1,3}[、．）]|[一二三四五六七八九十]+、|（\w{1,3}）)(?!\d)|\d{1,3}[.)](?=[\u3040-\u9fff])"
)
_ITEM = re.compile(rf"(\s*)(?:[-*+•]\s|({_NUMBER}))\s*(\S.*)")
_CODE_OR_TABLE = re.compile(r"\s*(```|~~~|\|.*\|$)")


@dataclass
class Block:
    kind: Literal["heading", "paragraph", "item"]
    text: str
    marker: str = ""  # An item has BULLET or its number.


def write_text(paragraphs: list[Paragraph], points: list[Statement]) -> str:
    """The key points follow the first paragraph."""
    blocks = ["\n\n".join(filter(None, [p.heading and f"## {p.heading}", _typed(p)])) for p in paragraphs]
    if points:
        blocks.insert(1, "\n".join(f"- {' '.join(point.text.split())}" for point in points))
    return "\n\n".join(blocks)


def _typed(paragraph: Paragraph) -> str:
    """Return a reviewer's text with its lists as they are typed."""
    if not paragraph.corrected:
        return paragraph.text
    text = re.sub(rf"(?m)^{BULLET}", "- ", paragraph.text)
    return re.sub(rf"(?m)^((?:- |{_NUMBER}).*)\n\n(?=- |{_NUMBER})", r"\1\n", text)


def read_text(text: str, prose: Collection[str]) -> Iterator[Block]:
    """Split a text into blocks. `prose` has the report's own paragraphs, which may only look like markup."""
    for chunk in paragraphs_of(text):
        if chunk.strip() in prose:
            yield Block("paragraph", chunk.strip())
        else:
            yield from _blocks(chunk.split("\n"))


def paragraphs_of(text: str) -> list[str]:
    lines = "\n".join(line.rstrip() for line in text.splitlines())
    return [chunk.strip("\n") for chunk in lines.split("\n\n") if chunk.strip()]


def _blocks(lines: list[str]) -> list[Block]:
    blocks: list[Block] = []
    margin = None  # This is the indentation of the list's first item.
    for line in lines:
        if _CODE_OR_TABLE.match(line):
            raise BadInput("A correction cannot hold a code block or a table. Use paragraphs or a list.")
        if heading := _HEADING.fullmatch(line.strip()):
            blocks.append(Block("heading", heading[1]))
        elif item := _ITEM.fullmatch(line):
            margin = item[1] if margin is None else margin
            if item[1] != margin:
                raise BadInput(f"A list cannot hold another list. Put “{item[3]}” in line with the others.")
            blocks.append(Block("item", item[3], item[2] or BULLET))
        elif blocks and blocks[-1].kind != "heading":
            blocks[-1].text += f" {line.strip()}"
        else:
            blocks.append(Block("paragraph", line.strip()))
    return blocks
