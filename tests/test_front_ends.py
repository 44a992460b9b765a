"""One scenario, through Python, the command line, the server and the cluster. All must agree."""

import json
import re
from contextlib import contextmanager

import pytest
from support.command import Shell, wait_until
from support.endpoint import Hang
from support.jobs import bought_twice
from support.server import serving

from bookgist import Library


class Python:
    def __init__(self, folder, environ):
        self.book, self.environ = folder / "valley.md", environ

    def summarize(self, **options):
        job = Library.open(environ=self.environ).add(self.book, **options)
        self.id = job.id
        return job.run().model_dump(mode="json")

    def job(self, keyless=False):
        return Library.open(
            environ={"BOOKGIST_HOME": self.environ["BOOKGIST_HOME"]} if keyless else self.environ
        ).get(self.id)

    def add_glossary(self, keyless=False):
        job = self.job(keyless).update(outputs="summary,chapters,glossary")
        self.said = " ".join(job.changes())
        return job.run().model_dump(mode="json")

    def translate(self):
        return self.job().update(language="de").run().model_dump(mode="json")

    def approve(self, ticket):
        return self.job(keyless=True).review.approve("ada", ticket=ticket).model_dump(mode="json")

    @contextmanager
    def restyling(self):
        (job := self.job().update(style="study")).start()
        yield
        job.wait()

    def cancel(self):
        self.job().cancel()

    def status(self):
        return self.job().status().model_dump(mode="json")

    def resume(self):
        return self.job().run().model_dump(mode="json")

    def report(self):
        return json.loads(self.job(keyless=True).render("json"))


class Command:
    def __init__(self, folder, environ):
        self.shell = Shell(folder, environ)
        self.keyless = Shell(folder, {k: v for k, v in environ.items() if not k.startswith("OPENAI")})

    def ask(self, shell, *args):
        with shell.started(*args, "--json") as process:
            printed, self.said = process.communicate(timeout=120)
        return json.loads(printed)

    def summarize(self, outputs, formats, review):
        found = self.ask(
            self.shell,
            "summarize",
            "valley.md",
            "--outputs",
            ",".join(outputs),
            "--format",
            *formats,
            "--review",
        )
        self.id = found["job"]
        return found

    def add_glossary(self, keyless=False):
        return self.ask(self.keyless if keyless else self.shell, "resume", self.id, "--outputs", "glossary")

    def translate(self):
        options = ("--outputs", "summary,chapters,glossary", "--format", "md", "--review", "--language", "de")
        return self.ask(self.shell, "summarize", "valley.md", *options)

    def approve(self, ticket):
        return self.ask(self.keyless, "review", self.id, "--approve", "--ticket", ticket)

    @contextmanager
    def restyling(self):
        options = ("--outputs", "summary,chapters,glossary", "--format", "md", "--review", "--style", "study")
        with self.shell.started("summarize", "valley.md", *options) as process:
            yield
            assert process.wait(60) == 3

    def cancel(self):
        Library.open(environ=self.shell.environ).get(self.id).cancel()

    def status(self):
        return Library.open(environ=self.shell.environ).get(self.id).status().model_dump(mode="json")

    def resume(self):
        return self.ask(self.shell, "resume", self.id)

    def report(self):
        self.keyless.run("export", self.id, "--format", "json", "--out", "exported")
        return json.loads((self.shell.folder / "exported/report.json").read_text())


class Http:
    def __init__(self, folder, server):
        self.folder, self.server = folder, server

    def summarize(self, **options):
        self.id = self.server.upload((self.folder / "valley.md").read_bytes(), **options)
        return self.server.run(self.id)

    def add_glossary(self, keyless=False):
        body = {"options": {"outputs": ["summary", "chapters", "glossary"]}}
        if keyless:
            with serving(self.folder) as server:
                return {"cause": server.http.post(f"/api/jobs/{self.id}/start", json=body).json()["code"]}
        self.said = " ".join(self.server.post(f"jobs/{self.id}/estimate", **body)["changes"])
        return self.server.run(self.id, **body)

    def translate(self):
        return self.server.run(self.id, options={"language": "de"})

    def approve(self, ticket):
        return self.server.run(self.id, "approve", ticket=ticket)

    @contextmanager
    def restyling(self):
        self.server.post(f"jobs/{self.id}/start", options={"style": "study"})
        yield
        self.server.settled(self.id)

    def cancel(self):
        self.server.post(f"jobs/{self.id}/cancel")

    def status(self):
        return self.server.status(self.id)

    def resume(self):
        return self.server.run(self.id, "resume")

    def report(self):
        return self.server.get(f"jobs/{self.id}/downloads/json")


@pytest.fixture(params=["python", "command", "server", "cluster"])
def user(request, tmp_path, fake):
    environ = Shell(tmp_path, fake.environ).environ | {"BOOKGIST_HOME": str(tmp_path / "home")}
    if request.param == "server":
        with serving(tmp_path, **fake.environ) as server:
            yield Http(tmp_path, server)
    elif request.param == "cluster":
        (services := request.getfixturevalue("cluster")).worker()
        yield Command(tmp_path, environ | services.settings)
    else:
        yield {"python": Python, "command": Command}[request.param](tmp_path, environ)


def test_a_book_is_reviewed_extended_cancelled_and_resumed(user, fake, request):
    first = user.summarize(outputs=["summary", "chapters"], formats=["md"], review=True)
    assert (first["status"], first["usage"]["calls"]) == ("waiting", len(fake.requests))

    if "cluster" not in request.node.name:  # There the workers hold the key, so a client needs none.
        assert user.add_glossary(keyless=True)["cause"] == "endpoint"
        assert user.status()["ticket"]["id"] == first["ticket"]["id"]

    second = user.add_glossary()
    assert f"drops ticket {first['ticket']['id']}" in user.said
    assert "outputs from summary,chapters to summary,chapters,glossary" in user.said
    assert (second["status"], second["ran"]) == ("waiting", ["glossary", "export", "review"])
    german = user.translate()
    assert [(each["id"], each["language"]) for each in german["other_tickets"]] == [
        (second["ticket"]["id"], "en")
    ]
    done = user.approve(second["ticket"]["id"])
    assert (done["status"], done["revision"]) == ("completed", second["revision"])
    assert [(each["id"], each["decision"]) for each in done["other_tickets"]] == [
        (german["ticket"]["id"], None)
    ]
    assert all(user.report()[output] for output in ("summary", "chapters", "glossary"))

    fake.script = lambda _: Hang()
    with user.restyling():
        wait_until(lambda: user.status()["in_flight"])
        user.cancel()
        wait_until(
            lambda: re.search("waiting for (1 call|2 calls) in flight", user.status()["message"] or "")
        )
        fake.script = None
        fake.release()
    assert (user.status()["status"], user.status()["uncertain"]["calls"]) == ("cancelled", 0)

    last = user.resume()
    assert (last["status"], last["usage"]["calls"]) == ("waiting", len(fake.requests))
    assert (user.report()["style"], bought_twice(fake)) == ("study", 0)
