import re

import pytest
from support.command import Shell
from support.endpoint import Content
from support.jobs import Desk, cited, novel
from support.server import refusal, serving

from bookgist import BadInput, Stopped

KEYS = {
    "The Valley": "The beekeeper hid the brass key under the third hive.",
    "The Hill": "The shepherd lost the brass key in the snow.",
    "The Diary": "My own brass key is in the secret drawer.",
}
QUESTION = "Where is the brass key?"


@pytest.fixture
def desk(tmp_path, fake):
    """The diary was read offline, and the other two books at the endpoint."""

    def script(request):
        if not request.system.startswith("Answer this"):
            return Content({"words": ["key"]})
        lines = re.findall(r"^\[(\d+)\] .*brass key", request.user, re.M)
        return Content({"sentences": [cited("In several places.", *map(int, lines))]})

    fake.script, desk = script, Desk(tmp_path / "home", fake)
    for title, key in KEYS.items():
        desk.add(f"{novel([1, 1]).replace('The Valley', title)}\n{key}\n", offline=title == "The Diary")
    return desk


def test_each_citation_names_its_book_and_only_the_endpoints_own_books_are_sent(desk, fake):
    reply = desk.library.ask(QUESTION)
    assert reply.answer == "In several places."
    assert {span.book: span.quote for span in reply.evidence} == {
        title: KEYS[title] for title in ("The Valley", "The Hill")
    }
    for span in reply.evidence:
        assert desk.library.get(span.job).source(span.chapter).text[span.start : span.end] == span.quote
    assert [(each.book, each.reason) for each in reply.left_out] == [("The Diary", "endpoint")]
    assert not any(re.search("Diary|secret drawer", r.system + r.user) for r in fake.requests)
    assert desk.library.get(reply.billed_to).status().usage.calls == len(fake.requests) == 2


def test_consent_is_for_one_endpoint(desk, fake):
    with pytest.raises(BadInput, match="agreed to send"):
        desk.library.ask(QUESTION, send_to="elsewhere")
    assert not fake.requests
    reply = desk.library.ask(QUESTION, ["diary", "hill"], send_to=desk.library.environment.endpoint().name)
    assert ({span.book for span in reply.evidence}, reply.left_out) == ({"The Diary", "The Hill"}, [])


def test_another_endpoint_gets_no_book(desk, fake):
    desk.endpoint = desk.endpoint | {
        "OPENAI_BASE_URL": desk.endpoint["OPENAI_BASE_URL"].replace("127.0.0.1", "localhost")
    }
    reply = desk.open().ask(QUESTION)
    assert (reply.searched, len(reply.left_out), fake.requests) == ([], 3, [])


def test_the_limit_holds(desk, fake):
    desk.library.get("hill").update(max_cost=0).run(until="chunk")
    with pytest.raises(Stopped) as stop:
        desk.library.ask(QUESTION, ["hill"])
    assert (stop.value.cause, fake.requests) == ("budget", [])


def test_a_damaged_book_is_named_and_the_others_are_searched(desk):
    for file in [*desk.folder.glob(f"jobs/{desk.id}/steps/extract/*"), desk.folder / f"jobs/{desk.id}/book"]:
        file.write_text("?")
    found = desk.open().search("brass key")
    assert (len(found.passages), [each.book for each in found.left_out]) == (2, ["The Diary"])


def test_the_reading_place_hides_later_passages(desk):
    desk.job.place.set(desk.job.chosen_chapters()[0])
    found = desk.library.search("secret drawer", up_to_place=True)
    assert (found.passages, [each.book for each in found.partly_read]) == ([], ["The Diary"])
    assert desk.library.search("secret drawer").passages


def test_on_the_command_line(desk, tmp_path):
    shell = Shell(tmp_path, desk.endpoint | {"BOOKGIST_HOME": str(desk.folder)})
    printed = shell.run("ask", "--all", QUESTION).stdout
    assert "In several places. [1] [2]" in printed and "] The Hill, Chapter 2" in printed
    assert "Left out: The Diary. It was read offline." in printed
    assert shell.json("ask", "--book", "diary", QUESTION)["evidence"][0]["job"] == desk.id
    shell.run("ask", "--all", QUESTION, "--up-to", 1, exits=2)


def test_over_http(desk, tmp_path):
    with serving(tmp_path, **desk.endpoint) as server:
        assert [each["book"] for each in server.get("search", q="shepherd")["passages"]] == ["The Hill"]
        assert len(server.post("ask", question=QUESTION)["evidence"]) == 2
        unknown = server.http.post("/api/ask", json={"question": QUESTION, "books": ["moon"]})
        assert refusal(unknown) == (404, "not_found")
