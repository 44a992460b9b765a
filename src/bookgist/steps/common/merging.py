"""Merging in a tree that always fits the window, always ends, and never cuts its input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel

from bookgist.books import split_text
from bookgist.models.question import NoAnswer, Question, TooLong, Unusable
from bookgist.report.content import Evidence, Gap, Output
from bookgist.steps.common.asking import Asker, reason
from bookgist.steps.common.picking import even_groups
from bookgist.steps.common.prompts import Prose, instructions, length, numbered, tokens_for
from bookgist.steps.common.sizing import ITEM_TOKENS, Call, expected_call, fitting_groups, room
from bookgist.text import count_tokens, count_words

MERGE_TOKENS = 12_000  # larger windows exist, but models neglect the middle of a long prompt
LEVEL_WORDS = 500  # the usual limit for a summary inside the tree

RETELL = """The numbered items retell consecutive parts of a book.
Retell them as one account of about {length}. Keep their order, and give each about the length marked on it.
Say who or what each name is when it first appears."""


class Mergeable(Protocol):
    @property
    def shown(self) -> str: ...


Item = TypeVar("Item", bound=Mergeable)
Made = TypeVar("Made")


def merge(
    asker: Asker,
    items: list[Item],
    condense: Callable[[Sequence[Item]], list[Item]],
    give_up: Callable[[Item, NoAnswer], list[Item]],
    finish: Callable[[list[Item]], Made],
    fewest: int = 1,
) -> Made:
    """Condense level by level until `finish` has an answer. Raises NoAnswer if it never does.

    It is given `fewest` items or more, unless the window is too small for them.
    """
    failure: NoAnswer = Unusable("the merges do not get shorter")
    failures = 0
    while items:
        size = _tokens(items)
        if size <= MERGE_TOKENS:
            try:
                return finish(items)
            except NoAnswer as error:
                failure, failures = error, failures + (not isinstance(error, TooLong))
        if failures > 1:  # one more level has already had its chance to leave out the item at fault
            break
        groups = even_groups(items, _group_count(size, fewest), lambda item: count_tokens(item.shown))
        items = asker.in_groups(groups, condense, give_up)
        if _tokens(items) >= size:
            break
    raise failure


def estimate_merge(
    window: int,
    items: Sequence[int],
    condensing: Callable[[Sequence[int]], tuple[Question[Any], list[int]]],
    finishing: Question[Any],
    fewest: int = 1,
) -> list[Call]:
    """The calls that `merge` makes for items of these sizes, in tokens.

    `condensing` gives a group's question, without the items, and the sizes of the items in its answer.
    """

    def fits(group: Sequence[int]) -> bool:
        return sum(group) <= room(window, condensing(group)[0])

    calls = []
    while (size := sum(items)) > min(
        MERGE_TOKENS, room(window, finishing) - count_tokens(finishing.material)
    ):
        groups = even_groups(items, _group_count(size, fewest), lambda tokens: tokens)
        parts = [(part, *condensing(part)) for group in groups for part in fitting_groups(group, fits)]
        calls += [expected_call(question, sum(part)) for part, question, _ in parts]
        items = [item for _, _, condensed in parts for item in condensed]
        if sum(items) >= size:
            break
    return [*calls, expected_call(finishing, sum(items))]


def _group_count(tokens: int, fewest: int) -> int:
    return max(fewest, tokens // MERGE_TOKENS + 1) if tokens > MERGE_TOKENS else 1


def _tokens(items: Sequence[Mergeable]) -> int:
    return sum(count_tokens(item.shown) for item in items)


@dataclass(frozen=True)
class PartSummary:
    """The summary of a run of the book's text."""

    text: str
    weight: int  # the length of the book's own text
    chapters: list[int]
    quote: str = ""  # a merge that sees some of the source invents less

    @property
    def shown(self) -> str:
        return with_quote(self.text, self.quote)


def with_quote(text: str, quote: str) -> str:
    return f"{text}\nIn the book's words: {quote}" if quote else text


def short_quote(evidence: Sequence[Evidence]) -> str:
    return next((span.quote for span in evidence if count_tokens(span.quote) <= 70), "")


def with_budgets(parts: Sequence[PartSummary], words: int, language: str) -> str:
    """Number the parts and mark each with its share of the words. Without that, endings get too many."""
    whole = sum(part.weight for part in parts)
    return numbered(
        [f"({length(max(1, round(words * s.weight / whole)), language)}) {s.shown}" for s in parts]
    )


class Retelling(BaseModel):
    summary: Prose


SAMPLE_PARTS = (
    PartSummary("The first part.", 3, [0], "A sentence of the book."),
    PartSummary("The second part.", 1, [1]),
)


def retell_question(
    parts: Sequence[PartSummary],
    words: int,
    language: str,
    focus: str | None = None,
    translating: bool = False,
) -> Question[Retelling]:
    return Question(
        instructions(RETELL.format(length=length(words, language)), language, focus),
        with_budgets(parts, words, language),
        Retelling,
        tokens_for(words, language) + 50,
        language,
        translating,
    )


def estimate_retelling(
    window: int,
    parts: Sequence[int],
    finishing: Question[Any],
    language: str,
    longest: int = LEVEL_WORDS,
    fewest: int = 1,
) -> list[Call]:
    """The calls that `SummaryMerger.merge` makes for summaries of these sizes, in tokens."""

    def condensing(group: Sequence[int]) -> tuple[Question[Retelling], list[int]]:
        tokens = sum(group) - ITEM_TOKENS * len(group)
        words = _condensed_words(tokens * 100 // tokens_for(100, language), longest)
        return retell_question([], words, language), [tokens_for(words, language) + ITEM_TOKENS]

    return estimate_merge(window, [tokens + ITEM_TOKENS for tokens in parts], condensing, finishing, fewest)


def _condensed_words(words: int, longest: int) -> int:
    return min(longest, max(30, words // 3))


@dataclass(frozen=True)
class SummaryMerger:
    """Merges the summaries of consecutive parts of the book, and records what it had to leave out."""

    asker: Asker
    output: Output
    language: str
    translating: bool
    focus: str | None = None
    longest: int = LEVEL_WORDS  # words in one level's retelling
    fewest: int = 1  # parts for the last merge
    gaps: list[Gap] = field(default_factory=list)

    def merge(self, parts: list[PartSummary], finish: Callable[[list[PartSummary]], Made]) -> Made | None:
        """What `finish` makes of the parts. If there is no answer, it records a gap and returns None."""
        try:
            return merge(self.asker, parts, self._condense, self._give_up, finish, self.fewest)
        except NoAnswer as failure:
            self._record(_chapters(parts), failure)
            return None

    def retell(self, parts: Sequence[PartSummary], words: int, divisible: bool = False) -> str:
        question = retell_question(parts, words, self.language, self.focus, self.translating)
        # Only the tree's inner levels are divisible, and further questions wait for those.
        return self.asker.ask(replace(question, urgent=divisible), divisible=divisible).summary

    def _condense(self, group: Sequence[PartSummary]) -> list[PartSummary]:
        words = _condensed_words(sum(count_words(part.text) for part in group), self.longest)
        weight = sum(part.weight for part in group)
        return [
            PartSummary(
                self.retell(group, words, divisible=len(group) > 1),
                weight,
                _chapters(group),
                group[len(group) // 2].quote,
            )
        ]

    def _give_up(self, part: PartSummary, failure: NoAnswer) -> list[PartSummary]:
        text = part.text
        if isinstance(failure, TooLong) and (tokens := count_tokens(text)) > 100:
            halves = [
                replace(part, text=text[start:end], weight=max(1, part.weight * (end - start) // len(text)))
                for start, end in split_text(text, tokens * 2 // 3)
            ]
            return self.asker.in_groups([[half] for half in halves], self._condense, self._give_up)
        if part.quote:  # the borrowed sentence may be what a filter objects to
            return self.asker.in_groups([[replace(part, quote="")]], self._condense, self._give_up)
        self._record(part.chapters, failure)
        return []

    def _record(self, chapters: list[int], failure: NoAnswer) -> None:
        self.gaps.append(Gap(missing=self.output, reason=reason(failure), chapters=chapters))


def _chapters(parts: Sequence[PartSummary]) -> list[int]:
    return sorted({chapter for part in parts for chapter in part.chapters})
