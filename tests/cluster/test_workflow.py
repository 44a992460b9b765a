import asyncio
import json
import os
import re
from pathlib import Path

import pytest
from support.command import wait_until
from support.services import SECRET
from support.sites import ENVIRON, Receiver, serving

RECORDED = Path(__file__).with_name("history.json")
ESCALATING = '[review]\nhours = 0.0005\nreviewer = "editor"\nescalate_to = "chief"\n'


def history_of(cluster):
    temporal = cluster.runner.temporal
    return asyncio.run(temporal.client.get_workflow_handle(temporal.workflow_id(cluster.job)).fetch_history())


def test_a_review_waits_on_timers_and_the_history_holds_only_the_id(cluster, fake):
    key = "sk-a-key-that-must-stay-out"
    with serving(Receiver()) as receiver:
        environ = ENVIRON | {"BOOKGIST_NOTIFY_URL": receiver.url, "OPENAI_API_KEY": key}
        cluster.worker("--jobs", 1, config=ESCALATING, **environ)
        cluster.shell.run("summarize", "valley.md", "--format", "md", "--review", exits=4)
        wait_until(lambda: len(receiver.received) == 2)
        events = [json.loads(body)["type"] for _, body in receiver.received]
        assert events == ["review.escalated", "review.overdue"]
        (cluster.shell.folder / "note.md").write_text("# A note\n\nThe only worker is free for this book.")
        cluster.shell.run("summarize", "note.md", "--offline", "--format", "md")
        assert cluster.shell.json("review", cluster.job, "--approve")["status"] == "completed"
    wait_until(
        lambda: history_of(cluster).events[-1].HasField("workflow_execution_completed_event_attributes")
    )
    history = history_of(cluster)
    kept = b"".join(event.SerializeToString() for event in history.events)
    assert cluster.job.encode() in kept
    assert not re.search(f"(?i)valley|miller|editor|chief|gpt-4o|{key}|{SECRET}".encode(), kept)
    if os.environ.get("RECORD_HISTORY"):
        anonymous = re.sub(r'"identity": "[^"]*"', '"identity": "worker"', history.to_json())
        RECORDED.write_text(json.dumps(json.loads(anonymous), separators=(",", ":")) + "\n")


def test_the_ticket_of_another_version_is_watched_and_its_approval_wakes_that_version(cluster, fake):
    options = ("valley.md", "--format", "md", "--outputs", "summary")
    cluster.worker(config=ESCALATING)
    first = cluster.shell.json("summarize", *options, "--publish", "folder:vault", exits=4)
    cluster.shell.run("summarize", *options, "--style", "study")
    cluster.shell.run("review", cluster.job, "--ticket", first["ticket"]["id"], "--assign", "deputy")
    wait_until(lambda: cluster.shell.json("review")[0]["assignee"] == "chief")
    done = cluster.shell.json("review", cluster.job, "--ticket", first["ticket"]["id"], "--approve")
    assert (done["status"], done["revision"]) == ("completed", first["revision"])
    assert Path(done["link"]).exists()


def test_a_workflow_that_is_already_running_can_be_replayed_by_this_code():
    pytest.importorskip("temporalio")
    from temporalio.client import WorkflowHistory
    from temporalio.worker import Replayer

    from bookgist.cluster.workflow import JobWorkflow

    history = WorkflowHistory.from_json("recorded", RECORDED.read_text())
    assert any(event.HasField("timer_fired_event_attributes") for event in history.events)
    assert asyncio.run(Replayer(workflows=[JobWorkflow]).replay_workflow(history)).replay_failure is None


def test_a_long_life_does_not_make_a_long_history(cluster):
    from temporalio import activity
    from temporalio.worker import Worker

    from bookgist.cluster.workflow import ACTIVITY, JobWorkflow

    temporal, turns = cluster.runner.temporal, []

    @activity.defn(name=ACTIVITY)
    async def handed_on(job: str) -> float | None:
        turns.append(job)
        return 0.0 if len(turns) < 22 else None

    async def live():
        async with Worker(
            temporal.client, task_queue=temporal.queue, workflows=[JobWorkflow], activities=[handed_on]
        ):
            await temporal.client.get_workflow_handle(temporal.workflow_id(cluster.job)).result()

    temporal.wake(cluster.job)
    asyncio.run(live())
    assert turns == [cluster.job] * 22
    assert len(history_of(cluster).events) < 30
