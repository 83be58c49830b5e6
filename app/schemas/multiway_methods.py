"""The options of the multilinear methods."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool

from app.schemas.base import Label, Schema, Seed
from app.schemas.spectra_set import Kind

KINDS: tuple[Kind, ...] = ("eem", "array")
MOST_TRILINEAR_COMPONENTS = 20

TrilinearCount = Annotated[int, Field(strict=True, ge=1, le=MOST_TRILINEAR_COMPONENTS)]
InterferentCount = Annotated[int, Field(strict=True, ge=0, le=MOST_TRILINEAR_COMPONENTS)]
IterationCount = Annotated[int, Field(strict=True, ge=1, le=100_000)]
Tolerance = Annotated[float, Field(strict=True, gt=0, lt=1)]
Smoothness = Annotated[float, Field(strict=True, ge=0, le=1e6)]


class Trilinear(Schema):
    name: str
    components: TrilinearCount | None = None
    """Chosen from the data when absent. In a calibration, the components in the standards."""
    scan_up_to: TrilinearCount | None = None
    """Also fits every count from one to this, and reports each under `diagnostics.scan`."""


class IterativeTrilinear(Trilinear):
    starts: Annotated[int, Field(strict=True, ge=1, le=100)] = 4
    """The first start is direct and the others are random. The best fit is kept."""
    seed: Seed = 0
    max_iterations: IterationCount = 3000
    tolerance: Tolerance = 1e-6
    """The relative change of the residual sum of squares at which a fit stops."""


class TruncatedTrilinear(IterativeTrilinear):
    truncation: Annotated[float, Field(strict=True, ge=0, lt=1)] = 1e-7
    """Pseudo-inverses drop singular values below this fraction of the largest."""


class Parafac(IterativeTrilinear):
    """Least-squares multilinear decomposition, on any number of ways."""

    name: Literal["parafac"] = "parafac"
    nonnegative: StrictBool = False
    """Keeps the profiles and scores at or above zero. An unknown's estimate keeps its sign."""
    unimodal: list[Label] = Field(default_factory=list)
    """The axes along which every profile has one peak, and is nowhere below zero."""
    smoothness: dict[Label, Literal["auto"] | Smoothness] = Field(default_factory=dict)
    """By axis: the weight of a penalty on the profiles' curvature, or `auto` to choose it."""
    max_iterations: IterationCount = 300


class Swanrf(TruncatedTrilinear):
    """Self-weighted alternating normalised residue fitting."""

    name: Literal["swanrf"] = "swanrf"


class Atld(TruncatedTrilinear):
    """Alternating trilinear decomposition."""

    name: Literal["atld"] = "atld"


class Dtld(Trilinear):
    """Direct trilinear decomposition, without iteration."""

    name: Literal["dtld"] = "dtld"


class SecondOrder(Schema):
    interferents: InterferentCount | None = None
    """Further components in the unknowns. Chosen at each prediction when absent."""


class ParafacCalibration(SecondOrder, Parafac):
    """Second-order calibration on a least-squares multilinear decomposition."""


class SwanrfCalibration(SecondOrder, Swanrf):
    """Second-order calibration by self-weighted alternating normalised residue fitting."""


class AtldCalibration(SecondOrder, Atld):
    """Second-order calibration by alternating trilinear decomposition."""


class DtldCalibration(SecondOrder, Dtld):
    """Second-order calibration by direct trilinear decomposition."""


class Tucker(Schema):
    """Orthogonal profiles for each way, joined by a core in which they all interact."""

    name: Literal["tucker"] = "tucker"
    model: Literal["tucker3", "tucker2"] = "tucker3"
    """`tucker3` reduces every way, however many. `tucker2` leaves one as it is."""
    unreduced: Label | None = None
    """Which way `tucker2` leaves: an axis, or `samples`, which is the default."""
    components: TrilinearCount | None = None
    """The size of every reduced way that `sizes` does not name, as far as it has the points."""
    sizes: dict[Label, TrilinearCount] = Field(default_factory=dict)
    """How many profiles a way gets, by the name of its axis or `samples`. A way that neither
    option covers has its size chosen from the data."""
    max_iterations: IterationCount = 500
    tolerance: Tolerance = 1e-6
    """The relative change of the residual sum of squares at which the fit stops."""


TrilinearCalibration = ParafacCalibration | SwanrfCalibration | AtldCalibration | DtldCalibration
MultiwayDecomposition = Parafac | Swanrf | Atld | Dtld | Tucker
