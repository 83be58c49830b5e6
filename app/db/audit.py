"""Writing the audit trail. An entry joins the transaction of the change that it records."""

import json
from typing import Any

import sqlalchemy as sa

from app.db.prepared import PreparedInsert
from app.db.tables import audit, now

SERVICE = "assayd"
"""The actor of what nobody asked for."""

_INSERT = PreparedInsert(audit)


def record(
    connection: sa.Connection,
    actor: str,
    action: str,
    subject: str,
    reason: str | None = None,
    **details: Any,
) -> None:
    entry = {"actor": actor, "action": action, "subject": subject, "reason": reason}
    _INSERT.run(connection, [entry | {"created_at": now(), "details": json.dumps(details)}])
