"""Tucker models as decompositions."""

from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.specifications import DecompositionSpecification
from app.schemas.spectra_set import SpectraSet
from app.solvers.types import Progress


def decompose(
    spectra: SpectraSet, specification: DecompositionSpecification, progress: Progress
) -> DecompositionReport:
    raise NotImplementedError
