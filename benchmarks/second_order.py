"""The accuracy and honesty of second-order calibration, through HTTP with default options."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.harness import Row
from benchmarks.service import serving
from tests.support import public_data, trials, upsets

_SEEDS = range(5000, 5200)
_PEAKS_NM = [
    (excitation, excitation + shift) for excitation in range(255, 346, 15) for shift in (70, 130)
]


def run() -> Iterator[Row]:
    with serving() as server:
        yield from _paper(server.client)
        yield from _simulated(server.client)
        yield from _upset(server.client)
        if public_data.FOLDER.exists():
            yield from _amino(server.client)
            yield from _dorrit(server.client)
            yield from _natural_matrix(server.client)


def _paper(client: object) -> Iterator[Row]:
    for collinear, name, target in ((False, "plain", 0.0055), (True, "collinear", 0.010)):
        errors = np.array([trials.paper_trial(client, seed, collinear)[0] for seed in _SEEDS])
        median = np.median(np.sqrt((errors**2).mean(axis=1)))
        workload = f"Median RMSEP in {len(_SEEDS)} draws of the paper's simulation, {name}"
        yield Row(workload, f"{median:.4f}", f"<= {target}", median <= target)


def _simulated(client: object) -> Iterator[Row]:
    found = trials.simulated_figures(client, _SEEDS)
    coverage, width, alarms = found["coverage"], found["median_width"], found["blanks_detected"]
    counts = f"{found['results']} results of {len(_SEEDS)} assays, {found['rejected']:.1%} rejected"
    yield Row(
        "Coverage of 95 % intervals", f"{coverage:.1%}", "90-98 %", 0.9 <= coverage <= 0.98, counts
    )
    details = f"median; {found['within_twice']:.1%} are within twice"
    yield Row(
        "Their width over the Cramér-Rao bound", f"{width:.2f}x", "<= 2x", width <= 2, details
    )
    yield Row(
        "Blanks called detected", f"{alarms:.1%}", "<= 5 %", alarms <= 0.05, f"of {found['blanks']}"
    )


def _upset(client: object) -> Iterator[Row]:
    for upset, together in product(upsets.UPSETS, (True, False)):
        verdicts, errors, widths = upsets.upset_outcomes(
            client, upset, _SEEDS[:24], together=together
        )
        kept, wrong = verdicts != "rejected", (verdicts == "ok") & (errors > 2 * widths)
        covered, sent = np.mean((errors <= widths)[kept]), "in fours" if together else "alone"
        details = f"{1 - kept.mean():.0%} rejected; {covered:.0%} of the rest covered"
        workload = f"Ok, and two half-widths off: {upset}, {sent}"
        yield Row(workload, f"{wrong.mean():.1%}", details=details)


def _amino(client: object) -> Iterator[Row]:
    found = [r["recovery"]["percent"] for at in range(3) for r in trials.amino_trial(client, at)[1]]
    met = min(found) >= 85 and max(found) <= 118
    span, each = f"{min(found):.0f}-{max(found):.0f} %", ", ".join(f"{r:.1f}" for r in found)
    yield Row("Amino acids, one standard, mixtures alone: recoveries", span, "85-118 %", met, each)


def _natural_matrix(client: object) -> Iterator[Row]:
    for backgrounds in (0, 8):
        found = [trials.matrix_trial(client, peak, backgrounds)[1:] for peak in _PEAKS_NM]
        kept, covered = np.concatenate(found, axis=1)
        workload = f"Coverage of additions to sugar, sent alone, {backgrounds} backgrounds"
        yield Row(
            workload, f"{covered[kept].mean():.0%}", details=f"{kept.sum()} of {len(kept)} kept"
        )


def _dorrit(client: object) -> Iterator[Row]:
    for name in trials.DORRIT_ANALYTES:
        errors, reported, covered = trials.dorrit_trial(client, name, together=True)
        median, details = (
            np.median(errors),
            f"of 15, {reported.sum()} reported and {covered.sum()} covered",
        )
        met = median <= 0.15 and reported.mean() >= 0.8
        yield Row(
            f"Dorrit in one request, {name}: median error", f"{median:.1%}", "<= 15 %", met, details
        )
    errors, reported, covered = trials.dorrit_alone(client)
    good, bad = (reported & (errors <= 0.25)).sum(), (reported & (errors > 0.25) & ~covered).sum()
    details = f"of 45, {reported.sum()} reported, and {(reported & covered).sum()} of those covered"
    yield Row(
        "Dorrit one at a time: reported and within 25 %", str(good), ">= 24", good >= 24, details
    )
    yield Row("Dorrit one at a time: further off, and not covered", str(bad), "<= 2", bad <= 2)
