"""Learning a book from its cards: `job.study`. It makes no call, and works while the job runs."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Self, get_args

import fsrs
from pydantic import BaseModel, Field

from bookgist.errors import BadInput
from bookgist.jobs.deck import Attempt, CardRecord, Deck, Rating
from bookgist.jobs.paths import JobPaths
from bookgist.jobs.quiz import Quiz, QuizQuestion, SavedQuiz, can_ask, draw
from bookgist.jobs.records import JobRecord, now
from bookgist.jobs.storage import NotFound, Storage
from bookgist.report.cards import CardKind, Flashcard, card_items, flashcard, flashcards

if TYPE_CHECKING:
    from bookgist.jobs.job import Job

LONGEST_SIDE = 4000  # characters
# With one learning step, a card that was known leaves the session. With no fuzz, the attempts alone
# give the schedule, so it is not stored.
_SCHEDULER = fsrs.Scheduler(learning_steps=[timedelta(minutes=1)], enable_fuzzing=False)
_RATINGS: dict[Rating, fsrs.Rating] = {name: fsrs.Rating[name.title()] for name in get_args(Rating)}
_LEARN_AHEAD = timedelta(minutes=20)  # When nothing else is left, a card may come this much early.
_RECENT = 3  # How many of a card's latest attempts show whether it is weak.


class StudyCard(Flashcard):
    """A card with the reader's edits and progress."""

    edited: bool
    dropped: bool
    due: datetime | None = Field(description="Null for a new card.")
    attempts: int = Field(description=f"Its latest ones, up to {_RECENT}, in cards and quizzes.")
    misses: int = Field(description="How many of those failed.")


class WeakChapter(BaseModel):
    chapter: int
    attempts: int
    misses: int
    cards: list[StudyCard] = Field(description="Those that were missed. Their evidence is what to reread.")


class StudyProgress(BaseModel):
    card: StudyCard | None = Field(description="The one to study next.")
    intervals: dict[Rating, int] = Field(description="The seconds until it would return, by rating.")
    new: int
    due: int
    learned: int = Field(description="Studied, and not due in this session.")
    next_due: datetime | None = Field(description="When the first of those is due.")
    quiz_cards: int = Field(description="How many cards a quiz could ask.")
    chapters: list[int] = Field(description="Those that have cards, whichever one is selected.")


@dataclass(frozen=True)
class Study:
    _job: "Job"
    _storage: Storage
    _saved: Callable[[], JobRecord]
    up_to: int | None = None
    chapter: int | None = None
    kind: CardKind | None = None
    revision: str | None = None

    def select(
        self,
        *,
        up_to: int | None = None,
        chapter: int | None = None,
        kind: CardKind | None = None,
        revision: str | None = None,
    ) -> Self:
        """Return the study of part of the book. With `up_to`, nothing comes from a later chapter."""
        if kind not in (None, *get_args(CardKind)):
            raise BadInput(f"A card's kind is {' or '.join(get_args(CardKind))}.")
        return replace(self, up_to=up_to, chapter=chapter, kind=kind, revision=revision)

    # Cards

    def cards(self) -> list[StudyCard]:
        """Return the cards in the book's order, with the dropped ones."""
        return self._selected(self._shown(self._deck()))

    def due(self, at: datetime | None = None) -> list[StudyCard]:
        """Return the cards to study, in order: those that are due, new ones, and those just missed."""
        return _queue(self.cards(), _utc(at))

    def progress(self, at: datetime | None = None) -> StudyProgress:
        at, deck = _utc(at), self._deck()
        shown = self._shown(deck)
        cards, terms = [card for card in self._selected(shown) if not card.dropped], _terms(shown)
        queue = _queue(cards, at)
        later = [card.due for card in cards if card.due and card.due > at + _LEARN_AHEAD]
        new = sum(card.due is None for card in cards)
        record = deck.records.get(queue[0].id) if queue else None
        return StudyProgress(
            card=queue[0] if queue else None,
            intervals=_intervals(record.attempts if record else [], at) if queue else {},
            new=new,
            due=len(queue) - new,
            learned=len(later),
            next_due=min(later, default=None),
            quiz_cards=sum(can_ask(card, terms) for card in cards),
            chapters=sorted({card.chapter for card in shown if card.chapter is not None}),
        )

    def rate(self, card: str, rating: Rating, at: datetime | None = None) -> None:
        """Record how well a card was recalled, which decides when it returns."""
        if rating not in _RATINGS:
            raise BadInput(f"A rating is one of {', '.join(_RATINGS)}.")
        with self._changing(card) as record:
            record.attempts.append(Attempt(at=_utc(at), rating=rating))

    def edit(self, card: str, front: str | None = None, back: str | None = None) -> None:
        """Reword a card, and keep its schedule. A side that is None has the report's words again."""
        if any(side is not None and not 0 < len(side.strip()) <= LONGEST_SIDE for side in (front, back)):
            raise BadInput(f"Each side of a card needs from 1 to {LONGEST_SIDE} characters.")
        with self._changing(card) as record:
            original = flashcard(record.item, record.language)
            record.front = front.strip() if front and front.strip() != original.front else None
            record.back = back.strip() if back and back.strip() != original.back else None

    def drop(self, card: str) -> None:
        """Leave a card out of sessions, quizzes and the Anki file. Its progress is kept."""
        with self._changing(card) as record:
            record.dropped = True

    def restore(self, card: str) -> None:
        with self._changing(card) as record:
            record.dropped = False

    def weakest(self) -> list[WeakChapter]:
        """Return the chapters with recent misses, the one with the highest share of them first."""
        by_chapter = defaultdict(list)
        for card in self.cards():
            if card.chapter is not None and not card.dropped:
                by_chapter[card.chapter].append(card)
        chapters = [
            WeakChapter(
                chapter=chapter,
                attempts=sum(card.attempts for card in cards),
                misses=sum(card.misses for card in cards),
                cards=missed,
            )
            for chapter, cards in by_chapter.items()
            if (missed := [card for card in cards if card.misses])
        ]
        return sorted(chapters, key=lambda each: (-each.misses / each.attempts, -each.misses))

    # The quiz

    def start_quiz(self, size: int = 10) -> Quiz:
        """Draw a quiz in place of the last one. Missed cards are drawn first, then the least tried."""
        if size < 1:
            raise BadInput("A quiz needs at least one question.")
        shown = self._shown(self._deck())
        cards, terms = [card for card in self._selected(shown) if not card.dropped], _terms(shown)
        random.shuffle(cards)
        cards.sort(key=lambda card: (-card.misses, card.attempts))
        questions = [drawn for card in cards if (drawn := draw(card, terms))][:size]
        if not questions:
            raise BadInput("A quiz needs a model's review questions, or at least two terms.")
        random.shuffle(questions)
        self._storage.write(self._paths.quiz, saved := SavedQuiz(up_to=self.up_to, questions=questions))
        return _quiz(saved, shown)

    def quiz(self) -> Quiz | None:
        """Return the latest quiz with its answers so far, unless it reaches past `up_to`."""
        saved = self._saved_quiz()
        quiz = saved and _quiz(saved, self._shown(self._deck()))
        return quiz if quiz and quiz.questions else None

    def answer(self, card: str, choice: int) -> Quiz:
        """Answer the quiz's question about a card. Only the first answer counts."""
        saved = self._saved_quiz()
        question = next((each for each in saved.questions if each.card == card), None) if saved else None
        if not saved or not question:
            raise NotFound("The quiz has no such question. Another quiz may have been started.")
        if not 0 <= choice < len(question.choices):
            raise BadInput(f"This question has the choices 0 to {len(question.choices) - 1}.")
        if question.given is None:
            question.given = choice
            rating: Rating = "good" if choice == question.right else "again"
            with self._changing(card) as record:
                record.attempts.append(Attempt(at=now(), rating=rating, quiz=True))
            self._storage.write(self._paths.quiz, saved)
        return _quiz(saved, self._shown(self._deck()))

    def _saved_quiz(self) -> SavedQuiz | None:
        saved = self._storage.read(self._paths.quiz, SavedQuiz)
        spoils = saved and self.up_to is not None and (saved.up_to is None or saved.up_to > self.up_to)
        return None if spoils else saved

    @property
    def _paths(self) -> JobPaths:
        return JobPaths(self._job.id)

    def _deck(self) -> Deck:
        return Deck(self._storage, self._saved(), self.revision)

    def _shown(self, deck: Deck) -> list[StudyCard]:
        """Return every card as far as `up_to`, in the book's order."""
        report = deck.report
        if self.up_to is not None:
            report = self._job.place.cut(report, self.up_to, self.revision)
        cards = [_studied(card, deck.records.get(card.id)) for card in flashcards(report)]
        return sorted(cards, key=lambda card: (card.chapter is None, card.chapter))

    def _selected(self, cards: list[StudyCard]) -> list[StudyCard]:
        return [
            each for each in cards if self.chapter in (None, each.chapter) and self.kind in (None, each.kind)
        ]

    @contextmanager
    def _changing(self, card: str) -> Iterator[CardRecord]:
        deck = self._deck()
        if not (item := card_items(deck.report).get(card)):
            raise NotFound("There is no such card.")
        record = deck.records.get(card) or CardRecord(language=deck.report.language, item=item)
        record.item = item
        yield record
        self._storage.write(self._paths.card(card), record)


def _utc(at: datetime | None) -> datetime:
    return at.astimezone(UTC) if at else now()


def _studied(card: Flashcard, record: CardRecord | None) -> StudyCard:
    attempts = record.attempts if record else []
    schedule, recent = _schedule(attempts), attempts[-_RECENT:]
    return StudyCard(
        **dict(record.applied_to(card) if record else card),
        edited=bool(record and (record.front or record.back)),
        dropped=bool(record and record.dropped),
        due=schedule.due if schedule.last_review else None,
        attempts=len(recent),
        misses=sum(attempt.rating == "again" for attempt in recent),
    )


def _schedule(attempts: list[Attempt]) -> fsrs.Card:
    """Picking the right choice is easier than recalling it, so in a quiz only a miss counts."""
    card = fsrs.Card(card_id=0)
    for attempt in sorted(attempts, key=lambda attempt: attempt.at):
        if not attempt.quiz or attempt.rating == "again":
            card, _ = _SCHEDULER.review_card(card, _RATINGS[attempt.rating], _utc(attempt.at))
    return card


def _intervals(attempts: list[Attempt], at: datetime) -> dict[Rating, int]:
    after = {name: _schedule([*attempts, Attempt(at=at, rating=name)]).due for name in _RATINGS}
    return {name: round((due - at).total_seconds()) for name, due in after.items()}


def _queue(cards: list[StudyCard], at: datetime) -> list[StudyCard]:
    """A new card counts as due this moment, after those that really are."""
    waiting = [card for card in cards if not card.dropped and (card.due or at) <= at + _LEARN_AHEAD]
    return sorted(waiting, key=lambda card: (card.due or at, card.due is None))


def _terms(cards: list[StudyCard]) -> list[StudyCard]:
    return [card for card in cards if card.kind == "term" and not card.dropped]


def _quiz(saved: SavedQuiz, cards: list[StudyCard]) -> Quiz:
    by_id = {card.id: card for card in cards if not card.dropped}
    asked = (each for each in saved.questions if each.card in by_id)
    return Quiz(
        questions=[QuizQuestion.model_validate(dict(each) | {"card": by_id[each.card]}) for each in asked]
    )
