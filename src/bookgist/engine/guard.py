"""The one decision behind every skip: does this step have a valid, fresh output?"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel

from bookgist.engine.artifact import Artifact, SavedOutput, Use, digest_of, parse, sealed
from bookgist.engine.checkpoint import Checkpoint
from bookgist.engine.fingerprint import digest, fingerprint
from bookgist.engine.graph import Graph, Step
from bookgist.engine.place import Place
from bookgist.store import get_each


@dataclass(frozen=True)
class Reference:
    key: str
    digest: str


class Guard:
    """Finds a step's saved output. Looking changes nothing, so `status` asks the same guard as a run."""

    def __init__(
        self,
        place: Place,
        step: Step,
        inputs: Mapping[str, Reference],
        made_with: Mapping[str, str] | None = None,
    ) -> None:
        """`made_with` is a recorded recipe. The guard then looks for the output of that recipe's release."""
        self._place, self._step, self._earlier_release = place, step, made_with is not None
        parts = {**step.recipe, **step.release, "contract": step.contract}
        parts |= {f"output of {need}": inputs[need].digest for need in step.needs if need in inputs}
        self.recipe = {name: fingerprint(part) for name, part in parts.items()}
        self.recipe |= {name: part for name, part in (made_with or {}).items() if name in step.release}
        self._fingerprint = fingerprint([step.id, self.recipe])
        self._key = place.output(step.id, self._fingerprint)
        self._data = place.store.get(self._key)
        self._saved = parse(self._key, self._data, step.output)

    @cached_property
    def fresh(self) -> Artifact[BaseModel] | None:
        saved = self.fresh_but_for_gaps
        return None if saved and (saved.envelope.partial or self._outdated) else saved

    @cached_property
    def fresh_but_for_gaps(self) -> Artifact[BaseModel] | None:
        return self._saved if self._step.kind == "compute" and not self._changed_answers else None

    def why_stale(self, last_recipe: Mapping[str, str]) -> str | None:
        """None for a step that has never been made, or that is not guarded."""
        if self._step.kind != "compute":
            return None
        if self._saved is None and self._data is not None:
            return "its saved output is damaged"
        if self._changed_answers:
            return f"{len(self._changed_answers)} of its saved answers changed or went missing"
        if self._saved:
            return self._outdated or "it has gaps"
        if not last_recipe:
            return None
        names = sorted(self.recipe.keys() | last_recipe.keys())
        changed = [name for name in names if self.recipe.get(name) != last_recipe.get(name)]
        return f"{', '.join(changed)} changed" if changed else "its saved output is missing"

    def reference(self, value: BaseModel) -> Reference:
        return Reference(self._key, digest_of(value))

    def save(self, value: BaseModel, uses: Mapping[str, Use], partial: bool) -> Reference:
        place, about = self._place, {"uses": dict(sorted(uses.items())), "partial": partial}
        data = sealed(value, fingerprint=self._fingerprint, step=self._step.id, job=place.job, **about)
        if data != self._data:
            if self._data is not None and (self._saved is None or self._saved.envelope.edited):
                place.set_aside(self._key, self._data)
            place.store.put(self._key, data)
        return self.reference(value)

    @cached_property
    def _outdated(self) -> str | None:
        if self._saved is None:
            return None
        return self._step.outdated(SavedOutput(self._saved.value, self._earlier_release, self._answer_files))

    @cached_property
    def _answer_files(self) -> dict[str, bytes | None]:
        keys = [self._place.answer(name) for name in self._uses]
        return dict(zip(keys, get_each(self._place.store, keys), strict=True))

    @property
    def _uses(self) -> dict[str, Use]:
        return self._saved.envelope.uses if self._saved else {}

    @cached_property
    def _changed_answers(self) -> list[str]:
        saved = zip(self._uses.items(), self._answer_files.values(), strict=True)
        return [name for (name, use), data in saved if digest(data or b"") != use.digest]


def guard_for(
    place: Place,
    step: Step,
    inputs: Mapping[str, Reference],
    last_recipe: Mapping[str, str],
    *,
    refresh: bool = False,
    keep_gaps: bool = False,
) -> Guard:
    """The guard of the release that last made the step, while its output is usable. Else today's guard."""
    if not refresh and made_by_another_release(step, last_recipe):
        kept = Guard(place, step, inputs, last_recipe)
        if kept.fresh_but_for_gaps if keep_gaps else kept.fresh:
            return kept
    return Guard(place, step, inputs)


def made_by_another_release(step: Step, last_recipe: Mapping[str, str]) -> bool:
    return any(last_recipe.get(name) not in (None, fingerprint(part)) for name, part in step.release.items())


def last_recipes(place: Place, earlier: Place | None = None) -> dict[str, dict[str, str]]:
    """What last made each step, in this revision or, before its first run, in the `earlier` one."""
    checkpoint = Checkpoint.load(place) or (earlier and Checkpoint.load(earlier))
    return {name: record.recipe for name, record in checkpoint.steps.items()} if checkpoint else {}


def explain(
    graph: Graph,
    place: Place,
    *,
    earlier: Place | None = None,
    refresh: bool = False,
    known: Mapping[str, BaseModel] | None = None,
) -> dict[str, str | None]:
    """The guarded steps that a run would work on now, each with why it is stale (None: never made).

    `known` holds outputs, by step, that the caller already has and expects the run to give.
    """
    recipes = last_recipes(place, earlier)
    outputs: dict[str, Reference] = {}
    reasons: dict[str, str | None] = {}
    for step in graph.steps:
        if not step.enabled or step.kind != "compute":
            continue
        if known and step.id in known:
            outputs[step.id] = Reference("", digest_of(known[step.id]))
            continue
        last_recipe = recipes.get(step.id, {})
        if unsettled := [need for need in step.needs if need in reasons]:
            reasons[step.id] = f"depends on {unsettled[-1]}" if last_recipe else None
            continue
        guard = guard_for(place, step, outputs, last_recipe, refresh=refresh)
        if guard.fresh:
            outputs[step.id] = guard.reference(guard.fresh.value)
        else:
            reasons[step.id] = guard.why_stale(last_recipe)
    return reasons
