from support.books import COVER, Text, body, pdf, typeset
from support.command import wait_until
from support.server import refusal

from bookgist import Library


def covered(title, **options):
    return pdf([COVER, [Text(title, 300, size=36)], typeset(body(1))], **options)


def test_an_uploaded_book_has_its_cover_at_once_and_keeps_it_without_the_password(server, book):
    locked = covered("Locked Tides", password="ebb")
    job = server.offer(locked, "tides.pdf", password="ebb").json()
    assert job["cover"] and server.offer(locked, "tides.pdf").json()["cover"]
    cover = server.http.get(f"/api/jobs/{job['job']}/cover")
    assert cover.headers["content-type"] == "image/jpeg" and cover.content.startswith(b"\xff\xd8")
    bare = server.upload(book)
    assert not server.status(bare)["cover"]
    assert refusal(server.http.get(f"/api/jobs/{bare}/cover")) == (404, "not_found")


def test_a_book_from_elsewhere_gets_its_cover_once_it_is_shown(server):
    library = Library.open(server.folder / "home", environ={})
    job = library.add(covered("Older Tides"), name="older.pdf")
    stored = server.folder / "home" / "jobs" / job.id / "cover.jpg"

    def has_cover():
        return server.get("jobs", q=job.id)["jobs"][0]["cover"]

    assert not has_cover()
    wait_until(has_cover)
    stored.write_bytes(stored.read_bytes()[:-9])
    assert f"jobs/{job.id}/cover.jpg" in [damage.key for damage in library.check()]
    wait_until(has_cover)
    library.delete(job.id)
    assert not stored.exists() and not server.fake.requests


def test_a_search_needs_no_accents_or_curly_quotes(server, book):
    job = server.upload(book, "Émile’s Café.md")
    assert [each["job"] for each in server.get("jobs", q="emile's")["jobs"]] == [job]


def test_the_advised_limit_is_enough_where_the_estimate_is_not_sure_to_be(server, book):
    job = server.upload(book)
    forecast = server.post(f"jobs/{job}/estimate")
    assert forecast["limit_advised"] * 1e6 > forecast["cost_micros"] + forecast["dearest_call_micros"]
    assert server.run(job, options={"max_cost": forecast["limit_advised"]})["status"] == "completed"
