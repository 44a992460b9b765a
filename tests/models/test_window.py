import json

import pytest
from support.asking import PASSAGE, question
from support.endpoint import MODEL, Content, Error, Raw

from bookgist.errors import Stopped
from bookgist.models import EndpointProfile, TooLong

LONG = PASSAGE * 130  # about 3,000 tokens


def filling(job):
    return (LONG * 2)[: 4 * job.model.room(question())]


def cut_to(window):
    return lambda r: Content(usage={"prompt_tokens": min(r.tokens, window), "completion_tokens": 9})


@pytest.mark.parametrize(
    "pages",
    [
        {"/v1/models": {"data": [{"id": "any.gguf", "meta": {"n_ctx": 2048, "n_ctx_train": 8192}}]}},
        {
            "/v1/models": {
                "data": [{"id": "other", "max_model_len": 512}, {"id": MODEL, "max_model_len": 2048}]
            }
        },
        {"/api/ps": {"models": [{"name": f"{MODEL}:latest", "context_length": 2048}]}},
        {
            "/api/v1/models": {
                "models": [{"key": MODEL, "loaded_instances": [{"config": {"context_length": 2048}}]}]
            }
        },
    ],
    ids=["llama.cpp", "vLLM", "Ollama", "LM Studio"],
)
def test_a_stated_window_is_kept_to_without_a_failed_call(job, fake, pages):
    fake.pages = pages
    with pytest.raises(TooLong):
        job.ask(LONG)
    assert (job.model.window, fake.requests) == (2048, [])
    job.ask(filling(job))
    assert fake.requests[0].tokens + fake.requests[0].body["max_tokens"] <= 2048


def test_a_small_window_leaves_useful_room(start):
    assert start(context_window=2048).model.room(question(instructions="word" * 250, answer_tokens=500)) > 800


@pytest.mark.parametrize(
    "error",
    [
        {"message": "This model's maximum context length is 2048 tokens.", "code": "context_length_exceeded"},
        {"message": "request exceeds the available context size", "n_prompt_tokens": 3100, "n_ctx": 2048},
        {"message": "Range of input length should be [1, 2048]"},
        {"message": "prompt is too long: 3100 tokens > 2048 maximum"},
        {"message": "Request too large for m on tokens per min (TPM): Limit 2,048, Requested 3100."},
        "The model is loaded with context length of only 2048 tokens",
        "Cannot truncate prompt with n_keep (3100) >= n_ctx (2048)",
        "The number of tokens to keep is greater than the context length (n_keep: 3100 >= n_ctx: 2048).",
    ],
)
def test_a_window_is_learned_from_an_error_and_holds_after_a_resume(start, fake, error):
    fake.script = lambda request: Raw(json.dumps({"error": error}), 400) if request.tokens > 2048 else None
    job = start()
    assert job.model.room(question()) is None
    with pytest.raises(TooLong):
        job.ask(LONG)
    room, asked = job.model.room(question()), len(fake.gets)
    job.ask(filling(job))
    resumed = start(learned=EndpointProfile.model_validate_json(job.saved[-1].model_dump_json()))
    assert (resumed.model.window, resumed.model.room(question()), job.model.room(question())) == (
        2048,
        room,
        room,
    )
    assert len(fake.gets) == asked


@pytest.mark.parametrize(
    "message", ["Context length exceeded.", "The maximum context length is 2048 tokens."]
)
def test_the_room_shrinks_until_it_fits_a_hungry_tokenizer(job, fake, message):
    fake.script = lambda r: Error(400, message) if 2 * r.tokens + r.body["max_tokens"] > 2048 else None
    material = LONG
    while not fake.answered:
        try:
            job.ask(material)
        except TooLong:
            assert len(filling(job)) < len(material)
            material = filling(job)
    assert len(fake.requests) < 8
    assert job.model.room(question()) > 300


def test_an_endpoint_that_finds_everything_too_long_stops_the_run(job, fake):
    fake.script = lambda _: Error(400, "The maximum context length is 100000 tokens.")
    with pytest.raises(Stopped, match="too long"):
        job.ask()


def lm_studio(*windows):
    loaded = [{"config": {"context_length": window}} for window in windows]
    return {"/api/v1/models": {"models": [{"key": MODEL, "loaded_instances": loaded}]}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"/api/ps": {"models": []}}, {"/api/ps": {"models": [{"name": MODEL, "context_length": 2048}]}}),
        (lm_studio(), lm_studio(2048)),
    ],
    ids=["Ollama", "LM Studio"],
)
def test_a_model_is_loaded_to_learn_its_window_before_any_passage_is_sent(job, fake, before, after):
    fake.pages, fake.script = dict(before), lambda _: fake.pages.update(after)
    with pytest.raises(TooLong):
        job.ask(LONG)
    assert [request.user for request in fake.requests] == ["Hello."]
    assert job.billed.calls == 1


@pytest.mark.parametrize(
    "overflow",
    [
        Content("", usage={"prompt_tokens": 2500, "completion_tokens": 0}),
        Error(400, "Context size has been exceeded."),
    ],
    ids=["GGUF", "MLX"],
)
def test_lm_studios_overflow_is_caught_though_it_does_not_say_so(job, fake, overflow):
    fake.pages, fake.script = lm_studio(2048), lambda _: overflow
    with pytest.raises(TooLong):
        job.ask(filling(job))


def test_a_cut_is_caught_when_our_estimate_said_the_prompt_fitted(job, fake):
    fake.pages = {"/api/ps": {"models": [{"name": MODEL, "context_length": 2000}]}}
    fake.script = lambda _: Content(usage={"prompt_tokens": 2000, "completion_tokens": 9})
    with pytest.raises(TooLong):
        job.ask(filling(job))


@pytest.mark.parametrize("window", [2048, 1026])
def test_a_cut_is_caught_behind_a_gateway_that_hides_the_window(job, fake, window):
    fake.script = cut_to(window)
    with pytest.raises(TooLong):
        job.ask(LONG)
    assert job.model.window == window


def test_a_thrifty_tokenizer_is_not_taken_for_a_cut(job, fake):
    fake.script = lambda r: Content(usage={"prompt_tokens": r.tokens // 3, "completion_tokens": 9})
    assert job.ask(LONG).model_dump() == fake.requests[0].answer
    job.ask(LONG + PASSAGE)
    assert (job.model.window, len(fake.requests)) == (None, 3)


@pytest.mark.parametrize(
    "told", [{"learned": EndpointProfile(surveyed=True, window=8192)}, {"context_window": 8192}]
)
def test_a_server_with_less_than_was_believed_wins(start, fake, told):
    fake.pages = {"/api/ps": {"models": [{"name": MODEL, "context_length": 2048}]}}
    with pytest.raises(TooLong):
        start(**told).ask(LONG)
    assert not fake.requests


def test_the_option_overrides_a_saved_window(start):
    job = start(learned=EndpointProfile(surveyed=True, window=2048), context_window=8192)
    assert job.ask(LONG).summary
