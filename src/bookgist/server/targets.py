"""The publish targets that the server offers. HTTP knows only their names: an address may hold a secret."""

import re
from collections.abc import Iterable

from bookgist.errors import BadInput
from bookgist.jobs import Environment, checked_target


class Targets:
    def __init__(self, environment: Environment, given: Iterable[str] = ()) -> None:
        """Each is NAME=TARGET, or a TARGET that is named after its kind."""
        self._by_name: dict[str, str] = {}
        for each in given:
            named = re.fullmatch(r"([^:=]+)=(.*)", each)
            target = checked_target(named[2] if named else each, environment.variables)
            name = named[1].strip() if named else _kind(target)
            if self._by_name.setdefault(name, target) != target:
                raise BadInput(f"Two publish targets are called {name}. Give each as NAME=TARGET.")

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def change_to(self, name: str | None, saved: str | None) -> dict[str, str | None]:
        """Return the change that chooses this target. A job may keep one that the command line gave it."""
        if name is None or name == self.name_of(saved):
            return {} if name else {"publish": None}
        if name not in self._by_name:
            raise BadInput("The server has no such publish target. `bookgist serve --publish` adds one.")
        return {"publish": self._by_name[name]}

    def name_of(self, target: str | None) -> str | None:
        if target is None:
            return None
        names = (name for name, known in self._by_name.items() if known == target)
        return next(names, f"{_kind(target)} (set elsewhere)")


def _kind(target: str) -> str:
    return target.partition(":")[0]
