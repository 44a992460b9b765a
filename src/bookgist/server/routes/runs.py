"""Estimating, starting, following and cancelling a job."""

import math
from typing import TYPE_CHECKING, Any, Literal

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, create_model

from bookgist.jobs import Edits, Estimate, Job, Options
from bookgist.server.errors import ApiError
from bookgist.server.services import JobDep, ServicesDep
from bookgist.server.targets import Targets
from bookgist.server.views import JobDetail

router = APIRouter(prefix="/api/jobs/{job}", tags=["runs"])

if TYPE_CHECKING:
    Choices = BaseModel
else:
    Choices = create_model(
        "Choices",
        __doc__="An option that is left out keeps its saved value. Null clears one that can be empty.",
        __config__={"extra": "forbid"},
        **{
            name: (field.annotation | None, Field(default=None, description=field.description))
            for name, field in Options.model_fields.items()
        },
    )


class Proposal(BaseModel, extra="forbid"):
    """What a request may ask of a job. No field can choose an endpoint, a key, an address or a path."""

    options: Choices = Field(default_factory=Choices)
    writer: Literal["saved", "current", "offline"] = Field(
        default="saved", description="The job's own endpoint, the server's current one, or none."
    )
    publish: str | None = Field(
        default=None, description="One of the server's targets, by name. Null: none. Left out: as saved."
    )
    edits: Edits | None = Field(
        default=None, description="An outline's `edits`. Null: the book as it was found. Left out: as saved."
    )

    def apply(self, job: Job, targets: Targets) -> None:
        changes: dict[str, Any] = self.options.model_dump(exclude_unset=True)
        if "publish" in self.model_fields_set:
            changes |= targets.change_to(self.publish, job.record.settings.publish)
        if "edits" in self.model_fields_set:
            changes["edits"] = self.edits
        if changes or self.writer != "saved":
            job.update(offline=None if self.writer == "saved" else self.writer == "offline", **changes)


class Priced(BaseModel, extra="forbid"):
    endpoint: str | None
    model: str | None


class StartRequest(Proposal):
    priced: Priced | None = Field(
        default=None, description="As the estimate gave them. A start on any other is refused."
    )
    restart: bool = Field(default=False, description="Set the checkpoint aside; saved answers are kept.")
    refresh: bool = Field(default=False, description="Make again what an earlier release made.")


class Forecast(Estimate):
    """Offline there are no calls, and the figures say what a model would take."""

    endpoint: str | None = Field(description="Where the book would be sent; null for the offline engine.")
    model: str | None
    reachable: bool = Field(description="False if the server is no longer set to that endpoint.")
    changes: list[str] = Field(description="The saved choices that a start would change, as sentences.")
    drops_ticket: bool = Field(description="Whether a start would drop a ticket that waits for a review.")
    drops_corrections: bool = Field(description="Whether the edits leave a reviewer's correction unused.")
    limit: float = Field(description="The spending limit that the run would have, in dollars.")
    limit_needed: int | None = Field(
        description="A `max_cost` that would do, if a start would be refused for passing the default limit."
    )
    limit_advised: float = Field(description="Under a lower limit, in dollars, the run may stop unfinished.")


def _advised_limit(job: Job, expected: Estimate) -> float:
    """Leave room for an estimate that is too low, and for the worst case that a call must reserve."""
    micros = job.spent_micros() + 1.25 * (expected.cost_micros or 0) + 2 * expected.dearest_call_micros
    return math.ceil(micros / 10_000) / 100


def _writer_of(job: Job) -> Priced:
    writer = job.record.settings.writer
    return Priced(endpoint=writer.endpoint if writer else None, model=writer.model if writer else None)


def _forecast(job: Job, refresh: bool) -> Forecast:
    over = job.over_limit(refresh)
    return Forecast(
        **dict(job.estimate(refresh)),
        **dict(_writer_of(job)),
        reachable=job.can_call(),
        changes=job.changes(refresh),
        drops_ticket=job.drops_ticket(),
        drops_corrections=job.drops_corrections(),
        limit=job.limit(),
        limit_needed=over.enough if over else None,
        limit_advised=_advised_limit(job, job.estimate(refresh)),
    )


@router.get("")
def get_job(services: ServicesDep, job: JobDep) -> JobDetail:
    """Cheap enough to poll."""
    return services.detail(job)


@router.post("/estimate")
async def estimate_job(services: ServicesDep, job: JobDep, body: StartRequest | None = None) -> Forecast:
    """What a start with this body would buy, and from whom. Nothing is saved or sent."""
    body = body or StartRequest()
    await run_in_threadpool(body.apply, job, services.targets)
    return await services.reading.call(job, _forecast, body.refresh)


@router.post("/resume", status_code=202, name="resume_job")
@router.post("/start", status_code=202)
async def start_job(services: ServicesDep, job: JobDep, body: StartRequest | None = None) -> JobDetail:
    """Do whatever is not done. Harmless on a job that is running with the same settings."""
    body = body or StartRequest()
    await run_in_threadpool(body.apply, job, services.targets)
    if body.priced and body.priced != _writer_of(job):
        raise ApiError(
            "endpoint", "The model has changed since this estimate. Check the new price, then start."
        )
    return await services.start(job, restart=body.restart, refresh=body.refresh)


@router.post("/cancel", status_code=202)
def cancel_job(services: ServicesDep, job: JobDep, now: bool = False) -> JobDetail:
    """The job stays `running` until its calls in flight have landed. `now` drops them."""
    job.cancel(now)
    return services.detail(job)
