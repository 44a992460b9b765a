"""Renders a question as a prompt: our instructions and a compact JSON Schema."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from bookgist.models.question import Answer, Question
from bookgist.text import count_tokens

Json = dict[str, Any]

# What OpenAI's strict mode, Gemini and llama.cpp's grammars all accept.
_STRICT = {"type", "enum", "const", "$ref", "minItems", "maxItems", "minimum", "maximum"}
_SHOWN = _STRICT | {"description", "maxLength", "pattern"}


@dataclass(frozen=True)
class Schema:
    text: str  # for the prompt
    strict: Json  # for response_format, where descriptions would be paid for a second time


def system_message(question: Question[Answer], with_schema: bool = True) -> str:
    if not with_schema:
        return f"{question.instructions}\n\nReply with one JSON object."
    ask = "Reply with one JSON object that has every field of this schema:"
    return f"{question.instructions}\n\n{ask}\n{schema_of(question.schema).text}"


def prompt_tokens(question: Question[Answer]) -> int:
    return count_tokens(system_message(question)) + count_tokens(question.material)


@lru_cache(maxsize=256)
def schema_of(model: type[BaseModel]) -> Schema:
    full = model.model_json_schema()
    written = json.dumps(full)
    definitions = full.pop("$defs", {})
    single = {name: d for name, d in definitions.items() if written.count(f'"#/$defs/{name}"') == 1}
    if shared := {name: d for name, d in definitions.items() if name not in single}:
        full["$defs"] = shared
    shown = _reduce(full, single, strict=False)
    return Schema(
        json.dumps(shown, ensure_ascii=False, separators=(",", ":")), _reduce(full, single, strict=True)
    )


def _reduce(node: Json, inlined: Json, *, strict: bool) -> Json:
    if (name := node.get("$ref", "").removeprefix("#/$defs/")) in inlined:
        node = inlined[name] | {key: value for key, value in node.items() if key != "$ref"}
    kept = _STRICT if strict else _SHOWN
    reduced = {key: node[key] for key in sorted(kept & node.keys(), key=lambda key: (key != "type", key))}
    if "items" in node:
        reduced["items"] = _reduce(node["items"], inlined, strict=strict)
    if "anyOf" in node:
        reduced["anyOf"] = [_reduce(option, inlined, strict=strict) for option in node["anyOf"]]
    for table in ("properties", "$defs"):
        if table in node:
            reduced[table] = {key: _reduce(part, inlined, strict=strict) for key, part in node[table].items()}
    if strict and "properties" in node:
        reduced |= {"required": list(node["properties"]), "additionalProperties": False}
    return reduced
