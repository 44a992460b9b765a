import threading

import pytest
from support import books
from support.command import wait_until
from support.endpoint import Error
from support.jobs import is_read
from support.people import two_friends
from support.server import refusal, serving


@pytest.fixture
def hold(server):
    """`hold(which)` keeps those calls waiting until the returned event is set."""
    released = threading.Event()

    def holding(which):
        server.fake.script = lambda request: released.wait() and None if which(request) else None
        return released

    yield holding
    released.set()


def steps(status):
    return {step["name"]: step["status"] for step in status["steps"]}


def test_a_book_can_be_looked_at_and_priced_before_any_call(server, book):
    job = server.upload(book, style="study")
    again = server.offer(book, "other.md", options='{"style": "technical"}')
    assert (again.status_code, again.json()) == (200, server.status(job))
    assert (again.json()["status"], again.json()["options"]["style"]) == ("new", "study")
    chapters = [each for each in server.get(f"jobs/{job}/outline")["chapters"] if each["chosen"]]
    assert [each["number"] for each in chapters] == [1, 2, 3]
    assert server.get(f"jobs/{job}/source/{chapters[1]['chapter']}")["text"].startswith(
        chapters[1]["preview"]
    )
    whole = server.post(f"jobs/{job}/estimate")
    part = server.post(f"jobs/{job}/estimate", options={"chapters": "1"})
    assert 0 < part["cost_micros"] < whole["cost_micros"]
    assert server.fake.url.startswith(whole["endpoint"])
    assert server.post(f"jobs/{job}/estimate", writer="offline")["endpoint"] is None
    assert refusal(server.http.get(f"/api/jobs/{job}/report")) == (404, "no_report")
    assert server.status(job) == again.json() and not server.fake.requests


def test_a_refused_upload_says_what_it_needs(server):
    locked = books.pdf([books.typeset(books.prose())], password="sesame")
    assert refusal(server.offer(locked, "locked.pdf")) == (422, "password_needed")
    assert refusal(server.offer(locked, "locked.pdf", password="barley")) == (422, "password_wrong")
    job = server.offer(locked, "locked.pdf", password="sesame").json()["job"]
    assert server.run(job, options={"formats": ["md"]})["status"] == "completed"
    assert not any(b"sesame" in path.read_bytes() for path in server.folder.rglob("*.json"))
    latin = f"Café. {books.prose()}".encode("latin-1")
    assert refusal(server.offer(latin, "cafe.txt", encoding="utf-8")) == (422, "encoding_needed")
    assert server.offer(latin, "cafe.txt", encoding="latin-1").status_code == 201
    assert refusal(server.offer(b"", "empty.txt")) == (422, "invalid")


def test_the_library_is_paged_searched_and_pruned(server):
    jobs = [server.upload(books.body(n), f"Éclair valley {n}.txt") for n in range(3)]
    pages = [server.get("jobs", q="ECLAIR valley", limit=2, offset=offset) for offset in (0, 2)]
    assert [each["job"] for page in pages for each in page["jobs"]] == jobs[::-1]
    assert server.http.delete(f"/api/jobs/{jobs[0]}").status_code == 204
    assert refusal(server.http.get(f"/api/jobs/{jobs[0]}")) == (404, "not_found")
    assert server.get("jobs", q="eclair")["total"] == 2
    (server.folder / "home" / "library" / f"{jobs[1]}.json").write_text("{")
    assert server.get("jobs")["damaged"] == [jobs[1]]
    assert refusal(server.http.get(f"/api/jobs/{jobs[1]}")) == (409, "damaged")
    assert server.http.delete(f"/api/jobs/{jobs[1]}").status_code == 204


def test_chapters_can_be_read_while_the_book_is_being_read(server, book, hold):
    job = server.upload(book + "\nThe comet rose over the last page.\n", formats=["md"])
    released = hold(lambda request: is_read(request) and "comet" in request.user)
    assert server.post(f"jobs/{job}/start")["status"] == "running"
    wait_until(lambda: len(server.get(f"jobs/{job}/chapters")["chapters"]) == 2)
    early = server.get(f"jobs/{job}/chapters")
    assert not early["final"]
    wait_until(lambda: steps(server.status(job))["read"] == "running")
    now = server.post(f"jobs/{job}/resume")
    assert (steps(now)["extract"], steps(now)["summary"], steps(now)["publish"]) == (
        "restored",
        "pending",
        "skipped",
    )
    assert "read" in next(step["needs"] for step in now["steps"] if step["name"] == "chapters")
    assert (
        refusal(server.http.post(f"/api/jobs/{job}/start", json={"options": {"style": "study"}}))[1] == "busy"
    )
    assert refusal(server.http.delete(f"/api/jobs/{job}")) == (409, "busy")
    released.set()
    assert server.settled(job)["status"] == "completed"
    assert server.get(f"jobs/{job}/chapters")["chapters"][:2] == early["chapters"]
    assert sum(map(is_read, server.fake.requests)) == 3


def test_evidence_points_into_the_source_by_code_points(server, book):
    job = server.upload(book.replace("At ", "𝔄t "), formats=["md"])
    server.run(job)
    report = server.get(f"jobs/{job}/report")
    asked = server.post(f"jobs/{job}/ask", question="Who sold kettles?", offline=True)
    spans = [point["evidence"][0] for each in report["chapters"] for point in each["key_points"]]
    assert spans and asked["evidence"]
    for span in spans + asked["evidence"]:
        assert (
            server.get(f"jobs/{job}/source/{span['chapter']}")["text"][span["start"] : span["end"]]
            == span["quote"]
        )


def test_a_question_is_billed_to_the_job(server, book):
    job = server.upload(book)
    assert server.post(f"jobs/{job}/ask", question="Who sold kettles?")["answer"]
    assert server.status(job)["usage"]["calls"] == len(server.fake.requests) > 0


def test_another_style_reads_nothing_again_and_the_first_stays_reachable(server, book):
    job = server.upload(book, formats=["md"], focus="boats")
    first = server.run(job)["revision"]
    before = server.http.get(f"/api/jobs/{job}/downloads/md").content
    changes = {"style": "study", "focus": None, "max_cost": None}
    assert server.post(f"jobs/{job}/estimate", options=changes)["saved_chunks"] == 3
    second = server.run(job, options=changes)
    assert (steps(second)["read"], steps(second)["summary"]) == ("restored", "succeeded")
    assert [second["options"][name] for name in ("focus", "formats", "max_cost")] == [None, ["md"], 10]
    listed = [(each["revision"], each["current"]) for each in server.get(f"jobs/{job}/revisions")]
    assert listed == [(first, False), (second["revision"], True)]
    assert server.get(f"jobs/{job}/report", revision=first)["style"] == "executive"
    assert server.http.get(f"/api/jobs/{job}/downloads/md?revision={first}").content == before


def test_versions_are_listed_as_they_were_finished_and_their_files_are_told_apart(server, book):
    job = server.upload(book, formats=["md"], outputs=["summary"])
    first = server.run(job)["revision"]
    second = server.run(job, options={"outputs": ["summary", "glossary"]})["revision"]
    server.fake.script = lambda _: Error(401)
    assert server.run(job, options={"style": "study"})["status"] == "stopped"
    listed = server.get(f"jobs/{job}/revisions")
    assert [each["revision"] for each in listed] == [first, second]
    assert listed[0]["finished"] < listed[1]["finished"]
    files = [server.http.get(f"/api/jobs/{job}/downloads/epub?revision={each}") for each in (first, second)]
    assert all(file.content.startswith(b"PK") for file in files)
    assert len({file.headers["content-disposition"] for file in files}) == 2


def test_a_stop_names_its_cause_and_can_be_mended(server, book):
    job = server.upload(book, formats=["md"], max_cost=0)
    assert server.run(job)["cause"] == "budget"
    server.fake.script = lambda _: Error(401, "Incorrect API key.")
    assert server.run(job, "resume", options={"max_cost": 1})["cause"] == "key"
    server.fake.script = None
    assert server.run(job, "resume")["status"] == "completed"


def test_the_status_says_that_a_cancel_is_pending_until_the_run_ends(server, book, hold):
    job, released = server.upload(book, formats=["md"]), hold(is_read)
    assert not server.post(f"jobs/{job}/start")["cancelling"]
    wait_until(lambda: server.status(job)["in_flight"])
    server.post(f"jobs/{job}/cancel")
    assert server.status(job)["cancelling"]
    released.set()
    ended = server.settled(job)
    assert (ended["status"], ended["cancelling"]) == ("cancelled", False)
    assert not server.post(f"jobs/{job}/start")["cancelling"]
    server.settled(job)


def test_a_report_has_reading_times_and_a_map_only_if_people_are_related(server, book):
    job, server.fake.script = server.upload(book, formats=["json"]), two_friends
    written = server.run(job)["revision"]
    minutes = server.get(f"jobs/{job}/reading-minutes")
    assert minutes == server.get(f"jobs/{job}/downloads/json")["reading_minutes"]
    assert {"overview", "summary", "chapters"} <= minutes.keys()

    server.run(job, writer="offline")
    assert server.get(f"jobs/{job}/reading-minutes").keys() == {"summary", "chapters"}
    assert refusal(server.http.get(f"/api/jobs/{job}/people-map")) == (404, "not_found")
    drawn = server.http.get(f"/api/jobs/{job}/people-map", params={"revision": written})
    assert "Ada Marsh" in drawn.text and drawn.headers["content-type"] == "image/svg+xml"
    assert drawn.headers["content-security-policy"].startswith("sandbox; default-src 'none'")


def test_the_estimate_gives_the_limit_in_force(tmp_path, book):
    with serving(tmp_path) as server:
        job = server.upload(book)
    (tmp_path / "home" / "config.toml").write_text("[defaults]\nmax_cost = 3\n")
    with serving(tmp_path) as server:
        assert server.post(f"jobs/{job}/estimate")["limit"] == 3
        assert server.post(f"jobs/{job}/estimate", options={"max_cost": 0.5})["limit"] == 0.5


def test_jobs_past_the_bound_queue_and_can_be_cancelled_there(server, book, hold):
    jobs = [server.upload(book.replace(", the", f" {n}, the"), formats=["md"]) for n in range(4)]
    released = hold(lambda _: True)
    for job in jobs:
        server.post(f"jobs/{job}/start")
    wait_until(lambda: [server.status(job)["queued"] for job in jobs] == [False, False, True, True])
    server.post(f"jobs/{jobs[2]}/cancel")
    cancelled = server.settled(jobs[2])
    assert (cancelled["status"], cancelled["ran"]) == ("cancelled", [])
    released.set()
    assert [server.settled(job)["status"] for job in jobs] == [
        "completed",
        "completed",
        "cancelled",
        "completed",
    ]


def test_edits_are_tried_out_and_then_saved_by_a_start(server, book):
    job = server.upload(book)
    first, last = server.run(job)["revision"], len(server.get(f"jobs/{job}/outline")["chapters"]) - 1
    at = server.get(f"jobs/{job}/source/{last}")["paragraphs"][1]
    changes = [
        {"action": "split", "chapter": last, "at": at, "title": "Coda"},
        {"action": "describe", "title": "The Dale", "author": None},
    ]
    edits = server.post(f"jobs/{job}/outline", changes=changes)["edits"]
    assert server.post(f"jobs/{job}/outline/{last + 1}", edits=edits)["title"] == "Coda"
    assert server.get(f"jobs/{job}/outline")["edits"]["chapters"] == []
    bad = server.http.post(f"/api/jobs/{job}/outline", json={"changes": [changes[0] | {"at": at + 1}]})
    assert refusal(bad) == (422, "invalid")
    assert "1 split off" in server.post(f"jobs/{job}/estimate", edits=edits)["changes"][0]

    assert server.run(job, edits=edits)["title"] == "The Dale"
    assert server.get(f"jobs/{job}/report")["chapters"][-1]["title"] == "Coda"
    assert len(server.get(f"jobs/{job}/source/{last}", revision=first)["text"]) > at
    assert len(server.get(f"jobs/{job}/source/{last}")["text"]) < at
    assert server.run(job, edits=None)["revision"] == first
