"""Running the queue's jobs in this process: DBOS claims, retries and recovers them."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import sqlalchemy as sa
from dbos import DBOS, DBOSPortableJSONSerializer

from app.jobs.identity import executor_id
from app.jobs.pool import ChildPool, PoolClosed
from app.jobs.queue import APPLICATION, QUEUE, VERSION, WORKFLOW, JobQueue
from app.jobs.runner import WORTH_RETRYING, Runner
from app.jobs.watcher import JobWatcher
from app.settings import Settings

# Only work from other processes waits for a poll.
_POLL_SECONDS = 0.15
# DBOS frees a slot just after the workflow returns, and does not itself look for the next job.
_SECONDS_TO_FREE_A_SLOT = 0.01


@contextmanager
def running_jobs(
    settings: Settings, engine: sa.Engine, queue: JobQueue, watcher: JobWatcher
) -> Iterator[None]:
    """Jobs that the end of the block interrupts start again with the next executor."""
    with ExitStack() as stack:
        identity = stack.enter_context(executor_id(settings.data_dir / "executors"))
        stack.callback(DBOS.destroy)  # after the children end, as it waits on the database
        pool = ChildPool(settings.workers)
        stack.callback(pool.close)
        _define_workflow(Runner(engine, pool, watcher), queue)
        # Registered before the launch, as DBOS looks for new queues only once a second.
        queue.client.register_queue(
            QUEUE, worker_concurrency=settings.workers, polling_interval_sec=_POLL_SECONDS
        )
        DBOS(
            config={
                "name": APPLICATION,
                "system_database_url": engine.url.render_as_string(hide_password=False),
                "system_database_engine": engine,
                "serializer": DBOSPortableJSONSerializer(),
                "application_version": VERSION,
                "executor_id": identity,
                "enable_otlp": False,
                "run_migrations": False,
                "log_level": "WARNING",
            }
        )
        DBOS.launch()
        queue.runs_here = True
        stack.callback(setattr, queue, "runs_here", False)
        yield


class _Interrupted(BaseException):
    """DBOS records an Exception as a workflow's outcome. This leaves it to be recovered."""


def _define_workflow(runner: Runner, queue: JobQueue) -> None:
    # The runner counts crashes and starts in our own row, so that DBOS never gives up on a job
    # which that row shows as running. These retries also outlast a database that is down.
    @DBOS.step(
        name="attempt",
        retries_allowed=True,
        should_retry=lambda error: isinstance(error, WORTH_RETRYING),
        max_attempts=1_000_000,
        interval_seconds=0.05,
        max_interval_seconds=2,
    )
    def attempt(job_id: str) -> None:
        try:
            runner.attempt(job_id)
        except (PoolClosed, *WORTH_RETRYING):
            if runner.pool.closed:
                raise _Interrupted from None
            raise

    @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=None)
    def run_job(job_id: str) -> None:
        attempt(job_id)
        threading.Timer(_SECONDS_TO_FREE_A_SLOT, queue.wake).start()
