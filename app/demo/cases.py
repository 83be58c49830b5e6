"""The simulated assays that the demo shows."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from app.client import Spectra, eems, one_way
from app.solvers.reaction_simulation import reaction
from app.solvers.simulation import PAPER_STANDARDS, nir_mixtures, swanrf_paper
from app.solvers.types import Array

_ANALYTES = ["A", "B", "C"]
_NIR_STANDARDS, _NIR_UNKNOWNS = 60, 3
_MINUTES_SAMPLED = np.array([1.0, 3.0, 8.0])
_SLOWER_RATES = (0.5, 0.06)


@dataclass(frozen=True)
class Case:
    name: str
    description: str
    standards: Spectra
    unknowns: Spectra
    """They carry their true concentrations, which give the recoveries."""
    options: dict[str, Any] = field(default_factory=dict)


def eem_case() -> Case:
    data = swanrf_paper(seed=0)
    make = partial(eems, excitation_nm=data.excitation_nm, emission_nm=data.emission_nm)
    return Case(
        "demo-eem",
        "Simulated EEMs, as in the SWANRF paper. The unknowns hold a fourth, uncalibrated species.",
        *_split(make, data.values, data.concentrations[:, :3], PAPER_STANDARDS, "µg/mL"),
    )


def nir_case() -> Case:
    data = nir_mixtures(seed=0, samples=_NIR_STANDARDS + _NIR_UNKNOWNS)
    make = _absorbance(data.wavelength_nm)
    return Case(
        "demo-nir",
        "Simulated NIR spectra of three analytes among five other constituents.",
        *_split(make, data.values, data.concentrations, _NIR_STANDARDS, "%"),
    )


def reaction_case() -> Case:
    first, later = reaction(seed=0), reaction(1, _SLOWER_RATES, times=_MINUTES_SAMPLED)
    make = partial(_absorbance(first.wavelength_nm), time_unit="min")
    return Case(
        "demo-reaction",
        "Simulated spectra of the reaction A → B → C, resolved without references. The unknowns "
        "are from a slower batch.",
        _named(partial(make, time=first.times), "scan", first.values, None, "mol/L"),
        _named(
            partial(make, time=later.times), "batch-2", later.values, later.concentrations, "mol/L"
        ),
        {"method": {"name": "mcr_als", "kinetics": {"scheme": "A->B->C", "initial": {"A": 1.0}}}},
    )


def _absorbance(wavelength_nm: Array) -> partial[Spectra]:
    return partial(one_way, axis=wavelength_nm, axis_unit="nm", signal="absorbance")


def _split(
    make: partial[Spectra], values: Array, known: Array, standards: int, unit: str
) -> tuple[Spectra, Spectra]:
    return (
        _named(make, "std", values[:standards], known[:standards], unit),
        _named(make, "unknown", values[standards:], known[standards:], unit),
    )


def _named(
    make: partial[Spectra], prefix: str, values: Array, known: Array | None, unit: str
) -> Spectra:
    return make(
        values,
        ids=[f"{prefix}-{row + 1}" for row in range(len(values))],
        concentrations={} if known is None else dict(zip(_ANALYTES, known.T.round(4), strict=True)),
        units=dict.fromkeys(_ANALYTES, unit),
    )
