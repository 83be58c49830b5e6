"""The changes of a job's state. Each is conditional, so none undoes a finished or cancelled job."""

from typing import Any, Literal

import sqlalchemy as sa

from app.db.tables import jobs, now
from app.schemas.tasks import UNFINISHED, Failure


def start(connection: sa.Connection, job_id: str) -> sa.Row[Any] | None:
    """The job, or None if it is not to run any more."""
    changes = {"status": "running", "progress": 0, "starts": jobs.c.starts + 1, "started_at": now()}
    return connection.execute(_unfinished(job_id).values(changes).returning(jobs)).first()


def record_progress(connection: sa.Connection, job_id: str, fraction: float) -> None:
    connection.execute(_unfinished(job_id).values(progress=min(1.0, max(0.0, fraction))))


def requeue(connection: sa.Connection, job_id: str, *, crashed: bool) -> bool:
    changes = {"status": "queued", "progress": 0, "crashes": jobs.c.crashes + int(crashed)}
    return connection.execute(_unfinished(job_id).values(changes)).rowcount == 1


def finish(
    connection: sa.Connection,
    job_id: str,
    status: Literal["succeeded", "failed", "cancelled"],
    failure: Failure | None = None,
) -> bool:
    """False if the job had finished already."""
    changes = {
        "status": status,
        "finished_at": now(),
        "progress": 1 if status == "succeeded" else jobs.c.progress,
        "error": failure.model_dump_json() if failure else None,
    }
    return connection.execute(_unfinished(job_id).values(changes)).rowcount == 1


def _unfinished(job_id: str) -> sa.Update:
    return jobs.update().where(jobs.c.id == job_id, jobs.c.status.in_(UNFINISHED))
