"""How `pls` judges real spectra: sound ones that it doubts, intervals, and foreign ones."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row
from tests.analysis.first_order.calibrating import calibrate, covered, marked, predict
from tests.support import nir_trials, public_data

_ANALYTES = {"barley": 2, "beer": 1, "corn": 4, "diesel": 7, "gasoline": 1, "peach": 1, "soil": 3}
_REJECTIONS = "spectral_outlier", "score_outlier", "inverted_spectrum"
_WARNINGS = "high_residual", "high_leverage", "no_close_standard"
_DRAWS = 6


def run() -> Iterator[Row]:
    if not public_data.FOLDER.exists():
        return
    tasks = [nir_trials.task(name, at) for name, count in _ANALYTES.items() for at in range(count)]
    for title, size, draws in (
        ("a random two thirds", None, _DRAWS),
        ("20 at random", 20, _DRAWS),
        ("the first two thirds in file order", None, 0),
    ):
        shares = 100 * np.array([_shares(task, size, draws) for task in tasks])
        rejected, warned, hits, inverted = shares.mean(axis=0)
        details = (
            f"by property {shares[:, 2].min():.0f} to {shares[:, 2].max():.0f} %; rejected "
            f"{rejected:.1f} %, warned {warned:.1f} %; as reflectance, rejected {inverted:.1f} %"
        )
        yield Row(f"Intervals that cover, {title}", f"{hits:.1f} %", details=details)
    yield from _other_instrument()


def _shares(task: nir_trials.Task, size: int | None, draws: int) -> np.ndarray:
    count, shares = len(task.known), []
    orders = [np.random.default_rng(seed).permutation(count) for seed in range(draws)]
    for order in orders or [np.arange(count)]:
        standards, new = np.split(order, [size or 2 * count // 3])
        _, predictor = calibrate(task.values[standards], task.known[standards])
        found, inverted = (
            predict(predictor, x) for x in (task.values[new], 0.1 ** task.values[new])
        )
        rejected = marked(found, *_REJECTIONS)
        masks = (
            rejected,
            marked(found, *_WARNINGS) & ~rejected,
            covered(found, task.known[new])[~rejected],
            marked(inverted, *_REJECTIONS),
        )
        shares.append([mask.mean() for mask in masks])
    return np.mean(shares, axis=0)


def _other_instrument() -> Iterator[Row]:
    corn = public_data.load("nir_corn")
    for size in (53, 40, 30, 20):
        shares = []
        for seed in range(_DRAWS):
            standards, new = np.split(np.random.default_rng(seed).permutation(80), [size])
            _, predictor = calibrate(corn["X"][standards], corn["Y"][standards])
            found = (predict(predictor, corn["X_mp5"][new], at) for at in range(_ANALYTES["corn"]))
            shares += [marked(each, *_REJECTIONS).mean() for each in found]
        yield Row(f"Corn from mp5 rejected by an m5 model of {size}", f"{np.mean(shares):.0%}")
