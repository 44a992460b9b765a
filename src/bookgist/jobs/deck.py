"""A report's cards, joined with what the reader has done to them.

Each card that the reader has touched has a record of its own, so studying needs no lock on the job.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from bookgist.books import Book
from bookgist.errors import Cause, Stopped
from bookgist.jobs import text
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.records import JobRecord
from bookgist.jobs.storage import Storage
from bookgist.report.cards import Flashcard, card_items, flashcard, flashcards
from bookgist.report.content import Evidence, StudyNote, Term
from bookgist.store import get_each

Rating = Literal["again", "hard", "good", "easy"]
DAMAGED_CARD = "restore it from a backup, or delete it to make that card new again"


class Attempt(BaseModel):
    at: AwareDatetime
    rating: Rating
    quiz: bool = False


class CardRecord(BaseModel):
    language: str
    item: StudyNote | Term  # as the report had it, for a version that lacks it
    front: str | None = None
    back: str | None = None
    dropped: bool = False
    attempts: list[Attempt] = []

    def applied_to(self, card: Flashcard) -> Flashcard:
        return card.model_copy(update={"front": self.front or card.front, "back": self.back or card.back})


class Deck:
    """`report` is the revision's, with the cards that the reader has touched in other versions."""

    def __init__(self, storage: Storage, job: JobRecord, revision: str | None = None) -> None:
        self.report, self.records = storage.report(job, revision), _records(storage, job.id)
        own = card_items(self.report)
        absent = [
            record.item
            for id, record in self.records.items()
            if id not in own and record.language == self.report.language
        ]
        if absent:
            book = text.revision_text(storage, job, revision or job.settings.revision)
            chapters = [source.chapter for source in self.report.sources]
            kept = [moved for item in absent if (moved := _moved(item, book, chapters))]
            items = [*self._not_reworded(own, kept), *kept]
            notes = sorted((each for each in items if isinstance(each, StudyNote)), key=lambda n: n.chapter)
            terms = [each for each in items if isinstance(each, Term)]
            self.report = self.report.model_copy(update={"study_notes": notes, "glossary": terms})

    def _not_reworded(
        self, own: dict[str, StudyNote | Term], kept: list[StudyNote | Term]
    ) -> Iterable[StudyNote | Term]:
        """A kept question takes the place of a new one that rests on the very same passages."""
        asked = Counter(tuple(each.evidence) for each in kept if isinstance(each, StudyNote))
        for id, item in own.items():
            passages = tuple(item.evidence)
            if isinstance(item, StudyNote) and id not in self.records and passages and asked[passages]:
                asked[passages] -= 1
            else:
                yield item

    def anki(self) -> bytes:
        """Return the Anki file, with the reader's edits and without the dropped cards."""
        from bookgist.export.anki import render_deck

        pairs = ((card, self.records.get(card.id)) for card in flashcards(self.report))
        cards = [
            (card.front, record.applied_to(card) if record else card)
            for card, record in pairs
            if not (record and record.dropped)
        ]
        return render_deck(self.report, cards)


def _records(storage: Storage, job: str) -> dict[str, CardRecord]:
    keys = sorted(entry.key for entry in storage.store.list(JobPaths(job).cards))
    records = {}
    for key, data in zip(keys, get_each(storage.store, keys), strict=True):
        if data is not None:
            try:
                record = CardRecord.model_validate_json(data)
            except ValidationError as error:
                raise Stopped(f"{key} is damaged: {DAMAGED_CARD}.", Cause.DAMAGED) from error
            records[flashcard(record.item, record.language).id] = record
    return records


def _moved(item: StudyNote | Term, book: Book, chapters: list[int]) -> StudyNote | Term | None:
    """Return the item as it points into these chapters, or None if they lack one of its passages."""
    evidence = [found for passage in item.evidence if (found := _located(passage, book, chapters))]
    if len(evidence) < len(item.evidence):
        return None
    if isinstance(item, Term):
        return item.model_copy(update={"evidence": evidence})
    chapter = max((passage.chapter for passage in evidence), default=item.chapter)
    return item.model_copy(update={"evidence": evidence, "chapter": chapter}) if chapter in chapters else None


def _located(passage: Evidence, book: Book, chapters: list[int]) -> Evidence | None:
    """Find the passage where it was, or else in the nearest chapter, since chapters can be edited."""
    for chapter in sorted(chapters, key=lambda each: abs(each - passage.chapter)):
        unit = book.units[chapter].text
        start = passage.start if unit.startswith(passage.quote, passage.start) else unit.find(passage.quote)
        if start >= 0:
            place = {"chapter": chapter, "start": start, "end": start + len(passage.quote)}
            return passage.model_copy(update=place)
    return None
