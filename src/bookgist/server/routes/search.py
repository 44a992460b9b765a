"""Searching many books, and asking them a question."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from bookgist.jobs import LONGEST_QUESTION, MOST_PASSAGES, LibraryReply, SearchResults
from bookgist.library import Library
from bookgist.server.services import ServicesDep

router = APIRouter(prefix="/api", tags=["search"])

_BOOKS = "Their jobs' ids or their titles. By default, all."
_UP_TO_PLACE = "Leave out what comes after the remembered reading place of each book."


class LibraryQuestion(BaseModel, extra="forbid"):
    question: str = Field(max_length=LONGEST_QUESTION)
    books: list[str] | None = Field(default=None, description=_BOOKS)
    offline: bool = Field(default=False, description="Only find the best passages, with no call.")
    send_to: str | None = Field(
        default=None, description="A reply's `endpoint`, to let it also see books that it did not read."
    )
    up_to_place: bool = Field(default=False, description=_UP_TO_PLACE)


@router.get("/search")
async def search_books(
    services: ServicesDep,
    q: Annotated[str, Query(max_length=LONGEST_QUESTION, description="Words of the text.")],
    book: Annotated[list[str] | None, Query(description=_BOOKS)] = None,
    limit: Annotated[int, Query(ge=1, le=MOST_PASSAGES)] = 10,
    up_to_place: Annotated[bool, Query(description=_UP_TO_PLACE)] = False,
) -> SearchResults:
    """The passages that match best. The first search of a book indexes it."""
    return await services.reading.run(Library.search, q, book, limit=limit, up_to_place=up_to_place)


@router.post("/ask")
async def ask_library(services: ServicesDep, body: LibraryQuestion) -> LibraryReply:
    """Waits for the answer. With a model it is billed to the job that `billed_to` names."""
    pool = services.reading if body.offline else services.calling
    return await pool.run(Library.ask, **body.model_dump())
