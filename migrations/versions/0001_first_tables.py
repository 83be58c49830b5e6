"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    _create_callers()
    _create_datasets_and_jobs()
    _create_calibrations()
    _create_outcomes()


def _create_callers() -> None:
    _create_records(
        "api_keys",
        *_required(sa.Text, "name", "digest"),
        sa.UniqueConstraint("name", name="uq_api_keys_name"),
        sa.UniqueConstraint("digest", name="uq_api_keys_digest"),
    )
    op.create_table(
        "idempotency_keys",
        _reference("idempotency_keys", "caller_id", "api_keys.id"),
        *_required(sa.Text, "route", "key", "fingerprint", "resource_id"),
        *_required(_TIME, "created_at"),
        sa.PrimaryKeyConstraint("caller_id", "route", "key", name="pk_idempotency_keys"),
    )


def _create_datasets_and_jobs() -> None:
    _create_records(
        "datasets", *_required(sa.Text, "overview", "header"), *_required(sa.LargeBinary, "array")
    )
    _create_records(
        "jobs",
        *_required(sa.Text, "kind", "resource_id"),
        _reference("jobs", "dataset_id", "datasets.id"),
        *_required(sa.Text, "status"),
        *_required(sa.Double, "progress"),
        *_required(sa.Integer, "starts", "crashes"),
        sa.Column("started_at", _TIME),
        sa.Column("finished_at", _TIME),
        sa.Column("error", sa.Text),
        *_required(sa.Text, "specification"),
    )


def _create_calibrations() -> None:
    op.create_table(
        "calibration_names",
        *_required(sa.Text, "name"),
        *_required(sa.Integer, "latest_version", "overtaken_version"),
        sa.PrimaryKeyConstraint("name", name="pk_calibration_names"),
    )
    _create_records(
        "calibrations",
        _reference("calibrations", "job_id", "jobs.id"),
        _reference("calibrations", "name", "calibration_names.name"),
        *_required(sa.Integer, "version"),
        *_required(sa.Text, "state"),
        *_required(sa.Boolean, "approve_when_fitted"),
        sa.Column("approved_at", _TIME),
        sa.Column("retired_at", _TIME),
        *_required(sa.Text, "kind", "method", "overview", "report"),
        sa.Column("model_document", sa.Text),
        sa.Column("model_arrays", sa.LargeBinary),
        sa.UniqueConstraint("name", "version", name="uq_calibrations_name_version"),
    )
    approved = sa.text("state = 'approved'")
    op.create_index(
        "one_approved_version",
        "calibrations",
        ["name"],
        unique=True,
        sqlite_where=approved,
        postgresql_where=approved,
    )
    op.create_table(
        "calibration_terms",
        *_required(sa.Text, "field", "value"),
        _reference("calibration_terms", "calibration_id", "calibrations.id"),
        sa.PrimaryKeyConstraint("field", "value", "calibration_id", name="pk_calibration_terms"),
    )


def _create_outcomes() -> None:
    _create_records(
        "decompositions",
        _reference("decompositions", "job_id", "jobs.id"),
        *_required(sa.Text, "overview", "report"),
    )
    _create_records(
        "predictions",
        _reference("predictions", "job_id", "jobs.id"),
        _reference("predictions", "calibration_id", "calibrations.id"),
        *_required(sa.Text, "calibration_state", "overview"),
    )
    _create_records(
        "validations",
        _reference("validations", "job_id", "jobs.id"),
        _reference("validations", "calibration_id", "calibrations.id"),
        *_required(sa.Text, "calibration_state", "overview", "report"),
    )
    _create_records(
        "results",
        _reference("results", "prediction_id", "predictions.id"),
        _reference("results", "calibration_id", "calibrations.id"),
        *_required(sa.Text, "sample_id", "analyte", "verdict", "document"),
    )
    for columns in (["prediction_id"], ["sample_id", "position"], ["calibration_id", "position"]):
        op.create_index(f"ix_results_{'_'.join(columns)}", "results", columns)


def _create_records(table: str, *items: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        *_required(sa.BigInteger().with_variant(sa.Integer, "sqlite"), "position"),
        *_required(sa.Text, "id"),
        *_required(_TIME, "created_at"),
        *items,
        sa.PrimaryKeyConstraint("position", name=f"pk_{table}"),
        sa.UniqueConstraint("id", name=f"uq_{table}_id"),
    )


def _required(column_type: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, column_type, nullable=False) for name in names]


def _reference(table: str, name: str, target: str) -> sa.Column[Any]:
    key = sa.ForeignKey(target, name=f"fk_{table}_{name}")
    return sa.Column(name, sa.Text, key, nullable=False)
