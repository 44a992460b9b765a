"""How a step is declared, and what it is given when it runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from pydantic import BaseModel

from bookgist.books import Book
from bookgist.engine import Context
from bookgist.engine.artifact import SavedOutput
from bookgist.engine.graph import StepKind
from bookgist.models import Model
from bookgist.models.question import NoAnswer
from bookgist.report.content import Output, Report
from bookgist.steps.corrections import Correction
from bookgist.steps.options import StepSettings, WritingOptions
from bookgist.steps.results import (
    Chapters,
    Chunks,
    Classification,
    Concepts,
    FinalSummary,
    Glossary,
    Notes,
    StudyNotes,
)

Out = TypeVar("Out", bound=BaseModel)


def chosen(output: Output) -> Callable[[StepSettings], bool | None]:
    """The `when` of a step that makes this output, or a part of it."""
    return lambda settings: output in settings.outputs or None


def if_needed(_: StepSettings) -> None:
    """The `when` of a step that only serves others."""


class OfflineWriter(Protocol):
    """What does the steps' work for one book when there is no model."""

    def read(self, progress: Callable[[int, int], None]) -> Notes: ...

    def classify(self) -> Classification: ...

    def chapters(self, notes: Notes) -> Chapters: ...

    def summary(self, chapters: Chapters, options: WritingOptions) -> FinalSummary: ...

    def concepts(self, options: WritingOptions) -> Concepts: ...

    def study_notes(self, options: WritingOptions) -> StudyNotes: ...

    def glossary(self, notes: Notes) -> Glossary: ...


@dataclass(frozen=True, kw_only=True)
class Resources:
    """What one run lends to its steps."""

    read_book: Callable[[Context], Book]
    export: Callable[[Context, Report], None]
    model: Model | None  # None while the settings name one: only saved answers can be used
    spare: Model | None
    offline: Callable[[Book, Chunks], OfflineWriter]
    corrections: Mapping[str, Correction]
    kept_report: Report | None = None
    failures: dict[str, NoAnswer] = field(default_factory=dict)  # the questions that got no answer


@dataclass(frozen=True)
class Inputs:
    """What a running step is given. `inputs[READ]` is the output of a step that it needs."""

    context: Context
    settings: StepSettings
    resources: Resources
    outputs: Mapping[str, BaseModel | None]
    # Gives a finished part of this step's output to the `head_start` of the steps that need it.
    hand_on: Callable[[BaseModel], None] = lambda _: None

    def __getitem__(self, need: "BookStep[Out]") -> Out:
        if (output := self.optional(need)) is None:
            raise LookupError(f"step {need.id!r} is switched off")
        return output

    def optional(self, need: "BookStep[Out]") -> Out | None:
        """The output of a step that it needs, or None if that step is switched off."""
        output = self.outputs[need.id]
        return output if isinstance(output, need.output) else None


@dataclass(frozen=True, kw_only=True, eq=False)
class BookStep(ABC, Generic[Out]):
    """What every step declares. Its id, needs and kind are hashed into stored checkpoints."""

    id: str
    output: type[Out]
    needs: Sequence["BookStep[Any]"] = ()
    weight: float  # its share of the progress bar
    kind: StepKind = "compute"
    contract: int = 1  # Raise it when later steps can no longer use an earlier release's output.
    # Whether it runs. None means that it runs only if a step that runs needs it.
    when: Callable[[StepSettings], bool | None] = lambda _: True
    # The settings that shape its output, by the name that `status` gives when one changes.
    options: Callable[[StepSettings], Mapping[str, object]] = lambda _: {}
    # The reason, if there is one, to make a saved output again although nothing that it depends on changed.
    outdated: Callable[[StepSettings, SavedOutput], str | None] = lambda _settings, _saved: None
    # Buys in advance, from a part that a needed step hands on, answers that `run` will then find saved.
    head_start: Callable[[Inputs, Any], None] | None = None

    def recipe(self, settings: StepSettings) -> Mapping[str, object]:
        return self.options(settings)

    @abstractmethod
    def release(self, settings: StepSettings) -> Mapping[str, object]:
        """What shapes the output and changes only with a new release of Bookgist."""

    @abstractmethod
    def run(self, inputs: Inputs) -> Out: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class CodeStep(BookStep[Out]):
    """A step that asks no model."""

    compute: Callable[[Inputs], Out]
    versions: Mapping[str, object] = field(default_factory=dict)  # of the code that shapes its output

    def release(self, settings: StepSettings) -> Mapping[str, object]:
        return self.versions

    def run(self, inputs: Inputs) -> Out:
        return self.compute(inputs)
