"""Public measured data sets, which are kept beside the checkout and not in it."""

from pathlib import Path

import numpy as np
import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data"


def load(name):
    """The set's arrays by name. Skips the test where the set is absent."""
    path = FOLDER / name / "data.npz"
    if not path.exists():
        pytest.skip(f"the public data set {name} is not at ../shared/data")
    with np.load(path) as arrays:
        return dict(arrays)


def dorrit(step=2):
    """The kept samples at excitation from 230 nm and emission 250-450 nm, scatter left in:
    values, references, excitation and emission."""
    data = load("eem_dorrit")
    kept, excitation, emission = ~data["excluded_in_source"], data["excitation"], data["emission"]
    rows, columns = (
        excitation >= 230,
        (emission >= 250) & (emission <= 450) & (emission % step == 0),
    )
    values = data["X"][kept][:, rows][:, :, columns].astype(float)
    return values, data["Y"][kept], excitation[rows], emission[columns]
