"""Small books, and jobs run through the Python API against a fake endpoint."""

import json
import os
import random

from bookgist import Library
from bookgist.jobs import Environment
from bookgist.jobs.runner import InlineRunner
from bookgist.jobs.storage import Storage
from bookgist.store import FolderStore

WHO = ["The miller", "The ferryman", "The orchard keeper", "The harbour pilot", "The schoolteacher"]
DID = ["carried", "counted", "mended", "borrowed", "painted", "weighed", "sold", "found"]
WHAT = ["barrels", "lanterns", "ladders", "baskets", "anchors", "blankets", "kettles"]
WHERE = ["by the river", "at the market", "before the storm", "in the old barn", "after the harvest"]


def paragraph(seed):
    dice = random.Random(f"valley {seed}")
    return " ".join(
        f"{dice.choice(WHO)} {dice.choice(DID)} {dice.randrange(2, 999)}"
        f" {dice.choice(WHAT)} {dice.choice(WHERE)}."
        for _ in range(6)
    )


def novel(lengths=(2, 5, 2)):
    """A chapter for each length, in paragraphs of about 80 tokens."""
    chapters = [
        f"## Chapter {number}\n\n" + "\n\n".join(paragraph(f"{number}.{n}") for n in range(length))
        for number, length in enumerate(lengths, 1)
    ]
    return "# The Valley\n\n" + "\n\n".join(chapters) + "\n"


def is_read(request):
    return request.system.startswith("Take notes")


def cited(text, *lines):
    return {"text": text, "cite": list(lines or [1])}


def bought_twice(fake):
    return len(fake.answered) - len({request.digest for request in fake.answered})


class Desk:
    """One data folder, with the options that keep a test quick. Each run opens the library anew."""

    def __init__(self, folder, fake=None, store=None):
        self.folder, self.fake, self.store = folder, fake, store or FolderStore(folder)
        self.endpoint = fake.environ if fake else {}
        self.open()

    def open(self):
        environment = Environment(os.environ | self.endpoint, self.folder)
        self.library = Library(InlineRunner(environment, Storage(self.store)))
        return self.library

    @property
    def job(self):
        return self.open().get(self.id)

    def add(self, text=None, **options):
        options = {"chunk_tokens": 250, "formats": "md,json", "offline": not self.fake} | options
        job = self.open().add((text or novel()).encode(), name="book.md", **options)
        self.id = job.id
        return job

    def summarize(self, text=None, request=None, **options):
        return self.add(text, **options).run(**request or {})

    def resume(self, **options):
        return self.job.run(**options)

    def approve(self):
        return self.job.review.approve("editor")

    def publish(self, target, *args, **options):
        assert self.summarize(*args, publish=target, **options).status == "waiting"
        return self.approve()

    def spends(self, *args, **options):
        """The requests that a run makes."""
        before = len(self.fake.requests)
        assert self.summarize(*args, **options).status == "completed"
        return self.fake.requests[before:]

    def download(self, format):
        return self.job.render(format).decode()

    @property
    def report(self):
        return json.loads(self.download("json"))

    @property
    def status(self):
        return self.job.status(thorough=True)

    def answers(self, step=None):
        """The paid ones."""
        paths = sorted(self.folder.glob("answers/*/*.json"))
        saved = {path: json.loads(path.read_bytes()) for path in paths}
        return [path for path, each in saved.items() if "usage" in each and step in (None, each["step"])]
