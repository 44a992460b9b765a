import pytest
from support.asking import PASSAGE
from support.command import wait_until
from support.endpoint import Content, Reset

from bookgist.engine import Budget
from bookgist.errors import Stopped
from bookgist.models import EndpointProfile


def test_the_budget_holds_against_the_dearest_possible_replies(start, fake):
    def dearest(request):
        sent = len((request.system + request.user).encode())
        return Content(usage={"prompt_tokens": sent, "completion_tokens": request.body["max_tokens"]})

    fake.script = dearest
    job = start(budget=Budget(micros=10_000))
    job.ask_many(60)
    assert job.halt.reason.cause == "budget"
    assert 8_000 < job.billed.cost_micros <= 10_000


def test_the_budget_in_dollars_holds_when_the_price_is_unknown(start, fake):
    job = start(model="unheard-of", budget=Budget(micros=200_000))
    job.ask_many(100)
    assert "is assumed" in str(job.halt.reason)
    assert job.billed.cost_micros == 0
    assert 100_000 < job.billed.budget_micros <= 200_000


def test_a_lost_call_counts_at_about_what_it_would_have_cost(job, fake):
    answer = Content({"summary": "The keeper lit the lamp. " * 24})
    fake.script = lambda request: Reset() if request.number == 1 else answer
    job.ask(PASSAGE * 100)
    assert job.uncertain.calls == job.billed.calls == 1
    assert job.billed.cost_micros <= job.uncertain.cost_micros < 1.3 * job.billed.cost_micros


def test_reservations_grow_once_the_cap_is_ignored_and_stay_so_for_the_job(start, fake):
    fake.script = lambda _: Content(usage={"prompt_tokens": 100, "completion_tokens": 20_000})  # $0.012
    job = start(budget=Budget(micros=100_000))
    job.ask_many(60)
    assert job.halt.reason.cause == "budget"
    assert 50_000 < job.billed.cost_micros <= 100_000

    saved = EndpointProfile.model_validate_json(job.saved[-1].model_dump_json())
    resumed = start(learned=saved, budget=Budget(micros=10_000))
    with pytest.raises(Stopped, match="budget"):
        resumed.ask()
    assert resumed.billed.calls == 0


def test_a_call_that_waited_for_the_budget_reserves_again_after_an_overrun(start, fake):
    job = start(budget=Budget(micros=1100))  # room for one reservation and one bill, not two reservations

    def overrun(_):
        wait_until(lambda: job.model._quota.in_flight == 2)
        return Content(usage={"prompt_tokens": 100, "completion_tokens": 720})

    fake.script = overrun
    job.ask_many(2)
    assert (len(fake.requests), job.halt.reason.cause) == (1, "budget")


def test_an_overrun_is_seen_without_reported_usage(job, fake):
    fake.script = lambda _: Content({"summary": "word " * 1600}, usage={})
    job.ask()
    assert job.saved[-1].longest_overrun == job.billed.output_tokens >= 2000


def test_cached_input_and_hidden_thinking_are_counted(job, fake):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1200}
    fake.script = lambda _: Content(usage=usage | {"prompt_tokens_details": {"cached_tokens": 800}})
    job.ask()
    billed = job.billed
    assert (billed.output_tokens, billed.cached_tokens) == (200, 800)
    assert (billed.cost_micros, billed.cache_saved_micros) == (210, 60)


def test_a_reply_without_usage_is_billed_by_estimate(start, fake):
    fake.script = lambda _: Content(usage={})
    job = start(model="unheard-of")
    job.ask()
    assert job.billed.unpriced_tokens > fake.requests[0].tokens
