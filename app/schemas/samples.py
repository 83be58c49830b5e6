"""What is known about a sample besides its spectrum."""

import re
from datetime import datetime
from itertools import chain
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BeforeValidator,
    Field,
    JsonValue,
    model_validator,
)
from pydantic_core import to_json

from app.schemas.base import Label, Number, PositiveNumber, Schema, in_utc

Role = Literal["sample", "solvent_blank", "background", "qc", "qc_blank"]

MOST_ANALYTES = 200
_MOST_METADATA_BYTES = 2**16
_DEEPEST_METADATA = 16


def _refuse_number(value: object) -> object:
    """A bare number would be read as seconds since 1970, whatever it counted."""
    if re.fullmatch(r"[-+.\d]+", str(value)):
        raise ValueError("should be a time with its zone, such as 2026-03-01T09:30:00Z")
    return value


def _in_range(moment: datetime) -> datetime:
    """It keeps its offset, but must have a time in UTC too."""
    in_utc(moment)
    return moment


def _modest(metadata: dict[str, JsonValue]) -> dict[str, JsonValue]:
    """It is copied into every result of its sample."""
    if len(to_json(metadata)) > _MOST_METADATA_BYTES:
        raise ValueError(f"is over the limit of {_MOST_METADATA_BYTES} bytes")
    level: list[Any] = [metadata]
    for _ in range(_DEEPEST_METADATA):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for each in chain.from_iterable(inner) if isinstance(each, dict | list)]
    if level:
        raise ValueError(f"is nested deeper than the limit of {_DEEPEST_METADATA} levels")
    return metadata


class Spike(Schema):
    """Says that this sample is another one with known amounts added."""

    of: Label
    """The unspiked sample: in this request or, failing that, the latest result for that id."""
    added: dict[Label, PositiveNumber] = Field(min_length=1)
    """The concentration added, by analyte, in the spiked sample before any dilution."""
    sample_fraction: Annotated[float, Field(strict=True, gt=0, le=1)] = 1.0
    """The volume of sample over the volume of sample and spike together."""


class Scan(Schema):
    wavelength_nm: list[PositiveNumber] = Field(min_length=2)
    values: list[Number]

    @model_validator(mode="after")
    def _one_value_per_wavelength(self) -> Self:
        if len(self.values) != len(self.wavelength_nm):
            raise ValueError(
                f"has {len(self.values)} values for {len(self.wavelength_nm)} wavelengths"
            )
        if len(set(self.wavelength_nm)) < len(self.values):
            raise ValueError("has a wavelength more than once")
        return self

    def ascending(self) -> tuple[list[float], list[float]]:
        pairs = sorted(zip(self.wavelength_nm, self.values, strict=True))
        return [nm for nm, _ in pairs], [value for _, value in pairs]


class Absorbance(Scan):
    """The decadic absorbance of the solution as measured, against its solvent."""

    path_length_cm: PositiveNumber = 1.0
    """Of the cell in which the absorbance was measured."""


class RamanScan(Scan):
    """An emission scan of pure water, with the settings used for the samples."""

    excitation_nm: PositiveNumber = 350.0


class SampleInfo(Schema):
    id: Label
    """Unique within its set."""
    concentrations: dict[Label, Number | None] = Field(default_factory=dict)
    """Known values in the undiluted sample: references in a calibration, nominal values in a
    prediction, where they never influence the estimate. Left out or null is unknown, not zero."""
    spike: Spike | None = None
    dilution: PositiveNumber = 1.0
    """How many times the sample was diluted before it was measured."""
    group: Label | None = None
    """Replicates or a batch, kept together in validation."""
    time: Number | None = None
    """For a reaction series, in the set's `time_unit`."""
    role: Role = "sample"
    """A `solvent_blank` is subtracted and a `background` joins the decomposition; neither is
    quantified."""
    absorbance: Absorbance | None = None
    instrument: Label | None = None
    measured_at: (
        Annotated[AwareDatetime, BeforeValidator(_refuse_number), AfterValidator(_in_range)] | None
    ) = None
    metadata: Annotated[dict[str, JsonValue], AfterValidator(_modest)] | None = None
    """The caller's own fields, returned untouched."""

    @property
    def is_quantified(self) -> bool:
        return self.role not in ("solvent_blank", "background")
