"""Trilinear profiles without iteration, from an eigenproblem on two pseudo-samples."""

import numpy as np
from scipy.linalg.lapack import dggev

from app.solvers.least_squares import solve_rows
from app.solvers.multiway.trilinear import patterns, unit_columns
from app.solvers.types import Array


def direct_profiles(core: Array, components: int) -> tuple[Array, Array]:
    """Profiles of a compressed core, whose two profile ways have at least `components` points."""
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
