"""Transfers between the three instruments of the corn set, through HTTP."""

from dataclasses import dataclass

import numpy as np

from tests.support.payloads import calibrate, column, one_way, predict, transfer
from tests.support.public_data import load

INSTRUMENTS = {"m5": "X", "mp5": "X_mp5", "mp6": "X_mp6"}
ANALYTES = ["oil", "protein"]
STANDARDS, TEST = np.flatnonzero(np.arange(80) % 3 != 2), np.arange(2, 80, 3)


@dataclass(frozen=True)
class Score:
    rmsep: np.ndarray
    """By analyte."""
    covered: float
    rejected: float


class Corn:
    """Every third sample is kept for testing."""

    def __init__(self, client):
        self.client, self.data = client, load("nir_corn")
        self.references = self.data["Y"][:, np.isin(self.data["analytes"], ANALYTES)]

    def spectra(self, instrument, rows):
        values, ids = self.data[INSTRUMENTS[instrument]][rows], [f"corn-{row}" for row in rows]
        return one_way(self.data["axis"], values, self.references[rows], ANALYTES, id=ids)

    def calibrated(self, instrument, method):
        return calibrate(self.client, self.spectra(instrument, STANDARDS), method={"name": method})

    def transferred(self, source, instrument, method, seed):
        rows = np.random.default_rng(seed).choice(STANDARDS, 20, replace=False)
        return transfer(
            self.client, source, self.spectra(instrument, rows), method={"name": method}
        )

    def score(self, calibration, instrument):
        found = predict(self.client, calibration, self.spectra(instrument, TEST))
        truth = self.references[TEST]
        errors = column(found, "estimate").reshape(truth.shape) - truth
        low, high = column(found, "interval").T
        return Score(
            rmsep=np.sqrt(np.mean(errors**2, axis=0)),
            covered=np.mean((low <= truth.ravel()) & (truth.ravel() <= high)),
            rejected=np.mean([result["verdict"] == "rejected" for result in found["results"]]),
        )
