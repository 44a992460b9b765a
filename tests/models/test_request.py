import json

import pytest
from pydantic import Field, create_model
from support.asking import PASSAGE, Notes, Point, question
from support.endpoint import Content, Error, Raw

from bookgist.errors import Stopped
from bookgist.models import prompt_tokens
from bookgist.models.prompt import schema_of


def json_mode(request):
    return request.body.get("response_format", {}).get("type")


QUIRKS = {
    "no schema": (lambda r: json_mode(r) == "json_schema", "This response_format type is unavailable now"),
    "no JSON mode": (json_mode, "'response_format.type' must be 'text'"),
    "no JSON mode, unexplained": (json_mode, "Bad request"),
    "newer cap": (
        lambda r: "max_tokens" in r.body,
        "'max_tokens' is unsupported. Use 'max_completion_tokens'.",
    ),
    "small cap": (lambda r: r.body["max_tokens"] > 600, "the valid range of max_tokens is [1, 600]"),
    "no temperature": (lambda r: "temperature" in r.body, "Unsupported value: 'temperature'"),
    "must think": (lambda r: "reasoning_effort" in r.body, "Reasoning is mandatory and cannot be disabled"),
    "always thinks": (
        lambda r: "thinking" in r.body,
        '"thinking.type.disabled" is not supported for this model',
    ),
    "only thinks": (lambda r: "enable_thinking" in r.body, "enable_thinking is restricted to True"),
    "no system role": (lambda r: r.system, "System role not supported"),
    "only streams": (lambda r: not r.body.get("stream"), "This model only support stream mode"),
}


@pytest.mark.parametrize(("objects", "complaint"), QUIRKS.values(), ids=QUIRKS)
def test_a_rejected_parameter_is_changed_once_and_stays_changed(start, fake, objects, complaint):
    fake.script = lambda request: Error(400, complaint) if objects(request) else None
    config = {
        "temperature": 0.2,
        "extra_body": {
            "reasoning_effort": "none",
            "thinking": {"type": "disabled"},
            "enable_thinking": False,
        },
    }
    job = start(config=config)
    assert all(isinstance(answer, Notes) for answer in job.ask_many(12))
    assert len(fake.answered) == job.billed.calls == 12
    before = len(fake.requests)
    start(config=config, learned=job.saved[-1]).ask()
    assert len(fake.requests) == before + 1


def test_calls_rejected_together_step_down_once(job, fake):
    fake.script = lambda r: Error(400, "no such response_format") if json_mode(r) == "json_schema" else None
    job.ask_many(8)
    assert {json_mode(request) for request in fake.answered} == {"json_object"}


def test_the_users_own_fields_are_never_dropped(start, fake):
    fake.script = lambda request: (
        Error(400, "Unknown name 'provider'") if "provider" in request.body else None
    )
    with pytest.raises(Stopped, match="Unknown name 'provider'"):
        start(config={"extra_body": {"provider": {"data_collection": "deny"}}}).ask()
    assert not fake.answered


def test_the_body_is_minimal_and_the_material_stands_alone(job, fake):
    job.ask()
    [request] = fake.requests
    assert set(request.body) == {"model", "messages", "max_tokens", "response_format"}
    assert request.user == PASSAGE
    assert "JSON" in request.system


def test_the_schema_is_in_the_prompt_only_for_a_model_that_would_not_see_it(start, fake):
    start().ask()
    start(model="claude-haiku-4-5").ask()
    assert ['"summary"' in request.system for request in fake.requests] == [False, True]
    assert fake.requests[1].tokens == prompt_tokens(question())


def test_a_gateway_that_drops_the_schema_is_sent_it_in_the_prompt_from_then_on(job, fake):
    fake.script = lambda request: None if '"summary"' in request.system else Content({"notes": "Lit."})
    assert job.ask().summary
    assert job.ask("Another passage, which is long enough.").summary
    assert len(fake.requests) == 3


def test_a_stream_gives_the_same_answer_and_bill(start, fake):
    plain, streamed = start(), start(config={"stream": True})
    text = PASSAGE.replace("keeper", "keeper\u2028守")
    assert streamed.ask(text) == plain.ask(text)
    assert streamed.billed == plain.billed
    assert fake.requests[0].body["stream"]


def test_a_stream_may_hold_comments(job, fake):
    event = {"choices": [{"delta": {"content": '{"summary": "Lit."}'}, "finish_reason": "stop"}]}
    fake.script = lambda _: Raw(f": PROCESSING\r\n\r\ndata: {json.dumps(event)}\r\n\r\n")
    assert job.ask().summary == "Lit."


def test_a_model_that_thinks_gets_the_tokens_to_finish(job, fake):
    thinking = Content(None, "length", message={"reasoning_content": "Hmm."})
    fake.script = lambda request: thinking if request.body["max_tokens"] < 7000 else None
    job.ask()
    job.ask("Another passage.")
    assert len(fake.requests) == 4


def test_schemas_are_compact_and_strict():
    schema = schema_of(
        create_model("Many", title=(str, Field("", description="Its name")), a=(Point, ...), b=(Point, ...))
    )
    shown = json.loads(schema.text)
    assert shown["properties"]["title"] == {"type": "string", "description": "Its name"}
    assert schema.text.count("quote") == schema.text.count("title") == 1
    assert schema.strict["properties"]["title"] == {"type": "string"}
    for node in (schema.strict, schema.strict["$defs"]["Point"]):
        assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)


@pytest.mark.parametrize(
    "spent",
    [
        Content('{"summ', "length", {"prompt_tokens": 90, "completion_tokens": 3, "total_tokens": 1200}),
        Error(400, "Could not finish the message because max_tokens or model output limit was reached."),
    ],
    ids=["Gemini", "OpenAI"],
)
def test_thinking_that_is_never_shown_gets_its_tokens_too(job, fake, spent):
    fake.script = lambda request: spent if request.body["max_tokens"] < 4096 else None
    assert job.ask().summary
    assert len(fake.requests) == 2
