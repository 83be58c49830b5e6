"""Reading the audit trail."""

from functools import partial

import sqlalchemy as sa

from app.db.tables import audit
from app.schemas.audit import AuditEntry
from app.schemas.queries import AuditQuery
from app.schemas.records import Page
from app.services.records import build, equal, page

_ENTRIES = sa.select(*(audit.c[name] for name in AuditEntry.model_fields))


def search(connection: sa.Connection, query: AuditQuery) -> Page[AuditEntry]:
    rows = _ENTRIES.where(*equal(audit, query, "actor", "action", "subject"))
    return page(connection, audit, rows, query, partial(build, AuditEntry))


def history(connection: sa.Connection, subject: str) -> list[AuditEntry]:
    """Oldest first."""
    rows = connection.execute(_ENTRIES.filter_by(subject=subject).order_by(audit.c.position))
    return [build(AuditEntry, row) for row in rows.mappings()]
