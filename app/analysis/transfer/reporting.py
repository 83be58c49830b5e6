"""What a transferred version says about itself."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from app.analysis.first_order.analyte_model import AnalyteModel
from app.analysis.first_order.findings import skill_warnings
from app.analysis.transfer.samples import TransferSamples
from app.analysis.transfer.search import Trial
from app.analysis.transfer.targets import Target
from app.analysis.wording import quoted
from app.schemas.base import Reason
from app.schemas.calibration_reports import AnalyteFigures, CalibrationOverview, StandardFit
from app.schemas.parts import part
from app.schemas.specifications import CalibrationSpecification
from app.schemas.transfers import (
    TransferRecord,
    TransferredAnalyte,
    TransferSpecification,
    TransferTrial,
    VersionReport,
)
from app.solvers.regression.folds import count_of
from app.solvers.statistics.agreement import outlying, root_mean_square
from app.solvers.transfer.slope_bias import Adjustment
from app.solvers.types import Array

_ADVISED_SAMPLES = 15
_ADVISED_SPAN = 0.4  # of the calibrated range
_DESCRIPTIVE = {"name", "unit", "range", "standards", "components"}
_RESOLVED = {"method", "preprocessing", "selected_ranges"}


@dataclass(frozen=True)
class Outcome:
    """Of one analyte. The arrays are its estimates of the transfer samples."""

    source: AnalyteFigures
    target: Target
    model: AnalyteModel
    adjustment: Adjustment
    error: float
    before: Array
    fitted: Array
    held_out: Array

    def error_of(self, estimates: Array) -> float:
        return root_mean_square((estimates - self.target.values)[~np.isnan(self.target.values)])


def report_on(
    specification: TransferSpecification,
    source: CalibrationOverview,
    samples: TransferSamples,
    outcomes: list[Outcome],
    trials: list[Trial],
    chosen: Trial,
) -> VersionReport:
    record = TransferRecord(
        **vars(specification) | {"method": chosen.method},
        analytes=[_transferred(each) for each in outcomes],
        trials=[
            TransferTrial(
                method=trial.method,
                errors=[o.error_of(p) for o, p in zip(outcomes, trial.predictions.T, strict=True)],
            )
            for trial in trials
        ],
    )
    notes = []
    if samples.unpaired and specification.method.name == "auto":
        notes.append(
            f"PDS was not tried, as '{samples.unpaired[0]}' is not among the calibration's "
            "standards. Give the samples on the original instrument under `original`."
        )
    return VersionReport(
        **vars(part(source, CalibrationSpecification)),
        transfer=record,
        analytes=[_figures(each) for each in outcomes],
        standards=[fit for each in outcomes for fit in _fits(each, samples.ids)],
        warnings=_warnings(outcomes, count_of(samples.units))
        + [warning for each in outcomes for warning in _doubts(each, samples.ids)],
        notes=notes,
    )


def _figures(outcome: Outcome) -> AnalyteFigures:
    """The source's figures of merit are left behind, as they do not hold on this instrument."""
    kept = outcome.source.model_dump(include=_DESCRIPTIVE | _RESOLVED)
    return AnalyteFigures(**kept, rmsec=None, rmsecv=outcome.error)


def _transferred(outcome: Outcome) -> TransferredAnalyte:
    return TransferredAnalyte(
        name=outcome.source.name,
        compared_with="references" if outcome.target.is_reference else "original_predictions",
        samples=int(np.sum(~np.isnan(outcome.target.values))),
        source_rmsecv=outcome.source.rmsecv or 0,
        error_before=outcome.error_of(outcome.before),
        **vars(outcome.adjustment),
    )


def _fits(outcome: Outcome, ids: list[str]) -> list[StandardFit]:
    rows = zip(ids, outcome.target.values, outcome.fitted, outcome.held_out, strict=True)
    name = outcome.source.name
    return [
        StandardFit(sample_id=id_, analyte=name, reference=y, fitted=own, cross_validated=held)
        for id_, y, own, held in rows
        if outcome.target.is_reference and not np.isnan(y)
    ]


def _warnings(outcomes: list[Outcome], count: int) -> list[Reason]:
    warnings = [
        warning
        for each in outcomes
        for warning in skill_warnings(each.source.name, each.model.skill)
    ]
    if count < _ADVISED_SAMPLES:
        message = (
            f"With {count} transfer samples the error is uncertain and the limits are loose. "
            f"Use {_ADVISED_SAMPLES} or more, and validate on others."
        )
        warnings.append(Reason(code="few_transfer_samples", message=message))
    return warnings


def _doubts(outcome: Outcome, ids: list[str]) -> Iterator[Reason]:
    name, known = outcome.source.name, np.flatnonzero(~np.isnan(outcome.target.values))
    targets = outcome.target.values[known]
    if np.ptp(targets) < _ADVISED_SPAN * np.ptp(outcome.source.range):
        message = (
            f"'{name}': the transfer samples span only {targets.min():.4g} to {targets.max():.4g}, "
            "so intervals widen beyond that. Use samples that span the calibrated range."
        )
        yield Reason(code="narrow_transfer_range", message=message)
    usual = np.full(len(known), outcome.source.rmsecv or outcome.error)
    if len(suspects := known[outlying(outcome.held_out[known] - targets, usual)]):
        listed = quoted(ids[row] for row in suspects)
        message = (
            f"'{name}': these transfer samples agree far worse than the rest, and their references "
            f"or ids may be wrong: {listed}. They were used, and widen the intervals."
        )
        yield Reason(code="suspect_transfer_sample", message=message)
