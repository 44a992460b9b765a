"""Some servers cut a long prompt and answer it anyway. Such an answer must never be used."""

import threading
from collections.abc import Callable
from dataclasses import replace

from bookgist.engine import Halt
from bookgist.models.replies import ChatReply, Fault
from bookgist.models.request import ChatRequest
from bookgist.models.retry import TRANSIENT
from bookgist.models.window import SMALLEST_WINDOW, Window

Send = Callable[[ChatRequest], ChatReply]


class TruncationGuard:
    def __init__(self, window: Window, halt: Halt) -> None:
        self._window, self._halt = window, halt
        self._lock, self._loaded = threading.Lock(), False
        self._longest_whole = 0
        self._least_ratio = 0.55  # of the endpoint's count to ours; English runs at about 0.8

    def load_model(self, send: Send, trivial: ChatRequest) -> ChatReply | None:
        """Make the server load the model, since only then does it state its window. Return any failure."""
        with self._lock:
            survey = self._window.survey()
            if survey.truncates and not survey.window and not self._loaded:
                if (reply := send(trivial)).fault:
                    return reply
                self._window.survey(again=True)
                self._loaded = True
        return None

    def check(self, send: Send, request: ChatRequest, reply: ChatReply) -> ChatReply:
        """Return the reply if its whole prompt was read, or else a TOO_LONG fault."""
        if reply.tokens is None:
            return reply
        counted, survey = reply.tokens.input, self._window.survey()
        # When the window fills during the answer, Ollama drops a part of the prompt to go on.
        used = counted + max(1, min(reply.tokens.output, request.cap))
        if survey.truncates and survey.window and used > survey.window:
            return ChatReply(Fault.TOO_LONG, window=survey.window, prompt_tokens=counted)
        if self._looks_cut(request, counted):
            # If a longer prompt is counted no longer, it was cut. This works behind a gateway too.
            longer = self._retry_probe(send, replace(request, user=request.user + "\n." * 16, cap=16))
            if longer.fault in TRANSIENT:
                return longer
            if longer.tokens and longer.tokens.input <= counted:
                window = self._window.survey(again=True).window or counted
                return ChatReply(Fault.TOO_LONG, window=window, prompt_tokens=counted)
            # Not cut, so this tokenizer is just good at the book's script.
            self._least_ratio = min(self._least_ratio, 0.8 * counted / request.tokens)
        self._longest_whole = max(self._longest_whole, counted)
        return reply

    def _retry_probe(self, send: Send, probe: ChatRequest) -> ChatReply:
        """Retry the probe after a transient fault, because a paid answer depends on its result."""
        for seconds in (0.5, 2, 8):
            if (reply := send(probe)).fault not in TRANSIENT:
                return reply
            self._halt.sleep(seconds)
        return send(probe)

    def _looks_cut(self, request: ChatRequest, counted: int) -> bool:
        if counted < SMALLEST_WINDOW:
            return False  # a short prompt, or a made-up figure
        at_a_limit = counted.bit_count() == 1 and counted > self._longest_whole
        return at_a_limit or counted < self._least_ratio * request.tokens
