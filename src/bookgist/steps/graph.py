"""The steps that make a report, and how they are given to the engine."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

from pydantic import BaseModel

from bookgist.engine import Context, Step
from bookgist.steps.assemble import EXPORT
from bookgist.steps.chapters import CHAPTERS
from bookgist.steps.chunk import CHUNK
from bookgist.steps.classify import CLASSIFY
from bookgist.steps.concepts import CONCEPTS
from bookgist.steps.custom import CUSTOM
from bookgist.steps.extract import EXTRACT
from bookgist.steps.glossary import GLOSSARY
from bookgist.steps.index import INDEX
from bookgist.steps.labels import LABELS
from bookgist.steps.names import NAMES
from bookgist.steps.options import StepSettings
from bookgist.steps.overview import OVERVIEW
from bookgist.steps.parts import PARTS
from bookgist.steps.people import PEOPLE
from bookgist.steps.read import READ
from bookgist.steps.step import BookStep, Inputs, Resources
from bookgist.steps.study_notes import STUDY_NOTES
from bookgist.steps.summary import FINAL_SUMMARY

# Each comes after the steps that it needs.
STEPS: Sequence[BookStep[Any]] = (
    EXTRACT,
    CHUNK,
    READ,
    CLASSIFY,
    LABELS,
    INDEX,
    NAMES,
    CHAPTERS,
    PARTS,
    FINAL_SUMMARY,
    OVERVIEW,
    PEOPLE,
    CONCEPTS,
    STUDY_NOTES,
    GLOSSARY,
    CUSTOM,
    EXPORT,
)


def engine_steps(settings: StepSettings, resources: Resources | None = None) -> list[Step]:
    """Without `resources`, the steps can be explained but not run."""
    enabled = {step for step in STEPS if step.when(settings) and not settings.kept}
    for step in reversed(STEPS):
        if step in enabled and step is not EXPORT:  # A report is assembled from whatever there is.
            enabled.update(need for need in step.needs if need.when(settings) is None)
    enabled.add(EXPORT)
    return [replace(engine_step(step, settings, resources), enabled=step in enabled) for step in STEPS]


def engine_step(step: BookStep[Any], settings: StepSettings, resources: Resources | None = None) -> Step:
    needs = [need.id for need in step.needs]

    def run(context: Context, *outputs: BaseModel | None) -> BaseModel:
        if resources is None:
            cannot_run()
        inputs = Inputs(context, settings, resources, dict(zip(needs, outputs, strict=True)))
        output: BaseModel = step.run(replace(inputs, hand_on=partial(_hand_on, step, inputs)))
        return output

    return Step(
        step.id,
        step.output,
        run,
        needs,
        step.recipe(settings),
        contract=step.contract,
        kind=step.kind,
        weight=step.weight,
        release=step.release(settings),
        outdated=partial(step.outdated, settings),
    )


def _hand_on(step: BookStep[Any], inputs: Inputs, part: BaseModel) -> None:
    def start(head_start: Callable[[Inputs, Any], None], context: Context) -> None:
        head_start(replace(inputs, context=context), part)

    for later in STEPS:
        if later.head_start and step in later.needs:
            inputs.context.ahead(later.id, partial(start, later.head_start))


def cannot_run(*_: object) -> NoReturn:
    raise RuntimeError("this step was built to be explained, not run")
