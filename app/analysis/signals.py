"""Conversions between signals, where they are exact."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from app.errors import InvalidInput
from app.solvers.types import Array


@dataclass(frozen=True)
class _Signal:
    """A function of the fraction of light that is transmitted or reflected."""

    geometry: str
    to_fraction: Callable[[Array], Array]
    from_fraction: Callable[[Array], Array]


def _of_geometry(geometry: str, logarithm: str) -> dict[str, _Signal]:
    return {
        geometry: _Signal(geometry, lambda x: x, lambda f: f),
        f"{geometry}_percent": _Signal(geometry, lambda x: x / 100, lambda f: 100 * f),
        logarithm: _Signal(geometry, lambda x: 10.0**-x, lambda f: -np.log10(f)),
    }


# Absorbance is not taken for log(1/R): the word does not say that the light was reflected.
_SIGNALS = {
    **_of_geometry("transmittance", "absorbance"),
    **_of_geometry("reflectance", "log_inverse_reflectance"),
}


def canonical(signal: str) -> str:
    return "_".join(signal.casefold().split())


def _differ(received: str | None, wanted: str | None) -> tuple[str, str] | None:
    if received is None or wanted is None or canonical(received) == canonical(wanted):
        return None
    return canonical(received), canonical(wanted)


def check_signal(received: str | None, wanted: str | None) -> None:
    if pair := _differ(received, wanted):
        have, want = (_SIGNALS.get(name) for name in pair)
        if have is None or want is None or have.geometry != want.geometry:
            raise InvalidInput(
                "signal_mismatch",
                f"The calibration is for the signal '{wanted}', and these spectra are "
                f"'{received}', which does not convert to it exactly. Send '{wanted}'.",
            )


def convert_signal(values: Array, received: str | None, wanted: str | None) -> Array:
    """Values with no counterpart, such as the absorbance of no light, become missing."""
    if not (pair := _differ(received, wanted)):
        return values
    have, want = (_SIGNALS[name] for name in pair)
    with np.errstate(all="ignore"):
        converted = want.from_fraction(have.to_fraction(values))
    return np.where(np.isfinite(converted), converted, np.nan)
