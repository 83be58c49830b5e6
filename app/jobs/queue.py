"""Handing jobs and deliveries to DBOS, whose tables share our database."""

import threading

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions

from app.lims.outbox import Turn

APPLICATION = "assayd"
# DBOS strands queued and running work when one of these changes.
PREDICTIONS, JOBS, DELIVERIES = "predictions", "jobs", "deliveries"
RUN_JOB, DELIVER = "run_job", "deliver"
VERSION = "jobs-1"


def queue_for(kind: str) -> str:
    """Predictions have workers of their own, so that long fits cannot starve them."""
    return PREDICTIONS if kind == "prediction" else JOBS


def delivery_workflow_id(turn: Turn) -> str:
    return f"{turn.id}.{turn.resends}.{turn.tries}"


class _Unannounced(threading.local):
    def __init__(self) -> None:
        self.queues: set[str] = set()


class JobQueue:
    """Whatever is enqueued exists if and only if the caller commits."""

    def __init__(self, engine: sa.Engine) -> None:
        DBOS.migrate(engine.url.render_as_string(hide_password=False))
        self.client = DBOSClient(
            system_database_engine=engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            retry_connection_errors=False,
        )
        self.runs_here = False
        self._unannounced = _Unannounced()

    def enqueue(self, connection: sa.Connection, job_id: str, kind: str) -> None:
        options = EnqueueOptions(
            queue_name=queue_for(kind), workflow_name=RUN_JOB, workflow_id=job_id
        )
        self._add(connection, options, job_id, options["queue_name"])

    def schedule_delivery(self, connection: sa.Connection, turn: Turn, delay: float = 0) -> None:
        """Each attempt is a workflow of its own, so that a wait of hours holds no thread."""
        options = EnqueueOptions(
            queue_name=DELIVERIES,
            queue_partition_key=turn.destination_id,
            workflow_name=DELIVER,
            workflow_id=delivery_workflow_id(turn),
        )
        if delay > 0:
            options["delay_seconds"] = delay
        self._add(connection, options, list(turn))

    def wake(self) -> None:
        """Spares what this thread has committed the wait for the next poll."""
        while self._unannounced.queues:
            self.wake_queue(self._unannounced.queues.pop())

    def wake_queue(self, name: str) -> None:
        if self.runs_here:
            DBOS.wake_queue(name)

    def _add(self, connection: sa.Connection, options: EnqueueOptions, *arguments: object) -> None:
        self.client.enqueue_in_transaction(connection, options, *arguments)
        self._unannounced.queues.add(options["queue_name"])
