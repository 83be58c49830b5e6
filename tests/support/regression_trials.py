"""Trials of the EEM regressions through HTTP, which the tests judge and the benchmarks report."""

import numpy as np

from app.solvers.simulation import swanrf_paper
from tests.support import public_data
from tests.support.assays import random_assay
from tests.support.payloads import calibrate, column, eems, predict
from tests.support.trials import covered

WITH_RBL = {
    "upls": {"name": "upls", "rbl": True},
    "npls": {"name": "npls", "rbl": True},
    "blls": {"name": "blls"},
}
DORRIT_NAMES = ["hydroquinone", "tryptophan", "phenylalanine", "dopa"]
SPLITS = {
    "sugar, every third": ("eem_sugar", lambda row: row % 3 == 0),
    "sugar, the last third": ("eem_sugar", lambda row: row >= 180),
    "gluten, every fourth": ("eem_gluten", lambda row: row % 4 == 0),
}
COMPARED = {
    "N-PLS, constructed": ("npls", [{"name": "constructed_eem"}]),
    "N-PLS, whole EEM": ("npls", []),
    "PLS, concatenated": ("upls", [{"name": "constructed_eem"}]),
}


def trial(client, grid, values, known, standards, **options):
    """Calibrates on the rows that `standards` marks, and predicts the others."""
    names = list("abcd"[: known.shape[1]])
    calibration = calibrate(
        client, eems(*grid, values[standards], known[standards], names), **options
    )
    return calibration, predict(client, calibration, eems(*grid, values[~standards]))


def outcomes(prediction, truth):
    """(results, 3): the error, whether it was not rejected, and whether its interval holds."""
    results, truth = prediction["results"], np.ravel(truth)
    kept = [each["verdict"] != "rejected" for each in results]
    return np.column_stack([column(prediction, "estimate") - truth, kept, covered(results, truth)])


def paper_outcomes(client, seed, collinear, method):
    drawn = swanrf_paper(seed, collinear)
    grid, known = (drawn.excitation_nm, drawn.emission_nm), drawn.concentrations[:, :3]
    _, prediction = trial(client, grid, drawn.values, known, np.arange(12) < 7, method=method)
    return outcomes(prediction, known[7:])


def assay_outcomes(client, seed, method, **choices):
    """Eight standards and three unknowns of one random assay."""
    assay = random_assay(seed, **choices)
    amounts = np.vstack([assay.standards(8), assay.unknowns(3)])
    grid, known = (assay.excitation_nm, assay.emission_nm), amounts[:, : assay.analytes]
    values, standards = assay.measure(amounts), np.arange(11) < 8
    return outcomes(trial(client, grid, values, known, standards, method=method)[1], known[8:])


def measured_trial(client, split, **options):
    """The calibration, and the outcomes of the samples that were held out."""
    name, held_out = SPLITS[split]
    data = public_data.load(name)
    standards, grid = ~held_out(np.arange(len(data["X"]))), (data["excitation"], data["emission"])
    values = data["X"].astype(float)
    calibration, prediction = trial(client, grid, values, data["Y"], standards, **options)
    return calibration, outcomes(prediction, data["Y"][~standards])


def dorrit_comparison(client, variant):
    """The constructed-EEM paper's protocol, with every other mixture as the test set.

    Gives the calibration, and for each analyte its components and then R and RMSE of calibration,
    of leave-one-out and of prediction. Like the paper's, these count every estimate.
    """
    values, known, *grid = public_data.dorrit()
    tested = np.flatnonzero((known > 0).sum(axis=1) > 1)[1::2]
    method, steps = COMPARED[variant]
    calibration = calibrate(
        client,
        eems(*grid, np.delete(values, tested, 0), np.delete(known, tested, 0), DORRIT_NAMES),
        method={"name": method, "component_rule": "minimum"},
        preprocessing=steps,
        validation={"folds": "loo"},
    )
    prediction = predict(client, calibration, eems(*grid, values[tested]))
    fields = ("components", "r_calibration", "rmsec", "r_cross_validation", "rmsecv")
    figures = {}
    for analyte, truth in zip(calibration["analytes"], known[tested].T, strict=True):
        found = column(prediction, "estimate", analyte["name"])
        on_test = np.corrcoef(found, truth)[0, 1], np.sqrt(np.mean((found - truth) ** 2))
        figures[analyte["name"]] = (*(analyte[field] for field in fields), *on_test)
    return calibration, figures
