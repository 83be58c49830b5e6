"""What is reported about a multilinear model."""

from app.schemas.base import Schema


class Profiles(Schema):
    """One list per component. Spectral profiles have unit length; scores carry the size."""

    sample_ids: list[str]
    scores: list[list[float]]
    excitation_nm: list[float]
    excitation: list[list[float]]
    emission_nm: list[float]
    emission: list[list[float]]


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


class TrilinearDiagnostics(Schema):
    starts: int
    agreeing_starts: int
    """How many starts reached the best fit."""
    degeneracy: float
    """The lowest triple congruence of two components. Below -0.85 they cancel each other."""
    split_half_congruence: float | None
    """The worst agreement between profiles from two halves of the samples, which should be 0.95
    or more. Null where there are too few samples to split."""
    samples: list[SampleDiagnostics]
    scan: list[TrilinearFigures]
    """Each count that was tried."""


MultiwayProfiles = Profiles
MultiwayDiagnostics = TrilinearDiagnostics
