"""Resolving spectra without a calibration."""

from app.analysis.corrections import correct, fit_corrections
from app.analysis.methods import decompose_with_method
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.specifications import DecompositionSpecification
from app.schemas.spectra_set import SpectraSet
from app.solvers.types import Progress


def decompose(
    spectra: SpectraSet, specification: DecompositionSpecification, progress: Progress
) -> DecompositionReport:
    corrections = fit_corrections(spectra, specification)
    corrected, notes = correct(corrections, spectra)
    report = decompose_with_method(corrected, specification, progress)
    return report.model_copy(update={"notes": notes + report.notes})
