"""The context window shapes the questions, and the estimate follows it."""

import re

import pytest
from support.endpoint import Content
from support.jobs import cited, is_read, novel

from bookgist.books import read_book
from bookgist.models import EndpointConfig, find_endpoint
from bookgist.steps.options import WritingOptions

BOOK = read_book(novel([45, 20, 3] * 3).encode(), "book.md")
LONG = WritingOptions(words=1200)


def sections(requests):
    return sum("Write its summary" in r.system and "first draft" not in r.system for r in requests)


def test_a_chosen_window_overrides_the_plan_of_a_finished_revision(steps):
    assert sections(steps.run(BOOK, writing=LONG, context_window=2048)) == 5
    assert steps.run(BOOK, writing=LONG, context_window=2048) == steps.run(BOOK, writing=LONG) == []
    assert steps.estimate(BOOK, writing=LONG, context_window=128_000).calls > 0
    larger = steps.run(BOOK, writing=LONG, context_window=128_000)
    assert (sections(larger), any(map(is_read, larger))) == (1, False)
    assert steps.run(BOOK, writing=LONG, context_window=2048) == []


def test_a_chosen_window_that_the_server_lacks_is_planned_for_once(steps, fake):
    fake.pages["/v1/models"]["data"][0]["context_length"] = 4096
    steps.run(BOOK, context_window=128_000)
    steps.run(BOOK, context_window=128_000)
    assert steps.ran == ["export"]


def test_an_upgrade_keeps_what_was_planned_for_the_same_window(steps):
    steps.run(BOOK, release="first", context_window=2048)
    steps.run(BOOK, context_window=2048)
    assert steps.ran == ["export"]


def at_full_length(request):
    """Answers as long as a real model's. The endpoint's usual ones have two short items in each list."""
    answer, asked = request.answer, re.search(r"about (\d+) words", request.system)
    for name in {"summary", "sentences"} & answer.keys() if asked else ():
        words = (answer[name][0]["text"].split() * 20)[:20]
        answer[name] = [cited(" ".join(words))] * max(1, int(asked[1]) // 20)
    if is_read(request):
        most = {name: part.get("maxItems") for name, part in request.schema["properties"].items()}
        about = answer["summary"][0]["text"]
        answer["key_points"] = [
            cited(f"{n}. {about}", 3 * n + 1, 3 * n + 2) for n in range(most["key_points"])
        ]
        answer["concepts"] = [
            {"name": f"Idea {request.digest[:4]}{n}", "explanation": f"{about} {about}", "cite": [7, 8]}
            for n in range(most["concepts"])
        ]
        names = [f"{request.digest[:1]}{n}" for n in range(most["people"] // 5)]
        answer["people"] = [{"name": f"P{name}", "about": f"{about} {request.digest[:4]}"} for name in names]
        answer["terms"] = [
            {"term": f"t{name}", "definition": f"{about} {request.digest[:4]}"} for name in names
        ]
    if "Choose the" in request.system:
        count = int(re.search(r"Choose the (\d+)", request.system)[1])
        answer["topics"] = [cited(f"Topic {n}", n + 1, n + 2, n + 3) for n in range(count)]
    return Content(answer)


@pytest.mark.parametrize("window", [2048, 4096, None])
def test_the_estimate_follows_the_window(steps, fake, window):
    steps.endpoint = steps.endpoint.with_model("my-model")  # The fake does not count a schema sent apart.
    fake.script, chosen = at_full_length, {"chunk_tokens": 4000, "context_window": window}
    expected = steps.estimate(BOOK, **chosen)
    assert expected == steps.estimate(BOOK, window=window, chunk_tokens=4000)
    asked = steps.run(BOOK, **chosen)
    assert expected.calls == pytest.approx(len(asked), rel=0.2)
    assert expected.input_tokens == pytest.approx(sum(request.tokens for request in asked), rel=0.2)
    assert steps.estimate(BOOK, **chosen).calls == 0


def test_only_the_unread_pieces_of_a_chunk_are_estimated(steps, fake):
    chosen = {"chunk_tokens": 4000, "context_window": 2048, "outputs": []}
    bad = BOOK.units[-2].text.rpartition(". ")[2]
    fake.script = lambda r: Content("", "content_filter") if bad in r.user.partition("TEXT:")[2] else None
    steps.run(BOOK, **chosen)
    expected = steps.estimate(BOOK, **chosen)
    assert (expected.calls, expected.chunks - expected.saved_chunks) == (1, 1)


def test_each_call_is_priced_alone(steps, monkeypatch):
    monkeypatch.setattr(
        type(steps.endpoint), "price", lambda _, given, written: 1 if given < 10_000 else 1000
    )
    expected = steps.estimate(BOOK)
    assert expected.input_tokens > 10_000
    assert expected.cost_micros == expected.calls


def test_estimates_add_up_and_say_when_a_price_is_assumed(steps, fake):
    known = steps.estimate(BOOK)
    steps.endpoint = find_endpoint(
        EndpointConfig(), {"OPENAI_BASE_URL": "https://models.example/v1"}, "unheard-of"
    )
    assumed = steps.estimate(BOOK)
    steps.endpoint = None
    total = known + assumed
    assert (known.price_assumed, assumed.price_assumed, total.price_assumed) == (False, True, True)
    assert (total.calls, total.cost_micros) == (2 * known.calls, known.cost_micros + assumed.cost_micros)
    assert (total + steps.estimate(BOOK)).cost_micros is None
