"""Series of spectra as requests, and the analysis of them without a server."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from app.solvers.columns import congruence
from tests.support import in_process
from tests.support.payloads import one_way, samples

SPECIES = ("A", "B", "C", "D")


def mcr(**options):
    return {"name": "mcr_als"} | options


def kinetic(scheme="A->B->C", *, method=None, **kinetics):
    return mcr(kinetics={"scheme": scheme} | kinetics, **method or {})


def timed_spectra(series, known=None, **fields):
    """`known` is (spectra, species), NaN where unknown."""
    names = SPECIES[: series.concentrations.shape[1]]
    times = series.times.tolist()
    spectra = one_way(series.wavelength_nm, series.values, known, names, time=times, **fields)
    return spectra | {"time_unit": "min"}


def runs(*series):
    """One set, with the groups `run0`, `run1`, ..."""
    parts = [
        timed_spectra(each, prefix=f"r{at}-", group=[f"run{at}"] * len(each.times))
        for at, each in enumerate(series)
    ]
    return parts[0] | {"samples": [sample for part in parts for sample in part["samples"]]}


def measured_runs(values, **fields):
    """From (runs, times, channels), on an index axis."""
    count, length, channels = np.shape(values)
    return one_way(
        np.arange(channels),
        np.reshape(values, (-1, channels)),
        axis_unit="index",
        time=list(range(length)) * count,
        group=[f"run{row // length}" for row in range(count * length)],
        **fields,
    )


def with_pure(spectra, pure, **fields):
    """Adds the rows of `pure` as the samples `pure0`, `pure1`, ..."""
    return spectra | {"samples": spectra["samples"] + samples(pure, prefix="pure", **fields)}


def references_at(series, rows, species=slice(None), error=0.0, seed=0):
    known = np.full(series.concentrations.shape, np.nan)
    factors = np.random.default_rng([seed, 2]).normal(1, error, known.shape)
    chosen = np.ix_(rows, np.arange(known.shape[1])[species])
    known[chosen] = (series.concentrations * factors)[chosen]
    return known


def profile(report, name):
    """As (points, components)."""
    return np.transpose(report["profiles"][name])


def constants(listed, field="value"):
    return np.array([each[field] for each in listed], dtype=float)


def matched_congruences(truth, found):
    """Of each true column with the found one that is its own."""
    alike = congruence(truth, found)
    return alike[linear_sum_assignment(-alike)]


def resolved(spectra, method, **options):
    return in_process.decompose(spectra, method=method, **options)


def follower(spectra, method, **options):
    """A function from spectra to their prediction."""
    return in_process.Calibration.of(spectra, method=method, **options).predict


def delivered(prediction, truth):
    """For each result that was not rejected: its verdict, and whether its interval holds."""
    rows = {id_: row for row, id_ in enumerate(dict.fromkeys(_field(prediction, "sample_id")))}
    kept = [each for each in prediction["results"] if each["verdict"] != "rejected"]
    wanted = [truth[rows[each["sample_id"]], SPECIES.index(each["analyte"])] for each in kept]
    low, high = np.reshape([each["interval"] for each in kept], (-1, 2)).T
    return np.array([each["verdict"] for each in kept]), (low <= wanted) & (wanted <= high)


def _field(prediction, name):
    return [each[name] for each in prediction["results"]]
