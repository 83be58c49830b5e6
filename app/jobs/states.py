"""The changes of a job's state. Each is conditional, so none undoes a finished or cancelled job.

An executor that was cut off may still be at work on a job that another has started again. Its
success is as good as the other's, but nothing else that it says counts.
"""

from typing import Any

import sqlalchemy as sa

from app.db import audit
from app.db.tables import jobs, now
from app.schemas.tasks import UNFINISHED, Failure
from app.version import VERSION


def start(connection: sa.Connection, job_id: str) -> sa.Row[Any] | None:
    """The job, or None if it is not to run any more."""
    started = _unfinished(job_id).values(
        status="running",
        progress=0,
        starts=jobs.c.starts + 1,
        started_at=now(),
        software_version=VERSION,
    )
    return connection.execute(started.returning(jobs)).first()


def record_progress(connection: sa.Connection, job: sa.Row[Any], fraction: float) -> None:
    connection.execute(_still_ours(job).values(progress=min(1.0, max(0.0, fraction))))


def requeue(connection: sa.Connection, job: sa.Row[Any], *, crashed: bool) -> bool:
    changes = {"status": "queued", "progress": 0, "crashes": jobs.c.crashes + int(crashed)}
    return connection.execute(_still_ours(job).values(changes)).rowcount == 1


def succeed(connection: sa.Connection, job: sa.Row[Any]) -> bool:
    """False if the job had finished already."""
    return _finish(connection, _unfinished(job.id).values(progress=1), "succeeded", job.created_by)


def fail(connection: sa.Connection, job: sa.Row[Any], failure: Failure) -> bool:
    failed = _still_ours(job).values(error=failure.model_dump_json())
    return _finish(connection, failed, "failed", job.created_by, failure.detail)


def cancel(connection: sa.Connection, job_id: str, actor: str) -> bool:
    return _finish(connection, _unfinished(job_id), "cancelled", actor)


def _finish(
    connection: sa.Connection, update: sa.Update, status: str, actor: str, reason: str | None = None
) -> bool:
    finished = update.values(status=status, finished_at=now())
    if job := connection.execute(finished.returning(*jobs.c["kind", "resource_id"])).first():
        audit.record(connection, actor, f"{job.kind}.{status}", job.resource_id, reason)
    return job is not None


def _still_ours(job: sa.Row[Any]) -> sa.Update:
    return _unfinished(job.id).where(jobs.c.starts == job.starts)


def _unfinished(job_id: str) -> sa.Update:
    return jobs.update().where(jobs.c.id == job_id, jobs.c.status.in_(UNFINISHED))
