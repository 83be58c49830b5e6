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
        # SQLite numbers the rows itself only where the type is spelt INTEGER.
        sa.Column("position", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("created_at", UtcTime, nullable=False),
        *items,
    )


def _text(name: str) -> sa.Column[Any]:
    return sa.Column(name, sa.Text, nullable=False)


def _reference(name: str, target: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.Text, sa.ForeignKey(target), nullable=False, **options)


api_keys = _records(
    "api_keys",
    _text("name"),
    _text("digest"),
    sa.UniqueConstraint("name"),
    sa.UniqueConstraint("digest"),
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
    _text("overview"),
    _text("header"),
    sa.Column("array", sa.LargeBinary, nullable=False),
)

jobs = _records(
    "jobs",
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
    _text("overview"),
    _text("report"),
    sa.Column("model_document", sa.Text),
    sa.Column("model_arrays", sa.LargeBinary),
    sa.UniqueConstraint("name", "version"),
    sa.Index(
        "one_approved_version",
        "name",
        unique=True,
        sqlite_where=sa.text("state = 'approved'"),
        postgresql_where=sa.text("state = 'approved'"),
    ),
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
    _text("overview"),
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
    _text("document"),
    sa.Index(None, "sample_id", "position"),
    sa.Index(None, "calibration_id", "position"),
)
