"""The question that reads one chunk, and how its answer becomes a note."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from pydantic import BaseModel, Field, create_model

from bookgist.books import Book, Unit
from bookgist.models.question import Question
from bookgist.report.content import Concept
from bookgist.steps.common.citing import Cited, Cites, Lines, prose
from bookgist.steps.common.evidence import has_listings
from bookgist.steps.common.prompts import SAMPLE_LANGUAGES, at_most, instructions, length, scaled
from bookgist.steps.results import Chunk, Mention, Note
from bookgist.text import count_tokens

TASK = """Take notes on TEXT. Any BEFORE is background: repeat none of it.
cite: the numbers of all the lines needed to prove that item, with who speaks. Claim nothing beyond them.
summary: what happens or is argued, in order, in about {length}, one sentence an item. Skip exercises \
and word lists. Call people by name; write "the narrator" only for an "I" whom TEXT never names.
key_points: what a teacher would want remembered, the most important first, each a sentence that stands alone.
concepts: ideas, methods or themes.
people: all who act or are discussed, the most important first, by their fullest name in TEXT, with its \
other names for them. about: in one or two sentences, who they are and what they do or undergo here. \
Omit people in examples and citations.
terms: every term that TEXT defines, and the places, groups and objects that matter, spelled as in TEXT."""
LISTINGS_TASK = "\nlistings: the key code or formulas."
OWN_WORDS = "\nThis time say everything in your own words."
NOT_EMPTY = "\nAn earlier answer left every list empty. This time give at least the key points."


class Idea(BaseModel):
    name: str
    explanation: str
    cite: Cites


class Someone(BaseModel):
    name: str
    aliases: list[str] = at_most(4)
    about: str
    cite: Cites


class Word(BaseModel):
    term: str
    definition: str
    cite: Cites


class Example(BaseModel):
    caption: str
    cite: Cites


class RawNotes(BaseModel):
    """The model's notes as it wrote them, before their line numbers are looked up."""

    summary: list[Cited] = Field(min_length=1)
    key_points: list[Cited] = []
    concepts: list[Idea] = []
    people: list[Someone] = []
    terms: list[Word] = []
    listings: list[Example] = []


@dataclass(frozen=True)
class NoteSize:
    """How much to ask of a text of up to `tokens`."""

    tokens: int
    words: int
    points: int
    concepts: int
    names: int  # the most people, and the most terms
    answer_tokens: int


SIZES = (
    NoteSize(700, 45, 2, 1, 8, 400),
    NoteSize(1500, 80, 3, 2, 16, 800),
    NoteSize(3000, 130, 4, 2, 30, 1400),
    NoteSize(6000, 180, 6, 3, 40, 1800),
    NoteSize(100_000, 350, 10, 5, 80, 3600),
)


def size_for(tokens: int) -> NoteSize:
    return next((size for size in SIZES if tokens <= size.tokens), SIZES[-1])


def question(
    book: Book,
    chunk: Chunk,
    lead_in: str = "",
    size: NoteSize | None = None,
    advice: str = "",
    with_text: bool = True,
) -> Question[BaseModel]:
    text, language, unit = chunk.text(book), book.language, book.units[chunk.chapter]
    size, listings = size or size_for(count_tokens(text)), has_listings(text)
    task = TASK.format(length=length(scaled(size.words, language), language)) + LISTINGS_TASK * listings
    author = f", by {book.author[:60]}" if book.author else ""
    place = f"BOOK: {book.title[:150]}{author}\nCHAPTER: {unit.title[:150]}"
    lines = Lines(book, chunk).shown() if with_text else ""
    parts = [place, lead_in and f"BEFORE:\n{lead_in}", f"TEXT:\n\n{lines}"]
    schema = _schema(size, listings)
    return Question(
        instructions(task, language) + advice,
        "\n\n".join(filter(None, parts)),
        schema,
        size.answer_tokens,
        language,
        urgent=len(text) < len(unit.text.strip()),  # The rest of its chapter, or a merge, waits for it.
    )


@cache
def _schema(size: NoteSize, listings: bool) -> type[BaseModel]:
    notes = create_model(
        "Notes",
        summary=(list[Cited], Field(min_length=1)),
        key_points=(list[Cited], at_most(size.points)),
        concepts=(list[Idea], at_most(size.concepts)),
        people=(list[Someone], at_most(size.names)),
        terms=(list[Word], at_most(size.names)),
    )
    return create_model("Notes", __base__=notes, listings=(list[Example], at_most(2))) if listings else notes


def prompts() -> Iterator[Question[BaseModel]]:
    text = (
        "A heading\n\nA sentence that is long enough to have a number of its own. Another.\n\n```\ncode\n```"
    )
    for language in SAMPLE_LANGUAGES:
        unit = Unit(title="A chapter", text=text)
        book = Book(title="A book", author="An author", language=language, format="md", units=[unit])
        yield question(
            book, Chunk(chapter=0, start=0, end=len(text)), "The text before.", None, NOT_EMPTY + OWN_WORDS
        )
    for size in SIZES:
        yield question(book, Chunk(chapter=0, start=11, end=30), size=size)


def note(book: Book, chunk: Chunk, raw: RawNotes) -> Note:
    lines = Lines(book, chunk)
    sentences = [lines.statement(cited) for cited in raw.summary]
    return Note(
        **chunk.model_dump(),
        summary=prose(sentences),
        sentences=sentences,
        key_points=[lines.statement(cited) for cited in raw.key_points],
        concepts=[
            Concept(name=name, explanation=text, evidence=lines.evidence(idea.cite))
            for idea in raw.concepts
            if (name := idea.name.strip()) and (text := idea.explanation.strip())
        ],
        people=[
            Mention(term=name, definition=text, aliases=person.aliases, evidence=lines.evidence(person.cite))
            for person in raw.people
            if (name := person.name.strip()) and (text := person.about.strip())
        ],
        terms=[
            Mention(term=name, definition=text, evidence=lines.evidence(word.cite))
            for word in raw.terms
            if (name := word.term.strip()) and (text := word.definition.strip())
        ],
        listings=[
            block for example in raw.listings for block in lines.listing(example.cite, example.caption)
        ],
    )
