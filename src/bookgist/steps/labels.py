"""Put the report's own headings into its language."""

import re

from bookgist.report.labels import Labels, built_in_labels
from bookgist.steps.chunk import CHUNK
from bookgist.steps.common.asking import Asker
from bookgist.steps.common.batching import translate, translation
from bookgist.steps.common.sizing import Call, Sizes
from bookgist.steps.extract import EXTRACT
from bookgist.steps.model_step import ModelStep
from bookgist.steps.results import Headings
from bookgist.steps.step import Inputs
from bookgist.text import count_tokens

_ENGLISH: dict[str, str] = Labels().model_dump()


def _write_labels(asker: Asker, inputs: Inputs) -> Headings:
    """A label that comes back broken stays in English."""
    language = inputs.settings.writing.language_for(inputs[EXTRACT])
    if built_in_labels(language):
        return Headings()
    answers = translate(asker, list(_ENGLISH.values()), language)
    return Headings(
        translated={
            name: answer
            for name, text in _ENGLISH.items()
            if isinstance(answer := answers[text], str) and _placeholders(answer) == _placeholders(text)
        }
    )


def _placeholders(text: str) -> set[str]:
    return set(re.findall(r"\{\w+\}", text))


def _estimate(sizes: Sizes) -> list[Call]:
    if built_in_labels(sizes.language):
        return []
    return translation(sizes.language).estimate(
        sizes.window, [count_tokens(text) for text in _ENGLISH.values()]
    )


LABELS = ModelStep(
    id="labels",
    output=Headings,
    needs=(EXTRACT, CHUNK),
    weight=0,
    options=lambda settings: {"language": settings.writing.language},
    write=_write_labels,
    offline=lambda _engine, _inputs: Headings(),
    prompts=lambda: [translation("sv").question(list(_ENGLISH.values()))],
    estimate=_estimate,
)
