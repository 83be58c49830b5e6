"""Resolving spectra without a calibration."""

from app.analysis.corrections.pipeline import fit_corrections
from app.analysis.corrections.reporting import with_corrections, without_corrections
from app.analysis.methods import decompose_with_method
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.specifications import DecompositionSpecification
from app.schemas.spectra_set import SpectraSet
from app.solvers.types import Progress


def decompose(
    spectra: SpectraSet, specification: DecompositionSpecification, progress: Progress
) -> DecompositionReport:
    corrected = fit_corrections(spectra, specification, chooses=False)
    report = decompose_with_method(corrected.spectra, without_corrections(specification), progress)
    return with_corrections(report, corrected)
