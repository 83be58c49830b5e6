"""Making, reading and cancelling jobs."""

from functools import partial
from typing import Any

import sqlalchemy as sa

from app.db.tables import jobs, now
from app.errors import Conflict
from app.jobs import states
from app.schemas.base import Schema
from app.schemas.identifiers import new_id
from app.schemas.queries import JobQuery
from app.schemas.resources import Job, JobState, Page, Record
from app.schemas.tasks import JobKind
from app.services.backend import Backend
from app.services.idempotency import IdempotencyKey, once
from app.services.records import build, equal, find, page

_STATE = [jobs.c[name] for name in JobState.model_fields if name not in Record.model_fields]
_JOBS = sa.select(*(jobs.c[name] for name in Job.model_fields))


def with_job(table: sa.Table, *columns: sa.ColumnElement[Any]) -> sa.Select[Any]:
    """Selects the fields of `Computed`, and `columns`, from a table that jobs fill."""
    own = table.c.id, table.c.created_at, table.c.job_id
    return sa.select(*own, jobs.c.dataset_id, *_STATE, *columns).join_from(table, jobs)


def new_job(
    kind: JobKind, resource_id: str, dataset_id: str, specification: Schema
) -> dict[str, Any]:
    """The row of a job that has yet to start."""
    return {
        "id": new_id("job"),
        "created_at": now(),
        "kind": kind,
        "resource_id": resource_id,
        "dataset_id": dataset_id,
        "specification": specification.model_dump_json(),
        "status": "queued",
        "progress": 0.0,
        "starts": 0,
        "crashes": 0,
        "started_at": None,
        "finished_at": None,
        "error": None,
    }


def as_done(job: dict[str, Any]) -> dict[str, Any]:
    """The row of a job that was computed on the spot."""
    times = {"started_at": job["created_at"], "finished_at": now()}
    return job | times | {"status": "succeeded", "progress": 1.0, "starts": 1}


def submit(backend: Backend, connection: sa.Connection, job: dict[str, Any]) -> dict[str, Any]:
    """Stores the job, and returns the columns that tie its resource's row to it."""
    connection.execute(jobs.insert(), job)
    if job["status"] == "queued":
        backend.queue.enqueue(connection, job["id"])
    return {"id": job["resource_id"], "created_at": job["created_at"], "job_id": job["id"]}


def read(connection: sa.Connection, job_id: str) -> Job:
    return build(Job, find(connection, _JOBS, "job", job_id))


def search(connection: sa.Connection, query: JobQuery) -> Page[Job]:
    rows = _JOBS.where(*equal(jobs, query, "status", "kind"))
    return page(connection, jobs, rows, query, partial(build, Job))


def cancel(backend: Backend, job_id: str, key: IdempotencyKey | None) -> Job:
    """Only our row changes: a worker skips a cancelled job, or kills the child that runs it."""

    def act(connection: sa.Connection) -> Job:
        states.finish(connection, job_id, "cancelled")
        job = read(connection, job_id)
        if job.status != "cancelled":
            raise Conflict(
                "job_finished", f"The job has {job.status} already, so there is nothing to cancel."
            )
        return job

    job = once(backend.engine, key, [], act=act, read=read)
    backend.watcher.announce(job_id)
    return job
