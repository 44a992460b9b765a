"""Figures for Prometheus. No label names a job or a book."""

from collections import Counter as Tally
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from bookgist.errors import Cause
from bookgist.jobs import State, Usage


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self._requests = Counter(
            "bookgist_requests", "HTTP requests.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram("bookgist_request_seconds", "Time to answer.", ["route"], registry=registry)
        # Gauges, since deleting a job lowers them.
        self._jobs = Gauge("bookgist_jobs", "Jobs in the library.", ["status"], registry=registry)
        self._calls = Gauge("bookgist_model_calls", "Calls billed to those jobs.", registry=registry)
        self._tokens = Gauge("bookgist_model_tokens", "Their tokens.", ["direction"], registry=registry)
        self._cost = Gauge("bookgist_cost_dollars", "Their cost, where it is known.", registry=registry)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def render(self, states: Tally[str], usage: Usage) -> bytes:
        for state in (*get_args(State), Cause.QUEUED):
            self._jobs.labels(state).set(states[state])
        self._calls.set(usage.calls)
        self._tokens.labels("input").set(usage.input_tokens)
        self._tokens.labels("output").set(usage.output_tokens)
        self._cost.set(usage.cost_micros / 1e6)
        return generate_latest(self._registry)
