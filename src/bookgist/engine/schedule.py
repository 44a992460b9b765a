"""Runs a graph on LangGraph, with no checkpointer: it never knows that a run is a resumption.

It uses LangGraph's tasks rather than a StateGraph. A StateGraph moves in levels, so a step would wait
for the slowest step of the level before, needed or not.

LangGraph takes a second to import. So a run that never has two steps to do at once, such as a finished
job's, goes without it. Any other imports it while its first steps are waiting for their calls.
"""

import os
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from bookgist.engine.graph import Graph, Step
from bookgist.engine.guard import Reference

Visit = Callable[[Step, Mapping[str, Reference]], Reference | None]

_HEAD_START = 1.0  # seconds for the first steps to send their calls, before the import takes the processor


def schedule(graph: Graph, visit: Visit, restored: Mapping[str, Reference]) -> None:
    """Visit each enabled step that is not `restored`, as soon as the steps that it needs are done."""
    outputs = dict(restored)
    unfinished = {step.id: step for step in graph.steps if step.enabled and step.id not in outputs}

    def ready() -> list[str]:
        return [name for name, step in unfinished.items() if unfinished.keys().isdisjoint(step.needs)]

    def finish(name: str, output: Reference | None) -> None:
        del unfinished[name]
        outputs.update({name: output} if output else {})

    while len(first := ready()) == 1:
        finish(first[0], visit(unfinished[first[0]], outputs))
    if not first:
        return

    with ThreadPoolExecutor(len(first)) as pool:
        started = {name: pool.submit(visit, unfinished[name], dict(outputs)) for name in first}
        if "langgraph.func" not in sys.modules:
            wait(started.values(), _HEAD_START)
        from langgraph.func import entrypoint, task
        from langsmith import tracing_context

        @task
        def run_step(name: str, inputs: dict[str, Reference]) -> Reference | None:
            return started[name].result() if name in started else visit(unfinished[name], inputs)

        @entrypoint()
        def run_graph(_: object) -> None:
            running: dict[Future[Reference | None], str] = {}
            while unfinished:
                for name in ready():
                    if name not in running.values():
                        running[run_step(name, dict(outputs))] = name
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    finish(running.pop(future), future.result())

        _rename_old_tracing_variables()
        with tracing_context(enabled=False):  # LANGSMITH_TRACING in the environment would upload the state.
            run_graph.invoke({}, {"max_concurrency": len(unfinished) + 1})


def _rename_old_tracing_variables() -> None:
    """LangChain raises if either is set while tracing is off. The rest of the process traces as before."""
    os.environ.pop("LANGCHAIN_HANDLER", None)
    if value := os.environ.pop("LANGCHAIN_TRACING", None):
        os.environ.setdefault("LANGSMITH_TRACING", value)
