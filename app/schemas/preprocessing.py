"""The preprocessing steps for EEMs, and scatter handling."""

from typing import Annotated, Literal

from pydantic import Field

from app.schemas.base import Bounds, Label, Number, PositiveNumber, Schema
from app.schemas.spectrum_steps import SpectrumStep


class ScatterBands(Schema):
    """Each band as [from, to] in nm of emission about its line: [-10, 15] masks from 10 nm below
    the line to 15 nm above it. A band left out is not masked."""

    rayleigh_1: Bounds | None = None
    raman_1: Bounds | None = None
    rayleigh_2: Bounds | None = None
    raman_2: Bounds | None = None


Scatter = Literal["auto", "none"] | ScatterBands


class Correction(Schema):
    """A step that needs no model. Corrections run in a fixed order, before all other steps."""

    name: str


class Saturation(Correction):
    """Treats cells at or above a level as missing. A flat top is found without this step."""

    name: Literal["saturation"] = "saturation"
    level: Number


class Crop(Correction):
    """Keeps a part of an EEM. Limits are inclusive."""

    name: Literal["crop"] = "crop"
    excitation_nm: Bounds | None = None
    emission_nm: Bounds | None = None


class InnerFilter(Correction):
    """Corrects a cell viewed at right angles for the light that the sample absorbs. Every sample
    needs its `absorbance`."""

    name: Literal["inner_filter"] = "inner_filter"
    path_length_cm: PositiveNumber = 1.0
    """Of the fluorescence cell."""


class RamanUnits(Correction):
    """Divides by the area of water's Raman band, from each request's own `raman_scan` or its
    solvent blanks."""

    name: Literal["raman_units"] = "raman_units"


class InterpolateScatter(Correction):
    """Fills the scatter bands along each emission scan, in place of leaving them out."""

    name: Literal["interpolate_scatter"] = "interpolate_scatter"


class Peak(Schema):
    excitation_nm: PositiveNumber
    emission_nm: PositiveNumber


class ConstructedEem(Schema):
    """Cuts the excitation and emission spectra through each analyte's peak, and joins them."""

    name: Literal["constructed_eem"] = "constructed_eem"
    peaks: dict[Label, Peak] | None = None
    """By analyte. Those left out are found in the standards."""


AnyCorrection = Saturation | Crop | InnerFilter | RamanUnits | InterpolateScatter
Step = Annotated[AnyCorrection | ConstructedEem | SpectrumStep, Field(discriminator="name")]
