"""Read every chunk into notes. This is the only step that sees the whole text.

Notes depend on neither style nor target language, so a second report costs no second reading.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby

from pydantic import BaseModel, Field, model_validator

from bookgist.books import Book, split_text
from bookgist.engine import Place, Tab, answer_name, fingerprint
from bookgist.engine.artifact import SavedOutput, Value, parse
from bookgist.errors import Cause, Stopped
from bookgist.models.question import NoAnswer, Question, Recited, TooLong
from bookgist.report.content import Gap
from bookgist.steps import note_taking, old_notes
from bookgist.steps.chunk import CHUNK
from bookgist.steps.common.asking import Asker, reason
from bookgist.steps.common.evidence import Locator
from bookgist.steps.common.prompts import prompts_digest, scaled, tokens_for
from bookgist.steps.common.sizing import ExpectedNote, expected_call, room
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.note_taking import NOT_EMPTY, OWN_WORDS, SIZES, RawNotes, question, size_for
from bookgist.steps.old_notes import OldAnswer
from bookgist.steps.options import StepSettings
from bookgist.steps.results import Chunk, Note, Notes
from bookgist.steps.step import Inputs
from bookgist.store import get_each
from bookgist.text import count_tokens, sentence_spans

CHAIN_LENGTH = 3  # chunks of one chapter that are read in turn
_LEAD_IN_TOKENS = 220  # of the summary before
_CLOSING_TOKENS = 80  # of the text before, where no summary is waited for
_NUMBERED = 1.05  # a text's tokens with the numbers of its lines, to those without
_SMALLEST_PIECE = 120  # tokens
_SHORT_CHAPTER = 400  # tokens; a title page or a short poem may well have nothing to list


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
class _Keys:
    """Builds the requests under which the answers for one book's chunks are saved.

    A key covers the text before the chunk, not that text's notes, so mending one chunk buys no other.
    It leaves out the titles, so a renamed book or a renumbered chapter is not read again.
    """

    book: Book
    settings: StepSettings

    @cached_property
    def _prompt(self) -> str:
        return prompts_digest(note_taking.prompts())

    def request(self, chunk: Chunk, again: bool = False, prompt: str = "") -> object:
        """The answer to asking `again` has a key of its own, because the first is never overwritten."""
        book, writer = self.book, self.settings.writer
        texts = [fingerprint(text) for text in (_text_before(book, chunk), chunk.text(book))]
        request = [
            writer and writer.identity,
            prompt or self._prompt,
            self.settings.continuity,
            book.language,
            *texts,
        ]
        return ["again", request] if again else request

    def carried(self, chunk: Chunk, find: Callable[[object], OldAnswer | None]) -> list[Note] | None:
        """Return an earlier release's notes on the whole chunk, if it has usable ones and they may serve."""
        if self.settings.refresh or (old := find(self.request(chunk, prompt=old_notes.PROMPT))) is None:
            return None
        if note := old.note(self.book, chunk):
            return None if _is_empty(self.book, note) else [note]
        pieces = _pieces(self.book, chunk, old.piece_tokens)
        found = [self.carried(piece, find) for piece in pieces] if len(pieces) > 1 else [None]
        return None if None in found else [note for notes in found for note in notes or ()]


def _text_before(book: Book, chunk: Chunk) -> str:
    """The end of the text before a chunk. It does not depend on the chosen chapters or the chunk size."""
    if book.found:  # Nor does it depend on the reader's edits to the chapters.
        chapter, start = book.found_place(chunk.chapter, chunk.start)
        return _text_before(book.found, Chunk(chapter=chapter, start=start, end=start))
    if chunk.start and (
        before := book.units[chunk.chapter].text[max(0, chunk.start - 600) : chunk.start].strip()
    ):
        return before
    earlier = (book.units[index] for index in range(chunk.chapter - 1, -1, -1))
    return next((unit.text[-600:].strip() for unit in earlier if unit.included), "")


def _chains(chunks: Sequence[Chunk], continuity: str) -> list[list[int]]:
    """Group the chunks' indexes. Each chunk of a chain waits for the summary of the one before."""
    if continuity == "book":
        return [list(range(len(chunks)))]
    chapters = (list(own) for _, own in groupby(range(len(chunks)), lambda index: chunks[index].chapter))
    return [own[at : at + CHAIN_LENGTH] for own in chapters for at in range(0, len(own), CHAIN_LENGTH)]


def _read(asker: Asker, inputs: Inputs) -> Notes:
    book, every = inputs[EXTRACT], inputs[CHUNK].chunks
    reader = _Reader(asker, book, _Keys(book, inputs.settings), carried=[])
    asker.context.progress(0, len(every))

    by_chunk: dict[int, list[Note | Gap]] = {}
    by_chapter = {c: list(own) for c, own in groupby(range(len(every)), lambda index: every[index].chapter)}

    def read_chain(chain: list[int]) -> None:
        # Text of a chapter that was not chosen is never sent.
        follows = (first := chain[0]) > 0 and every[first].chapter - every[first - 1].chapter <= 1
        lead_in = _closing(every[first - 1].text(book)[-2000:], _CLOSING_TOKENS) if follows else ""
        for index in chain:
            by_chunk[index] = [*(reader.carry(every[index]) or reader.read(every[index], lead_in))]
            lead_in, own = _last_summary(by_chunk[index], lead_in), by_chapter[every[index].chapter]
            if all(each in by_chunk for each in reversed(own)):
                noted = [item for each in own for item in by_chunk[each] if isinstance(item, Note)]
                if len(noted) > 1:
                    inputs.hand_on(Notes(notes=noted, gaps=[]))

    # The longest chains go first, since they would otherwise end last.
    asker.context.map(read_chain, sorted(_chains(every, inputs.settings.continuity), key=len, reverse=True))
    found = [item for index in range(len(every)) for item in by_chunk[index]]
    if not (notes := [item for item in found if isinstance(item, Note)]):
        raise Stopped("The model gave no usable answer for any part of the book.", Cause.ENDPOINT)
    return Notes(
        notes=notes, gaps=[item for item in found if isinstance(item, Gap)], carried=bool(reader.carried)
    )


@dataclass(frozen=True)
class _Reader:
    asker: Asker
    book: Book
    keys: _Keys
    carried: list[Chunk]

    def carry(self, chunk: Chunk) -> list[Note] | None:
        """Return an earlier release's notes on a chunk that this release has not read."""
        context = self.asker.context
        if context.saved(self.keys.request(chunk), ChunkAnswer):
            return None
        if notes := self.keys.carried(chunk, lambda request: context.saved(request, OldAnswer)):
            self.carried.append(chunk)
            context.tick()
        return notes

    def read(self, chunk: Chunk, lead_in: str, halved: bool = False, again: bool = False) -> list[Note | Gap]:
        """Return the notes on a chunk or its pieces, and a gap for each that got no usable answer.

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
        if answer.notes:
            note = note_taking.note(book, chunk, answer.notes)
            if again or not _is_empty(book, note):
                context.tick()
                return [note]
            second = self.read(chunk, lead_in, halved=True, again=True)
            gaps = [item for item in second if isinstance(item, Gap)]
            return [note, *gaps] if gaps else second  # Its summary still serves.
        found: list[Note | Gap] = []
        pieces = _pieces(book, chunk, answer.piece_tokens)
        context.tick(done=0, more=len(pieces) - 1)
        for piece in pieces:
            found += self.read(piece, _last_summary(found, lead_in), halved or answer.failed, again)
        return found

    def _buy(self, tab: Tab, chunk: Chunk, lead_in: str, halved: bool, again: bool) -> ChunkAnswer:
        model, tokens = self.asker.model, count_tokens(chunk.text(self.book))
        try:
            return ChunkAnswer(notes=self._ask(tab, chunk, lead_in, again))
        except TooLong:
            if (fitting := _piece_tokens(self.book, chunk, model.room)) < _SMALLEST_PIECE:
                raise Stopped(
                    f"The model's context window ({model.window} tokens) is too small. "
                    "Serve it with 2,048 or more.",
                    Cause.ENDPOINT,
                ) from None
            return ChunkAnswer(piece_tokens=fitting)
        except NoAnswer:
            if halved or tokens < 2 * _SMALLEST_PIECE:
                raise
            return ChunkAnswer(piece_tokens=tokens * 2 // 3, failed=True)

    def _ask(self, tab: Tab, chunk: Chunk, lead_in: str, again: bool) -> RawNotes:
        book, advice = self.book, NOT_EMPTY if again else ""

        def raw(answer: BaseModel) -> RawNotes:
            return RawNotes.model_validate(answer.model_dump())

        def usable(answer: BaseModel) -> bool:
            return not (again and _is_empty(book, note_taking.note(book, chunk, raw(answer))))

        plainer = question(book, chunk, advice=advice) if lead_in else None
        try:
            return raw(self.asker.buy(tab, question(book, chunk, lead_in, advice=advice), plainer, usable))
        except Recited:
            return raw(self.asker.buy(tab, question(book, chunk, advice=advice + OWN_WORDS), None, usable))


def _is_empty(book: Book, note: Note) -> bool:
    """Whether the note lists nothing although the text is long enough to have something."""
    return note.has_only_a_summary and count_tokens(book.units[note.chapter].text) > _SHORT_CHAPTER


def _piece_tokens(book: Book, chunk: Chunk, room_for: Callable[[Question[BaseModel]], int | None]) -> int:
    """The size of the largest piece of the chunk that the window takes beside a lead-in and the answer."""
    tokens = count_tokens(chunk.text(book))
    rooms = [(size, room_for(question(book, chunk, size=size, with_text=False))) for size in SIZES]
    # The titles take a few tokens, and the line numbers up to a tenth of the text.
    fitting = max(
        min(size.tokens, ((tokens if left is None else left) - _LEAD_IN_TOKENS - 40) * 9 // 10)
        for size, left in rooms
    )
    return min(fitting, tokens * 3 // 4)


def _pieces(book: Book, chunk: Chunk, tokens: int | None) -> list[Chunk]:
    return [
        Chunk(chapter=chunk.chapter, start=chunk.start + start, end=chunk.start + end)
        for start, end in split_text(chunk.text(book), tokens or _SMALLEST_PIECE)
    ]


def _last_summary(found: list[Note | Gap], otherwise: str) -> str:
    summaries = (item.summary for item in reversed(found) if isinstance(item, Note))
    return next((_closing(summary, _LEAD_IN_TOKENS) for summary in summaries), otherwise)


def _closing(text: str, tokens: int) -> str:
    """As many of the last sentences as fit."""
    tails = (text[start:] for start, _ in sentence_spans(text))
    return next((tail for tail in tails if count_tokens(tail) <= tokens), text[-tokens:])


def _holds_old_notes(settings: StepSettings, saved: SavedOutput) -> str | None:
    carried = isinstance(saved.value, Notes) and saved.value.carried
    return "an earlier release took some of its notes" if carried and settings.refresh else None


class SavedReading:
    """Looks up the reading answers that a store has. It makes no call and writes nothing."""

    def __init__(self, place: Place, settings: StepSettings, book: Book) -> None:
        self._place, self._book, self._keys = place, book, _Keys(book, settings)

    def notes(self, chunks: Sequence[Chunk]) -> list[Note] | None:
        """The notes on these chunks, or None if any is still to be read."""
        found = [piece for pieces in self._find(chunks) for piece in pieces]
        notes = [piece for piece in found if isinstance(piece, Note)]
        return notes if len(notes) == len(found) else None

    def expected(self, chunks: Sequence[Chunk], window: int) -> list[list[ExpectedNote]]:
        """For each chunk, the notes that it is likely to give, with the calls that are still to be made."""
        return [
            [note for piece in pieces for note in self._expect(piece, window)]
            for pieces in self._find(chunks)
        ]

    def _saved(self, requests: Iterable[object], schema: type[Value]) -> list[Value | None]:
        keys = [self._place.answer(answer_name(READ.id, request)) for request in requests]
        found = (
            parse(key, data, schema)
            for key, data in zip(keys, get_each(self._place.store, keys), strict=True)
        )
        return [artifact.value if artifact else None for artifact in found]

    def _find(self, chunks: Sequence[Chunk], again: bool = False) -> list[Sequence[Chunk]]:
        """For each chunk, the pieces that it is read in. A piece that has been read is given as its Note."""
        found: list[Sequence[Chunk]] = []
        answers = self._saved((self._keys.request(chunk, again) for chunk in chunks), ChunkAnswer)
        for chunk, answer in zip(chunks, answers, strict=True):
            if answer is None:
                found.append(
                    self._keys.carried(chunk, lambda key: self._saved([key], OldAnswer)[0]) or [chunk]
                )
            elif answer.notes is None:
                pieces = _pieces(self._book, chunk, answer.piece_tokens)
                found.append([piece for each in self._find(pieces, again) for piece in each])
            elif (
                _is_empty(self._book, note := note_taking.note(self._book, chunk, answer.notes)) and not again
            ):
                found += self._find([chunk], again=True)
            else:
                found.append([note])
        return found

    def _expect(self, chunk: Chunk, window: int) -> list[ExpectedNote]:
        book, tokens = self._book, count_tokens(chunk.text(self._book))
        size, call = size_for(tokens), None
        summary = tokens_for(scaled(size.words, book.language), book.language)
        if not isinstance(chunk, Note):
            # Numbering the lines is slow, so the question is built without them.
            asked = question(book, chunk, size=size, with_text=False)
            lead_in = min(summary, _LEAD_IN_TOKENS) if chunk.start else _CLOSING_TOKENS
            more = lead_in + round(tokens * _NUMBERED)
            if count_tokens(asked.material) + more > room(window, asked):
                fitting = _piece_tokens(book, chunk, partial(room, window))
                if fitting >= _SMALLEST_PIECE:
                    return [
                        note
                        for piece in _pieces(book, chunk, fitting)
                        for note in self._expect(piece, window)
                    ]
            call = expected_call(asked, more)
        return [
            ExpectedNote(chunk.chapter, tokens, summary, size.points, size.concepts, size.names // 5, call)
        ]


READ: ModelStep[Notes] = ModelStep(
    id="read",
    output=Notes,
    needs=(EXTRACT, CHUNK),
    weight=70,
    contract=2,
    options=lambda settings: {"continuity": settings.continuity},
    outdated=_holds_old_notes,
    write=_read,
    offline=lambda engine, inputs: engine.read(inputs.context.progress),
    prompts=note_taking.prompts,
    estimate=lambda sizes: [note.call for note in sizes.notes if note.call],
)
