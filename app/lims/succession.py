"""Which results a rerun takes the place of."""

import sqlalchemy as sa

from app.db.engine import take_turn
from app.db.tables import feed, results
from app.schemas.resources import Delivered, Result, Superseded
from app.schemas.runs import Rerun


def settle_succession(connection: sa.Connection) -> None:
    """No other rerun or release can change it until this transaction ends."""
    take_turn(connection, "superseding")


def superseded_by(connection: sa.Connection, rerun: Rerun) -> dict[tuple[str, str], Superseded]:
    """By sample and analyte: the earlier run's result, or the last that has taken its place."""
    settle_succession(connection)
    columns = results.c["id", "position", "document"]
    chain = sa.select(*columns).filter_by(prediction_id=rerun.prediction_id).cte(recursive=True)
    chain = chain.union_all(sa.select(*columns).join(chain, results.c.supersedes == chain.c.id))
    is_fed = sa.exists().where(feed.c.result_id == chain.c.id)
    found = {}
    for document, fed in connection.execute(
        sa.select(chain.c.document, is_fed).order_by(chain.c.position)
    ):
        result = Result.model_validate_json(document)
        delivered = result.supersedes.delivered if result.supersedes else None
        if fed:
            has_value = result.verdict != "rejected" or bool(delivered and delivered.has_value)
            delivered = Delivered(
                result_id=result.id, calibration_name=result.calibration.name, has_value=has_value
            )
        found[result.sample_id, result.analyte] = Superseded(
            result_id=result.id, reason=rerun.reason, delivered=delivered
        )
    return found
