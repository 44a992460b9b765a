"""A job's one activity: do whatever is due, and say when to look again.

Temporal keeps all that an activity returns or raises, so that is a number or a fixed word.
"""

import asyncio
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from datetime import timedelta

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode

from bookgist.cluster.health import Health
from bookgist.cluster.lease import now
from bookgist.cluster.runner import TemporalRunner
from bookgist.cluster.store import Fence, FencedStore
from bookgist.cluster.workflow import ACTIVITY
from bookgist.errors import BookgistError
from bookgist.jobs import Busy, Job, RunOptions, StoreError, lifecycle
from bookgist.jobs.lifecycle import HandOver
from bookgist.jobs.runner import InlineRunner
from bookgist.jobs.storage import Storage
from bookgist.logs import log

AT_ONCE = 0.0
_HEARTBEAT = 1.0  # seconds
_REMIND_AGAIN = 300.0  # seconds after a reminder that could not be sent
_LAST_WRITES = 3.0  # seconds after the grace, for a run to record where it got to


class JobActivity:
    def __init__(self, runner: TemporalRunner, grace: float, health: Health) -> None:
        self._runner, self._grace, self._health = runner, grace, health

    @activity.defn(name=ACTIVITY)
    async def attend(self, job: str) -> float | None:
        """Return the seconds until the job needs a worker again, or None if it will not."""
        fence = Fence()
        await _heartbeat(fence, first=True)
        result: Future[float | None] = Future()

        def work() -> None:
            try:
                result.set_result(self._do_what_is_due(job, fence))
            except BaseException as failure:
                result.set_exception(failure)

        threading.Thread(target=work, daemon=True).start()
        await self._keep_alive(asyncio.wrap_future(result), fence)
        if result.done() and not result.exception():
            return result.result()
        if activity.is_worker_shutdown():
            log("job handed on", job=job)
            return AT_ONCE
        failure = result.exception()
        reason = str(failure) if isinstance(failure, StoreError) else None
        log("job given up", failure, job=job, reason=reason)
        self._health.runs.labels("given up").inc()
        raise ApplicationError("See the worker's log.")

    async def _keep_alive(self, work: asyncio.Future[float | None], fence: Fence) -> None:
        """Heartbeats go on while a run winds down, so that no successor buys its calls in flight again."""
        work.add_done_callback(lambda done: done.exception())  # the caller looks at it
        deadline = None
        while not work.done():
            try:
                if deadline is None and activity.is_worker_shutdown():
                    deadline = time.monotonic() + self._grace + _LAST_WRITES
                    fence.request(HandOver("The worker is stopping."), self._grace)
                if deadline and time.monotonic() > deadline:  # busy with something that cannot be broken off
                    return fence.lease.lose()
                if not (await asyncio.wait([work], timeout=_HEARTBEAT))[0]:
                    await _heartbeat(fence)
            except asyncio.CancelledError:
                fence.lease.lose()
        return None

    def _do_what_is_due(self, name: str, fence: Fence) -> float | None:
        while self._runner.temporal.is_held(name):
            fence.sleep(0.1)
        storage, environment = Storage(FencedStore(self._runner.store, fence)), self._runner.environment
        state = storage.latest_run(name).state  # It is read before the settings, which a client writes first.
        if (record := storage.record(name)) is None:
            return None
        if state == "running":  # A run that has ended is not repeated.
            log("job started", job=name)
            with self._health.jobs.track_inprogress(), self._health.seconds.time():
                try:
                    lifecycle.execute(storage, environment, record, fence, where="On the worker: ")
                except HandOver:
                    raise
                except Exception as failure:
                    log("job failed", failure, job=name)
            ended = storage.latest_run(name)
            if (state := ended.state) == "running":  # Its end was not recorded, or it has been queued anew.
                return AT_ONCE
            log("job ended", job=name, status=state, cause=ended.cause)
            self._health.runs.labels(state).inc()
        # This job is never run here. It only has to write its reminders through the fenced store.
        job = Job(InlineRunner(environment, storage), record)
        return self._watch_reviews(job, state == "waiting")

    def _watch_reviews(self, job: Job, is_waiting: bool) -> float | None:
        """Another version's ticket may wait, whatever the state of the job."""
        tickets = job.review.tickets()
        if is_waiting and any(ticket.current and ticket.decision for ticket in tickets):
            with suppress(Busy):  # The decision came as the run was ending, or its client died.
                self._runner.start(job.record, RunOptions())
            return None
        # Reassigning wakes nobody, but its deadline is a whole period away, so one look a period finds it.
        period = self._runner.environment.config.review.hours * 3600
        try:
            job.review.remind()
        except BookgistError as failure:
            log("reminder not sent", failure, job=job.id)
            return max(1.0, min(period, _REMIND_AGAIN))
        waits = [
            period if each.overdue else each.due.timestamp() - time.time() for each in job.review.waiting()
        ]
        return max(1.0, min(waits)) if waits else None


async def _heartbeat(fence: Fence, *, first: bool = False) -> None:
    """The SDK's own heartbeat is sent some time later and never confirmed, so it proves nothing."""
    asked = now()
    activity.heartbeat()  # or the SDK itself would time the activity out
    handle = activity.client().get_async_activity_handle(task_token=activity.info().task_token)
    try:
        await handle.heartbeat(rpc_timeout=timedelta(seconds=3))
    except RPCError as error:
        if first or error.status == RPCStatusCode.NOT_FOUND:  # a task can be old when a frozen worker gets it
            fence.lease.lose()
    else:
        fence.lease.renew(asked)
