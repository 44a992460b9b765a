"""The keys of the store, as docs/storage.md lists them. The engine names its own files in `Place`."""

import re
from typing import NamedTuple

from bookgist.engine import digest

FORMAT, LIBRARY, JOBS, POSTS, DELIVERED = "format.json", "library", "jobs", "posts", "delivered"
QUESTIONS = "questions"  # Release 0.1.0 ran questions in a revision of this name.


def job_id(book: bytes) -> str:
    return digest(book)[:16]


def record(job: str) -> str:
    return f"{LIBRARY}/{job}.json"


def folder(job: str) -> str:
    return f"{JOBS}/{job}"


class JobPaths:
    def __init__(self, job: str) -> None:
        top = folder(job)
        self.book, self.scans, self.profiles = f"{top}/book", f"{top}/scans", f"{top}/learned"
        self.run, self.order = f"{top}/run.json", f"{top}/order.json"
        self.cancel, self.tries = f"{top}/cancel", f"{top}/tries.json"
        self.corrections, self.tickets = f"{top}/corrections", f"{top}/tickets"
        self.conversations, self.reading_place = f"{top}/conversations", f"{top}/place.json"
        self.revisions, self.cover = f"{top}/revisions", f"{top}/cover.jpg"
        self.texts, self.classifications = f"{top}/steps/extract", f"{top}/steps/classify"
        self.cards, self.quiz = f"{top}/study/cards", f"{top}/study/quiz.json"

    def card(self, card: str) -> str:
        return f"{self.cards}/{card}.json"

    def file(self, revision: str, name: str) -> str:
        return f"{self.revisions}/{revision}/{name}"

    def settings(self, revision: str) -> str:
        return self.file(revision, "settings.json")

    def text(self, revision: str) -> str:
        return self.file(revision, "text.json")

    def rendered(self, revision: str) -> str:
        return self.file(revision, "rendered.json")


def delivered(report: bytes) -> str:
    return f"{DELIVERED}/{digest(report)}"


class Parts(NamedTuple):
    """The parts of `jobs/JOB/KIND/NAME/…`, such as "revisions" and a revision's id. A missing one is ""."""

    job: str
    kind: str
    name: str


def parse(key: str) -> Parts:
    """A key under `library/` has only a job, and one that is no job's has no parts."""
    found = re.match(r"library/(\w+)\.json$|jobs/(\w+)/([^/]+)/?([^/]*)", key)
    return Parts(found[1] or found[2], found[3] or "", found[4] or "") if found else Parts("", "", "")


def is_fact(key: str) -> bool:
    """Whether the file records something paid for or done, which stays true whoever runs the job."""
    return bool(re.fullmatch(r"answers/.*|jobs/\w+/ledger/.*|posts/.*/result\.json", key))
