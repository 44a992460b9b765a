"""The context window: asking the server for it, learning it from failures, and what fits in it."""

import math
import threading
from typing import NamedTuple

from bookgist.engine import Halt
from bookgist.errors import Stopped
from bookgist.models.endpoint import Endpoint
from bookgist.models.profile import EndpointProfile, ProfileStore
from bookgist.models.prompt import Json, system_message
from bookgist.models.question import Answer, Question
from bookgist.models.replies import as_object
from bookgist.models.request import ChatRequest
from bookgist.text import count_tokens

_TEMPLATE_TOKENS = 32  # the markers around each message
_ADVICE_TOKENS = 40  # what a retry adds to the instructions
SMALLEST_WINDOW = 256
_LARGEST_RATIO = 8.0


class Survey(NamedTuple):
    complete: bool = False
    window: int | None = None
    truncates: bool = False  # Ollama and LM Studio may answer a prompt that does not fit, with no error
    personal: bool = False  # Ollama, LM Studio and llama.cpp serve a few calls, and queue the rest


def room_in(window: int, question: Question[Answer], profile: EndpointProfile) -> int:
    """How many tokens of material fit in the window beside the instructions, the schema and the answer."""
    taken = count_tokens(system_message(question)) + _ADVICE_TOKENS + question.answer_tokens
    return max(0, int((window - _TEMPLATE_TOKENS) / profile.token_ratio) - taken)


class Window:
    """`size` and `room` change only when the endpoint shows them wrong, so a resumed run asks the same."""

    def __init__(self, endpoint: Endpoint, profiles: ProfileStore, halt: Halt, chosen: int | None) -> None:
        self._endpoint, self._profiles, self._halt, self._chosen = endpoint, profiles, halt, chosen
        self._lock = threading.Lock()
        self._survey: Survey | None = None
        self._asked_twice = False

    @property
    def size(self) -> int | None:
        if not self._chosen and not self._profiles.current.surveyed:
            self.survey()
        return self._chosen or self._profiles.current.window

    def room(self, question: Question[Answer]) -> int | None:
        if (size := self.size) is None:
            return None
        return room_in(size, question, self._profiles.current)

    def left_after(self, prompt: int, counted: int | None) -> float:
        """Tokens left for the answer. `counted` is the endpoint's figure for an earlier try."""
        if counted:
            used = counted + _ADVICE_TOKENS * self._profiles.current.token_ratio
        else:
            used = _TEMPLATE_TOKENS + prompt * self._profiles.current.token_ratio
        return (self.size or math.inf) - math.ceil(used)

    def survey(self, *, again: bool = False) -> Survey:
        """Ask the server, once in every run that makes a call: it may have been restarted smaller."""
        with self._lock:
            if self._survey is None or again:
                self._survey = _survey(self._endpoint, self._halt)
                if self._survey.window:
                    self._shrink(self._survey.window)
                if self._survey.complete:
                    self._profiles.update(surveyed=True)
            return self._survey

    def server_is_up(self) -> None:
        """Repeat an incomplete survey once, since the server may have been starting the first time."""
        if not self.survey().complete and not self._asked_twice:
            self._asked_twice = True
            self.survey(again=True)
            self._profiles.update(surveyed=True)

    def underestimated(self, request: ChatRequest, counted: int | None) -> bool:
        return counted is not None and counted > _expected(request)

    def overflowed(self, request: ChatRequest, stated: int | None, counted: int | None) -> None:
        """Shrink the window or raise the token ratio, so that this request is not sent again unchanged."""
        with self._profiles.lock:
            ratio, expected = request.profile.token_ratio, _expected(request)
            if stated:
                self._shrink(stated)
            size = self._chosen or self._profiles.current.window
            if counted and counted > expected:
                # Raise it gradually: this may be one dense table, and the ratio applies to the whole book.
                ratio = min(1.1 * counted / request.tokens, 1.5 * ratio)
            elif size and expected + request.cap > size + 1:
                return  # sent before the window was known to be this small
            elif stated:
                ratio *= 1.25
            if not stated:
                self._shrink(int(0.75 * (expected + request.cap)))
            if ratio > _LARGEST_RATIO:
                raise self._nothing_fits()
            self._profiles.update(
                token_ratio=max(self._profiles.current.token_ratio, math.ceil(20 * ratio - 1e-9) / 20)
            )

    def _shrink(self, size: int) -> None:
        if size < SMALLEST_WINDOW:
            raise self._nothing_fits()
        with self._profiles.lock:
            self._profiles.update(window=min(size, self._profiles.current.window or size))
            if self._chosen:
                self._chosen = min(size, self._chosen)

    def _nothing_fits(self) -> Stopped:
        return Stopped(
            f"{self._endpoint.name} finds even short prompts too long. Give it a larger window.", "endpoint"
        )


def _expected(request: ChatRequest) -> float:
    """The most tokens that the prompt was thought to take."""
    return _TEMPLATE_TOKENS + request.tokens * request.profile.token_ratio


def _survey(endpoint: Endpoint, halt: Halt) -> Survey:
    from bookgist.models import http

    if endpoint.lacks_key:
        return Survey()
    root = endpoint.path.removesuffix("/v1")
    pages = http.get(endpoint, [f"{endpoint.path}/models", f"{root}/api/ps", f"{root}/api/v1/models"], halt)
    listing, ollama, lm_studio = (page or {} for page in pages)
    sizes = [entry.get("context_length") for entry in _entries(ollama, "models", endpoint.model)]
    for entry in (in_lm_studio := _entries(lm_studio, "models", endpoint.model)):
        sizes.append(as_object(as_object(entry.get("loaded_instances")).get("config")).get("context_length"))
    for entry in _entries(listing, "data", endpoint.model):  # vLLM, OpenRouter, Groq
        sizes += [entry.get(name) for name in ("max_model_len", "context_length", "context_window")]
    models = listing.get("data")
    alone = models if isinstance(models, list) and len(models) == 1 else []  # llama.cpp then ignores the name
    served = alone or _entries(listing, "data", endpoint.model)
    llama_cpp = [meta for entry in served if "n_ctx_train" in (meta := _meta(entry)) or "n_ctx" in meta]
    sizes += [meta.get("n_ctx") for meta in llama_cpp]
    window = min((size for size in sizes if isinstance(size, int) and size > 0), default=None)
    personal = "models" in ollama or "models" in lm_studio or bool(llama_cpp)
    return Survey(None not in pages, window, "models" in ollama or bool(in_lm_studio), personal)


def _meta(entry: object) -> Json:
    return as_object(as_object(entry).get("meta"))


def _entries(page: Json, key: str, model: str) -> list[Json]:
    names = (model.lower(), f"{model.lower()}:latest")
    entries = map(as_object, page[key]) if isinstance(page.get(key), list) else ()
    return [e for e in entries if any(str(e.get(field)).lower() in names for field in ("id", "name", "key"))]
