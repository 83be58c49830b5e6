"""Ways to spoil a sound assay."""

from dataclasses import replace

import numpy as np

from tests.support.small_assays import STANDARDS, noise_like


def _with_values(change):
    return lambda s: replace(s, values=change(s.values))


def _with_known(change):
    return lambda s: replace(s, known=change(s.known))


def _put(array, where, value):
    changed = array.copy()
    changed[where] = value
    return changed


def _without_noise(samples):
    flat = samples.values.reshape(len(samples.values), -1)
    design = np.column_stack([samples.known, 1 - samples.known.sum(axis=1)])
    fitted = design @ np.linalg.lstsq(design, flat)[0]
    return replace(samples, values=fitted.reshape(samples.values.shape))


def _each(array):
    """The shape in which one number for each sample broadcasts."""
    return (-1,) + (1,) * (array.ndim - 1)


SPOILT_SPECTRA = {
    "all zero": _with_values(np.zeros_like),
    "constant": _with_values(lambda v: np.full_like(v, 0.3)),
    "each flat": _with_values(lambda v: 0 * v + v.reshape(len(v), -1).mean(1).reshape(_each(v))),
    "all missing": _with_values(lambda v: v * np.nan),
    "only noise": _with_values(lambda v: noise_like(v, seed=1)),
    "one spectrum for all": _with_values(lambda v: v[[3] * len(v)]),
    "no noise": _without_noise,
    "one sample": lambda s: s[[3]],
    "two samples": lambda s: s[[3, 9]],
    "duplicates of one": lambda s: s[[3] * STANDARDS],
    "duplicates of two": lambda s: s[[3, 9] * (STANDARDS // 2)],
    "duplicates of all": lambda s: s[[*range(STANDARDS)] * 2],
    "one zero": _with_values(lambda v: _put(v, 3, 0)),
    "one constant": _with_values(lambda v: _put(v, 3, 0.3)),
    "one with a step": _with_values(lambda v: _put(v, np.s_[3, :4], v[3, :4] + 0.5)),
    "one missing": _with_values(lambda v: _put(v, 3, np.nan)),
    "one at 1e12": _with_values(lambda v: _put(v, 3, v[3] * 1e12)),
    "one at 1e-12": _with_values(lambda v: _put(v, 3, v[3] * 1e-12)),
    "one at 1e-200": _with_values(lambda v: _put(v, 3, v[3] * 1e-200)),
    "all zero but one": _with_values(lambda v: _put(0 * v, 3, v[3])),
    "a cell at 1e12": _with_values(lambda v: _put(v, (3,) + (2,) * (v.ndim - 1), 1e12)),
    "only one cell": _with_values(lambda v: _put(0 * v, (3,) + (2,) * (v.ndim - 1), 1)),
    "a channel zero": _with_values(lambda v: _put(v, np.s_[:, 2], 0)),
    "a channel missing": _with_values(lambda v: _put(v, np.s_[:, 2], np.nan)),
    "one channel left": _with_values(lambda v: _put(v * np.nan, np.s_[:, 2], v[:, 2])),
}
SPOILT_REFERENCES = {
    "references all equal": _with_known(lambda k: np.full_like(k, 0.5)),
    "one analyte's all equal": _with_known(lambda k: _put(k, np.s_[:, 0], 0.5)),
    "references all zero": _with_known(np.zeros_like),
    "one analyte's all zero": _with_known(lambda k: _put(k, np.s_[:, 0], 0)),
    "none known": _with_known(lambda k: k * np.nan),
    "one known": _with_known(lambda k: _put(k * np.nan, 3, k[3])),
    "one known of an analyte": _with_known(
        lambda k: _put(k, np.s_[np.arange(len(k)) != 3, 0], np.nan)
    ),
    "a reference at 1e12": _with_known(lambda k: _put(k, (3, 0), 1e12)),
}

EVERY_CASE = SPOILT_SPECTRA | SPOILT_REFERENCES

# The spectrum made of a sound one, and the factor on its concentrations: None if it has none.
ODD_UNKNOWNS = {
    "zero": (lambda v: 0 * v, None),
    "constant": (lambda v: 0 * v + 0.3, None),
    "empty": (lambda v: v * np.nan, None),
    "one cell": (lambda v: _put(v * np.nan, (2,) * v.ndim, 0.3), None),
    "one cell above zero": (lambda v: _put(0 * v, (2,) * v.ndim, 0.3), 0),
    "a cell at 1e12": (lambda v: _put(v, (2,) * v.ndim, 1e12), 1),
    "at 1e-12": (lambda v: v * 1e-12, 1e-12),
    "at 1e12": (lambda v: v * 1e12, 1e12),
    "negated": (lambda v: -v, -1),
}

# Factors on the signal and on the concentrations.
EACH_SCALE = ((1e-12, 1), (1e12, 1), (1, 1e-12), (1, 1e12))
BOTH_SCALES = ((1e-12, 1e12), (1e12, 1e-12))
EXTREME_SCALES = ((1e-200, 1), (1, 1e-200), (1e-45, 1e45), (1e45, 1e-45))
