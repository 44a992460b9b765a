"""A report laid out for reading, in terms that every format can draw."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from bookgist.export.people_map import PeopleMap
from bookgist.export.text import Text
from bookgist.report.content import Evidence


@dataclass
class Link:
    text: str
    anchor: str | None = None  # None when the report has nothing to point at.


Line = list[Link]  # The pieces of one line of small print, to be joined as they are.


@dataclass
class Sentence:
    """A sentence and its evidence. `notes.py` fills in `anchor` and `number`."""

    text: Text
    evidence: list[Evidence] = field(default_factory=list)
    warning: str = ""
    space: str = ""  # What stands between it and the next sentence.
    anchor: str = ""  # Its note, or what a click on it opens.
    number: int = 0  # The number of its note, if it has one.


@dataclass
class Claim:
    """A point, an answer or a named entry."""

    sentences: list[Sentence]
    name: Text = ("",)
    original: str = ""
    lines: list[Line] = field(default_factory=list)
    anchor: str = ""


@dataclass
class QuizQuestion:
    number: int
    text: Text
    choices: list[tuple[str, Text]] = field(default_factory=list)  # Each has its letter.
    letter: str = ""  # The letter of the right choice.
    answer: Claim | None = None


@dataclass
class Heading:
    """Level 1 is a division of the report; below it come the book's parts and chapters."""

    level: int
    text: Text
    anchor: str
    chapter: int | None = None  # The chapter that it heads.
    kind: str = "heading"


@dataclass
class Label:
    """A small heading that the contents leave out."""

    text: Text
    kind: str = "label"


@dataclass
class Prose:
    sentences: list[Sentence]
    name: Text = ("",)
    sources: Line = field(default_factory=list)
    kind: str = "prose"


@dataclass
class Remark:
    """The report's own words to the reader, in small print."""

    text: str
    kind: str = "remark"


@dataclass
class Claims:
    claims: list[Claim]
    shape: Literal["points", "entries", "minor"]  # Minor entries are set tight, and have no notes.
    kind: str = "claims"


@dataclass
class Questions:
    questions: list[QuizQuestion]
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
class Drawing:
    map: PeopleMap
    kind: str = "drawing"


@dataclass
class Fold:
    """Closed until the reader opens it. Only an interactive layout has these."""

    title: str
    blocks: list["Block"]
    kind: str = "fold"


@dataclass
class Note:
    number: int
    text: str
    anchor: str


@dataclass
class Notes:
    """The notes for the text under one heading. The title is empty where they go on from the last block."""

    title: str
    notes: list[Note]
    kind: str = "notes"


Block = Heading | Label | Prose | Remark | Claims | Questions | Code | Formula | Drawing | Fold | Notes


def unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from unfolded(block.blocks) if isinstance(block, Fold) else [block]


def sentences_of(block: Block) -> list[Sentence]:
    match block:
        case Prose():
            return block.sentences
        case Claims():
            return [sentence for claim in block.claims for sentence in claim.sentences]
        case Questions():
            return [sentence for each in block.questions if each.answer for sentence in each.answer.sentences]
    return []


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
class Depth:
    """How long the overview, the summary, the parts or the chapters take to read."""

    name: str
    link: Link
    minutes: int
    time: str


@dataclass
class Document:
    """The fields up to `depths` make the first page."""

    title: str
    author: str
    subtitle: str
    subjects: list[str]
    notices: list[str]  # What the report does not cover, and who wrote it.
    gaps: list[str]
    opening: list[Block]  # The overview and the takeaways.
    depths: list[Depth]
    labels: dict[str, str]  # The labels that a format places itself.
    language: str
    book_language: str
    direction: str
    divisions: list[Division]

    @property
    def blocks(self) -> list[Block]:
        """Everything after the first page."""
        return [block for division in self.divisions for block in (division.heading, *division.blocks)]

    @property
    def first_page(self) -> list[str]:
        """The overview, takeaways and reading times as plain lines, for a format that has no pages."""
        lines = []
        for block in self.opening:
            texts = ["".join((*each.text, each.space)) for each in sentences_of(block)]
            lines += [f"• {text}" for text in texts] if isinstance(block, Claims) else ["".join(texts)]
        times = " · ".join(f"{depth.link.text} {depth.time}" for depth in self.depths)
        return [*filter(None, lines), *([f"{self.labels['reading_time']} — {times}"] if times else [])]
