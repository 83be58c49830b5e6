"""What several drawings put on their axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Scale
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from numpy.typing import ArrayLike, NDArray

from app.plots.canvas import COLOURS, GREY, WIDTH
from app.schemas.spectra_set import Axis

Key = list[tuple[Artist, str]]
"""The entries of a legend."""

CROWD = 300
"""More points than this are drawn small, without bars, and as pixels."""

_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dv<>PX"
_ONE_WAY = {"nm": "Wavelength (nm)", "cm-1": "Wavenumber (cm⁻¹)"}
_MOST_NAMED = 24
_GAP = 5  # usual steps of an axis
_CHARACTERS_ACROSS = 68  # of a narrow figure


def with_unit(quantity: str, unit: str | None) -> str:
    return f"{short(quantity)} ({short(unit)})" if unit else short(quantity)


def short(text: str, most: int = 40) -> str:
    """Cut in the middle, as names tend to differ at their ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2 - 1) :]}"


def axis_label(axis: Axis) -> str:
    if axis.name == "axis":
        return _ONE_WAY.get(axis.unit or "", "Channel")
    is_ours = axis.name in ("excitation", "emission")
    return with_unit(axis.name.capitalize() if is_ours else axis.name, axis.unit)


def along(axes: Axes, axis: Axis) -> None:
    """Wavenumbers fall from left to right, as spectroscopists draw them."""
    axes.set_xlabel(axis_label(axis))
    if len(axis.points) > 1:
        axes.set_xlim(axis.points[0], axis.points[-1])
    axes.xaxis.set_inverted(axis.unit == "cm-1")


def with_gaps(axis: Axis, values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Points and values, with NaN where a stretch was not measured, so that no line bridges it."""
    steps = np.diff(axis.points)
    after = np.flatnonzero(steps > _GAP * np.median(steps if steps.size else 0)) + 1
    return np.insert(axis.points, after, np.nan), np.insert(values, after, np.nan, axis=-1)


def along_samples(axes: Axes, ids: Sequence[str]) -> NDArray[Any]:
    """Their places. A few are named, and many are numbered."""
    places = np.arange(1.0, len(ids) + 1)
    axes.set_xlim(0.4, len(ids) + 0.6)
    if len(ids) > _MOST_NAMED:
        axes.set_xlabel("Sample, in order")
        whole_numbers(axes.xaxis)
        return places
    names = [short(each, 24) for each in ids]
    fits = len(names) * (max(map(len, names), default=0) + 2) <= _CHARACTERS_ACROSS // 2
    turned: dict[str, Any] = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places, names, fontsize=7.5, **({} if fits else turned))
    axes.set_xlabel("Sample")
    return places


def line_style(number: int) -> dict[str, Any]:
    """Differs by more than colour, for a grey print."""
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": _DASHES[number % len(_DASHES)]}


def point_style(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % len(COLOURS)], "marker": _MARKERS[number % len(_MARKERS)]}


def points(
    axes: Axes, x: ArrayLike, y: ArrayLike, *, bars: ArrayLike | None = None, **style: Any
) -> Artist:
    """`bars` holds each point's low and high end."""
    if np.size(x) > CROWD:
        style |= {"markersize": 2, "alpha": 0.5, "rasterized": True}
    elif bars is not None:
        low, high = np.reshape(bars, (-1, 2)).T
        axes.vlines(x, low, high, color=style["color"], linewidth=0.8, alpha=0.6)
    return axes.plot(x, y, linestyle="none", **style)[0]


def rule(axes: Axes, level: float, **style: Any) -> Artist:
    plain: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "zorder": 1}
    return axes.axhline(level, **plain | style)


def name_point(axes: Axes, name: str, x: float, y: float) -> None:
    """On the side that has more room."""
    side, offset = ("left", 4) if x < np.mean(axes.get_xlim()) else ("right", -4)
    label = axes.annotate(
        short(name, 24), (x, y), (offset, 3), textcoords="offset points", fontsize=7, ha=side
    )
    label.set_in_layout(False)


def legend(figure: Figure, key: Key) -> None:
    """Above the axes, where it hides nothing."""
    if not key:
        return
    labels = [short(label) for _, label in key]
    room = _CHARACTERS_ACROSS * figure.get_figwidth() / WIDTH
    in_one_row = sum(len(label) + 7 for label in labels) <= room
    columns = len(labels) if in_one_row else max(1, int(room // (max(map(len, labels)) + 7)))
    handles = [handle for handle, _ in key]
    figure.legend(handles, labels, loc="outside upper center", ncols=columns)


def whole_numbers(scale: Scale) -> None:
    scale.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=(1, 2, 5, 10)))


def logarithmic(axes: Axes) -> None:
    """Call it after drawing. The usual tick labels are mathtext, which is off."""
    if not axes.dataLim.y1 > 0:
        return
    axes.set_yscale("log", nonpositive="mask")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())


def say(axes: Axes, text: str) -> None:
    """In place of marks, where there is nothing to draw."""
    axes.text(0.5, 0.5, text, ha="center", va="center", color=GREY, transform=axes.transAxes)
    axes.set_yticks([])
