import numpy as np
import pytest

from app.solvers.columns import unit_columns
from app.solvers.multiway.gauss_newton import descend
from app.solvers.multiway.objective import Constraints, Point
from app.solvers.multiway.observations import observe
from app.solvers.second_order.warping import Warps
from tests.support.assays import random_assay


@pytest.mark.parametrize("hidden", [0, 2, 20])
def test_the_linear_response_foresees_what_a_refit_finds(hidden):
    assay = random_assay(4, analytes=2, interferents=1, scatter=False)
    amounts = np.vstack([assay.standards(4), assay.unknowns(3)])
    values = assay.clean(amounts)
    values[:, 10, :hidden] = np.nan
    profiles = [unit_columns(each) for each in (assay.excitation, assay.emission)]
    point = Point(observe(values), Constraints(present=amounts > 0), profiles)
    stored = [each[:, :2] for each in profiles]
    warps = Warps(point, stored, standards=4)
    warp = np.random.default_rng(0).normal(scale=0.002, size=warps.count)
    moved = warps.profiles(warp)
    refit = descend(warps.applied(point, moved), tolerance=1e-9, max_iterations=100).point
    assert refit.loss == pytest.approx(
        warp @ warps.response(point, stored).curvature @ warp, rel=0.1
    )
    response = warps.response(refit, moved)
    assert -warp @ response.pull == pytest.approx(refit.loss, rel=0.1)
