"""The corrections of a calibration, as they are stored with it."""

from typing import Annotated, TypeVar

from pydantic import Field

from app.analysis.corrections.eem_axes import EemAxes
from app.analysis.preprocessing.operations import within
from app.analysis.stored_model import State
from app.errors import InvalidInput
from app.schemas.preprocessing import (
    AnyCorrection,
    Correction,
    Crop,
    InnerFilter,
    InterpolateScatter,
    RamanUnits,
    Saturation,
    ScatterBands,
)
from app.schemas.specifications import Treatment
from app.schemas.spectra_set import Grid, SpectraHeader
from app.schemas.spectrum_steps import Ranges
from app.solvers.types import Array

Wanted = TypeVar("Wanted", bound=Correction)


class Corrections(State):
    """Describes the state that the standards were brought to, which unknowns must reach too."""

    grid: Grid
    """After cropping."""
    steps: list[Annotated[AnyCorrection, Field(discriminator="name")]]
    saturation: float | None
    subtracts_blank: bool
    blank: Array | None
    """Fully corrected, for requests that bring none of their own."""
    bands: dict[str, tuple[float, float]]
    finds_scatter: bool

    def step(self, wanted: type[Wanted]) -> Wanted | None:
        return next((step for step in self.steps if isinstance(step, wanted)), None)


def plan_corrections(header: SpectraHeader, treatment: Treatment, *, chooses: bool) -> Corrections:
    """Before anything is fitted. `chooses` lets absorbance spectra call for their correction."""
    steps = [step for step in treatment.preprocessing or [] if isinstance(step, AnyCorrection)]
    explicit = treatment.scatter if isinstance(treatment.scatter, ScatterBands) else None
    has_eems = EemAxes.of(header.grid) is not None
    _check_kind(header.grid, steps, explicit)
    names = [step.name for step in steps]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InvalidInput("repeated_step", f"'{twice}' is listed twice. Give it once.")
    offered = (
        chooses
        and header.grid.kind == "eem"
        and treatment.preprocessing is None
        and any(s.absorbance for s in header.samples)
    )
    implied: dict[AnyCorrection, bool] = {
        InnerFilter(): offered or header.inner_filter_corrected,
        RamanUnits(): header.raman_normalised,
    }
    steps += [step for step, due in implied.items() if due and has_eems and step.name not in names]
    crop = next((step for step in steps if isinstance(step, Crop)), None)
    grid = _cropped(header.grid, crop) if crop else header.grid
    if (
        header.grid.kind == "spectrum"
        and treatment.preprocessing
        and isinstance(first := treatment.preprocessing[0], Ranges)
    ):
        (points,) = grid.points()
        kept = grid.axes[0].model_copy(update={"points": points[within(first, points)].tolist()})
        grid = grid.model_copy(update={"axes": [kept]})
    return Corrections(
        grid=grid,
        steps=steps,
        saturation=next((step.level for step in steps if isinstance(step, Saturation)), None),
        subtracts_blank=header.blank_subtracted or has_blank(header),
        blank=None,
        bands=explicit.model_dump(exclude_none=True) if explicit else {},
        finds_scatter=has_eems and treatment.scatter == "auto",
    )


def has_blank(header: SpectraHeader) -> bool:
    return any(sample.role == "solvent_blank" for sample in header.samples)


def _check_kind(grid: Grid, steps: list[AnyCorrection], bands: ScatterBands | None) -> None:
    unfit = {
        "eem": (),
        "array": (InnerFilter,)
        if EemAxes.of(grid)
        else (InnerFilter, Crop, RamanUnits, InterpolateScatter),
        "spectrum": (Correction,),
    }[grid.kind]
    names = [step.name for step in steps if isinstance(step, unfit)]
    if names or (bands and not EemAxes.of(grid)):
        raise InvalidInput(
            "step_kind_mismatch",
            f"'{names[0] if names else 'scatter'}' applies to EEMs, and these spectra are not. "
            "Leave it out.",
        )


def _cropped(grid: Grid, crop: Crop) -> Grid:
    axes, limits = [], {"excitation": crop.excitation_nm, "emission": crop.emission_nm}
    for axis in grid.axes:
        bounds = limits.get(axis.name.casefold())
        points = [p for p in axis.points if bounds is None or bounds[0] <= p <= bounds[1]]
        if len(points) < 2:
            raise InvalidInput(
                "empty_range",
                f"`crop` keeps {len(points)} point(s) of the {axis.name}, which runs from "
                f"{axis.points[0]:g} to {axis.points[-1]:g} nm. Give wider limits within that.",
            )
        axes.append(axis.model_copy(update={"points": points}))
    return grid.model_copy(update={"axes": axes})
