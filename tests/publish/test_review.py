import json
import os
import shutil
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from standardwebhooks import Webhook
from support.command import Shell
from support.endpoint import Error
from support.jobs import paragraph
from support.sites import SECRET

from bookgist import Library
from bookgist.errors import BadInput, Stopped
from bookgist.jobs.pipeline import GRAPH_VERSION, pipeline
from bookgist.jobs.settings import Settings


def amend(desk, part, text):
    desk.job.review.correct(part, text)


def test_a_job_waits_on_one_ticket_however_often_it_is_resumed(desk):
    first = desk.summarize(review=True)
    assert (first.status, desk.resume().ticket) == ("waiting", first.ticket)
    assert [ticket.job for ticket in desk.library.reviews()] == [desk.job.id]
    desk.endpoint = {}  # the reviewer has no key
    assert desk.approve().status == "completed"
    assert not desk.library.reviews()


def test_a_rejection_ends_the_job_and_stands(desk, tmp_path):
    desk.summarize(publish=f"folder:{tmp_path}/vault")
    desk.job.review.decide(False, "editor", "Too long")
    with pytest.raises(Stopped, match="already rejected by editor"):
        desk.approve()
    assert desk.resume().status == "rejected"
    assert not (tmp_path / "vault").exists()


def test_an_approval_covers_one_text_and_one_target(desk, tmp_path):
    seen = desk.summarize(publish=f"folder:{tmp_path}/a").ticket.id
    desk.job.review.decide(True, "editor")
    assert desk.summarize(publish=f"folder:{tmp_path}/b").status == "waiting"
    assert desk.summarize(publish=f"folder:{tmp_path}/a", style="study").status == "waiting"
    with pytest.raises(Stopped, match="has changed"):
        desk.job.review.decide(True, "editor", ticket=seen)
    assert not list(tmp_path.glob("[ab]"))


def test_a_corrected_chapter_rebuilds_the_summary_and_survives_every_run(desk, fake):
    before = desk.summarize(review=True).ticket.id
    asked, index = len(fake.requests), desk.report["chapters"][1]["chapter"]
    amend(
        desk,
        str(index),
        desk.job.review.text(index).replace(
            desk.report["chapters"][1]["summary"], "The pilot never came back.", 1
        ),
    )
    points = desk.report["chapters"][1]["key_points"]
    found = desk.resume()
    assert found.ticket.id != before
    assert set(found.ran) == {"chapters", "parts", "summary", "overview", "study_notes", "export", "review"}
    merges = [r for r in fake.requests[asked:] if "retell a book" in r.system]
    assert merges
    assert all("The pilot never came back." in r.user for r in merges)
    assert all(
        r in merges or "flash card" in r.system or "Choose the" in r.system for r in fake.requests[asked:]
    )
    desk.summarize(style="study")
    assert desk.report["chapters"][1]["summary"] == "The pilot never came back."
    assert desk.report["chapters"][1]["key_points"] == points


def test_a_corrected_key_point_reaches_the_study_notes(desk, fake):
    desk.summarize()
    index = desk.report["chapters"][0]["chapter"]
    amend(desk, str(index), "He lives.\n\n- Zed lives on.\n\n## Later\n\nHe moves.")
    (choice,) = [request for request in desk.spends() if "Choose the" in request.system]
    assert choice.user.startswith("# Chapter 1\n[1] Zed lives on.\n\n# Chapter 2")
    (cards,) = [r for r in fake.requests if "flash card" in r.system and "Zed lives on." in r.user]
    assert cards.answer["n1"]["question"] in [note["question"] for note in desk.report["study_notes"]]
    assert [(s["title"], s["summary"]) for s in desk.report["chapters"][0]["sections"]] == [
        ("Later", "He moves.")
    ]


@pytest.mark.parametrize(("approved", "ends"), [(True, "incomplete"), (False, "rejected")])
def test_a_decision_on_a_report_with_a_gap_is_acted_on_as_it_stands(desk, fake, approved, ends):
    fake.script = lambda r: Error(400, "Filtered.", "content_filter") if paragraph("1.0") in r.prose else None
    desk.summarize(review=True)
    fake.script, asked = None, len(fake.requests)
    desk.job.review.decide(approved, "editor")
    assert (desk.resume().status, len(fake.requests)) == (ends, asked)
    assert desk.resume().status == ("waiting" if approved else "rejected")


def test_a_corrected_summary_costs_nothing_and_belongs_to_its_style(desk):
    desk.summarize()
    old = desk.report["summary"]["paragraphs"][0]
    amend(desk, "summary", f"## Opening\r\n\r\n{old['text']} Truly.\r\n\r\n\r\nZzz.\r\n")
    assert desk.spends() == []
    paragraphs = [(p["heading"], p["text"], p["chapters"]) for p in desk.report["summary"]["paragraphs"]]
    assert paragraphs == [("Opening", f"{old['text']} Truly.", old["chapters"]), ("", "Zzz.", [])]
    desk.summarize(style="study")
    assert "Zzz" not in desk.download("md")
    desk.summarize(outputs="summary,glossary")
    assert "Zzz" in desk.download("md")


def test_headings_and_lists_in_a_correction_are_kept_or_refused_with_the_reason(desk):
    desk.summarize(outputs="summary,chapters")
    typed = "## One\n\n## Two\n\nThey lived.\n\n- Oars\n- Nets\n\n## Steps\n\n1. Row\n2. Fish\n\n## End"
    amend(desk, "summary", typed.replace("## One\n\n", "# One\n").replace(".\n\n- Oars", ".\n* Oars"))
    desk.resume()
    assert desk.job.review.text("summary") == typed
    shown = [line.strip("*#_ ").replace("\\", "") for line in desk.download("md").splitlines()]
    lines = ["One", "Two", "They lived.", "• Oars", "• Nets", "Steps", "1. Row", "2. Fish", "End"]
    assert [line for line in shown if line in lines] == lines
    index = desk.report["chapters"][0]["chapter"]
    for text, reason in {
        "## Dawn\n\nThey rose.": "before the heading “Dawn”",
        "They rose.\n## Noon\n## Dusk\nThey slept.": "under “Noon”",
        "They rose.\n\n## Dusk": "under “Dusk”",
        "They rose.\n\n- Oars\n  - Long ones": "cannot hold another list",
        "They rose.\n\n| a | b |\n| - | - |": "code block or a table",
    }.items():
        with pytest.raises(BadInput, match=reason):
            amend(desk, index, text)
    amend(desk, index, "They rose.\n- Oars\n- Nets\n## Steps\n1. Row\n2. Fish")
    desk.resume()
    assert desk.job.review.text(index) == "They rose.\n\n- Oars\n- Nets\n\n## Steps\n\n1. Row\n2. Fish"


def test_the_assignee_and_the_deadline_outlast_a_correction_and_another_style(desk):
    options = {"review": True, "outputs": "summary"}
    desk.summarize(**options)
    with pytest.raises(BadInput, match="Give the name"):
        desk.job.review.assign(" ")
    first = desk.job.review.assign("deputy")
    amend(desk, "summary", "Short.")
    with pytest.raises(Stopped, match="has been corrected"):
        desk.approve()
    second = desk.resume().ticket
    assert (second.id != first.id, second.assignee, second.due) == (True, "deputy", first.due)
    assert desk.summarize(style="study", **options).ticket.assignee == "deputy"
    last = desk.job.review.assign("chief")
    desk.summarize(**options)
    assert [(t.id, t.assignee, t.due) for t in desk.library.reviews()] == [(second.id, "chief", last.due)]


def test_a_list_keeps_its_items_however_they_are_numbered(desk):
    desk.summarize(outputs="summary")
    lists = [
        "1、甲\n2、乙",
        "1.甲\n2.乙",
        "（1）甲\n（2）乙",
        "一、甲\n二、乙",
        "a) Row\nb) Fish",
        "(1) Row\n(2) Fish",
    ]
    amend(desk, "summary", typed := "\n\nAnd:\n\n".join(lists) + "\n\nIt rose by\n3.5 feet.")
    desk.resume()
    assert desk.job.review.text("summary") == typed.replace("by\n", "by ")


def test_a_correction_that_is_undone_leaves_no_ticket_behind(desk):
    desk.summarize(review=True, outputs="summary")
    amend(desk, "summary", "First.")
    desk.resume()
    desk.approve()
    for text, status in (("Second.", "waiting"), ("First.", "completed")):
        amend(desk, "summary", text)
        assert desk.resume().status == status
    assert desk.library.reviews() == []


def test_a_new_review_of_a_report_with_a_gap_buys_nothing(desk, fake):
    fake.script = lambda r: Error(400, "Filtered.", "content_filter") if paragraph("1.0") in r.prose else None
    desk.summarize(review=True, outputs="summary")
    read = desk.approve().ticket
    fake.script, asked = None, len(fake.requests)
    desk.job.review.reopen()
    again = desk.resume().ticket
    assert (again.decision, again.gaps, len(fake.requests)) == (None, read.gaps, asked)


def test_a_correction_is_marked_and_a_version_without_it_is_warned_of(desk):
    desk.summarize(outputs="summary,chapters")
    assert "Corrected by" not in desk.download("md")
    amend(desk, "summary", "Short.")
    amend(desk, desk.report["chapters"][0]["chapter"], "Shorter.")
    desk.resume()
    for format in ("md", "html"):
        text = desk.download(format)
        assert text.count("Corrected by a reviewer") == 3
        assert "That does not apply to the parts marked" in text
    with ZipFile(BytesIO(desk.job.render("obsidian"))) as notes:
        assert sum(notes.read(name).count(b"Corrected by a reviewer") for name in notes.namelist()) == 3
    assert not desk.job.update(concurrency=2).drops_corrections()
    longer = desk.job.update(words=300)
    assert "sets aside a reviewer's correction" in longer.changes()[1]
    longer.run()
    assert (desk.report["summary"]["corrected"], desk.report["chapters"][0]["corrected"]) == (False, True)
    desk.job.update(words=None).run()
    assert desk.report["summary"]["text"] == "Short."


def test_two_reviewers_both_save_unless_they_edit_the_same_part(desk):
    read = desk.summarize(review=True, outputs="summary,chapters").revision
    first, second, _ = (chapter["chapter"] for chapter in desk.report["chapters"])
    for part, text in ((first, "By Ada."), (second, "By Bo."), ("summary", "By Cy.")):
        desk.job.review.correct(part, text, revision=read)
        desk.resume()
    with pytest.raises(Stopped, match="Someone has corrected"):
        desk.job.review.correct(first, "By Di.", revision=read)
    texts = [desk.job.review.text(part) for part in (first, second, "summary")]
    assert texts == ["By Ada.", "By Bo.", "By Cy."]


def test_a_ticket_waits_through_other_versions_and_a_clean_up(desk, fake, tmp_path):
    options = {"publish": f"folder:{tmp_path}/vault", "outputs": "summary"}
    english = desk.summarize(**options).ticket
    assert not desk.job.update(language="de").drops_ticket()
    german = desk.summarize(language="de", **options).ticket
    with pytest.raises(BadInput, match=rf"{german.id} \(de\) or --ticket {english.id} \(en\)"):
        desk.approve()
    assert desk.summarize(style="study", outputs="summary").status == "completed"
    desk.library.garbage(0, free=True)
    assert [(each.id, each.language) for each in desk.library.reviews()] == [
        (english.id, "en"),
        (german.id, "de"),
    ]
    desk.job.review.correct("summary", "Kurz.", revision=german.revision)
    german = desk.resume().ticket
    desk.endpoint, asked = {}, len(fake.requests)
    desk.job.review.decide(True, ticket=english.id)
    with pytest.raises(Stopped, match="not carried out yet"):
        desk.job.review.decide(True, ticket=german.id)
    assert "Kurz." not in Path(desk.resume().link).read_text()
    assert "Kurz." in Path(desk.job.review.approve(ticket=german.id).link).read_text()
    assert (desk.library.reviews(), list(desk.library.check()), len(fake.requests)) == ([], [], asked)


def test_an_approval_that_was_not_carried_out_outlasts_a_translation(desk, tmp_path):
    options = {"publish": f"folder:{tmp_path}/vault", "outputs": "summary"}
    desk.summarize(**options)
    desk.job.review.decide(True, "ada")
    (other,) = desk.summarize(language="de", **options).other_tickets
    assert other.pending
    done = desk.job.review.approve(ticket=other.id)
    assert (done.status, done.ticket.decision.by, Path(done.link).exists()) == ("completed", "ada", True)


def test_a_rejected_or_published_report_is_reviewed_again(desk, tmp_path):
    desk.summarize(publish=f"folder:{tmp_path}/vault", outputs="summary")
    desk.job.review.assign("deputy")
    with pytest.raises(BadInput, match="already waits"):
        desk.job.review.reopen()
    rejected = desk.job.review.reject("deputy", "Too long").ticket
    desk.job.review.reopen("ada")
    again = desk.resume().ticket
    assert (again.decision, again.assignee, again.earlier) == (None, "deputy", rejected.decision)
    post = Path(desk.approve().link)
    assert desk.resume().status == "completed"
    amend(desk, "summary", "No typo.")
    assert (desk.resume().status, "No typo." in post.read_text()) == ("waiting", False)
    assert (desk.approve().link, "No typo." in post.read_text()) == (str(post), True)
    desk.job.review.reopen()
    assert (desk.resume().status, desk.approve().status) == ("waiting", "completed")
    assert list(desk.library.check()) == []


def test_what_the_first_release_stored_waits_beside_a_translation_and_is_reopened(tmp_path, fake):
    home = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1", tmp_path / "data")
    (home / "config.toml").write_text('[endpoint]\nname = "fixture"\n')
    library = Library.open(home, environ=fake.environ)
    job, published = library.get("Waiting"), library.get("Finished")
    before, ticket = job.report(), job.review.ticket()
    job.update(language="de", outputs="summary").run()
    asked = len(fake.requests)
    assert [each.language for each in library.reviews()] == ["en", "de"]
    assert (job.review.approve(ticket=ticket.id).status, job.report()) == ("completed", before)
    published.review.reopen()
    assert published.run().ticket.earlier.by == "editor"
    assert (b"Corrected by a reviewer" in published.render("md"), len(fake.requests)) == (True, asked)


def test_a_damaged_correction_or_decision_stops_the_job_by_name(desk):
    desk.summarize(review=True)
    desk.approve()
    next(desk.folder.glob("jobs/*/tickets/*/decision.json")).write_text("{")
    assert "decision.json" in desk.resume().message
    assert (desk.status.status, desk.status.cause) == ("stopped", "damaged")
    amend(desk, "summary", "Short.")
    next(desk.folder.glob("jobs/*/corrections/1.json")).write_text("{")
    assert "corrections/1.json" in desk.resume().message


def test_the_command_lists_reminds_reassigns_corrects_and_approves(tmp_path, receiver):
    Path(os.environ["BOOKGIST_HOME"], "config.toml").write_text("[review]\nhours = 0.0001\n")
    shell = Shell(tmp_path, {"BOOKGIST_NOTIFY_URL": receiver.url})
    job = shell.json("summarize", "valley.md", "--format", "md", "--publish", "folder:vault", exits=4)["job"]
    assert "OVERDUE" in shell.run("review", "--remind").stdout
    shell.run("review", "--remind")
    ((headers, body),) = receiver.received
    assert Webhook(SECRET).verify(body, headers)["type"] == "review.overdue"
    assert shell.json("review", job, "--assign", "deputy")["assignee"] == "deputy"
    (tmp_path / "fixed.txt").write_text("The café was closed all winter.", "utf-16")
    shell.run("review", job, "--correct", 2, "--from", "fixed.txt", exits=4)
    assert shell.run("review", job, "--text-of", 2).stdout == "The café was closed all winter.\n"
    assert "Give the name" in shell.run("review", job, "--assign", "", exits=2).stderr
    shell.run("review", job, "--reject", "--reason", "Too short")
    assert ": Too short." in shell.run("review", job, "--reopen", exits=4).stderr
    assert "The café was closed" in Path(shell.json("review", job, "--approve")["link"]).read_text()
    assert json.loads(shell.run("review", "--json").stdout) == []


@pytest.mark.skipif(os.name != "posix", reason="It needs a terminal.")
def test_the_command_keeps_an_edited_text_that_it_refuses(tmp_path):
    shell = Shell(tmp_path, {"VISUAL": 'sh -c \'echo "| a | b |" > "$0"\'', "TMPDIR": str(tmp_path)})
    job = Library.open().add(tmp_path / "valley.md", formats="md", outputs="summary")
    job.run()
    keyboard, terminal = os.openpty()
    with shell.started("review", job.id, "--correct", "summary", stdin=terminal) as process:
        said = process.communicate(timeout=120)[1]
    os.close(keyboard)
    os.close(terminal)
    (kept,) = tmp_path.glob("correction-*.md")
    assert (process.returncode, kept.read_text(), f"--from {kept}" in said) == (2, "| a | b |\n", True)


def test_a_change_to_the_graph_comes_with_a_new_version():
    """If this fails, raise GRAPH_VERSION and add a migration, or waiting jobs will be refused."""
    assert (GRAPH_VERSION, pipeline(Settings(file_name="any")).contracts) == (
        2,
        "c45737d5a685d9b1f0acf3a3b93487b5",
    )
