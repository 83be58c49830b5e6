"""The first tables."""

from itertools import product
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
    _create_delivery()
    _create_audit()


def _create_callers() -> None:
    _create_records(
        "api_keys",
        *_required(sa.Text, "name", "role", "digest"),
        sa.Column("revoked_at", _TIME),
        sa.UniqueConstraint("digest", name="uq_api_keys_digest"),
    )
    op.create_table(
        "sessions",
        *_required(sa.Text, "digest"),
        _reference("sessions", "key_id", "api_keys.id"),
        *_required(_TIME, "expires_at"),
        sa.PrimaryKeyConstraint("digest", name="pk_sessions"),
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
        "datasets",
        *_required(sa.Text, "created_by", "overview", "header"),
        *_required(sa.LargeBinary, "array"),
    )
    op.create_table(
        "files",
        _reference("files", "dataset_id", "datasets.id"),
        *_required(sa.Integer, "number"),
        *_required(sa.Text, "name"),
        *_required(sa.LargeBinary, "content"),
        sa.PrimaryKeyConstraint("dataset_id", "number", name="pk_files"),
    )
    _create_records(
        "jobs",
        *_required(sa.Text, "created_by", "software_version", "kind", "resource_id"),
        _reference("jobs", "dataset_id", "datasets.id"),
        *_required(sa.Text, "status"),
        *_required(sa.Double, "progress"),
        *_required(sa.Integer, "starts", "crashes"),
        sa.Column("started_at", _TIME),
        sa.Column("finished_at", _TIME),
        sa.Column("error", sa.Text),
        *_required(sa.Text, "specification"),
    )
    _index("jobs", "status", "position")
    op.create_table(
        "executors",
        *_required(sa.Text, "id"),
        *_required(sa.Integer, "workers"),
        *_required(sa.Double, "heartbeat_at"),
        sa.PrimaryKeyConstraint("id", name="pk_executors"),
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
        *_required(sa.Text, "kind", "method", "qc", "overview", "report"),
        sa.Column("model_document", sa.Text),
        sa.Column("model_arrays", sa.LargeBinary),
        sa.UniqueConstraint("name", "version", name="uq_calibrations_name_version"),
    )
    _index_where("one_approved_version", "calibrations", "name", "state = 'approved'", unique=True)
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
        *_required(sa.Text, "calibration_state", "delivery"),
        sa.Column("release", sa.Text),
        *_required(sa.Text, "overview"),
    )
    _index_where("held_predictions", "predictions", "position", "delivery = 'held'")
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
        *_required(sa.Text, "sample_id", "analyte", "verdict", "created_by"),
        sa.Column("supersedes", sa.Text),
        *_required(sa.Text, "document"),
    )
    _index("results", "prediction_id")
    for column in ("sample_id", "calibration_id", "verdict", "created_by"):
        _index("results", column, "position")
    _index_where("superseding_results", "results", "supersedes", "supersedes IS NOT NULL")
    _create_numbered(
        "reference_values",
        _reference("reference_values", "result_id", "results.id"),
        _reference("reference_values", "calibration_id", "calibrations.id"),
        *_required(sa.Text, "document"),
    )
    _index("reference_values", "result_id")
    _index("reference_values", "calibration_id")
    _create_records(
        "replays",
        _reference("replays", "job_id", "jobs.id"),
        _reference("replays", "result_id", "results.id"),
        *_required(sa.Text, "report"),
    )


def _create_delivery() -> None:
    _create_numbered(
        "feed",
        _reference("feed", "result_id", "results.id"),
        sa.UniqueConstraint("result_id", name="uq_feed_result_id"),
    )
    _create_records(
        "destinations",
        sa.Column("removed_at", _TIME),
        sa.Column("secret", sa.Text),
        *_required(sa.Text, "document"),
    )
    _create_records(
        "deliveries",
        _reference("deliveries", "destination_id", "destinations.id"),
        *_required(sa.Text, "event", "status"),
        *_required(sa.Integer, "resends", "tries"),
        sa.Column("next_attempt_at", _TIME),
        *_required(sa.Integer, "held_back_count"),
        *_required(sa.Text, "document"),
    )
    _index("deliveries", "status", "position")


def _create_audit() -> None:
    _create_numbered(
        "audit",
        *_required(_TIME, "created_at"),
        *_required(sa.Text, "actor", "action", "subject"),
        sa.Column("reason", sa.Text),
        *_required(sa.Text, "details"),
    )
    _index("audit", "subject")
    _forbid_changes("audit", "results", "feed", "reference_values", "datasets", "files")


def _forbid_changes(*tables: str) -> None:
    if op.get_bind().dialect.name == "sqlite":
        for table, change in product(tables, ("update", "delete")):
            op.execute(
                f"CREATE TRIGGER no_{change}_{table} BEFORE {change} ON {table} "
                f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
            )
        return
    op.execute(
        "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only'; "
        "END $$"
    )
    for table in tables:
        op.execute(
            f"CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "EXECUTE FUNCTION refuse_change()"
        )


def _create_records(table: str, *items: sa.schema.SchemaItem) -> None:
    _create_numbered(
        table,
        *_required(sa.Text, "id"),
        *_required(_TIME, "created_at"),
        *items,
        sa.UniqueConstraint("id", name=f"uq_{table}_id"),
    )


def _create_numbered(table: str, *items: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        *_required(sa.BigInteger().with_variant(sa.Integer, "sqlite"), "position"),
        *items,
        sa.PrimaryKeyConstraint("position", name=f"pk_{table}"),
    )


def _index(table: str, *columns: str) -> None:
    op.create_index(f"ix_{table}_{'_'.join(columns)}", table, columns)


def _index_where(name: str, table: str, column: str, condition: str, unique: bool = False) -> None:
    where = sa.text(condition)
    op.create_index(
        name, table, [column], unique=unique, sqlite_where=where, postgresql_where=where
    )


def _required(column_type: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, column_type, nullable=False) for name in names]


def _reference(table: str, name: str, target: str) -> sa.Column[Any]:
    key = sa.ForeignKey(target, name=f"fk_{table}_{name}")
    return sa.Column(name, sa.Text, key, nullable=False)
