"""Drawing and scoring a multiple-choice quiz."""

import random
import re
from collections.abc import Sequence

from pydantic import BaseModel, computed_field

from bookgist.report.cards import Flashcard
from bookgist.text.words import HAN

_CHOICES = 4


class Drawn(BaseModel):
    """A question as it is stored."""

    card: str
    choices: list[str]
    right: int
    given: int | None = None


class SavedQuiz(BaseModel):
    up_to: int | None
    questions: list[Drawn]


class QuizQuestion(BaseModel):
    card: Flashcard
    choices: list[str]
    right: int  # an index into `choices`, as `given` is
    given: int | None


class Quiz(BaseModel):
    questions: list[QuizQuestion]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> int:
        return sum(question.given == question.right for question in self.questions)

    @property
    def misses(self) -> list[Flashcard]:
        """The cards that were answered wrongly. Their `evidence` is what to reread."""
        return [each.card for each in self.questions if each.given not in (None, each.right)]


def can_ask(card: Flashcard, terms: Sequence[Flashcard]) -> bool:
    return len(terms) > 1 if card.kind == "term" else bool(card.wrong_answers)


def draw(card: Flashcard, terms: Sequence[Flashcard]) -> Drawn | None:
    """A term's wrong answers are the definitions of other `terms`. None if there is no wrong answer."""
    if card.kind == "term":
        others = random.sample(terms, min(len(terms), 2 * _CHOICES))
        right, wrong = _definition(card), [_definition(other) for other in others]
    else:
        right, wrong = card.back, card.wrong_answers
    distinct = {
        each.casefold(): each for each in wrong if each.strip() and each.casefold() != right.casefold()
    }
    choices = [right, *distinct.values()][:_CHOICES]
    random.shuffle(choices)
    return Drawn(card=card.id, choices=choices, right=choices.index(right)) if distinct else None


def _definition(term: Flashcard) -> str:
    """Hide the term in its own definition, where it would give the answer away."""
    names = sorted({name for name in (term.front, *term.aliases) if name.strip()}, key=len, reverse=True)
    letter = rf"[^\W{HAN}]"
    whole = (
        name if re.search(f"[{HAN}]", name) else f"(?<!{letter}){name}(?!{letter})"
        for name in map(re.escape, names)
    )
    return re.sub("|".join(whole), "…", term.back, flags=re.IGNORECASE)
