"""Computing a stored result again."""

import sqlalchemy as sa

from app.db import tables
from app.db.tables import predictions, replays
from app.schemas.identifiers import new_id
from app.schemas.resources import Replay
from app.schemas.runs import RunSpecification
from app.services import jobs, results
from app.services.idempotency import Call
from app.services.records import build, find

_REPLAYS = jobs.with_job(replays, replays.c.result_id, replays.c.report.label("document"))
_ORIGINS = sa.select(*tables.jobs.c["dataset_id", "specification"]).join_from(
    predictions, tables.jobs
)


def create(call: Call, result_id: str) -> Replay:
    def act(connection: sa.Connection) -> Replay:
        run_id = results.read(call.caller, connection, result_id).prediction_id
        dataset_id, asked = connection.execute(_ORIGINS.where(predictions.c.id == run_id)).one()
        specification = RunSpecification.model_validate_json(asked)
        job = jobs.new_job(call, "replay", new_id("rep"), dataset_id, specification)
        row = jobs.submit(call, connection, job) | {"result_id": result_id, "report": "{}"}
        connection.execute(replays.insert(), row)
        return read(connection, row["id"])

    return call.once([], act=act, read=read)


def read(connection: sa.Connection, replay_id: str) -> Replay:
    return build(Replay, find(connection, _REPLAYS, "replay", replay_id))
