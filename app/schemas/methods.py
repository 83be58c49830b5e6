"""The options of the regression methods, and the methods that a request may name."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from app.schemas.base import Schema, Seed
from app.schemas.multiway_methods import (
    MultiwayDecomposition,
    SecondOrder,
    TrilinearCalibration,
    TrilinearCount,
)
from app.schemas.series_methods import McrAls, SeriesDecomposition

MOST_LATENT_VARIABLES = 100
MOST_COMBINATIONS = 200_000

LatentCount = Annotated[int, Field(strict=True, ge=1, le=MOST_LATENT_VARIABLES)]


class Auto(Schema):
    """Chooses the method from the data."""

    name: Literal["auto"] = "auto"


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


class Sipls(Schema):
    """Synergy interval PLS: the best combination of equal intervals. `[1]` alone is iPLS."""

    name: Literal["sipls"] = "sipls"
    intervals: Annotated[int, Field(strict=True, ge=2, le=200)] = 20
    combinations: Annotated[
        tuple[Annotated[int, Field(strict=True, ge=1)], ...], Field(min_length=1, max_length=20)
    ] = (2, 3, 4)
    """How many intervals to combine; each count is tried."""

    @model_validator(mode="after")
    def _within_reach(self) -> Self:
        if min(self.combinations) > self.intervals:
            raise ValueError("`combinations` asks for more intervals than there are")
        if (
            count := sum(math.comb(self.intervals, k) for k in self.combinations)
        ) > MOST_COMBINATIONS:
            raise ValueError(f"makes {count} combinations, and the limit is {MOST_COMBINATIONS}")
        return self


class Cars(Schema):
    """Competitive adaptive reweighted sampling: drops the channels with small coefficients."""

    name: Literal["cars"] = "cars"
    runs: Annotated[int, Field(strict=True, ge=2, le=5000)] = 50
    seed: Seed = 0


class OneWayPls(PlsFamily):
    selection: Annotated[Sipls | Cars, Field(discriminator="name")] | None = None
    """Chooses wavelengths first, and again within every validation fold."""


class Pls(OneWayPls):
    """Partial least squares, one model for each analyte. Centres, and does not autoscale."""

    name: Literal["pls"] = "pls"


class Ensemble(OneWayPls):
    members: Annotated[int, Field(strict=True, ge=1, le=5000)] = 500
    seed: Seed = 0


class BaggingPls(Ensemble):
    """The mean of PLS models on bootstrap samples of the standards."""

    name: Literal["bagging_pls"] = "bagging_pls"


class BoostingPls(Ensemble):
    """AdaBoost.R2: the weighted median of PLS models that each favour the last one's misses."""

    name: Literal["boosting_pls"] = "boosting_pls"


class LocalPls(OneWayPls):
    """A weighted PLS model for each unknown, from the standards most like it."""

    name: Literal["local_pls"] = "local_pls"
    neighbours: Annotated[int, Field(strict=True, ge=5, le=5000)] | None = None
    """Chosen by cross-validation when absent."""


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


OneWayMethod = Pls | BaggingPls | BoostingPls | LocalPls
RegressionMethod = Annotated[Upls | Npls | OneWayMethod, Field(discriminator="name")]
CalibrationMethod = Annotated[
    Auto | TrilinearCalibration | Blls | Upls | Npls | OneWayMethod | McrAls,
    Field(discriminator="name"),
]
DecompositionMethod = Annotated[
    MultiwayDecomposition | SeriesDecomposition, Field(discriminator="name")
]
