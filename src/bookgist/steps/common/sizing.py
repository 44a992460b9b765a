"""What a step's estimate is worked out from, and the calls that it expects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from bookgist.books import Book
from bookgist.models import EndpointProfile, prompt_tokens
from bookgist.models.question import Question
from bookgist.models.window import room_in
from bookgist.steps.options import WritingOptions
from bookgist.steps.results import Chunks

Item = TypeVar("Item")

ITEM_TOKENS = 60  # in a key point, a concept, a term or a quote
_NEW_ENDPOINT = EndpointProfile()


class Call(NamedTuple):
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class ExpectedNote:
    """The size of the note on one chunk, or on one piece of a chunk."""

    chapter: int
    text_tokens: int
    summary_tokens: int
    points: int
    concepts: int
    names: int  # of people, and of terms
    call: Call | None  # None if its answer is saved


@dataclass(frozen=True)
class Sizes:
    """The steps after reading depend on what the model notes, so they are sized from what it is asked for."""

    book: Book
    chunks: Chunks
    writing: WritingOptions
    window: int
    notes: Sequence[ExpectedNote]
    custom: int  # the number of the user's own outputs

    @property
    def cast(self) -> str:
        """Return text as long as a list of who is who."""
        return "name" * min(400, self.window // 16)

    @property
    def language(self) -> str:
        return self.writing.language_for(self.book)

    @property
    def text_tokens(self) -> int:
        return sum(note.text_tokens for note in self.notes)

    @property
    def chapters(self) -> list[list[ExpectedNote]]:
        by_chapter: dict[int, list[ExpectedNote]] = {}
        for note in self.notes:
            by_chapter.setdefault(note.chapter, []).append(note)
        return list(by_chapter.values())


def room(window: int, question: Question[Any]) -> int:
    return room_in(window, question, _NEW_ENDPOINT)


def expected_call(question: Question[Any], more_input: int = 0) -> Call:
    """`more_input` is the size of material that does not exist yet. Answers seldom use all their room."""
    return Call(prompt_tokens(question) + more_input, question.answer_tokens * 3 // 4)


def fitting_groups(group: Sequence[Item], fits: Callable[[Sequence[Item]], bool]) -> list[Sequence[Item]]:
    """The groups that are left when one is halved until it fits, as `Asker.in_groups` does."""
    if len(group) == 1 or fits(group):
        return [group]
    half = len(group) // 2
    return fitting_groups(group[:half], fits) + fitting_groups(group[half:], fits)
