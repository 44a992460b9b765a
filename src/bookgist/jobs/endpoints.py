"""Which endpoint a job may use, and what has been learned about it."""

import os
from collections.abc import Callable

from bookgist.engine import Halt, fingerprint
from bookgist.errors import Stopped
from bookgist.jobs.config import load_config
from bookgist.jobs.library import Library
from bookgist.jobs.records import Job
from bookgist.models import Endpoint, EndpointProfile, Model, connect, find_endpoint


def current_endpoint(model: str | None = None) -> Endpoint | None:
    return find_endpoint(load_config().endpoint, os.environ, model)


def endpoint_of(job: Job) -> Endpoint | None:
    """The job's own, so that no book or key moves to another vendor, or a paid job offline, by accident."""
    if (writer := job.settings.writer) is None:
        return None
    endpoint = current_endpoint(writer.model)
    if endpoint and dict(endpoint.identity) == writer.identity:
        return endpoint
    if endpoint is None:
        now = "no endpoint is set now"
    elif endpoint.name != writer.endpoint:
        now = f"the endpoint is now {endpoint.name}"
    else:
        now = "`extra_body` or `temperature` in the config file is not as it was for the job"
    raise Stopped(
        f"This job runs on {writer.model} at {writer.endpoint}, but {now}. "
        "Set it as it was, or run `bookgist summarize` on the book to make the change on purpose.",
        "endpoint",
    )


def endpoint_if_set(job: Job) -> Endpoint | None:
    """A reviewer's shell needs no key, so long as no call is needed."""
    try:
        return endpoint_of(job)
    except Stopped:
        return None


def connect_for(
    library: Library, job: Job, endpoint: Endpoint, halt: Halt, on_wait: Callable[[str | None], None]
) -> Model:
    key = f"jobs/{job.id}/learned/{fingerprint(dict(endpoint.identity))}.json"
    return connect(
        endpoint,
        halt=halt,
        learned=library.read(key, EndpointProfile) or EndpointProfile(),
        on_learn=lambda learned: library.write(key, learned),
        on_wait=on_wait,
        concurrency=job.settings.options.concurrency,
        context_window=job.settings.options.context_window,
    )
