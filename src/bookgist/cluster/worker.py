"""The process that takes jobs from Temporal."""

import asyncio
import os
import signal
from datetime import timedelta

from temporalio.worker import PollerBehaviorSimpleMaximum, Worker

from bookgist.cluster.activity import JobActivity
from bookgist.cluster.health import Health
from bookgist.cluster.runner import TemporalRunner
from bookgist.cluster.workflow import JobWorkflow
from bookgist.errors import Stopped
from bookgist.jobs import lifecycle
from bookgist.jobs.runner import Runner
from bookgist.logs import log


def work(runner: Runner, jobs: int, grace: float, address: tuple[str, int] | None) -> None:
    """Run jobs until Ctrl-C, SIGTERM or a closed terminal hands them on. A second signal ends it at once."""
    assert isinstance(runner, TemporalRunner)
    runner.check_store()
    lifecycle.preload()  # Importing in the midst of a takeover would delay it.
    health = Health()
    if address:
        health.serve(*address)
    asyncio.run(_work(runner, jobs, grace, health))


async def _work(runner: TemporalRunner, jobs: int, grace: float, health: Health) -> None:
    worker = Worker(
        runner.temporal.client,
        task_queue=runner.temporal.queue,
        workflows=[JobWorkflow],
        activities=[JobActivity(runner, grace, health).attend],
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
    # A closed terminal may send its signal twice. Under nohup, it is ignored on purpose.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: loop.call_soon_threadsafe(stopping.set))
    try:
        async with worker:
            log("worker started", queue=runner.temporal.queue, jobs=jobs)
            health.polling = True
            await stopping.wait()
            health.polling = False
            log("worker stopping")
    except RuntimeError as error:  # such as a namespace that does not exist
        raise runner.temporal.failure(error) from None
