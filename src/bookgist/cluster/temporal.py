"""What a client asks of Temporal, as plain blocking calls. None of them needs a worker."""

import asyncio
import logging
import re
import threading
import time
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple, TypeVar

from temporalio.api.enums.v1 import PendingActivityState, TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowExecutionDescription, WorkflowExecutionStatus
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.envconfig import ClientConfig
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode

from bookgist.cluster.workflow import WAKE, WORKFLOW
from bookgist.errors import BadInput
from bookgist.jobs import StoreError, fingerprint

Result = TypeVar("Result")

HOLD_SECONDS = 15.0
_PATIENCE = 10.0  # seconds
_LONG_POLL = 75.0  # an idle worker asks again every minute
_OPEN = (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.CONTINUED_AS_NEW)


class Turn(NamedTuple):
    """A job's place with the workers."""

    run: str
    heartbeat: float | None  # the last word of the worker that has it; None while it is queued


class Temporal:
    def __init__(self, address: str, store: str, environ: Mapping[str, str]) -> None:
        self.address, self._environ = address, environ
        self.queue = f"bookgist-{fingerprint(store)[:12]}"  # libraries can share a namespace
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="bookgist-temporal", daemon=True).start()
        self._client: Client | None = None

    @property
    def client(self) -> Client:
        """Namespace, TLS and API key come from Temporal's own TEMPORAL_* variables."""

        async def connect() -> Client:
            try:
                settings = ClientConfig.load_client_connect_config(
                    disable_file=True, override_env_vars=self._environ
                )
                settings["target_host"] = self.address
                return await Client.connect(**settings, runtime=_runtime())
            except (OSError, ValueError) as error:
                raise BadInput(
                    f"BOOKGIST_TEMPORAL or a TEMPORAL_* variable cannot be used: {error}."
                ) from None

        self._client = self._client or self._call(connect())
        return self._client

    def wake(self, job: str) -> None:
        self._call(
            self.client.start_workflow(
                WORKFLOW, job, id=self.workflow_id(job), task_queue=self.queue, start_signal=WAKE
            )
        )

    def turn(self, job: str) -> Turn | None:
        """None if the job's workflow has ended, or sleeps."""
        if (found := self._open(self.workflow_id(job))) is None:
            return None
        for pending in found.raw_description.pending_activities:
            if pending.state != PendingActivityState.PENDING_ACTIVITY_STATE_STARTED:
                return Turn(found.run_id, None)
            heard = max(
                pending.last_started_time.ToNanoseconds(), pending.last_heartbeat_time.ToNanoseconds()
            )
            return Turn(found.run_id, heard / 1e9)
        asleep = found.status == _OPEN[0] and not found.raw_description.HasField("pending_workflow_task")
        return None if asleep else Turn(found.run_id, None)

    def drop(self, job: str, turn: Turn) -> None:
        self._end(self.workflow_id(job), turn.run)

    def has_workers(self) -> bool:
        request = DescribeTaskQueueRequest(
            namespace=self.client.namespace,
            task_queue=TaskQueue(name=self.queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,  # which a busy worker polls too
        )
        pollers = self._call(self.client.workflow_service.describe_task_queue(request)).pollers
        return any(time.time() - poller.last_access_time.seconds < _LONG_POLL for poller in pollers)

    def hold(self, job: str, *, again: bool = False) -> str | None:
        """Become the job's writer for HOLD_SECONDS, and return a token; None if someone else is.

        A hold is a workflow that nobody runs: Temporal lets one at a time have an id, and times it out.
        """
        policy = WorkflowIDConflictPolicy.TERMINATE_EXISTING if again else WorkflowIDConflictPolicy.FAIL
        start = self.client.start_workflow(
            "hold",
            id=self._hold_id(job),
            task_queue=f"{self.queue}-holds",
            execution_timeout=timedelta(seconds=HOLD_SECONDS),
            id_conflict_policy=policy,
        )
        with suppress(WorkflowAlreadyStartedError):
            return self._call(start).result_run_id
        return None

    def is_held(self, job: str) -> bool:
        return self._open(self._hold_id(job)) is not None

    def let_go(self, job: str, token: str) -> None:
        self._end(self._hold_id(job), token)

    def workflow_id(self, job: str) -> str:
        return f"{self.queue}-{job}"

    def _hold_id(self, job: str) -> str:
        return f"{self.workflow_id(job)}-hold"

    def _open(self, id: str) -> WorkflowExecutionDescription | None:
        found = self._call(_if_found(self.client.get_workflow_handle(id).describe()))
        return found if found and found.status in _OPEN else None

    def _end(self, id: str, run: str) -> None:
        self._call(_if_found(self.client.get_workflow_handle(id, run_id=run).terminate()))

    def _call(self, work: Coroutine[Any, Any, Result]) -> Result:
        try:
            return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, _PATIENCE), self._loop).result()
        except (RPCError, RuntimeError, TimeoutError) as error:
            raise self.failure(error) from None

    def failure(self, error: Exception) -> StoreError:
        quoted = re.search(r'message: "(.+?)"', str(error))  # in a dump of the core's own structures
        reason = (quoted[1] if quoted else " ".join(str(error).split()))[:200].rstrip(".")
        return StoreError(f"Cannot use Temporal at {self.address} ({reason or 'no answer'}).")


def _runtime() -> Runtime:
    """Left alone, the SDK's core writes its log to standard output, where the results go."""
    logger = logging.getLogger("temporalio.core")
    logger.addHandler(logging.NullHandler())
    forwarded = LoggingConfig(LoggingConfig.default.filter, LogForwardingConfig(logger))
    return Runtime(telemetry=TelemetryConfig(logging=forwarded))


async def _if_found(work: Coroutine[Any, Any, Result]) -> Result | None:
    try:
        return await work
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
        return None
