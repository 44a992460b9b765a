"""The body of a request, and how it changes when an endpoint rejects a part of it."""

import json
import re
from dataclasses import dataclass

from bookgist.models.endpoint import Endpoint
from bookgist.models.learned import EndpointProfile, JsonMode, Memory
from bookgist.models.prices import Tokens
from bookgist.models.prompt import Json
from bookgist.text import count_tokens

PLAINER: dict[JsonMode, JsonMode] = {"json_schema": "json_object", "json_object": "prompt"}
LEAST_THINKING, MOST_THINKING = 4096, 32768

# No other extra field is ever dropped: it may be what keeps a book out of a vendor's logs.
_DISPENSABLE = {
    "temperature": re.compile("temperature", re.I),
    "stream_options": re.compile("stream_options|include_usage", re.I),
    "reasoning_effort": re.compile("reasoning|think", re.I),
}
_CHAT_TEMPLATE_TOKENS = 512

_ABOUT_JSON = re.compile(r"response_?format|json.?(schema|object|mode)|structured.output|grammar", re.I)
_ABOUT_CAP = re.compile(r"max_?(completion_|output_?|new_)?tokens", re.I)
_ABOUT_SYSTEM = re.compile(
    r"system.{0,12}(role|message|prompt)|role.{0,40}system|developer instruction", re.I
)
_ONLY_STREAMS = re.compile(r"only supports? stream|non-?stream|stream.{0,12}must be (set to )?true", re.I)


@dataclass(frozen=True)
class Request:
    system: str
    user: str
    cap: int
    schema: Json | None
    learned: EndpointProfile  # as it stood when the request was made

    @property
    def tokens(self) -> int:
        """The prompt, by `count_tokens`."""
        return count_tokens(self.system) + count_tokens(self.user)

    @property
    def most_tokens(self) -> Tokens:
        """What no tokenizer can exceed, since no token is shorter than a byte."""
        sent = self.system + self.user + json.dumps(self.schema)
        return Tokens(len(sent.encode("utf-8", "replace")) + _CHAT_TEMPLATE_TOKENS, self.cap)

    def body(self, endpoint: Endpoint) -> Json:
        learned, config = self.learned, endpoint.config
        turns = {"system": self.system, "user": self.user}
        if not learned.system_role:
            turns = {"user": f"{self.system}\n\n{self.user}"}
        messages = [
            {"role": role, "content": text.encode("utf-8", "replace").decode()}
            for role, text in turns.items()
        ]
        body: Json = {"model": endpoint.model, "messages": messages, learned.cap_name: self.cap}
        if self.schema and learned.json_mode == "json_schema":
            declared = {"name": "answer", "strict": True, "schema": self.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": declared}
        elif self.schema and learned.json_mode == "json_object":
            body["response_format"] = {"type": "json_object"}
        if config.temperature is not None:
            body["temperature"] = config.temperature
        if config.stream or learned.must_stream:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return {
            key: value
            for key, value in (body | config.extra_body).items()
            if key not in learned.rejected_fields
        }


def adapt(memory: Memory, request: Request, body: Json, complaint: str) -> bool:
    """Learn what a rejection asks for; False if it names nothing that can change.

    Each change starts from the rejected request, so that many calls rejected at once take one step.
    """
    then = request.learned
    with memory.lock:
        now = memory.now
        if (
            "max_completion_tokens" in complaint
            and "max_tokens" in body
            and not _smaller_cap(request, complaint)
        ):
            thinking = max(now.thinking_tokens, LEAST_THINKING)  # only reasoning models insist on this name
            memory.learn(cap_name="max_completion_tokens", thinking_tokens=thinking)
        elif named := [
            field for field, about in _DISPENSABLE.items() if field in body and about.search(complaint)
        ]:
            memory.learn(rejected_fields=tuple(sorted({*now.rejected_fields, *named})))
        elif _ABOUT_CAP.search(complaint) and (cap := _smaller_cap(request, complaint)):
            memory.learn(largest_cap=min(cap, now.largest_cap or cap))
        elif "response_format" in body and _ABOUT_JSON.search(complaint):
            if now.json_mode != "prompt":
                memory.learn(json_mode=PLAINER[then.json_mode])
        elif then.system_role and _ABOUT_SYSTEM.search(complaint):
            memory.learn(system_role=False)
        elif "stream" not in body and _ONLY_STREAMS.search(complaint):
            memory.learn(must_stream=True)
        else:
            return False
    return True


def _smaller_cap(request: Request, complaint: str) -> int | None:
    """The limit in a complaint such as "the valid range of max_tokens is [1, 8192]"."""
    numbers = map(int, re.findall(r"(?<![\w.-])\d{3,7}\b", complaint))
    return max((number for number in numbers if 512 <= number < request.cap), default=None)
