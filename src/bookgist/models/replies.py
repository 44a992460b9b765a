"""Classifies an HTTP response. The status is not enough: bodies vary, and a 200 may hold an error."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from bookgist.models.prices import Tokens
from bookgist.models.prompt import Json


class Fault(Enum):
    # Wait.
    RATE = auto()
    OVERLOADED = auto()
    LOADING = auto()
    BROKEN = auto()
    TIMEOUT = auto()
    UNREACHABLE = auto()
    # Stop.
    KEY = auto()
    QUOTA = auto()
    NOT_FOUND = auto()
    # Shrink, change a parameter, or give up this passage.
    TOO_LONG = auto()
    REJECTED = auto()
    REFUSED = auto()


@dataclass(frozen=True)
class ChatReply:
    fault: Fault | None = None
    text: str = ""  # the model's words, or with a fault the endpoint's
    cut_off: bool = False
    reasoned: bool = False
    tokens: Tokens | None = None
    lost: bool = False  # the endpoint may have done the work, and charged for it
    retry_after: float | None = None
    window: int | None = None  # as stated with TOO_LONG
    prompt_tokens: int | None = None  # likewise
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    seconds: float = 0

    @property
    def is_recitation(self) -> bool:
        """Whether a vendor's filter stopped the model for repeating a published text."""
        return self.fault is Fault.REFUSED and bool(_RECITATION.search(self.text))

    @property
    def needs_workspace(self) -> bool:
        """Whether the key is one for a whole organisation, which Anthropic takes only with a workspace."""
        return self.fault is Fault.KEY and _WORKSPACE_HEADER in self.text

    @property
    def may_be_too_long(self) -> bool:
        """Whether an overload is reported in words that can also mean a prompt that does not fit."""
        return self.fault is Fault.OVERLOADED and _CONTEXT_FULL in self.text


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.I)


_QUOTA = _any_of(
    r"insufficient[_ ](quota|balance|credits?|funds)",
    r"credit[_ ]balance|spend[_ ]limit|usage[_ ]limit|billing_hard_limit|arrearage|budget.{0,12}exceeded",
)
_THROTTLED = "error-code#token-limit"  # only this link tells Qwen's tokens a minute from a spent quota
_CAP_SPENT = "Could not finish the message because max_tokens"  # OpenAI, when thinking has used the cap up
# llama.cpp says this when calls fill the cache that they share, and LM Studio when one prompt is too long.
_CONTEXT_FULL = "Context size has been exceeded"
_WORKSPACE_HEADER = "anthropic-workspace-id"
# These fields of an error repeat the model's words or the book's, which may say anything.
_ECHOES = ("failed_generation", "flagged_input", "input")
_DAILY = _any_of(r"per.?day")
# Gemini asks for a wait of some seconds even when the quota is a day's, or is zero.
_DAILY_QUOTA = _any_of(r"quotaId\W+(\w*PerDay[\w-]*)(?:(?:(?!quotaId).)*?quotaValue\W+(\d+))?")
_NO_QUOTA = _any_of(r"quota exceeded for metric: \S+ limit: 0\b")
_RECITATION = _any_of(r"recitation", r"output blocked by content filtering")  # Gemini's and Anthropic's
_KEY = _any_of(r"(invalid|incorrect|valid|missing)[_ ]api.?key|api.?key.{0,12}(invalid|not valid|expired)")
_FILTER = _any_of(
    r"content[_ ]?(filter|policy|management)|ResponsibleAI|data_?inspection_?failed",
    r"moderation|flagged|prohibited_content|content exists risk",
)
_TOO_LONG = _any_of(
    r"context[_ ](length|size|window)|max_model_len|maximum model length|range of input length",
    r"(prompt|input) is too long|input token count.{0,40}exceeds|request too large|n_keep",
)
_WINDOW = _any_of(
    r"n_ctx\"?:? \(?(\d+)",
    r"context (?:length|size|window) (?:is |of |\()(?:only )?(\d+)",
    r"input length should be \[1, ?(\d+)",
    r"> (\d+) maximum|tokens allowed \(?(\d+)|model length of (\d+)",
    r"\(I?TPM\): limit (\d+)",  # a request larger than a minute's tokens never gets through
)
_PROMPT_TOKENS = _any_of(
    r"\"n_prompt_tokens\": (\d+)|resulted in (\d+) tokens|(\d+) in the messages",
    r"(\d+) input tokens|too long: (\d+) tokens|n_keep:? \(?(\d+)",
)
_WAIT = _any_of(r"(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|h|m|s))+)")
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def read_reply(status: int, headers: Mapping[str, str], text: str) -> ChatReply:
    if status == 400 and _CAP_SPENT in text:
        return ChatReply(cut_off=True, reasoned=True, headers=headers)
    if status >= 300:
        return _failure(status, headers, parse_json(text) or text)
    streamed = re.match(r"\s*(data:|event:|:)", text)
    body = _join_stream(text) if streamed else as_object(parse_json(text))
    choice, usage = as_object(body.get("choices")), as_object(body.get("usage"))
    tokens = _tokens(usage)
    message, finish = as_object(choice.get("message")), str(choice.get("finish_reason")).lower()
    content = _words(message.get("content"))
    if error := body.get("error") or choice.get("error"):
        code = _count(as_object(error).get("code"))
        failure = _failure(code if 400 <= code < 600 else 500, headers, error)
        return replace(failure, tokens=tokens, lost=bool(content))
    if finish.startswith(("content_filter", "refusal")):
        return ChatReply(Fault.REFUSED, f"finish reason {finish}", tokens=tokens, lost=True, headers=headers)
    if refusal := _words(message.get("refusal")):
        return ChatReply(Fault.REFUSED, refusal, tokens=tokens, lost=True, headers=headers)
    if text.lstrip().startswith("<"):
        return ChatReply(Fault.BROKEN, "a web page came instead of an answer")
    if not choice or finish in ("error", "insufficient_system_resource"):
        return ChatReply(Fault.BROKEN, "the reply was incomplete", tokens=tokens, lost=True)
    hidden = as_object(usage.get("completion_tokens_details")).get("reasoning_tokens")
    only_in_total = (
        tokens and "completion_tokens" in usage and tokens.output > _count(usage["completion_tokens"])
    )
    reasoned = bool(hidden or only_in_total or message.get("reasoning") or message.get("reasoning_content"))
    return ChatReply(None, content, finish in ("length", "max_tokens"), reasoned, tokens, headers=headers)


def _failure(status: int, headers: Mapping[str, str], body: object) -> ChatReply:
    body = json.loads(json.dumps(body), object_hook=_without_echoes)
    error = as_object(body).get("error") or body
    details, whole = as_object(error), json.dumps(body, ensure_ascii=False)
    said = str(details.get("message") or details.get("detail") or error)
    if said.lstrip().startswith("<"):
        said = whole = ""  # a proxy's page, whose words say nothing about this request
    # OpenRouter puts its provider's complaint in `metadata`; OpenAI names a parameter in `param`.
    for extra in (as_object(details.get("metadata")).get("raw"), details.get("param")):
        if extra and str(extra) not in said:
            said += f" ({extra})"
    if status == 429 and (daily := _DAILY_QUOTA.search(whole)):
        limit = f"{daily[2]} a day" if daily[2] else "a daily one"
        return ChatReply(Fault.QUOTA, f"HTTP 429: the limit is {limit}, {daily[1]}", headers=headers)
    wait = _retry_after(headers, said)
    return ChatReply(
        _classify(status, whole, wait),
        f"HTTP {status}: {said}" if said else f"HTTP {status}",
        retry_after=wait,
        window=_number(_WINDOW, whole),
        prompt_tokens=_number(_PROMPT_TOKENS, whole),
        headers=headers,
    )


def _without_echoes(fields: Json) -> Json:
    """A gateway passes on its provider's error as a string of JSON, so that is cleaned too."""
    for name, value in fields.items():
        if name in _ECHOES:
            fields[name] = ""
        elif isinstance(value, str) and value.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                fields[name] = json.dumps(json.loads(value, object_hook=_without_echoes), ensure_ascii=False)
    return fields


def _classify(status: int, body: str, wait: float | None) -> Fault:
    if status == 402:
        return Fault.QUOTA if wait is None else Fault.RATE
    if status == 429 and _THROTTLED in body:
        return Fault.RATE
    if (
        _QUOTA.search(body)
        or _NO_QUOTA.search(body)
        or (status == 429 and wait is None and _DAILY.search(body))
    ):
        return Fault.QUOTA
    if status == 401 or _KEY.search(body) or (status == 400 and _WORKSPACE_HEADER in body):
        return Fault.KEY
    if status == 429 and "request too large" not in body.lower():
        return Fault.RATE
    if "output tokens per minute" in body:
        return Fault.REJECTED  # Groq takes no cap that is larger than a minute's output.
    if (_FILTER.search(body) and status < 500) or _RECITATION.search(body):
        return Fault.REFUSED
    if _CONTEXT_FULL in body:
        return Fault.OVERLOADED
    if status == 413 or _TOO_LONG.search(body):
        return Fault.TOO_LONG
    if status in (503, 529):
        return Fault.LOADING if "loading" in body.lower() else Fault.OVERLOADED
    if status == 403:
        return Fault.KEY
    if status < 400 or status in (404, 405, 410):
        return Fault.NOT_FOUND
    return Fault.BROKEN if status >= 500 or status in (408, 409, 425) else Fault.REJECTED


def _join_stream(text: str) -> Json:
    """Join a stream's events into the body of an ordinary response."""
    body: Json = {}
    choice: Json = {}
    parts: dict[str, list[str]] = {"content": [], "refusal": [], "reasoning": [], "reasoning_content": []}
    events = [line[5:].strip() for line in re.split(r"[\r\n]+", text) if line.startswith("data:")]
    for event in (as_object(parse_json(data)) for data in events):
        body |= {key: event[key] for key in ("usage", "error") if event.get(key)}
        step = as_object(event.get("choices"))
        choice |= {key: step[key] for key in ("finish_reason", "error") if step.get(key)}
        for key, pieces in parts.items():
            pieces.append(_words(as_object(step.get("delta")).get(key)))
    if not choice and "[DONE]" not in events:
        choice["finish_reason"] = "error"
    return body | {"choices": [choice | {"message": {key: "".join(pieces) for key, pieces in parts.items()}}]}


def _tokens(usage: Json) -> Tokens | None:
    sent, details = _count(usage.get("prompt_tokens")), as_object(usage.get("prompt_tokens_details"))
    # Gemini counts its thinking only in the total.
    made = max(_count(usage.get("completion_tokens")), _count(usage.get("total_tokens")) - sent)
    read = min(sent, _count(details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")))
    written = min(sent - read, _count(details.get("cache_write_tokens")))
    return Tokens(sent, made, read, written) if sent or made else None


def _retry_after(headers: Mapping[str, str], said: str) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if 0 <= (seconds := float(headers[name]) * unit) < math.inf:
                return seconds
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return duration(found[1]) if (found := _WAIT.search(said)) else None


def duration(text: str) -> float:
    """Parse a duration such as "6m0s" or "12ms" into seconds."""
    return sum(float(n) * _UNITS[unit] for n, unit in re.findall(r"(\d+(?:\.\d+)?) ?(ms|h|m|s)", text))


def parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def as_object(value: object) -> Json:
    """Return the object, or the first in a list. Anything else gives an empty object."""
    if isinstance(value, list) and value:
        value = value[0]
    return value if isinstance(value, dict) else {}


def _words(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_words(as_object(part).get("text")) for part in content)
    return content if isinstance(content, str) else ""


def _count(value: object) -> int:
    return int(found[1]) if (found := re.fullmatch(r"(\d{1,9})(\.0)?", str(value))) else 0


def _number(pattern: re.Pattern[str], text: str) -> int | None:
    found = pattern.search(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
    return (_count(found[found.lastindex or 0]) or None) if found else None
