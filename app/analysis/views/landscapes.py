"""One sample with two or more axes, at each stage from measurement to fit."""

from dataclasses import dataclass, replace

import numpy as np

from app.analysis.corrections.pipeline import correct, fit_corrections
from app.analysis.eem_regression.predictor import RblPredictor
from app.analysis.eem_regression.screened import ScreenedPredictor
from app.analysis.model import Model
from app.analysis.views.regression import OnGrid
from app.errors import InvalidInput
from app.schemas.calibration_reports import CalibrationReport
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.multiway_reports import AxisProfiles, Profiles
from app.schemas.prediction_reports import Quantity
from app.schemas.spectra_set import SpectraSet
from app.solvers.types import Array


@dataclass(frozen=True)
class Stages:
    sample_id: str
    raw: OnGrid
    corrected: OnGrid | None = None
    """None for a solvent blank."""
    fitted: Array | None = None
    """On the corrected grid."""


def measured(spectra: SpectraSet, sample_id: str | None) -> Stages:
    """Without an id, of the sample with the most signal."""
    ids = [sample.id for sample in spectra.header.samples]
    if sample_id is None:
        sample_id = ids[int(np.argmax([np.nansum(values) for values in spectra.values]))]
    if sample_id not in ids:
        raise InvalidInput(
            "unknown_sample", f"No sample here has the id '{sample_id}'. The first is '{ids[0]}'."
        )
    return Stages(sample_id, OnGrid(spectra.header.grid, spectra.values[ids.index(sample_id)]))


def of_standard(
    spectra: SpectraSet, sample_id: str | None, model: Model, report: CalibrationReport
) -> Stages:
    corrected = correct(model.corrections, spectra, widen_scatter=False).spectra
    stages, predictor = _corrected(spectra, corrected, sample_id), model.predictor
    if stages.corrected and isinstance(predictor, RblPredictor | ScreenedPredictor):
        values = stages.corrected.values
        return replace(stages, fitted=values - predictor.expected.residuals(values[None])[0])
    return _as_resolved(stages, report.profiles)


def of_resolved(spectra: SpectraSet, sample_id: str | None, report: DecompositionReport) -> Stages:
    corrected = fit_corrections(spectra, report, chooses=False).spectra
    return _as_resolved(_corrected(spectra, corrected, sample_id), report.profiles)


def of_unknown(
    spectra: SpectraSet,
    sample_id: str | None,
    model: Model,
    report: CalibrationReport,
    results: list[Quantity],
) -> Stages:
    """The fit is the analytes' signal alone, at the concentrations that were found."""
    widen = model.predictor.skips_missing_cells
    corrected = correct(model.corrections, spectra, widen_scatter=widen).spectra
    stages = _corrected(spectra, corrected, sample_id)
    own = [result for result in results if result.sample_id == stages.sample_id]
    if not (own and isinstance(report.profiles, Profiles)):
        return stages
    scores = np.zeros(len(report.profiles.scores))
    for analyte, result in zip(report.analytes, own, strict=True):
        # Standard addition reads another slope than the calibration's.
        is_read = result.verdict != "rejected" and "addition_slope" not in result.diagnostics
        if not is_read or result.estimate is None or analyte.slope is None:
            return stages
        scores[analyte.component] = analyte.slope * result.estimate / result.dilution
    return replace(stages, fitted=_expanded(scores, None, ways_of(report.profiles)))


def ways_of(profiles: Profiles) -> list[AxisProfiles]:
    """An EEM's profiles in the form that an array's have."""
    return profiles.axes or [
        AxisProfiles(
            name=name,
            unit="nm",
            points=getattr(profiles, f"{name}_nm"),
            profiles=getattr(profiles, name),
        )
        for name in ("excitation", "emission")
    ]


def _corrected(spectra: SpectraSet, corrected: SpectraSet, sample_id: str | None) -> Stages:
    stages = measured(spectra, sample_id or measured(corrected, None).sample_id)
    if all(sample.id != stages.sample_id for sample in corrected.header.samples):
        return stages
    return replace(stages, corrected=measured(corrected, stages.sample_id).raw)


def _as_resolved(stages: Stages, profiles: object) -> Stages:
    if not isinstance(profiles, Profiles) or stages.sample_id not in profiles.sample_ids:
        return stages
    row = profiles.sample_ids.index(stages.sample_id)
    scores = np.array([component[row] for component in profiles.scores])
    if not profiles.scores:  # the samples are a Tucker model's unreduced way
        scores = np.arange(len(profiles.sample_ids)) == row
    core = None if profiles.core is None else np.array(profiles.core)
    return replace(stages, fitted=_expanded(scores, core, ways_of(profiles)))


def _expanded(scores: Array, core: Array | None, ways: list[AxisProfiles]) -> Array:
    """The sample that a model gives for these scores. Without a core it is a PARAFAC model."""
    if core is None:
        product = scores
        for way in ways:
            product = np.einsum("n...,np->n...p", product, way.profiles)
        return product.sum(axis=0)
    product = np.tensordot(scores, core, 1)
    for way in ways:
        profiles = np.array(way.profiles) if way.profiles else np.eye(len(way.points))
        product = np.tensordot(product, profiles, (0, 0))
    return product
