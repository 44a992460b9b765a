"""The reader's edits are saved with the job, and buy only the chunks that they change."""

import pytest
from support.jobs import Desk, is_read, novel, paragraph

from bookgist import BadInput

BOOK = novel([2, 9, 9, 2])
ONE, TWO, THREE, FOUR = range(-4, 0)


@pytest.fixture
def desk(tmp_path, fake):
    desk = Desk(tmp_path, fake)
    desk.summarize(BOOK)
    return desk


def at(job, chapter):
    return len(job.book().units) + chapter


def run(desk, job):
    """The text of each chunk that the run reads."""
    before, expected = len(desk.fake.requests), job.estimate()
    assert job.run().status in ("completed", "waiting")
    reads = [
        request.prose.partition("TEXT:")[2] for request in desk.fake.requests[before:] if is_read(request)
    ]
    assert len(reads) == expected.chunks - expected.saved_chunks
    return reads


def quotes_are_true(job, revision=None):
    report = job.report(revision)
    statements = [each for chapter in report.chapters for each in chapter.sentences + chapter.key_points]
    spans = [span for statement in statements for span in statement.evidence]
    assert spans
    return all(job.source(s.chapter, revision).text[s.start : s.end] == s.quote for s in spans)


def test_new_titles_buy_no_reading_and_are_kept_by_later_runs(desk):
    job = desk.job
    job.edit.rename(at(job, TWO), "The Flood").edit.title("The Dale").edit.author("Ann Lee")
    assert job.changes() == [
        "This changes the job's saved choices: the title from The Valley to The Dale; "
        "the author from none to Ann Lee; the chapters (1 renamed)."
    ]
    assert desk.job.record.title == "The Valley"
    assert run(desk, job) == []
    assert desk.spends(BOOK) == []
    report = desk.report
    assert (report["title"], report["author"], report["chapters"][1]["title"]) == (
        "The Dale",
        "Ann Lee",
        "The Flood",
    )
    assert desk.library.ids("dale lee") == [desk.id]


@pytest.mark.parametrize("number", range(1, 9))
def test_a_split_reads_at_most_the_halves_of_one_chunk(desk, number):
    job = desk.job
    reads = run(desk, job.edit.split(at(job, TWO), paragraph(f"2.{number}"), "Later"))
    assert len(reads) <= 2
    assert sum(paragraph(f"2.{n}")[:60] in text for n in range(9) for text in reads) <= 4
    assert [chapter["title"] for chapter in desk.report["chapters"]][1:4] == [
        "Chapter 2",
        "Later",
        "Chapter 3",
    ]
    assert quotes_are_true(desk.job)


def test_a_join_reads_only_the_chunk_that_gains_the_heading(desk):
    job = desk.job
    (read,) = run(desk, job.edit.join(at(job, THREE)))
    assert read.split()[:2] == ["Chapter", "3"]
    assert desk.report["coverage"] == {"chapters": 3, "of": 3}


def test_leaving_a_chapter_out_reads_nothing_and_going_back_is_free(desk, fake):
    first, report, job = desk.status.revision, desk.download("md"), desk.job
    assert run(desk, job.edit.include(at(job, TWO), False)) == []
    assert desk.report["coverage"] == {"chapters": 3, "of": 3}
    calls = len(fake.requests)
    assert desk.job.edit.reset().run().revision == first
    assert (len(fake.requests), desk.download("md")) == (calls, report)


def test_an_earlier_revision_opens_with_its_own_passages(desk):
    first, job = desk.status.revision, desk.job
    run(desk, job.edit.split(at(job, ONE), paragraph("1.1")))
    assert [each.edited for each in desk.job.revisions()] == [False, True]
    assert quotes_are_true(desk.job, first)
    span = desk.job.ask("Who sold the anchors?", offline=True, revision=first).evidence[-1]
    assert desk.job.source(span.chapter, first).text[span.start : span.end] == span.quote
    with pytest.raises(BadInput, match="no such revision"):
        desk.job.source(0, "0" * 12)


def test_a_choice_of_chapters_follows_its_text(desk):
    desk.summarize(BOOK, chapters="2,4")
    job = desk.job
    job.edit.split(at(job, ONE), paragraph("1.1")).edit.split(at(job, TWO), paragraph("2.5"))
    assert job.record.settings.options.chapters == "3-4,6"
    assert job.edit.reset().record.settings.options.chapters == "2,4"


def test_a_correction_follows_its_chapter_and_waits_while_that_is_cut_up(desk):
    desk.summarize(BOOK, review=True)
    job = desk.job
    job.review.correct(at(job, THREE), job.review.text(at(job, THREE)).replace(". ", ". It rained. ", 1))
    job.run()

    def corrected():
        return [chapter.title for chapter in desk.job.report().chapters if chapter.corrected]

    job.edit.split(at(job, ONE), paragraph("1.1"))
    assert not job.drops_corrections()
    run(desk, job)
    assert (corrected(), quotes_are_true(desk.job)) == (["Chapter 3"], True)
    job.edit.join(at(job, FOUR))
    assert "sets aside a reviewer's correction" in job.changes()[1]
    run(desk, job)
    assert corrected() == []
    run(desk, job.edit.reset())
    assert corrected() == ["Chapter 3"]


def test_the_text_as_found_outlives_the_revision_that_used_it(desk):
    job = desk.job
    run(desk, job.edit.join(at(job, THREE)))
    assert desk.library.garbage(0, free=True)
    assert list(desk.library.check()) == []
    (desk.folder / "jobs" / desk.id / "book").unlink()  # as good as a PDF whose password is not at hand
    assert desk.job.edit.reset().run().status == "completed"


def test_an_edited_text_that_is_lost_is_made_again_at_no_cost(desk, fake):
    job = desk.job
    run(desk, job.edit.join(at(job, THREE)))
    report, calls = desk.download("md"), len(fake.requests)
    for path in desk.folder.glob("jobs/*/steps/extract/*"):
        path.unlink()
    assert (desk.resume().status, desk.download("md"), len(fake.requests)) == ("completed", report, calls)
