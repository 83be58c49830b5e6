"""Tucker models as decompositions."""

import math

import numpy as np

from app.analysis.trilinear import description, residuals
from app.analysis.trilinear.checks import check_names, check_resolvable, dimensions
from app.errors import InvalidInput
from app.schemas.base import Reason
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.multiway_methods import Tucker
from app.schemas.multiway_reports import ResidualDiagnostics
from app.schemas.specifications import DecompositionSpecification
from app.schemas.spectra_set import SAMPLES_WAY, SpectraSet
from app.solvers.multiway.diagnostics import leverages
from app.solvers.multiway.misfit import measure_misfit
from app.solvers.multiway.observations import Observations, observe
from app.solvers.multiway.trilinear import Factors
from app.solvers.multiway.tucker import TuckerModel, tucker
from app.solvers.multiway.tucker_sizes import MOST_CORE, Sizes, attainable, choose_sizes
from app.solvers.types import Progress, part_of

_NOT_CONVERGED = Reason(
    code="not_converged",
    message="The fit did not converge. Try smaller sizes, or allow more iterations.",
)


def decompose(
    spectra: SpectraSet, specification: DecompositionSpecification, progress: Progress
) -> DecompositionReport:
    method, samples, grid = specification.method, spectra.header.samples, spectra.header.grid
    assert isinstance(method, Tucker)
    check_resolvable(spectra.values, samples)
    names, data = [SAMPLES_WAY, *grid.names], observe(spectra.values)
    unreduced = _unreduced(method, names)
    sizes, notes = _sizes(method, data, names, unreduced, part_of(progress, 0, 2))
    fit = tucker(
        data,
        sizes,
        tolerance=method.tolerance,
        max_iterations=method.max_iterations,
        progress=part_of(progress, 1, 2),
    )
    model, ones = fit.model, np.ones(len(samples))
    shown = model if unreduced is None else _with_whole_way(model, unreduced)
    reduced = {name: sizes[way] for way, name in enumerate(names) if way != unreduced}
    by_sample = residuals.by_sample(
        samples, measure_misfit(data, model), leverages(model.scores), ones
    )
    profiles = description.profiles(Factors(shown.scores, shown.profiles), grid, samples)
    return DecompositionReport(
        method=method.model_copy(update={"sizes": reduced}),
        components=max(reduced.values()),
        converged=fit.converged,
        iterations=fit.iterations,
        residual_sum_of_squares=fit.residual_sum_of_squares,
        explained_variance_percent=100 * (1 - fit.residual_sum_of_squares / data.total),
        profiles=profiles.model_copy(update={"core": shown.core.tolist()}),
        diagnostics=ResidualDiagnostics(
            samples=by_sample, residuals=residuals.along_axes(grid, data, model, ones)
        ),
        warnings=[_NOT_CONVERGED] * (not fit.converged) + residuals.outlier_warnings(by_sample),
        notes=notes,
    )


def _unreduced(method: Tucker, names: list[str]) -> int | None:
    if method.model == "tucker3":
        if method.unreduced:
            raise InvalidInput(
                "invalid_sizes",
                "`unreduced` is for the `model` 'tucker2'. Set that, or leave it out.",
            )
        return None
    check_names("unreduced", [name := method.unreduced or SAMPLES_WAY], names)
    return names.index(name)


def _sizes(
    method: Tucker, data: Observations, names: list[str], unreduced: int | None, progress: Progress
) -> tuple[Sizes, list[str]]:
    """An unreduced way gets as many profiles as it can have, which lose nothing of it."""
    shape = (len(data.unfolded), *data.weights.shape)
    check_names("sizes", method.sizes, [n for way, n in enumerate(names) if way != unreduced])
    named = {names.index(name): size for name, size in method.sizes.items()}
    given = {way: min(method.components, n) for way, n in enumerate(shape) if method.components}
    given |= named | ({} if unreduced is None else {unreduced: shape[unreduced]})
    largest = attainable([min(given.get(way, n), n) for way, n in enumerate(shape)])
    for way, size in named.items():
        if size > largest[way]:
            raise InvalidInput(
                "too_many_components",
                f"'{names[way]}' can have at most {largest[way]} profile(s), and {size} were asked "
                "for. A size cannot exceed the way's points, nor the product of the other sizes.",
            )
    least = attainable([given.get(way, 1) for way in range(len(shape))])
    if (core := math.prod(least[1:])) > MOST_CORE:
        raise InvalidInput(
            "too_many_components",
            f"The axes' sizes multiply to {core}, and the limit is {MOST_CORE}. Ask for less.",
        )
    if len(given) == len(shape):
        return largest, []
    sizes = choose_sizes(data, given, progress)
    listed = dimensions(shape[way] if way == unreduced else s for way, s in enumerate(sizes))
    return sizes, [f"A core of {listed} was chosen: a further profile would not be a real one."]


def _with_whole_way(model: TuckerModel, way: int) -> TuckerModel:
    """One way's profiles go into the core, and it is left with none."""
    ways = [model.scores, *model.profiles]
    core = np.moveaxis(np.tensordot(ways[way], model.core, axes=(1, way)), 0, way)
    ways[way] = ways[way][:, :0]
    return TuckerModel(ways[0], ways[1:], core)
