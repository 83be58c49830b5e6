"""The options of each preprocessing step, and of scatter handling."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from app.schemas.base import Number, Schema


def _ascending(bounds: tuple[float, float]) -> tuple[float, float]:
    return min(bounds), max(bounds)


Bounds = Annotated[tuple[Number, Number], AfterValidator(_ascending)]


class ScatterBands(Schema):
    """Each band as [from, to] in nm of emission about its line: [-10, 15] masks from 10 nm below
    the line to 15 nm above it. A band left out is not masked."""

    rayleigh_1: Bounds | None = None
    raman_1: Bounds | None = None
    rayleigh_2: Bounds | None = None
    raman_2: Bounds | None = None


Scatter = Literal["auto", "none"] | ScatterBands


class Crop(Schema):
    """Keeps a part of an EEM. Limits are inclusive."""

    name: Literal["crop"] = "crop"
    excitation_nm: Bounds | None = None
    emission_nm: Bounds | None = None


Step = Annotated[Crop, Field(discriminator="name")]
