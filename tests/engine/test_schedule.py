import os
import threading

import pytest
from pydantic import BaseModel

from bookgist.engine import Graph, Place, Run, Step
from bookgist.store import FolderStore


class Done(BaseModel):
    pass


def test_a_step_waits_only_for_the_steps_that_it_needs(tmp_path):
    third_has_run = threading.Event()

    def slow(_):
        assert third_has_run.wait(20)
        return Done()

    steps = [
        Step("slow", Done, slow),
        Step("off", Done, Done, ["slow"], enabled=False),
        Step("first", Done, lambda _: Done()),
        Step("second", Done, lambda *_: Done(), ["first", "off"]),
        Step("third", Done, lambda *_: third_has_run.set() or Done(), ["second"]),
    ]
    assert Run(Graph("g", 1, steps), Place(FolderStore(tmp_path), "job")).advance() == "completed"


@pytest.mark.parametrize("variable", ["LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"])
def test_another_tools_old_tracing_variable_is_ignored(tmp_path, monkeypatch, variable):
    monkeypatch.setattr(os, "environ", os.environ | {variable: "true"})
    steps = [Step(name, Done, lambda _: Done()) for name in ("one", "other")]
    assert Run(Graph("g", 1, steps), Place(FolderStore(tmp_path), "job")).advance() == "completed"
