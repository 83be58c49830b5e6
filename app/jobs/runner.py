"""One attempt at a job: load its inputs, have a child compute, and store the outcome."""

import logging
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from app.jobs import states
from app.jobs.inputs import load_inputs
from app.jobs.outcomes import save_outcome
from app.jobs.pool import ChildDied, ChildPool, PoolClosed
from app.jobs.watcher import JobWatcher
from app.schemas.tasks import Failure

MOST_CRASHES = 3
# Restarts of the service are seldom the job's fault, so it survives many more of those.
MOST_STARTS = 20

WORTH_RETRYING = (ChildDied, sa.exc.OperationalError, sa.exc.TimeoutError)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runner:
    engine: sa.Engine
    pool: ChildPool
    watcher: JobWatcher

    def attempt(self, job_id: str) -> None:
        """Finishes the job, or raises PoolClosed or something `WORTH_RETRYING`."""
        try:
            self._run(job_id)
        except (ChildDied, PoolClosed) as error:
            with self.engine.begin() as connection:
                # A cancelled job's child is killed on purpose, and there is nothing to retry.
                if not states.requeue(connection, job_id, crashed=isinstance(error, ChildDied)):
                    return
            raise
        except WORTH_RETRYING:
            raise
        except Exception as error:
            _log.exception("Job %s failed", job_id)
            self._fail(job_id, Failure.unexpected(error))
        self.watcher.announce(job_id)

    def _run(self, job_id: str) -> None:
        with self.engine.begin() as connection:
            job = states.start(connection, job_id)
        if job is None:
            return
        if failure := _exhausted(job):
            self._fail(job_id, failure)
            return
        subject, outputs = self._compute(job)
        if subject == "failed":
            self._fail(job_id, Failure.model_validate_json(outputs[0]))
            return
        with self.engine.begin() as connection:
            if states.finish(connection, job_id, "succeeded"):
                save_outcome(connection, job, outputs)

    def _compute(self, job: sa.Row[Any]) -> tuple[str, list[bytes]]:
        def record_progress(fraction: float) -> None:
            with self.engine.begin() as connection:
                states.record_progress(connection, job.id, fraction)

        with self.pool.borrow() as child, self.watcher.watching(job.id, child.kill):
            with self.engine.connect() as connection:
                inputs = load_inputs(connection, job)
            return child.run(job.kind, inputs, record_progress)

    def _fail(self, job_id: str, failure: Failure) -> None:
        with self.engine.begin() as connection:
            states.finish(connection, job_id, "failed", failure)


def _exhausted(job: sa.Row[Any]) -> Failure | None:
    if job.crashes < MOST_CRASHES and job.starts <= MOST_STARTS:
        return None
    return Failure(
        code="worker_died",
        detail=f"The job was started {job.starts - 1} times, and its worker ended each time. "
        "It may need more memory than the machine has: send fewer or smaller spectra.",
        cause="service",
    )
