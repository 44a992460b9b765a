"""What a report says. This is also the shape of report.json.

Every string is plain text from the book or the model. The only markup that a format may honour
is a `code span` in backticks. A `chapter` is an index into the book's units, as `inspect` lists them.

A ticket names a report by the hash of its JSON without defaults. So a new field needs a default, and
the order of the old fields must stay.
"""

from typing import Literal

from pydantic import BaseModel, computed_field

from bookgist.report.labels import Labels

Style = Literal["executive", "technical", "study", "chapters"]
Output = Literal["summary", "chapters", "concepts", "study_notes", "glossary", "people"]
Missing = Literal["passage", "pages", "overview", "parts", "custom"] | Output
Kind = Literal["nonfiction", "fiction", "technical"]


class Evidence(BaseModel, frozen=True):
    """Whole sentences cut from the book: `text[start:end] == quote`."""

    chapter: int
    start: int
    end: int
    quote: str
    page: str | None = None


class Statement(BaseModel):
    """One sentence or point, with the passages that it rests on, in the book's order.

    A text's `sentences` add up to that text. A report from release 0.1.0 has none.
    """

    text: str
    evidence: list[Evidence] = []


class Section(BaseModel):
    title: str
    summary: str
    sentences: list[Statement] = []


class Listing(BaseModel):
    """Code, or a formula in TeX, cut from the book without its fences."""

    kind: Literal["code", "formula"]
    text: str
    caption: str = ""
    syntax: str = ""  # the programming language, where the book names it


class Chapter(BaseModel):
    chapter: int
    title: str
    part: str | None = None
    summary: str
    corrected: bool = False  # the summary is a reviewer's
    sections: list[Section] = []
    key_points: list[Statement] = []
    listings: list[Listing] = []
    sentences: list[Statement] = []  # of the summary


class Part(BaseModel):
    """One of the book's own parts, or a run of chapters in a long book that has none."""

    title: str
    chapters: list[int]
    summary: str
    sentences: list[Statement] = []


class Overview(BaseModel):
    """What the book is, and what to take from it."""

    text: str
    sentences: list[Statement] = []
    takeaways: list[Statement] = []


class Paragraph(BaseModel):
    text: str
    heading: str = ""
    chapters: list[int] = []  # the chapters behind it
    sentences: list[Statement] = []
    corrected: bool = False  # it is a reviewer's, so its sentences need no evidence


class Summary(BaseModel):
    paragraphs: list[Paragraph]
    corrected: bool = False  # it is a reviewer's

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        return "\n\n".join(paragraph.text for paragraph in self.paragraphs if paragraph.text)


class Entry(BaseModel):
    """A named text with its evidence. People, concepts, terms and a user's own outputs share this shape."""

    name: str
    text: str
    evidence: list[Evidence] = []
    aliases: list[str] = []
    original: str | None = None  # the book's own word, in a translated report


class CustomOutput(BaseModel):
    """A section that the user asked for by a name and an instruction."""

    name: str
    entries: list[Entry]


class Relation(BaseModel):
    to: str  # the `name` of another person
    text: str  # what that person is to this one, such as "mother"


class Person(BaseModel):
    name: str
    original: str | None = None
    aliases: list[str] = []
    description: str  # who they are, and what becomes of them
    sentences: list[Statement] = []
    relations: list[Relation] = []
    chapters: list[int] = []  # where they appear
    evidence: list[Evidence] = []

    @property
    def entry(self) -> Entry:
        return Entry(text=self.description, **dict(self))


class Concept(BaseModel):
    name: str
    explanation: str
    evidence: list[Evidence] = []

    @property
    def entry(self) -> Entry:
        return Entry(text=self.explanation, **dict(self))


class StudyNote(BaseModel):
    chapter: int
    idea: str
    question: str
    answer: str
    evidence: list[Evidence] = []
    wrong_answers: list[str] = []  # plausible ones, for a quiz


class Term(BaseModel):
    term: str
    original: str | None = None  # the book's own word, in a translated report
    definition: str
    evidence: list[Evidence] = []
    aliases: list[str] = []

    @property
    def entry(self) -> Entry:
        return Entry(name=self.term, text=self.definition, **dict(self))


class Gap(BaseModel):
    """Something that the report lacks: the model gave no usable answer, or pages could not be read."""

    missing: Missing
    reason: Literal["refused", "unusable", "unreadable"]
    chapters: list[int] = []
    passage: Evidence | None = None  # where an unread passage lies; `quote` is its opening words
    passage_end: int | None = None
    pages: list[str] = []  # the labels of unread pages


class Coverage(BaseModel):
    """How many chapters were chosen for the report, of those that a whole report would have."""

    chapters: int
    of: int


class Source(BaseModel):
    """How to name a chapter when citing it."""

    chapter: int
    title: str
    part: str | None = None


class Report(BaseModel):
    title: str
    author: str | None = None
    language: str
    book_language: str
    style: Style
    kind: Kind
    subjects: list[str] = []
    model: str | None  # None for the offline engine
    other_models: list[str] = []  # the models besides `model` that wrote part of it
    labels: Labels
    coverage: Coverage | None = None  # None in a report that release 0.1.0 stored
    sources: list[Source]  # every chapter that was read
    overview: Overview | None = None
    summary: Summary | None = None
    parts: list[Part] = []
    chapters: list[Chapter] = []
    people: list[Person] = []  # the most important first
    concepts: list[Concept] = []
    study_notes: list[StudyNote] = []
    glossary: list[Term] = []
    custom: list[CustomOutput] = []
    gaps: list[Gap] = []
