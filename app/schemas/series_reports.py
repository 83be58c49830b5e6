"""What is reported about a series of one-way spectra."""

from typing import Literal

from pydantic import Field

from app.schemas.base import Schema
from app.schemas.multiway_reports import ResidualDiagnostics, TrilinearFigures
from app.schemas.spectra_set import AxisUnit


class RateConstant(Schema):
    name: str
    """`k1`, `k2`, ... in the scheme's order. A reversible step has two: forward, then back."""
    step: str
    value: float
    """Per `time_unit`."""
    standard_error: float | None
    """Null where the data do not determine the constant, and `value` is one of many."""


class SeriesFigures(TrilinearFigures):
    rank: int | None = None
    """One-way series: how many species the singular values show."""
    lack_of_fit_percent: float | None = None
    """The root of the residual sum of squares over that of the data."""
    scale: Literal["relative", "absolute", "mixed"] | None = None
    """Whether `profiles.scores` are concentrations; `profiles.species` says it of each."""
    ambiguity_percent: float | None = None
    """`mcr_als`: the largest of the species'. Null where it could not be measured."""
    time_unit: str | None = None
    rate_constants: list[RateConstant] | None = None
    alternatives: list[list[RateConstant]] | None = None
    """Other sets of rate constants that fit equally well."""


class Species(Schema):
    name: str
    scale: Literal["relative", "absolute"] = "relative"
    """With `absolute` its scores are concentrations, and its spectrum is per unit of those."""
    unit: str | None = None
    collapsed: bool = False
    """It has vanished, repeats another component, or holds only noise."""
    ambiguity_percent: float | None = None
    """The widest part of its bands, as a share of their height."""


class Bands(Schema):
    """The envelope of the solutions that fit alike. One list per component."""

    lower: list[list[float]]
    upper: list[list[float]]


class SeriesProfiles(Schema):
    """One list per component, with the samples in the order in which they were sent."""

    species: list[Species]
    sample_ids: list[str]
    groups: list[str | None]
    times: list[float | None]
    scores: list[list[float]]
    axis: list[float]
    axis_unit: AxisUnit
    spectra: list[list[float]]
    score_bands: Bands | None = None
    spectrum_bands: Bands | None = None


class Window(Schema):
    """Where a component is above the noise."""

    first_sample_id: str
    last_sample_id: str
    first_time: float | None
    last_time: float | None


class RunEvolution(Schema):
    """One list per singular value, with the run's samples in order of time."""

    group: str | None
    sample_ids: list[str]
    forward: list[list[float]]
    backward: list[list[float]]
    threshold: float
    """Singular values below it are noise."""
    windows: list[Window | None]
    """For each species that the run shows, if the first to appear is the first to go."""


class SpectrumMatch(Schema):
    sample_id: str
    species: str
    congruence: float


class ReferenceRecovery(Schema):
    """The references help to fit the profiles, so this is no independent validation."""

    sample_id: str
    species: str
    reference: float
    found: float
    percent: float | None


class KineticAlternative(Schema):
    spectra: list[list[float]]
    has_negative_spectra: bool
    """Beyond the noise, which rules it out."""


class SeriesDiagnostics(ResidualDiagnostics):
    singular_values: list[float]
    """The largest thirty."""
    above_noise: int
    """How many of them white noise cannot explain. Drift and uneven noise count too."""
    noise: float
    """The standard deviation that `rank` components leave in a value."""
    matches: list[SpectrumMatch]
    efa: list[RunEvolution] | None = None
    recoveries: list[ReferenceRecovery] = Field(default_factory=list)
    relaxation_rates: list[float] | None = None
    """The rates of the exponentials in the data. They hold even where the constants are open."""
    alternatives: list[KineticAlternative] | None = None
    """For each set under the report's `alternatives`."""
