import shutil

import pytest
from support.command import Shell
from support.endpoint import Error
from support.jobs import Desk, is_read, novel, paragraph

from bookgist import BadInput, Busy, Stopped
from bookgist.store import FolderStore

EDITION = novel().replace(paragraph("3.1"), paragraph("new"))


@pytest.fixture
def desk(tmp_path, fake):
    return Desk(tmp_path / "data", fake)


def keys(desk):
    return {entry.key for entry in desk.store.list("")}


def gc(desk, days=0, free=True):
    return desk.library.garbage(days, free=free)


def test_check_names_any_file_that_is_damaged(desk, tmp_path):
    desk.publish(f"folder:{tmp_path}/vault")
    assert list(desk.library.check()) == []
    for key in keys(desk):
        whole = (path := desk.folder / key).read_bytes()
        path.write_bytes(whole[: len(whole) // 2])
        assert [(problem.key, problem.fault) for problem in desk.library.check()] == [(key, "damaged")]
        path.write_bytes(whole)


@pytest.mark.parametrize(
    "pattern", ["answers/*/*", "jobs/*/book", "jobs/*/steps/read/*", "**/report.md", "library/*"]
)
def test_check_names_a_missing_file_and_a_run_mends_it(desk, pattern):
    desk.summarize()
    (path := next(desk.folder.glob(pattern))).unlink()
    assert [(desk.folder / p.key, p.fault) for p in desk.library.check()] == [(path, "missing")]
    desk.summarize()
    assert list(desk.library.check()) == []


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_delete_removes_all_that_only_that_book_used(desk, order):
    books, jobs = [novel(), EDITION], []
    for book in books:
        jobs.append(desk.summarize(book).job)
    desk.library.delete(jobs[order[0]])
    assert desk.spends(books[order[1]]) == []
    desk.library.delete(jobs[order[1]])
    assert keys(desk) == {"format.json"}


def test_delete_spares_what_an_unfinished_edition_has_used(desk, fake):
    first = desk.summarize().job
    fake.script = lambda request: Error(401, "Bad key.") if is_read(request) else None
    assert desk.summarize(EDITION).status == "stopped"
    desk.library.delete(first)
    fake.script = None
    assert len(list(filter(is_read, desk.spends(EDITION)))) == 1


def test_an_answer_that_is_taken_up_while_it_is_being_deleted_survives(desk, fake):
    first = desk.summarize().job

    class Overtaken(FolderStore):
        def delete(self, key):
            if key == doomed:
                desk.summarize(EDITION)
            super().delete(key)

    probe = Desk(desk.folder.with_name("probe"), fake)
    probe.summarize(EDITION)
    common = {path.name for path in probe.answers("read")}
    doomed = next(str(p.relative_to(desk.folder)) for p in desk.answers("read") if p.name in common)
    Desk(desk.folder, fake, Overtaken(desk.folder)).library.delete(first)
    assert desk.spends(EDITION) == []


def test_check_names_a_lost_record_that_cannot_be_made_again(desk, tmp_path):
    desk.summarize()
    desk.job.review.correct("summary", "Mine.")
    desk.publish(f"folder:{tmp_path}/vault")
    lost = [next(desk.folder.rglob(name)) for name in ("corrections/1.json", "ticket.json", "intent.json")]
    for path in lost:
        path.unlink()
    assert [desk.folder / problem.key for problem in desk.library.check()] == lost
    assert desk.library.reviews() == []


@pytest.mark.parametrize(
    ("pattern", "named"),
    [("jobs/*/tickets", "ticket.json"), ("posts", "1/intent.json"), ("jobs/*/ledger", "/ledger")],
)
def test_check_names_a_folder_that_a_copy_left_out(desk, tmp_path, pattern, named):
    desk.publish(f"folder:{tmp_path}/vault")
    shutil.rmtree(next(desk.folder.glob(pattern)))
    assert any(problem.key.endswith(named) for problem in desk.library.check())


def test_what_a_copy_from_windows_leaves_beside_each_file_is_ignored(desk):
    desk.summarize()
    for key in keys(desk):
        (desk.folder / f"{key}:Zone.Identifier").write_text("[ZoneTransfer]")
    assert list(desk.library.check()) == desk.spends() == []


def test_a_damaged_earlier_revision_is_named_as_one_and_can_be_freed(desk):
    desk.summarize()
    (next(desk.folder.rglob("settings.json"))).write_text("{")
    desk.summarize(style="study")
    (problem,) = desk.library.check()
    assert "earlier revision" in problem.remedy
    gc(desk)
    assert list(desk.library.check()) == []


def test_settings_that_never_ran_keep_nothing_from_gc(desk):
    desk.library.upload(novel().encode(), "book.md")
    desk.summarize(style="study")
    stale = next(desk.folder.glob("jobs/*/steps/read")) / "of-an-older-prompt.json"
    stale.write_text("{}")
    gc(desk, days=None)
    assert not stale.exists()


def test_adding_a_book_again_mends_its_record_with_the_settings_under_review(desk):
    for style in ("study", "technical", "study"):
        ticket = desk.summarize(style=style, review=True, max_cost=0.5).ticket
    settings = desk.job.record.settings
    next(desk.folder.glob("library/*")).write_text("{")
    desk.library.upload(novel().encode(), "renamed.md")
    assert (desk.job.record.settings, desk.status.ticket) == (settings, ticket)


def test_a_lost_correction_stops_a_new_command_too(desk):
    desk.summarize()
    desk.job.review.correct("summary", "Mine.")
    desk.resume()
    next(desk.folder.rglob("corrections/1.json")).unlink()
    with pytest.raises(Stopped, match="corrections is damaged or missing"):
        desk.summarize()


def test_a_running_process_does_not_write_over_a_newer_format(desk):
    desk.summarize()
    (desk.folder / "format.json").write_text('{"format": 99}')
    with pytest.raises(BadInput, match="format 99"):
        desk.summarize()
    assert "99" in (desk.folder / "format.json").read_text()


def test_a_deleted_jobs_report_is_no_longer_overwritten(desk, tmp_path):
    desk.summarize(formats="md")
    desk.job.save(tmp_path / "out")
    desk.library.delete(desk.job.id)
    desk.summarize(formats="md", style="study")
    assert desk.job.save(tmp_path / "out").set_aside


def test_gc_frees_only_when_told_and_keeps_every_revision_by_default(desk):
    desk.summarize()
    first = set(desk.folder.glob("answers/*/*"))
    desk.summarize(model="gpt-4o")
    before, second = keys(desk), set(desk.folder.glob("answers/*/*")) - first
    assert gc(desk, days=None) == gc(desk, days=1) == []
    (shown,) = gc(desk, free=False)
    assert keys(desk) == before

    assert gc(desk) == [shown]
    assert len(before - keys(desk)) == len(shown.files) + len(shown.answers)
    assert (len(shown.revisions), len(shown.answers)) == (1, len(first))
    assert set(desk.folder.glob("answers/*/*")) == second
    assert desk.spends(model="gpt-4o") == []
    assert list(desk.library.check()) == []


def test_gc_keeps_what_was_published_corrected_or_waits(desk, tmp_path):
    target = f"folder:{tmp_path}/vault"
    desk.publish(target)
    desk.summarize(style="study")
    desk.job.review.correct("summary", "Mine.")
    desk.resume()
    ticket = desk.summarize(style="technical", publish=target).ticket
    assert [len(garbage.revisions) for garbage in gc(desk)] == [1]  # the study style before its correction
    assert desk.resume().ticket == ticket
    assert desk.spends() == desk.spends(style="study") == []
    assert desk.report["summary"]["text"] == "Mine."


def test_a_running_or_unfinished_job_loses_no_answer(desk):
    desk.summarize()
    desk.summarize(model="gpt-4o", request={"until": "read"})
    answers = desk.answers()
    with desk.library.runner.lock(desk.job.id):
        assert gc(desk) == []
        with pytest.raises(Busy):
            desk.library.delete(desk.job.id)
    gc(desk)
    assert desk.answers() == answers


def test_a_copy_of_the_data_folder_is_a_backup(desk, tmp_path, fake):
    ticket = desk.summarize(review=True).ticket
    shutil.copytree(desk.folder, tmp_path / "backup", copy_function=shutil.copyfile)
    shutil.rmtree(desk.folder)
    restored, asked = Desk(tmp_path / "backup", fake), len(fake.requests)
    assert restored.summarize(review=True).ticket == ticket
    assert (restored.approve().status, len(fake.requests)) == ("completed", asked)


def test_the_commands(tmp_path):
    shell = Shell(tmp_path, {"BOOKGIST_HOME": str(tmp_path / "data")})
    desk = Desk(tmp_path / "data")
    desk.summarize()
    job = desk.summarize(style="study").job
    assert "Add --yes" in shell.run("gc", "--older-than", 0).stdout
    (tmp_path / f"data/jobs/{job}/book").write_text("?")
    assert f"jobs/{job}/book is damaged" in shell.run("check", exits=3).stdout
    shell.run("delete", job[:3], exits=2)
    shell.run("delete", job)
    assert keys(desk) == {"format.json"}


def test_an_answer_that_another_edition_bought_later_is_not_this_jobs_to_free(desk):
    first = desk.summarize().job
    desk.summarize(model="gpt-4o")
    gc(desk)
    desk.summarize(EDITION)
    assert gc(desk, days=None) == []
    desk.library.delete(first)
    assert desk.spends(EDITION) == []
