"""One answer for each of any number of items, a batch at a time. Outputs made this way grow with the book."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, create_model

from bookgist.engine import fingerprint
from bookgist.models.question import NoAnswer, Question
from bookgist.steps.common.asking import Asker
from bookgist.steps.common.names import Naming
from bookgist.steps.common.picking import even_groups
from bookgist.steps.common.prompts import Prose, instructions, numbered
from bookgist.steps.common.sizing import Call, expected_call, fitting_groups, room
from bookgist.text import count_tokens

Entry = TypeVar("Entry", bound=BaseModel)

BATCH_ITEMS = 20
_USUAL_CUT = 8  # past half a batch, one item in this many ends it
_USUAL_FULLNESS = 0.75

EACH = "\nAnswer item [1] under n1, item [2] under n2, and so on."
TRANSLATE = "Translate each numbered item in full. Keep code, and anything in {braces}, as it is."


@dataclass(frozen=True)
class BatchPrompt(Generic[Entry]):
    """A task that is done for each of many items."""

    task: str
    entry: type[Entry]  # the schema of one item's answer
    entry_tokens: Callable[[int], int]  # the size of that answer, given the size of the item
    language: str
    translating: bool = False
    focus: str | None = None
    names: Naming | None = None  # for a translation
    batch_tokens: int = 2000

    def question(self, batch: Sequence[str]) -> Question[BaseModel]:
        material = numbered(list(batch))
        return Question(
            instructions(self.task + EACH, self.language, self.focus),
            (self.names.translations(material) if self.names else "") + material,
            _schema(self.entry, len(batch)),
            sum(self.entry_tokens(count_tokens(item)) for item in batch),
            self.language,
            self.translating,
        )

    def ask_each(self, asker: Asker, items: Sequence[str]) -> dict[str, Entry | NoAnswer]:
        def work(batch: Sequence[str]) -> list[Entry | NoAnswer]:
            return [value for _, value in asker.ask(self.question(batch), divisible=len(batch) > 1)]

        distinct = list(dict.fromkeys(items))
        answers: list[Entry | NoAnswer] = asker.in_groups(
            _batches(distinct, self.batch_tokens), work, lambda _, failure: [failure]
        )
        return dict(zip(distinct, answers, strict=True))

    def estimate(self, window: int, items: Sequence[int]) -> list[Call]:
        """The calls for items of these sizes, in tokens."""

        def blank(batch: Sequence[int]) -> Question[BaseModel]:
            return replace(self.question([""] * len(batch)), answer_tokens=sum(map(self.entry_tokens, batch)))

        def fits(batch: Sequence[int]) -> bool:
            return sum(batch) <= room(window, blank(batch))

        count = math.ceil(max(len(items) / BATCH_ITEMS, sum(items) / self.batch_tokens) / _USUAL_FULLNESS)
        batches = even_groups(items, count, lambda tokens: tokens)
        return [
            expected_call(blank(part), sum(part)) for batch in batches for part in fitting_groups(batch, fits)
        ]


class Translation(BaseModel):
    text: Prose


def translation(language: str, names: Naming | None = None) -> BatchPrompt[Translation]:
    return BatchPrompt(
        TRANSLATE, Translation, lambda tokens: 2 * tokens + 15, language, translating=True, names=names
    )


def translate(
    asker: Asker, texts: Sequence[str], language: str, names: Naming | None = None
) -> dict[str, str | NoAnswer]:
    answers = translation(language, names).ask_each(asker, texts)
    return {text: answer if isinstance(answer, NoAnswer) else answer.text for text, answer in answers.items()}


@cache
def _schema(entry: type[BaseModel], count: int) -> type[BaseModel]:
    """A field for each item, not a list, so that no item can be dropped or answered in another's place."""
    fields: dict[str, Any] = {f"n{number}": (entry, ...) for number in range(1, count + 1)}
    return create_model("Answers", **fields)


def _batches(items: Sequence[str], most_tokens: int) -> list[list[str]]:
    """Cuts follow the items' content, so that one changed item leaves most batches as they were."""
    batches: list[list[str]] = [[]]
    tokens = 0
    for item in items:
        batches[-1].append(item)
        tokens += count_tokens(item)
        fullness = max(len(batches[-1]) / BATCH_ITEMS, tokens / most_tokens)
        if fullness >= 1 or (fullness >= 0.5 and int(fingerprint(item), 16) % _USUAL_CUT == 0):
            batches.append([])
            tokens = 0
    return [batch for batch in batches if batch]
