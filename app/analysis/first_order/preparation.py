"""Preprocessing the standards, with one copy of them however many steps there are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.analysis.first_order.examples import Examples
from app.analysis.first_order.training_set import TrainingSet
from app.analysis.preprocessing.chain import Chain, Prepared, fit_chain
from app.errors import InvalidInput
from app.schemas.spectrum_steps import AddNoise, SpectrumStep
from app.solvers.regression.blocks import copied_rows, row_blocks
from app.solvers.regression.subspace import evenly
from app.solvers.types import Array, Indices


def prepare(
    training: TrainingSet, steps: Sequence[SpectrumStep], rows: Indices | None = None
) -> Prepared:
    """Learnt on those rows, or on all. The result's origins are rows of the whole set."""
    spectra, most = training.spectra, copied_rows(training.spectra)
    origins = np.arange(len(spectra)) if rows is None else rows
    if len(origins) <= most or not steps or any(isinstance(step, AddNoise) for step in steps):
        prepared = fit_chain(steps, training.setting, spectra if rows is None else spectra[rows])
        prepared = replace(prepared, origins=origins[prepared.origins])
    else:
        learnt = fit_chain(steps, training.setting, spectra[evenly(origins, most)])
        prepared = replace(
            learnt, spectra=np.empty((len(origins), len(learnt.axis))), origins=origins
        )
        del learnt
        for block in row_blocks(len(origins), spectra.shape[1]):
            prepared.spectra[block] = prepared.chain.apply(spectra[origins[block]])
    if (unusable := np.isnan(prepared.spectra.sum(axis=1))).any():
        row = prepared.origins[unusable.argmax()]
        step = _failing_step(steps, prepared.chain, spectra[[row]])
        raise InvalidInput(
            "cannot_preprocess",
            f"'{step}' cannot take sample '{training.ids[row]}': it is flat, inverted, or has "
            "values at or below zero. Leave the sample or the step out.",
        )
    return prepared


def examples_of(prepared: Prepared, training: TrainingSet) -> Examples:
    units = np.unique(training.units[prepared.origins], return_inverse=True)[1]
    references = training.references[prepared.origins]
    return Examples(prepared.spectra, references, units, training.constraint)


def _failing_step(steps: Sequence[SpectrumStep], chain: Chain, spectrum: Array) -> str:
    """The last of the chain if only a noisy copy of the spectrum failed."""
    names = [step.name for step in steps if not isinstance(step, AddNoise)]
    for name, operation in zip(names, chain.operations, strict=False):
        if np.isnan(spectrum := Chain([operation]).apply(spectrum)).any():
            return name
    return names[len(chain.operations) - 1]
