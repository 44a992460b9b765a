from dataclasses import replace

import pytest

from bookgist.engine import Graph, Halt, Place, Run
from bookgist.jobs.settings import ModelRef
from bookgist.models import EndpointConfig, EndpointProfile, connect, find_endpoint
from bookgist.offline import VERSION, SharedEngine
from bookgist.steps.estimate import estimate_run
from bookgist.steps.graph import engine_steps
from bookgist.steps.options import StepSettings, WritingOptions
from bookgist.steps.step import Resources
from bookgist.store import FolderStore


class Steps:
    """Runs the steps on the engine alone, with no job around them."""

    def __init__(self, folder, fake):
        self.folder, self.fake = folder, fake
        self.place = Place(FolderStore(folder), "job")
        self.endpoint = find_endpoint(EndpointConfig(), fake.environ, None)
        self.readings = 0  # of the book's file

    def settings(self, **changes):
        usual = StepSettings(
            file_name="book.md",
            encoding=None,
            chapters=None,
            chunk_tokens=1000,
            continuity="chains",
            context_window=None,
            outputs=["summary", "chapters", "concepts", "study_notes", "glossary"],
            writing=WritingOptions(),
            writer=self.endpoint and ModelRef.of(self.endpoint),
            offline_version=VERSION,
            corrections={},
        )
        return replace(usual, **changes)

    def run(self, book, spare=None, refresh=False, release=None, **changes):
        """The requests that the run makes. `release` stands for the prompts of an earlier release."""
        settings, halt = self.settings(**changes), Halt()

        def read_book(_):
            self.readings += 1
            return book

        def model(endpoint):
            return connect(
                endpoint,
                halt=halt,
                learned=EndpointProfile(),
                on_learn=lambda _: None,
                on_wait=lambda _: None,
                concurrency=8,
                context_window=settings.context_window,
            )

        resources = Resources(
            read_book=read_book,
            export=lambda _context, _report: None,
            model=model(self.endpoint),
            spare=model(self.endpoint.with_model(spare)) if spare else None,
            offline=SharedEngine(),
            corrections={},
        )
        steps = engine_steps(settings, resources)
        if release:
            steps = [replace(s, release={"prompt": release}) if "prompt" in s.release else s for s in steps]
        before = len(self.fake.requests)
        run = Run(Graph("steps", 1, steps), self.place, halt=halt, refresh=refresh)
        self.outcome, self.ran, self.report = run.advance(), run.ran, run.outputs["export"]
        return self.fake.requests[before:]

    def estimate(self, book, window=None, refresh=False, **changes):
        settings = self.settings(**changes)
        graph = Graph("steps", 1, engine_steps(settings))
        return estimate_run(
            graph, self.place, settings, book, self.endpoint, window=window, earlier=None, refresh=refresh
        )


@pytest.fixture
def steps(tmp_path, fake):
    return Steps(tmp_path, fake)
