"""What a release stored opens in every later one. These folders are never regenerated: add a migration."""

import shutil
from pathlib import Path

import pytest
from support.endpoint import Error
from support.jobs import is_read

from bookgist import Library
from bookgist.jobs.cleanup import collect

FIXTURES = Path(__file__).parent.parent / "fixtures"
EVERY_FORMAT = pytest.mark.parametrize("home", ["format-1", "format-2"], indirect=True)


@pytest.fixture
def home(tmp_path, request):
    return shutil.copytree(FIXTURES / getattr(request, "param", "format-1"), tmp_path / "data")


def titled(home, title, environ=None):
    library = Library.open(home, environ=environ or {})
    return library.get(*library.ids(title))


@EVERY_FORMAT
def test_every_file_is_whole_and_every_job_keeps_its_state_and_cost(home):
    assert list(Library.open(home).check()) == []
    found = [titled(home, title).status(thorough=True) for title in ("Finished", "Half", "Waiting")]
    assert [each.status for each in found] == ["completed", "stopped", "waiting"]
    assert all(each.usage.cost_micros for each in found)
    assert all((home / "jobs" / each.job / "revisions" / each.revision).is_dir() for each in found)


@EVERY_FORMAT
def test_a_finished_job_keeps_its_correction_and_is_not_published_again(home):
    job = titled(home, "Finished")
    assert job.estimate().calls == 0
    found = job.run()
    assert (found.status, found.ran) == ("completed", ["export"])
    assert job.report().summary.text == "The valley had a quiet year."
    assert b"The valley had a quiet year." in job.render("html")


@EVERY_FORMAT
def test_a_half_finished_job_reads_only_the_rest(home, fake):
    (home / "config.toml").write_text('[endpoint]\nname = "fixture"\n')
    assert titled(home, "Half", fake.environ).run().status == "completed"
    assert len(list(filter(is_read, fake.requests))) == 2  # of four


@EVERY_FORMAT
def test_a_waiting_job_can_be_approved(home):
    assert titled(home, "Waiting").review.approve("editor").status == "completed"


@pytest.mark.parametrize("home", ["format-2"], indirect=True)
def test_a_readers_questions_place_cards_and_quiz_are_kept(home):
    job = titled(home, "Finished")
    [conversation] = job.conversations.all()
    [card] = [each for each in job.study.cards() if each.attempts]
    assert ([turn.question for turn in conversation.turns], job.place.get()) == (
        ["Who lives in the valley?"],
        1,
    )
    assert (card.back, card.due.date().isoformat()) == ("In my own words.", "2027-01-03")
    assert [question.card.id for question in job.study.quiz().questions] == [card.id]


@pytest.fixture
def online(home, fake):
    (home / "config.toml").write_text('[endpoint]\nname = "fixture"\n')
    return fake.environ


def test_a_waiting_report_keeps_its_text_and_ticket_and_takes_a_correction_for_nothing(home, online, fake):
    job = titled(home, "Waiting", online)
    before, ticket = job.report(), job.status().ticket
    assert (job.run().ticket, job.report()) == (ticket, before)
    job.review.correct("summary", "Mine.")
    assert job.run().ticket.id != ticket.id
    assert (job.report().summary.text, job.report().chapters, fake.requests) == ("Mine.", before.chapters, [])


def test_the_same_command_buys_no_new_default_output(home, online, fake):
    record = titled(home, "Waiting").record
    options = record.settings.options.model_dump(exclude={"outputs", "max_cost"})
    book = (home / "jobs" / record.id / "book").read_bytes()
    job = Library.open(home, environ=online).add(book, name=record.settings.file_name, **options)
    assert (job.estimate().calls, job.run().revision, fake.requests) == (0, record.settings.revision, [])


def test_another_style_reads_nothing_again_and_a_refresh_does(home, online, fake):
    job = titled(home, "Waiting", online).update(style="technical")
    assert job.run().status == "waiting"
    assert (job.report().overview is not None, any(map(is_read, fake.requests))) == (True, False)
    unread = job.estimate(refresh=True)
    job.run(refresh=True)
    assert len(list(filter(is_read, fake.requests))) == unread.chunks - unread.saved_chunks > 0
    assert all(sentence.evidence for chapter in job.report().chapters for sentence in chapter.sentences)
    assert job.run().ran == ["export", "review"]


def test_a_revision_says_that_it_is_kept_until_a_refresh(home, online):
    job = titled(home, "Waiting", online)
    assert [each.kept for each in job.revisions()] == [True]
    job.run()
    assert [each.kept for each in job.revisions()] == [True]
    job.run(refresh=True)
    assert not any(each.kept for each in job.revisions())


def test_a_refresh_that_stopped_leaves_the_old_text_to_be_approved(home, online, fake):
    job = titled(home, "Waiting", online)
    before, ticket = job.report(), job.status().ticket
    fake.script = lambda _: Error(401, "Incorrect API key.", "invalid_api_key")
    assert [job.run(refresh=True).cause for _ in range(2)] == ["key", "key"]
    fake.script, calls = None, len(fake.requests)
    assert job.review.approve(ticket=ticket.id).status == "completed"
    assert (job.report(), len(fake.requests)) == (before, calls)


def test_a_refreshed_report_is_no_longer_a_kept_one(home, online, fake):
    job = titled(home, "Waiting", online)
    job.run()
    job.run(refresh=True)
    assert job.report().overview
    assert (job.changes(), job.run().ran) == ([], ["export", "review"])
    job.review.correct(job.report().chapters[0].chapter, "The miller left.")
    assert "summary" in job.run().ran


def test_a_kept_report_outlasts_a_clean_up_and_takes_a_chapters_correction(home, online, fake):
    job = titled(home, "Finished", online)
    job.run()
    job.review.correct(job.report().chapters[0].chapter, "The miller left.")
    job.run()
    library = Library.open(home, environ=online)
    list(collect(library.runner, 0, free=True))
    job.run()
    report = job.report()
    assert (report.summary.text, report.chapters[0].summary) == (
        "The valley had a quiet year.",
        "The miller left.",
    )
    assert (list(library.check()), fake.requests) == ([], [])
    assert job.update(style="technical", offline=False).estimate().saved_chunks == job.estimate().chunks


@EVERY_FORMAT
def test_a_stored_job_can_be_retitled_without_reading_it_again(home, fake):
    (home / "config.toml").write_text('[endpoint]\nname = "fixture"\n')
    job = titled(home, "Waiting", fake.environ)
    first, before = job.status().revision, job.book()
    assert job.edit.title("The Dale").run().status == "waiting"
    assert (job.report().title, job.book(first)) == ("The Dale", before)
    assert not any(map(is_read, fake.requests))
