"""One record per billed attempt, written before the money is spent.

While a call is in flight, its worst case is reserved against the budget and its record holds its
likely cost. The record is then settled. One that stays unsettled, because the reply was lost, is
"uncertain": shown apart, and counted against the budget. Totals are always sums of records.

A guest, such as a question, spends from the same budget while a run does. Each side writes its record
first and then reads the other's, so two calls never both take the last of the budget.
"""

import secrets
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Self

from pydantic import BaseModel, Field, ValidationError

from bookgist.engine.halt import Halt
from bookgist.errors import Stopped
from bookgist.store import Entry, Store, StoreError, get_each

# Dollars for a million tokens, where the real price is unknown. This is what Claude Opus 4.1 costs.
ASSUMED_INPUT_PRICE, ASSUMED_OUTPUT_PRICE = 15, 75
GUESTS = "guests"  # the folder of their records, which is small enough for a run to list before each call
_LONGEST_CALL = 1800  # seconds; after this, the reservation of a process that died no longer counts


def _assumed_micros(usage: dict[str, int]) -> int:
    """Exact for one call. A sum stored without this field gets an upper bound."""
    unpriced = usage.get("unpriced_tokens", 0)
    output = min(usage.get("output_tokens", 0), unpriced)
    return (unpriced - output) * ASSUMED_INPUT_PRICE + output * ASSUMED_OUTPUT_PRICE


class Usage(BaseModel, frozen=True):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_micros: int = 0  # millionths of a dollar, for the calls whose price is known
    unpriced_tokens: int = 0  # input and output of the calls whose price is not
    cached_tokens: int = 0  # input that the endpoint read from its prefix cache
    cache_saved_micros: int = 0
    assumed_micros: int = Field(default_factory=_assumed_micros)  # unpriced_tokens at the assumed price

    @property
    def budget_micros(self) -> int:
        """What this usage counts against a budget."""
        return self.cost_micros + self.assumed_micros

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in vars(self).items()})


class Record(BaseModel):
    step: str
    answer: str  # the fingerprint of what was being bought
    settled: bool
    usage: Usage
    reserved: int = 0  # micro-dollars for the worst case, while the call is in flight


class Totals(BaseModel):
    billed: Usage = Usage()
    uncertain: Usage = Usage()
    in_flight: int = 0  # calls that are open now
    by_step: dict[str, Usage] = {}
    damaged: list[str] = []  # records that cannot be read, so the totals are too low


@dataclass(frozen=True)
class Budget:
    micros: int | None = None

    def allows(self, micros: int) -> bool:
        return self.micros is None or micros <= self.micros


class OverBudget(Stopped):
    def __init__(self, budget: Budget, needed: Usage) -> None:
        message = f"The next call could take the job past its budget of ${(budget.micros or 0) / 1e6:g}."
        if needed.assumed_micros:
            message += (
                f" The model's price is unknown, so ${ASSUMED_INPUT_PRICE} in and ${ASSUMED_OUTPUT_PRICE} out"
                " for a million tokens is assumed. To use the real price, set"
                " `prices = { input = ..., output = ... }` under [endpoint] in the config file,"
                " or `free = true` if it costs nothing."
            )
        super().__init__(message, "budget")


class Ledger:
    def __init__(
        self, store: Store, folder: str, budget: Budget | None = None, *, guest: bool = False
    ) -> None:
        guests = f"{folder}/{GUESTS}"
        self._store, self._budget = store, budget or Budget()
        self._folder, self._watched = (guests, folder) if guest else (folder, guests)
        self._changed, self._reading = threading.Condition(), threading.Lock()
        self._in_flight: dict[str, int] = {}  # micro-dollars reserved, by record
        self._billed = self._uncertain = Usage()
        self._by_step: defaultdict[str, Usage] = defaultdict(Usage)
        self._damaged: list[str] = []
        self._known: set[str] = set()  # the records that are its own, or are counted for good
        self._elsewhere: list[Record] = []  # the calls that others have in flight
        self.answers: set[str] = set()  # every one that this job has set out to buy
        self._read(folder)

    def totals(self) -> Totals:
        """Calls that others have in flight count as uncertain until they land."""
        with suppress(StoreError):  # A run that the store has stopped still reports what it spent.
            self._read(self._watched)
        with self._changed:
            return Totals(
                billed=self._billed,
                uncertain=sum((record.usage for record in self._elsewhere), self._uncertain),
                in_flight=len(self._in_flight),
                by_step=dict(self._by_step),
                damaged=sorted(self._damaged),
            )

    def open(self, record: Record, worst_case: Usage, halt: Halt) -> str:
        """Reserve the worst case and write the record. Wait if the calls in flight might leave room."""
        while True:
            key = self._reserve(worst_case, halt)
            try:
                self._write(key, record.model_copy(update={"reserved": worst_case.budget_micros}))
                self._read(self._watched)
            except BaseException:
                self.close(key, None)
                raise
            with self._changed:
                if self._allows(0):
                    return key
            self.close(key, None)

    def close(self, key: str, record: Record | None) -> None:
        """Replace the reservation with the call's record, or drop it if the call was free."""
        self._release(key, record)
        # The caller holds a paid answer that it must still try to save. If this write fails, the
        # first record stays on disk and reads as uncertain.
        with suppress(StoreError):
            if record is None:
                self._store.delete(key)
            else:
                self._write(key, record)

    def _reserve(self, worst_case: Usage, halt: Halt) -> str:
        key = self._new_key()
        while True:
            with self._changed:
                halt.check()
                if self._allows(worst_case.budget_micros):
                    self._in_flight[key] = worst_case.budget_micros
                    return key
                if self._in_flight:
                    self._changed.wait(0.1)
                    continue
            self._read(self._watched)  # Others' calls may have landed since they were last read.
            with self._changed:
                if not self._in_flight and not self._allows(worst_case.budget_micros):
                    raise OverBudget(self._budget, self._billed + self._uncertain + worst_case)

    def _allows(self, micros: int) -> bool:
        reserved = sum(self._in_flight.values()) + sum(record.reserved for record in self._elsewhere)
        return self._budget.allows(
            self._billed.budget_micros + self._uncertain.budget_micros + reserved + micros
        )

    def _read(self, folder: str) -> None:
        """Count the records in a folder that are new, or were in flight when they were last read."""
        if not self._elsewhere and all(entry.key in self._known for entry in self._store.list(folder)):
            return  # This is the usual case, and it keeps no other call waiting.
        with self._reading:
            entries = [entry for entry in self._store.list(folder) if entry.key not in self._known]
            found = list(get_each(self._store, [entry.key for entry in entries]))
            with self._changed:
                self._elsewhere = []
                for entry, data in zip(entries, found, strict=True):
                    if data is not None:
                        self._take(entry, data)

    def _take(self, entry: Entry, data: bytes) -> None:
        try:
            record = Record.model_validate_json(data)
        except ValidationError:
            self._damaged.append(entry.key)
        else:
            is_recent = time.time() - entry.modified < _LONGEST_CALL
            if record.reserved and is_recent and entry.key.startswith(f"{self._watched}/"):
                self.answers.add(record.answer)
                self._elsewhere.append(record)
                return
            self._count(record)
        self._known.add(entry.key)

    def note(self, step: str, answer: str) -> None:
        record = Record(step=step, answer=answer, settled=True, usage=Usage())
        self._write(self._new_key(), record)
        with self._changed:
            self._count(record)

    def _new_key(self) -> str:
        self._known.add(key := f"{self._folder}/{secrets.token_hex(8)}.json")
        return key

    def _write(self, key: str, record: Record) -> None:
        self._store.put(key, record.model_dump_json(exclude_defaults=True).encode())

    def _release(self, key: str, record: Record | None) -> None:
        with self._changed:
            del self._in_flight[key]
            if record:
                self._count(record)
            self._changed.notify_all()

    def _count(self, record: Record) -> None:
        self.answers.add(record.answer)
        if record.settled:
            self._billed += record.usage
            self._by_step[record.step] += record.usage
        else:
            self._uncertain += record.usage


class Tab:
    """Records the cost of one answer, however many attempts it takes.

    with tab.attempt(worst_case, likely) as attempt:
        reply = call()
        attempt.billed(usage)  # or attempt.free(); with neither, it stays uncertain
    """

    def __init__(self, ledger: Ledger, halt: Halt, step: str, answer: str) -> None:
        self.ledger, self.halt, self.step, self.answer = ledger, halt, step, answer
        self.usage = Usage()
        self.author: str | None = None  # set it if someone other than the one asked gave the answer
        self.tried_before = answer in ledger.answers  # paid for already, with nothing to show
        self.held = ExitStack()  # What is put here is released once the answer has been saved.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.held.close()

    def attempt(self, worst_case: Usage, likely: Usage | None = None) -> "Attempt":
        """A lost call counts as `likely`, or as its worst case if that is not given."""
        record = Record(step=self.step, answer=self.answer, settled=False, usage=likely or worst_case)
        return Attempt(self, record, worst_case)


class Attempt:
    def __init__(self, tab: Tab, unsettled: Record, worst_case: Usage) -> None:
        self._tab, self._unsettled, self._worst_case = tab, unsettled, worst_case
        self._outcome: Record | None = unsettled

    def __enter__(self) -> Self:
        self._key = self._tab.ledger.open(self._unsettled, self._worst_case, self._tab.halt)
        return self

    def __exit__(self, *_: object) -> None:
        self._tab.ledger.close(self._key, self._outcome)

    def billed(self, usage: Usage) -> None:
        self._outcome = self._unsettled.model_copy(update={"settled": True, "usage": usage})
        self._tab.usage += usage

    def free(self) -> None:
        self._outcome = None
