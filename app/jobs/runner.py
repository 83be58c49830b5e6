"""One attempt at a job: load its inputs, have a child compute, and store the outcome."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from app.db.engine import UNAVAILABLE, allow_long_pauses, transaction
from app.jobs import states
from app.jobs.inputs import load_inputs
from app.jobs.outcomes import save_outcome
from app.jobs.pool import ChildDied, ChildPool, OutOfTime, PoolClosed
from app.jobs.queue import JobQueue
from app.jobs.watcher import JobWatcher
from app.schemas.tasks import Failure

MOST_CRASHES = 3
# Restarts of the service are seldom the job's fault, so it survives many more of those.
MOST_STARTS = 20
_SECONDS_BETWEEN_SAVES = 1
_LARGE_OUTCOME_BYTES = 2**21

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runner:
    engine: sa.Engine
    pool: ChildPool
    watcher: JobWatcher
    queue: JobQueue
    most_seconds: float

    def attempt(self, job_id: str) -> None:
        """Finishes the job, or raises PoolClosed, ChildDied or what is `UNAVAILABLE`."""
        with transaction(self.engine) as connection:
            job = states.start(connection, job_id)
        if job is None:
            return
        began = time.monotonic()
        try:
            failure = _exhausted(job) or self._run(job)
        except (ChildDied, PoolClosed) as error:
            with transaction(self.engine) as connection:
                # A cancelled job's child is killed on purpose, and there is nothing to retry.
                if not states.requeue(connection, job, crashed=isinstance(error, ChildDied)):
                    return
            raise
        except UNAVAILABLE:
            raise
        except Exception as error:
            _log.exception("Job met a fault", extra={"job_id": job_id})
            failure = Failure.unexpected(error)
        if failure:
            self._store(lambda connection: states.fail(connection, job, failure))
        self.watcher.announce(job_id)
        self.queue.wake()
        about = {"job_id": job_id, "kind": job.kind, "seconds": round(time.monotonic() - began, 3)}
        _log.info("Job ended", extra=about | {"error": failure and failure.code})

    def _run(self, job: sa.Row[Any]) -> Failure | None:
        try:
            subject, outputs = self._compute(job)
        except OutOfTime:
            return Failure(
                code="job_too_long",
                detail=f"The job ran past the limit of {self.most_seconds:g} seconds. Send less "
                "data or a smaller search, or raise ASSAYD_MAX_JOB_SECONDS.",
                cause="data",
            )
        if subject == "failed":
            return Failure.model_validate_json(outputs[0])

        def save(connection: sa.Connection) -> None:
            if sum(map(len, outputs)) > _LARGE_OUTCOME_BYTES:
                allow_long_pauses(connection)
            if states.succeed(connection, job):
                save_outcome(connection, self.queue, job, outputs)

        self._store(save)
        return None

    def _compute(self, job: sa.Row[Any]) -> tuple[str, list[bytes]]:
        def record_progress(fraction: float) -> None:
            with suppress(*UNAVAILABLE), transaction(self.engine) as connection:
                states.record_progress(connection, job, fraction)

        with self.engine.connect() as connection:
            inputs = load_inputs(connection, job)
        with self.pool.borrow() as child, self.watcher.watching(job.id, child.kill):
            return child.run(job.kind, inputs, record_progress, self.most_seconds)

    def _store(self, write: Callable[[sa.Connection], object]) -> None:
        """Waits out a database that is down or full, so that the work is not lost."""
        while True:
            try:
                with transaction(self.engine) as connection:
                    write(connection)
                return
            except UNAVAILABLE as error:
                if self.pool.closed:
                    raise
                _log.warning("An outcome waits for the database: %s", error)
                time.sleep(_SECONDS_BETWEEN_SAVES)


def _exhausted(job: sa.Row[Any]) -> Failure | None:
    if job.crashes < MOST_CRASHES and job.starts <= MOST_STARTS:
        return None
    return Failure(
        code="worker_died",
        detail=f"The job was started {job.starts - 1} times, and its worker ended each time. "
        "It may need more memory than the machine has: send fewer or smaller spectra.",
        cause="service",
    )
