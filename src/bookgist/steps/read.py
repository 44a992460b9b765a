"""Read every chunk into notes. This is the only step that sees the whole text.

Notes depend on neither style nor target language, so a second report costs no second reading.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

from pydantic import BaseModel, Field, create_model, model_validator

from bookgist.books import Book, split_text
from bookgist.engine import Place, Tab, answer_name, fingerprint
from bookgist.engine.artifact import SavedOutput, parse
from bookgist.errors import Stopped
from bookgist.models.question import NoAnswer, Question, Recited, TooLong
from bookgist.report.content import Concept, Gap, Statement
from bookgist.steps.chunk import CHUNK
from bookgist.steps.common.asking import Asker, reason
from bookgist.steps.common.evidence import Locator, has_listings
from bookgist.steps.common.prompts import (
    SAMPLE_LANGUAGES,
    Prose,
    at_most,
    instructions,
    length,
    prompts_digest,
    tokens_for,
)
from bookgist.steps.common.sizing import ExpectedNote, expected_call, room
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.options import StepSettings
from bookgist.steps.results import Chunk, Mention, Note, Notes
from bookgist.steps.step import Inputs
from bookgist.store import get_each
from bookgist.text import count_tokens, counts_characters, sentence_spans

TASK = """Take notes on TEXT. Any BEFORE is background that the reader already has: repeat none of it.
summary: what happens or is argued, in order, in at most {length}. Call people by name.
key_points: the most important first, each a full sentence.
concepts: ideas, methods or themes.
terms: technical terms, or people and places, spelled as in TEXT, with other names that it gives them.
Each quote is one sentence of TEXT that bears the note out, copied exactly."""
LISTINGS_TASK = "\nlistings: the key code or formulas, each quoted by one of its lines."
NO_QUOTES = "\nThis time leave every quote empty, and say everything in your own words."
NOT_EMPTY = "\nAn earlier answer left every list empty. This time give at least the key points."

CHAIN_LENGTH = 4
_LEAD_IN_TOKENS = 220
_SMALLEST_PIECE = 120  # tokens
_SHORT_CHAPTER = 400  # tokens; a title page or a short poem may well have nothing to list

# The keys of saved answers hold the digest of the rendered prompts. The first release hashed the same
# prompts in another way, so for as long as they are unchanged, its digest stands for theirs.
_FIRST_DIGEST = {"09e5cd1c4852a3a27461ed0807bc26b8": "a78a750dc96da582335262cdfabf9985"}


class Point(BaseModel):
    point: str
    quote: str = ""


class Idea(BaseModel):
    name: str
    explanation: str
    quote: str = ""


class Word(BaseModel):
    term: str
    definition: str
    aliases: list[str] = at_most(2)


class Example(BaseModel):
    caption: str
    quote: str


class RawNotes(BaseModel):
    """The model's notes as it wrote them, before their quotes are looked up in the book."""

    summary: Prose
    key_points: list[Point] = []
    concepts: list[Idea] = []
    terms: list[Word] = []
    listings: list[Example] = []


class ChunkAnswer(BaseModel):
    """A chunk's saved answer: its notes, or the decision to read it in pieces, which later runs follow."""

    notes: RawNotes | None = None
    piece_tokens: int | None = Field(default=None, ge=1)
    failed: bool = False  # it is in pieces because it got no answer, not because of its size

    @model_validator(mode="after")
    def _says_something(self) -> "ChunkAnswer":
        if self.notes is None and self.piece_tokens is None:
            raise ValueError("neither notes nor pieces")
        return self


@dataclass(frozen=True)
class NoteSize:
    """How much to ask of a text of up to `tokens`."""

    tokens: int
    words: int
    points: int
    concepts: int
    terms: int
    answer_tokens: int


SIZES = (
    NoteSize(1500, 70, 3, 2, 3, 500),
    NoteSize(6000, 140, 5, 3, 6, 1000),
    NoteSize(100_000, 300, 9, 5, 12, 2000),
)


def size_for(tokens: int) -> NoteSize:
    return next((size for size in SIZES if tokens <= size.tokens), SIZES[-1])


@dataclass(frozen=True)
class _Keys:
    """Builds the requests under which the answers for one book's chunks are saved."""

    book: Book
    identity: object
    continuity: str

    @cached_property
    def _prompt(self) -> str:
        rendered = prompts_digest(_prompts())
        return _FIRST_DIGEST.get(rendered, rendered)

    def request(self, chunk: Chunk, again: bool) -> object:
        """It covers the text before the chunk, not that text's notes, so mending one chunk buys no other.

        The answer to asking `again` has a key of its own, because the first answer is never overwritten.
        """
        texts = [fingerprint(text) for text in (_text_before(self.book, chunk), chunk.text(self.book))]
        request = [self.identity, self._prompt, self.continuity, self.book.language, *texts]
        return ["again", request] if again else request


def _text_before(book: Book, chunk: Chunk) -> str:
    """The end of the text before a chunk. It does not depend on the chosen chapters or the chunk size."""
    if chunk.start and (
        before := book.units[chunk.chapter].text[max(0, chunk.start - 600) : chunk.start].strip()
    ):
        return before
    earlier = (book.units[index] for index in range(chunk.chapter - 1, -1, -1))
    return next((unit.text[-600:].strip() for unit in earlier if unit.included), "")


def _question(
    language: str, text: str, lead_in: str = "", size: NoteSize | None = None, advice: str = ""
) -> Question[BaseModel]:
    size, listings = size or size_for(count_tokens(text)), has_listings(text)
    task = TASK.format(length=length(_words(size, language), language)) + (LISTINGS_TASK if listings else "")
    material = (f"BEFORE:\n{lead_in}\n\n" if lead_in else "") + f"TEXT:\n\n{text}"
    return Question(
        instructions(task, language) + advice, material, _schema(size, listings), size.answer_tokens, language
    )


def _words(size: NoteSize, language: str) -> int:
    return round(size.words * (1.6 if counts_characters(language) else 1))


def _prompts() -> Iterator[Question[BaseModel]]:
    for size in SIZES:
        yield _question("en", f"A text of up to {size.tokens} tokens.", size=size)
    for language in SAMPLE_LANGUAGES:
        yield _question(language, "```\ncode\n```", "The text before.", advice=NOT_EMPTY + NO_QUOTES)


def _read(asker: Asker, inputs: Inputs) -> Notes:
    book, every, continuity = inputs[EXTRACT], inputs[CHUNK].chunks, inputs.settings.continuity
    reader = _Reader(asker, book, _Keys(book, asker.model.identity, continuity))
    step = len(every) if continuity == "book" else CHAIN_LENGTH
    asker.context.progress(0, len(every))

    def read_chain(first: int) -> list[Note | Gap]:
        # Text of a chapter that was not chosen is never sent.
        follows = first > 0 and every[first].chapter - every[first - 1].chapter <= 1
        lead_in = _closing(every[first - 1].text(book)[-2000:]) if follows else ""
        found: list[Note | Gap] = []
        for chunk in every[first : first + step]:
            found += reader.read(chunk, _last_summary(found, lead_in))
        return found

    found = [item for chain in asker.context.map(read_chain, range(0, len(every), step)) for item in chain]
    notes = [item for item in found if isinstance(item, Note)]
    if not notes:
        raise Stopped("The model gave no usable answer for any part of the book.", "endpoint")
    return Notes(notes=notes, gaps=[item for item in found if isinstance(item, Gap)])


@dataclass(frozen=True)
class _Reader:
    asker: Asker
    book: Book
    keys: _Keys

    def read(self, chunk: Chunk, lead_in: str, halved: bool = False, again: bool = False) -> list[Note | Gap]:
        """The notes on a chunk or its pieces, and a gap for each that got no usable answer.

        A chunk that fails is `halved` once. One whose notes list nothing is asked about `again`.
        """
        book, context = self.book, self.asker.context
        try:
            answer = context.once(
                self.keys.request(chunk, again),
                ChunkAnswer,
                lambda tab: self._buy(tab, chunk, lead_in, halved, again),
            )
        except NoAnswer as failure:
            context.tick()
            where = Locator(book, chunk).opening()
            return [
                Gap(
                    missing="passage",
                    reason=reason(failure),
                    chapters=[chunk.chapter],
                    passage=where,
                    passage_end=chunk.end,
                )
            ]
        if answer.notes and not again and _is_empty(book, chunk, answer.notes):
            second = self.read(chunk, lead_in, halved=True, again=True)
            gaps = [item for item in second if isinstance(item, Gap)]
            return [_note(book, chunk, answer.notes), *gaps] if gaps else second  # its summary still serves
        if answer.notes:
            context.tick()
            return [_note(book, chunk, answer.notes)]
        found: list[Note | Gap] = []
        pieces = _pieces(book, chunk, answer.piece_tokens)
        context.tick(done=0, more=len(pieces) - 1)
        for piece in pieces:
            found += self.read(piece, _last_summary(found, lead_in), halved or answer.failed, again)
        return found

    def _buy(self, tab: Tab, chunk: Chunk, lead_in: str, halved: bool, again: bool) -> ChunkAnswer:
        text, model = chunk.text(self.book), self.asker.model
        tokens = count_tokens(text)
        try:
            return ChunkAnswer(notes=self._ask(tab, chunk, lead_in, again))
        except TooLong:
            if (fitting := _piece_tokens(self.book.language, text, model.room)) < _SMALLEST_PIECE:
                raise Stopped(
                    f"The model's context window ({model.window} tokens) is too small. "
                    "Serve it with 2,048 or more.",
                    "endpoint",
                ) from None
            return ChunkAnswer(piece_tokens=fitting)
        except NoAnswer:
            if halved or tokens < 2 * _SMALLEST_PIECE:
                raise
            return ChunkAnswer(piece_tokens=tokens * 2 // 3, failed=True)

    def _ask(self, tab: Tab, chunk: Chunk, lead_in: str, again: bool) -> RawNotes:
        language, text, advice = self.book.language, chunk.text(self.book), NOT_EMPTY if again else ""

        def raw(answer: BaseModel) -> RawNotes:
            return RawNotes.model_validate(answer.model_dump())

        def usable(answer: BaseModel) -> bool:
            return not (again and _is_empty(self.book, chunk, raw(answer)))

        plainer = _question(language, text, advice=advice) if lead_in else None
        try:
            return raw(
                self.asker.buy(tab, _question(language, text, lead_in, advice=advice), plainer, usable)
            )
        except Recited:
            return raw(
                self.asker.buy(tab, _question(language, text, advice=advice + NO_QUOTES), None, usable)
            )


def _is_empty(book: Book, chunk: Chunk, notes: RawNotes) -> bool:
    """Whether the notes list nothing although the text is long enough to have something."""
    if any(point.point.strip() for point in notes.key_points):  # the usual case, which needs no look-ups
        return False
    return (
        count_tokens(book.units[chunk.chapter].text) > _SHORT_CHAPTER
        and _note(book, chunk, notes).has_only_a_summary
    )


def _piece_tokens(language: str, text: str, room_for: Callable[[Question[BaseModel]], int | None]) -> int:
    """The size of the largest piece of the text that the window takes beside a lead-in and the answer."""
    tokens = count_tokens(text)
    rooms = [(size, room_for(_question(language, text, size=size))) for size in SIZES]
    fitting = max(
        min(size.tokens, (tokens if left is None else left) - _LEAD_IN_TOKENS - 10) for size, left in rooms
    )
    return min(fitting, tokens * 3 // 4)


def _pieces(book: Book, chunk: Chunk, tokens: int | None) -> list[Chunk]:
    return [
        Chunk(chapter=chunk.chapter, start=chunk.start + start, end=chunk.start + end)
        for start, end in split_text(chunk.text(book), tokens or _SMALLEST_PIECE)
    ]


@cache
def _schema(size: NoteSize, listings: bool) -> type[BaseModel]:
    notes = create_model(
        "Notes",
        summary=(Prose, ...),
        key_points=(list[Point], at_most(size.points)),
        concepts=(list[Idea], at_most(size.concepts)),
        terms=(list[Word], at_most(size.terms)),
    )
    return create_model("Notes", __base__=notes, listings=(list[Example], at_most(2))) if listings else notes


def _last_summary(found: list[Note | Gap], otherwise: str) -> str:
    return next((_closing(item.summary) for item in reversed(found) if isinstance(item, Note)), otherwise)


def _closing(text: str) -> str:
    """As many of the last sentences as make a lead-in."""
    tails = (text[start:] for start, _ in sentence_spans(text))
    return next((tail for tail in tails if count_tokens(tail) <= _LEAD_IN_TOKENS), text[-_LEAD_IN_TOKENS:])


def _note(book: Book, chunk: Chunk, notes: RawNotes) -> Note:
    find = Locator(book, chunk)
    return Note(
        **chunk.model_dump(),
        summary=notes.summary,
        key_points=[
            Statement(text=text, evidence=find.quote(p.quote))
            for p in notes.key_points
            if (text := p.point.strip())
        ],
        concepts=[
            Concept(name=name, explanation=text, evidence=find.quote(c.quote))
            for c in notes.concepts
            if (name := c.name.strip()) and (text := c.explanation.strip())
        ],
        terms=[
            Mention(term=name, definition=text, aliases=t.aliases, evidence=find.term(name, text))
            for t in notes.terms
            if (name := t.term.strip()) and (text := t.definition.strip())
        ],
        listings=[
            block for example in notes.listings for block in find.listing(example.quote, example.caption)
        ],
    )


def _left_an_output_empty(settings: StepSettings, saved: SavedOutput) -> str | None:
    """The first release accepted notes that list nothing, and then had no way to fill the gaps they left."""
    if not (saved.from_earlier_release and settings.writer and isinstance(saved.value, Notes)):
        return None
    notes = saved.value.notes
    no_concepts = "concepts" in settings.outputs and not any(note.concepts for note in notes)
    no_terms = "glossary" in settings.outputs and not any(note.terms for note in notes)
    if len(notes) > 2 and (no_concepts or no_terms) and any(note.has_only_a_summary for note in notes):
        return "some of its notes are empty"
    return None


class SavedReading:
    """Looks up the reading answers that a store has. It makes no call and writes nothing."""

    def __init__(self, place: Place, settings: StepSettings, book: Book) -> None:
        self._place, self._book = place, book
        self._keys = _Keys(book, settings.writer and settings.writer.identity, settings.continuity)

    def notes(self, chunks: Sequence[Chunk]) -> list[Note] | None:
        """The notes on these chunks, or None if any is still to be read."""
        found = [pair for pieces in self._find(chunks) for pair in pieces]
        answered = [(piece, notes) for piece, notes in found if notes]
        return [_note(self._book, *pair) for pair in answered] if len(answered) == len(found) else None

    def expected(self, chunks: Sequence[Chunk], window: int) -> list[list[ExpectedNote]]:
        """For each chunk, the notes that it is likely to give, with the calls that are still to be made."""
        return [
            [note for piece, saved in pieces for note in self._expect(piece, window, saved is not None)]
            for pieces in self._find(chunks)
        ]

    def _find(
        self, chunks: Sequence[Chunk], again: bool = False
    ) -> list[list[tuple[Chunk, RawNotes | None]]]:
        """For each chunk, the pieces that it is read in, each with its saved notes or None."""
        keys = [self._place.answer(answer_name(READ.id, self._keys.request(c, again))) for c in chunks]
        found: list[list[tuple[Chunk, RawNotes | None]]] = []
        for chunk, key, data in zip(chunks, keys, get_each(self._place.store, keys), strict=True):
            if (saved := parse(key, data, ChunkAnswer)) is None:
                found.append([(chunk, None)])
            elif (notes := saved.value.notes) is None:
                pieces = _pieces(self._book, chunk, saved.value.piece_tokens)
                found.append([pair for each in self._find(pieces, again) for pair in each])
            elif not again and _is_empty(self._book, chunk, notes):
                found += self._find([chunk], again=True)
            else:
                found.append([(chunk, notes)])
        return found

    def _expect(self, chunk: Chunk, window: int, saved: bool) -> list[ExpectedNote]:
        language, text = self._book.language, chunk.text(self._book)
        tokens = count_tokens(text)
        size, call = size_for(tokens), None
        summary = tokens_for(_words(size, language), language)
        if not saved:
            question, lead_in = _question(language, text), min(summary, _LEAD_IN_TOKENS)
            if tokens + lead_in > room(window, question):
                fitting = _piece_tokens(language, text, partial(room, window))
                if fitting >= _SMALLEST_PIECE:
                    pieces = _pieces(self._book, chunk, fitting)
                    return [note for piece in pieces for note in self._expect(piece, window, saved)]
            call = expected_call(question, lead_in)
        return [ExpectedNote(chunk.chapter, tokens, summary, size.points, size.concepts, call)]


READ: ModelStep[Notes] = ModelStep(
    id="read",
    output=Notes,
    needs=(EXTRACT, CHUNK),
    weight=70,
    options=lambda settings: {"continuity": settings.continuity},
    outdated=_left_an_output_empty,
    write=_read,
    offline=lambda engine, inputs: engine.read(inputs.context.progress),
    prompts=_prompts,
    estimate=lambda sizes: [note.call for note in sizes.notes if note.call],
)
