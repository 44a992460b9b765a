"""Sends an approved report to a target. Each kind of target has one module, and one line in TARGETS."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol, cast

from bookgist.errors import BadInput
from bookgist.publish.post import PostRef, Publisher
from bookgist.store import Store


class _TargetModule(Protocol):
    def checked(self, address: str, environ: Mapping[str, str]) -> str:
        """Returns the address in the form that is saved. Raises BadInput if it could never work."""

    def publisher(
        self, address: str, ref: PostRef, store: Store, environ: Mapping[str, str]
    ) -> Publisher: ...


@dataclass(frozen=True)
class TargetKind:
    placeholder: str  # what help texts show after the colon
    module: str
    can_be_asked: bool = True  # whether it can say what it holds

    def load(self) -> _TargetModule:
        # The module is imported on use, because each one loads an HTTP client or a renderer.
        return cast(_TargetModule, import_module(f"{__name__}.{self.module}"))


TARGETS = {
    "wordpress": TargetKind("URL", "wordpress"),
    "folder": TargetKind("PATH", "folder"),
    "webhook": TargetKind("URL", "webhook", can_be_asked=False),
}


def target_names() -> str:
    """Returns the kinds of target as a phrase, such as "folder:PATH or webhook:URL"."""
    *others, last = (f"{name}:{kind.placeholder}" for name, kind in TARGETS.items())
    return f"{', '.join(others)} or {last}"


def checked_target(target: str, environ: Mapping[str, str]) -> str:
    """Returns the target in the form that is saved with a job. Raises BadInput if it could never work."""
    name, _, address = target.partition(":")
    name, address = name.lower(), address.strip()
    if name not in TARGETS or not address:
        raise BadInput(f"--publish takes {target_names()}.")
    return f"{name}:{TARGETS[name].load().checked(address, environ)}"


def can_be_asked(target: str) -> bool:
    return TARGETS[target.partition(":")[0]].can_be_asked


def publisher_for(ref: PostRef, store: Store, environ: Mapping[str, str]) -> Publisher:
    name, _, address = ref.target.partition(":")
    return TARGETS[name].load().publisher(address, ref, store, environ)
