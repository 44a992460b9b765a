"""Searching many books, and asking them a question."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from bookgist.errors import BadInput
from bookgist.jobs.records import JobRecord
from bookgist.jobs.runner import Runner
from bookgist.jobs.search_index import Passage, SearchIndex

MOST_PASSAGES = 100
LONGEST_QUERY = 500


class BookRef(BaseModel):
    job: str
    book: str = Field(description="Its title.")


class LeftOut(BookRef):
    reason: Literal["endpoint", "unreadable"] = Field(
        description="`endpoint`: it was read offline or at another endpoint, so its text was not sent."
    )
    message: str


class SearchResults(BaseModel):
    passages: list[Passage] = Field(description="The best first.")
    left_out: list[LeftOut]


def search(runner: Runner, records: Sequence[JobRecord], query: str, limit: int) -> SearchResults:
    if len(query) > LONGEST_QUERY or not 1 <= limit <= MOST_PASSAGES:
        raise BadInput(
            f"A search has at most {LONGEST_QUERY} characters, and finds 1 to {MOST_PASSAGES} passages."
        )
    passages, unreadable = SearchIndex(runner).search(records, query, limit)
    left_out = [
        LeftOut(job=record.id, book=record.title, reason="unreadable", message=unreadable[record.id])
        for record in records
        if record.id in unreadable
    ]
    return SearchResults(passages=passages, left_out=left_out)
