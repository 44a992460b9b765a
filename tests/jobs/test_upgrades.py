"""A new prompt, a new reader or a newly installed OCR engine changes a report only when asked to."""

import pytest
from support.books import body, pdf, scanned, typeset
from support.endpoint import Error
from support.jobs import Desk, is_read, novel

from bookgist.books.pdf import scans
from bookgist.jobs import text
from bookgist.steps import classify
from bookgist.steps.extract import EXTRACT


@pytest.fixture
def desk(tmp_path, fake):
    return Desk(tmp_path, fake)


@pytest.fixture
def new_prompt(reword):
    return lambda: reword(classify, "TASK", f"{classify.TASK} Be brief.")


@pytest.fixture
def new_reader(monkeypatch):
    """A release whose reader finds one more sentence at the book's end."""
    read_book = text.read_book

    def install():
        monkeypatch.setitem(EXTRACT.versions, "reader", "a later one")
        monkeypatch.setattr(
            text, "read_book", lambda data, *args, **more: read_book(data + b"The ferry sank.", *args, **more)
        )

    return install


def test_a_changed_prompt_is_bought_only_by_a_refresh(desk, fake, new_prompt):
    desk.summarize()
    new_prompt()
    assert (desk.job.estimate().calls, desk.spends()) == (0, [])
    assert desk.job.estimate(refresh=True).calls
    bought = desk.spends(request={"refresh": True})
    assert bought
    assert all("Be brief." in request.system for request in bought)
    assert desk.spends(request={"refresh": True}) == []


def test_a_changed_reader_reads_the_file_again_only_in_a_refresh(desk, fake, new_reader):
    desk.summarize()
    new_reader()
    assert desk.spends() == []
    assert not any(map(is_read, desk.spends(style="study")))
    assert "ferry sank" not in desk.job.book().units[-1].text
    (read,) = filter(is_read, desk.spends(style="study", request={"refresh": True}))
    assert "ferry sank" in read.user
    assert "ferry sank" in desk.job.book().units[-1].text
    assert (desk.spends(style="study"), list(desk.library.check())) == ([], [])


def test_looking_at_a_refresh_changes_no_later_run(desk, fake, new_reader):
    desk.summarize()
    new_reader()
    job, calls = desk.job, len(fake.requests)
    assert job.estimate(refresh=True).calls
    assert job.estimate().calls == 0
    assert (job.update(formats="md").run().status, len(fake.requests)) == ("completed", calls)


def test_a_waiting_ticket_outlasts_an_upgrade_and_a_refresh_says_that_it_may_drop_it(desk, new_reader):
    ticket = desk.summarize(review=True).ticket.id
    new_reader()
    assert (desk.job.changes(), desk.resume().ticket.id) == ([], ticket)
    assert f"may drop ticket {ticket}" in desk.job.changes(refresh=True)[0]
    refreshed = desk.resume(refresh=True)
    assert refreshed.status == "waiting"
    assert [each.id for each in desk.library.reviews()] == [refreshed.ticket.id] != [ticket]


def test_a_refresh_that_stopped_leaves_the_waiting_text_to_be_approved(desk, fake, new_prompt):
    ticket = desk.summarize(review=True).ticket.id
    new_prompt()
    fake.script = lambda _: Error(401, "Incorrect API key.", "invalid_api_key")
    assert desk.resume(refresh=True).cause == "key"
    assert desk.job.review.approve(ticket=ticket).status == "completed"


def test_a_move_to_another_endpoint_is_named_among_the_changes(desk, fake):
    desk.summarize()
    desk.endpoint = fake.environ | {"OPENAI_BASE_URL": fake.url.replace("127.0.0.1", "localhost")}
    (note,) = desk.add(novel()).changes()
    assert "at http://127.0.0.1" in note.partition(" to ")[0]
    assert "at http://localhost" in note.partition(" to ")[2]


@pytest.fixture
def partly_scanned(desk, monkeypatch, ocr_calls):
    """A job with one page that could not be read. The stand-in OCR engine is installed after its run."""

    def run(**options):
        pages = [[scanned(typeset(body(1)))] if n == 20 else typeset(body(n)) for n in range(40)]
        with monkeypatch.context() as without_ocr:
            for module in (scans, text):
                without_ocr.setattr(module, "can_read_scans", lambda: False)
            job = desk.library.add(pdf(pages), name="book.pdf", formats="json", **options)
            desk.id, found = job.id, job.run()
        assert [gap["pages"] for gap in desk.report["gaps"]] == [["21"]]
        return found

    return run


def test_unread_pages_are_read_once_ocr_is_installed(desk, partly_scanned, ocr_calls):
    assert partly_scanned().status == "incomplete"
    assert (desk.resume().status, desk.report["gaps"], len(ocr_calls())) == ("completed", [], 1)
    assert any("before the tide turned, and" in unit.text for unit in desk.job.book().units)


def test_an_approval_covers_the_text_that_waited_though_an_estimate_has_read_more(desk, fake, partly_scanned):
    ticket, calls = partly_scanned(review=True).ticket.id, len(fake.requests)
    job = desk.job
    assert job.estimate().calls
    assert f"may drop ticket {ticket}" in job.changes()[0]
    found = job.review.approve()
    assert (found.status, found.ticket.id, len(fake.requests)) == ("incomplete", ticket, calls)


def test_an_earlier_revision_keeps_its_text_when_ocr_reads_more(desk, partly_scanned):
    first = partly_scanned().revision
    before = desk.job.book()
    assert desk.job.update(style="study").run().status == "completed"
    assert desk.job.book(first) == before != desk.job.book()
    assert desk.job.update(style="executive").run().revision == first
    assert desk.job.book(first) == desk.job.book()


def test_edits_do_not_make_a_new_reader_read_the_file_and_outlast_it(desk, new_reader):
    desk.summarize()
    new_reader()
    first = desk.job.edit.rename(len(desk.job.book().units) - 1, "The End").run().revision
    assert "ferry sank" not in desk.job.book().units[-1].text
    assert desk.spends() == []
    desk.job.update(style="study").run(refresh=True)
    last = desk.job.book().units[-1]
    assert (last.title, "ferry sank" in last.text) == ("The End", True)
    assert "ferry sank" not in desk.job.book(first).units[-1].text
