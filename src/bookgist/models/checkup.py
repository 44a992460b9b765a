"""A few small questions that show whether an endpoint works, and how fast."""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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
_BOOK = Tokens(input=220_000, output=50_000)  # all five outputs for 100,000 words
_BOOK_CALLS = 70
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


def check_up(endpoint: Endpoint, on_wait: Callable[[str | None], None]) -> Iterator[tuple[str, str]]:
    """Yield each finding once it is known. Raises Stopped if the endpoint cannot be used."""
    halt, history = Halt(), [EndpointProfile()]
    model = connect(
        endpoint,
        halt=halt,
        learned=history[0],
        on_learn=history.append,
        on_wait=on_wait,
        concurrency=None,
        context_window=None,
    )
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(_TOGETHER) as pool:
        ledger = Ledger(FolderStore(Path(folder)), "ledger", _BUDGET)

        def ask(number: int) -> Usage:
            task = f"Task {number}. Summarise the passage in 50 words, and list its key points."
            with Tab(ledger, halt, "doctor", str(number)) as tab:
                model.ask(Question(task, _PASSAGE, _Notes, 200), tab)  # numbered, to miss any prefix cache
            return tab.usage

        def timed(numbers: range) -> tuple[float, Usage]:
            began = time.monotonic()
            usage = sum(pool.map(ask, numbers), Usage())
            return time.monotonic() - began, usage

        try:
            ask(0)  # this one loads the model and settles the parameters
            yield "Answers", "usable"
            yield from _describe_profile(history[-1], model.window)
            alone, one = timed(range(1, 2))
            yield (
                "One call",
                f"{alone:.1f} s for {one.input_tokens:,} tokens in and {one.output_tokens:,} out",
            )
            together, several = timed(range(2, 2 + _TOGETHER))
        except NoAnswer as failure:
            raise Stopped(f"{endpoint.model} failed a short test passage. {failure}", "endpoint") from None
        finally:
            halt.cancel(grace=0)
        spent = ledger.totals().billed

    speed = _work(several) / together
    gain = speed / (_work(one) / alone)
    yield f"{_TOGETHER} at once", f"{together:.1f} s, {gain:.1f} times the speed of one"
    sooner = f" at {_TOGETHER} calls at once, less if the endpoint takes more" if gain > 2 else ""
    seconds = work(_BOOK, _BOOK_CALLS) / speed
    yield "A book", f"100,000 words: about {_duration(seconds)}{sooner}; {_cost(endpoint, _BOOK)}"
    yield (
        "This check",
        f"{spent.calls} calls; {_cost(endpoint, Tokens(spent.input_tokens, spent.output_tokens))}",
    )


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


def _cost(endpoint: Endpoint, tokens: Tokens) -> str:
    if endpoint.price_assumed:
        return "price unknown"
    micros = endpoint.price(tokens.input, tokens.output)
    return f"${micros / 1e6:.{2 if micros >= 10_000 else 4}f}" if micros else "free"
