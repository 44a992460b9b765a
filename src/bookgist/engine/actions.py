"""Action steps: look up, write the intent, act, write the result. Nothing is ever sent blind."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, Protocol

from pydantic import BaseModel, JsonValue

from bookgist.engine.clock import Clock
from bookgist.engine.facts import last_number, need_fact, read_fact, record_fact
from bookgist.engine.halt import Halt
from bookgist.errors import Cause, Stopped
from bookgist.store import Store

_ASK_EVERY = 1.0  # seconds


class NotDone(Stopped):
    """The action certainly did not happen."""

    def __init__(self, message: str, cause: Cause = Cause.TARGET) -> None:
        super().__init__(message, cause)


class Unknown(Stopped):
    """The action may have happened, or the target cannot say whether it has."""

    def __init__(self, message: str) -> None:
        super().__init__(message, Cause.UNKNOWN)


class Intent(BaseModel):
    number: int
    key: str
    request: dict[str, JsonValue]
    at: datetime


class Receipt(BaseModel):
    done: bool
    link: str | None = None
    # "found": the target already showed it, so nothing was sent. "person": someone said so.
    basis: Literal["sent", "found", "person"] = "sent"


class Attempt(NamedTuple):
    intent: Intent
    receipt: Receipt | None  # None while the outcome is unknown

    @property
    def failed(self) -> bool:
        return self.receipt is not None and not self.receipt.done


class Target(Protocol):
    @property
    def settling_seconds(self) -> float:
        """How long after it is sent a request may still take effect."""

    def find(self, intent: Intent) -> Receipt | None:
        """Return a receipt if the target shows this action done. Raises Unknown if it cannot be asked."""

    def act(self, intent: Intent) -> Receipt:
        """Do the action. Raises NotDone or Unknown."""


class Actions:
    """The numbered history of actions on one thing, such as a post. The latest that was done is live."""

    def __init__(self, store: Store, folder: str, clock: Clock | None = None) -> None:
        self._store, self._folder, self._clock = store, folder, clock or Clock()

    def attempts(self) -> list[Attempt]:
        """Return every attempt, the latest first."""
        numbers = range(last_number(self._store, self._folder), 0, -1)
        return [Attempt(self._intent(number), self._receipt(number)) for number in numbers]

    def live(self) -> tuple[Intent, Receipt] | None:
        for number in range(last_number(self._store, self._folder), 0, -1):
            if (receipt := self._receipt(number)) and receipt.done:
                return self._intent(number), receipt
        return None

    def unsettled(self) -> Intent | None:
        number = last_number(self._store, self._folder)
        return self._intent(number) if number and self._receipt(number) is None else None

    def done(self, key: str) -> Receipt | None:
        live = self.live()
        return live[1] if live and live[0].key == key else None

    def settle(self, intent: Intent, receipt: Receipt) -> None:
        """Record an outcome, as the target or a person reports it."""
        key = self._key(intent.number, "result")
        if (
            not record_fact(self._store, key, receipt)
            and need_fact(self._store, key, Receipt).done != receipt.done
        ):
            raise Stopped("Another run has recorded a different outcome for this action.", "lock")

    def perform(self, key: str, request: dict[str, JsonValue], target: Target, halt: Halt) -> Receipt:
        """Settle any attempt of unknown outcome, and then act, unless the action is done already."""
        # The number is chosen first. If another run acts meanwhile, it takes the number, and this run stops.
        number = last_number(self._store, self._folder) + 1
        if earlier := self.unsettled():
            self._reconcile(earlier, target, halt)
        if receipt := self.done(key):
            return receipt
        intent = Intent(number=number, key=key, request=request, at=self._clock.now())
        with suppress(Unknown):  # No attempt is outstanding, so acting cannot repeat one.
            if found := target.find(intent):
                receipt = found.model_copy(update={"basis": "found"})
        halt.check()
        intent.at = self._clock.now()  # A slow look-up must not shorten the time that a send has to arrive.
        if not record_fact(self._store, self._key(number, "intent"), intent):
            raise Stopped("Another run is acting on the same thing right now.", "lock")
        try:
            receipt = receipt or target.act(intent)
        except NotDone:
            self.settle(intent, Receipt(done=False))
            raise
        except Unknown:
            with suppress(Unknown):
                receipt = target.find(intent)
            if receipt is None:
                raise
        self.settle(intent, receipt)
        return receipt

    def _reconcile(self, intent: Intent, target: Target, halt: Halt) -> None:
        deadline = intent.at + timedelta(seconds=target.settling_seconds)
        while True:
            settled = self._clock.now() >= deadline
            if (receipt := target.find(intent)) or settled:
                return self.settle(intent, receipt or Receipt(done=False))
            self._clock.sleep(_ASK_EVERY)
            halt.check()

    def _intent(self, number: int) -> Intent:
        return need_fact(self._store, self._key(number, "intent"), Intent)

    def _receipt(self, number: int) -> Receipt | None:
        return read_fact(self._store, self._key(number, "result"), Receipt)

    def _key(self, number: int, name: str) -> str:
        return f"{self._folder}/{number}/{name}.json"
