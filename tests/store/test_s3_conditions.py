"""An S3 service that does not honour conditional writes is refused."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.command import Shell

from bookgist.store import StoreError

pytest.importorskip("temporalio")
HeldStore = pytest.importorskip("bookgist.cluster.store").HeldStore


@contextmanager
def service(ignores=(), refusal=412):
    """Gives the variables for a local service, and its objects' ETags."""
    objects = {}

    class Handler(BaseHTTPRequestHandler):
        def do_PUT(self):
            tag = f'"{hashlib.md5(self.rfile.read(int(self.headers["Content-Length"]))).hexdigest()}"'
            given = {
                name: self.headers[name] for name in ("If-Match", "If-None-Match") if name not in ignores
            }
            old = objects.get(self.path)
            if (given.get("If-None-Match") and old) or given.get("If-Match") not in (None, old):
                return self.answer(refusal)
            if refusal == 501 and any(given.values()):
                return self.answer(501, b"<Error><Code>NotImplemented</Code></Error>")
            objects[self.path] = tag
            return self.answer(200, tag=tag)

        def do_DELETE(self):
            objects.pop(self.path, None)
            self.answer(204)

        def do_GET(self):
            self.answer(200, b"<ListBucketResult></ListBucketResult>")

        def answer(self, status, body=b"", tag='""'):
            self.send_response(status)
            self.send_header("ETag", tag)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        settings = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_DISABLE_BULK_DELETE": "true",
            "AWS_ACCESS_KEY_ID": "key",
            "AWS_SECRET_ACCESS_KEY": "secret",
            "BOOKGIST_STORE": "s3://books",
            "BOOKGIST_TEMPORAL": f"127.0.0.1:{server.server_port}",  # It is never called.
        }
        try:
            yield settings, objects
        finally:
            server.shutdown()


def test_a_service_that_honours_them_is_left_with_no_probe():
    with service() as (settings, objects):
        HeldStore.at("s3://books", settings).put("a", b"")
    assert list(objects) == ["/books/a"]


@pytest.mark.parametrize(
    "flaw", [{"ignores": ["If-None-Match"]}, {"ignores": ["If-Match"]}, {"refusal": 501}]
)
def test_a_client_writes_nothing_to_any_other(flaw):
    with service(**flaw) as (settings, objects), pytest.raises(StoreError, match="conditional writes"):
        HeldStore.at("s3://books", settings).put_new("a", b"")
    assert not objects


@pytest.mark.parametrize("command", [["worker"], ["serve", "--port", "0", "--no-browser"]])
def test_a_worker_or_a_server_does_not_start_on_it(tmp_path, command):
    with service(ignores=["If-Match", "If-None-Match"]) as (settings, _):
        assert "conditional writes" in Shell(tmp_path, settings).run(*command, exits=3).stderr
