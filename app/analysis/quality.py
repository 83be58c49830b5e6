"""Checking a run's control samples against its calibration's rules."""

from collections.abc import Iterator
from typing import Literal

from app.analysis.model import Model
from app.analysis.prediction import predict
from app.analysis.references import respelt
from app.schemas.base import Reason
from app.schemas.prediction_reports import PredictionReport, Quantity
from app.schemas.quality import AnalyteRules, QcCheck, QcOutcome
from app.schemas.runs import RunSpecification
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import SpectraSet
from app.solvers.types import Progress

_NO_RULES = AnalyteRules()


def predict_run(
    model: Model, spectra: SpectraSet, run: RunSpecification, progress: Progress
) -> PredictionReport:
    """A prediction with its checks. If one fails, no result of the run is `ok`."""
    spectra = SpectraSet(respelt(spectra.header, model.analytes), spectra.values)
    report = predict(model, spectra, run, progress)
    controls = {
        sample.id: sample
        for sample in spectra.header.samples
        if sample.role in ("qc", "qc_blank") or sample.spike
    }
    checks = [
        check
        for result in report.results
        if result.sample_id in controls
        for check in _checks(controls[result.sample_id], result, run)
    ]
    analytes = {analyte.name for analyte in model.analytes}
    checks += filter(None, (_unchecked(sample, analytes) for sample in controls.values()))
    failed = [check for check in checks if not check.passed]
    return report.model_copy(
        update={
            "results": _marked(report.results, failed) if failed else report.results,
            "qc": QcOutcome(passed=not failed, checks=checks) if checks else None,
            "notes": run.notes + report.notes,
        }
    )


def _checks(sample: SampleInfo, result: Quantity, run: RunSpecification) -> Iterator[QcCheck]:
    own, known = run.qc.analytes.get(result.analyte, _NO_RULES), sample.concentrations
    about = {"sample_id": sample.id, "analyte": result.analyte}
    if sample.spike and result.analyte in sample.spike.added:
        window = own.spike_recovery_percent or run.qc.spike_recovery_percent
        if window and not run.standard_addition:
            passed, message = _recovers(result, window)
            yield QcCheck(kind="spike", passed=passed, message=message, **about)
    elif sample.role == "qc_blank" or (sample.role == "qc" and known.get(result.analyte) == 0):
        passed, message = _is_blank(result, own.blank_limit)
        yield QcCheck(kind="blank", passed=passed, message=message, **about)
    elif sample.role == "qc" and known.get(result.analyte) is not None:
        window = own.recovery_percent or run.qc.recovery_percent
        if window:
            passed, message = _recovers(result, window)
            yield QcCheck(kind="qc", passed=passed, message=message, **about)


def _recovers(result: Quantity, window: tuple[float, float]) -> tuple[bool, str]:
    if result.recovery is None:
        return False, "There is no recovery, as a result that it needs was rejected."
    (low, high), percent = window, result.recovery.percent
    passed = low <= percent <= high
    where = "within" if passed else "outside"
    return passed, f"The recovery of {percent:.1f} % is {where} {low:g} to {high:g} %."


def _is_blank(result: Quantity, limit: float | None) -> tuple[bool, str]:
    if result.verdict == "rejected" or result.estimate is None or result.interval is None:
        return False, "The blank's result was rejected."
    if (limit := limit or result.loq) is None:
        passed = result.interval[0] <= 0 <= result.interval[1]
        where = "within" if passed else "beyond"
        return passed, f"The blank holds {result.estimate:.3g}, {where} its uncertainty of zero."
    passed = result.estimate <= limit
    where = "within" if passed else "above"
    return passed, f"The blank holds {result.estimate:.3g}, {where} the limit of {limit:.3g}."


def _unchecked(sample: SampleInfo, analytes: set[str]) -> QcCheck | None:
    """A misspelt analyte must not let a control pass. Names for other calibrations may."""
    if not (sample.spike or sample.role == "qc"):
        return None
    given = sample.spike.added if sample.spike else sample.concentrations
    named = {name for name, value in given.items() if value is not None}
    strange, left_out = sorted(named - analytes), sorted(analytes - named)
    if named & analytes and not (strange and left_out):
        return None
    message = f"It has no known amount of '{left_out[0]}'" + (
        f", and '{strange[0]}' is not an analyte of the calibration." if strange else "."
    )
    kind: Literal["spike", "qc"] = "spike" if sample.spike else "qc"
    return QcCheck(kind=kind, sample_id=sample.id, analyte=None, passed=False, message=message)


def _marked(results: list[Quantity], failed: list[QcCheck]) -> list[Quantity]:
    first = failed[0]
    which = f"'{first.sample_id}'" + (f", {first.analyte}" if first.analyte else "")
    more = f" and {len(failed) - 1} more" if len(failed) > 1 else ""
    reason = Reason(
        code="qc_failed", message=f"This run failed a QC check ({which}){more}. {first.message}"
    )
    return [
        result.model_copy(
            update={
                "verdict": "rejected" if result.verdict == "rejected" else "warning",
                "reasons": [*result.reasons, reason],
            }
        )
        for result in results
    ]
