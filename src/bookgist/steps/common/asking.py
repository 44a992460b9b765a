"""How a step asks a model: once per question, and in smaller parts where a question gets no answer."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, JsonValue

from bookgist.engine import Context, Tab, fingerprint
from bookgist.engine.artifact import SavedOutput
from bookgist.errors import Stopped
from bookgist.models.question import Answer, Model, NoAnswer, Question, Recited, Refused, Unusable
from bookgist.steps.options import NamedModel, StepSettings

Item = TypeVar("Item")
Made = TypeVar("Made")

AMPLE_WINDOW = 1_000_000  # stands for a window that is not known yet


class _Divided(BaseModel):
    divided: bool


class _WindowPlan(BaseModel):
    window: int = Field(gt=0)
    chosen: int | None = None  # what the user gave, which the endpoint may have shown to be too large


@dataclass(frozen=True)
class Asker:
    context: Context
    model: Model
    spare: Model | None = None  # fills the gaps that `model` leaves
    chosen_window: int | None = None  # from --context-window
    shared_with: str | None = None  # the id of a step that may ask the same questions
    failures: dict[str, NoAnswer] = field(default_factory=dict)  # of this run, so that none is paid for twice

    def ask(self, question: Question[Answer], *, divisible: bool = False) -> Answer:
        """The saved answer, or a new one. A `divisible` question that has failed once is not sent again."""
        prompt = fingerprint([question.instructions, _schema_digest(question.schema)])
        request = [self.model.identity, prompt, question.material]
        context, other = self.context, self.shared_with
        if divisible and context.saved(["divided", request], _Divided, other):
            raise Unusable("It has been divided.")

        def buy(tab: Tab) -> Answer:
            if failure := self.failures.get(tab.answer):
                raise failure
            try:
                return self.buy(tab, question)
            except (Refused, Unusable) as error:
                self.failures[tab.answer] = error
                raise

        try:
            return context.once(request, question.schema, buy, other)
        except (Refused, Unusable):
            if divisible:
                context.once(["divided", request], _Divided, lambda _: _Divided(divided=True), other)
            raise

    def planned_window(self, material: object) -> int:
        """The window to plan this material for. It is saved, so that a resumed run asks the same questions.

        Each window that the user chooses has a plan of its own.
        """
        chosen = self.chosen_window
        request = ["window", self.model.identity, material, *([chosen] if chosen else [])]
        plan = self.context.once(
            request, _WindowPlan, lambda _: _WindowPlan(window=self.window, chosen=chosen), self.shared_with
        )
        return plan.window

    @property
    def window(self) -> int:
        return self.model.window or self.chosen_window or AMPLE_WINDOW

    def buy(
        self,
        tab: Tab,
        question: Question[Answer],
        plainer: Question[Answer] | None = None,
        usable: Callable[[Answer], bool] = lambda _: True,
    ) -> Answer:
        """Call the model, and the spare if the model refuses or its answer is not `usable`.

        `plainer` is the same question without borrowed context, which may be what a filter objects to.
        """

        def call(model: Model, asked: Question[Answer]) -> Answer:
            if not usable(answer := model.ask(asked, tab)):
                raise Unusable("The answer has nothing in it.")
            return answer

        try:
            try:
                return call(self.model, question)
            except Refused as refusal:
                if plainer is None or isinstance(refusal, Recited):
                    raise
                return call(self.model, plainer)
        except (Refused, Unusable):
            if self.spare is None:
                raise
            answer = call(self.spare, plainer or question)
            tab.author = public_name(str(self.spare.identity["model"]))
            return answer

    def in_groups(
        self,
        groups: Sequence[Sequence[Item]],
        work: Callable[[Sequence[Item]], list[Made]],
        give_up: Callable[[Item, NoAnswer], list[Made]],
    ) -> list[Made]:
        """Work on the groups in parallel, halving any that gets no answer, down to the single item at fault.

        Halving, rather than packing to fit the window, gives the same prompts whenever the window is learned.
        """

        def attempt(group: Sequence[Item]) -> list[Made]:
            try:
                return work(group)
            except NoAnswer as failure:
                if len(group) == 1:
                    return give_up(group[0], failure)
            return self.in_groups([group[: len(group) // 2], group[len(group) // 2 :]], work, give_up)

        return [made for part in self.context.map(attempt, groups) for made in part]


@dataclass(frozen=True)
class CachedOnlyModel:
    """A job's model while its endpoint is not set. Saved answers are found, and a call stops the run."""

    named: NamedModel
    window: int | None = None

    @property
    def identity(self) -> Mapping[str, JsonValue]:
        return self.named.identity

    def room(self, question: Question[Answer]) -> int | None:
        return None

    def ask(self, question: Question[Answer], tab: Tab) -> Answer:
        raise Stopped(
            f"This needs {self.named.model} at {self.named.endpoint}, which is not set here.", "endpoint"
        )


def public_name(model: str) -> str:
    """The model as a report names it. llama.cpp names one by its file's path, which is private."""
    is_path = model.endswith(".gguf") or model.startswith("/")
    return re.split(r"[/\\]", model.rstrip("/"))[-1] if is_path else model


def planned_for_another_window(settings: StepSettings, saved: SavedOutput) -> str | None:
    """The `outdated` check of a step that calls `Asker.planned_window`."""
    chosen = settings.context_window
    if chosen and any(chosen not in (plan.window, plan.chosen) for plan in saved.answers(_WindowPlan)):
        return "context window changed"
    return None


@cache
def _schema_digest(schema: type[BaseModel]) -> str:
    return fingerprint(schema.model_json_schema())


def reason(failure: NoAnswer) -> Literal["refused", "unusable"]:
    return "refused" if isinstance(failure, Refused) else "unusable"
