"""Corn from instrument m5 to mp5 and mp6, on several draws of 20 transfer samples."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row
from benchmarks.service import serving
from tests.support import public_data
from tests.support.transfer_trials import INSTRUMENTS, Corn, Score

_DRAWS = 4
_THIRD = {"mp5": "mp6", "mp6": "mp5"}


def run() -> Iterator[Row]:
    if not public_data.FOLDER.exists():
        return
    with serving() as server:
        corn = Corn(server.client)
        for method in ("pls", "auto"):
            source = corn.calibrated("m5", method)
            yield from _untransferred(corn, source, method)
            native = {new: corn.score(corn.calibrated(new, method), new) for new in _THIRD}
            for way in ("pds", "slope_bias", "auto"):
                yield _row(corn, source, native, f"corn, {method} transferred by {way}", way)


def _untransferred(corn: Corn, source: dict, method: str) -> Iterator[Row]:
    for instrument in INSTRUMENTS:
        share = corn.score(source, instrument).rejected
        target, met = ("<= 5%", share <= 0.05) if instrument == "m5" else (">= 95%", share >= 0.95)
        yield Row(
            f"corn, {method} on m5: {instrument} results rejected", f"{share:.0%}", target, met
        )


def _row(corn: Corn, source: dict, native: dict[str, Score], name: str, way: str) -> Row:
    ratios, claims, shares = [], [], []
    for new, third in _THIRD.items():
        for seed in range(_DRAWS):
            version = corn.transferred(source, new, way, seed)
            own, *foreign = (corn.score(version, each) for each in (new, "m5", third))
            ratios.append(own.rmsep / native[new].rmsep)
            claims.append([analyte["rmsecv"] for analyte in version["analytes"]] / own.rmsep)
            shares.append([own.covered, own.rejected, *(each.rejected for each in foreign)])
    covered, rejected, old, other = 100 * np.mean(shares, axis=0)
    details = (
        f"mean {np.mean(ratios):.2f}x; rmsecv / RMSEP {np.median(claims):.2f}; covered "
        f"{covered:.1f} %; rejected: own {rejected:.1f} %, m5 {old:.0f} %, third {other:.0f} %"
    )
    worst = np.max(ratios)
    return Row(f"{name}, worst RMSEP / native", f"{worst:.2f}x", "<= 1.5x", worst <= 1.5, details)
