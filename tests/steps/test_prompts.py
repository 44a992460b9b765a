"""A step's staleness follows its prompts as they are rendered, and an upgrade buys nothing by itself."""

import os
import re
from pathlib import Path

import pytest
from support.endpoint import Content
from support.jobs import is_read, novel

from bookgist.books import read_book
from bookgist.steps import glossary, note_taking, summary
from bookgist.steps.common import prompts
from bookgist.steps.common.asking import Asker
from bookgist.steps.graph import STEPS
from bookgist.steps.model_step import ModelStep
from bookgist.steps.options import WritingOptions

BOOK = read_book(novel([2, 30, *[2] * 11]).encode(), "book.md")
MODEL_STEPS = [step for step in STEPS if isinstance(step, ModelStep)]


@pytest.mark.parametrize("step", MODEL_STEPS, ids=lambda step: step.id)
def test_the_rendered_prompts_match_their_snapshot(step):
    """After changing a prompt on purpose, run this with UPDATE_PROMPTS=1 and read the difference."""
    snapshot = Path(__file__).parent / "prompts" / f"{step.id}.txt"
    text = "\n\n-----\n\n".join(map(prompts.rendered, step.prompts())) + "\n"
    if os.environ.get("UPDATE_PROMPTS"):
        snapshot.write_text(text, "utf-8")
    assert text == snapshot.read_text("utf-8")


def phrases(question):
    """Its sentences and the fields of its schema, without the numbers and languages that are filled in."""
    text = re.sub(r"\d+(, \d+)*|Write in [^.]*", "#", question.instructions)
    fields = re.findall(r'"([a-z_]+)":\{', prompts.schema_of(question.schema).text)
    return {*filter(None, re.split(r"[.;:\n]\s*", text)), *fields}


def test_every_question_that_a_step_asks_is_among_its_declared_prompts(steps, fake, monkeypatch):
    asked, buy = {}, Asker.buy

    def recording(self, tab, question, *more):
        asked.setdefault(tab.step, set()).update(phrases(question))
        return buy(self, tab, question, *more)

    monkeypatch.setattr(Asker, "buy", recording)
    recited = Content(None, "content_filter: RECITATION")
    fake.script = lambda r: recited if is_read(r) and "in your own words" not in r.system else None
    steps.run(BOOK, context_window=2048, writing=WritingOptions("study", "sv", 900, prompts.SAMPLE_FOCUS))
    steps.run(BOOK, custom={"A name": "An instruction."})
    for step in MODEL_STEPS:
        assert asked[step.id] - set().union(*map(phrases, step.prompts())) == set()


@pytest.mark.parametrize(
    ("module", "name", "stale"),
    [
        (prompts, "GROUND_RULES", {step.id for step in MODEL_STEPS}),
        (note_taking, "OWN_WORDS", {"read"}),
        (summary, "REPAIR", {"summary"}),
        (glossary, "TASK", {"glossary"}),
    ],
)
def test_a_changed_word_changes_the_steps_that_send_it(steps, reword, module, name, stale):
    before = {step.id: step.release(steps.settings()) for step in STEPS}
    reword(module, name, getattr(module, name) + " Be brief.")
    assert {step.id for step in STEPS if step.release(steps.settings()) != before[step.id]} == stale


def test_a_new_reading_prompt_costs_nothing_until_a_refresh_reads_again(steps, reword):
    first = len(list(filter(is_read, steps.run(BOOK))))
    reword(prompts, "_LANGUAGES", {"en": "plain English"})
    kept = steps.estimate(BOOK)
    assert (kept.calls, kept.cost_micros, kept.saved_chunks) == (0, 0, first)
    assert steps.run(BOOK) == []
    assert steps.estimate(BOOK, refresh=True).saved_chunks == 0
    assert len(list(filter(is_read, steps.run(BOOK, refresh=True)))) == first


def test_a_refresh_redoes_only_the_step_whose_prompt_changed(steps, reword):
    steps.run(BOOK)
    reword(glossary, "TASK", "Define each numbered term.")
    steps.run(BOOK, refresh=True)
    assert steps.ran == ["glossary", "export"]
