"""The results that may go to a LIMS, in an order that never changes."""

from collections.abc import Sequence

import sqlalchemy as sa

from app.db.engine import take_turn
from app.db.prepared import PreparedInsert
from app.db.tables import feed, results
from app.errors import Conflict
from app.lims.standing import RESULTS, as_delivered, to_result
from app.schemas.resources import FeedPage

_INSERT = PreparedInsert(feed)
_ENTRIES = (
    RESULTS.add_columns(feed.c.position)
    .join_from(feed, results)
    .where(feed.c.position >= sa.bindparam("start"))
    .order_by(feed.c.position)
)


def append(connection: sa.Connection, result_ids: Sequence[str]) -> None:
    # Positions are drawn in turn, so that none can appear behind one that a reader has seen.
    take_turn(connection, "feeding")
    _INSERT.run(connection, [{"result_id": each} for each in result_ids])


def read(connection: sa.Connection, cursor: str, limit: int) -> FeedPage:
    start = int(cursor.partition("-")[0])
    found = connection.execute(_ENTRIES.limit(limit + 2), {"start": start}).mappings().all()
    if cursor != "0":
        if not found or _cursor(found[0]) != cursor:
            raise Conflict(
                "unknown_cursor",
                "This feed never gave that cursor; the database may have been restored from a "
                "backup. Read again from the start, and skip the result ids that you have.",
            )
        found = found[1:]
    shown = found[:limit]
    return FeedPage(
        items=[as_delivered(to_result(row)) for row in shown],
        next_cursor=_cursor(shown[-1]) if shown else cursor,
        has_more=len(found) > limit,
    )


def _cursor(row: sa.RowMapping) -> str:
    """Names the result as well, so that it cannot point into another history."""
    return f"{row['position']}-{row['id'][-8:]}"
