"""Handing jobs to DBOS, whose tables share our database."""

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

APPLICATION = "assayd"
# DBOS strands queued and running jobs when one of these changes.
QUEUE = "jobs"
WORKFLOW = "run_job"
VERSION = "jobs-1"


class JobQueue:
    def __init__(self, engine: sa.Engine) -> None:
        DBOS.migrate(engine.url.render_as_string(hide_password=False))
        self.client = DBOSClient(
            system_database_engine=engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            retry_connection_errors=False,
        )
        self.runs_here = False

    def enqueue(self, connection: sa.Connection, job_id: str) -> None:
        """The job exists if and only if the caller commits."""
        self.client.enqueue_in_transaction(
            connection,
            {"queue_name": QUEUE, "workflow_name": WORKFLOW, "workflow_id": job_id},
            job_id,
        )

    def wake(self) -> None:
        """Spares a committed job the wait for the next poll, if this process has workers."""
        if self.runs_here:
            DBOS.wake_queue(QUEUE)
