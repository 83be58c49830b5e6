"""The tables. Columns hold what is searched; the rest of a resource is a JSON document.

Documents are text, not a JSON type, so that they come back exactly as written. Large columns
come last, as SQLite reads through a row from its start.
"""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa


class UtcTime(sa.TypeDecorator[datetime]):
    """SQLite drops the offset, so every time is written in UTC and read as such."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _records(name: str, *items: sa.schema.SchemaItem) -> sa.Table:
    """A table of things with an id, listed by `position`."""
    return sa.Table(
        name,
        metadata,
        _position(),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("created_at", UtcTime, nullable=False),
        *items,
    )


def _position() -> sa.Column[Any]:
    # SQLite numbers the rows itself only where the type is spelt INTEGER.
    return sa.Column(
        "position", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True
    )


def _text(name: str) -> sa.Column[Any]:
    return sa.Column(name, sa.Text, nullable=False)


def _reference(name: str, target: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.Text, sa.ForeignKey(target), nullable=False, **options)


def _index_where(name: str, column: str, condition: str, *, unique: bool = False) -> sa.Index:
    where = sa.text(condition)
    return sa.Index(name, column, unique=unique, sqlite_where=where, postgresql_where=where)


# A name stands for a person or an instrument, and may have several keys while one replaces another.
api_keys = _records(
    "api_keys",
    _text("name"),
    _text("role"),
    _text("digest"),
    sa.Column("revoked_at", UtcTime),
    sa.UniqueConstraint("digest"),
)

sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    _reference("key_id", "api_keys.id"),
    sa.Column("expires_at", UtcTime, nullable=False),
)

idempotency_keys = sa.Table(
    "idempotency_keys",
    metadata,
    _reference("caller_id", "api_keys.id", primary_key=True),
    sa.Column("route", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    _text("fingerprint"),
    _text("resource_id"),
    sa.Column("created_at", UtcTime, nullable=False),
)

datasets = _records(
    "datasets",
    _text("created_by"),
    _text("overview"),
    _text("header"),
    sa.Column("array", sa.LargeBinary, nullable=False),
)

files = sa.Table(
    "files",
    metadata,
    _reference("dataset_id", "datasets.id", primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    _text("name"),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

jobs = _records(
    "jobs",
    _text("created_by"),
    _text("software_version"),
    _text("kind"),
    _text("resource_id"),
    _reference("dataset_id", "datasets.id"),
    _text("status"),
    sa.Column("progress", sa.Double, nullable=False),
    sa.Column("starts", sa.Integer, nullable=False),
    sa.Column("crashes", sa.Integer, nullable=False),
    sa.Column("started_at", UtcTime),
    sa.Column("finished_at", UtcTime),
    sa.Column("error", sa.Text),
    _text("specification"),
    sa.Index(None, "status", "position"),
)

executors = sa.Table(
    "executors",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("workers", sa.Integer, nullable=False),
    sa.Column("heartbeat_at", sa.Double, nullable=False),
)

# Whoever numbers or approves a version locks its name's row first.
calibration_names = sa.Table(
    "calibration_names",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("latest_version", sa.Integer, nullable=False),
    # A request to approve a version up to this one has been overtaken by a later approval.
    sa.Column("overtaken_version", sa.Integer, nullable=False),
)

calibrations = _records(
    "calibrations",
    _reference("job_id", "jobs.id"),
    _reference("name", "calibration_names.name"),
    sa.Column("version", sa.Integer, nullable=False),
    _text("state"),
    sa.Column("approve_when_fitted", sa.Boolean, nullable=False),
    sa.Column("approved_at", UtcTime),
    sa.Column("retired_at", UtcTime),
    _text("kind"),
    _text("method"),
    _text("qc"),
    _text("overview"),
    _text("report"),
    sa.Column("model_document", sa.Text),
    sa.Column("model_arrays", sa.LargeBinary),
    sa.UniqueConstraint("name", "version"),
    _index_where("one_approved_version", "name", "state = 'approved'", unique=True),
)

# The analytes and instruments that a calibration is found by.
calibration_terms = sa.Table(
    "calibration_terms",
    metadata,
    sa.Column("field", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, primary_key=True),
    _reference("calibration_id", "calibrations.id", primary_key=True),
)

decompositions = _records(
    "decompositions", _reference("job_id", "jobs.id"), _text("overview"), _text("report")
)

predictions = _records(
    "predictions",
    _reference("job_id", "jobs.id"),
    _reference("calibration_id", "calibrations.id"),
    _text("calibration_state"),
    _text("delivery"),
    sa.Column("release", sa.Text),
    _text("overview"),
    _index_where("held_predictions", "position", "delivery = 'held'"),
)

validations = _records(
    "validations",
    _reference("job_id", "jobs.id"),
    _reference("calibration_id", "calibrations.id"),
    _text("calibration_state"),
    _text("overview"),
    _text("report"),
)

results = _records(
    "results",
    _reference("prediction_id", "predictions.id", index=True),
    _reference("calibration_id", "calibrations.id"),
    _text("sample_id"),
    _text("analyte"),
    _text("verdict"),
    _text("created_by"),
    sa.Column("supersedes", sa.Text),
    _text("document"),
    sa.Index(None, "sample_id", "position"),
    sa.Index(None, "calibration_id", "position"),
    sa.Index(None, "verdict", "position"),
    sa.Index(None, "created_by", "position"),
    sa.Index(None, "created_at", "position"),
    _index_where("superseding_results", "supersedes", "supersedes IS NOT NULL"),
)

# The results that may go to a LIMS, in the order of their commits.
feed = sa.Table("feed", metadata, _position(), _reference("result_id", "results.id", unique=True))

reference_values = sa.Table(
    "reference_values",
    metadata,
    _position(),
    _reference("result_id", "results.id", index=True),
    _reference("calibration_id", "calibrations.id", index=True),
    _text("document"),
)

replays = _records(
    "replays",
    _reference("job_id", "jobs.id"),
    _reference("result_id", "results.id"),
    _text("report"),
)

destinations = _records(
    "destinations",
    sa.Column("removed_at", UtcTime),
    sa.Column("secret", sa.Text),
    _text("document"),
)

# The outbox and the delivery log in one.
deliveries = _records(
    "deliveries",
    _reference("destination_id", "destinations.id"),
    _text("event"),
    _text("status"),
    sa.Column("resends", sa.Integer, nullable=False),
    sa.Column("tries", sa.Integer, nullable=False),
    sa.Column("next_attempt_at", UtcTime),
    sa.Column("held_back_count", sa.Integer, nullable=False),
    _text("document"),
    sa.Index(None, "status", "position"),
)

audit = sa.Table(
    "audit",
    metadata,
    _position(),
    sa.Column("created_at", UtcTime, nullable=False),
    _text("actor"),
    _text("action"),
    sa.Column("subject", sa.Text, nullable=False, index=True),
    sa.Column("reason", sa.Text),
    _text("details"),
)
