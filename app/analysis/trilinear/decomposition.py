"""The multilinear methods as decompositions."""

from app.analysis.trilinear import description
from app.analysis.trilinear.checks import check_resolvable
from app.analysis.trilinear.resolution import resolve
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.multiway_methods import Trilinear
from app.schemas.specifications import DecompositionSpecification
from app.schemas.spectra_set import SpectraSet
from app.solvers.types import Progress


def decompose(
    spectra: SpectraSet, specification: DecompositionSpecification, progress: Progress
) -> DecompositionReport:
    method, samples, grid = specification.method, spectra.header.samples, spectra.header.grid
    assert isinstance(method, Trilinear)
    check_resolvable(spectra.values, samples)
    resolution = resolve(
        spectra.values,
        grid,
        method,
        fewest=method.components or 1,
        fixed=method.components is not None,
        progress=progress,
    )
    factors = resolution.chosen.fit.factors
    figures = description.figures(resolution.data, resolution.chosen)
    diagnostics = description.diagnostics(resolution, grid, samples)
    return DecompositionReport(
        **dict(figures),
        method=resolution.settled(method),
        profiles=description.profiles(factors, grid, samples),
        diagnostics=diagnostics,
        warnings=description.warnings(factors, figures, diagnostics),
        notes=resolution.notes,
    )
