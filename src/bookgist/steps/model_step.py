"""The declaration of a step that asks a model, or the offline engine when there is none."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from bookgist.models.question import Question
from bookgist.steps.chunk import CHUNK
from bookgist.steps.common.asking import Asker, CachedOnlyModel
from bookgist.steps.common.prompts import prompts_digest
from bookgist.steps.common.sizing import Call, Sizes
from bookgist.steps.corrections import Correction
from bookgist.steps.extract import EXTRACT
from bookgist.steps.options import StepSettings
from bookgist.steps.results import Result
from bookgist.steps.step import BookStep, Inputs, OfflineWriter

Written = TypeVar("Written", bound=Result)


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelStep(BookStep[Written]):
    """Its needs begin with EXTRACT and CHUNK."""

    write: Callable[[Asker, Inputs], Written]
    offline: Callable[[OfflineWriter, Inputs], Written]
    # Every kind of question that `write` asks, built by the same functions from sample material.
    # A change to their text changes the step's fingerprint.
    prompts: Callable[[], Iterable[Question[Any]]]
    estimate: Callable[[Sizes], list[Call]]
    # Applies a reviewer's corrections. It is given a function that writes the output, and need not call it.
    corrected: Callable[[Mapping[str, Correction], Callable[[], Written]], Written] = lambda _, write: write()

    def recipe(self, settings: StepSettings) -> Mapping[str, object]:
        return {**self.options(settings), **({"model": settings.writer.identity} if settings.writer else {})}

    def release(self, settings: StepSettings) -> Mapping[str, object]:
        if settings.writer is None:
            return {"model": settings.offline_version}
        return {"prompt": cached_digest(self.prompts)}

    def run(self, inputs: Inputs) -> Written:
        result = self.corrected(inputs.resources.corrections, lambda: self._write(inputs))
        # Threads found the gaps in any order.
        result.gaps.sort(key=lambda gap: (gap.chapters, gap.passage.start if gap.passage else 0, gap.reason))
        result.other_models = sorted(inputs.context.authors)
        inputs.context.partial |= bool(result.gaps)
        return result

    def _write(self, inputs: Inputs) -> Written:
        if (asker := asker_for(inputs)) is None:
            return self.offline(inputs.resources.offline(inputs[EXTRACT], inputs[CHUNK]), inputs)
        return self.write(asker, inputs)


@cache
def cached_digest(prompts: Callable[[], Iterable[Question[Any]]]) -> str:
    return prompts_digest(prompts())


def asker_for(inputs: Inputs) -> Asker | None:
    """Return None for a job that has no model."""
    settings, resources = inputs.settings, inputs.resources
    if settings.writer is None:
        return None
    model = resources.model or CachedOnlyModel(settings.writer)
    return Asker(inputs.context, model, resources.spare, settings.context_window, failures=resources.failures)
