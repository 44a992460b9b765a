import json
import os
from pathlib import Path

import pytest
from standardwebhooks import Webhook
from support.command import Shell
from support.endpoint import Error
from support.jobs import paragraph
from support.sites import SECRET

from bookgist.errors import Stopped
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
    assert "The café was closed" in Path(shell.json("review", job, "--approve")["link"]).read_text()
    assert json.loads(shell.run("review", "--json").stdout) == []


def test_a_change_to_the_graph_comes_with_a_new_version():
    """If this fails, raise GRAPH_VERSION and add a migration, or waiting jobs will be refused."""
    assert (GRAPH_VERSION, pipeline(Settings(file_name="any")).contracts) == (
        2,
        "c45737d5a685d9b1f0acf3a3b93487b5",
    )
