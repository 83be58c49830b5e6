"""What is done to every spectrum before a method sees it."""

from app.analysis.alignment import align
from app.analysis.stored_model import State
from app.schemas.specifications import Treatment
from app.schemas.spectra_set import Grid, SpectraSet
from app.solvers.types import Array


class Corrections(State):
    grid: Grid
    blank: Array | None


def fit_corrections(spectra: SpectraSet, treatment: Treatment) -> Corrections:
    return Corrections(grid=spectra.header.grid, blank=None)


def correct(corrections: Corrections, spectra: SpectraSet) -> tuple[SpectraSet, list[str]]:
    values, notes = align(spectra.values, spectra.header.grid, corrections.grid)
    return SpectraSet(spectra.header.model_copy(update={"grid": corrections.grid}), values), notes
