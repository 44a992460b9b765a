"""One bad passage, or a small window, never blocks the book."""

import pytest
from support.endpoint import Content, Error
from support.jobs import Desk, bought_twice, cited, is_read, novel, paragraph

FILTERED = Error(400, "The prompt triggered the content filter.", "content_filter")
BOOK = novel([2, 8, 2])
BAD = paragraph("2.6")


@pytest.fixture
def desk(tmp_path, fake):
    return Desk(tmp_path, fake)


def test_a_refused_passage_is_a_named_gap_that_a_later_run_fills(desk, fake):
    fake.script = lambda request: FILTERED if BAD in request.prose else None
    assert desk.summarize(BOOK, chunk_tokens=1000).status == "incomplete"
    (gap,) = desk.report["gaps"]
    assert (gap["missing"], gap["reason"]) == ("passage", "refused")
    assert gap["passage"]["start"] > 0  # the chapter's first half was read
    assert gap["passage"]["quote"][:30] in desk.download("md")
    assert len(desk.report["chapters"]) == 3

    fake.script = None
    (asked,) = filter(is_read, desk.spends(BOOK, chunk_tokens=1000))
    assert BAD in asked.prose
    assert desk.report["gaps"] == []


def test_a_call_refused_for_its_borrowed_context_is_tried_without(desk, fake):
    fake.script = lambda request: FILTERED if "BEFORE:" in request.prose else None
    assert desk.summarize(BOOK).status == "completed"


def test_another_model_fills_only_the_gaps(desk, fake):
    fake.script = lambda r: FILTERED if BAD in r.prose and r.body["model"] != "spare" else None
    assert desk.summarize(BOOK, chunk_tokens=1000).status == "incomplete"
    asked = desk.spends(BOOK, chunk_tokens=1000, request={"spare_model": "spare"})
    assert [BAD in request.prose for request in asked if request.body["model"] == "spare"] == [True]
    assert desk.spends(BOOK, chunk_tokens=1000) == []
    assert desk.report["other_models"] == ["spare"]


def test_a_chunk_that_never_gives_a_usable_answer_is_split(desk, fake):
    fake.script = lambda r: Content("No.") if BAD in r.prose and paragraph("2.0") in r.prose else None
    assert desk.summarize(BOOK, chunk_tokens=1000).status == "completed"
    assert any(BAD in r.prose and paragraph("2.0") not in r.prose for r in filter(is_read, fake.requests))


@pytest.mark.parametrize(
    ("task", "output"),
    [
        ("Write its summary", "summary"),
        ("Write the page", "overview"),
        ("Merge those", "concepts"),
        ("flash card", "study_notes"),
    ],
)
def test_an_output_that_gets_no_answer_is_a_gap_and_the_others_are_made(desk, fake, task, output):
    fake.script = lambda request: FILTERED if task in request.system else None
    assert desk.summarize(BOOK).status == "incomplete"
    assert [gap["missing"] for gap in desk.report["gaps"]] == [output]
    assert desk.report["chapters"]
    assert desk.report["glossary"]


def test_a_book_refused_from_end_to_end_stops_without_a_report(desk, fake):
    fake.script = lambda request: FILTERED
    assert desk.summarize(BOOK).status == "stopped"
    assert desk.status.downloads == []


def test_a_small_window_is_learned_and_the_whole_book_is_still_read(desk, fake):
    book, overflow = novel([45, 3] * 8), "This model's maximum context length is 2048 tokens."
    fake.script = lambda r: Error(400, overflow, "context_length_exceeded") if r.tokens > 2048 else None
    assert desk.summarize(book, chunk_tokens=4000).status == "completed"
    read = " ".join(request.prose for request in fake.answered if is_read(request))
    assert all(text in read for text in book.strip().split("\n\n") if not text.startswith("#"))
    assert not bought_twice(fake)
    assert all(request.answered for request in desk.spends(book, chunk_tokens=4000, style="study"))


def test_the_budget_is_never_exceeded_and_a_larger_one_goes_on(desk, fake):
    found = desk.summarize(novel([2] * 30), max_cost=0.003)
    assert (found.status, found.cause) == ("stopped", "budget")
    assert 0 < found.usage.cost_micros <= 3000
    assert desk.summarize(novel([2] * 30), max_cost=1).status == "completed"
    assert not bought_twice(fake)


def test_many_known_gaps_never_stop_a_later_run(desk, fake):
    book, bad = novel([2] * 40), [paragraph(f"{number}.0") for number in range(2, 41, 2)]
    fake.script = lambda r: Content("", "content_filter") if any(text in r.prose for text in bad) else None
    assert [desk.summarize(book, concurrency=1).status for _ in range(2)] == ["incomplete"] * 2


def test_a_batch_that_was_halved_stays_halved(desk, fake):
    fake.script = lambda r: Content("No.") if "flash card" in r.system and "[2] " in r.user else None
    assert desk.summarize(BOOK).status == "completed"
    assert any("flash card" in r.system and "[2] " in r.user for r in fake.requests)
    fake.script = None
    next(desk.folder.glob("jobs/*/steps/study_notes/*")).unlink()
    assert desk.spends(BOOK) == []


def test_a_window_learned_while_writing_changes_no_prompt_after_a_crash(desk, fake):
    book, overflow = novel([2] * 60), "This model's maximum context length is 4096 tokens."
    fake.script = lambda r: Error(400, overflow, "context_length_exceeded") if r.tokens > 4096 else None
    assert desk.summarize(book, outputs="summary", words=1200).status == "completed"
    assert not all(request.answered for request in fake.requests)
    next(desk.folder.glob("jobs/*/steps/summary/*")).unlink()
    assert desk.spends(book, outputs="summary", words=1200) == []


def only_a_summary(request):
    return Content({"summary": [cited("The valley had a quiet year.")]}) if is_read(request) else None


def test_notes_that_list_nothing_are_asked_for_again(desk, fake):
    fake.script = lambda r: None if "left every list empty" in r.system else only_a_summary(r)
    assert desk.summarize(BOOK, chunk_tokens=1000).status == "completed"
    assert len(list(filter(is_read, fake.requests))) == 4  # the two short chapters are asked about once
    assert desk.report["chapters"][1]["key_points"]


def test_notes_that_stay_empty_are_a_gap_that_a_later_run_fills(desk, fake):
    fake.script = only_a_summary
    assert desk.summarize(BOOK, chunk_tokens=1000).status == "incomplete"
    assert [gap["missing"] for gap in desk.report["gaps"]] == ["passage", "concepts", "glossary"]
    assert desk.report["chapters"][1]["summary"] == "The valley had a quiet year."

    # The endpoint's random terms may all be people's names too, which the glossary leaves out.
    terms = [{"term": "kettle", "definition": "A pot.", "cite": [1]}]
    fake.script = lambda r: Content(r.answer | {"terms": terms}) if is_read(r) else None
    fake.requests.clear()
    assert desk.resume().status == "completed"
    (asked,) = filter(is_read, fake.requests)
    assert BAD in asked.prose
    assert desk.report["concepts"]
    assert desk.report["glossary"]


def test_short_poems_with_nothing_to_list_are_no_gap(desk, fake):
    fake.script = only_a_summary
    assert desk.summarize(novel([2] * 4)).status == "completed"
    assert not any("left every list empty" in request.system for request in fake.requests)


def test_a_book_with_no_terms_has_no_gap_that_nothing_could_fill(desk, fake):
    fake.script = lambda r: Content(r.answer | {"terms": []}) if is_read(r) else None
    assert desk.summarize(BOOK).status == "completed"
    assert desk.report["glossary"] == []


def test_a_filter_against_quoting_costs_a_second_call_and_not_the_passage(desk, fake):
    recited = Content(None, "content_filter: RECITATION")
    fake.script = lambda r: recited if is_read(r) and "in your own words" not in r.system else None
    asked = list(filter(is_read, desk.spends(novel([2] * 30))))
    assert (len(asked), desk.report["gaps"]) == (60, [])
