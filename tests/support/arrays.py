"""Request bodies for arrays with named axes."""

import numpy as np

from tests.support.payloads import samples


def arrays(axes, *args, **fields):
    """`axes` holds (name, unit, points)."""
    return {
        "kind": "array",
        "axes": [
            {"name": name, "unit": unit, "points": np.asarray(points, float).tolist()}
            for name, unit, points in axes
        ],
        "samples": samples(*args, **fields),
    }
