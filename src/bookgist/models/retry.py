"""When to retry after an endpoint's fault, and what to tell the user when retries end."""

import random
import time
from collections import Counter

from bookgist.errors import Stopped
from bookgist.models.congestion import LONGEST_PAUSE
from bookgist.models.endpoint import Endpoint
from bookgist.models.limiter import RATE_LIMITED
from bookgist.models.replies import ChatReply, Fault

FIRST_DELAY, LONGEST_DELAY = 0.5, 30.0
LONGEST_REFUSAL = 300.0  # seconds of being told to wait, with no answer to any question

# Eight tries span about a minute. A timeout takes far longer and may be charged, so it gets fewer.
_TRIES = {
    Fault.BROKEN: 8,
    Fault.OVERLOADED: 10,
    Fault.UNREACHABLE: 6,
    Fault.TIMEOUT: 3,
    Fault.RATE: 50,
    Fault.LOADING: 50,
}
_TRIES_IF_NEVER_REACHED = 2
_REASONS = {Fault.RATE: RATE_LIMITED, Fault.LOADING: "waiting for the model to load"}

TRANSIENT = frozenset(_TRIES)


class Backoff:
    def __init__(self) -> None:
        self.faults: Counter[Fault | None] = Counter()
        self._since: float | None = None

    def delay(self, reply: ChatReply, last_answer: float | None, reached: bool) -> float | None:
        """Return the seconds to wait before the next try, or None to give up."""
        assert reply.fault in _TRIES
        now = time.monotonic()
        self._since = max(self._since or now, last_answer or 0)
        self.faults[reply.fault] += 1
        tries = (
            _TRIES[reply.fault]
            if reached or reply.fault is not Fault.UNREACHABLE
            else _TRIES_IF_NEVER_REACHED
        )
        asked = reply.retry_after or 0
        stalled = reply.fault in _REASONS and now - self._since > LONGEST_REFUSAL
        if self.faults[reply.fault] >= tries or asked > LONGEST_PAUSE or stalled:
            return None
        backoff = min(LONGEST_DELAY, FIRST_DELAY * 2.0 ** (self.faults[reply.fault] - 1))
        return max(asked, backoff * random.uniform(0.5, 1))


def wait_reason(reply: ChatReply) -> str:
    return _REASONS.get(reply.fault or Fault.BROKEN, "the endpoint failed; trying again")


def quoted(endpoint: Endpoint, reply: ChatReply) -> str:
    """Return the endpoint's message without secrets or control characters."""
    words = "".join(c if c.isprintable() else " " for c in endpoint.redact(reply.text)[:300])
    return " ".join(words.split()).rstrip(".")


def stop_for(endpoint: Endpoint, reply: ChatReply) -> Stopped:
    name, said = endpoint.name, quoted(endpoint, reply)
    match reply.fault:
        case Fault.KEY if "Authorization" not in endpoint.headers:
            return Stopped(f"{name} needs an API key. {endpoint.key_advice}.", "key")
        case Fault.KEY if reply.needs_workspace:
            return Stopped(f"{name} needs a key that is limited to one workspace. Make one there.", "key")
        case Fault.KEY:
            # A complaint about the key itself often quotes a part of it.
            why = said if said.startswith("HTTP 403") else said.partition(":")[0]
            return Stopped(f"{name} did not accept the API key ({why}). {endpoint.key_advice}.", "key")
        case Fault.QUOTA:
            return Stopped(f"The quota or credit at {name} has run out ({said}).", "quota")
        case Fault.RATE:
            minutes = (reply.retry_after or 0) / 60
            wait = f" It asks for a wait of {minutes:.0f} minutes." if minutes > 1.5 else ""
            return Stopped(f"The rate limit or quota at {name} lets no call through ({said}).{wait}", "quota")
        case Fault.UNREACHABLE:
            message = f"Cannot reach {name} ({said}). Check that the server is running at that address."
        case Fault.NOT_FOUND:
            usual = "/openai/v1" if endpoint.origin.endswith(".azure.com") else "/v1"
            hint = "" if endpoint.path else f", which usually ends in {usual}"
            message = f"{name} does not serve {endpoint.model} ({said}). Check the name and the URL{hint}."
        case Fault.REJECTED:
            message = f"{name} rejects every request ({said}). Check the model's name and the config."
        case _:
            message = f"{name} keeps failing ({said})."
    return Stopped(message, "endpoint")
