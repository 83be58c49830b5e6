"""Multilinear profiles without iteration, from an eigenproblem on two pseudo-samples."""

import numpy as np
from scipy.linalg.lapack import dggev

from app.solvers.columns import unit_columns
from app.solvers.least_squares import solve_rows
from app.solvers.multiway.compression import pseudo_samples, unfolding
from app.solvers.multiway.trilinear import Profiles, patterns, rank_one
from app.solvers.types import Array


def direct_profiles(core: Array, components: int) -> Profiles:
    """Profiles of a compressed core, two of whose profile ways have at least `components` points.

    With more ways, the two that part the components best are resolved, and the rest follow.
    """
    if core.ndim == 3:
        return _of_two_ways(core, components)
    order = sorted(range(1, core.ndim), key=lambda way: _weakest(core, way, components))
    turned = core.transpose(0, *order)
    slices = turned.reshape(-1, *turned.shape[-2:])
    resolved = _of_two_ways(pseudo_samples(slices, components + 1)[0], components)
    basis = patterns(*resolved)
    amounts = solve_rows(basis @ basis.T, slices.reshape(len(slices), -1) @ basis.T)
    split = [rank_one(each.reshape(turned.shape[:-2]))[1:] for each in amounts.T]
    profiles = [*map(np.hstack, zip(*split, strict=True)), *resolved]
    return [profiles[at] for at in np.argsort(order)]


def _weakest(core: Array, way: int, components: int) -> float:
    sizes = np.linalg.svd(unfolding(core, way), compute_uv=False)
    return float(sizes[components - 1]) if len(sizes) >= components else -1.0


def _of_two_ways(core: Array, components: int) -> Profiles:
    square = core[:, :components, :components]
    if len(core) == 1 or components == 1:
        left, _, right = np.linalg.svd(core[0], full_matrices=False)
        return left[:, :components], right[:components].T
    # LAPACK returns a complex pair as its real and imaginary parts, which span the same plane.
    duals = dggev(square[1], square[0], compute_vl=False)[4]
    # Each eigenvector cancels every component but one, in every sample.
    isolated = (core[:, :, :components] @ duals).transpose(2, 0, 1)
    # Those are of rank one, so one power step from the strongest pseudo-sample finds each.
    scores = (isolated @ isolated[:, 0, :, None])[:, :, 0]
    first = unit_columns((scores[:, None] @ isolated)[:, 0].T)
    scores = (isolated @ first.T[:, :, None])[:, :, 0].T
    right = patterns(scores, first) @ core.reshape(-1, core.shape[2])
    second = solve_rows((scores.T @ scores) * (first.T @ first), right.T)
    return first, unit_columns(second)
