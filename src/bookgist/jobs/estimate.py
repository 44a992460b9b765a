"""What a run is likely to buy, worked out without a call.

Reading is counted chunk by chunk, less the answers already saved. The writing steps depend on what
the model notes, so they are sized from the notes that it is asked for.
"""

import math
from collections import Counter

from pydantic import BaseModel

from bookgist.books import Book
from bookgist.engine import Place, answer_name, explain
from bookgist.jobs.library import Library
from bookgist.jobs.pipeline import pipeline
from bookgist.jobs.settings import Settings, Writer
from bookgist.models import Endpoint, prompt_tokens
from bookgist.steps import read
from bookgist.steps.batching import BATCH_ITEMS
from bookgist.steps.chunk import chunk
from bookgist.steps.glossary import TOKENS_PER_TERM
from bookgist.steps.merging import MERGE_TOKENS
from bookgist.steps.results import Chunk, Chunks
from bookgist.steps.study_notes import TOKENS_PER_NOTE
from bookgist.steps.summary import FEWEST_ITEMS
from bookgist.steps.wording import tokens_for
from bookgist.store import get_each
from bookgist.text import count_tokens

_INSTRUCTIONS = 350  # tokens, with the schema
_SUMMARY, _ITEM = 200, 60  # tokens in a chunk's summary; in a key point, concept or term


class Estimate(BaseModel):
    chunks: int
    saved_chunks: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost_micros: int | None  # None if there is no model, or its price is unknown


def estimate(
    library: Library, job: str, book: Book, settings: Settings, endpoint: Endpoint | None
) -> Estimate:
    options, place = settings.options, Place(library.store, job, settings.revision)
    chunks = chunk(book, options.chapters, options.chunk_tokens)

    def key(writer: Writer, piece: Chunk) -> str:
        before = read.text_before(book, piece)
        request = read.request(writer.identity, options.continuity, book.language, before, piece.text(book))
        return place.answer(answer_name("read", request))

    pieces = chunks.chunks
    if writer := settings.writer:
        saved = get_each(library.store, (key(writer, piece) for piece in chunks.chunks))
        pieces = [piece for piece, data in zip(pieces, saved, strict=True) if data is None]
    unread = [read.question(book.language, piece.text(book)) for piece in pieces]
    needs = [(1, prompt_tokens(question) + _SUMMARY, question.answer_tokens * 3 // 4) for question in unread]
    writing = _writing(book, chunks, settings)
    needs += [writing[step] for step in explain(pipeline(settings), place) if step in writing]
    calls, given, written = (sum(need[column] for need in needs) for column in range(3))
    return Estimate(
        chunks=len(chunks.chunks),
        saved_chunks=len(chunks.chunks) - len(unread),
        calls=calls,
        input_tokens=given,
        output_tokens=written,
        cost_micros=endpoint.price(given, written) if endpoint and not endpoint.price_assumed else None,
    )


def _writing(book: Book, chunks: Chunks, settings: Settings) -> dict[str, tuple[int, int, int]]:
    """Calls, input tokens and output tokens for each step after reading."""
    brief, count = settings.options.brief, len(chunks.chunks)
    per_chapter = Counter(piece.chapter for piece in chunks.chunks).values()
    merged = [pieces for pieces in per_chapter if pieces > 1]
    tokens = sum(count_tokens(piece.text(book)) for piece in chunks.chunks)
    translated = len(per_chapter) * (_SUMMARY + 3 * _ITEM) if brief.translates(book) else 0

    def need(calls: float, material: int, answers: int) -> tuple[int, int, int]:
        return math.ceil(calls), material + math.ceil(calls) * _INSTRUCTIONS, answers

    def tree(material: int, answer: int, fewest: int = 1) -> tuple[int, int, int]:
        groups = max(fewest, math.ceil(material / MERGE_TOKENS)) if material > MERGE_TOKENS else 0
        condensed = min(groups * 700, material // 3)
        return need(groups + 1, material + condensed, answer + condensed)

    def batched(items: int) -> tuple[int, int, int]:
        return need(items / (BATCH_ITEMS * 0.75), items * 2 * _ITEM, items * _ITEM)

    return {
        "classify": need(1, 300, 30),
        "chapters": need(
            len(merged) + translated / 1000,
            sum(merged) * _SUMMARY + translated,
            len(merged) * 300 + translated,
        ),
        "summary": tree(
            len(per_chapter) * (_SUMMARY + _ITEM),
            tokens_for(brief.words_for(book, chunks), brief.language_for(book)),
            FEWEST_ITEMS,
        ),
        "concepts": tree(count * 3 * _ITEM, 1000),
        "study_notes": batched(max(10, len(per_chapter), tokens // TOKENS_PER_NOTE)),
        "glossary": batched(min(count, 25 + tokens // TOKENS_PER_TERM["nonfiction"])),
    }
