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
