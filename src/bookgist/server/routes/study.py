"""Cards, their schedule and the quiz. None of it makes a call, and all of it works while the job runs."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Path, Query
from pydantic import BaseModel, Field

from bookgist.jobs import CardKind, Job, Quiz, Rating, Study, StudyCard, StudyProgress, WeakChapter
from bookgist.server.routes.reading import RevisionId, UpTo
from bookgist.server.services import JobDep, ServicesDep

router = APIRouter(prefix="/api/jobs/{job}/study", tags=["study"])

Made = TypeVar("Made")
CardId = Annotated[str, Path(description="The card's id.")]


class CardRating(BaseModel, extra="forbid"):
    rating: Rating


class CardText(BaseModel, extra="forbid"):
    """A side that is left out has the report's words again."""

    front: str | None = None
    back: str | None = None


class QuizOrder(BaseModel, extra="forbid"):
    size: int = Field(default=10, ge=1)


class QuizAnswer(BaseModel, extra="forbid"):
    card: str
    choice: int = Field(description="An index into the question's choices.")


def _call(job: Job, selection: dict[str, Any], method: Callable[..., Made], *args: object) -> Made:
    return method(job.study.select(**selection), *args)


class Selection:
    """The cards that a request is about. Calling it runs a method of their `Study` in another process."""

    def __init__(
        self,
        services: ServicesDep,
        job: JobDep,
        revision: RevisionId = None,
        up_to: UpTo = None,
        chapter: Annotated[int | None, Query(ge=0, description="The index of one chapter.")] = None,
        kind: CardKind | None = None,
    ) -> None:
        self._pool, self._job = services.reading, job
        self._chosen = {"revision": revision, "up_to": up_to, "chapter": chapter, "kind": kind}

    def __call__(self, method: Callable[..., Made], *args: object) -> Awaitable[Made]:
        return self._pool.call(self._job, _call, self._chosen, method, *args)


StudyDep = Annotated[Selection, Depends(Selection)]


@router.get("")
async def get_study(study: StudyDep) -> StudyProgress:
    """The next card, and how many are new, due and learned."""
    return await study(Study.progress)


@router.get("/cards")
async def list_cards(study: StudyDep) -> list[StudyCard]:
    """In the book's order, with the dropped ones."""
    return await study(Study.cards)


@router.post("/cards/{card}/ratings", status_code=204)
async def rate_card(study: StudyDep, card: CardId, body: CardRating) -> None:
    await study(Study.rate, card, body.rating)


@router.put("/cards/{card}", status_code=204)
async def edit_card(study: StudyDep, card: CardId, body: CardText) -> None:
    await study(Study.edit, card, body.front, body.back)


@router.post("/cards/{card}/drop", status_code=204)
async def drop_card(study: StudyDep, card: CardId) -> None:
    await study(Study.drop, card)


@router.post("/cards/{card}/restore", status_code=204)
async def restore_card(study: StudyDep, card: CardId) -> None:
    await study(Study.restore, card)


@router.get("/weakest")
async def list_weakest_chapters(study: StudyDep) -> list[WeakChapter]:
    """The chapters with recent misses, the weakest first."""
    return await study(Study.weakest)


@router.get("/quiz")
async def get_quiz(study: StudyDep) -> Quiz | None:
    """The latest one. It is null if there is none, or if it reaches past `up_to`."""
    return await study(Study.quiz)


@router.post("/quiz")
async def start_quiz(study: StudyDep, body: QuizOrder | None = None) -> Quiz:
    """It takes the place of the latest one."""
    return await study(Study.start_quiz, (body or QuizOrder()).size)


@router.post("/quiz/answers")
async def answer_quiz(study: StudyDep, body: QuizAnswer) -> Quiz:
    """Only a question's first answer counts."""
    return await study(Study.answer, body.card, body.choice)
