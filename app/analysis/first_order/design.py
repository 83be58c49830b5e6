"""Whether the standards of an analyte can validate a regression, and which stay in one fold."""

from typing import Literal

import numpy as np

from app.errors import InvalidInput
from app.solvers.regression.folds import count_of, join_ties
from app.solvers.regression.missing_cells import CompleteTable
from app.solvers.types import Array, Indices

_FEWEST_DEFAULT_FOLDS = 5
_FEWEST_STANDARDS = 3
_CONSTANT = 1e-12  # the spread of the references, as a share of their size


def check_table(analyte: str, table: CompleteTable, references: Array, known: int) -> None:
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


def fold_units(
    analyte: str, units: Indices, references: Array, asked: int | Literal["loo"] | None
) -> Indices:
    available = count_of(units)
    if available < 2:
        raise InvalidInput(
            "too_few_groups",
            f"The standards of '{analyte}' all share one group or one spectrum, so none can be "
            "left out to validate on. Give independent standards groups of their own.",
        )
    if asked == "loo":
        return units
    if asked and asked > available:
        raise InvalidInput(
            "too_many_folds",
            f"{asked} folds were asked for, and '{analyte}' has {available} standards when each "
            f"group and each duplicate spectrum counts once. Ask for at most {available}.",
        )
    joined = join_ties(units, references)
    return joined if count_of(joined) >= (asked or _FEWEST_DEFAULT_FOLDS) else units


def replicate_notes(analyte: str, references: Array, folds: Indices) -> list[str]:
    levels = np.unique(references)
    if any(len(np.unique(folds[references == level])) == 1 for level in levels):
        return []
    return [
        f"Each of the {len(levels)} levels of '{analyte}' lies in several folds, so `rmsecv` is "
        "the error at those levels, and may be larger between them. Give replicates of one "
        "preparation a `group`."
    ]
