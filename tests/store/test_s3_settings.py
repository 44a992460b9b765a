"""Two S3 stores in one process keep to their own settings."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bookgist.errors import BadInput

S3Store = pytest.importorskip("bookgist.store.s3").S3Store


@contextmanager
def empty_bucket(key, **more):
    """Gives the variables for a local service that has no objects, and the headers that it receives."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append(self.headers)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}", "AWS_ALLOW_HTTP": "true"}
        try:
            yield {**address, "AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": "s", **more}, received
        finally:
            server.shutdown()


def test_a_store_uses_its_own_variables_and_not_those_of_the_process(monkeypatch):
    with (
        empty_bucket("first", AWS_REGION="north", AWS_SESSION_TOKEN="token") as (first, at_first),
        empty_bucket("second", AWS_REGION="south", AWS_PROFILE="unused") as (second, at_second),
    ):
        for name, value in first.items():
            monkeypatch.setenv(name, value)
        assert [S3Store.at("s3://books", each).get("a") for each in (first, second)] == [None, None]
    for (headers,), words, token in (
        (at_first, ("=first/", "/north/"), "token"),
        (at_second, ("=second/", "/south/"), None),
    ):
        assert all(word in headers["Authorization"] for word in words)
        assert headers["x-amz-security-token"] == token


def test_half_a_key_is_refused():
    with pytest.raises(BadInput, match="Set both"):
        S3Store.at("s3://books", {"AWS_ACCESS_KEY_ID": "first"})
