"""A result under the LIMS's keyword and in its unit."""

import math
from decimal import Decimal

from app.analysis.units import conversion_factor
from app.errors import InvalidInput
from app.schemas.deliveries import AnalyteMapping
from app.schemas.resources import Result

_AMOUNTS = "concentration", "estimate", "standard_error", "lod", "loq"


def mapped(result: Result, mapping: AnalyteMapping | None) -> Result | None:
    """None where the unit does not convert exactly."""
    if mapping is None:
        return result
    result = result.model_copy(update={"analyte": mapping.keyword or result.analyte})
    if mapping.unit is None:
        return result
    if result.unit is None:
        return None
    try:
        factor = conversion_factor(result.analyte, result.unit, mapping.unit)
    except InvalidInput:
        return None
    return _scaled(result, factor).model_copy(update={"unit": mapping.unit})


def _scaled(result: Result, factor: float) -> Result:
    def times(value: float | None) -> float | None:
        return None if value is None else value * factor

    changes: dict[str, object] = {name: times(getattr(result, name)) for name in _AMOUNTS}
    if result.interval:
        changes["interval"] = tuple(map(times, result.interval))
    if recovery := result.recovery:
        amounts = {
            name: times(getattr(recovery, name)) for name in ("expected", "unspiked_estimate")
        }
        changes["recovery"] = recovery.model_copy(update=amounts)
    if reference := result.reference:
        changes["reference"] = reference.model_copy(update={"value": times(reference.value)})
    if text := result.reported:
        # Moving the point keeps the digits that the uncertainty supports.
        number = text.removeprefix("<")
        moved = Decimal(number).scaleb(round(math.log10(factor)))
        changes["reported"] = f"{text.removesuffix(number)}{moved:f}"
    return result.model_copy(update=changes)
