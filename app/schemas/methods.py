"""The options of each method."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from app.schemas.base import Schema

MOST_TRILINEAR_COMPONENTS = 20
MOST_LATENT_VARIABLES = 100

TrilinearCount = Annotated[int, Field(strict=True, ge=1, le=MOST_TRILINEAR_COMPONENTS)]
LatentCount = Annotated[int, Field(strict=True, ge=1, le=MOST_LATENT_VARIABLES)]
InterferentCount = Annotated[int, Field(strict=True, ge=0, le=MOST_TRILINEAR_COMPONENTS)]
IterationCount = Annotated[int, Field(strict=True, ge=1, le=100_000)]
Seed = Annotated[int, Field(strict=True, ge=0, lt=2**32)]


class Auto(Schema):
    """Chooses the method from the data."""

    name: Literal["auto"] = "auto"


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


class Blls(SecondOrder):
    """Bilinear least squares on the known concentrations, with residual bilinearisation."""

    name: Literal["blls"] = "blls"
    components: TrilinearCount | None = None
    """Always one for each analyte."""


class PlsFamily(Schema):
    name: str
    components: LatentCount | None = None
    """Chosen by cross-validation when absent."""
    component_rule: Literal["haaland_thomas", "minimum"] = "haaland_thomas"
    """How they are chosen: the fewest whose error is not clearly above the least, or the least."""


class Pls(PlsFamily):
    """Partial least squares, one model for each analyte. Centres, and does not autoscale."""

    name: Literal["pls"] = "pls"


class EemPls(SecondOrder, PlsFamily):
    rbl: StrictBool = False
    """Residual bilinearisation sets interferents aside. Without it their samples are rejected."""

    @model_validator(mode="after")
    def _interferents_need_rbl(self) -> Self:
        if self.interferents and not self.rbl:
            raise ValueError("`interferents` can only be set aside with `rbl` set to true")
        return self


class Upls(EemPls):
    """Partial least squares on unfolded EEMs."""

    name: Literal["upls"] = "upls"


class Npls(EemPls):
    """Multiway partial least squares: each weight is an excitation times an emission profile."""

    name: Literal["npls"] = "npls"


TrilinearCalibration = ParafacCalibration | SwanrfCalibration | AtldCalibration | DtldCalibration
CalibrationMethod = Annotated[
    Auto | TrilinearCalibration | Blls | Upls | Npls | Pls, Field(discriminator="name")
]
DecompositionMethod = Annotated[Parafac | Swanrf | Atld | Dtld, Field(discriminator="name")]
