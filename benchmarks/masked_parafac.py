"""Masked PARAFAC beside TensorLy, which is run until it reaches our residual or a time cap."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from tensorly import cp_to_tensor
from tensorly.decomposition import non_negative_parafac
from tensorly.decomposition import parafac as tensorly_parafac

from app.solvers.multiway.parafac import parafac
from benchmarks.harness import Row, speed_up, timed
from benchmarks.service import serving, timed_post
from tests.support import public_data
from tests.support.assays import HUMIC_EMISSION_NM, HUMIC_EXCITATION_NM, humic_like
from tests.support.payloads import eems

SAME_RESIDUAL = 1e-3
CAP_SECONDS = 30
_SEED = 77


def run() -> Iterator[Row]:
    if public_data.FOLDER.exists():
        values, _, excitation, emission = public_data.dorrit()
        values[:, emission < excitation[:, None] + 15] = np.nan
        yield _nonnegative("Dorrit, 4 components", values, 4)
    large = humic_like(_SEED, 200)[0]
    yield _nonnegative("200 x 43 x 151, 6 components", large, 6)
    yield _whole_job(large)


def _nonnegative(name: str, values: np.ndarray, components: int) -> Row:
    ours, fit = timed(partial(parafac, values, components, nonnegative=True, starts=1), repeats=3)
    # Multiplicative updates are TensorLy's only non-negative fit that takes a mask.
    chase, model = Chase(values, fit.residual_sum_of_squares), "random"
    while model == "random" or not chase.is_over(model):
        model = non_negative_parafac(
            chase.filled, components, 50, init=model, mask=chase.mask, tol=0, random_state=0
        )
    workload = f"Masked non-negative PARAFAC, {name}"
    return speed_up(workload, ours=ours, peer=chase.spent, target=50, details=chase.details)


def _whole_job(values: np.ndarray) -> Row:
    body = {
        "spectra": eems(HUMIC_EXCITATION_NM, HUMIC_EMISSION_NM, values),
        "method": {"name": "parafac", "components": 6, "nonnegative": True},
    }
    with serving() as server:
        ours = min(timed_post(server, "/v1/decompositions", body)[0] for _ in range(3))
    chase = Chase(values, parafac(values, 6).residual_sum_of_squares)
    tensorly_parafac(
        chase.filled,
        6,
        100_000,
        init="random",
        mask=chase.mask,
        linesearch=True,
        tol=1e-15,
        random_state=0,
        callback=chase.is_over,
    )
    workload = "The large case over HTTP, against one unconstrained start"
    return speed_up(workload, ours=ours, peer=chase.spent, target=10, details=chase.details)


class Chase:
    """The peer's time to reach a residual. Its model is checked now and then, off the clock."""

    def __init__(self, values: np.ndarray, residual: float) -> None:
        self.values, self.residual = values, residual
        self.filled, self.mask = np.nan_to_num(values), (~np.isnan(values)).astype(float)
        self.spent, self.excess, self._since = 0.0, np.inf, time.process_time()

    def is_over(self, model: object, _error: float | None = None) -> bool:
        self.spent += time.process_time() - self._since
        self.excess = np.nansum((self.values - cp_to_tensor(model)) ** 2) / self.residual - 1
        self._since = time.process_time()
        return bool(self.excess <= SAME_RESIDUAL or self.spent > CAP_SECONDS)

    @property
    def details(self) -> str:
        how = "reached our residual" if self.excess <= SAME_RESIDUAL else "was stopped at the cap"
        return f"TensorLy {how}, {self.excess:.2%} above it"
