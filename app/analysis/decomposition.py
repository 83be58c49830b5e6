"""Resolving spectra without a calibration."""

from app.analysis.corrections import fit_corrections
from app.analysis.methods import decompose_with_method
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.specifications import DecompositionSpecification
from app.schemas.spectra_set import SpectraSet
from app.solvers.types import Progress


def decompose(
    spectra: SpectraSet, specification: DecompositionSpecification, progress: Progress
) -> DecompositionReport:
    corrections, corrected, notes = fit_corrections(spectra, specification)
    report = decompose_with_method(corrected, specification, progress)
    return report.model_copy(
        update={
            "scatter": corrections.scatter,
            "preprocessing": specification.preprocessing or [],
            "notes": notes + report.notes,
        }
    )
