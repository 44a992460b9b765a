import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.asking import Job, Notes, first
from support.command import wait_until
from support.endpoint import Content, Error, Hang, Raw, Reset

from bookgist.errors import Stopped
from bookgist.models import EndpointProfile, Refused, Unusable, caller, congestion
from bookgist.models.question import Recited
from bookgist.store import StoreError


def in_200(error):
    return Raw(json.dumps({"error": error}))


@pytest.mark.parametrize(
    ("fault", "uncertain"),
    [
        (Error(500), 0),
        (Error(529), 0),
        (Error(429), 0),
        (Error(503, "Loading model"), 0),
        (Error(402, headers={"Retry-After": 0}), 0),
        (Error(429, "You exceeded your current quota. Please retry in 0.01s."), 0),
        (
            Error(
                429, "Quota exceeded. See https://help.example/error-code#token-limit", "insufficient_quota"
            ),
            0,
        ),
        (Raw("<html>Bad Gateway</html>", 502), 0),
        (in_200({"code": 502, "message": "Provider returned error"}), 0),
        (Raw("\n\n"), 1),
        (Raw('data: {"choices":[{"delta":{"content":"{"}}]}\n\n'), 1),
        (Reset(), 1),
    ],
)
def test_a_passing_fault_is_retried_and_only_a_lost_reply_stays_uncertain(job, fake, fault, uncertain):
    fake.script = first(fault)
    assert job.ask().summary
    assert fake.requests[0].body == fake.requests[1].body
    assert (len(fake.requests), job.billed.calls, job.uncertain.calls) == (2, 1, uncertain)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Error(401), "key"),
        (Raw('[{"error": {"message": "API key not valid. Please pass a valid API key."}}]', 400), "key"),
        (Error(429, "You exceeded your current quota", "insufficient_quota"), "quota"),
        (Error(402, "Insufficient Balance"), "quota"),
        (Error(400, "Access denied", "Arrearage"), "quota"),
        (Error(429, headers={"Retry-After": 7200}), "quota"),
        (in_200({"code": 402, "message": "No credit"}), "quota"),
        (Error(404, "model 'nope' not found"), "endpoint"),
    ],
)
def test_a_fatal_fault_stops_every_question_at_once(job, fake, fault, cause):
    fake.script = lambda _: fault
    assert {outcome.cause for outcome in job.ask_many(20)} == {cause}
    assert job.halt.reason.cause == cause
    assert len(fake.requests) <= 4
    assert job.billed.calls == job.uncertain.calls == 0


@pytest.mark.parametrize("fault", [Error(500), Error(503), Error(400), Reset(), Raw("<html>Sign in</html>")])
def test_an_endpoint_that_keeps_failing_stops_the_run_and_leaves_no_gaps(job, fake, fault):
    fake.script = lambda _: fault
    assert {outcome.cause for outcome in job.ask_many(3)} == {"endpoint"}


def test_an_address_where_nothing_listens_stops_the_run_for_free(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        job = Job(f"http://127.0.0.1:{unused.getsockname()[1]}/v1", tmp_path)
        with pytest.raises(Stopped, match="Cannot reach"):
            job.ask()
    assert job.uncertain.calls == 0
    assert not job.saved


@pytest.mark.parametrize("fault", [Error(500), Error(400)])
def test_a_passage_that_breaks_a_working_endpoint_blocks_nothing_else(job, fake, fault):
    fake.script = lambda request: fault if "poison" in request.user else None
    with pytest.raises(Unusable):
        job.ask("The poison.")
    assert job.ask().summary
    assert fake.requests[-1].body["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize(
    "refusal",
    [
        Error(400, "Filtered.", "content_filter"),
        Error(400, "Input may be inappropriate.", "DataInspectionFailed"),
        Error(403, "Your input was flagged by moderation."),
        Content(None, "content_filter: RECITATION"),
        Content(None, message={"refusal": "I cannot help with that."}),
    ],
)
def test_a_refused_passage_is_not_sent_again(job, fake, refusal):
    fake.script = lambda _: refusal
    with pytest.raises(Refused):
        job.ask()
    assert (len(fake.requests), job.halt.reason) == (1, None)
    assert job.billed.calls == isinstance(refusal, Content)


def test_retry_after_holds_back_every_job_and_is_shown(start, fake):
    arrivals, one, other = [], start(), start()

    def script(request):
        arrivals.append(time.monotonic())
        return Error(429, headers={"retry-after-ms": 900}) if request.number == 1 else None

    fake.script = script
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(one.ask)
        while not one.waits and not asked.done():
            time.sleep(0.005)
        other.ask()
    assert min(arrivals[1:]) - arrivals[0] >= 0.9
    assert one.waits == ["waiting for the endpoint's rate limit", None]


def test_keep_alive_bytes_do_not_hold_off_the_deadline(job, fake, monkeypatch):
    monkeypatch.setattr(congestion, "FIRST_DEADLINE", 0.5)
    fake.script = first(Hang(keep_alive=True))
    assert job.ask().summary
    assert job.uncertain.calls >= 1


def test_a_stalled_first_call_gets_its_deadline_from_the_calls_that_answer(job, fake, monkeypatch):
    monkeypatch.setattr(congestion, "SHORTEST_DEADLINE", 1.5)
    fake.script = first(Hang())
    assert all(answer.summary for answer in job.ask_many(4))
    assert (len(fake.requests), job.uncertain.calls) == (5, 1)
    assert "waiting for a slow call" in job.waits
    assert job.saved[-1].concurrency is None  # One stall is no sign of a limit.


def test_a_silent_endpoint_is_named(job, fake, monkeypatch):
    monkeypatch.setattr(caller, "_SILENT_SECONDS", 0)
    fake.script = lambda _: wait_until(lambda: job.waits) and None
    job.ask()
    assert job.waits == ["waiting for the endpoint's first answer", None]


def test_a_halt_lets_the_call_in_flight_land_and_starts_no_other(start, fake):
    job = start(concurrency=1)
    fake.script = lambda _: job.halt.cancel() or time.sleep(0.3)
    assert sorted(type(outcome).__name__ for outcome in job.ask_many(3)) == ["Notes", "Stopped", "Stopped"]
    assert (len(fake.requests), job.billed.calls) == (1, 1)


def test_a_call_is_abandoned_when_the_grace_is_over(job, fake):
    fake.script = lambda _: job.halt.cancel(grace=0.05) or Hang()
    with pytest.raises(Stopped, match="Cancelled"):
        job.ask()
    assert job.uncertain.calls == 1


def test_a_halt_ends_a_long_wait(start, fake):
    job = start(on_wait=lambda reason: job.halt.cancel())
    fake.script = lambda _: Error(429, headers={"Retry-After": 500})
    with pytest.raises(Stopped, match="Cancelled"):
        job.ask()


def test_a_paid_answer_survives_a_failure_to_save_what_was_learned(start):
    def full_disk(_):
        raise StoreError("The disk is full.")

    job = start(learned=EndpointProfile(surveyed=True), on_learn=full_disk)
    assert isinstance(job.ask(), Notes)
    assert job.halt.reason.cause == "store"


def test_a_model_that_gives_nothing_usable_is_stopped_early(job, fake):
    fake.script = lambda _: Content("I like trains.")
    job.ask_many(200)
    assert "nothing usable" in str(job.halt.reason)
    assert len(fake.requests) < 100


def gemini_quota(quota, limit):
    message = f"Quota exceeded for metric: host/requests, limit: {limit}, model: m\nPlease retry in 0.01s."
    violation = {"quotaId": f"GenerateRequests{quota}PerProjectPerModel-FreeTier", "quotaValue": str(limit)}
    return Raw(json.dumps([{"error": {"message": message, "details": [{"violations": [violation]}]}}]), 429)


@pytest.mark.parametrize(
    ("quota", "limit", "said"), [("PerDay", 20, "20 a day"), ("PerMinute", 0, "limit: 0")]
)
def test_a_quota_that_no_short_wait_mends_stops_the_run_and_is_named(job, fake, quota, limit, said):
    fake.script = lambda _: gemini_quota(quota, limit)
    with pytest.raises(Stopped, match=said) as stop:
        job.ask()
    assert (stop.value.cause, len(fake.requests)) == ("quota", 1)


def test_a_key_for_a_whole_organisation_is_named_as_the_cause(job, fake):
    fake.script = lambda _: Error(400, "anthropic-workspace-id is required")
    with pytest.raises(Stopped, match="limited to one workspace") as stop:
        job.ask()
    assert (stop.value.cause, len(fake.requests)) == ("key", 1)


def test_a_minutes_quota_is_waited_for(job, fake):
    fake.script = first(gemini_quota("PerMinute", 5))
    assert job.ask().summary


@pytest.mark.parametrize(
    "reply",
    [
        Content(None, "content_filter: RECITATION"),
        Error(400, "Output blocked by content filtering policy"),
        in_200({"message": "Output blocked by content filtering policy"}),
    ],
)
def test_a_filter_against_quoting_is_told_from_other_refusals(job, fake, reply):
    fake.script = lambda _: reply
    with pytest.raises(Recited):
        job.ask()


@pytest.mark.parametrize("gateway", [False, True])
@pytest.mark.parametrize("words", ["insufficient funds", "a context window of 512 tokens", "he was flagged"])
def test_the_models_words_in_an_error_are_not_taken_for_the_vendors(job, fake, words, gateway):
    body = {"error": {"message": "Failed to generate JSON.", "failed_generation": f'{{"summary": "{words}'}}
    if gateway:
        body = {"error": {"message": "Provider returned error", "metadata": {"raw": json.dumps(body)}}}
    fake.script = first(Raw(json.dumps(body), 400))
    assert job.ask().summary
    assert job.model.window is None


def test_a_limit_on_output_a_minute_lowers_the_cap_and_not_the_window(job, fake):
    def script(request):
        said = "Request too large for model `m` on output tokens per minute (OTPM): Limit 1000, Requested {}."
        return Error(429, said.format(cap)) if (cap := request.body["max_tokens"]) > 1000 else None

    fake.script = script
    assert job.ask(answer_tokens=600).summary
    assert ([request.body["max_tokens"] for request in fake.answered], job.model.window) == ([1000], None)
