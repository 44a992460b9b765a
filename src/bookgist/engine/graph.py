"""A pipeline: steps, and what each needs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from bookgist.engine.artifact import SavedOutput
from bookgist.engine.fingerprint import fingerprint

StepKind = Literal["compute", "unguarded", "human", "action"]


@dataclass(frozen=True)
class Step:
    """`run` gets a Context, then the output of each step in `needs` (None for one that is switched off)."""

    id: str
    output: type[BaseModel]
    run: Callable[..., BaseModel]
    needs: Sequence[str] = ()
    recipe: Mapping[str, object] = field(default_factory=dict)  # all else that shapes the output, as JSON
    contract: int = 1  # raise it when the output's shape or meaning changes
    kind: StepKind = "compute"
    # For a human or action step, which has records of its own: given its inputs, its output if it is done.
    look: Callable[..., BaseModel | None] | None = None
    enabled: bool = True
    weight: float = 1.0  # its share of the progress bar
    # What shapes the output and changes only with a new release of the program, such as a prompt.
    # An output made by an earlier release is kept until a run is asked to refresh it.
    release: Mapping[str, object] = field(default_factory=dict)
    # Gives the reason, if there is one, to make a saved output again although its recipe is unchanged.
    outdated: Callable[[SavedOutput], str | None] = lambda _: None


@dataclass(frozen=True)
class Graph:
    id: str
    version: int
    steps: Sequence[Step]  # each after the steps that it needs

    def __post_init__(self) -> None:
        seen: set[str] = set()
        for step in self.steps:
            if step.id in seen or not seen.issuperset(step.needs):
                raise ValueError(f"step {step.id!r} is listed twice, or before a step that it needs")
            seen.add(step.id)

    @property
    def contracts(self) -> str:
        return fingerprint({step.id: [step.contract, step.kind, list(step.needs)] for step in self.steps})

    def leading_to(self, *last: str) -> set[str]:
        """Return these steps and all that they wait for. Nothing waits for the needs of a disabled step."""
        wanted = set(last)
        for step in reversed(self.steps):
            if step.id in wanted and step.enabled:
                wanted.update(step.needs)
        return wanted
