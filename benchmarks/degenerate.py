"""Every degenerate case on every method, variant and step, with one analyte and with two."""

import time
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.harness import Row
from tests.support import degenerate_trials as trials
from tests.support.degenerate import EACH_SCALE, EVERY_CASE, EXTREME_SCALES
from tests.support.small_assays import Setup, setups


def run() -> Iterator[Row]:
    """A trial that finds a fault raises, and so gives no row."""
    for use, trial in (("calibration", _calibration), ("decomposition", _decomposition)):
        for setup in setups(use):
            start = time.process_time()
            for analytes in (1, 2):
                trial(replace(setup, analytes=analytes))
            details = f"{time.process_time() - start:.1f} s"
            yield Row(f"{use}, {setup.label}", "no fault", "no fault", True, details)


def _calibration(setup: Setup) -> None:
    trials.spoilt_standards(setup, EVERY_CASE)
    trials.odd_unknowns(setup)
    trials.other_units(setup, EACH_SCALE)
    trials.other_units(setup, EXTREME_SCALES, may_refuse=True)
    trials.spoilt_validations(setup, EVERY_CASE)
    if setup.label.endswith("pls-spectrum"):
        for method in ("auto", "bias", "slope_bias", "pds"):
            trials.spoilt_transfers(setup, method, EVERY_CASE)


def _decomposition(setup: Setup) -> None:
    trials.spoilt_decompositions(setup, EVERY_CASE)
    trials.decompositions_in_other_units(setup, EACH_SCALE)
    trials.decompositions_in_other_units(setup, EXTREME_SCALES, may_refuse=True)
