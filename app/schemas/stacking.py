"""From spectra as they came in JSON to a `SpectraSet`."""

import math
import operator
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.errors import InvalidInput, TooLarge
from app.schemas.base import LARGEST_NUMBER
from app.schemas.samples import SampleInfo
from app.schemas.spectra import MOST_CELLS, AnySample, AnySpectra, SetDescription, depth_of
from app.schemas.spectra_set import Axis, Grid, SpectraHeader, SpectraSet, magnitude


def to_set(spectra: AnySpectra) -> SpectraSet:
    """The spectra in one array on ascending axes. Refuses what does not fit together."""
    sent = spectra.axes_as_sent()
    samples = [SampleInfo(**_without_values(sample)) for sample in spectra.samples]
    _refuse_repeated_ids(samples)
    values = _stack(spectra.samples, {field: len(axis.points) for field, axis in sent.items()})
    axes = []
    for way, (field, axis) in enumerate(sent.items(), start=1):
        ascending, values = _sort_along(field, axis, values, way)
        axes.append(ascending)
    header = SpectraHeader(
        grid=Grid(kind=spectra.kind, axes=axes, signal=spectra.signal),
        samples=samples,
        **{
            name: getattr(spectra, name) for name in SetDescription.model_fields if name != "signal"
        },
    )
    return SpectraSet(header, values)


def _without_values(sample: SampleInfo) -> dict[str, Any]:
    return {name: getattr(sample, name) for name in sample.model_fields_set if name != "values"}


def _refuse_repeated_ids(samples: list[SampleInfo]) -> None:
    if len(set(ids := [sample.id for sample in samples])) < len(ids):
        sample_id, count = Counter(ids).most_common(1)[0]
        raise InvalidInput(
            "duplicate_sample_id",
            f"{count} samples have the `id` '{sample_id}'. Give each its own, and tie replicates "
            "together with `group`.",
        )


def _stack(samples: Sequence[AnySample], lengths: dict[str, int]) -> NDArray[Any]:
    for sample in samples:
        _check_shape(sample, lengths)
    if (cells := len(samples) * math.prod(lengths.values())) > MOST_CELLS:
        raise TooLarge(
            "too_many_values",
            f"The spectra hold {cells} values, and the limit is {MOST_CELLS}. Send them in parts.",
        )
    values = np.array([sample.values for sample in samples], dtype=np.float64)
    if magnitude(values) > LARGEST_NUMBER:
        row, *cell = np.argwhere(np.abs(values) > LARGEST_NUMBER)[0].tolist()
        raise InvalidInput(
            "number_too_large",
            f"Sample '{samples[row].id}': `values{''.join(f'[{i}]' for i in cell)}` is "
            f"{values[(row, *cell)]:g}, and the limit is ±{LARGEST_NUMBER:g}. Send null for a "
            "value that was not measured.",
        )
    return values


def _check_shape(sample: AnySample, lengths: dict[str, int]) -> None:
    wanted = list(lengths.values())
    rows: list[Any] = [sample.values]
    received = widths = [len(sample.values)]
    for _ in range(depth_of(sample.values) - 1):
        rows = [row for outer in rows for row in outer]
        if len(widths := sorted({len(row) for row in rows})) > 1:
            break
        received = received + widths
    if len(widths) > 1:
        found, remedy = f"rows of {widths[0]} to {widths[-1]} numbers", "Fill gaps with null."
    elif received == wanted:
        return
    else:
        found = f"{' × '.join(map(str, received))} numbers"
        is_turned = sorted(received) == sorted(wanted)
        remedy = "It looks transposed." if is_turned else "Send one for each point."
    needed = " × ".join(f"{length} (`{field}`)" for field, length in lengths.items())
    raise InvalidInput(
        "shape_mismatch",
        f"Sample '{sample.id}': `values` has {found}, and needs {needed}. {remedy}",
    )


def _sort_along(
    field: str, axis: Axis, values: NDArray[Any], way: int
) -> tuple[Axis, NDArray[Any]]:
    if all(map(operator.lt, axis.points, axis.points[1:])):
        return axis, values
    points = np.array(axis.points)
    order = points.argsort()
    points = points[order]
    if (repeated := points[1:] == points[:-1]).any():
        raise InvalidInput(
            "duplicate_axis_point",
            f"`{field}` holds {points[repeated.argmax()]:g} more than once. Send each point once.",
        )
    return axis.model_copy(update={"points": points.tolist()}), values.take(order, axis=way)
