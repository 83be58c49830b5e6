"""The simulated assays that the demo shows."""

from dataclasses import dataclass
from typing import Any

from app.solvers.simulation import PAPER_STANDARDS, nir_mixtures, swanrf_paper
from app.solvers.types import Array

_NIR_STANDARDS, _NIR_UNKNOWNS = 60, 3


@dataclass(frozen=True)
class Case:
    name: str
    description: str
    standards: dict[str, Any]
    unknowns: dict[str, Any]
    """They carry their true concentrations, which give the recoveries."""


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
    axes = {
        "kind": "spectrum",
        "axis": data.wavelength_nm.tolist(),
        "axis_unit": "nm",
        "signal": "absorbance",
    }
    return Case(
        "demo-nir",
        "Simulated NIR spectra of three analytes among five other constituents.",
        *_split(axes, data.values, data.concentrations, _NIR_STANDARDS, "%"),
    )


def _split(
    axes: dict[str, Any], values: Array, concentrations: Array, standards: int, unit: str
) -> tuple[dict[str, Any], dict[str, Any]]:
    analytes = ["A", "B", "C"]

    def spectra(prefix: str, rows: range) -> dict[str, Any]:
        samples = [
            {
                "id": f"{prefix}-{number}",
                "values": values[row].tolist(),
                "concentrations": dict(zip(analytes, concentrations[row].tolist(), strict=True)),
            }
            for number, row in enumerate(rows, start=1)
        ]
        return axes | {"units": dict.fromkeys(analytes, unit), "samples": samples}

    return spectra("std", range(standards)), spectra("unknown", range(standards, len(values)))
