"""What each step hands on. A model and the offline engine fill the same shapes."""

from pydantic import BaseModel

from bookgist.books.book import Book
from bookgist.report.content import (
    Chapter,
    Concept,
    CustomOutput,
    Gap,
    Kind,
    Listing,
    Output,
    Overview,
    Part,
    Person,
    Statement,
    StudyNote,
    Summary,
    Term,
)


class Chunk(BaseModel):
    chapter: int
    start: int
    end: int

    def text(self, book: Book) -> str:
        return book.units[self.chapter].text[self.start : self.end]


class Chunks(BaseModel):
    chunks: list[Chunk]  # of the chosen chapters, in reading order


class Result(BaseModel):
    """The output of a step that asks a model."""

    gaps: list[Gap] = []
    other_models: list[str] = []  # those that answered in place of the job's own


class Mention(Term):
    """A term or a person, as one chunk presents it. For a person, `definition` says what the chunk tells."""


class Note(Chunk):
    """What one chunk says, in the book's language."""

    summary: str
    key_points: list[Statement] = []
    concepts: list[Concept] = []
    terms: list[Mention] = []
    listings: list[Listing] = []
    sentences: list[Statement] = []  # of the summary
    people: list[Mention] = []

    @property
    def has_only_a_summary(self) -> bool:
        return not (self.key_points or self.concepts or self.people or self.terms or self.listings)


class Notes(Result):
    notes: list[Note]
    carried: bool = False  # an earlier release took some of them


class Fact(Mention):
    """A mention with its place, so that a reader can be shown only what they have read."""

    chapter: int
    place: int  # the number of its note
    weight: float  # 1 for a note's first mention, and less for each later one


class IndexEntry(BaseModel):
    """One person or thing, with all that the notes say of it, in the book's order."""

    name: str
    aliases: list[str] = []
    role: str = ""
    facts: list[Fact]


class Index(Result):
    people: list[IndexEntry] = []  # the most important first, like the terms
    terms: list[IndexEntry] = []


class Names(Result):
    translated: dict[str, str] = {}  # by the index's name
    aliases: dict[str, list[str]] = {}


class People(Result):
    people: list[Person] = []


class Parts(Result):
    parts: list[Part] = []


class FrontPage(Result):
    overview: Overview | None = None


class CustomOutputs(Result):
    outputs: list[CustomOutput] = []


class Classification(Result):
    kind: Kind
    subjects: list[str]


class Headings(Result):
    translated: dict[str, str] = {}  # the report's labels, where none are built in for its language


class Chapters(Result):
    chapters: list[Chapter]


class FinalSummary(Result):
    summary: Summary


class Concepts(Result):
    concepts: list[Concept]


class StudyNotes(Result):
    notes: list[StudyNote]


class Glossary(Result):
    terms: list[Term]


def nothing_noted(output: Output, notes: Notes) -> list[Gap]:
    """The gap for an output that the notes leave empty. If all was read, the book has nothing to list."""
    return [Gap(missing=output, reason=gap.reason) for gap in notes.gaps[:1]]
