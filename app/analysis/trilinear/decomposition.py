"""The trilinear methods as decompositions."""

from app.analysis.trilinear import description
from app.analysis.trilinear.resolution import check_resolvable, resolve
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.specifications import DecompositionSpecification
from app.schemas.spectra_set import SpectraSet
from app.solvers.types import Progress


def decompose(
    spectra: SpectraSet, specification: DecompositionSpecification, progress: Progress
) -> DecompositionReport:
    method, samples = specification.method, spectra.header.samples
    check_resolvable(spectra.values, samples)
    resolution = resolve(
        spectra.values,
        method,
        fewest=method.components or 1,
        fixed=method.components is not None,
        progress=progress,
    )
    factors = resolution.chosen.fit.factors
    figures = description.figures(resolution.data, resolution.chosen)
    diagnostics = description.diagnostics(resolution, samples)
    return DecompositionReport(
        **dict(figures),
        method=method.model_copy(update={"components": factors.components}),
        profiles=description.profiles(factors, spectra.header.grid, samples),
        diagnostics=diagnostics,
        warnings=description.warnings(factors, figures, diagnostics),
        notes=resolution.notes,
    )
