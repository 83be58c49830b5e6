"""Cross-validation of PLS against ikpls."""

import contextlib
import io
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from ikpls.fast_cross_validation.numpy import PLS as FastCrossValidation
from ikpls.numpy import PLS

from app.solvers.regression.cross_validation import cross_validate
from app.solvers.regression.folds import count_of, deal_folds
from app.solvers.simulation import nir_mixtures
from app.solvers.types import Array, Indices
from benchmarks.harness import Row, speed_up, timed
from tests.support.ikpls_loops import CENTRE_ONLY

COMPONENTS = 15
AGREEMENT = 1e-6  # of the references' standard deviation

Peer = Callable[[Array, Array, Indices], Array]


def loop_over_fits(spectra: Array, response: Array, folds: Indices, algorithm: int) -> Array:
    predictions = np.empty((len(response), COMPONENTS))
    # Indexing makes a copy already, so the peer need not make another.
    model = PLS(algorithm=algorithm, copy=False, **CENTRE_ONLY)
    for fold in range(count_of(folds)):
        out = folds == fold
        model.fit(spectra[~out], response[~out], COMPONENTS)
        predictions[out] = model.predict(spectra[out])[:, :, 0].T
    return predictions


def built_in(spectra: Array, response: Array, folds: Indices, algorithm: int) -> Array:
    model = FastCrossValidation(algorithm=algorithm, **CENTRE_ONLY)
    with contextlib.redirect_stdout(io.StringIO()):
        by_fold = model.cross_validate(
            spectra, response, COMPONENTS, folds, lambda _, found: found, n_jobs=1, verbose=0
        )
    predictions = np.empty((len(response), COMPONENTS))
    for fold, found in by_fold.items():
        predictions[folds == fold] = found[:, :, 0].T
    return predictions


def compare(
    shape: tuple[int, int], count: int, target: float, peers: dict[str, Peer], repeats: int
) -> Iterator[Row]:
    simulated = nir_mixtures(0, *shape)
    problem = (
        simulated.values,
        simulated.concentrations[:, 0].copy(),
        deal_folds(np.arange(shape[0]), count),
    )
    ours, result = timed(partial(cross_validate, *problem, components=COMPONENTS), repeats=repeats)
    timings = {name: timed(partial(run, *problem), repeats=repeats) for name, run in peers.items()}
    fastest = min(timings, key=lambda name: timings[name][0])
    peer, expected = timings[fastest]
    scheme = "leave-one-out" if count == shape[0] else f"{count}-fold"
    workload = f"PLS {scheme}, {shape[0]} x {shape[1]}, {COMPONENTS} components"
    details = ", ".join(f"ikpls {name} {time * 1e3:.0f} ms" for name, (time, _) in timings.items())
    yield speed_up(workload, ours=ours, peer=peer, target=target, details=details)
    gap = float(np.abs(result.predictions - expected).max() / problem[1].std())
    yield Row("  largest difference / sd(y)", f"{gap:.0e}", f"<= {AGREEMENT:g}", gap <= AGREEMENT)


def run() -> Iterator[Row]:
    # Its second algorithm works on channels x channels, and suits tall data only.
    wide: dict[str, Peer] = {
        "loop": partial(loop_over_fits, algorithm=1),
        "cross-validation": partial(built_in, algorithm=1),
    }
    tall: dict[str, Peer] = {"cross-validation": partial(built_in, algorithm=2)}
    yield from compare((144, 4200), 144, 60, wide, repeats=5)
    yield from compare((144, 4200), 10, 8, wide, repeats=20)
    yield from compare((5000, 300), 5000, 2, tall, repeats=1)
    yield from compare((5000, 300), 10, 2, tall, repeats=5)
