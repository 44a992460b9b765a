"""Merging in a tree that always fits the window, always ends, and never cuts its input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, Field

from bookgist.books import Book, split_text
from bookgist.models.question import NoAnswer, Question, TooLong, Unusable
from bookgist.report.content import Evidence, Gap, Missing, Statement
from bookgist.steps.common.asking import Asker, reason
from bookgist.steps.common.citing import Cited, statements
from bookgist.steps.common.names import Naming
from bookgist.steps.common.picking import even_groups
from bookgist.steps.common.prompts import instructions, length, tokens_for
from bookgist.steps.common.sizing import Call, expected_call, fitting_groups, room
from bookgist.steps.results import Note
from bookgist.text import count_tokens, count_words

MERGE_TOKENS = 12_000  # larger windows exist, but models neglect the middle of a long prompt
LEVEL_WORDS = 500  # the usual limit for a summary inside the tree

CITE_SENTENCES = (
    'Write one sentence to an item. In "cite", give the numbers of all the sentences needed to prove it, '
    "and claim nothing beyond them."
)
RETELL = f"""The numbered sentences retell consecutive stretches of a book.
Retell them as one account of about {{length}}, in the same order. Cover every stretch, with most room for \
what matters most. Say who or what each name is when it first appears.
{CITE_SENTENCES}"""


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
) -> Made:
    """Condense level by level until `finish` has an answer. Raises NoAnswer if it never does."""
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
        groups = even_groups(items, _group_count(size), lambda item: count_tokens(item.shown))
        items = asker.in_groups(groups, condense, give_up)
        if _tokens(items) >= size:
            break
    raise failure


def estimate_merge(
    window: int,
    items: Sequence[int],
    condensing: Callable[[Sequence[int]], tuple[Question[Any], list[int]]],
    finishing: Question[Any],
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
        groups = even_groups(items, _group_count(size), lambda tokens: tokens)
        parts = [(part, *condensing(part)) for group in groups for part in fitting_groups(group, fits)]
        calls += [expected_call(question, sum(part)) for part, question, _ in parts]
        items = [item for _, _, condensed in parts for item in condensed]
        if sum(items) >= size:
            break
    return [*calls, expected_call(finishing, sum(items))]


def _group_count(tokens: int) -> int:
    return tokens // MERGE_TOKENS + 1


def _tokens(items: Sequence[Mergeable]) -> int:
    return sum(count_tokens(item.shown) for item in items)


@dataclass(frozen=True)
class Block:
    """The summary of a stretch of the book, as a merge is given it."""

    title: str
    sentences: list[Statement]
    weight: int  # the length of the book's own text
    chapters: list[int]

    @property
    def shown(self) -> str:
        return numbered_blocks([self])

    @property
    def words(self) -> int:
        return sum(count_words(sentence.text) for sentence in self.sentences)


def note_block(book: Book, note: Note, with_points: bool = False) -> Block:
    sentences = [*note.sentences, *(note.key_points if with_points else [])]
    return Block(book.units[note.chapter].title, sentences, note.end - note.start, [note.chapter])


def numbered_blocks(blocks: Sequence[Block], budgets: Sequence[str] = ()) -> str:
    """Number the sentences of all the blocks in one series, under their titles and any budgets."""
    texts, count = [], 0
    for index, block in enumerate(blocks):
        title = f"# {block.title[:100]}{f' ({budgets[index]})' if budgets else ''}".strip()
        lines = [f"[{count + n}] {sentence.text}" for n, sentence in enumerate(block.sentences, 1)]
        texts.append("\n".join([title, *lines]))
        count += len(lines)
    return "\n\n".join(texts)


def evidence_of(blocks: Sequence[Block]) -> list[list[Evidence]]:
    return [sentence.evidence for block in blocks for sentence in block.sentences]


def cited(written: Sequence[Cited], blocks: Sequence[Block]) -> list[Statement]:
    """Give each written sentence the evidence of the numbered sentences that it cites."""
    return statements(written, evidence_of(blocks))


def answer_tokens(words: int, language: str) -> int:
    """Return the size of an answer of so many words, with its citations."""
    return tokens_for(words, language) * 4 // 3 + 50


class Retelling(BaseModel):
    sentences: list[Cited] = Field(min_length=1)


SAMPLE_BLOCKS = (
    Block("The first", [Statement(text="One sentence."), Statement(text="Another.")], 3, [0]),
    Block("The second", [Statement(text="A third.")], 1, [1]),
)


def retell_question(
    blocks: Sequence[Block],
    words: int,
    language: str,
    names: str = "",
    translating: bool = False,
    more: str = "",
) -> Question[Retelling]:
    task = instructions(RETELL.format(length=length(words, language)) + more, language)
    material = names + numbered_blocks(blocks)
    return Question(task, material, Retelling, answer_tokens(words, language), language, translating)


def estimate_retelling(
    window: int, blocks: Sequence[int], finishing: Question[Any], language: str, longest: int = LEVEL_WORDS
) -> list[Call]:
    """The calls that `SummaryMerger.merge` makes for summaries of these sizes, in tokens."""

    def condensing(group: Sequence[int]) -> tuple[Question[Retelling], list[int]]:
        words = _condensed_words(sum(group) * 100 // tokens_for(100, language), longest)
        return retell_question([], words, language), [tokens_for(words, language)]

    return estimate_merge(window, blocks, condensing, finishing)


def _condensed_words(words: int, longest: int) -> int:
    return min(longest, max(30, words // 3))


@dataclass(frozen=True)
class SummaryMerger:
    """Merges the summaries of consecutive stretches of the book, and records what it had to leave out."""

    asker: Asker
    output: Missing
    language: str
    translating: bool
    names: Naming
    focus: str | None = None
    longest: int = LEVEL_WORDS  # words in one level's retelling
    gaps: list[Gap] = field(default_factory=list)

    def merge(self, blocks: list[Block], finish: Callable[[list[Block]], Made]) -> Made | None:
        """Return what `finish` makes of the blocks. If there is no answer, record a gap and return None."""
        try:
            return merge(self.asker, blocks, self._condense, self._give_up, finish)
        except NoAnswer as failure:
            self._record(_chapters(blocks), failure)
            return None

    def retell(self, blocks: Sequence[Block], words: int, divisible: bool = False) -> list[Statement]:
        names = self.names.translations(numbered_blocks(blocks))
        steer = f"\nThe reader cares most about: {self.focus}" if self.focus else ""
        question = retell_question(blocks, words, self.language, names, self.translating, steer)
        # Only the tree's inner levels are divisible, and further questions wait for those.
        return cited(
            self.asker.ask(replace(question, urgent=divisible), divisible=divisible).sentences, blocks
        )

    def _condense(self, group: Sequence[Block]) -> list[Block]:
        words = _condensed_words(sum(block.words for block in group), self.longest)
        title = " – ".join(dict.fromkeys([group[0].title[:45], group[-1].title[-45:]]))
        sentences = self.retell(group, words, divisible=len(group) > 1)
        return [Block(title, sentences, sum(block.weight for block in group), _chapters(group))]

    def _give_up(self, block: Block, failure: NoAnswer) -> list[Block]:
        sentences = block.sentences
        if len(sentences) == 1 and (tokens := count_tokens(text := sentences[0].text)) > 100:
            sentences = [
                Statement(text=text[a:b], evidence=sentences[0].evidence)
                for a, b in split_text(text, tokens * 2 // 3)
            ]
        if isinstance(failure, TooLong) and (half := len(sentences) // 2):
            halves = [
                [replace(block, sentences=own, weight=block.weight // 2 + 1)]
                for own in (sentences[:half], sentences[half:])
            ]
            return self.asker.in_groups(halves, self._condense, self._give_up)
        self._record(block.chapters, failure)
        return []

    def _record(self, chapters: list[int], failure: NoAnswer) -> None:
        self.gaps.append(Gap(missing=self.output, reason=reason(failure), chapters=chapters))


def _chapters(blocks: Sequence[Block]) -> list[int]:
    return sorted({chapter for block in blocks for chapter in block.chapters})
