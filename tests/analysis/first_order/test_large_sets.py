"""Large tables are worked on in blocks, with the same numbers and no second copy."""

import tracemalloc

import numpy as np
import pytest

from app.errors import InvalidInput
from app.solvers.regression import blocks, kernels
from app.solvers.simulation import nir_mixtures
from tests.analysis.first_order.calibrating import calibrate, predict

DRAWN = nir_mixtures(0, 1300, 40)
VALUES, KNOWN = DRAWN.values, DRAWN.concentrations[:, 0]
STEPS = [{"name": "snv"}, {"name": "detrend"}]


def count_everything_as_large(monkeypatch):
    monkeypatch.setattr(blocks, "COPIED_CELLS", 0)
    monkeypatch.setattr(kernels, "COPIED_CELLS", 0)
    monkeypatch.setattr(blocks, "_BLOCK_CELLS", 20_000)


@pytest.mark.parametrize("method", [{}, {"name": "bagging_pls", "members": 5}])
def test_blocks_change_no_number(monkeypatch, method):
    def figures():
        report, predictor = calibrate(VALUES[20:], KNOWN[20:], steps=STEPS, **method)
        found = predict(predictor, VALUES[:20])
        return np.r_[report.analytes[0].rmsecv, found.value, found.standard_error]

    whole = figures()
    count_everything_as_large(monkeypatch)
    assert figures() == pytest.approx(whole, rel=1e-6)


def test_the_sample_and_the_step_that_fail_are_named_wherever_they_lie(monkeypatch):
    count_everything_as_large(monkeypatch)
    for row in (0, 4):  # among the rows that the steps are learnt on, and not
        values = VALUES.copy()
        values[row] = 1
        with pytest.raises(InvalidInput, match=f"'snv' cannot take sample 's{row}'"):
            calibrate(values, KNOWN, steps=STEPS)


def test_plain_pls_makes_no_copy_of_the_spectra(monkeypatch):
    count_everything_as_large(monkeypatch)
    drawn = nir_mixtures(0, 8000, 600)
    tracemalloc.start()
    try:
        calibrate(drawn.values, drawn.concentrations[:, 0], components=3)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < drawn.values.nbytes
