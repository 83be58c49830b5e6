"""Ways to multiply by X X', where X is the spectra less their overall mean."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from app.solvers.regression.blocks import COPIED_CELLS, row_blocks
from app.solvers.types import Array

_CACHED_CELLS = 2**16
_NARROWEST_BLOCK = 512


Constraint = Callable[[Array], Array]
"""Takes PLS weights, (models, channels), to the nearest that a method allows."""


def unconstrained(weights: Array) -> Array:
    return weights


@dataclass(frozen=True)
class Kernel:
    """Takes rows u, (models, samples), to u X X' in two steps."""

    direction: Callable[[Array], Array]
    """To u X, or to u itself where only X X' is at hand."""
    score: Callable[[Array], Array]
    diagonal: Array
    """(samples,), or (models, samples) where the models differ in their channels."""
    width: int
    """The length of a direction."""


def gram_of(spectra: Array) -> Array:
    """X X'"""
    samples, channels = spectra.shape
    gram = np.zeros((samples, samples))
    # Centring a block at a time keeps it in the cache, and saves a copy of the spectra.
    width = max(_NARROWEST_BLOCK, _CACHED_CELLS // samples)
    for start in range(0, channels, width):
        block = spectra[:, start : start + width]
        block = block - block.mean(axis=0)
        gram += block @ block.T
    return gram


def gram_kernel(spectra: Array) -> Kernel:
    """Forms X X' once. The faster way for many models on wide data."""
    gram = gram_of(spectra)
    return Kernel(lambda rows: rows, lambda rows: rows @ gram, gram.diagonal(), len(gram))


def stacked_kernel(grams: Array, models_each: int) -> Kernel:
    """Several X X', (count, samples, samples), each serving so many models in a row."""
    count, samples, _ = grams.shape
    return Kernel(
        direction=lambda rows: rows,
        score=lambda rows: (rows.reshape(count, -1, samples) @ grams).reshape(-1, samples),
        diagonal=grams.diagonal(axis1=1, axis2=2).repeat(models_each, axis=0),
        width=samples,
    )


def factored_kernel(centred: Array, constraint: Constraint = unconstrained) -> Kernel:
    """Never forms X X'. The way for tall data, and for a few models of any shape."""
    return Kernel(
        direction=lambda rows: constraint(rows @ centred),
        score=lambda directions: directions @ centred.T,
        diagonal=np.einsum("ij,ij->i", centred, centred),
        width=centred.shape[1],
    )


def centring_kernel(spectra: Array, constraint: Constraint = unconstrained) -> Kernel:
    """The factored kernel of spectra that are not centred. Of many, it centres the products."""
    centre = spectra.mean(axis=0)
    if spectra.size <= COPIED_CELLS:
        return factored_kernel(spectra - centre, constraint)
    centred = (spectra[rows] - centre for rows in row_blocks(*spectra.shape))
    return Kernel(
        direction=lambda rows: constraint(rows @ spectra - np.outer(rows.sum(axis=1), centre)),
        score=lambda directions: directions @ spectra.T - (directions @ centre)[:, None],
        diagonal=np.concatenate([np.vecdot(block, block) for block in centred]),
        width=len(centre),
    )
