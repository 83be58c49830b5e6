"""Running the queues in this process: DBOS claims, retries and recovers their work."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSPortableJSONSerializer

from app.db.engine import UNAVAILABLE
from app.jobs import queue as names
from app.jobs.liveness import present
from app.jobs.pool import ChildDied, ChildPool, PoolClosed
from app.jobs.queue import JobQueue
from app.jobs.runner import Runner
from app.jobs.slots import Interrupted, Slots
from app.jobs.upkeep import Upkeep
from app.jobs.watcher import JobWatcher
from app.lims import courier
from app.lims.outbox import Turn
from app.settings import Settings

# DBOS frees a slot just after the workflow returns, and does not itself look for the next job.
_SECONDS_TO_FREE_A_SLOT = 0.01
_WORTH_RETRYING = (ChildDied, *UNAVAILABLE)

# Crashes and starts are counted in our own rows, so that DBOS never gives up on work which they
# show as unfinished. These retries also outlast a database that is down.
_retried_step = partial(
    DBOS.step,
    retries_allowed=True,
    should_retry=lambda error: isinstance(error, _WORTH_RETRYING),
    max_attempts=1_000_000,
    interval_seconds=0.05,
    max_interval_seconds=2,
)


@contextmanager
def running_jobs(
    settings: Settings, engine: sa.Engine, queue: JobQueue, watcher: JobWatcher
) -> Iterator[None]:
    """Jobs that outlast the drain at the end of the block start again with another executor."""
    with ExitStack() as stack:
        presence = stack.enter_context(present(settings, engine))
        stack.callback(DBOS.destroy)  # after the children end, as it waits on the database
        pool = ChildPool(settings.workers, settings.max_job_megabytes)
        stack.callback(pool.close)
        slots = Slots(settings.workers)
        _define_workflows(Runner(engine, pool, watcher, queue, settings.max_job_seconds), slots)
        # Before the launch, as DBOS looks for new queues only once a second.
        _register_queues(queue, settings.workers)
        _launch(engine, presence.id)
        queue.runs_here = True
        stack.callback(setattr, queue, "runs_here", False)
        upkeep = Upkeep(
            presence, queue, settings.takeover_seconds, partial(_register_queues, queue)
        )
        stack.enter_context(upkeep.running())
        stack.callback(slots.drain, settings.drain_seconds)
        yield


def _register_queues(queue: JobQueue, workers: int) -> None:
    register = queue.client.register_queue
    # Only work from other processes waits for a poll.
    register(names.PREDICTIONS, worker_concurrency=workers, polling_interval_sec=0.2)
    register(names.JOBS, worker_concurrency=workers, polling_interval_sec=0.5)
    # A partition is a destination, so one that hangs holds up no other.
    register(names.DELIVERIES, partition_worker_concurrency=2, polling_interval_sec=1)


def _launch(engine: sa.Engine, executor_id: str) -> None:
    DBOS(
        config={
            "name": names.APPLICATION,
            "system_database_url": engine.url.render_as_string(hide_password=False),
            "system_database_engine": engine,
            "serializer": DBOSPortableJSONSerializer(),
            "application_version": names.VERSION,
            "executor_id": executor_id,
            "enable_otlp": False,
            "run_migrations": False,
            "log_level": "WARNING",
        }
    )
    DBOS.launch()


def _define_workflows(runner: Runner, slots: Slots) -> None:
    @_retried_step(name="attempt")
    def attempt(job_id: str, queue_name: str) -> None:
        try:
            with slots.take(queue_name):
                runner.attempt(job_id)
        except (PoolClosed, *_WORTH_RETRYING):
            if runner.pool.closed:
                raise Interrupted from None
            raise

    @_retried_step(name="send")
    def send(turn: list[Any]) -> None:
        courier.attempt(runner.engine, runner.queue, Turn(*turn))

    @DBOS.workflow(name=names.RUN_JOB, max_recovery_attempts=None)
    def run_job(job_id: str, queue_name: str) -> None:
        attempt(job_id, queue_name)
        look_for_more(queue_name)

    @DBOS.workflow(name=names.DELIVER, max_recovery_attempts=None)
    def deliver(turn: list[Any]) -> None:
        send(turn)
        look_for_more(names.DELIVERIES)

    def look_for_more(queue_name: str) -> None:
        threading.Timer(_SECONDS_TO_FREE_A_SLOT, runner.queue.wake_queue, [queue_name]).start()
