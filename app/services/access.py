"""Who may do what. An operation that is not listed here is the administrator's alone."""

from dataclasses import dataclass
from typing import get_args

import sqlalchemy as sa

from app.errors import Forbidden
from app.schemas.keys import KeyRole
from app.schemas.plots import Plotted

_EVERYONE = {"list_results", "read_result"}
_INSTRUMENT = {
    "create_dataset",
    "preview_dataset",
    "create_prediction",
    "list_predictions",
    "read_prediction",
}
_READER = {"read_feed", "list_calibrations", "read_calibration", "list_methods", "read_metrics"}
_ANALYST = {
    "approve_calibration",
    "attach_references",
    "cancel_job",
    "change_qc_rules",
    "compare_calibrations",
    "create_calibration",
    "create_decomposition",
    "create_replay",
    "create_transfer",
    "create_validation",
    "export_calibration",
    "import_calibration",
    "list_audit",
    "list_datasets",
    "list_decompositions",
    "list_deliveries",
    "list_jobs",
    "list_validations",
    "read_control_charts",
    "read_dataset",
    "read_decomposition",
    "read_delivery",
    "read_file",
    "read_job",
    "read_profiles",
    "read_replay",
    "read_spectra",
    "read_validation",
    "release_prediction",
    "resend_delivery",
    "retire_calibration",
    "supersede_prediction",
}
_VIEWER = {
    *(f"list_{kind}_plots" for kind in get_args(Plotted)),
    *(f"read_{kind}_plot" for kind in get_args(Plotted)),
    "read_calibration_report",
    "read_prediction_report",
}
_OPERATIONS: dict[KeyRole, set[str]] = {
    "instrument": _EVERYONE | _INSTRUMENT,
    "lims_reader": _EVERYONE | _READER,
    "analyst": _EVERYONE | _INSTRUMENT | _READER | _ANALYST | _VIEWER,
}


def roles_for(operation: str) -> list[KeyRole]:
    return [role for role in get_args(KeyRole) if _allows(role, operation)]


def _allows(role: KeyRole, operation: str) -> bool:
    return role == "administrator" or operation in _OPERATIONS[role]


@dataclass(frozen=True)
class Caller:
    key_id: str
    name: str
    role: KeyRole

    def may(self, operation: str) -> bool:
        return _allows(self.role, operation)

    def require(self, operation: str) -> None:
        if not self.may(operation):
            raise Forbidden(
                "forbidden",
                f"A key with the role '{self.role}' may not {operation.replace('_', ' ')}. That "
                f"takes one of: {', '.join(roles_for(operation))}.",
            )

    def own(self, table: sa.Table) -> list[sa.ColumnElement[bool]]:
        """The conditions on a table's rows: an instrument sees only what it has sent."""
        return [table.c.created_by == self.name] if self.role == "instrument" else []
