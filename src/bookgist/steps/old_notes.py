"""Carries over the reading answers of release 0.1.0, so that an upgrade reads no chunk again.

They quote the book instead of citing it, and list people among the terms.
"""

from pydantic import BaseModel

from bookgist.books import Book
from bookgist.report.content import Concept, Statement
from bookgist.steps.common.citing import sentences_of
from bookgist.steps.common.evidence import Locator
from bookgist.steps.results import Chunk, Mention, Note

PROMPT = "a78a750dc96da582335262cdfabf9985"  # what those answers' keys hold for their prompt


class _Item(BaseModel):
    point: str = ""
    name: str = ""
    explanation: str = ""
    term: str = ""
    definition: str = ""
    aliases: list[str] = []
    caption: str = ""
    quote: str = ""


class _Notes(BaseModel):
    summary: str
    key_points: list[_Item] = []
    concepts: list[_Item] = []
    terms: list[_Item] = []
    listings: list[_Item] = []


class OldAnswer(BaseModel):
    notes: _Notes | None = None
    piece_tokens: int | None = None

    def note(self, book: Book, chunk: Chunk) -> Note | None:
        if (notes := self.notes) is None:
            return None
        find = Locator(book, chunk)
        return Note(
            **chunk.model_dump(),
            summary=notes.summary,
            sentences=sentences_of(notes.summary),
            key_points=[
                Statement(text=p.point, evidence=find.quote(p.quote)) for p in notes.key_points if p.point
            ],
            concepts=[
                Concept(name=c.name, explanation=c.explanation, evidence=find.quote(c.quote))
                for c in notes.concepts
                if c.name and c.explanation
            ],
            terms=[
                Mention(
                    term=t.term,
                    definition=t.definition,
                    aliases=t.aliases,
                    evidence=find.term(t.term, t.definition),
                )
                for t in notes.terms
                if t.term and t.definition
            ],
            listings=[block for each in notes.listings for block in find.listing(each.quote, each.caption)],
        )
