"""Locally weighted PLS: each spectrum gets a model of its own, from the standards most like it."""

from dataclasses import dataclass

import numpy as np

from app.solvers.multiway.compression import leading_vectors
from app.solvers.regression.blocks import copied_rows, row_blocks
from app.solvers.regression.engine import fit_weighted
from app.solvers.regression.kernels import factored_kernel
from app.solvers.regression.latent_model import fit_model
from app.solvers.regression.subspace import evenly
from app.solvers.types import Array, Indices

_DIRECTIONS = 64  # principal components; what lies beyond them is noise to a local model
_METRIC_COMPONENTS = 15
_QUERIES_AT_ONCE = 24
_SOFTNESS = 1.5  # a weight falls by e over this many deviations of the neighbours' distances


@dataclass(frozen=True)
class Library:
    centre: Array
    basis: Array
    """(channels, directions)"""
    coordinates: Array
    """(standards, directions)"""
    metric: Array
    """(directions, a): to the scores of a global PLS model, in which distances are taken."""
    response: Array

    def estimates(
        self, queries: Array, *, neighbours: int, components: int, barred: Array | None = None
    ) -> Array:
        """(queries, components), from coordinates. `barred` (queries, standards) marks standards
        that a query may not use."""
        places, estimates = self.coordinates @ self.metric, np.empty((len(queries), components))
        norms = np.vecdot(places, places)
        # Similar queries share neighbours, which keeps each block's table small.
        order = np.argsort(queries @ self.metric[:, 0], kind="stable")
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            block = order[start : start + _QUERIES_AT_ONCE]
            own = queries[block] @ self.metric
            squares = np.maximum(norms - 2 * own @ places.T + np.vecdot(own, own)[:, None], 0)
            if barred is not None:
                squares[barred[block]] = np.inf
            estimates[block] = self._fit_each(
                queries[block], *_nearest(squares, neighbours), components
            )
        return estimates

    def _fit_each(self, queries: Array, nearest: Indices, shares: Array, components: int) -> Array:
        used, positions = np.unique(nearest, return_inverse=True)
        models = np.arange(len(queries))
        weights = np.zeros((len(queries), len(used) + len(queries)))
        weights[models[:, None], positions.reshape(nearest.shape)] = shares
        kernel = factored_kernel(np.vstack([self.coordinates[used], queries]))
        response = np.r_[self.response[used], np.zeros(len(queries))]
        fits = fit_weighted(kernel, response, weights, components=components)
        return fits.predictions(models, len(used) + models)


@dataclass(frozen=True)
class LocalModel:
    library: Library
    neighbours: int
    components: int

    def predict(self, spectra: Array) -> Array:
        queries = (spectra - self.library.centre) @ self.library.basis
        usable = np.abs(queries).max(axis=1) < 1e100
        values = np.full(len(spectra), np.nan)
        values[usable] = self.library.estimates(
            queries[usable], neighbours=self.neighbours, components=self.components
        )[:, -1]
        return values


def build_library(spectra: Array, response: Array) -> Library:
    centre = spectra.mean(axis=0)
    shapes = spectra[evenly(np.arange(len(spectra)), copied_rows(spectra))]
    shapes -= centre
    basis = leading_vectors(shapes.T, _DIRECTIONS)
    coordinates = np.vstack(
        [(spectra[rows] - centre) @ basis for rows in row_blocks(*spectra.shape)]
    )
    count = min(_METRIC_COMPONENTS, max(len(response) // 8, 2))
    rotations = fit_model(coordinates, response, components=count).rotations
    metric = rotations.T if len(rotations) else np.zeros((basis.shape[1], 1))
    return Library(centre, basis, coordinates, metric, response)


def _nearest(squares: Array, neighbours: int) -> tuple[Indices, Array]:
    """Each row's nearest standards, and weights that fall with their distance."""
    count = min(neighbours, int(np.isfinite(squares).sum(axis=1).min()))
    nearest = np.argpartition(squares, count - 1, axis=1)[:, :count]
    distances = np.sqrt(np.take_along_axis(squares, nearest, axis=1))
    beyond = distances - distances.min(axis=1, keepdims=True)
    return nearest, np.exp(-beyond / (_SOFTNESS * distances.std(axis=1, keepdims=True) + 1e-300))
