"""Making, reading and cancelling jobs."""

import logging
from functools import partial
from typing import Any, get_args

import sqlalchemy as sa

from app.db import audit
from app.db.prepared import PreparedInsert
from app.db.tables import jobs, now
from app.errors import Busy, Conflict
from app.jobs import states
from app.jobs.queue import queue_for
from app.schemas.base import Schema
from app.schemas.identifiers import new_id
from app.schemas.queries import JobQuery
from app.schemas.records import Page, Record
from app.schemas.resources import Job, JobState
from app.schemas.tasks import JobKind
from app.services.idempotency import Call
from app.services.records import build, equal, find, page
from app.version import VERSION

_INSERT = PreparedInsert(jobs)
_STATE = [jobs.c[name] for name in JobState.model_fields if name not in Record.model_fields]
_JOBS = sa.select(*(jobs.c[name] for name in Job.model_fields))

_log = logging.getLogger(__name__)


def with_job(table: sa.Table, *columns: sa.ColumnElement[Any]) -> sa.Select[Any]:
    """Selects the fields of `Computed`, and `columns`, from a table that jobs fill."""
    own = table.c.id, table.c.created_at, table.c.job_id
    return sa.select(*own, jobs.c.dataset_id, *_STATE, *columns).join_from(table, jobs)


def new_job(
    call: Call, kind: JobKind, resource_id: str, dataset_id: str, specification: Schema
) -> dict[str, Any]:
    """The row of a job that has yet to start."""
    return {
        "id": new_id("job"),
        "created_at": now(),
        "created_by": call.caller.name,
        "software_version": VERSION,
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


def submit(
    call: Call, connection: sa.Connection, job: dict[str, Any], reason: str | None = None
) -> dict[str, Any]:
    """Stores the job, and returns the columns that tie its resource's row to it."""
    waits = job["status"] == "queued"
    if waits:
        _check_room(connection, job["kind"], call.backend.settings.max_queued_jobs)
    _INSERT.run(connection, [job])
    if waits:
        call.backend.queue.enqueue(connection, job["id"], job["kind"])
        _log.info("Job queued", extra={"job_id": job["id"], "kind": job["kind"]})
    action = f"{job['kind']}.{'requested' if waits else 'succeeded'}"
    origin = {"dataset_id": job["dataset_id"], "key_id": call.caller.key_id}
    audit.record(connection, call.caller.name, action, job["resource_id"], reason, **origin)
    return {"id": job["resource_id"], "created_at": job["created_at"], "job_id": job["id"]}


def read(connection: sa.Connection, job_id: str) -> Job:
    return build(Job, find(connection, _JOBS, "job", job_id))


def search(connection: sa.Connection, query: JobQuery) -> Page[Job]:
    rows = _JOBS.where(*equal(jobs, query, "status", "kind"))
    return page(connection, jobs, rows, query, partial(build, Job))


def cancel(call: Call, job_id: str) -> Job:
    """Only our row changes: a worker skips a cancelled job, or kills the child that runs it."""

    def act(connection: sa.Connection) -> Job:
        states.cancel(connection, job_id, call.caller.name)
        job = read(connection, job_id)
        if job.status != "cancelled":
            raise Conflict(
                "job_finished", f"The job has {job.status} already, so there is nothing to cancel."
            )
        return job

    job = call.once([], act=act, read=read)
    call.backend.watcher.announce(job_id)
    return job


def _check_room(connection: sa.Connection, kind: JobKind, most: int) -> None:
    alike = [each for each in get_args(JobKind) if queue_for(each) == queue_for(kind)]
    waiting = sa.select(sa.func.count()).where(jobs.c.status == "queued", jobs.c.kind.in_(alike))
    if connection.execute(waiting).scalar_one() >= most:
        raise Busy(
            "queue_full",
            f"{most} jobs are waiting already, which is the limit. Send this again later, add "
            "workers, or raise ASSAYD_MAX_QUEUED_JOBS.",
        )
