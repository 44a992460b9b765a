"""The body of a request, and how it changes when an endpoint rejects a part of it."""

import json
import re
from dataclasses import dataclass

from bookgist.models.endpoint import Endpoint
from bookgist.models.prices import Tokens
from bookgist.models.profile import EndpointProfile, JsonMode, ProfileStore
from bookgist.models.prompt import Json
from bookgist.text import count_tokens

SIMPLER_JSON_MODE: dict[JsonMode, JsonMode] = {"json_schema": "json_object", "json_object": "prompt"}
LEAST_THINKING, MOST_THINKING = 4096, 32768

# No other extra field is ever dropped: it may be what keeps a book out of a vendor's logs.
_OPTIONAL_FIELDS = {
    "temperature": re.compile("temperature", re.I),
    "stream_options": re.compile("stream_options|include_usage", re.I),
    "reasoning_effort": re.compile("reasoning|think", re.I),
    "thinking": re.compile("thinking", re.I),  # Anthropic's larger models cannot turn it off
    "enable_thinking": re.compile("enable_thinking", re.I),  # nor can some of Qwen's
}
_CHAT_TEMPLATE_TOKENS = 512

_ABOUT_JSON = re.compile(r"response_?format|json.?(schema|object|mode)|structured.output|grammar", re.I)
_ABOUT_CAP = re.compile(r"max_?(completion_|output_?|new_)?tokens|output tokens per minute", re.I)
_ABOUT_SYSTEM = re.compile(
    r"system.{0,12}(role|message|prompt)|role.{0,40}system|developer instruction", re.I
)
_ONLY_STREAMS = re.compile(r"only supports? stream|non-?stream|stream.{0,12}must be (set to )?true", re.I)


@dataclass(frozen=True)
class ChatRequest:
    system: str
    user: str
    cap: int
    schema: Json | None
    profile: EndpointProfile  # as it stood when the request was made
    answer_tokens: int = 0  # the size of a full answer

    @property
    def tokens(self) -> int:
        """The length of the prompt, by `count_tokens`."""
        return count_tokens(self.system) + count_tokens(self.user)

    @property
    def most_tokens(self) -> Tokens:
        """An upper bound on the call's tokens, since no token is shorter than a byte."""
        sent = self.system + self.user + json.dumps(self.schema)
        return Tokens(len(sent.encode("utf-8", "replace")) + _CHAT_TEMPLATE_TOKENS, self.cap)

    @property
    def likely_tokens(self) -> Tokens:
        """What a call usually takes: most of a full answer, and a little of the room to think."""
        ratio, most = self.profile.token_ratio, self.most_tokens
        output = 0.75 * self.answer_tokens * ratio + self.profile.thinking_tokens / 4
        return Tokens(min(most.input, round(self.tokens * ratio)), min(most.output, round(output)))

    def body(self, endpoint: Endpoint) -> Json:
        profile, config = self.profile, endpoint.config
        turns = {"system": self.system, "user": self.user}
        if not profile.system_role:
            turns = {"user": f"{self.system}\n\n{self.user}"}
        messages = [
            {"role": role, "content": text.encode("utf-8", "replace").decode()}
            for role, text in turns.items()
        ]
        body: Json = {"model": endpoint.model, "messages": messages, profile.cap_name: self.cap}
        if self.schema and profile.json_mode == "json_schema":
            declared = {"name": "answer", "strict": True, "schema": self.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": declared}
        elif self.schema and profile.json_mode == "json_object":
            body["response_format"] = {"type": "json_object"}
        if config.temperature is not None:
            body["temperature"] = config.temperature
        if config.stream or profile.must_stream:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return {
            key: value
            for key, value in (body | config.extra_body).items()
            if key not in profile.rejected_fields
        }


def adapt(profiles: ProfileStore, request: ChatRequest, body: Json, error: str) -> bool:
    """Update the profile as a rejection asks. Return False if it names nothing that can change.

    Each change starts from the rejected request, so that many calls rejected at once take one step.
    """
    then = request.profile
    with profiles.lock:
        now = profiles.current
        if "max_completion_tokens" in error and "max_tokens" in body and not _smaller_cap(request, error):
            thinking = max(now.thinking_tokens, LEAST_THINKING)  # only reasoning models insist on this name
            profiles.update(cap_name="max_completion_tokens", thinking_tokens=thinking)
        elif named := [
            field for field, about in _OPTIONAL_FIELDS.items() if field in body and about.search(error)
        ]:
            profiles.update(rejected_fields=tuple(sorted({*now.rejected_fields, *named})))
        elif _ABOUT_CAP.search(error) and (cap := _smaller_cap(request, error)):
            profiles.update(largest_cap=min(cap, now.largest_cap or cap))
        elif "response_format" in body and _ABOUT_JSON.search(error):
            if now.json_mode != "prompt":
                profiles.update(json_mode=SIMPLER_JSON_MODE[then.json_mode])
        elif then.system_role and _ABOUT_SYSTEM.search(error):
            profiles.update(system_role=False)
        elif "stream" not in body and _ONLY_STREAMS.search(error):
            profiles.update(must_stream=True)
        else:
            return False
    return True


def _smaller_cap(request: ChatRequest, error: str) -> int | None:
    """Return the limit stated in an error such as "the valid range of max_tokens is [1, 8192]"."""
    numbers = map(int, re.findall(r"(?<![\w.-])\d{3,7}\b", error))
    return max((number for number in numbers if 512 <= number < request.cap), default=None)
