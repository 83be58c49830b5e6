import numpy as np
import pytest

from app.solvers.columns import unit_columns
from app.solvers.multiway.gauss_newton import descend
from app.solvers.multiway.objective import Constraints, Point
from app.solvers.multiway.observations import observe
from app.solvers.second_order.influence import score_errors
from tests.support.assays import random_assay

STANDARDS = 6


def fit(assay, values):
    """The first unknown's first score over the standards', and its errors."""
    present = np.ones((len(values), 3), bool)
    present[:STANDARDS, 2] = False
    start = Point(observe(values), Constraints(present=present), (assay.excitation, assay.emission))
    point = descend(start, tolerance=1e-9, max_iterations=50).point
    scale = point.scores[:STANDARDS, 0].sum()
    ratios = point.scores[STANDARDS:, 0] / scale
    baselines = ratios[:, None, None] * np.ones(STANDARDS)
    return (
        ratios[0],
        score_errors(point, np.array([0]), start=STANDARDS, baselines=baselines),
        scale,
    )


def amounts(assay, unknowns):
    return np.vstack([100 * assay.standards(STANDARDS), assay.unknowns(unknowns)])


def test_a_lone_sample_has_olivieri_and_fabers_selectivity():
    assay = random_assay(1, analytes=2, interferents=1, scatter=False, shot_noise=False)
    assay.noise = 1e-5
    grams = []
    for way in map(unit_columns, (assay.excitation, assay.emission)):
        net = way[:, :2] - way[:, 2:] @ np.linalg.pinv(way[:, 2:]) @ way[:, :2]
        grams.append(net.T @ net)
    expected = np.linalg.inv(grams[0] * grams[1])[0, 0] ** -0.5
    errors = fit(assay, assay.measure(amounts(assay, 1)))[1]
    assert errors.selectivity[0, 0] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("unknowns", [1, 5])
@pytest.mark.parametrize("realistic", [False, True])
def test_the_variance_is_that_of_repeated_measurements(unknowns, realistic):
    assay = random_assay(1, analytes=2, interferents=1, scatter=False, shot_noise=realistic)
    truth, found, claimed = amounts(assay, unknowns), [], []
    truth[:STANDARDS] /= 100
    hidden = realistic & (np.abs(assay.emission_nm - assay.excitation_nm[:, None] - 60) < 15)
    for _ in range(120):
        ratio, errors, scale = fit(assay, np.where(hidden, np.nan, assay.measure(truth)))
        found.append(ratio)
        claimed.append(errors.noise_variance[0, 0] / scale**2)
    assert np.sqrt(np.mean(claimed)) == pytest.approx(np.std(found), rel=0.22)
