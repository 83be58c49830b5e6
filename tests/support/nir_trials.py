"""NIR trials through HTTP, which the tests judge and the benchmarks report."""

from dataclasses import dataclass

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from tests.support import public_data
from tests.support.payloads import calibrate, column, one_way, predict
from tests.support.trials import covered

NAMED = [("gasoline", 0), ("beer", 0), ("soil", 0), ("corn", 0), ("corn", 2), ("diesel", 4)]


@dataclass
class Task:
    """A set's own split, or else every third sample for the test."""

    name: str
    axis: np.ndarray
    values: np.ndarray
    known: np.ndarray
    is_test: np.ndarray

    def spectra(self, rows):
        return one_way(self.axis, self.values[rows], self.known[rows], ["y"])


def task(name, analyte):
    data = public_data.load(f"nir_{name}")
    known = data["Y"][:, analyte].astype(float)
    rows = ~np.isnan(known)
    is_test = data["is_test"][rows] if "is_test" in data else np.arange(rows.sum()) % 3 == 2
    title = f"{name} {data['analytes'][analyte]}"
    return Task(title, data["axis"], data["X"][rows].astype(float), known[rows], is_test)


def tuned_pls_error(task):
    """The test error of scikit-learn's PLS on raw spectra, tuned by five folds up to 15."""
    x, y = task.values[~task.is_test], task.known[~task.is_test]
    folds = PredefinedSplit(np.arange(len(y)) % 5)
    models = [PLSRegression(count, scale=False) for count in range(1, 16)]
    best = min(models, key=lambda m: np.linalg.norm(cross_val_predict(m, x, y, cv=folds) - y))
    errors = best.fit(x, y).predict(task.values[task.is_test]) - task.known[task.is_test]
    return np.sqrt(np.mean(errors**2))


def trial(client, task, **options):
    """The calibration, its test error, and which test samples its intervals cover."""
    calibration = calibrate(client, task.spectra(~task.is_test), **options)
    prediction, truth = (
        predict(client, calibration, task.spectra(task.is_test)),
        task.known[task.is_test],
    )
    error = np.sqrt(np.mean((column(prediction, "estimate") - truth) ** 2))
    return calibration, error, covered(prediction["results"], truth)
