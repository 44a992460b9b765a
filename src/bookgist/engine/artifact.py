"""A saved value with the fingerprint of what produced it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from bookgist.engine.fingerprint import digest, fingerprint
from bookgist.engine.ledger import Usage

Value = TypeVar("Value", bound=BaseModel)


class Use(BaseModel):
    """An answer that a step's output was built from."""

    digest: str  # of the answer's file, so that any edit or damage shows
    usage: Usage
    author: str | None = None


class Envelope(BaseModel):
    """An artifact's file, which can be read without knowing its value's schema."""

    fingerprint: str
    step: str
    job: str
    value: dict[str, Any]
    made_as: str = ""  # the value's hash when it was saved
    usage: Usage = Usage()  # what an answer cost
    author: str | None = None  # who wrote an answer, if not the one that its request names
    uses: dict[str, Use] = {}
    partial: bool = False

    @property
    def edited(self) -> bool:
        return fingerprint(self.value) != self.made_as


@dataclass(frozen=True)
class Artifact(Generic[Value]):
    envelope: Envelope
    value: Value


@dataclass(frozen=True)
class SavedOutput:
    """A step's saved output, for the step to judge whether it still serves."""

    value: BaseModel
    from_earlier_release: bool
    answer_files: Mapping[str, bytes | None]  # by key

    def answers(self, schema: type[Value]) -> list[Value]:
        """The answers that it was made from, of those that have this schema."""
        found = (parse(key, data, schema) for key, data in self.answer_files.items())
        return [artifact.value for artifact in found if artifact]


def sealed(value: BaseModel, **about: Any) -> bytes:
    fields = value.model_dump(mode="json", exclude_defaults=True, exclude_computed_fields=True)
    envelope = Envelope(value=fields, made_as=fingerprint(fields), **about)
    return envelope.model_dump_json(indent=1, exclude_defaults=True).encode()


def digest_of(value: BaseModel) -> str:
    return digest(value.model_dump_json(exclude_defaults=True, exclude_computed_fields=True).encode())


def open_envelope(key: str, data: bytes | None) -> Envelope | None:
    """None unless the bytes parse, and carry the fingerprint that the key is named after."""
    try:
        # json.loads takes the byte order marks and UTF-16 that an editor may have saved.
        envelope = Envelope.model_validate(json.loads(data or b""))
    except ValueError:
        return None
    return envelope if key.endswith(f"/{envelope.fingerprint}.json") else None


def parse(key: str, data: bytes | None, schema: type[Value]) -> Artifact[Value] | None:
    """None unless the envelope is sound and its value matches the schema."""
    envelope = open_envelope(key, data)
    try:
        return Artifact(envelope, schema.model_validate(envelope.value)) if envelope else None
    except ValueError:
        return None
