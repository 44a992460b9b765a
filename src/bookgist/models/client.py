"""The only retry layer: one question, put to an endpoint until there is a usable answer."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Generic

from pydantic import JsonValue

from bookgist.engine import Halt, Tab
from bookgist.errors import Stopped
from bookgist.models.answers import Flawed, parse_answer, without_thinking
from bookgist.models.caller import Caller
from bookgist.models.dialect import LEAST_THINKING, MOST_THINKING, PLAINER, Request, adapt
from bookgist.models.endpoint import Endpoint
from bookgist.models.language import in_wrong_language
from bookgist.models.learned import EndpointProfile, JsonMode, Memory
from bookgist.models.limiter import Share, Slot
from bookgist.models.patience import PASSING, Patience, quoted, stop_for, wait_reason
from bookgist.models.prompt import prompt_tokens, schema_of, system_message
from bookgist.models.question import Answer, Model, Question, Recited, Refused, TooLong, Unusable
from bookgist.models.replies import Fault, Reply
from bookgist.models.truncation import TruncationGuard
from bookgist.models.window import Window
from bookgist.text import count_tokens

_MOST_FLAWS, _MOST_OF_ONE_FLAW = 4, 3
# Paid questions in a row with nothing to show. A model that has answered before gets more, since
# a stretch of the book may be at fault.
_HOPELESS, _HOPELESS_IF_PROVEN = 8, 24
_SHORTEST_REAL_KEY = 12  # stand-ins such as "ollama" are also ordinary words in an answer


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
    """Makes no request until one is needed."""
    memory = Memory(learned, on_learn, halt)
    window = Window(endpoint, memory, halt, context_window or endpoint.config.context_window)
    return _Client(endpoint, memory, window, Share(concurrency, halt, on_wait))


@dataclass
class _Trial(Generic[Answer]):
    """What one question's attempts have shown so far."""

    question: Question[Answer]
    tab: Tab
    patience: Patience = field(default_factory=Patience)
    flaws: Counter[str] = field(default_factory=Counter)
    advice: str = ""
    counted: int | None = None  # the prompt's length by the endpoint's count
    json_mode: JsonMode | None = None  # a plainer one, on trial after an unexplained rejection
    endpoint_works: bool = False  # a trivial call succeeded where this question kept failing
    wait: tuple[float, str] | None = None


class _Client:
    def __init__(self, endpoint: Endpoint, memory: Memory, window: Window, share: Share) -> None:
        self._endpoint, self._memory, self._window, self._share = endpoint, memory, window, share
        self._caller = Caller(endpoint, memory, share)
        self._guard = TruncationGuard(window, share.halt)
        self._fruitless = 0

    @property
    def identity(self) -> Mapping[str, JsonValue]:
        return self._endpoint.identity

    @property
    def window(self) -> int | None:
        return self._window.size

    def room(self, question: Question[Answer]) -> int | None:
        return self._window.room(question)

    def ask(self, question: Question[Answer], tab: Tab) -> Answer:
        self._share.halt.check()
        try:
            if self._endpoint.lacks_key:
                raise stop_for(self._endpoint, Reply(Fault.KEY))
            self._window.survey()
            return self._pursue(_Trial(question, tab))
        except Stopped as stopped:
            self._share.halt.request(stopped)
            raise

    def _pursue(self, trial: _Trial[Answer]) -> Answer:
        weight, first = prompt_tokens(trial.question) + self._cap(trial), trial.question.urgent
        while True:
            self._check_fit(trial.question)
            with self._caller.slot(weight, first=first) as slot:
                answer = self._attempt(trial, slot)
            if answer is not None:
                self._fruitless = 0
                self._memory.learn(has_answered=True)
                return answer
            if trial.wait:
                self._share.sleep(*trial.wait)
            trial.wait, first = None, True  # it has waited once already

    def _attempt(self, trial: _Trial[Answer], slot: Slot) -> Answer | None:
        """Runs inside the slot, so that what it learns applies to the very next call."""
        send = partial(self._caller.send, slot=slot, tab=trial.tab)
        request = self._trivial_request()
        if (reply := self._guard.load_model(send, request)) is None:
            slot.reply = None  # the time a model takes to load says nothing of its speed
            self._check_fit(trial.question)
            request = self._request(trial)
            reply = send(request, timeouts=trial.patience.faults[Fault.TIMEOUT])
        if reply.fault is None:
            self._window.server_is_up()
            reply = self._guard.check(send, request, reply)
        if reply.fault:
            self._handle(trial, slot, request, reply)
            return None
        if trial.json_mode:
            self._memory.learn(json_mode=trial.json_mode)
        return self._read(trial, request, reply)

    def _check_fit(self, question: Question[Answer]) -> None:
        room = self.room(question)
        if room is not None and count_tokens(question.material) > room:
            raise TooLong(f"It does not fit the model's window of {self.window:,} tokens.")

    def _cap(self, trial: _Trial[Answer]) -> int:
        """Generous, yet realistic: the cap counts against token rates and against the budget."""
        learned = self._memory.now
        cap = int(2 * trial.question.answer_tokens * learned.token_ratio) + 256
        cap = cap * (2 if trial.flaws["cut off"] else 1) + learned.thinking_tokens
        return min(cap, learned.largest_cap or cap)

    def _request(self, trial: _Trial[Answer]) -> Request:
        question, learned = trial.question, self._memory.now
        system = f"{system_message(question)}\n\n{trial.advice}" if trial.advice else system_message(question)
        left = self._window.left_after(count_tokens(system) + count_tokens(question.material), trial.counted)
        if trial.json_mode:
            learned = learned.model_copy(update={"json_mode": trial.json_mode})
        cap = max(1, int(min(self._cap(trial), left)))
        return Request(system, question.material, cap, schema_of(question.schema).strict, learned)

    def _trivial_request(self) -> Request:
        return Request("Reply with one word.", "Hello.", 16, None, self._memory.now)

    def _read(self, trial: _Trial[Answer], request: Request, reply: Reply) -> Answer | None:
        question, text = trial.question, without_thinking(reply.text)
        thought = reply.reasoned or text != reply.text.strip()
        if reply.cut_off and (thought or not text):
            self._allow_thinking(2 * request.learned.thinking_tokens)
        elif thought:
            self._allow_thinking(LEAST_THINKING)
        redact = partial(self._endpoint.redact, shortest=_SHORTEST_REAL_KEY)
        try:
            answer = parse_answer(text, question.schema, reply.cut_off, redact)
            if in_wrong_language(answer, question):
                advice = f"Write the answer in the language with the tag {question.language}, and no other."
                raise Flawed("in the wrong language", advice)
        except Flawed as flawed:
            self._note_flaw(trial, request, reply, flawed)
            return None
        return answer

    def _note_flaw(self, trial: _Trial[Answer], request: Request, reply: Reply, flawed: Flawed) -> None:
        """Change the next try, so that it does not fail the same way, or raise if there is to be none."""
        trial.flaws[flawed.flaw] += 1
        trial.advice = f"This is try {trial.flaws.total() + 1}. {flawed.advice}"
        if reply.tokens and reply.tokens.input > request.tokens / 4:  # anything less is a made-up figure
            trial.counted = reply.tokens.input
        cramped = self._window.left_after(request.tokens, trial.counted) < trial.question.answer_tokens
        if reply.cut_off and cramped and self._window.underestimated(request, trial.counted):
            self._window.overflowed(request, self.window, trial.counted)
        elif trial.flaws.total() >= _MOST_FLAWS or trial.flaws[flawed.flaw] >= _MOST_OF_ONE_FLAW:
            self._count_fruitless(trial, f"its answers are {flawed.flaw}")
            raise Unusable(f"The model's answers were {' or '.join(trial.flaws)}.")

    def _allow_thinking(self, tokens: int) -> None:
        with self._memory.lock:
            allowed = max(self._memory.now.thinking_tokens, LEAST_THINKING, tokens)
            self._memory.learn(thinking_tokens=min(MOST_THINKING, allowed))

    def _handle(self, trial: _Trial[Answer], slot: Slot, request: Request, reply: Reply) -> None:
        """Prepare the next attempt, or raise if there is to be none."""
        if reply.fault in (Fault.REJECTED, Fault.BROKEN) and adapt(
            self._memory, request, request.body(self._endpoint), reply.text
        ):
            trial.json_mode = None
        elif reply.fault is Fault.TOO_LONG:
            trial.counted = None
            self._window.overflowed(request, reply.window, reply.prompt_tokens)
        elif reply.fault is Fault.REFUSED and "recitation" in reply.text.lower():
            raise Recited(f"The endpoint would not repeat the book ({quoted(self._endpoint, reply)}).")
        elif reply.fault is Fault.REFUSED:
            if reply.tokens:
                self._count_fruitless(trial, "it declines to answer")
            raise Refused(f"The endpoint declined it ({quoted(self._endpoint, reply)}).")
        elif reply.fault is Fault.REJECTED and request.schema and request.learned.json_mode in PLAINER:
            trial.json_mode = PLAINER[request.learned.json_mode]
        elif reply.fault in PASSING and (
            delay := trial.patience.delay(reply, self._caller.last_answer, self._caller.reached)
        ):
            trial.wait = delay, wait_reason(reply)
        elif reply.fault in (Fault.REJECTED, Fault.BROKEN, Fault.TIMEOUT) and request.schema:
            self._blame(trial, slot, reply)
        else:
            raise stop_for(self._endpoint, reply)

    def _blame(self, trial: _Trial[Answer], slot: Slot, reply: Reply) -> None:
        """The passage is at fault only if it fails both before and after a call that works."""
        if trial.endpoint_works:
            said = quoted(self._endpoint, reply)
            self._count_fruitless(trial, said)
            raise Unusable(f"The endpoint fails on it ({said}).")
        if self._caller.send(self._trivial_request(), slot, trial.tab).fault:
            raise stop_for(self._endpoint, reply)
        trial.endpoint_works = True

    def _count_fruitless(self, trial: _Trial[Answer], why: str) -> None:
        if trial.tab.tried_before:  # a known gap; counting it again would stop every later run
            return
        with self._memory.lock:
            self._fruitless += 1
            if self._fruitless >= (_HOPELESS_IF_PROVEN if self._memory.now.has_answered else _HOPELESS):
                raise Stopped(
                    f"{self._endpoint.model} gave nothing usable for {self._fruitless} questions in a row "
                    f"({why}). Try another model, or run `bookgist doctor`.",
                    "endpoint",
                )
