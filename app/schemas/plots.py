"""The plots of a resource."""

from typing import Literal

from app.schemas.base import Label, Schema

Plotted = Literal["dataset", "calibration", "prediction", "decomposition", "validation"]
PlotName = Literal[
    "spectra",
    "preprocessed",
    "landscapes",
    "profiles",
    "scores",
    "scan",
    "singular_values",
    "efa",
    "residuals",
    "predicted",
    "error",
    "coefficients",
    "distances",
    "concentrations",
    "recoveries",
    "ellipse",
    "control_chart",
]


class PlotQuery(Schema):
    analyte: Label | None = None
    """For a plot of one analyte; the first that has this plot when absent."""
    sample: Label | None = None
    """For a plot of one sample; the strongest when absent."""


class PlotEntry(Schema):
    name: PlotName
    title: str
    caption: str
    """How to read it."""
    analyte: str | None
    """Null where the plot is about all of them."""
    takes_sample: bool
    wide: bool
    """Twice as wide as the others."""
    url: str


class PlotList(Schema):
    items: list[PlotEntry]
    """In the order of reading."""
    next_cursor: None = None
    """There is never a second page."""
