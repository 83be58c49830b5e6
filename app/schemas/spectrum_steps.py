"""The preprocessing steps for one-way spectra. They run in the order given."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from app.schemas.base import Bounds, Schema, Seed

PolynomialOrder = Annotated[int, Field(strict=True, ge=0, le=6)]


class Snv(Schema):
    """Standard normal variate: each spectrum less its mean, over its standard deviation."""

    name: Literal["snv"] = "snv"


class Msc(Schema):
    """Multiplicative scatter correction, towards the mean of the standards."""

    name: Literal["msc"] = "msc"


class Emsc(Schema):
    """Extended multiplicative scatter correction, which also removes a polynomial baseline."""

    name: Literal["emsc"] = "emsc"
    order: PolynomialOrder = 2


class SavitzkyGolay(Schema):
    """Smooths or differentiates by local polynomials in the axis's own unit, even or not."""

    name: Literal["savitzky_golay"] = "savitzky_golay"
    window: Annotated[int, Field(strict=True, ge=3, le=501)] = 11
    """An odd number of points."""
    order: PolynomialOrder = 2
    derivative: Annotated[int, Field(strict=True, ge=0, le=4)] = 0

    @model_validator(mode="after")
    def _can_be_fitted(self) -> Self:
        if self.window % 2 == 0 or not self.derivative <= self.order < self.window:
            raise ValueError(
                "needs an odd `window` above `order`, and `order` at least `derivative`"
            )
        return self


class Baseline(Schema):
    """Subtracts each spectrum's lowest value, or the straight line through its two ends."""

    name: Literal["baseline"] = "baseline"
    shape: Literal["offset", "linear"] = "offset"


class Detrend(Schema):
    """Subtracts the polynomial that fits each spectrum best."""

    name: Literal["detrend"] = "detrend"
    order: PolynomialOrder = 2


class ToAbsorbance(Schema):
    """From reflectance or transmittance to log(1/R) or log(1/T). The values are fractions unless
    the set's `signal` ends in `_percent`."""

    name: Literal["to_absorbance"] = "to_absorbance"


class KubelkaMunk(Schema):
    """(1 - R)² / 2R. The values are a reflectance from 0 to 1, unless the set's `signal` or an
    earlier step makes them a percentage or an absorbance."""

    name: Literal["kubelka_munk"] = "kubelka_munk"


class Ranges(Schema):
    """Keeps some ranges of the axis, limits included. As the first step, it also lets unknowns
    cover only those."""

    name: Literal["ranges"] = "ranges"
    ranges: Annotated[tuple[Bounds, ...], Field(min_length=1, max_length=100)]


class Centre(Schema):
    """Subtracts the standards' mean. PLS does that by itself."""

    name: Literal["centre"] = "centre"


class Autoscale(Schema):
    """Centres, and divides each channel by its standard deviation in the standards."""

    name: Literal["autoscale"] = "autoscale"


class AddNoise(Schema):
    """Trains on noisy copies of the standards as well. Unknowns are left alone."""

    name: Literal["add_noise"] = "add_noise"
    level: Annotated[float, Field(strict=True, gt=0, le=1)] = 0.01
    """The noise's standard deviation, over that among the standards."""
    copies: Annotated[int, Field(strict=True, ge=1, le=10)] = 2
    seed: Seed = 0


SpectrumStep = (
    Snv
    | Msc
    | Emsc
    | SavitzkyGolay
    | Baseline
    | Detrend
    | ToAbsorbance
    | KubelkaMunk
    | Ranges
    | Centre
    | Autoscale
    | AddNoise
)
