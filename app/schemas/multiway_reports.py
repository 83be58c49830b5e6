"""What is reported about a multilinear model."""

from typing import Any

from app.schemas.base import Schema
from app.schemas.spectra_set import Axis


class AxisProfiles(Axis):
    profiles: list[list[float]]


class Profiles(Schema):
    """One list per component. Spectral profiles have unit length; scores carry the size."""

    sample_ids: list[str]
    scores: list[list[float]]
    excitation_nm: list[float] | None = None
    excitation: list[list[float]] | None = None
    emission_nm: list[float] | None = None
    emission: list[list[float]] | None = None
    axes: list[AxisProfiles] | None = None
    """For an array, in place of `excitation` and `emission`."""
    core: list[Any] | None = None
    """Tucker: nested by the samples' components and then by each axis's. It carries the size, and
    the scores have unit length too. An unreduced way has no profiles, and all its points here."""


class TrilinearFigures(Schema):
    components: int | None = None
    converged: bool | None = None
    iterations: int | None = None
    residual_sum_of_squares: float | None = None
    """Over observed cells."""
    explained_variance_percent: float | None = None
    """Over observed cells, uncentred."""
    core_consistency: float | None = None
    """100 for trilinear data; far lower with too many components."""


class SampleDiagnostics(Schema):
    sample_id: str
    leverage: float
    """How much this sample alone decides the model, from 0 to 1."""
    residual_sum_of_squares: float
    outlier: bool
    """The model describes it far worse than the other samples."""


class AxisResiduals(Axis):
    root_mean_square: list[float | None]
    """Over the observed cells at each point, in all samples; null where there are none."""


class ResidualDiagnostics(Schema):
    samples: list[SampleDiagnostics]
    residuals: list[AxisResiduals]
    """Along each axis. They are flat, or follow the noise, where the model holds."""


class TrilinearDiagnostics(ResidualDiagnostics):
    starts: int
    agreeing_starts: int
    """How many starts reached the best fit."""
    degeneracy: float
    """The lowest product of two components' congruences. Below -0.85 they cancel each other."""
    split_half_congruence: float | None
    """The worst agreement between profiles from two halves of the samples, which should be 0.95
    or more. Null where there are too few samples to split."""
    scan: list[TrilinearFigures]
    """Each count that was tried."""


MultiwayProfiles = Profiles
MultiwayDiagnostics = TrilinearDiagnostics | ResidualDiagnostics
