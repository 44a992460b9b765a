from support.command import wait_until
from support.endpoint import Hang
from support.server import refusal


def settled(server, path):
    wait_until(lambda: server.get(path)["turns"][-1]["state"] != "asking")
    return server.get(path)["turns"]


def test_a_conversation_is_followed_continued_cancelled_and_deleted(server, book):
    talks = f"jobs/{server.upload(book)}/conversations"
    path = f"{talks}/{server.post(talks, question='Who sold kettles?')['id']}"
    assert settled(server, path)[0]["sentences"][0]["evidence"]

    server.fake.script = lambda _: Hang()
    server.post(path, question="Why?")
    wait_until(lambda: "Why?" in server.fake.requests[-1].system)
    assert "Who sold kettles?" in server.fake.requests[-1].user
    assert server.http.post(f"/api/{path}/cancel").status_code == 204
    assert [len(each["turns"]) for each in server.get(talks)] == [1]

    server.post(path, question="Who?", up_to=99, offline=True)
    assert [(turn["state"], turn["cause"]) for turn in settled(server, path)][1] == ("failed", "invalid")
    assert server.http.delete(f"/api/{path}").status_code == 204
    assert refusal(server.http.get(f"/api/{path}")) == (404, "not_found")


def test_the_place_is_remembered_and_bounds_the_report(server, book):
    job = server.upload(book, formats=["md"])
    server.run(job)
    first = server.get(f"jobs/{job}/report")["chapters"][0]["chapter"]
    assert server.get(f"jobs/{job}/place") == {"chapter": None}
    assert refusal(server.http.put(f"/api/jobs/{job}/place", json={"chapter": 99})) == (422, "invalid")
    server.http.put(f"/api/jobs/{job}/place", json={"chapter": first})
    assert server.get(f"jobs/{job}/place") == {"chapter": first}
    report = server.get(f"jobs/{job}/report", up_to=first)
    assert [paragraph["chapters"] for paragraph in report["summary"]["paragraphs"]] == [[first]]
