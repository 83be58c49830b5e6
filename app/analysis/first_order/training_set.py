"""The standards that can calibrate one analyte, dealt into folds."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from app.analysis.contract import Standards
from app.errors import InvalidInput
from app.schemas.specifications import Validation
from app.solvers.bilinear.rank_one import nearest_rank_one
from app.solvers.regression.folds import count_of, deal_folds, independent_units, join_ties
from app.solvers.regression.kernels import Constraint, unconstrained
from app.solvers.regression.missing_cells import CompleteTable, complete_table
from app.solvers.types import Array, Indices

_DEFAULT_FOLDS = 10
_FEWEST_DEFAULT_FOLDS = 5
_FEWEST_STANDARDS = 3
_CONSTANT = 1e-12  # the spread of the references, as a share of their size


@dataclass(frozen=True)
class Layout:
    """How a regression sees an EEM."""

    cells: Indices
    """The matrix that it takes, as positions in the flattened EEM."""
    is_multiway: bool
    """Whether each of its weights is a rank-one matrix."""


@dataclass(frozen=True)
class TrainingSet:
    analyte: str
    unit: str | None
    rows: Indices
    ids: list[str]
    spectra: Array
    """(standards, channels), with no cell missing."""
    channels: Indices
    """Where its channels lie in a flattened spectrum."""
    references: Array
    folds: Indices
    independent: int
    """How many standards there are when replicates count once."""
    notes: list[str]
    constraint: Constraint


def training_set(
    standards: Standards, column: int, validation: Validation | None, layout: Layout | None = None
) -> TrainingSet:
    analyte = standards.analytes[column]
    known = np.flatnonzero(~np.isnan(standards.references[:, column]))
    spectra = standards.values.reshape(len(standards.values), -1)
    cells = np.arange(spectra.shape[1])
    if layout:
        spectra = spectra[:, cells := layout.cells.ravel()]
    table = complete_table(spectra if len(known) == len(spectra) else spectra[known])
    rows = known[table.rows]
    references = standards.references[rows, column]
    _check_table(analyte, table, references, len(known))
    units = independent_units(table.values, [standards.samples[row].group for row in rows])
    left_out = [standards.samples[row].id for row in np.setdiff1d(known, rows)]
    constraint: Constraint = unconstrained
    if layout and layout.is_multiway:
        constraint = partial(nearest_rank_one, channels=table.channels, shape=layout.cells.shape)
    folds = _folds(analyte, units, references, validation)
    return TrainingSet(
        analyte=analyte,
        unit=standards.units[column],
        rows=rows,
        ids=[standards.samples[row].id for row in rows],
        spectra=table.values,
        channels=cells[table.channels],
        references=references,
        folds=folds,
        # A group is a sample's replicates or a batch of samples; the references tell which.
        independent=max(count_of(units), len(np.unique(references))),
        notes=_gap_notes(analyte, table, spectra.shape[1], left_out)
        + _replicate_notes(analyte, references, folds),
        constraint=constraint,
    )


def _check_table(analyte: str, table: CompleteTable, references: Array, known: int) -> None:
    if known < _FEWEST_STANDARDS:
        raise InvalidInput(
            "too_few_standards",
            f"'{analyte}' has a reference value in {known} of the samples, and a validated "
            f"regression needs at least {_FEWEST_STANDARDS}. Add standards, or leave it out.",
        )
    if len(table.rows) < _FEWEST_STANDARDS or not len(table.channels):
        raise InvalidInput(
            "too_many_missing_cells",
            f"Fewer than {_FEWEST_STANDARDS} standards of '{analyte}' have measured channels in "
            "common. Send spectra with fewer missing values.",
        )
    if references.std() <= _CONSTANT * np.abs(references).max():
        raise InvalidInput(
            "constant_reference",
            f"Every standard has the value {references[0]:g} for '{analyte}', so there is nothing "
            "to regress on. Add standards at other values, or leave it out.",
        )


def _folds(
    analyte: str, units: Indices, references: Array, validation: Validation | None
) -> Indices:
    available = count_of(units)
    if available < 2:
        raise InvalidInput(
            "too_few_groups",
            f"The standards of '{analyte}' all share one group or one spectrum, so none can be "
            "left out to validate on. Give independent standards groups of their own.",
        )
    asked = validation.folds if validation else None
    if asked == "loo":
        return units
    if asked and asked > available:
        raise InvalidInput(
            "too_many_folds",
            f"{asked} folds were asked for, and '{analyte}' has {available} standards when each "
            f"group and each duplicate spectrum counts once. Ask for at most {available}.",
        )
    joined = join_ties(units, references)
    if count_of(joined) >= (asked or _FEWEST_DEFAULT_FOLDS):
        units = joined
    return deal_folds(units, asked or _DEFAULT_FOLDS, order_by=references)


def _replicate_notes(analyte: str, references: Array, folds: Indices) -> list[str]:
    levels = np.unique(references)
    if any(len(np.unique(folds[references == level])) == 1 for level in levels):
        return []
    return [
        f"Each of the {len(levels)} levels of '{analyte}' lies in several folds, so `rmsecv` is "
        "the error at those levels, and may be larger between them. Give replicates of one "
        "preparation a `group`."
    ]


def _gap_notes(analyte: str, table: CompleteTable, channels: int, left_out: list[str]) -> list[str]:
    done = []
    if dropped := channels - len(table.channels):
        done.append(f"{dropped} of {channels} channels are not used")
    if left_out:
        done.append(f"the standards {', '.join(left_out)} are not used")
    if table.bridged:
        done.append(f"{table.bridged} cells were interpolated from their neighbours")
    return [f"Because of missing values, for '{analyte}' {what}." for what in done]
