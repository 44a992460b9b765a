"""A report laid out for reading, in terms that every format can draw."""

from dataclasses import dataclass, field
from typing import Literal

from bookgist.export.text import Text


@dataclass
class Link:
    text: str
    anchor: str | None = None  # none when the report has nothing to point at


@dataclass
class Quote:
    text: Text
    source: Link


@dataclass
class Claim:
    """A statement and what stands behind it."""

    text: Text
    name: Text | None = None
    original: str = ""
    quotes: list[Quote] = field(default_factory=list)
    sources: list[Link] = field(default_factory=list)  # where the statement itself stands in the book
    warning: str = ""


@dataclass
class QuizQuestion:
    number: int
    text: Text
    answer: Claim | None


@dataclass
class Heading:
    """Level 1 is a division of the report; below it come the book's parts and chapters."""

    level: int
    text: Text
    anchor: str
    kind: str = "heading"


@dataclass
class Label:
    """A small heading that the contents leave out."""

    text: Text
    kind: str = "label"


@dataclass
class Prose:
    text: Text
    name: Text | None = None
    sources: list[Link] = field(default_factory=list)  # pieces of one line, to be joined as they are
    kind: str = "prose"


@dataclass
class Claims:
    claims: list[Claim]
    shape: Literal["points", "entries"]
    kind: str = "claims"


@dataclass
class Questions:
    questions: list[QuizQuestion]
    hidden: bool = False  # answers open on a click
    kind: str = "questions"


@dataclass
class Code:
    text: str
    syntax: str
    caption: Text
    kind: str = "code"


@dataclass
class Formula:
    tex: str
    caption: Text
    kind: str = "formula"


@dataclass
class Fold:
    """Closed until the reader opens it. Only an interactive layout has these."""

    title: str
    blocks: list["Block"]
    kind: str = "fold"


Block = Heading | Label | Prose | Claims | Questions | Code | Formula | Fold


@dataclass
class Division:
    heading: Heading
    blocks: list[Block]

    @property
    def subheadings(self) -> list[Heading]:
        return [block for block in self.blocks if isinstance(block, Heading)]

    @property
    def outline(self) -> list[tuple[Heading, list[Heading]]]:
        """Each second-level heading, with those below it."""
        entries: list[tuple[Heading, list[Heading]]] = []
        for heading in self.subheadings:
            if heading.level == 2:
                entries.append((heading, []))
            else:
                entries[-1][1].append(heading)
        return entries


@dataclass
class Document:
    title: str
    author: str
    subtitle: str
    subjects: list[str]
    notices: list[str]  # what it does not cover, who wrote it, and how much of it is quoted
    gaps_title: str
    gaps: list[str]
    contents_title: str
    quote_title: str
    language: str
    book_language: str
    direction: str
    compact: bool  # quotations run on after their statements
    divisions: list[Division]
