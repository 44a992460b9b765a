"""A WordPress-like site and a webhook receiver, on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from standardwebhooks import Webhook, WebhookVerificationError

SECRET = "whsec_c2lnbmluZy1zZWNyZXQtZm9yLXRlc3Rz"
PASSWORD = "aaaa bbbb cccc dddd"
ENVIRON = {
    "BOOKGIST_WEBHOOK_SECRET": SECRET,
    "BOOKGIST_WORDPRESS_USER": "editor",
    "BOOKGIST_WORDPRESS_PASSWORD": PASSWORD,
}


@contextmanager
def serving(site):
    """`site.answer` returns a status, a body and any headers, or None to close with no reply."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(urlsplit(self.path).query))
            if reply := site.answer(self.command, query, dict(self.headers), body):
                self.send_response(reply[0])
                for name, value in reply[2:]:
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(reply[1]).encode())

        do_GET = do_CONNECT = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        site.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield site
        finally:
            server.shutdown()


class Receiver:
    def __init__(self):
        self.received, self.reply = [], (200, {})

    def answer(self, method, query, headers, body):
        self.received.append((headers, body))
        return self.reply


class VerifyingReceiver:
    """A receiver as the docs describe one. It verifies each event, and keeps one post for each `post`."""

    def __init__(self, secret=SECRET, most_bytes=10**7):
        self.webhook, self.most_bytes, self.posts = Webhook(secret), most_bytes, {}

    def answer(self, method, query, headers, body):
        if len(body) > self.most_bytes:
            return 413, {}
        try:
            data = self.webhook.verify(body, headers)["data"]
        except WebhookVerificationError:
            return 401, {}
        self.posts[data["post"]] = data
        return 200, {}


class Blog:
    """`trouble(request number)` may return "down", or "lost" for a request that is done but not answered.

    `on_save(fields)` may do the same, for a request that saves a post.
    """

    def __init__(self):
        self.posts, self.requests, self.trouble = {}, 0, lambda number: None
        self.on_save, self.capabilities = lambda fields: None, {}

    @property
    def visible(self):
        return [post for post in self.posts.values() if post["status"] == "publish"]

    def answer(self, method, query, headers, body):
        self.requests += 1
        fields = json.loads(body or "{}")
        trouble = self.trouble(self.requests) or ("content" in fields and self.on_save(fields))
        if trouble == "down":
            return 503, {}
        reply = self.act(method, query, fields)
        return None if trouble == "lost" else reply

    def act(self, method, query, fields):
        kind, _, number = query["rest_route"].removeprefix("/wp/v2/").partition("/")
        if kind == "tags":
            return 400, {"code": "term_exists", "data": {"term_id": len(fields["name"])}}
        if kind == "users":
            return 200, {"capabilities": self.capabilities}
        if number and int(number) not in self.posts:
            return 404, {"code": "rest_post_invalid_id"}
        if method == "GET" and not number:
            return 200, [
                post
                for post in self.posts.values()
                if post["slug"] == query.get("slug", post["slug"])
                and query.get("search", "") in post["content"]["raw"]
                and post["status"] in query["status"].split(",")
            ]
        id = int(number or self.requests)
        post = self.posts.setdefault(id, {"id": id, "link": f"{self.url}/?p={id}"})
        post.update(fields | ({"content": {"raw": fields["content"]}} if "content" in fields else {}))
        return 200, post
