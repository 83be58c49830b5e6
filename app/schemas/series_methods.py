"""The options of the methods that resolve a series of one-way spectra."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from app.schemas.base import Bounds, Label, Number, PositiveNumber, Schema, Seed
from app.schemas.multiway_methods import IterationCount, Tolerance

MOST_COMPONENTS = 20

Names = Annotated[list[Label], Field(max_length=MOST_COMPONENTS)]
Zero = Annotated[float, Field(strict=True, ge=0, le=0)]
Composition = Annotated[dict[Label, PositiveNumber | Zero], Field(min_length=1)]
Start = Literal["purest_spectra", "efa", "jade", "purest_variables", "fastica"]


class SeriesMethod(Schema):
    name: str
    components: Annotated[int, Field(strict=True, ge=1, le=MOST_COMPONENTS)] | None = None
    """The estimated rank when absent."""
    compare_with: Names = Field(default_factory=list)
    """Ids of samples that are pure spectra. They stay out of the fit, and each gets its congruence
    with the nearest resolved spectrum."""


class Pca(SeriesMethod):
    """Principal components, uncentred unless a step centres, and the number of species."""

    name: Literal["pca"] = "pca"


class Efa(SeriesMethod):
    """Evolving factor analysis, forward and backward: when each species comes and goes."""

    name: Literal["efa"] = "efa"


class Ica(SeriesMethod):
    max_iterations: IterationCount = 1000
    tolerance: Tolerance = 1e-8
    """The change of the rotation at which it stops."""


class FastIca(Ica):
    """Statistically independent spectra, by fixed-point iteration."""

    name: Literal["fastica"] = "fastica"
    contrast: Literal["logcosh", "exp", "cube"] = "logcosh"
    seed: Seed = 0


class Jade(Ica):
    """Statistically independent spectra, by diagonalising their fourth-order cumulants."""

    name: Literal["jade"] = "jade"


class Kinetics(Schema):
    """Takes the concentrations from a first-order scheme, and fits its rate constants."""

    scheme: Label
    """Chains joined by commas: `A->B->C`, `A->B, A->C`, `A<->B->C`."""
    initial: Composition | None = None
    """The starting concentrations. When absent, each run starts with the first species alone."""
    initial_by_group: dict[Label, Composition] = Field(default_factory=dict)
    """For runs that start otherwise."""
    start_time: Number | None = None
    """When the reaction starts. When absent 0, unless the times look like a clock's."""
    silent: Names = Field(default_factory=list)
    """Species that have no spectrum."""


class ZeroWindow(Schema):
    """Where a species is known to be absent."""

    species: Label
    times: Bounds | None = None
    """From and to, inclusive. When absent, throughout."""
    group: Label | None = None
    """When absent, in every run."""


class McrAls(SeriesMethod):
    """Multivariate curve resolution: the pure spectra and concentrations in one or more runs."""

    name: Literal["mcr_als"] = "mcr_als"
    species: Names | None = None
    """Their names. Those that no constraint or reference identifies go by order of appearance."""
    nonnegative: StrictBool = True
    nonnegative_spectra: StrictBool | None = None
    """When absent it follows `nonnegative`, unless the data are signed, as derivatives are."""
    closure: PositiveNumber | dict[Label, PositiveNumber] | None = None
    """The sum of all concentrations in every spectrum, or that sum by `group`."""
    unimodal: StrictBool | Names = False
    """One peak in each run, for every species or for those named."""
    known_spectra: dict[Label, Label] = Field(default_factory=dict, max_length=MOST_COMPONENTS)
    """By species, the id of a sample that holds it alone. That sample is no part of a run."""
    zero_windows: list[ZeroWindow] = Field(default_factory=list, max_length=1000)
    kinetics: Kinetics | None = None
    start: Literal["auto"] | Start = "auto"
    """`auto` tries all but `fastica`, and keeps the best."""
    max_iterations: IterationCount = 2000
    tolerance: Tolerance = 1e-3
    """The relative gain per iteration, over the last ten, at which it stops."""

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if self.species and len(set(self.species)) < len(self.species):
            raise ValueError("`species` holds a name twice")
        if len(set(self.known_spectra.values())) < len(self.known_spectra):
            raise ValueError("`known_spectra` gives one sample to two species")
        if self.kinetics and (self.unimodal or self.zero_windows):
            raise ValueError(
                "`kinetics` fixes the profiles' shapes, so leave out `unimodal` and `zero_windows`"
            )
        if (
            self.kinetics
            and self.closure
            and (self.kinetics.initial or self.kinetics.initial_by_group)
        ):
            raise ValueError("Give either `closure` or the starting concentrations")
        return self


SeriesDecomposition = Pca | Efa | McrAls | FastIca | Jade
