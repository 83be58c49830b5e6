"""Quantifying samples with a stored model."""

import math
from dataclasses import replace

import numpy as np

from app.analysis.alignment import check_grid
from app.analysis.contract import Estimates, Unknowns
from app.analysis.corrections.pipeline import check_inputs, correct
from app.analysis.model import Model
from app.analysis.quantities import quantify
from app.analysis.references import names_in, unit_factor
from app.analysis.standard_addition import check_series
from app.errors import InvalidInput, TooLarge
from app.schemas.prediction_reports import PredictionReport
from app.schemas.specifications import PredictionSpecification
from app.schemas.spectra_set import SpectraSet
from app.solvers.types import Progress

_MOST_RESULTS = 200_000
_SECONDS_PER_OPERATION, _SECONDS_PER_CELL = 1e-10, 2e-8
_SECONDS_PER_RESULT, _SECONDS_TO_FILL_GAPS = 2e-5, 5e-4


def check(model: Model, spectra: SpectraSet) -> None:
    """Refuses spectra that the model cannot take, before any work is queued."""
    if (count := len(spectra.values) * len(model.analytes)) > _MOST_RESULTS:
        raise TooLarge(
            "too_many_results",
            f"These samples would give {count} results, and the limit for a request is "
            f"{_MOST_RESULTS}. Send them in parts.",
        )
    check_grid(spectra.header.grid, model.corrections.grid)
    check_inputs(model.corrections, spectra.header, new_blank=model.predictor.takes_new_blank())
    _unit_factors(model, spectra)
    if not any(sample.is_quantified for sample in spectra.header.samples):
        raise InvalidInput(
            "nothing_to_quantify",
            "Every sample is a solvent blank or a background, and those are never quantified. "
            "Send them with the samples, or give a blank to be measured the role 'qc_blank'.",
        )


def check_spikes(spectra: SpectraSet, specification: PredictionSpecification) -> None:
    samples = spectra.header.samples
    known = {s.id for s in samples if s.is_quantified} | {
        r.sample_id for r in specification.earlier
    }
    for sample in samples:
        if sample.spike and (sample.spike.of == sample.id or sample.spike.of not in known):
            raise InvalidInput(
                "unknown_spike_parent",
                f"Sample '{sample.id}' is a spike of '{sample.spike.of}', which is neither another "
                "quantified sample in this request nor has a result from this calibration. Send "
                "the unspiked sample with it, or first.",
            )
    if specification.standard_addition:
        check_series(samples)


def rough_seconds(model: Model, spectra: SpectraSet) -> float:
    """What the prediction will take; infinite for a method that iterates."""
    if (operations := model.predictor.operations_per_sample()) is None:
        return math.inf
    operations += model.transfer.operations_per_sample() if model.transfer else 0
    cells = spectra.values.reshape(count := len(spectra.values), -1)
    with_gaps = int(np.count_nonzero(np.isnan(cells.max(axis=1))))
    return (
        count * operations * _SECONDS_PER_OPERATION
        + cells.size * _SECONDS_PER_CELL
        + len(model.analytes) * (count * _SECONDS_PER_RESULT + with_gaps * _SECONDS_TO_FILL_GAPS)
    )


def predict(
    model: Model, spectra: SpectraSet, specification: PredictionSpecification, progress: Progress
) -> PredictionReport:
    check(model, spectra)
    check_spikes(spectra, specification)
    widen_scatter = model.predictor.skips_missing_cells
    corrected = correct(model.corrections, spectra, widen_scatter=widen_scatter)
    samples = corrected.spectra.header.samples
    unknowns = Unknowns([sample.id for sample in samples], corrected.spectra.values)
    by_analyte = [
        quantify(
            analyte,
            replace(estimates, findings=estimates.findings + corrected.findings),
            samples,
            specification,
            unit_factor=factor,
        )
        for analyte, estimates, factor in zip(
            model.analytes,
            _estimates(model, unknowns, progress),
            _unit_factors(model, spectra),
            strict=True,
        )
    ]
    by_sample = zip(*(results for results, _ in by_analyte), strict=True)
    return PredictionReport(
        results=[result for results in by_sample for result in results],
        summary=[summary for _, summary in by_analyte],
        notes=corrected.notes + _unused_analytes(model, spectra),
    )


def _estimates(model: Model, unknowns: Unknowns, progress: Progress) -> list[Estimates]:
    if model.transfer:
        return model.transfer.predict(model.predictor, unknowns, model.corrections.grid, progress)
    return model.predictor.predict(unknowns, progress)


def _unit_factors(model: Model, spectra: SpectraSet) -> list[float]:
    return [unit_factor(spectra.header, analyte) for analyte in model.analytes]


def _unused_analytes(model: Model, spectra: SpectraSet) -> list[str]:
    return [
        f"'{name}' is not an analyte of this calibration, so its known values were not used."
        for name in sorted(names_in(spectra.header) - {analyte.name for analyte in model.analytes})
    ]
