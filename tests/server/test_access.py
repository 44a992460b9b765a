import json
import re
import stat
from pathlib import Path

import pytest
from support.server import KEY, TOKEN, refusal

from bookgist.errors import BadInput
from bookgist.jobs import Environment
from bookgist.server import access
from bookgist.server.openapi import schema_text

SCHEMA = Path(__file__).parents[2] / "web" / "openapi.json"


def test_the_committed_schema_is_current():
    assert SCHEMA.read_text("utf-8") == schema_text(), "run `python -m bookgist.server.openapi`"


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, (401, "unauthorized")),
        ({"Authorization": "Bearer wrong"}, (401, "unauthorized")),
        ({"Authorization": f"Bearer {TOKEN}", "Host": "other.test"}, (421, "foreign_host")),
        ({"Authorization": f"Bearer {TOKEN}", "Host": "other.test@localhost"}, (421, "foreign_host")),
    ],
)
def test_no_operation_is_open_to_a_stranger(server, headers, expected):
    paths = json.loads(SCHEMA.read_bytes())["paths"] | {"/metrics": ["get"]}
    with server.client(**headers) as stranger:
        for path, methods in paths.items():
            for method in methods:
                assert refusal(stranger.request(method, re.sub(r"\{\w+\}", "0" * 16, path))) == expected


def test_health_needs_no_token_and_tells_nothing(server):
    with server.client(Host="books.test") as stranger:
        assert stranger.get("/healthz").json() == {"status": "ok"}


def test_the_launch_link_is_traded_for_a_cookie_that_only_our_pages_can_act_with(server, book):
    job = server.upload(book)
    with server.client() as browser:
        assert "set-cookie" not in browser.get("/launch?token=wrong").headers
        landed = browser.get(f"/launch?token={TOKEN}")
        cookie = landed.headers["set-cookie"]
        assert (landed.status_code, landed.headers["location"]) == (303, "/")
        assert "HttpOnly" in cookie and "SameSite=strict" in cookie and TOKEN not in cookie
        assert browser.get(f"/api/jobs/{job}").is_success
        for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
            response = browser.post(f"/api/jobs/{job}/cancel", headers=origin)
            assert refusal(response) == (403, "foreign_origin")
            assert "access-control-allow-origin" not in response.headers
        assert server.status(job)["status"] == "new"
        assert browser.post(f"/api/jobs/{job}/cancel", headers={"Origin": server.url}).is_success


def test_each_port_has_a_cookie_of_its_own(server):
    def cookie_at(port):
        with server.client(Host=f"localhost:{port}") as browser:
            return browser.get(f"/launch?token={TOKEN}").headers["set-cookie"].partition(";")[0].split("=")

    (first, value), (second, _) = cookie_at(8001), cookie_at(8002)
    assert first != second
    with server.client(Host="localhost:8002", Cookie=f"{second}={value}") as browser:
        assert refusal(browser.get("/api/jobs")) == (401, "unauthorized")


def test_an_upload_is_capped_whether_or_not_it_says_its_size(server):
    def form():
        yield b'--cut\r\nContent-Disposition: form-data; name="file"; filename="big.txt"\r\n\r\n'
        yield from [b"word " * 20_000] * 20

    before = server.get("jobs")["total"]
    headers = {"Content-Type": "multipart/form-data; boundary=cut"}
    assert refusal(server.http.post("/api/jobs", content=form(), headers=headers)) == (413, "too_large")
    for size in (2**20 + 1, 2**21):
        assert refusal(server.offer(b"a" * size)) == (413, "too_large")
    assert server.get("jobs")["total"] == before


@pytest.mark.parametrize(
    "body",
    [
        '{"publish": "folder:elsewhere"}',
        '{"endpoint": "http://127.0.0.1:1"}',
        '{"options": {"out": "elsewhere"}}',
        '{"options": {"max_cost": NaN}}',
        '{"options": {"chapters": "99"}}',
        '{"options": {"focus": "\\ud800"}}',
        '{"options": {"formats": ["exe"]}}',
        '{"options": {"encoding": "a\\u0000"}}',
        '{"writer": "offline", "options": {"language": "de"}}',
        "{",
    ],
)
def test_a_bad_start_is_refused_and_changes_nothing(server, body):
    before = server.status(server.upload("# Bad starts\n\nThe miller counted the barrels by the river."))
    path, headers = f"/api/jobs/{before['job']}/start", {"Content-Type": "application/json"}
    assert refusal(server.http.post(path, content=body, headers=headers)) == (422, "invalid")
    assert server.status(before["job"]) == before


def test_files_go_by_name_and_cannot_run_in_the_apps_origin(server, book):
    job = server.upload(book, "../../up.md", formats=["html", "svg"])
    assert server.run(job)["file_name"] == "up.md"
    for path in ("downloads/html", "downloads/svg", "mind-map"):
        headers = server.http.get(f"/api/jobs/{job}/{path}").headers
        assert headers["content-security-policy"].startswith("sandbox; default-src 'none'")
        assert headers["x-content-type-options"] == "nosniff"
        assert path == "mind-map" or headers["content-disposition"].startswith("attachment")
    for path in ("downloads/settings.json", "downloads/..%2Fbook", "source/-1"):
        assert refusal(server.http.get(f"/api/jobs/{job}/{path}")) == (404, "not_found")
    assert refusal(server.http.get(f"/api/jobs/{job}/downloads/html?revision=..")) == (422, "invalid")
    assert refusal(server.http.get("/assets/%2e%2e/%2e%2e/app.py")) == (404, "not_found")


def test_the_page_may_load_only_its_own_files(server):
    with server.client() as stranger:
        page = stranger.get("/")
        assert stranger.get(re.search(r"/assets/[^\"]+\.js", page.text)[0]).is_success
    assert "default-src 'none'; script-src 'self';" in page.headers["content-security-policy"]


def test_logs_and_metrics_hold_no_secret_and_no_word_of_a_book(server, book):
    job = server.upload(book, "valley.md", formats=["md"])
    shown = json.dumps([server.run(job, publish="hook"), server.get("server"), server.get("reviews")])
    server.http.get(f"/launch?token={TOKEN}")
    server.http.get(f"/api/jobs/valley?q=valley&token={TOKEN}")
    server.offer(b"\x89PNG", "valley.png")
    metrics = server.http.get("/metrics").text
    assert re.search(r'bookgist_jobs\{status="waiting"\} [1-9]', metrics)
    assert job in [line["job"] for line in server.events("job started")]
    assert not re.search(
        f"{TOKEN}|{KEY}|valley|miller", server.log.read_text() + server.greeting + metrics, re.I
    )
    assert not re.search(f"{TOKEN}|{KEY}|hush", shown)


def find_token(folder):
    return access.find_token(Environment(home=folder))


def test_a_generated_token_is_kept_for_its_owner_alone(tmp_path, monkeypatch):
    assert find_token(tmp_path / "new") == find_token(tmp_path / "new") != find_token(tmp_path)
    assert stat.S_IMODE((tmp_path / "new" / ".token").stat().st_mode) == 0o600
    monkeypatch.setenv("BOOKGIST_TOKEN", "1234")
    with pytest.raises(BadInput, match="at least 16"):
        find_token(tmp_path)
