"""Studying over HTTP."""

import io
import zipfile

from support.server import refusal


def test_a_card_is_rated_edited_and_dropped_and_the_downloads_follow(server, book):
    job = server.upload(book, formats=["json"])
    study = f"jobs/{job}/study"
    assert refusal(server.http.get(f"/api/{study}")) == (404, "no_report")
    assert server.run(job)["status"] == "completed"
    before = server.get(study)
    card = f"/api/{study}/cards/{before['card']['id']}"
    assert refusal(server.http.post(f"{card}/ratings", json={"rating": "fine"})) == (422, "invalid")
    assert refusal(server.http.post(f"{card}0/drop")) == (404, "not_found")
    assert server.http.post(f"{card}/ratings", json={"rating": "easy"}).status_code == 204
    after = server.get(study)
    assert (after["new"], after["learned"]) == (before["new"] - 1, 1)
    first = server.get(f"jobs/{job}/report")["sources"][0]["chapter"]
    assert all(each["chapter"] == first for each in server.get(f"{study}/cards", up_to=first))

    def download(format):
        return server.http.get(f"/api/jobs/{job}/downloads/{format}").content

    server.http.put(card, json={"back": "In my own words."})
    assert b"In my own words." in download("anki")
    server.http.post(f"{card}/drop")
    assert b"In my own words." not in download("anki")
    assert any(
        "/Chapter summaries/" in name for name in zipfile.ZipFile(io.BytesIO(download("obsidian"))).namelist()
    )
