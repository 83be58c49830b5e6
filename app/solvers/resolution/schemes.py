"""First-order reaction schemes, and the concentrations that they give."""

import re
from dataclasses import dataclass

import numpy as np

from app.errors import InvalidInput
from app.solvers.types import Array

MOST_STEPS = 8
_ARROW = re.compile(r"\s*(<->|<=>|⇌|↔|->|→)\s*")
_ONE_WAY = ("->", "→")
_NOT_A_NAME = re.compile(r"^$|[+<>=]|^\d+\s*[A-Za-z]$|^\d+\s")
_TAYLOR_TERMS = 11
_REACH = 0.1  # the fastest rate times the longest time that the series is used for


@dataclass(frozen=True)
class Scheme:
    species: list[str]
    """In the order in which the text first names them."""
    steps: list[tuple[int, int]]
    """From and to. A reversible step is two: forward, then back."""

    def matrix(self, rates: Array) -> Array:
        """K in dc/dt = c K."""
        matrix = np.zeros((len(self.species),) * 2)
        matrix[tuple(zip(*self.steps, strict=True))] = rates
        return matrix - np.diag(matrix.sum(axis=1))

    def concentrations(self, rates: Array, elapsed: Array, initial: Array) -> Array:
        """c exp(K t) for each time and its row of `initial`.

        Sums of exponentials divide by differences of rates, which may be zero. Here a Taylor
        series covers the remainder of each time, and squaring covers its whole steps bit by bit.
        """
        step = self.matrix(rates)
        length = _REACH / np.abs(step).max()
        step *= length
        whole, part = np.divmod(elapsed / length, 1)
        identity = np.eye(len(step))
        found, jump = initial, identity
        for order in range(_TAYLOR_TERMS, 0, -1):
            found = initial + (found @ step) * (part / order)[:, None]
            jump = identity + jump @ step / order
        bits = whole.astype(np.int64)
        for bit in range(int(bits.max()).bit_length()):
            found = np.where((bits >> bit & 1)[:, None], found @ jump, found)
            jump = jump @ jump
        return found

    def relaxation_rates(self, rates: Array) -> Array:
        """The rates of the exponentials that the spectra show, fastest first."""
        found = np.sort(-np.linalg.eigvals(self.matrix(rates)).real)[::-1]
        return found[found > 1e-12 * found[0]]


def parse_scheme(text: str) -> Scheme:
    """Chains such as `A->B<->C`, joined by commas or semicolons."""
    pairs: list[tuple[str, str]] = []
    for chain in re.split(r";|,(?!\d)", text):
        parts = _ARROW.split(chain.strip())
        if len(parts) < 3 or any(_NOT_A_NAME.search(name) for name in parts[::2]):
            raise _invalid(f"'{chain.strip()}' is not a chain of first-order steps")
        for source, arrow, product in zip(parts[:-1:2], parts[1::2], parts[2::2], strict=True):
            pairs += [(source, product), (product, source)][: 1 if arrow in _ONE_WAY else 2]
    if len(set(pairs)) < len(pairs) or any(source == product for source, product in pairs):
        raise _invalid("A step is given twice, or leads from a species to itself")
    if len(pairs) > MOST_STEPS:
        raise _invalid(f"There are {len(pairs)} rate constants, and the limit is {MOST_STEPS}")
    species = list(dict.fromkeys(name for pair in pairs for name in pair))
    return Scheme(species, [(species.index(a), species.index(b)) for a, b in pairs])


def _invalid(cause: str) -> InvalidInput:
    return InvalidInput(
        "invalid_scheme",
        f"{cause}. Write the `scheme` with one species on each side of an arrow, as in 'A->B->C', "
        "'A->B, A->C' or 'A<->B'.",
    )
