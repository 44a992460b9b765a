"""A model client with a real ledger, and a question to put to it."""

from concurrent.futures import ThreadPoolExecutor

from pydantic import BaseModel
from support.endpoint import MODEL

from bookgist.engine import Halt, Ledger, Tab
from bookgist.models import EndpointConfig, EndpointProfile, Question, connect, find_endpoint
from bookgist.store import FolderStore

KEY = "sk-test-0123456789abcdef"
PASSAGE = "The keeper climbed the tower at dusk and lit the lamp. The boats came home before the storm. "


class Point(BaseModel):
    text: str
    quote: str = ""


class Notes(BaseModel):
    summary: str
    points: list[Point] = []


def question(material=PASSAGE, **changes):
    return Question(
        **{"instructions": "Take notes.", "material": material, "schema": Notes, "answer_tokens": 200}
        | changes
    )


def first(reply):
    """A script that gives this reply once, and the default ones after it."""
    return lambda request: reply if request.number == 1 else None


class Job:
    def __init__(
        self, url, folder, *, learned=None, budget=None, config=None, environ=None, model=MODEL, **options
    ):
        self.halt, self.saved, self.waits = Halt(), [], []
        self.ledger = Ledger(FolderStore(folder), "ledger", budget)
        if environ is None:
            environ = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": KEY}
        self.endpoint = find_endpoint(EndpointConfig(**config or {}), environ, model)
        defaults = {
            "on_learn": self.saved.append,
            "on_wait": self.waits.append,
            "concurrency": None,
            "context_window": None,
        }
        self.model = connect(
            self.endpoint, halt=self.halt, learned=learned or EndpointProfile(), **defaults | options
        )

    def ask(self, material=PASSAGE, **changes):
        with Tab(self.ledger, self.halt, "read", "answer") as tab:
            return self.model.ask(question(material, **changes), tab)

    def ask_many(self, count, threads=16):
        """Each question's answer, or the exception that it ended in."""
        with ThreadPoolExecutor(threads) as pool:
            futures = [pool.submit(self.ask, f"Part {number}. {PASSAGE}") for number in range(count)]
        return [future.exception() or future.result() for future in futures]

    @property
    def billed(self):
        return self.ledger.totals().billed

    @property
    def uncertain(self):
        return self.ledger.totals().uncertain
