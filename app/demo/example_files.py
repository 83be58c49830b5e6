"""Simulated files for the manual's worked examples."""

import csv
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from app.solvers.reaction_simulation import OVERLAPPING_BANDS, reaction
from app.solvers.simulation import gaussian, nir_mixtures
from app.solvers.types import Array

_EXCITATION, _EMISSION = np.arange(250.0, 322, 3), np.arange(330.0, 462, 3)
# Excitation and emission maxima of the drug and its metabolite, and of two things in plasma.
_PEAKS = np.array([[292, 366], [304, 402], [279, 345], [270, 430]])
# What each solution holds of those four, and what the references table says of it.
_STANDARDS = {"solvent": ((0, 0, 0, 0), "blank")} | {
    f"std-{number}": ((drug, metabolite, 0, 0), "standard")
    for number, (drug, metabolite) in enumerate(
        [(10, 120), (30, 10), (60, 200), (90, 60), (120, 160), (160, 30), (200, 90)], start=1
    )
}
_RUN: dict[str, tuple[tuple[int, ...], list[object]]] = {
    "solvent": ((0, 0, 0, 0), ["blank"]),
    "blank-plasma": ((0, 0, 150, 40), ["qc_blank"]),
    "qc-low": ((25, 25, 140, 55), ["qc", 25, 25]),
    "qc-high": ((170, 170, 165, 30), ["qc", 170, 170]),
    "P-101": ((64, 38, 120, 70), ["sample"]),
    "P-101-spiked": ((114, 38, 120, 70), ["sample", "", "", "", "P-101", 50]),
    "P-102": ((82, 21, 15, 5), ["sample", "", "", 10]),
}


def write_examples(folder: Path) -> None:
    _write_flour(folder / "flour")
    _write_plasma(folder / "plasma")
    _write_reaction(folder / "reaction")


def _write_flour(folder: Path) -> None:
    flour = nir_mixtures(seed=3, samples=86, channels=200)
    known = (flour.concentrations[:, :2] * (0.5, 0.6) + (9.5, 8)).round(2)
    axis = flour.wavelength_nm.round(1)
    for name, rows in (("standards", range(60)), ("validation", range(60, 85))):
        table = ([f"flour-{row + 1}", *known[row], *flour.values[row].round(5)] for row in rows)
        _write(folder / f"{name}.csv", [["id", "moisture (%)", "protein (%)", *axis], *table])
    _write_spectrum(folder / "lot-17.csv", axis, flour.values[-1])


def _write_plasma(folder: Path) -> None:
    rng = np.random.default_rng(5)
    excitation = gaussian(_EXCITATION[:, None], _PEAKS[:, 0], 14)
    emission = gaussian(_EMISSION[:, None], _PEAKS[:, 1], 22)
    raman_nm = 1e7 / (1e7 / _EXCITATION[:, None] - 3400)
    for part, solutions in (("standards", _STANDARDS), ("run", _RUN)):
        for name, (amounts, _) in solutions.items():
            eem = excitation * amounts @ emission.T + 25 * gaussian(_EMISSION, raman_nm, 3)
            columns = rng.normal(eem, 0.4).round(2).T
            rows = ([nm, *column] for nm, column in zip(_EMISSION, columns, strict=True))
            _write(folder / part / f"{name}.csv", [["Em/Ex", *_EXCITATION], *rows])
    headings = ["id", "role", "drug (ng/mL)", "metabolite (ng/mL)"]
    standards = ([name, role, *amounts[:2]] for name, (amounts, role) in _STANDARDS.items())
    _write(folder / "standards.csv", [headings, *standards])
    headings += ["dilution", "spike of", "added drug (ng/mL)"]
    run = ([name, *facts, *[""] * 5][: len(headings)] for name, (_, facts) in _RUN.items())
    _write(folder / "run.csv", [headings, *run])


def _write_reaction(folder: Path) -> None:
    first = reaction(1, (0.8, 0.08))
    rows = (
        [f"t{number}", round(time, 4), *values.round(5)]
        for number, (time, values) in enumerate(zip(first.times, first.values, strict=True))
    )
    _write(folder / "first-batch.csv", [["id", "time (min)", *first.wavelength_nm], *rows])
    minutes = np.array([2.0, 10, 30])
    later = reaction(2, (0.7, 0.09), times=minutes)
    _, centre, width = OVERLAPPING_BANDS[3][0]
    later.values[-1] += 0.15 * gaussian(later.wavelength_nm, centre, width)  # a by-product
    for minute, values in zip(minutes, later.values, strict=True):
        _write_spectrum(folder / "live" / f"minute-{minute:02.0f}.csv", later.wavelength_nm, values)


def _write_spectrum(path: Path, axis: Array, values: Array) -> None:
    _write(path, [["Wavelength (nm)", "Absorbance"], *zip(axis, values.round(5), strict=True)])


def _write(path: Path, rows: Iterable[Iterable[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", newline="") as file:
        csv.writer(file).writerows(rows)
