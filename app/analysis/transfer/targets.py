"""What the transferred predictions are compared with."""

from dataclasses import dataclass

import numpy as np

from app.analysis.first_order.analyte_model import AnalyteModel
from app.analysis.transfer.samples import FEWEST_SAMPLES, TransferSamples
from app.errors import InvalidInput
from app.solvers.types import Array


@dataclass(frozen=True)
class Target:
    values: Array
    """By transfer sample; NaN where there is none."""
    is_reference: bool
    """Otherwise they are the model's predictions from the original instrument's spectra."""


def target_of(
    analyte: str, model: AnalyteModel, references: Array, samples: TransferSamples
) -> Target:
    known = len(np.unique(samples.units[~np.isnan(references)]))
    is_enough = known >= FEWEST_SAMPLES
    if samples.original is not None and not (is_enough and np.isnan(references).mean() <= 0.5):
        return Target(estimates_of(model, samples.original, samples.ids), is_reference=False)
    if not is_enough:
        raise InvalidInput(
            "no_references",
            f"'{analyte}' has a reference in {known} independent transfer samples, and needs "
            f"{FEWEST_SAMPLES}. Give `concentrations`, or the same samples on the original "
            "instrument under `original`.",
        )
    return Target(references, is_reference=True)


def estimates_of(model: AnalyteModel, spectra: Array, ids: list[str]) -> Array:
    found = model.estimate(spectra)
    if (lost := ~np.isfinite(found.value + found.standard_error)).any():
        raise InvalidInput(
            "unusable_transfer_sample",
            f"The model gives no estimate for the transfer sample '{ids[lost.argmax()]}'. Leave "
            "out transfer samples that lack many values on either instrument.",
        )
    return found.value
