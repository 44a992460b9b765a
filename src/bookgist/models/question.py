"""What the steps know about a model: it answers a question with a value of the question's schema."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from pydantic import BaseModel, JsonValue

from bookgist.engine import Tab

Answer = TypeVar("Answer", bound=BaseModel)


@dataclass(frozen=True)
class Question(Generic[Answer]):
    instructions: str  # ours; sent as the system message, followed by the schema
    material: str  # the book's text or earlier answers; sent as the user message
    schema: type[Answer]  # its validators decide what counts as usable
    answer_tokens: int  # the size of a full answer, not a cap
    language: str | None = None  # the language that the answer's prose must be in
    translating: bool = False  # if not, an answer in the material's own language passes too
    urgent: bool = False  # further questions wait for its answer, so it goes to the front of the queue


class NoAnswer(Exception):
    """This question cannot be answered as it stands, though others can. The message says why."""


class TooLong(NoAnswer):
    """The question does not fit the window. The model's `room` has already shrunk to match."""


class Refused(NoAnswer):
    """The endpoint's filter or the model declined this material."""


class Recited(Refused):
    """The filter objects to the answer's repeating a published text."""


class Unusable(NoAnswer):
    """Every attempt was cut off, empty, malformed, far too long or in the wrong language."""


class Model(Protocol):
    @property
    def identity(self) -> Mapping[str, JsonValue]:
        """Endpoint, model and the user's parameters: part of every answer's fingerprint."""

    @property
    def window(self) -> int | None:
        """The context window, or None while it is unknown."""

    def room(self, question: Question[Answer]) -> int | None:
        """How much material, by `count_tokens`, fits beside these instructions, schema and answer."""

    def ask(self, question: Question[Answer], tab: Tab) -> Answer:
        """Block until there is a usable answer; else raise NoAnswer, or Stopped if no call can succeed."""
