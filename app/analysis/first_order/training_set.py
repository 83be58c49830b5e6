"""The standards that can calibrate one analyte, dealt into folds."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from app.analysis.contract import Standards
from app.analysis.first_order.design import (
    check_table,
    fold_units,
    replicate_notes,
)
from app.analysis.first_order.examples import Examples, most_components, usual_fold_count
from app.analysis.preprocessing.operations import Setting
from app.errors import InvalidInput
from app.schemas.specifications import Validation
from app.solvers.bilinear.rank_one import nearest_rank_one
from app.solvers.regression.folds import count_of, deal_folds, independent_units
from app.solvers.regression.kennard_stone import kennard_stone
from app.solvers.regression.kernels import Constraint, unconstrained
from app.solvers.regression.missing_cells import CompleteTable, complete_table
from app.solvers.regression.subspace import evenly
from app.solvers.types import Array, Indices, Mask

_DEFAULT_FOLDS = 10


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
    units: Indices
    """Standards of one unit stay in one fold."""
    folds: Indices
    costly_folds: Indices
    """For procedures that search within each fold: fewer, unless a count was asked for."""
    independent: int
    """How many standards there are when replicates count once."""
    notes: list[str]
    constraint: Constraint
    setting: Setting
    test: Examples | None
    """The standards that Kennard-Stone left over."""

    @property
    def examples(self) -> Examples:
        return Examples(self.spectra, self.references, self.units, self.constraint)

    def thinned(self, most: int) -> "TrainingSet":
        """At most so many standards, spread evenly over the references."""
        rows = np.sort(evenly(np.argsort(self.references, kind="stable"), most))
        part = self.examples.part(rows)
        folds = part.folds()
        return replace(
            self,
            rows=self.rows[rows],
            ids=[self.ids[row] for row in rows],
            spectra=part.spectra,
            references=part.references,
            units=part.units,
            folds=folds,
            costly_folds=folds,
        )

    def check_count(self, asked: int | None, folds: Indices, rank: int) -> int:
        """The most components that every fold supports. Refuses to go beyond it."""
        most = most_components(folds, rank)
        if most < 1:
            raise InvalidInput(
                "too_few_standards",
                f"With one fold left out, the standards of '{self.analyte}' have no two spectra "
                "that differ. Add standards, or use more folds or smaller groups.",
            )
        if asked and asked > most:
            raise InvalidInput(
                "too_many_components",
                f"{asked} components were asked for, and with one fold left out the "
                f"{len(self.ids)} standards of '{self.analyte}' support at most {most}. Ask "
                "for fewer, or leave `components` out to have it chosen.",
            )
        return most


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
    check_table(analyte, table, references, len(known))
    units = independent_units(table.values, [standards.samples[row].group for row in rows])
    left_out = [standards.samples[row].id for row in np.setdiff1d(known, rows)]
    constraint: Constraint = unconstrained
    if layout and layout.is_multiway:
        constraint = partial(nearest_rank_one, channels=table.channels, shape=layout.cells.shape)
    examples, test = Examples(table.values, references, units), None
    if validation and validation.test_fraction:
        kept = _spanning(examples, 1 - validation.test_fraction)
        examples, test, rows = examples.part(kept), examples.part(~kept), rows[kept]
        references, units = examples.references, examples.units
        check_table(analyte, table, references, len(references))
    asked = validation.folds if validation else None
    joined = fold_units(analyte, units, references, asked)
    usual, fewer = (
        joined if asked == "loo" else deal_folds(joined, asked or count, order_by=references)
        for count in (_DEFAULT_FOLDS, usual_fold_count(len(references)))
    )
    is_one_way = standards.grid.kind == "spectrum"
    axis = standards.grid.points()[0] if is_one_way else cells
    return TrainingSet(
        analyte=analyte,
        unit=standards.units[column],
        rows=rows,
        ids=[standards.samples[row].id for row in rows],
        spectra=examples.spectra,
        channels=cells[table.channels],
        references=references,
        units=joined,
        folds=usual,
        costly_folds=fewer,
        # A group is a sample's replicates or a batch of samples; the references tell which.
        independent=max(count_of(units), len(np.unique(references))),
        notes=_gap_notes(analyte, table, spectra.shape[1], left_out)
        + replicate_notes(analyte, references, usual),
        constraint=constraint,
        setting=Setting(axis[table.channels], standards.grid.signal),
        test=test,
    )


def _spanning(examples: Examples, share: float) -> Mask:
    """The samples whose units Kennard-Stone picks, by each unit's first spectrum."""
    firsts = np.unique(examples.units, return_index=True)[1]
    count = min(round(share * len(firsts)), len(firsts) - 1)
    return np.isin(examples.units, kennard_stone(examples.spectra[firsts], count))


def _gap_notes(analyte: str, table: CompleteTable, channels: int, left_out: list[str]) -> list[str]:
    done = []
    if dropped := channels - len(table.channels):
        done.append(f"{dropped} of {channels} channels are not used")
    if left_out:
        done.append(f"the standards {', '.join(left_out)} are not used")
    if table.bridged:
        done.append(f"{table.bridged} cells were interpolated from their neighbours")
    return [f"Because of missing values, for '{analyte}' {what}." for what in done]
