"""A job's chapters as they finish, from what is saved. It makes no call and writes nothing."""

from itertools import groupby

from pydantic import BaseModel

from bookgist.books import Book
from bookgist.engine import Checkpoint, Place
from bookgist.engine.artifact import parse
from bookgist.report.content import Chapter
from bookgist.steps.chapters import CHAPTERS, gather_chapter
from bookgist.steps.chunk import CHUNK
from bookgist.steps.options import StepSettings
from bookgist.steps.read import SavedReading
from bookgist.steps.step import BookStep, Out


class ChaptersSoFar(BaseModel):
    chapters: list[Chapter]
    final: bool  # else they are the reading notes: unmerged, and in the book's language


def saved_chapters(
    place: Place, settings: StepSettings, book: Book, known: dict[int, Chapter]
) -> ChaptersSoFar:
    """`known` gathers this revision's finished chapters, so that a later call looks only at the others."""
    if written := saved_output(place, CHAPTERS):
        return ChaptersSoFar(chapters=written.chapters, final=True)
    if settings.writer and (chunks := saved_output(place, CHUNK)):
        saved = SavedReading(place, settings, book)
        for index, group in groupby(chunks.chunks, lambda chunk: chunk.chapter):
            if index not in known and (notes := saved.notes(list(group))):
                known[index] = gather_chapter(book.units[index], notes)
    return ChaptersSoFar(chapters=[known[index] for index in sorted(known)], final=False)


def saved_output(place: Place, step: BookStep[Out]) -> Out | None:
    checkpoint = Checkpoint.load(place)
    record = checkpoint.steps.get(step.id) if checkpoint else None
    if not record or not record.output or record.status not in ("succeeded", "partial", "skipped"):
        return None
    artifact = parse(record.output, place.store.get(record.output), step.output)
    return artifact.value if artifact else None
