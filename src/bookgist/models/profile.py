"""What a job has learned about its endpoint. It is saved, so a resumed run need not learn it again."""

import threading
from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, Field

from bookgist.engine import Halt
from bookgist.errors import Stopped

JsonMode = Literal["json_schema", "json_object", "prompt"]


class EndpointProfile(BaseModel, frozen=True):
    # These decide how much fits in a prompt.
    surveyed: bool = False  # whether the server has been asked for its window
    window: int | None = Field(default=None, gt=0)
    token_ratio: float = Field(default=1.15, gt=0)  # the model's tokens to ours; only an overflow raises it

    # These change the form of a request.
    json_mode: JsonMode = "json_schema"
    ignores_schema: bool = False  # It takes a schema in `response_format` and answers in another shape.
    cap_name: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    largest_cap: int | None = Field(default=None, gt=0)
    thinking_tokens: int = Field(default=0, ge=0)
    rejected_fields: tuple[str, ...] = ()
    system_role: bool = True
    must_stream: bool = False

    # These say what to expect.
    concurrency: int | None = Field(default=None, gt=0)
    seconds_between_calls: float = Field(default=0, ge=0)
    has_answered: bool = False
    longest_overrun: int = Field(default=0, ge=0)  # the most output tokens in a reply that passed its cap


class ProfileStore:
    """Holds the current profile, and saves it on every change."""

    def __init__(self, profile: EndpointProfile, save: Callable[[EndpointProfile], None], halt: Halt) -> None:
        self.current, self._save, self._halt = profile, save, halt
        self.lock = threading.RLock()  # hold it to base a change on `current`

    def update(self, **changes: Any) -> None:
        with self.lock:
            if all(getattr(self.current, name) == value for name, value in changes.items()):
                return
            self.current = self.current.model_copy(update=changes)
            try:
                self._save(self.current)
            except Stopped as stopped:
                self._halt.request(stopped)  # not raised: this thread may be holding a paid answer
