"""What every format is read into, before its chapters are known."""

import re
from dataclasses import dataclass, field

LARGE = 1.08  # type above this relative size is not the body's
NEW_FILE = 3  # the gap above the first block of each file in an EPUB


@dataclass(slots=True)
class Block:
    """A paragraph, one line of verse or of a list, or a whole piece of code, table or formula."""

    text: str
    gap: int = 1  # space above, in blank lines; with 0 it is the next line of the same paragraph
    verbatim: bool = False  # code, a table or a formula
    level: int = 0  # 1 and up where the file marks it as a heading
    size: float = 1.0  # type size, relative to the body's
    bold: bool = False
    aside: bool = False  # It is a footnote, a caption or the labels of a drawing, so it is no heading.
    link: bool = False  # nothing but a link to another place in the book
    matter: str | None = None  # why it is no part of the body, where that is known
    pages: tuple[tuple[int, str], ...] = ()  # the offset and label of each page that begins in it


@dataclass(slots=True)
class OutlineEntry:
    """A line of the file's own outline, which points at a block."""

    at: int
    title: str
    level: int


@dataclass
class BookDraft:
    blocks: list[Block]
    outline: list[OutlineEntry] = field(default_factory=list)
    title: str | None = None
    author: str | None = None
    warnings: list[str] = field(default_factory=list)
    unread_pages: list[str] = field(default_factory=list)


def code_block(code: str, language: str = "") -> Block:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
    return Block(f"{fence}{language}\n{code}\n{fence}", verbatim=True)


def table_block(rows: list[list[str]]) -> Block:
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in rows)
    return Block("\n".join(f"| {line} |" for line in lines), verbatim=True)
