"""Every sentence leads to the book."""

import pytest
from support.endpoint import Content
from support.jobs import Desk, cited, is_read, novel
from support.offline import book_of

from bookgist.books import read_book
from bookgist.steps.common.citing import Cited, Lines, inherited
from bookgist.steps.options import WritingOptions
from bookgist.steps.results import Chunk

TEXT = """2.1 The Ferry

The ferry left the north bank at dawn with nine passengers.[3] "Stop!" cried Ada from the far end of the quay.

- The pilot did not hear her over the noise of the engine.

```
speed = t[0]. Faster
```"""


def lines_of(text):
    return Lines(book_of(text), Chunk(chapter=0, start=0, end=len(text)))


def test_headings_have_no_number_and_no_footnote_mark_passes_for_one():
    assert lines_of(TEXT).shown() == (
        "2.1 The Ferry\n\n[1] The ferry left the north bank at dawn with nine passengers.(3) "
        '[2] "Stop!" cried Ada from the far end of the quay.\n\n'
        "- [3] The pilot did not hear her over the noise of the engine.\n\n[4] ```\nspeed = t[0]. Faster\n```"
    )


@pytest.mark.parametrize("given", [[3, 1, 2, 99, 0], ["1-3"], ["[1]", "2, 3"], "1, 2-3"])
def test_neighbouring_lines_are_one_passage_however_they_are_written(given):
    (span,) = lines_of(TEXT).statement(Cited(text="It left.", cite=given)).evidence
    assert span.quote == TEXT[span.start : span.end] == TEXT[TEXT.index("The ferry") : TEXT.index("\n\n```")]


@pytest.mark.parametrize(("given", "numbers"), [(2, [2]), (None, [])])
def test_a_citation_that_is_no_list_does_not_spoil_the_answer(given, numbers):
    assert Cited(text="It left.", cite=given).cite == numbers


def test_a_list_in_unfenced_code_is_shown_as_it_is():
    assert lines_of(">>> [0] * 4 + [[1], [3]]").shown() == "[1] >>> [0] * 4 + [[1], [3]]"


def test_a_line_that_ends_in_a_colon_brings_what_it_introduces():
    text = "To add one to a counter, write this short statement:\n\n>>> n += 1\n\nIt is common."
    assert lines_of(text).evidence([1])[0].quote.endswith(">>> n += 1")


def test_a_merge_with_too_much_evidence_keeps_the_passages_that_bear_on_it():
    lines = lines_of(
        " ".join(f"The miller of the valley carried sack{n} to the old market." for n in range(40))
    )
    kept = inherited([1], [lines.evidence(range(1, 20, 2)) + lines.evidence([39])], "Sack38 is lost.")
    assert (len(kept), "sack38" in kept[-1].quote) == (10, True)


def test_a_listing_is_cut_from_the_book():
    assert [each.text for each in lines_of(TEXT).listing([3, 4], "Speed")] == ["speed = t[0]. Faster"]


def test_a_text_of_nothing_but_a_heading_can_still_be_cited():
    assert lines_of("The End").evidence([1])[0].quote == "The End"


def test_a_merge_joins_passages_that_overlap():
    lines = lines_of(TEXT)
    assert inherited([2, 1, 7], [lines.evidence([1, 2]), lines.evidence([2, 3])]) == lines.evidence([1, 2, 3])


@pytest.mark.parametrize("language", [None, "fr"])
@pytest.mark.parametrize("window", [None, 2048])
def test_evidence_survives_every_merge_and_translation(steps, fake, monkeypatch, language, window):
    monkeypatch.setattr("bookgist.models.client.in_wrong_language", lambda *_: False)
    book = read_book(novel([30, *[4] * 13]).encode(), "book.md")
    steps.run(book, writing=WritingOptions(language=language), context_window=window)
    report = steps.report
    texts = [(p.text, p) for p in (report.overview, *report.summary.paragraphs)]
    texts += [(each.summary, each) for each in (*report.parts, *report.chapters)]
    assert (steps.outcome, report.gaps, len(report.parts)) == ("completed", [], 3)
    for text, holder in texts:
        assert " ".join(sentence.text for sentence in holder.sentences).split() == text.split()
        for sentence in holder.sentences:
            assert sentence.evidence
            assert all(book.units[s.chapter].text[s.start : s.end] == s.quote for s in sentence.evidence)


def test_a_reviewers_sentence_needs_no_evidence_and_an_untouched_one_keeps_its_own(tmp_path, fake):
    fake.script = lambda r: Content(r.answer | {"summary": [cited("It rained.", 2)]}) if is_read(r) else None
    desk = Desk(tmp_path, fake)
    desk.summarize(novel([2, 2]))
    before = desk.job.report().chapters[0]
    desk.job.review.correct(before.chapter, "It rained. Then it stopped.")
    desk.resume()
    after = desk.job.report().chapters[0]
    assert (after.corrected, [each.evidence for each in after.sentences]) == (
        True,
        [before.sentences[0].evidence, []],
    )
