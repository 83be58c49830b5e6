"""The control chart of results against reference values that arrived later."""

import math
from collections.abc import Sequence
from statistics import fmean

from app.schemas.drift import ChartPoint, ControlChart, Rule
from app.schemas.resources import Result

_WARNING, _ACTION, _RUN = 2, 3, 9
_INTERVAL_IN_ERRORS = 2 * 1.96
_LARGEST_Z = 1e6


def control_chart(results: Sequence[Result]) -> ControlChart | None:
    """Of one analyte's results, in order. Rejected and superseded ones are left out."""
    points: list[ChartPoint] = []
    for result in results:
        reference, estimate, interval = result.reference, result.estimate, result.interval
        if result.verdict == "rejected" or result.superseded_by:
            continue
        if reference is None or estimate is None or interval is None:
            continue
        # From the interval, which allows for few degrees of freedom as the standard error does not.
        claimed = (interval[1] - interval[0]) / _INTERVAL_IN_ERRORS
        error = estimate - reference.value
        z = error / max(claimed, abs(error) / _LARGEST_Z) if error else 0.0
        point = ChartPoint(
            result_id=result.id,
            sample_id=result.sample_id,
            created_at=result.created_at,
            reference=reference.value,
            estimate=estimate,
            recovery_percent=reference.recovery_percent,
            z=z,
            signals=signals([*(each.z for each in points[1 - _RUN :]), z]),
        )
        points.append(point)
    if not points:
        return None
    errors = [point.estimate - point.reference for point in points]
    return ControlChart(
        analyte=results[0].analyte,
        unit=results[0].unit,
        in_control=not points[-1].signals,
        bias=fmean(errors),
        rmsep=math.hypot(*errors) / math.sqrt(len(errors)),
        points=points,
    )


def signals(z: Sequence[float]) -> list[Rule]:
    """The rules that the last point completes."""
    outwards = [math.copysign(1, z[-1]) * each for each in z[-_RUN:]]
    rules: dict[Rule, bool] = {
        "past_action_limit": outwards[-1] > _ACTION,
        "two_of_three_past_warning": outwards[-1] > _WARNING
        and any(each > _WARNING for each in outwards[-3:-1]),
        "nine_on_one_side": len(outwards) == _RUN and min(outwards) > 0,
    }
    return [rule for rule, broken in rules.items() if broken]
