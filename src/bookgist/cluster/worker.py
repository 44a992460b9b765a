"""The process that takes jobs from Temporal."""

import asyncio
import os
import signal
from datetime import timedelta
from importlib import import_module

from temporalio.worker import PollerBehaviorSimpleMaximum, Worker

from bookgist.cluster.activity import Attendant
from bookgist.cluster.health import Health
from bookgist.cluster.library import ClusterLibrary
from bookgist.cluster.workflow import JobWorkflow
from bookgist.errors import Stopped
from bookgist.server.logs import log


async def work(library: ClusterLibrary, jobs: int, grace: float, health: Health) -> None:
    """Until SIGTERM or Ctrl-C, which hands the jobs on. A second signal ends the process at once."""
    for slow in ("bookgist.models.http", "langgraph.graph"):  # now, rather than in the midst of a takeover
        import_module(slow)
    worker = Worker(
        library.temporal.client,
        task_queue=library.temporal.queue,
        workflows=[JobWorkflow],
        activities=[Attendant(library, grace, health).attend],
        max_concurrent_activities=jobs,
        graceful_shutdown_timeout=timedelta(seconds=grace + 10),
        # Temporal goes on offering work to a machine that has gone silent, and each offer costs a timeout:
        # one for a workflow that it has cached, and one for each of its open polls.
        max_cached_workflows=0,
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(1),
        workflow_task_poller_behavior=PollerBehaviorSimpleMaximum(1),
        disable_eager_activity_execution=True,
    )
    stopping = asyncio.Event()

    def stop() -> None:
        if stopping.is_set():
            os._exit(Stopped.exit_code)
        stopping.set()

    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))
    try:
        async with worker:
            log("worker started", queue=library.temporal.queue, jobs=jobs)
            health.polling = True
            await stopping.wait()
            health.polling = False
            log("worker stopping")
    except RuntimeError as error:  # such as a namespace that does not exist
        raise library.temporal.failure(error) from None
