"""A sequence of preprocessing steps for one-way spectra: fitted on standards, stored, applied."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from app.analysis.preprocessing.operations import FUNCTIONS, Operation, Setting, learn
from app.schemas.spectrum_steps import AddNoise, Autoscale, Centre, Emsc, Msc, SpectrumStep
from app.solvers.types import Array, Indices

_CELLS_AT_ONCE = 2**18
_OPERATIONS_PER_STEP = 30


@dataclass(frozen=True)
class Chain:
    operations: list[Operation]

    def operations_per_sample(self, channels: int) -> int:
        return _OPERATIONS_PER_STEP * len(self.operations) * channels

    def apply(self, spectra: Array) -> Array:
        """A spectrum that some step cannot take comes out with NaN."""
        for operation in self.operations:
            spectra = _in_blocks(FUNCTIONS[operation.function], spectra, operation.arrays)
        return spectra


@dataclass(frozen=True)
class Prepared:
    chain: Chain
    axis: Array
    """Of the channels that are left."""
    spectra: Array
    """To train on: the standards, and then any noisy copies."""
    origins: Indices
    """The standard that each of those rows came from."""


def learns(steps: Sequence[SpectrumStep]) -> bool:
    """Whether the result depends on the standards, so that each fold must fit its own."""
    return any(isinstance(step, Msc | Emsc | Centre | Autoscale | AddNoise) for step in steps)


def fit_chain(steps: Sequence[SpectrumStep], setting: Setting, spectra: Array) -> Prepared:
    operations, origins = [], np.arange(len(spectra))
    for step in steps:
        if isinstance(step, AddNoise):
            spectra, origins = _with_noisy_copies(step, spectra), np.tile(origins, 1 + step.copies)
            continue
        operation, setting = learn(step, setting, spectra)
        operations.append(operation)
        spectra = Chain([operation]).apply(spectra)
        if np.isnan(spectra.sum()):
            break
    return Prepared(Chain(operations), setting.axis, spectra, origins)


def _with_noisy_copies(step: AddNoise, spectra: Array) -> Array:
    size = step.level * np.sqrt(spectra.var(axis=0).mean())
    copies = np.tile(spectra, (1 + step.copies, 1))
    noisy = copies[len(spectra) :]
    noisy += np.random.default_rng(step.seed).normal(scale=size, size=noisy.shape)
    return copies


def _in_blocks(function: Callable[..., Array], spectra: Array, arrays: list[Array]) -> Array:
    """Keeps a transform's temporaries small."""
    step = _CELLS_AT_ONCE // spectra.shape[1] + 1
    first = function(spectra[:step], *arrays)
    if len(spectra) <= step:
        return first
    result = np.empty((len(spectra), first.shape[1]))
    result[:step] = first
    for start in range(step, len(spectra), step):
        result[start : start + step] = function(spectra[start : start + step], *arrays)
    return result
