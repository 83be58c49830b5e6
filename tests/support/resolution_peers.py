"""Independent implementations of the curve resolution methods."""

import logging

import numpy as np
from pymcr.mcr import McrAR


def pymcr(values, spectra, iterations):
    """(concentrations, spectra) after exactly so many rounds of non-negative least squares."""
    logging.getLogger("pymcr.mcr").disabled = True
    peer = McrAR(
        c_regr="NNLS",
        st_regr="NNLS",
        c_constraints=[],
        st_constraints=[],
        max_iter=iterations,
        tol_increase=None,
        tol_n_increase=None,
        tol_n_above_min=None,
    )
    peer.fit(values, ST=spectra.T)
    return peer.C_, peer.ST_.T


def window_by_svd(values, curves):
    found = np.linalg.svd(values, compute_uv=False)[:curves]
    return np.pad(found, (0, curves - len(found)))


def efa_by_svd(values, curves):
    """(forward, backward)"""
    rows = range(len(values))
    return (
        np.array([window_by_svd(values[: row + 1], curves) for row in rows]),
        np.array([window_by_svd(values[row:], curves) for row in rows]),
    )
