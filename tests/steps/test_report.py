"""A report says who wrote it, and what it does not cover."""

from dataclasses import replace

import pytest
from support.endpoint import MODEL, Content, Error
from support.jobs import cited, is_read, novel

from bookgist.books import Unit, read_book

BOOK = read_book(novel([8, 8, 8]).encode(), "book.md")
FILTERED = Error(400, "The prompt triggered the content filter.", "content_filter")


@pytest.mark.parametrize("task", ["Take notes", "its kind", "Write its summary", "flash card"])
def test_a_spare_model_is_named_wherever_its_answers_are_used(steps, fake, task):
    fake.script = lambda r: FILTERED if task in r.system and r.body["model"] == MODEL else None
    steps.run(BOOK, spare="/home/ada/models/spare.gguf")
    assert (steps.report.model, steps.report.other_models) == (MODEL, ["spare.gguf"])
    for job in ("job", "another job"):
        steps.place = replace(steps.place, job=job)
        assert steps.run(BOOK) == []
        assert steps.report.other_models == ["spare.gguf"]


def test_a_spare_model_that_was_not_needed_is_not_named(steps):
    steps.run(BOOK, spare="spare")
    assert steps.report.other_models == []


def test_a_spare_model_fills_notes_that_stay_empty(steps, fake):
    fake.script = lambda r: (
        Content({"summary": [cited("A year.")]}) if is_read(r) and r.body["model"] == MODEL else None
    )
    steps.run(BOOK)
    assert steps.outcome == "incomplete"
    steps.run(BOOK, spare="spare")
    assert (steps.outcome, steps.report.other_models) == ("completed", ["spare"])


@pytest.mark.parametrize(("choice", "covered"), [(None, 3), ("1-2", 2), ("3-4", 1)])
def test_coverage_counts_the_included_chapters(steps, choice, covered):
    preface = Unit(title="Preface", text="This book is about a valley.", included=False)
    steps.run(BOOK.model_copy(update={"units": [preface, *BOOK.units]}), chapters=choice, writer=None)
    assert dict(steps.report.coverage) == {"chapters": covered, "of": 3}


def test_unread_pages_are_a_gap_and_every_run_tries_them_again(steps):
    scanned = BOOK.model_copy(update={"unread_pages": ["4", "9"]})
    steps.run(scanned)
    (gap,) = steps.report.gaps
    assert (steps.outcome, gap.missing, gap.reason, gap.pages) == (
        "incomplete",
        "pages",
        "unreadable",
        ["4", "9"],
    )
    assert steps.estimate(scanned).calls == 0
    assert steps.run(scanned) == []
    assert (steps.outcome, steps.readings) == ("incomplete", 2)
    steps.run(BOOK)
    assert (steps.outcome, steps.report.gaps) == ("completed", [])
