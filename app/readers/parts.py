"""What a reader returns: spectra on one grid, as the file has them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.errors import InvalidInput
from app.readers.limits import refuse_too_many_samples
from app.schemas.spectra_set import Kind

Array = NDArray[np.float64]
Facts = dict[str, Any]


@dataclass(frozen=True)
class Scale:
    """An axis in the file's order. A unit of None is unstated, and `index` is channel numbers."""

    name: str
    points: Array
    unit: str | None


@dataclass
class Part:
    kind: Kind
    scales: list[Scale]
    values: Array
    """Of shape (samples, *scales)."""
    names: list[str] = field(default_factory=list)
    """What the file calls each sample, or empty."""
    facts: list[Facts] = field(default_factory=list)
    """Fields of `SampleInfo`, for each sample."""
    about: Facts = field(default_factory=dict)
    """Fields of `SetDescription`."""
    names_are_ids: bool = False
    """Even a lone sample keeps its name, where it would otherwise be called after its file."""
    layout: str = ""
    """Of a plain table."""

    def __post_init__(self) -> None:
        refuse_too_many_samples(len(self.values))
        self.names = self.names or [""] * len(self.values)
        self.facts = self.facts or [{} for _ in self.values]


def one_way(
    points: Array, unit: str | None, values: NDArray[Any], signal: str | None = None, **more: Any
) -> Part:
    part = Part("spectrum", [Scale("axis", points, unit)], np.atleast_2d(values), **more)
    agree(part.about, {"signal": signal})
    return part


def eem(excitation: Array, emission: Array, values: Array, **more: Any) -> Part:
    scales = [Scale("excitation", excitation, "nm"), Scale("emission", emission, "nm")]
    return Part("eem", scales, values if values.ndim == 3 else values[np.newaxis], **more)


def channels(count: int) -> Array:
    return np.arange(1.0, count + 1)


def agree(about: Facts, more: Facts) -> None:
    """Adds what another column or file says of the whole set, unless it contradicts."""
    for name, value in more.items():
        if isinstance(value, dict) and name == "units":
            for analyte, unit in value.items():
                _set_once(about.setdefault(name, {}), analyte, unit, f"The unit of '{analyte}'")
        elif value is not None:
            _set_once(about, name, value, f"`{name}`")


def _set_once(known: Facts, name: str, value: object, subject: str) -> None:
    if known.setdefault(name, value) != value:
        raise InvalidInput(
            "mixed_files",
            f"{subject} is given both as '{known[name]}' and as '{value}'. One set has only one: "
            "make them agree, or send the spectra apart.",
        )
