"""What a report says. This is also the shape of report.json.

Every string is plain text from the book or the model. The only markup that a format may honour
is a `code span` in backticks. A `chapter` is an index into the book's units, as `inspect` lists them.
"""

from typing import Literal

from pydantic import BaseModel, computed_field

from bookgist.report.labels import Labels

Style = Literal["executive", "technical", "study", "chapters"]
Output = Literal["summary", "chapters", "concepts", "study_notes", "glossary"]
Kind = Literal["nonfiction", "fiction", "technical"]


class Evidence(BaseModel, frozen=True):
    """Whole sentences cut from the book: `text[start:end] == quote`."""

    chapter: int
    start: int
    end: int
    quote: str
    page: str | None = None


class KeyPoint(BaseModel):
    text: str
    evidence: list[Evidence] = []


class Section(BaseModel):
    title: str
    summary: str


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
    key_points: list[KeyPoint] = []
    listings: list[Listing] = []


class Paragraph(BaseModel):
    text: str
    heading: str = ""
    chapters: list[int] = []  # the chapters behind it


class Summary(BaseModel):
    paragraphs: list[Paragraph]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        return "\n\n".join(paragraph.text for paragraph in self.paragraphs)


class Concept(BaseModel):
    name: str
    explanation: str
    evidence: list[Evidence] = []


class StudyNote(BaseModel):
    chapter: int
    idea: str
    question: str
    answer: str
    evidence: list[Evidence] = []


class Term(BaseModel):
    term: str
    original: str | None = None  # the book's own word, in a translated report
    definition: str
    evidence: list[Evidence] = []


class Gap(BaseModel):
    """Something that the report lacks: the model gave no usable answer, or pages could not be read."""

    missing: Literal["passage", "pages"] | Output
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
    summary: Summary | None = None
    chapters: list[Chapter] = []
    concepts: list[Concept] = []
    study_notes: list[StudyNote] = []
    glossary: list[Term] = []
    gaps: list[Gap] = []
