"""Keeping corrections out of a method's sight, and putting them back into its report."""

from itertools import compress
from typing import TypeVar

from app.analysis.corrections.pipeline import Corrected
from app.analysis.corrections.plan import Corrections
from app.analysis.wording import quoted
from app.schemas.base import Reason
from app.schemas.calibration_reports import CalibrationReport
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.preprocessing import Correction, ScatterBands
from app.schemas.specifications import Treatment

Specification = TypeVar("Specification", bound=Treatment)
Report = TypeVar("Report", CalibrationReport, DecompositionReport)


def without_corrections(specification: Specification) -> Specification:
    if specification.preprocessing is None:
        return specification
    steps = [step for step in specification.preprocessing if not isinstance(step, Correction)]
    return specification.model_copy(update={"preprocessing": steps})


def with_corrections(report: Report, corrected: Corrected) -> Report:
    used: Corrections = corrected.used
    samples = corrected.spectra.header.samples
    warnings = [
        Reason(code=finding.code, message=f"{finding.message} Samples: {named}.")
        for finding in corrected.findings
        if (named := quoted(s.id for s in compress(samples, finding.where)))
    ]
    return report.model_copy(
        update={
            "scatter": ScatterBands(**used.bands) if used.bands else "none",
            "preprocessing": [*used.steps, *(report.preprocessing or [])],
            "warnings": warnings + report.warnings,
            "notes": corrected.notes + report.notes,
        }
    )
