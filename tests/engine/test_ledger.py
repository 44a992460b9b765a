import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from bookgist.engine import Budget, Halt, Ledger, Tab, Usage
from bookgist.errors import Stopped
from bookgist.store import FolderStore


def spend(micros):
    return Usage(calls=1, cost_micros=micros)


def tab(ledger):
    return Tab(ledger, Halt(), "step", "answer")


def test_totals_are_sums_of_billed_attempts_with_lost_ones_apart(tmp_path):
    ledger = Ledger(FolderStore(tmp_path), "ledger")
    for outcome in (lambda a: a.billed(spend(3)), lambda a: a.billed(spend(4)), lambda a: a.free(), id):
        with tab(ledger).attempt(spend(10)) as attempt:
            outcome(attempt)
    totals = Ledger(FolderStore(tmp_path), "ledger").totals()
    assert totals == ledger.totals()
    assert (totals.billed, totals.uncertain) == (Usage(calls=2, cost_micros=7), spend(10))


def test_a_call_lost_in_a_crash_counts_against_the_budget(tmp_path):
    tab(Ledger(FolderStore(tmp_path), "ledger")).attempt(spend(10)).__enter__()
    ledger = Ledger(FolderStore(tmp_path), "ledger", Budget(micros=15))
    with pytest.raises(Stopped, match="budget"), tab(ledger).attempt(spend(10)):
        pass


def test_a_call_reserves_its_worst_case_and_if_lost_counts_at_its_likely_cost(tmp_path):
    ledger = Ledger(FolderStore(tmp_path), "ledger", Budget(micros=15))
    with tab(ledger).attempt(spend(10), likely=spend(3)):
        after_a_kill = Ledger(FolderStore(tmp_path), "ledger").totals()
    assert after_a_kill.uncertain == ledger.totals().uncertain == spend(3)
    with pytest.raises(Stopped, match="budget"), tab(ledger).attempt(spend(13), likely=spend(1)):
        pass


def test_calls_in_flight_never_take_the_total_past_the_budget(tmp_path):
    ledger = Ledger(FolderStore(tmp_path), "ledger", Budget(micros=100))

    def call(_):
        with suppress(Stopped), tab(ledger).attempt(spend(30)) as attempt:
            threading.Event().wait(0.005)
            attempt.billed(spend(10))

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(call, range(40)))
    assert ledger.totals().billed.cost_micros == 80  # a ninth worst case would make 110


def test_calls_of_unknown_price_count_at_the_assumed_one_and_are_never_reported_as_cost(tmp_path):
    ledger = Ledger(FolderStore(tmp_path), "ledger", Budget(micros=5000))
    unpriced = Usage(calls=1, input_tokens=100, output_tokens=20, unpriced_tokens=120)
    for usage in (Usage(calls=1, output_tokens=500, cost_micros=7), unpriced):
        with tab(ledger).attempt(usage) as attempt:
            attempt.billed(usage)
    billed = ledger.totals().billed
    assert (billed.cost_micros, billed.budget_micros) == (7, 7 + 100 * 15 + 20 * 75)
    with pytest.raises(Stopped, match=r"is assumed.*prices = "), tab(ledger).attempt(unpriced):
        pass


def test_a_record_from_before_assumed_prices_counts_against_the_budget(tmp_path):
    store = FolderStore(tmp_path)
    usage = b'{"calls":1,"input_tokens":100,"output_tokens":20,"unpriced_tokens":120}'
    store.put("ledger/old.json", b'{"step":"read","answer":"a","settled":true,"usage":%b}' % usage)
    assert Ledger(store, "ledger").totals().billed.budget_micros == 100 * 15 + 20 * 75


def test_totals_count_the_calls_in_flight(tmp_path):
    ledger = Ledger(FolderStore(tmp_path), "ledger")
    with tab(ledger).attempt(spend(1)), tab(ledger).attempt(spend(1)):
        assert ledger.totals().in_flight == 2
    assert ledger.totals().in_flight == 0


@pytest.mark.parametrize("guest_first", [True, False])
def test_a_run_and_a_guest_share_one_budget(tmp_path, guest_first):
    first, second = (
        Ledger(FolderStore(tmp_path), "ledger", Budget(micros=15), guest=guest)
        for guest in (guest_first, not guest_first)
    )
    with tab(first).attempt(spend(10), likely=spend(1)) as attempt:
        with pytest.raises(Stopped, match="budget"), tab(second).attempt(spend(10)):
            pass
        attempt.billed(spend(4))
    with tab(second).attempt(spend(10)) as attempt:
        attempt.billed(spend(5))
    assert first.totals() == second.totals()
    assert (first.totals().billed, first.totals().uncertain) == (Usage(calls=2, cost_micros=9), Usage())
