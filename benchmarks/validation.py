"""How often a validation fails a sound PLS calibration, and one with a planted fault."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row
from benchmarks.service import serving
from tests.support.instruments import STANDARDS, TEST, Lab
from tests.support.payloads import calibrate, validate

_CALIBRATIONS = 50  # of two analytes each
_SAMPLES = 30


def run() -> Iterator[Row]:
    failed = defaultdict(list)
    with serving() as server:
        for seed in range(_CALIBRATIONS):
            lab, rows = Lab(seed), TEST[:_SAMPLES]
            calibration = calibrate(server.client, lab.measure(STANDARDS), method={"name": "pls"})
            error = np.array([analyte["rmsecv"] for analyte in calibration["analytes"]])
            for name, fault in _faults(lab.references[rows], seed).items():
                spectra = lab.measure(rows, known=lab.references[rows] + error * fault)
                found = validate(server.client, calibration, spectra)
                failed[name] += [not analyte["passed"] for analyte in found["analytes"]]
    for name, outcomes in failed.items():
        yield Row(
            f"validations on {_SAMPLES} samples that fail: {name}", f"{np.mean(outcomes):.0%}"
        )


def _faults(references: np.ndarray, seed: int) -> dict[str, np.ndarray | float]:
    """In units of the calibration's `rmsecv`."""
    return {
        "no fault": 0,
        "bias of one rmsecv": 1,
        "slope worth one rmsecv": (references - references.mean(axis=0)) / references.std(axis=0),
        "doubled scatter": np.random.default_rng([seed, 1]).normal(0, 3**0.5, references.shape),
    }
