"""A number as text, with no more digits than its uncertainty supports."""

import math
from decimal import Decimal

_MOST_DIGITS = 12


def rounded_text(value: float, uncertainty: float) -> str:
    """`value` to the place of the second significant digit of `uncertainty`."""
    uncertainty = max(uncertainty, abs(value) * 10.0 ** (1 - _MOST_DIGITS))
    if uncertainty == 0:
        return "0"
    decimals = 1 - math.floor(math.log10(uncertainty))
    # Adding zero turns -0.0 into 0.0, and a Decimal prints no binary remainder.
    return f"{Decimal(repr(round(value, decimals) + 0.0)):.{max(decimals, 0)}f}"
