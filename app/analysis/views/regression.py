"""What a stored regression shows of itself and of its standards."""

from dataclasses import dataclass

import numpy as np

from app.analysis.alignment import align
from app.analysis.corrections.pipeline import correct
from app.analysis.eem_regression.predictor import RblPredictor
from app.analysis.eem_regression.screened import ScreenedPredictor
from app.analysis.first_order.analyte_model import AnalyteModel
from app.analysis.first_order.examples import most_components
from app.analysis.first_order.findings import diagnostics
from app.analysis.first_order.learning import MOST_SEARCHED
from app.analysis.first_order.pls import PlsPredictor
from app.analysis.model import Model
from app.schemas.spectra_set import Grid, SpectraSet
from app.solvers.regression.cross_validation import cross_validate
from app.solvers.regression.folds import deal_folds, independent_units
from app.solvers.regression.linear_rule import LinearRule
from app.solvers.statistics.component_choice import root_mean_squares
from app.solvers.types import Array, Indices

_FOLDS = 10


@dataclass(frozen=True)
class OnGrid:
    grid: Grid
    values: Array
    """Its last axes are the grid's. NaN where the model does not look."""


def preprocessed(model: Model, analyte: str, spectra: SpectraSet) -> OnGrid:
    """One-way spectra without solvent blanks, as the analyte's regression takes them."""
    regression, grid = _regression(model, analyte), _grid(model)
    shown = np.full((len(spectra.values), *grid.shape), np.nan)
    values = _as_received(model, spectra).values[:, regression.channels]
    shown[:, _cells(regression)] = regression.chain.apply(values)
    return OnGrid(grid, shown)


def errors_by_components(model: Model, analyte: str, spectra: SpectraSet) -> Array:
    """Of plain PLS with 1, 2, ... components on the final preprocessing and wavelengths. Those
    were chosen on all the standards, so this is lower than an honest validation may be."""
    regression, received = _regression(model, analyte), _as_received(model, spectra)
    samples = received.header.samples
    known = [s.concentrations.get(analyte) if s.is_quantified else None for s in samples]
    references = np.array(known, float) / [sample.dilution for sample in samples]
    values = regression.chain.apply(received.values[:, regression.channels])
    values = values if regression.selected is None else values[:, regression.selected]
    rows = np.flatnonzero(~np.isnan(references + values.sum(axis=1)))
    values, references = values[rows], references[rows]
    units = independent_units(values, [samples[row].group for row in rows])
    folds = deal_folds(units, _FOLDS, order_by=references)
    room = most_components(folds, values.shape[1])
    if (most := min(max(MOST_SEARCHED, regression.latent.components), room)) < 1:
        return np.empty(0)
    found = cross_validate(values, references, folds, components=most)
    return root_mean_squares(found.predictions - references[:, None])


def coefficients(model: Model, analyte: str) -> OnGrid:
    grid = _grid(model)
    if isinstance(model.predictor, RblPredictor):
        found = model.predictor.analytes[_place(model, analyte)].readout.coefficients
        return OnGrid(grid, np.where(np.isnan(model.predictor.expected.centre), np.nan, found))
    regression, size = _regression(model, analyte), int(np.prod(grid.shape))
    cells, latent = _cells(regression), regression.latent
    found = latent.response_loadings @ latent.rotations
    if regression.selected is not None:
        cells, found = cells[regression.selected], found[regression.selected]
    if isinstance(regression.regressor, LinearRule):
        found = regression.regressor.coefficients
    summed = np.bincount(cells, found, size)  # a constructed EEM holds some cells more than once
    return OnGrid(grid, np.where(np.isin(range(size), cells), summed, np.nan).reshape(grid.shape))


def distances(
    model: Model, analyte: str, spectra: SpectraSet
) -> tuple[list[str], dict[str, Array]]:
    """The ids of the samples, and for each the diagnostics that a result would carry."""
    regression, received = _regression(model, analyte), _as_received(model, spectra)
    found = regression.distances(received.values.reshape(len(received.values), -1))
    return [each.id for each in received.header.samples], diagnostics(found, regression.errors)


def _place(model: Model, analyte: str) -> int:
    return [each.name for each in model.analytes].index(analyte)


def _regression(model: Model, analyte: str) -> AnalyteModel:
    predictor = model.predictor
    pls = predictor.regression if isinstance(predictor, ScreenedPredictor) else predictor
    assert isinstance(pls, PlsPredictor)
    return pls.models[_place(model, analyte)]


def _grid(model: Model) -> Grid:
    return model.transfer.grid if model.transfer else model.corrections.grid


def _cells(regression: AnalyteModel) -> Indices:
    """Where in the flattened grid each preprocessed channel comes from."""
    cells = regression.channels.astype(np.intp)
    for operation in regression.chain.operations:
        if operation.function == "keep_channels":
            cells = cells[operation.arrays[0]]
    return cells


def _as_received(model: Model, spectra: SpectraSet) -> SpectraSet:
    """By the predictor: corrected, and made to look like the original instrument's."""
    corrected = correct(model.corrections, spectra, widen_scatter=False).spectra
    if not (transfer := model.transfer):
        return corrected
    values, _ = align(corrected.values, model.corrections.grid, transfer.grid)
    if transfer.standardisation:
        values = transfer.standardisation.apply(values)
    return SpectraSet(corrected.header, values)
