"""Spectra made ready to resolve: complete, preprocessed, undiluted, and by run and time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from app.analysis.magnitudes import SMALLEST
from app.analysis.preprocessing.chain import Chain, fit_chain
from app.analysis.preprocessing.operations import Setting
from app.errors import InvalidInput
from app.schemas.preprocessing import Step
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import Axis, SpectraHeader, SpectraSet
from app.schemas.spectrum_steps import SpectrumStep
from app.solvers.regression.missing_cells import CompleteTable, complete_table
from app.solvers.resolution.principal import Principal, principal_components
from app.solvers.resolution.rank import Rank, estimate_rank
from app.solvers.types import Array, Indices

MOST_SAMPLES = 50_000
MOST_ON_SHORTER_SIDE = 5000
_FEWEST_SAMPLES = 3
_MOST_NAMED = 5


@dataclass(frozen=True)
class Series:
    header: SpectraHeader
    samples: list[SampleInfo]
    values: Array
    axis: Axis
    runs: tuple[slice, ...]
    as_sent: Indices
    """The rows, in the order of the request."""
    pure: dict[str, tuple[SampleInfo, Array]]
    """By id: the samples that were set aside."""
    channels: Indices
    """Those that went into the chain."""
    steps: list[SpectrumStep]
    chain: Chain
    principal: Principal
    rank: Rank
    notes: list[str]

    @property
    def is_timed(self) -> bool:
        return all(sample.time is not None for sample in self.samples)

    def count(self, asked: int | None, *, fewest: int = 1, most: int) -> int:
        """The components to fit."""
        count = asked or max(min(self.rank.species, most), fewest)
        if count > min(self.values.shape):
            raise InvalidInput(
                "too_many_components",
                f"{count} components need as many spectra and channels, and there are "
                f"{len(self.values)} spectra of {self.values.shape[1]}. Ask for fewer.",
            )
        return count


def prepare_series(
    spectra: SpectraSet, preprocessing: Sequence[Step] | None, aside: Collection[str]
) -> Series:
    """The samples with the ids `aside` are treated alike, but join no run."""
    header = spectra.header
    _check_size(spectra.values.shape)
    table = complete_table(spectra.values)
    kept = [header.samples[row] for row in table.rows]
    pure = _rows_of(aside, kept)
    by_run = _runs(kept, aside)
    rows = [row for run in by_run for row in run]
    if len(rows) < _FEWEST_SAMPLES or len(table.channels) < 2:
        raise InvalidInput(
            "too_few_spectra",
            f"A series needs {_FEWEST_SAMPLES} spectra with measured channels in common, and this "
            f"has {len(rows)}. Send more, or fewer missing values.",
        )
    steps = [step for step in preprocessing or [] if isinstance(step, SpectrumStep)]
    setting = Setting(header.grid.points()[0][table.channels], header.grid.signal)
    prepared = fit_chain(steps, setting, table.values[rows])
    values = _undiluted(prepared.spectra, [kept[row] for row in rows])
    if np.ptp(values) < SMALLEST:
        raise InvalidInput("no_signal", "Every value is the same, so there is nothing to resolve.")
    principal = principal_components(values)
    return Series(
        header=header,
        samples=[kept[row] for row in rows],
        values=values,
        axis=header.grid.axes[0].model_copy(update={"points": prepared.axis.tolist()}),
        runs=tuple(slice(*ends) for ends in pairwise(accumulate(map(len, by_run), initial=0))),
        as_sent=np.argsort(rows),
        pure={
            id_: (kept[row], _undiluted(prepared.chain.apply(table.values[[row]]), [kept[row]])[0])
            for id_, row in pure.items()
        },
        channels=table.channels,
        steps=steps,
        chain=prepared.chain,
        principal=principal,
        rank=estimate_rank(principal),
        notes=_gap_notes(spectra, table),
    )


def _check_size(shape: tuple[int, ...]) -> None:
    if shape[0] > MOST_SAMPLES or min(shape) > MOST_ON_SHORTER_SIDE:
        raise InvalidInput(
            "series_too_large",
            f"There are {shape[0]} spectra of {shape[1]} channels. The limits are {MOST_SAMPLES} "
            f"spectra, and {MOST_ON_SHORTER_SIDE} for the smaller of the two counts. Average "
            "neighbouring spectra, or keep a range of the axis.",
        )


def _rows_of(ids: Collection[str], samples: list[SampleInfo]) -> dict[str, int]:
    rows = {sample.id: row for row, sample in enumerate(samples)}
    if unknown := [id_ for id_ in ids if id_ not in rows]:
        raise InvalidInput(
            "unknown_sample",
            f"The method names the sample '{unknown[0]}', which is not among these spectra or has "
            "too many missing values. Send each pure spectrum as a sample of the same set.",
        )
    return {id_: rows[id_] for id_ in ids}


def _runs(samples: list[SampleInfo], aside: Collection[str]) -> list[list[int]]:
    """A run in which some time is missing stays in the order in which it was sent."""
    groups: dict[str | None, list[int]] = {}
    for row, sample in enumerate(samples):
        if sample.id not in aside:
            groups.setdefault(sample.group, []).append(row)
    for rows in groups.values():
        if all(samples[row].time is not None for row in rows):
            rows.sort(key=lambda row: samples[row].time or 0)
    return list(groups.values())


def _undiluted(values: Array, samples: list[SampleInfo]) -> Array:
    if (unusable := ~np.isfinite(values.sum(axis=1))).any():
        raise InvalidInput(
            "cannot_preprocess",
            f"A step cannot take sample '{samples[unusable.argmax()].id}': it is flat, inverted, "
            "or has values at or below zero. Leave the sample or the step out.",
        )
    dilution = np.array([[sample.dilution] for sample in samples])
    return values if (dilution == 1).all() else values * dilution


def _gap_notes(spectra: SpectraSet, table: CompleteTable) -> list[str]:
    count, channels = spectra.values.shape
    left_out = [spectra.header.samples[row].id for row in np.setdiff1d(range(count), table.rows)]
    done = {
        f"{channels - len(table.channels)} channels are left out": channels > len(table.channels),
        f"{len(left_out)} samples, such as {left_out[:_MOST_NAMED]}, are left out": bool(left_out),
        f"{table.bridged} cells were interpolated from their neighbours": bool(table.bridged),
    }
    return [f"Because of missing values, {what}." for what, applies in done.items() if applies]
