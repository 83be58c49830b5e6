"""What each preprocessing step learns, and the function that applies it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from app.analysis.signals import canonical
from app.errors import InvalidInput
from app.schemas import spectrum_steps as steps
from app.solvers.preprocessing import transforms
from app.solvers.preprocessing.savitzky_golay import apply_filter, filter_weights, stretches
from app.solvers.types import Array, Indices

# These names are stored with every model.
FUNCTIONS: dict[str, Callable[..., Array]] = {
    "snv": transforms.standard_normal_variate,
    "correct_scatter": transforms.correct_scatter,
    "filter": apply_filter,
    "subtract_minimum": transforms.subtract_minimum,
    "subtract_fit": transforms.subtract_fit,
    "absorbance": transforms.absorbance,
    "kubelka_munk": transforms.kubelka_munk,
    "kubelka_munk_of_absorbance": transforms.kubelka_munk_of_absorbance,
    "keep_channels": transforms.keep_channels,
    "shift_and_scale": transforms.shift_and_scale,
}
_LOGARITHMS = ("absorbance", "log_inverse_reflectance")
_HIGHEST_FRACTION = 2.0


@dataclass(frozen=True)
class Operation:
    function: str
    arrays: list[Array]


@dataclass(frozen=True)
class Setting:
    """What the spectra are, as they reach a step."""

    axis: Array
    signal: str | None


def learn(step: steps.SpectrumStep, setting: Setting, spectra: Array) -> tuple[Operation, Setting]:
    """The step's operation, and what the spectra are after it."""
    axis = setting.axis
    match step:
        case steps.Snv():
            _check_length(step.name, len(axis), 3)
            operation = _operation("snv")
        case steps.Msc() | steps.Emsc():
            baselines = _polynomials(
                step.name, axis, step.order if isinstance(step, steps.Emsc) else 0
            )
            model = transforms.scatter_model(spectra.mean(axis=0), baselines)
            operation = _operation("correct_scatter", *model)
        case steps.SavitzkyGolay():
            _check_length(step.name, min(map(len, stretches(axis))), step.window)
            weights = filter_weights(axis, **step.model_dump(exclude={"name"}))
            operation = _operation("filter", *weights)
        case steps.Baseline(shape="offset"):
            operation = _operation("subtract_minimum")
        case steps.Baseline():
            _check_length(step.name, len(axis), 3)
            operation = _operation("subtract_fit", *transforms.end_line(axis))
        case steps.Detrend():
            baselines = _polynomials(step.name, axis, step.order)
            operation = _operation("subtract_fit", baselines, baselines)
        case steps.ToAbsorbance() | steps.KubelkaMunk():
            return _conversion(step, setting, spectra)
        case steps.Ranges():
            kept = within(step, axis)
            return _operation("keep_channels", kept), replace(setting, axis=axis[kept])
        case steps.Centre():
            operation = _operation("shift_and_scale", spectra.mean(axis=0), np.ones(1))
        case _:
            operation = _operation("shift_and_scale", *transforms.unit_variance(spectra))
    return operation, setting


def within(step: steps.Ranges, axis: Array) -> Indices:
    inside = np.array([(axis >= low) & (axis <= high) for low, high in step.ranges])
    kept = np.flatnonzero(inside.any(axis=0))
    if len(kept) < 2 or not inside.any(axis=1).all():
        low, high = step.ranges[int(inside.sum(axis=1).argmin())]
        raise InvalidInput(
            "empty_range",
            f"The range {low:g} to {high:g} holds too little of the axis, which runs from "
            f"{axis[0]:g} to {axis[-1]:g}. Give limits within that, in the axis's unit.",
        )
    return kept


def _operation(function: str, *arrays: Array) -> Operation:
    return Operation(function, list(arrays))


def _polynomials(name: str, axis: Array, order: int) -> Array:
    _check_length(name, len(axis), order + 3)
    return transforms.polynomials(axis, order)


def _check_length(name: str, points: int, needed: int) -> None:
    if points < needed:
        raise InvalidInput(
            "too_few_wavelengths",
            f"'{name}' needs {needed} points in a row, and a stretch of the axis has {points}. "
            "Use a smaller window or order, or a wider range.",
        )


def _conversion(
    step: steps.ToAbsorbance | steps.KubelkaMunk, setting: Setting, spectra: Array
) -> tuple[Operation, Setting]:
    signal = canonical(setting.signal or "")
    wanted = "absorbance" if isinstance(step, steps.ToAbsorbance) else "kubelka_munk"
    converted = replace(setting, signal=wanted)
    if signal == "kubelka_munk" or (signal in _LOGARITHMS and wanted == "absorbance"):
        raise InvalidInput(
            "signal_mismatch",
            f"The spectra are '{setting.signal}' already. Leave '{step.name}' out.",
        )
    if signal in _LOGARITHMS:
        return _operation("kubelka_munk_of_absorbance"), converted
    scale = 0.01 if signal.endswith("_percent") else 1.0
    # A wrong scale only shifts an absorbance, but it turns Kubelka-Munk's curve round.
    if wanted == "kubelka_munk" and scale * np.median(spectra[0]) > _HIGHEST_FRACTION:
        raise InvalidInput(
            "signal_mismatch",
            "'kubelka_munk' takes a reflectance from 0 to 1, and these values are larger. Declare "
            "the `signal` as 'reflectance_percent' or 'absorbance'.",
        )
    return _operation(wanted, np.array([scale])), converted
