"""A worker's /healthz and /metrics. No label names a job or a book."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, Counter, Gauge, Histogram, generate_latest

from bookgist.errors import BadInput
from bookgist.logs import log

_BUCKETS = (10, 30, 60, 120, 300, 600, 1800, 3600)


class Health:
    def __init__(self) -> None:
        self.polling = False
        self.jobs = Gauge("bookgist_worker_jobs", "Jobs that this worker is running.")
        self.runs = Counter("bookgist_worker_runs", "Its runs, by how they ended.", ["status"])
        self.seconds = Histogram("bookgist_worker_run_seconds", "How long they took.", buckets=_BUCKETS)

    def serve(self, host: str, port: int) -> None:
        health = self

        class Handler(BaseHTTPRequestHandler):
            timeout = 10

            def do_GET(self) -> None:
                code, kind, body = health._answer(self.path)
                self.send_response(code)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                pass

        try:
            server = ThreadingHTTPServer((host, port), Handler)
        except OSError as error:
            raise BadInput(f"Cannot listen on {host} port {port}: {error.strerror}.") from None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        log("listening", port=server.server_port)

    def _answer(self, path: str) -> tuple[int, str, bytes]:
        """An outage of the store or Temporal is not ill health: a restart would lose answers in hand."""
        if path == "/metrics":
            return 200, CONTENT_TYPE_LATEST, generate_latest(REGISTRY)
        if path == "/healthz":
            return (200, "text/plain", b"ok\n") if self.polling else (503, "text/plain", b"not taking jobs\n")
        return 404, "text/plain", b"There is nothing here.\n"
