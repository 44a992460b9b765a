"""A few small questions that show whether an endpoint works, and how fast."""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field

from bookgist.engine import Budget, Halt, Ledger, Tab, Usage
from bookgist.errors import Stopped
from bookgist.models.client import connect
from bookgist.models.congestion import work
from bookgist.models.endpoint import Endpoint
from bookgist.models.prices import Tokens
from bookgist.models.profile import EndpointProfile
from bookgist.models.question import NoAnswer, Question
from bookgist.store import FolderStore

_BUDGET = Budget(micros=5_000_000)
_TOGETHER = 4
_BOOK = Tokens(input=300_000, output=90_000)  # the estimate for every output of 100,000 words
_BOOK_CALLS = 90
_SMALLEST_USEFUL_WINDOW = 2048

_PASSAGE = """\
The ferry at Aldermoor had run on the same chain for sixty years, and Ines Harrow had worked it for \
twenty. When the county sent word that a bridge would open in the spring, she began to keep a list of \
everyone who crossed, and why. The baker crossed for flour and the doctor for births. An old man crossed \
each Friday only to sit in the middle of the river, where he said that nobody could ask him for anything.

The bridge opened late, in June, and for a month the ferry carried no one. Then the autumn flood lifted \
the road on the far side and left the new bridge standing in a lake. Ines greased the chain by lantern \
light. She carried the doctor over first, then the county's engineer, who asked to see her list and \
read it all the way across. That winter the county voted to keep the ferry, and to pay her for Fridays."""

_JSON_MODES = {
    "json_schema": "the endpoint accepts a schema",
    "json_object": "the endpoint accepts JSON mode, but no schema",
    "prompt": "asked for in the prompt alone",
}


class _Notes(BaseModel):
    summary: str = Field(min_length=1)
    key_points: list[str] = Field(default=[], max_length=3)


class Trial(NamedTuple):
    seconds: float
    window: int | None


class _Tester:
    """Asks for notes on the passage, through the same client as a job."""

    def __init__(
        self, endpoint: Endpoint, ledger: Ledger, halt: Halt, on_wait: Callable[[str | None], None]
    ) -> None:
        self.ledger, self._halt, self.profiles = ledger, halt, [EndpointProfile()]
        self.model = connect(
            endpoint,
            halt=halt,
            learned=self.profiles[0],
            on_learn=self.profiles.append,
            on_wait=on_wait,
            concurrency=None,
            context_window=None,
        )

    def ask(self, number: int) -> Usage:
        task = f"Task {number}. Summarise the passage in 50 words, and list its key points."
        with Tab(self.ledger, self._halt, "doctor", str(number)) as tab:
            self.model.ask(Question(task, _PASSAGE, _Notes, 200), tab)  # numbered, to miss any prefix cache
        return tab.usage


@contextmanager
def _testing(endpoint: Endpoint, halt: Halt, on_wait: Callable[[str | None], None]) -> Iterator[_Tester]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            yield _Tester(endpoint, Ledger(FolderStore(Path(folder)), "ledger", _BUDGET), halt, on_wait)
        except NoAnswer as failure:
            raise Stopped(f"{endpoint.model} failed a short test passage. {failure}", "endpoint") from None
        finally:
            halt.cancel(grace=0)


def try_model(endpoint: Endpoint, halt: Halt) -> Trial:
    """Ask one question. Raises Stopped if the endpoint cannot be used."""
    with _testing(endpoint, halt, lambda _: None) as tester:
        began = time.monotonic()
        tester.ask(0)
        return Trial(time.monotonic() - began, tester.model.window)


def book_micros(endpoint: Endpoint) -> int | None:
    """Return the cost of all outputs for a book of 100,000 words, or None if the price is unknown."""
    return _micros(endpoint, _BOOK, _BOOK_CALLS)


def check_up(endpoint: Endpoint, on_wait: Callable[[str | None], None]) -> Iterator[tuple[str, str]]:
    """Yield each finding once it is known. Raises Stopped if the endpoint cannot be used."""
    with ThreadPoolExecutor(_TOGETHER) as pool, _testing(endpoint, Halt(), on_wait) as tester:

        def timed(numbers: range) -> tuple[float, Usage]:
            began = time.monotonic()
            usage = sum(pool.map(tester.ask, numbers), Usage())
            return time.monotonic() - began, usage

        tester.ask(0)  # This one loads the model and settles the parameters.
        yield "Answers", "usable"
        yield from _describe_profile(tester.profiles[-1], tester.model.window)
        alone, one = timed(range(1, 2))
        yield "One call", f"{alone:.1f} s for {one.input_tokens:,} tokens in and {one.output_tokens:,} out"
        together, several = timed(range(2, 2 + _TOGETHER))
        spent = tester.ledger.totals().billed

    speed = _work(several) / together
    gain = speed / (_work(one) / alone)
    yield f"{_TOGETHER} at once", f"{together:.1f} s, {gain:.1f} times the speed of one"
    sooner = f" at {_TOGETHER} calls at once, less if the endpoint takes more" if gain > 2 else ""
    seconds = work(_BOOK, _BOOK_CALLS) / speed
    yield "A book", f"100,000 words: about {_duration(seconds)}{sooner}; {_cost(book_micros(endpoint))}"
    micros = _micros(endpoint, Tokens(spent.input_tokens, spent.output_tokens), spent.calls)
    yield "This check", f"{spent.calls} calls; {_cost(micros)}"


def _describe_profile(profile: EndpointProfile, window: int | None) -> Iterator[tuple[str, str]]:
    yield "JSON", _JSON_MODES[profile.json_mode]
    if window is None:
        yield "Window", "not stated; it is learned if a prompt overflows"
    elif window < _SMALLEST_USEFUL_WINDOW:
        yield (
            "Window",
            f"{window:,} tokens: too small. Serve the model with {_SMALLEST_USEFUL_WINDOW:,} or more",
        )
    else:
        yield (
            "Window",
            f"{window:,} tokens" + ("; 8,192 or more would take fewer calls" if window < 8192 else ""),
        )
    if profile.thinking_tokens:
        yield "Thinking", "this is a reasoning model; if it thinks, a book takes longer and costs more"
    if profile.rejected_fields:
        yield "Left out", f"{', '.join(profile.rejected_fields)}, which the endpoint rejects"


def _work(usage: Usage) -> float:
    return work(Tokens(usage.input_tokens, usage.output_tokens), usage.calls)


def _duration(seconds: float) -> str:
    if seconds >= 5400:
        return f"{seconds / 3600:.1f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 90 else "a minute"


def _micros(endpoint: Endpoint, tokens: Tokens, calls: int) -> int | None:
    """Price the average call, since some vendors charge more for each token of a large one."""
    if endpoint.price_assumed:
        return None
    return calls and calls * endpoint.price(tokens.input // calls, tokens.output // calls)


def _cost(micros: int | None) -> str:
    if micros is None:
        return "price unknown"
    return f"${micros / 1e6:.{2 if micros >= 10_000 else 4}f}" if micros else "free"
