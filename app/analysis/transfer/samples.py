"""The transfer samples: checked, paired with the original instrument's, and on its grid."""

from dataclasses import dataclass

import numpy as np

from app.analysis.alignment import align, check_grid
from app.analysis.corrections.pipeline import check_inputs, correct, fit_corrections
from app.analysis.corrections.plan import Corrections
from app.analysis.first_order.analyte_model import AnalyteModel
from app.analysis.first_order.pls import PlsPredictor
from app.analysis.model import Model
from app.analysis.references import known_values, respelt
from app.errors import InvalidInput
from app.schemas.specifications import Treatment
from app.schemas.spectra_set import Grid, SpectraHeader, SpectraSet
from app.solvers.regression.folds import count_of, independent_units
from app.solvers.types import Array, Indices

FEWEST_SAMPLES = 5
_CONTRADICTION = 0.25  # between two references for one id, as a share of the calibrated range


@dataclass(frozen=True)
class TransferSamples:
    corrections: Corrections
    """For the new instrument."""
    ids: list[str]
    new: Array
    """(samples, the calibration's channels)"""
    original: Array | None
    """The same samples on the original instrument, if all of them were found."""
    unpaired: list[str]
    references: Array
    """(samples, analytes), as measured; NaN where unknown."""
    units: Indices
    """Alike for replicates."""


def regressions_of(model: Model, method: str) -> list[AnalyteModel]:
    """Refuses a model that cannot be transferred."""
    if model.transfer:
        raise InvalidInput(
            "already_transferred",
            "This version was itself transferred, and a second transfer would add its errors. "
            f"Transfer its source: POST /v1/calibrations/{model.transfer.source_id}/transfers.",
        )
    kind = model.corrections.grid.kind
    if kind != "spectrum" or not isinstance(model.predictor, PlsPredictor):
        raise InvalidInput(
            "not_transferable",
            f"Only regressions on one-way spectra can be transferred, and this is '{method}' on "
            f"spectra of kind '{kind}'. Calibrate on the new instrument.",
        )
    return model.predictor.models


def check_headers(model: Model, new: SpectraHeader, original: SpectraHeader | None) -> None:
    check_grid(new.grid, _ends_of(model.corrections.grid))
    if original:
        check_grid(original.grid, model.corrections.grid)
        check_inputs(model.corrections, original, new_blank=False)


def gather(model: Model, spectra: SpectraSet, original: SpectraSet) -> TransferSamples:
    """`original` is on the calibration's grid, and is searched by sample id."""
    corrected = fit_corrections(spectra, Treatment(), chooses=False)
    samples = corrected.spectra.header.samples
    new = corrected.spectra.select([row for row, s in enumerate(samples) if s.is_quantified])
    ids, grid = [sample.id for sample in new.header.samples], model.corrections.grid
    units = independent_units(new.values, [sample.group for sample in new.header.samples])
    if (count := count_of(units) if ids else 0) < FEWEST_SAMPLES:
        raise InvalidInput(
            "too_few_transfer_samples",
            f"There are {count} transfer samples when each group and each duplicate spectrum "
            f"counts once, and a validated transfer needs {FEWEST_SAMPLES}. Send about 20.",
        )
    references, twins = references_in(model, new.header), _twins(model, new.header, original.header)
    for row, twin in twins.items():
        references[row] = np.where(np.isnan(references[row]), twin[1], references[row])
    unpaired = [id_ for row, id_ in enumerate(ids) if row not in twins]
    declared = new.header.grid.model_copy(update={"signal": new.header.grid.signal or grid.signal})
    return TransferSamples(
        corrections=corrected.used.model_copy(update={"grid": declared}),
        ids=ids,
        new=align(new.values, declared, grid)[0],
        original=None if unpaired else original.values[[twin[0] for twin in twins.values()]],
        unpaired=unpaired,
        references=references,
        units=units,
    )


def as_calibrated(model: Model, spectra: SpectraSet) -> SpectraSet:
    """The original instrument's spectra as the predictor takes them."""
    return correct(model.corrections, spectra, widen_scatter=False).spectra


def references_in(model: Model, header: SpectraHeader) -> Array:
    """(samples, analytes), as measured; NaN where unknown."""
    header = respelt(header, model.analytes)
    known = [known_values(header, analyte) for analyte in model.analytes]
    return np.array(
        [[each.get(s.id, np.nan) / s.dilution for each in known] for s in header.samples]
    )


def _twins(
    model: Model, new: SpectraHeader, original: SpectraHeader
) -> dict[int, tuple[int, Array]]:
    """By a sample's row, its row and references in `original`. Ids get reused, so one whose
    dilution or references say that it is another solution is no twin."""
    rows = {sample.id: row for row, sample in enumerate(original.samples)}
    ours, theirs = references_in(model, new), references_in(model, original)
    tolerance = _CONTRADICTION * np.ptp([analyte.range for analyte in model.analytes], axis=1)
    return {
        row: (twin, theirs[twin])
        for row, sample in enumerate(new.samples)
        if (twin := rows.get(sample.id)) is not None
        and original.samples[twin].dilution == sample.dilution
        and not np.any(np.abs(ours[row] - theirs[twin]) > tolerance)
    }


def _ends_of(grid: Grid) -> Grid:
    """The new instrument must cover the range. Its steps may be coarse, as the transfer samples
    show what that costs."""
    (axis,) = grid.axes
    if axis.unit == "index":
        return grid
    ends = axis.model_copy(update={"points": [axis.points[0], axis.points[-1]]})
    return grid.model_copy(update={"axes": [ends]})
