"""`make lint` checks the real catalogue. These tests show that the check finds what it should."""

import runpy
from pathlib import Path

import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/messages.py"))
SOURCE = '''
"""A docstring is no message."""
LATE = "The ferry is late."
def cross(name, calls):
    log("ferry left")
    raise Stopped(f"Cannot {name} the ferry for {calls} {'call' if calls == 1 else 'calls'}.")
'''
ONE, MANY = "Cannot {1} the ferry for {2} call.", "Cannot {1} the ferry for {2} calls."
WHOLE = {"The ferry is late.": None, ONE: "{2}：{1}", MANY: "{2}：{1}"}


@pytest.fixture
def faults(tmp_path):
    def review(catalogue, module="ferry.py"):
        (tmp_path / module).parent.mkdir(exist_ok=True)
        (tmp_path / module).write_text(SOURCE)
        return SCRIPT["review"](dict.fromkeys(SCRIPT["library_messages"]()) | catalogue, tmp_path)[1]

    return review


def test_each_message_in_the_source_needs_an_entry(faults):
    assert faults({ONE: ""}) == [
        "missing (ferry.py:3): 'The ferry is late.'",
        f"missing (ferry.py:6): {ONE!r}",
        f"missing (ferry.py:6): {MANY!r}",
    ]
    assert faults(WHOLE | {"Cannot board the ferry for {1} calls.": "{1}"}) == []


def test_among_prompts_only_what_is_raised_is_a_message(faults):
    assert faults({ONE: WHOLE[ONE]}, "steps/ferry.py") == [f"missing (steps/ferry.py:6): {MANY!r}"]


def test_a_reworded_message_and_a_lost_value_are_found(faults):
    assert faults(WHOLE | {"The boat is late.": "船晚点了。", ONE: "{1}"}) == [
        "gone: 'The boat is late.' = '船晚点了。'",
        f"other slots than the English (ferry.py:6): {ONE!r}",
    ]
