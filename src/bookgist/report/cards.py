"""The flash cards that a report holds."""

from hashlib import sha256
from typing import Literal

from pydantic import BaseModel

from bookgist.report.content import Evidence, Report, StudyNote, Term

CardKind = Literal["question", "term"]


class Flashcard(BaseModel):
    id: str  # It comes from the language, the kind and the report's front, so versions share it.
    kind: CardKind
    chapter: int | None  # None for a term with no evidence
    front: str
    back: str
    idea: str = ""
    original: str | None = None  # the book's own word, in a translated report
    aliases: list[str] = []
    wrong_answers: list[str] = []
    evidence: list[Evidence] = []


def flashcard(item: StudyNote | Term, language: str) -> Flashcard:
    chapter: int | None
    if isinstance(item, StudyNote):
        kind, front, back, chapter = "question", item.question, item.answer, item.chapter
    else:
        kind, front, back, chapter = "term", item.term, item.definition, first_chapter(item.evidence)
    identity = "\n".join((language, kind, " ".join(front.casefold().split())))
    id = sha256(identity.encode(errors="replace")).hexdigest()[:16]
    return Flashcard.model_validate(
        dict(item) | {"id": id, "kind": kind, "chapter": chapter, "front": front, "back": back}
    )


def card_items(report: Report) -> dict[str, StudyNote | Term]:
    """Return the review questions and the terms by their cards' ids. A repeated front counts once."""
    items: dict[str, StudyNote | Term] = {}
    listed: list[StudyNote | Term] = [*report.study_notes, *report.glossary]
    for item in listed:
        if (card := flashcard(item, report.language)).front.strip():
            items.setdefault(card.id, item)
    return items


def flashcards(report: Report) -> list[Flashcard]:
    return [flashcard(item, report.language) for item in card_items(report).values()]


def first_chapter(evidence: list[Evidence]) -> int | None:
    return min((passage.chapter for passage in evidence), default=None)
