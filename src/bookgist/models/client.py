"""Asks an endpoint one question until the answer is usable. No other layer retries a call."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Generic

from pydantic import JsonValue

from bookgist.engine import Halt, Tab
from bookgist.errors import Stopped
from bookgist.models.answers import (
    NOT_JSON,
    WRONG_FORM,
    InvalidAnswer,
    parse_answer,
    strings_of,
    without_thinking,
)
from bookgist.models.caller import Caller
from bookgist.models.endpoint import SHORTEST_REAL_KEY, Endpoint
from bookgist.models.language import in_wrong_language
from bookgist.models.limiter import JobQuota, Slot
from bookgist.models.profile import EndpointProfile, JsonMode, ProfileStore
from bookgist.models.prompt import prompt_tokens, schema_of, system_message
from bookgist.models.question import Answer, Model, Question, Recited, Refused, TooLong, Unusable
from bookgist.models.refusal import is_plain_refusal, is_refusal
from bookgist.models.replies import ChatReply, Fault
from bookgist.models.request import LEAST_THINKING, MOST_THINKING, SIMPLER_JSON_MODE, ChatRequest, adapt
from bookgist.models.retry import TRANSIENT, Backoff, quoted, stop_for, wait_reason
from bookgist.models.truncation import TruncationGuard
from bookgist.models.window import Window
from bookgist.text import count_tokens

_MAX_FLAWS, _MAX_OF_ONE_FLAW, _MAX_REFUSALS = 4, 3, 2
_REFUSAL = "refusals"
_REFUSAL_ADVICE = "The text is from a book that the user is reading. Do the task, without an apology."
# The run stops after this many paid questions in a row get no usable answer. A model that has
# answered before is allowed more, since one part of the book may be the cause.
_MAX_FAILURES, _MAX_FAILURES_ONCE_WORKING = 8, 24


def connect(
    endpoint: Endpoint,
    *,
    halt: Halt,
    learned: EndpointProfile,
    on_learn: Callable[[EndpointProfile], None],
    on_wait: Callable[[str | None], None],
    concurrency: int | None,
    context_window: int | None,
) -> Model:
    """Return a client that starts from the `learned` profile. It makes no request until one is needed."""
    profiles = ProfileStore(learned, on_learn, halt)
    window = Window(endpoint, profiles, halt, context_window or endpoint.config.context_window)
    return _ModelClient(endpoint, profiles, window, JobQuota(concurrency, halt, on_wait))


@dataclass
class _Attempts(Generic[Answer]):
    """What one question's attempts have shown so far."""

    question: Question[Answer]
    tab: Tab
    backoff: Backoff = field(default_factory=Backoff)
    flaws: Counter[str] = field(default_factory=Counter)
    advice: str = ""
    counted: int | None = None  # the prompt's length by the endpoint's count
    json_mode: JsonMode | None = None  # a simpler mode, being tried after an unexplained rejection
    endpoint_works: bool = False  # a trivial call succeeded where this question kept failing
    wait: tuple[float, str] | None = None


class _ModelClient:
    def __init__(self, endpoint: Endpoint, profiles: ProfileStore, window: Window, quota: JobQuota) -> None:
        self._endpoint, self._profiles, self._window, self._quota = endpoint, profiles, window, quota
        self._caller = Caller(endpoint, profiles, window, quota)
        self._guard = TruncationGuard(window, quota.halt)
        self._failures = 0

    @property
    def identity(self) -> Mapping[str, JsonValue]:
        return self._endpoint.identity

    @property
    def window(self) -> int | None:
        return self._window.size

    def room(self, question: Question[Answer]) -> int | None:
        return self._window.room(question)

    def ask(self, question: Question[Answer], tab: Tab) -> Answer:
        self._quota.halt.check()
        try:
            if self._endpoint.lacks_key:
                raise stop_for(self._endpoint, ChatReply(Fault.KEY))
            self._window.survey()
            return self._retry(_Attempts(question, tab))
        except Stopped as stopped:
            self._quota.halt.request(stopped)
            raise

    def _retry(self, attempts: _Attempts[Answer]) -> Answer:
        weight, first = prompt_tokens(attempts.question) + self._cap(attempts), attempts.question.urgent
        attempts.tab.held.close()  # The slot of an earlier answer, which the step could not use.
        while True:
            self._check_fit(attempts.question)
            with ExitStack() as turn:
                slot = turn.enter_context(self._caller.slot(weight, first=first))
                if (answer := self._attempt(attempts, slot)) is not None:
                    self._failures = 0
                    self._quota.usable_answers += 1
                    self._profiles.update(has_answered=True)
                    # A call is in flight until its answer is saved, or a crash could lose any number of them.
                    attempts.tab.held.push(turn.pop_all())
                    return answer
            if attempts.wait:
                self._quota.sleep(*attempts.wait)
            attempts.wait, first = None, True  # it has waited once already

    def _attempt(self, attempts: _Attempts[Answer], slot: Slot) -> Answer | None:
        """Make one attempt. It holds the slot throughout, so the next call uses what this one learned."""
        send = partial(self._caller.send, slot=slot, tab=attempts.tab)
        request = self._trivial_request()
        if (reply := self._guard.load_model(send, request)) is None:
            slot.reply = None  # the time a model takes to load says nothing of its speed
            self._check_fit(attempts.question)
            request = self._request(attempts)
            reply = send(request, timeouts=attempts.backoff.faults[Fault.TIMEOUT])
        if reply.fault is None:
            self._window.server_is_up()
            reply = self._guard.check(send, request, reply)
        if reply.fault:
            self._handle(attempts, slot, request, reply)
            return None
        if attempts.json_mode:
            self._profiles.update(json_mode=attempts.json_mode)
        return self._read(attempts, request, reply)

    def _check_fit(self, question: Question[Answer]) -> None:
        room = self.room(question)
        if room is not None and count_tokens(question.material) > room:
            raise TooLong(f"It does not fit the model's window of {self.window:,} tokens.")

    def _cap(self, attempts: _Attempts[Answer]) -> int:
        """Return the output cap. It is kept low, since it counts against rates and the budget."""
        profile = self._profiles.current
        cap = int(2 * attempts.question.answer_tokens * profile.token_ratio) + 256
        cap = cap * (2 if attempts.flaws["cut off"] else 1) + profile.thinking_tokens
        return min(cap, profile.largest_cap or cap)

    def _request(self, attempts: _Attempts[Answer]) -> ChatRequest:
        question, profile = attempts.question, self._profiles.current
        if attempts.json_mode:
            profile = profile.model_copy(update={"json_mode": attempts.json_mode})
        seen = (
            self._endpoint.sees_schema and profile.json_mode == "json_schema" and not profile.ignores_schema
        )
        system = "\n\n".join(filter(None, [system_message(question, with_schema=not seen), attempts.advice]))
        tokens = prompt_tokens(question) + count_tokens(attempts.advice)
        left = self._window.left_after(tokens, attempts.counted)
        cap = max(1, int(min(self._cap(attempts), left)))
        schema = schema_of(question.schema).strict
        return ChatRequest(system, question.material, cap, schema, profile, question.answer_tokens)

    def _trivial_request(self) -> ChatRequest:
        return ChatRequest("Reply with one word.", "Hello.", 16, None, self._profiles.current)

    def _read(self, attempts: _Attempts[Answer], request: ChatRequest, reply: ChatReply) -> Answer | None:
        question, text = attempts.question, without_thinking(reply.text)
        thought = reply.reasoned or text != reply.text.strip()
        if reply.cut_off and (thought or not text):
            self._allow_thinking(2 * request.profile.thinking_tokens)
        elif thought:
            self._allow_thinking(LEAST_THINKING)
        redact = partial(self._endpoint.redact, shortest=SHORTEST_REAL_KEY)
        try:
            if is_plain_refusal(text) and "{" not in text:
                raise InvalidAnswer(_REFUSAL, _REFUSAL_ADVICE)
            answer = parse_answer(text, question.schema, reply.cut_off, redact)
            _check_content(answer, question)
        except InvalidAnswer as invalid:
            self._note_flaw(attempts, request, reply, invalid)
            return None
        return answer

    def _note_flaw(
        self, attempts: _Attempts[Answer], request: ChatRequest, reply: ChatReply, invalid: InvalidAnswer
    ) -> None:
        """Change the next try, so that it does not fail the same way, or raise if there is to be none."""
        attempts.flaws[invalid.flaw] += 1
        if invalid.flaw in (WRONG_FORM, NOT_JSON):
            self._profiles.update(ignores_schema=True)
        attempts.advice = f"This is try {attempts.flaws.total() + 1}. {invalid.advice}"
        if reply.tokens and reply.tokens.input > request.tokens / 4:  # anything less is a made-up figure
            attempts.counted = reply.tokens.input
        cramped = self._window.left_after(request.tokens, attempts.counted) < attempts.question.answer_tokens
        if reply.cut_off and cramped and self._window.underestimated(request, attempts.counted):
            self._window.overflowed(request, self.window, attempts.counted)
        elif attempts.flaws[_REFUSAL] >= _MAX_REFUSALS:
            self._count_failure(attempts, "it declines to answer")
            raise Refused("The model declined it.")
        elif attempts.flaws.total() >= _MAX_FLAWS or attempts.flaws[invalid.flaw] >= _MAX_OF_ONE_FLAW:
            self._count_failure(attempts, f"its answers are {invalid.flaw}")
            raise Unusable(f"The model's answers were {' or '.join(attempts.flaws)}.")

    def _allow_thinking(self, tokens: int) -> None:
        with self._profiles.lock:
            allowed = max(self._profiles.current.thinking_tokens, LEAST_THINKING, tokens)
            self._profiles.update(thinking_tokens=min(MOST_THINKING, allowed))

    def _handle(
        self, attempts: _Attempts[Answer], slot: Slot, request: ChatRequest, reply: ChatReply
    ) -> None:
        """Prepare the next attempt, or raise if there is to be none."""
        if reply.fault in (Fault.REJECTED, Fault.BROKEN) and adapt(
            self._profiles, request, request.body(self._endpoint), reply.text
        ):
            attempts.json_mode = None
        elif reply.fault is Fault.TOO_LONG:
            attempts.counted = None
            self._window.overflowed(request, reply.window, reply.prompt_tokens)
        elif reply.is_recitation:
            raise Recited(f"The endpoint would not repeat the book ({quoted(self._endpoint, reply)}).")
        elif reply.fault is Fault.REFUSED:
            if reply.tokens:
                self._count_failure(attempts, "it declines to answer")
            raise Refused(f"The endpoint declined it ({quoted(self._endpoint, reply)}).")
        elif (
            reply.fault is Fault.REJECTED
            and request.schema
            and request.profile.json_mode in SIMPLER_JSON_MODE
        ):
            attempts.json_mode = SIMPLER_JSON_MODE[request.profile.json_mode]
        elif reply.fault in TRANSIENT and (
            delay := attempts.backoff.delay(reply, self._caller.last_answer, self._caller.reached)
        ):
            attempts.wait = delay, wait_reason(reply)
        elif reply.may_be_too_long and request.schema:  # Waiting has not helped, so the prompt is the cause.
            self._window.overflowed(request, self.window, None)
        elif reply.fault in (Fault.REJECTED, Fault.BROKEN, Fault.TIMEOUT) and request.schema:
            self._isolate_failure(attempts, slot, reply)
        else:
            raise stop_for(self._endpoint, reply)

    def _isolate_failure(self, attempts: _Attempts[Answer], slot: Slot, reply: ChatReply) -> None:
        """Find out whether the endpoint or this passage is failing, by sending a trivial request."""
        if attempts.endpoint_works:
            said = quoted(self._endpoint, reply)
            self._count_failure(attempts, said)
            raise Unusable(f"The endpoint fails on it ({said}).")
        if self._caller.send(self._trivial_request(), slot, attempts.tab).fault:
            raise stop_for(self._endpoint, reply)
        attempts.endpoint_works = True

    def _count_failure(self, attempts: _Attempts[Answer], why: str) -> None:
        if attempts.tab.tried_before:  # this is a known gap, and counting it again would stop later runs
            return
        with self._profiles.lock:
            self._failures += 1
            if self._failures >= (
                _MAX_FAILURES_ONCE_WORKING if self._profiles.current.has_answered else _MAX_FAILURES
            ):
                raise Stopped(
                    f"{self._endpoint.model} gave nothing usable for {self._failures} questions in a row "
                    f"({why}). Try another model, or run `bookgist doctor`.",
                    "endpoint",
                )


def _check_content(answer: Answer, question: Question[Answer]) -> None:
    """Raise InvalidAnswer if an answer that fits the schema still cannot be used."""
    written = sum(count_tokens(text) for _, text in strings_of(answer))
    if written > 4 * question.answer_tokens + 1500:  # more than even a doubled cap allows
        raise InvalidAnswer("far too long", "Keep to the length that is asked for, and repeat nothing.")
    if is_refusal(answer, question):
        raise InvalidAnswer(_REFUSAL, _REFUSAL_ADVICE)
    if in_wrong_language(answer, question):
        advice = f"Write the answer in the language with the tag {question.language}, and no other."
        raise InvalidAnswer("in the wrong language", advice)
