"""The accuracy and honesty of U-PLS, N-PLS, BLLS and `auto` on EEMs, through HTTP."""

from collections.abc import Iterator

import numpy as np

from app.solvers.types import Array
from benchmarks.harness import Row
from benchmarks.service import serving
from tests.support import public_data
from tests.support import regression_trials as trials

_SEEDS = range(7000, 7040)


def run() -> Iterator[Row]:
    with serving() as server:
        if public_data.FOLDER.exists():
            yield from _constructed(server.client)
            yield from _auto(server.client)
        yield from _simulated(server.client)


def _simulated(client: object) -> Iterator[Row]:
    for name, method in trials.WITH_RBL.items():
        for collinear, case in enumerate(("plain", "collinear")):
            draws = [trials.paper_outcomes(client, seed, collinear, method) for seed in _SEEDS]
            yield _coverage(f"{name} with RBL, the SWANRF simulation, {case}", draws)
        draws = [trials.assay_outcomes(client, seed, method) for seed in _SEEDS]
        yield _coverage(f"{name} with RBL, random assays", draws)


def _coverage(workload: str, draws: list[Array]) -> Row:
    errors, kept, inside = np.concatenate(draws).T
    coverage = inside[kept > 0].mean()
    rmsep = np.nanmedian([np.sqrt(np.mean(each[:, 0] ** 2)) for each in draws])
    details = f"median RMSEP {rmsep:.4f}; {1 - kept.mean():.1%} of {len(errors)} rejected"
    return Row(
        f"Coverage: {workload}", f"{coverage:.1%}", "90-98 %", 0.9 <= coverage <= 0.98, details
    )


def _constructed(client: object) -> Iterator[Row]:
    for variant in trials.COMPARED:
        for name, (count, *pairs) in trials.dorrit_comparison(client, variant)[1].items():
            details = "{} components; Rc {:.4f}, RMSEC {:.3g}; Rcv {:.4f}, RMSECV {:.3g}; Rp {:.4f}"
            workload = f"RMSEP on Dorrit, {name}: {variant}"
            yield Row(workload, f"{pairs[-1]:.3g}", details=details.format(count, *pairs))


def _auto(client: object) -> Iterator[Row]:
    for split in trials.SPLITS:
        calibration, found = trials.measured_trial(client, split)
        errors, kept, inside = found.T
        details = (
            f"chose {calibration['method']['name']}, RMSECV "
            f"{calibration['analytes'][0]['rmsecv']:.3g}; {kept.sum():.0f} of {len(kept)} not "
            f"rejected, {inside[kept > 0].sum():.0f} of them inside their interval"
        )
        yield Row(
            f"RMSEP of auto on {split}", f"{np.sqrt(np.mean(errors**2)):.3g}", details=details
        )
