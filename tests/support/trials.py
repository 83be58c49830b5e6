"""Second-order trials through HTTP, which the tests judge and the benchmarks report."""

from functools import cache

import numpy as np
from scipy.sparse import csr_array

from app.solvers.simulation import gaussian, swanrf_paper
from tests.support import public_data
from tests.support.assays import random_assay
from tests.support.payloads import calibrate, column, eems, predict

DORRIT_ANALYTES = {"hydroquinone": 0, "tryptophan": 1, "dopa": 3}


def covered(results, truth):
    intervals = np.array([each["interval"] or [np.nan] * 2 for each in results])
    return (intervals[:, 0] <= truth) & (truth <= intervals[:, 1])


def paper_trial(client, seed, collinear=False, **options):
    """The errors of the three analytes in the five unknowns, and the prediction."""
    drawn = swanrf_paper(seed, collinear)
    grid, known = (drawn.excitation_nm, drawn.emission_nm), drawn.concentrations[:, :3]
    calibration = calibrate(client, eems(*grid, drawn.values[:7], known[:7], "abc"), **options)
    prediction = predict(client, calibration, eems(*grid, drawn.values[7:]))
    return column(prediction, "estimate") - known[7:].ravel(), prediction


def amino_trial(client, analyte):
    """The calibration on one pure sample, and the result of each mixture sent alone."""
    data = public_data.load("eem_amino")

    def one(row):
        known = data["Y"][[row], analyte]
        return eems(data["excitation"], data["emission"], data["X"][[row]], known, ["acid"])

    calibration = calibrate(client, one(analyte))
    return calibration, [predict(client, calibration, one(row))["results"][0] for row in (3, 4)]


def dorrit_alone(client, step=2):
    trials = [dorrit_trial(client, name, together=False, step=step) for name in DORRIT_ANALYTES]
    return [np.concatenate(each) for each in zip(*trials, strict=True)]


@cache
def _on_pure_dorrit(client, analyte, step):
    values, known, *grid = public_data.dorrit(step)
    truth = known[:, DORRIT_ANALYTES[analyte]]
    pure = ((known > 0).sum(axis=1) == 1) & (truth > 0)
    return calibrate(client, eems(*grid, values[pure], truth[pure], [analyte]))


def dorrit_trial(client, analyte, *, together, step=2):
    """Calibrates on the analyte's pure standards. For the 15 mixtures: the relative errors, and
    whether each was reported and lay in its interval."""
    values, known, *grid = public_data.dorrit(step)
    truth, mixtures = (
        known[:, DORRIT_ANALYTES[analyte]],
        np.flatnonzero((known > 0).sum(axis=1) > 1),
    )
    calibration = _on_pure_dorrit(client, analyte, step)
    requests = [mixtures] if together else mixtures[:, None]
    found = {
        "results": [
            r
            for rows in requests
            for r in predict(client, calibration, eems(*grid, values[rows]))["results"]
        ]
    }
    errors = np.abs(column(found, "estimate") / truth[mixtures] - 1)
    return (
        errors,
        ~np.isnan(column(found, "concentration")),
        covered(found["results"], truth[mixtures]),
    )


def matrix_trial(client, peak_nm, backgrounds, count=6):
    """A simulated fluorophore, calibrated in clean solvent and added to measured sugar, in which
    each is read alone. The calibration, which results were kept, and which held the addition."""
    data = public_data.load("eem_sugar")
    sugar, (ex, em) = data["X"].astype(float), (data["excitation"], data["emission"])
    rng, top = np.random.default_rng(sum(peak_nm)), np.nanmax(sugar[0])
    pure = np.outer(
        gaussian(ex, peak_nm[0], 18) + 0.5 * gaussian(ex, 232, 12),
        gaussian(em, peak_nm[1], np.where(em > peak_nm[1], 32, 22)),
    )
    pure = np.where(np.isnan(sugar).any(axis=0), np.nan, 0.6 * top * pure / pure.max())
    levels, sugar = np.linspace(0.1, 1, 6), rng.permutation(sugar)
    standards = np.multiply.outer(levels, pure) + rng.normal(0, 0.002 * top, (6, *pure.shape))
    spectra = eems(
        ex,
        em,
        np.concatenate([standards, sugar[:backgrounds]]),
        np.r_[levels, [np.nan] * backgrounds],
        "a",
        role=[None] * 6 + ["background"] * backgrounds,
    )
    calibration, added = calibrate(client, spectra), rng.uniform(0.15, 0.9, count)
    results = [
        predict(client, calibration, eems(ex, em, each[None]))["results"][0]
        for each in sugar[-count:] + np.multiply.outer(added, pure)
    ]
    kept = np.array([each["verdict"] != "rejected" for each in results])
    return calibration, kept, covered(results, added)


def simulated_trial(client, seed):
    """One random assay, with a batch of six and three lone samples. The first analyte is absent
    from every third. Gives each result with its truth and its ideal standard error."""
    assay = random_assay(seed)
    grid, count = (assay.excitation_nm, assay.emission_nm), assay.analytes
    standards = assay.standards(7)
    known = standards[:, :count]
    calibration = calibrate(client, eems(*grid, assay.measure(standards), known, "abc"[:count]))
    unknowns = assay.unknowns(9)
    unknowns[::3, 0] = 0
    for rows in (slice(6), slice(6, 7), slice(7, 8), slice(8, 9)):
        results = predict(client, calibration, eems(*grid, assay.measure(unknowns[rows])))[
            "results"
        ]
        ideal = least_errors(assay, standards, unknowns[rows])
        yield from zip(results, unknowns[rows, :count].ravel(), ideal.ravel(), strict=True)


def least_errors(assay, standards, unknowns):
    """The Cramér-Rao bound of each analyte in each unknown: no unbiased method can do better,
    even one that knows the number of species, the scatter and each cell's noise."""
    first, second = assay.excitation, assay.emission
    amounts, species = np.vstack([standards, unknowns]), first.shape[1]
    profiles = first.size + second.size
    information = np.zeros((profiles + unknowns.size,) * 2)
    # A cell depends on one row of each profile, and on the sample's amounts.
    i, j = (way.reshape(-1, 1) for way in np.indices((len(first), len(second))))
    rows, columns, each = first[i[:, 0]], second[j[:, 0]], np.arange(species)
    places = np.hstack(
        [i * species + each, first.size + j * species + each, 0 * i + profiles + each]
    )
    starts = np.arange(0, places.size + 1, places.shape[1])
    for row, (amount, signal) in enumerate(zip(amounts, assay.clean(amounts), strict=True)):
        spread = np.sqrt(assay.noise**2 + assay.shot_noise**2 * np.abs(signal + assay.scatter))
        slopes = np.hstack([columns * amount, rows * amount, rows * columns]) / spread.reshape(
            -1, 1
        )
        design = csr_array((slopes.ravel(), places.ravel(), starts))
        products = (design.T @ design).toarray()
        information[:profiles, :profiles] += products[:profiles, :profiles]
        if row >= len(standards):
            own = profiles + (row - len(standards)) * species + each
            information[own[:, None], np.r_[:profiles, own]] = products[profiles:]
            information[:profiles, own] = products[:profiles, profiles:]
    scale = np.sqrt(information.diagonal()) + 1e-12
    scaled = information / np.outer(scale, scale) + 1e-11 * np.eye(len(scale))
    inverse = np.linalg.solve(scaled, np.eye(len(scale))[:, profiles:])[profiles:]
    return (np.sqrt(inverse.diagonal()) / scale[profiles:]).reshape(unknowns.shape)[
        :, : assay.analytes
    ]


def simulated_figures(client, seeds):
    results, truth, ideal = zip(
        *(each for seed in seeds for each in simulated_trial(client, seed)), strict=True
    )
    truth, ideal = np.array(truth), np.array(ideal)
    kept = np.array([each["verdict"] != "rejected" for each in results])
    widths = np.array([np.ptp(each["interval"] or np.nan) for each in results]) / (2 * 1.96 * ideal)
    return {
        "results": len(results),
        "rejected": 1 - kept.mean(),
        "coverage": covered(results, truth)[kept].mean(),
        "median_width": np.median(widths[kept]),
        "within_twice": (widths[kept] <= 2).mean(),
        "blanks": int((kept & (truth == 0)).sum()),
        "blanks_detected": np.mean(
            [r["detected"] for r, t, k in zip(results, truth, kept, strict=True) if k and t == 0]
        ),
    }
