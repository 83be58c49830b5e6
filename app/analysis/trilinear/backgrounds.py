"""What the background samples, read as unknowns, say about an analyte in their matrix."""

from dataclasses import replace

import numpy as np

from app.analysis.trilinear.analyte_line import AnalyteLine
from app.schemas.base import Reason
from app.solvers.types import Array

_CLEAR = 3.0  # standard errors
_NOTABLE = 0.02  # of the highest standard


def with_backgrounds(analyte: AnalyteLine, scores: Array, variances: Array) -> AnalyteLine:
    """A reading below zero can only be the matrix's bias, which joins the line's error. One above
    zero may be the analyte itself, and only the lab can tell."""
    figures = analyte.figures
    assert figures.slope is not None
    assert figures.intercept is not None
    readings, noise = (scores - figures.intercept) / figures.slope, variances / figures.slope**2
    bias = np.mean(np.maximum(np.minimum(readings, 0) ** 2 - noise, 0))
    line = replace(analyte.line, constant_variance=analyte.line.constant_variance + float(bias))
    level = np.median(readings)
    if level <= max(_CLEAR * np.sqrt(np.median(noise)), _NOTABLE * figures.range[1]):
        return replace(analyte, line=line)
    warning = Reason(
        code="analyte_in_background",
        message=f"The background samples read {level:.3g} of '{figures.name}', and results in that "
        "matrix include as much. If they hold none, it is a look-alike: send them as standards "
        "with a concentration of 0, and add standards made up in the matrix.",
    )
    return replace(analyte, line=line, warnings=[*analyte.warnings, warning])
