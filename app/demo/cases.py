"""The simulated assays that the demo shows."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from app.solvers.reaction_simulation import reaction
from app.solvers.simulation import PAPER_STANDARDS, nir_mixtures, swanrf_paper
from app.solvers.types import Array

_ANALYTES = ["A", "B", "C"]
_NIR_STANDARDS, _NIR_UNKNOWNS = 60, 3
_MINUTES_SAMPLED = [1.0, 3.0, 8.0]
_SLOWER_RATES = (0.5, 0.06)


@dataclass(frozen=True)
class Case:
    name: str
    description: str
    standards: dict[str, Any]
    unknowns: dict[str, Any]
    """They carry their true concentrations, which give the recoveries."""
    options: dict[str, Any] = field(default_factory=dict)


def eem_case() -> Case:
    data = swanrf_paper(seed=0)
    axes = {
        "kind": "eem",
        "excitation_nm": data.excitation_nm.tolist(),
        "emission_nm": data.emission_nm.tolist(),
    }
    return Case(
        "demo-eem",
        "Simulated EEMs, as in the SWANRF paper. The unknowns hold a fourth, uncalibrated species.",
        *_split(axes, data.values, data.concentrations[:, :3], PAPER_STANDARDS, "µg/mL"),
    )


def nir_case() -> Case:
    data = nir_mixtures(seed=0, samples=_NIR_STANDARDS + _NIR_UNKNOWNS)
    axes = _absorbance(data.wavelength_nm)
    return Case(
        "demo-nir",
        "Simulated NIR spectra of three analytes among five other constituents.",
        *_split(axes, data.values, data.concentrations, _NIR_STANDARDS, "%"),
    )


def reaction_case() -> Case:
    first, later = reaction(seed=0), reaction(1, _SLOWER_RATES, times=np.array(_MINUTES_SAMPLED))
    axes = _absorbance(first.wavelength_nm) | {"time_unit": "min"}
    return Case(
        "demo-reaction",
        "Simulated spectra of the reaction A → B → C, resolved without references. The unknowns "
        "are from a slower batch.",
        _spectra(axes, "scan", first.values, "mol/L", time=first.times.tolist()),
        _spectra(
            axes,
            "batch-2",
            later.values,
            "mol/L",
            time=_MINUTES_SAMPLED,
            concentrations=_named(later.concentrations),
        ),
        {"method": {"name": "mcr_als", "kinetics": {"scheme": "A->B->C", "initial": {"A": 1.0}}}},
    )


def _absorbance(wavelength_nm: Array) -> dict[str, Any]:
    axis = wavelength_nm.tolist()
    return {"kind": "spectrum", "axis": axis, "axis_unit": "nm", "signal": "absorbance"}


def _split(
    axes: dict[str, Any], values: Array, concentrations: Array, standards: int, unit: str
) -> tuple[dict[str, Any], dict[str, Any]]:
    known = _named(concentrations)
    return (
        _spectra(axes, "std", values[:standards], unit, concentrations=known[:standards]),
        _spectra(axes, "unknown", values[standards:], unit, concentrations=known[standards:]),
    )


def _named(concentrations: Array) -> list[dict[str, float]]:
    return [dict(zip(_ANALYTES, row, strict=True)) for row in concentrations.round(4).tolist()]


def _spectra(
    axes: dict[str, Any], prefix: str, values: Array, unit: str, **fields: list[Any]
) -> dict[str, Any]:
    """Each field has an entry for each sample."""
    samples = [
        {"id": f"{prefix}-{row + 1}", "values": spectrum}
        | {name: entries[row] for name, entries in fields.items()}
        for row, spectrum in enumerate(values.tolist())
    ]
    return axes | {"units": dict.fromkeys(_ANALYTES, unit), "samples": samples}
