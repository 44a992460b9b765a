"""Paid results, one file each: a saved answer is never bought again, and never overwritten."""

import threading
from collections import defaultdict
from collections.abc import Callable

from bookgist.engine.artifact import Use, Value, parse, sealed
from bookgist.engine.fingerprint import digest, fingerprint
from bookgist.engine.halt import Halt
from bookgist.engine.ledger import Ledger, Tab, Usage
from bookgist.engine.place import Place
from bookgist.engine.sharing import claim
from bookgist.errors import Stopped


def answer_name(step: str, request: object) -> str:
    return fingerprint([step, request])


class Answers:
    def __init__(self, place: Place, ledger: Ledger, halt: Halt, log: Callable[[str], None]) -> None:
        self._place, self._ledger, self._halt, self._log = place, ledger, halt, log
        self._lock = threading.Lock()
        self._buyers: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._seen: set[str] = set()
        self.reused = Usage()  # what the answers that this run found saved had cost

    def once(
        self, step: str, name: str, schema: type[Value], buy: Callable[[Tab], Value]
    ) -> tuple[Value, Use]:
        with self._lock:
            buyer = self._buyers[name]
        # The lock makes two equal questions in one run be bought once too.
        with buyer, Tab(self._ledger, self._halt, step, name) as tab:
            try:
                found = self.find(name, schema)
                value, use = found or self._buy(tab, schema, buy)
            except Stopped as stop:
                self._halt.request(stop)
                raise
            self.count(name, use.usage if found else Usage())
        return value, use

    def count(self, name: str, saving: Usage) -> None:
        with self._lock:
            if name not in self._seen:
                self._seen.add(name)
                self.reused += saving

    def find(self, name: str, schema: type[Value]) -> tuple[Value, Use] | None:
        key = self._place.answer(name)
        if (data := self._place.store.get(key)) is None:
            return None
        if artifact := parse(key, data, schema):
            if artifact.envelope.job != self._place.job or name not in self._ledger.answers:
                claim(self._place, name, data, artifact.envelope.job)
            envelope = artifact.envelope
            return artifact.value, Use(digest=digest(data), usage=envelope.usage, author=envelope.author)
        self._place.set_aside(key, data)
        self._place.store.delete(key)
        self._log(f"{key} is damaged: set aside")
        return None

    def _buy(self, tab: Tab, schema: type[Value], buy: Callable[[Tab], Value]) -> tuple[Value, Use]:
        self._halt.check()
        step, name, value = tab.step, tab.answer, buy(tab)
        if name not in self._ledger.answers:  # it was free, so no record shows whose it is
            self._ledger.note(step, name)
        data = sealed(
            value, fingerprint=name, step=step, job=self._place.job, usage=tab.usage, author=tab.author
        )
        while not self._place.store.put_new(self._place.answer(name), data):
            if winner := self.find(name, schema):
                return winner
        return value, Use(digest=digest(data), usage=tab.usage, author=tab.author)
