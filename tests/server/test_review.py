import pytest
from support.server import refusal


@pytest.fixture
def waiting(server, book):
    def wait_for(target):
        found = server.run(server.upload(book, formats=["md"]), publish=target)
        assert (found["status"], found["ticket"]["target"]) == ("waiting", target)
        return found["job"], found["ticket"]["id"]

    return wait_for


def inbox(server):
    return {each["job"]: each["assignee"] for each in server.get("reviews")}


def test_only_the_text_that_was_read_can_be_approved(server, waiting):
    job, first = waiting("folder")
    server.post(f"jobs/{job}/reassign", assignee="editor")
    assert inbox(server)[job] == "editor"
    path, read = f"/api/jobs/{job}/text/summary", server.get(f"jobs/{job}/text/summary")
    assert refusal(server.http.put(path, json=read)) == (422, "invalid")
    assert server.http.put(path, json=read | {"text": "Nothing much happens."}).is_success
    second = server.settled(job)["ticket"]["id"]
    assert inbox(server)[job] == "editor"
    assert refusal(server.http.put(path, json=read | {"text": "An older edit."})) == (409, "decided")
    stale = server.http.post(f"/api/jobs/{job}/approve", json={"ticket": first})
    assert refusal(stale) == (409, "decided")
    assert stale.json()["message"] == "The report has changed since you read it. Read it again."
    assert not (server.folder / "vault").exists()
    done = server.run(job, "approve", ticket=second, by="editor")
    (post,) = (server.folder / "vault").glob("*.md")
    assert (done["status"], done["link"]) == ("completed", str(post))
    assert "Nothing much happens." in post.read_text()
    assert job not in inbox(server)


def test_a_rejection_stands_until_a_new_review_is_asked_for(server, waiting):
    job, ticket = waiting("hook")
    rejected = server.run(job, "reject", ticket=ticket, reason="Too thin.")
    assert (rejected["status"], rejected["ticket"]["decision"]["reason"]) == ("rejected", "Too thin.")
    assert refusal(server.http.post(f"/api/jobs/{job}/approve", json={"ticket": ticket})) == (409, "decided")
    again = server.run(job, "reopen", ticket=ticket)
    assert (again["status"], again["ticket"]["earlier"]["reason"]) == ("waiting", "Too thin.")
    blank = server.http.post(f"/api/jobs/{job}/reassign", json={"assignee": " "})
    assert blank.json()["message"] == "Give the name of the new reviewer."
    negative = server.http.post(f"/api/jobs/{job}/estimate", json={"options": {"max_cost": -1}})
    assert "give dollars, from 0 to 1,000,000" in negative.json()["message"]


def test_a_post_of_unknown_outcome_is_sent_again_only_when_a_person_says_so(server, waiting):
    job, ticket = waiting("hook")
    server.receiver.reply, received = (502, {}), server.receiver.received
    received.clear()
    assert server.run(job, "approve", ticket=ticket)["cause"] == "unknown"
    assert (server.run(job, "resume")["cause"], len(received)) == ("unknown", 1)
    assert (server.run(job, "resend")["cause"], len(received)) == ("unknown", 2)
    assert (server.run(job, "mark-published")["status"], len(received)) == ("completed", 2)
