"""Parses a model's text into a value of the schema, repairing the faults that need no guess."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import Any

from pydantic import BaseModel, ValidationError

from bookgist.models.prompt import Json, schema_of
from bookgist.models.question import Answer

_THINK_OPEN = re.compile(r"\s*(<(think|thinking|thought|reasoning)>|\[THINK\])")
_THINK_CLOSE = re.compile(r"</(think|thinking|thought|reasoning)>|\[/THINK\]")
_JSON_START = re.compile(r'\{\s*"|^[ \t]*\[\s*["{]', re.M)
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# A formula's \beta, \frac or \times, written with one backslash, is a valid JSON escape and then letters.
_EATEN_COMMAND = re.compile(
    r"[\b\f\r](?=[a-z])|\t(?=(?:imes|heta|au|an|o|ilde|ext\w*)\b)|\n(?=(?:abla|eq|otin)\b)"
)
_ESCAPES = {"\b": r"\b", "\f": r"\f", "\r": r"\r", "\t": r"\t", "\n": r"\n"}
_MAX_REPAIRS = 60
WRONG_FORM, NOT_JSON = "not in the form asked for", "not JSON"


class InvalidAnswer(Exception):
    """An answer that cannot be used. `advice` tells the model what to do differently."""

    def __init__(self, flaw: str, advice: str) -> None:
        super().__init__(flaw)
        self.flaw, self.advice = flaw, advice


def without_thinking(text: str) -> str:
    """Remove the model's reasoning. Some chat templates return only its closing tag."""
    opened = _THINK_OPEN.match(text)
    if (closed := _THINK_CLOSE.search(text)) and (opened or not text.lstrip().startswith(("{", "```"))):
        return text[closed.end() :].strip()
    return "" if opened else text.strip()


def parse_answer(text: str, model: type[Answer], cut_off: bool, redact: Callable[[str], str]) -> Answer:
    """Return the last valid object in the text, since drafts come first, or raise InvalidAnswer."""
    schema = schema_of(model).strict
    values = list(_json_values(text))
    if cut_off:
        # Keep only an answer that was complete before the cap. Anything else may be a draft.
        values = values[:1] if text.startswith(("{", "```")) else []
    problem = None
    for value, trim in product(reversed(values), (False, True)):
        if (fields := _unwrap(value, schema)) is None:
            continue
        try:
            return model.model_validate(_Coercer(schema, redact, trim).coerce(fields, schema))
        except ValidationError as error:
            first = error.errors()[0]
            problem = problem or f"{'.'.join(map(str, first['loc']))}: {first['msg']}".lstrip(": ")
    if cut_off:
        raise InvalidAnswer("cut off", "Keep the answer short, repeat nothing, and close the JSON.")
    if not text:
        raise InvalidAnswer("empty", "Do not leave the reply empty. Begin it with {.")
    if problem:
        raise InvalidAnswer(WRONG_FORM, f"Follow the schema. Avoid this error: {problem[:110]}")
    raise InvalidAnswer(
        NOT_JSON, "Reply with the filled-in JSON object alone. Escape quotation marks in strings."
    )


def strings_of(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Yield every string in an answer, with the name of its field."""
    if isinstance(value, BaseModel):
        value = value.model_dump(mode="json")
    if isinstance(value, dict):
        for key, part in value.items():
            yield from strings_of(part, key)
    elif isinstance(value, list):
        for part in value:
            yield from strings_of(part, name)
    elif isinstance(value, str):
        yield name, value


def _json_values(text: str) -> Iterator[object]:
    """Yield the outermost values only, so that a part of a broken answer is not taken for the whole."""
    position = 0
    while start := _JSON_START.search(text, position):
        rest = text[start.start() :].lstrip()
        try:
            value, left = _decode(rest)
        except (ValueError, RecursionError):
            if (position := text.find("```json", start.end())) < 0:
                return
        else:
            yield value
            position = max(start.end(), len(text) - left)


def _fields(pairs: list[tuple[str, object]]) -> Json:
    if any('"' in name for name, _ in pairs):
        raise ValueError("a repair has taken the rest of a sentence for a field's name")
    return dict(pairs)


_decoder = json.JSONDecoder(strict=False, object_pairs_hook=_fields)  # a string may hold a raw line break


def _decode(text: str) -> tuple[object, int]:
    """Return the first JSON value and the length of the text after it."""
    for _ in range(_MAX_REPAIRS):
        try:
            value, end = _decoder.raw_decode(text)
        except json.JSONDecodeError as error:
            text = _repair(text, error)
        else:
            return value, len(text) - end
    raise ValueError("too many faults")


def _repair(text: str, error: json.JSONDecodeError) -> str:
    at = error.pos
    before, after = text[:at].rstrip(), text[at:]
    if "escape" in error.msg:  # \' or the backslash of a formula
        slash = text.rindex("\\", 0, at + 1)
        return text[:slash] + ("" if text.startswith("'", slash + 1) else "\\\\") + text[slash + 1 :]
    if "trailing comma" in error.msg:
        return before + after[1:]
    if before.endswith(",") and after.startswith(("}", "]")):
        return before[:-1] + after
    # A quotation mark inside a string, taken for its end: the line goes on with more words.
    quote = len(before.removesuffix(",")) - 1
    same_line = "\n" not in text[quote:at]
    inside = after[:1] not in ("", '"', "{", "[", "}", "]", ":") or (
        after.startswith('"') and at == quote + 1
    )
    if text[quote] == '"' and same_line and inside:
        return f"{text[:quote]}\\{text[quote:]}"
    raise error


def _unwrap(value: object, schema: Json) -> Json | None:
    """Find the object that holds the schema's fields, inside any wrapper that the model added."""
    fields = {_plain(name) for name in schema["properties"]}
    for _ in range(3):
        if isinstance(value, dict) and fields & set(map(_plain, value)):
            return value
        if isinstance(value, list) and [p.get("type") for p in schema["properties"].values()] == ["array"]:
            return dict.fromkeys(schema["properties"], value)
        if isinstance(value, dict) and "properties" in value:
            value = value["properties"]  # the model filled in the schema itself
        elif isinstance(value, dict | list) and len(value) == 1:
            [value] = value.values() if isinstance(value, dict) else value
    return None


def _plain(name: object) -> str:
    return re.sub(r"[\s_-]", "", str(name)).casefold()


class _Coercer:
    """Converts a value to its schema's types where that is unambiguous."""

    def __init__(self, root: Json, redact: Callable[[str], str], trim: bool) -> None:
        self._definitions, self._redact = root.get("$defs", {}), redact
        self._trim = trim  # whether to drop what a list has beyond its limit

    def coerce(self, value: Any, schema: Json) -> Any:
        if "$ref" in schema:
            schema = self._definitions[schema["$ref"].removeprefix("#/$defs/")]
        options = [option for option in schema.get("anyOf", ()) if option.get("type") != "null"]
        if len(options) == 1 and value is not None:
            return self.coerce(value, options[0])
        kind = schema.get("type")
        if isinstance(value, dict) and "properties" in schema:
            return self._object(value, schema["properties"])
        if kind == "array":
            items = value if isinstance(value, list) else [value] if value else []
            coerced = [self.coerce(item, schema.get("items", {})) for item in items if item is not None]
            return coerced[: schema.get("maxItems")] if self._trim else coerced
        if kind == "string" and isinstance(value, list) and all(isinstance(part, str) for part in value):
            value = "\n\n".join(value)
        elif kind == "string" and type(value) in (int, float):
            value = str(value)
        if isinstance(value, str):
            value = _EATEN_COMMAND.sub(lambda found: _ESCAPES[found[0]], value)
            value = self._redact(_NOT_TEXT.sub("", value))
            with suppress(KeyError, StopIteration):
                return next(option for option in schema["enum"] if _plain(option) == _plain(value))
        return value

    def _object(self, value: Json, properties: Json) -> Json:
        given = {_plain(name): part for name, part in value.items()}
        coerced = {}
        for name, schema in properties.items():
            part = value.get(name, given.get(_plain(name)))
            # Any other null is left out, so that the field's default applies.
            if part is not None or (_plain(name) in given and ("anyOf" in schema or "items" in schema)):
                coerced[name] = self.coerce(part, schema)
        return coerced
