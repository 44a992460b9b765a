"""A scriptable OpenAI-compatible endpoint on loopback.

    with FakeEndpoint() as fake:
        fake.script = lambda request: Error(500) if request.number == 4 else None

Unscripted, it answers any schema with sentences of the user message, as a pure function of the
request. A script may sleep, and returns Content, Error, Raw, Hang, Reset, or None for that default.
If it raises, the client is refused at once, and the error is raised again at the end of the block.
"""

import hashlib
import json
import random
import re
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bookgist.text import count_tokens

MODEL = "gpt-4o-mini"


@dataclass
class Content:
    """A completion. `text` may be a value to send as JSON; left out, it is the default answer."""

    text: object = ...
    finish: str = "stop"
    usage: dict | None = None  # in place of the true counts
    message: dict = field(default_factory=dict)  # more fields, such as refusal
    headers: dict = field(default_factory=dict)


@dataclass
class Error:
    status: int
    message: str = "Something went wrong."
    code: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    body: str
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Hang:
    """No reply until `fake.release()` or the end of the block; then the default one."""

    keep_alive: bool = False  # send blank lines meanwhile, and never an answer


class Reset:
    """The connection closes with no reply."""


@dataclass
class Request:
    number: int  # from 1
    path: str
    body: dict
    headers: dict
    crowd: int  # requests in progress on arrival, with this one
    answered: bool = False  # a completion was sent

    @property
    def system(self):
        return "".join(m["content"] for m in self.body["messages"] if m["role"] == "system")

    @property
    def user(self):
        return "".join(m["content"] for m in self.body["messages"] if m["role"] == "user")

    @property
    def prose(self):
        """The user message without the numbers on its lines."""
        return re.sub(r"\[\d+\] ", "", self.user)

    @property
    def tokens(self):
        return count_tokens(self.system) + count_tokens(self.user)

    @property
    def digest(self):
        return hashlib.sha256(f"{self.body['model']}\0{self.system}\0{self.user}".encode()).hexdigest()

    @property
    def schema(self):
        if declared := self.body.get("response_format", {}).get("json_schema"):
            return declared["schema"]
        found = re.search(r'^\{"type":"object".*$', self.system or self.user, re.M)
        return json.loads(found[0]) if found else None

    @property
    def answer(self):
        """The default answer, as a value that a script may edit and put in Content."""
        return _Author(self).write(self.schema, "") if self.schema else "Hello."


class _Author:
    def __init__(self, request):
        self.definitions = request.schema.get("$defs", {})
        self.dice, self.mark = random.Random(request.digest), f"a{request.digest[:8]}"
        pieces = re.findall(r"[^\s.!?。！？][^.!?。！？\n]*[.!?。！？]", request.prose)
        self.sentences = [p for p in pieces if 20 <= len(p.encode()) <= 400] or [
            request.user[:80] or "Nothing."
        ]

    def write(self, schema, name):
        if "$ref" in schema:
            return self.write(self.definitions[schema["$ref"].rpartition("/")[2]], name)
        if "anyOf" in schema:
            return self.write(schema["anyOf"][0], name)
        if "enum" in schema or "const" in schema:
            return schema.get("enum", [schema.get("const")])[0]
        match schema["type"]:
            case "object":
                fields = {key: self.write(part, key) for key, part in schema["properties"].items()}
                # A description under a random name would be taken for another entry's.
                return fields | {"name": ""} if {"name", "sentences"} <= fields.keys() else fields
            case "array":
                length = max(schema.get("minItems", 0), min(2, schema.get("maxItems", 2)))
                return [self.write(schema["items"], name) for _ in range(length)]
            case "string":
                return self.text(name)[: schema.get("maxLength")]
            case "boolean":
                return True
            case _:
                return schema.get("minimum", 1)

    def text(self, name):
        sentence = self.dice.choice(self.sentences)
        if "quote" in name:
            return sentence
        if name.removesuffix("s") in ("term", "name", "title", "subject"):
            word = max(re.findall(r"\w{1,20}", sentence) or ["word"], key=len)
            return f"{word}-work" if name == "term" else word  # A term with a person's name is dropped.
        return f"{sentence} ({self.mark})"


class FakeEndpoint:
    def __init__(self, script=None):
        self.script = script
        self.requests = []
        self.pages = {"/v1/models": {"data": [{"id": MODEL}]}}  # what a GET finds
        self.gets, self.get_headers = [], []
        self._faults = []  # what the script raised
        self._lock, self._released, self._crowd = threading.Lock(), threading.Event(), 0
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.environ = {"OPENAI_BASE_URL": self.url, "BOOKGIST_MODEL": MODEL}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release()
        self._server.shutdown()
        self._server.server_close()
        # A later endpoint may get the same port, and must not inherit this one's limits.
        if limiter := sys.modules.get("bookgist.models.limiter"):
            for key in [key for key in limiter._limiters if key[0] == self.url]:
                del limiter._limiters[key]
        if self._faults:
            raise self._faults[0]

    def release(self):
        self._released.set()

    @property
    def answered(self):
        return [request for request in self.requests if request.answered]


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # clients hang up, and get killed
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        fake, path = self.server.fake, self.path.partition("?")[0]
        fake.gets.append(path)
        fake.get_headers.append({name.lower(): value for name, value in self.headers.items()})
        self.send(Raw(json.dumps(fake.pages[path])) if path in fake.pages else Raw("{}", 404))

    def do_POST(self):
        fake, length = self.server.fake, int(self.headers["Content-Length"])
        if len(data := self.rfile.read(length)) < length:
            raise ConnectionAbortedError
        headers = {name.lower(): value for name, value in self.headers.items()}
        with fake._lock:
            fake._crowd += 1
            request = Request(len(fake.requests) + 1, self.path, json.loads(data), headers, fake._crowd)
            fake.requests.append(request)
        try:
            reply = fake.script(request) if fake.script else None
            if isinstance(reply, Hang):
                reply = self.hang(reply, fake._released)
        except OSError:
            raise
        except Exception as fault:  # A dropped connection would be retried for minutes.
            fake._faults.append(fault)
            reply = Error(401, "The test's script failed.")
        finally:
            with fake._lock:
                fake._crowd -= 1
        match reply:
            case Reset():
                self.close_connection = True
            case Error(status, message, code, headers):
                self.send(Raw(json.dumps({"error": {"message": message, "code": code}}), status, headers))
            case Raw():
                self.send(reply)
            case _:
                request.answered = True
                self.send(_completion(request, reply or Content()))

    def hang(self, hang, released):
        if not hang.keep_alive:
            released.wait()
            return None
        self.send_response(200)
        self.end_headers()
        while not released.wait(0.02):
            self.wfile.write(b"\n")
        return Reset()

    def send(self, raw):
        data = raw.body.encode()
        self.send_response(raw.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **raw.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


def _completion(request, content):
    text = request.answer if content.text is ... else content.text
    if isinstance(text, dict | list):
        text = json.dumps(text, ensure_ascii=False)
    usage = content.usage
    if usage is None:
        usage = {"prompt_tokens": request.tokens, "completion_tokens": count_tokens(text or "")}
    if not request.body.get("stream"):
        choice = {"message": {"content": text, **content.message}, "finish_reason": content.finish}
        return Raw(json.dumps({"choices": [choice], "usage": usage}), headers=content.headers)
    events = [
        {"choices": [{"delta": {"content": piece}}]} for piece in re.findall(r"(?s).{1,40}", text or "")
    ]
    events.append({"choices": [{"delta": content.message, "finish_reason": content.finish}]})
    if "stream_options" in request.body:
        events.append({"choices": [], "usage": usage})
    stream = "".join(f"data: {data}\n\n" for data in [*map(json.dumps, events), "[DONE]"])
    return Raw(stream, headers={"Content-Type": "text/event-stream", **content.headers})
