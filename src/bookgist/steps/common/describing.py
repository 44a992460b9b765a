"""Writing one description for each entry of the index, from the facts that were noted about it."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel, Field

from bookgist.models.question import NoAnswer, Unusable
from bookgist.report.content import Gap, Output, Statement
from bookgist.steps.common.asking import Asker, reason
from bookgist.steps.common.batching import BatchPrompt
from bookgist.steps.common.citing import Cited, statements
from bookgist.steps.common.names import Naming, name_key
from bookgist.steps.common.picking import spread
from bookgist.steps.results import Fact, IndexEntry

CITE_FACTS = 'In "cite", give the numbers in round brackets of the facts that prove all of that sentence.'


class Description(BaseModel):
    name: str = ""
    sentences: list[Cited] = Field(min_length=1)


Written = TypeVar("Written", bound=Description)


def facts_of(entry: IndexEntry, most: int) -> list[Fact]:
    """Return the first fact, the last, and others from all through the book."""
    facts = list({fact.definition: fact for fact in entry.facts}.values())
    return facts if len(facts) <= most else [facts[0], *spread(facts[1:-1], most - 2), facts[-1]]


def shown(name: str, facts: Sequence[Fact]) -> str:
    return "\n".join([name, *(f"({number}) {fact.definition}" for number, fact in enumerate(facts, 1))])


def describe(
    asker: Asker,
    prompt: BatchPrompt[Written],
    entries: Sequence[IndexEntry],
    naming: Naming,
    most_facts: int,
    output: Output,
) -> tuple[list[tuple[list[Statement], Written | None]], list[Gap]]:
    """Return each entry's sentences with the answer behind them, and the gaps.

    An entry with one fact needs no call unless it must be translated. Its first fact also stands in
    for a failed answer, which is a gap only where that leaves it in the wrong language.
    """
    facts = [facts_of(entry, most_facts) for entry in entries]
    items = [shown(naming.of(entry), own) for entry, own in zip(entries, facts, strict=True)]
    asked = [item for item, own in zip(items, facts, strict=True) if prompt.translating or len(own) > 1]
    answers = prompt.ask_each(asker, sorted(asked))
    names = {name_key(name): name for name in map(naming.of, entries)} | {
        n: n for n in map(naming.of, entries)
    }

    def named(answer: Description) -> str | None:
        return names.get(answer.name) or names.get(name_key(answer.name))

    by_name = {named(each): each for each in answers.values() if not isinstance(each, NoAnswer)}
    described: list[tuple[list[Statement], Written | None]] = []
    gaps = []
    for entry, own, item in zip(entries, facts, items, strict=True):
        answer, name = answers.get(item), naming.of(entry)
        # Models misnumber their answers, so one that names another entry is taken as that entry's.
        if isinstance(answer, Description) and named(answer) not in (None, name):
            answer = by_name.get(name) or Unusable("It described another entry.")
        if answer is None or isinstance(answer, NoAnswer):
            described.append(([Statement(text=own[0].definition, evidence=own[0].evidence)], None))
            if answer and prompt.translating:
                gaps.append(Gap(missing=output, reason=reason(answer), chapters=[own[0].chapter]))
        else:
            described.append((statements(answer.sentences, [fact.evidence for fact in own]), answer))
    return described, gaps
