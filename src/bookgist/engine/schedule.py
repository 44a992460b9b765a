"""Runs a graph on LangGraph, with no checkpointer: it never knows that a run is a resumption.

It uses LangGraph's tasks rather than a StateGraph. A StateGraph moves in levels, so a step would wait
for the slowest step of the level before, needed or not.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import pairwise

from bookgist.engine.graph import Graph, Step
from bookgist.engine.guard import Reference

Visit = Callable[[Step, Mapping[str, Reference]], Reference | None]


def schedule(graph: Graph, visit: Visit, restored: Mapping[str, Reference] | None = None) -> None:
    """Visit each enabled step that is not `restored`, as soon as the steps that it needs are done."""
    outputs = dict(restored or {})
    steps = {step.id: step for step in graph.steps if step.enabled and step.id not in outputs}
    if all(earlier.id in later.needs for earlier, later in pairwise(steps.values())):
        # Nothing can run side by side, as in a finished job, so LangGraph's slow import is spared.
        for name, step in steps.items():
            if output := visit(step, outputs):
                outputs[name] = output
        return

    from langgraph.func import entrypoint, task
    from langsmith import tracing_context

    @task
    def run_step(name: str, inputs: dict[str, Reference]) -> Reference | None:
        return visit(steps[name], inputs)

    @entrypoint()
    def run_graph(_: object) -> None:
        running: dict[Future[Reference | None], str] = {}
        unfinished = set(steps)
        while unfinished:
            for name, step in steps.items():
                if name in unfinished and name not in running.values() and unfinished.isdisjoint(step.needs):
                    running[run_step(name, dict(outputs))] = name
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                unfinished.remove(name := running.pop(future))
                if output := future.result():
                    outputs[name] = output

    with tracing_context(enabled=False):  # LANGSMITH_TRACING in the environment would upload the state.
        run_graph.invoke({}, {"max_concurrency": len(steps) + 1})
