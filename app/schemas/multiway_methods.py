"""The options of the multilinear methods."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool

from app.schemas.base import Schema, Seed
from app.schemas.spectra_set import Kind

KINDS: tuple[Kind, ...] = ("eem",)
MOST_TRILINEAR_COMPONENTS = 20

TrilinearCount = Annotated[int, Field(strict=True, ge=1, le=MOST_TRILINEAR_COMPONENTS)]
InterferentCount = Annotated[int, Field(strict=True, ge=0, le=MOST_TRILINEAR_COMPONENTS)]
IterationCount = Annotated[int, Field(strict=True, ge=1, le=100_000)]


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
    tolerance: Annotated[float, Field(strict=True, gt=0, lt=1)] = 1e-6
    """The relative change of the residual sum of squares at which a fit stops."""


class TruncatedTrilinear(IterativeTrilinear):
    truncation: Annotated[float, Field(strict=True, ge=0, lt=1)] = 1e-7
    """Pseudo-inverses drop singular values below this fraction of the largest."""


class Parafac(IterativeTrilinear):
    """Least-squares trilinear decomposition."""

    name: Literal["parafac"] = "parafac"
    nonnegative: StrictBool = False
    """Keeps the profiles and scores at or above zero. An unknown's estimate keeps its sign."""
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
    """Second-order calibration on a least-squares trilinear decomposition."""


class SwanrfCalibration(SecondOrder, Swanrf):
    """Second-order calibration by self-weighted alternating normalised residue fitting."""


class AtldCalibration(SecondOrder, Atld):
    """Second-order calibration by alternating trilinear decomposition."""


class DtldCalibration(SecondOrder, Dtld):
    """Second-order calibration by direct trilinear decomposition."""


class Tucker(Schema):
    """Orthogonal profiles for each way, joined by a core in which they all interact."""

    name: Literal["tucker"] = "tucker"


TrilinearCalibration = ParafacCalibration | SwanrfCalibration | AtldCalibration | DtldCalibration
MultiwayDecomposition = Parafac | Swanrf | Atld | Dtld | Tucker
