"""The rotations of a solution that keep its constraints, and a search among them.

C M and S inv(M)' fit exactly as C and S do. Noise blurs each constraint, so a profile may break it
by a few of its own standard errors.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from app.solvers.types import Array

_FARTHEST = 30.0  # for an element of M, between profiles of like height
_MOST_ITERATIONS = 60
_LEEWAY = 0.1  # of the blur, for an optimiser that ends just outside
_HALVINGS = 20


@dataclass(frozen=True)
class Cone:
    """The vectors w with rows @ w >= -sqrt(w' blur w)."""

    rows: Array
    blur: Array

    def width(self, vector: Array) -> float:
        return float(np.sqrt(vector @ self.blur @ vector))

    def margins(self, vector: Array, leeway: float) -> Array:
        return self.rows @ vector + (1 + leeway) * self.width(vector)

    def slopes(self, vector: Array) -> Array:
        return self.rows + self.blur @ vector / self.width(vector)


@dataclass(frozen=True)
class Region:
    """Vectors over M run through its rows in turn."""

    concentrations: list[Cone]
    """For each column of M."""
    spectra: list[Cone]
    """For each row of its inverse."""
    equalities: Array
    """These fix the scale: their product with M stays that with the identity."""
    bands: Array
    """Their product with M stays within 1 of that with the identity."""

    def minimise(self, objective: Callable[[Array], tuple[float, Array]]) -> Array:
        """The M, reached from the identity, that has the least `objective` (value, gradient)."""
        size = len(self.concentrations)
        start = np.eye(size).ravel()
        constraints = [
            {"type": "ineq", "fun": self._margins, "jac": self._slopes},
            {
                "type": "eq",
                "fun": lambda flat: self.equalities @ (flat - start),
                "jac": lambda _: self.equalities,
            },
        ]
        visited = [start]
        with np.errstate(all="ignore"):
            last = minimize(
                objective,
                start,
                jac=True,
                method="SLSQP",
                bounds=[(-_FARTHEST, _FARTHEST)] * size**2,
                constraints=constraints[: 1 + bool(len(self.equalities))],
                options={"maxiter": _MOST_ITERATIONS, "ftol": 1e-6},
                callback=lambda flat: visited.append(flat.copy()),
            ).x
            if not self._holds(last):
                inside = min(filter(self._holds, visited), key=lambda flat: objective(flat)[0])
                last = min(inside, self._edge(inside, last), key=lambda flat: objective(flat)[0])
        return last.reshape(size, size)

    def _holds(self, flat: Array) -> bool:
        """A negative determinant would only be the same species under swapped names."""
        size = len(self.concentrations)
        return bool(
            np.linalg.det(flat.reshape(size, size)) > 0
            and (self._margins(flat, _LEEWAY) >= 0).all()
        )

    def _edge(self, inside: Array, outside: Array) -> Array:
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if self._holds(middle) else (inside, middle)
        return inside

    def _margins(self, flat: Array, leeway: float = 0.0) -> Array:
        mixing, inverse = self._both(flat)
        shifts = self.bands @ (flat - np.eye(len(mixing)).ravel())
        return np.concatenate(
            [
                *(c.margins(w, leeway) for c, w in zip(self.concentrations, mixing.T, strict=True)),
                *(c.margins(w, leeway) for c, w in zip(self.spectra, inverse, strict=True)),
                1 + leeway - shifts,
                1 + leeway + shifts,
            ]
        )

    def _slopes(self, flat: Array) -> Array:
        mixing, inverse = self._both(flat)
        blocks = [
            cone.slopes(column)[:, :, None] * unit
            for cone, column, unit in zip(
                self.concentrations, mixing.T, np.eye(len(mixing)), strict=True
            )
        ] + [
            -row[:, None] * (cone.slopes(row) @ inverse.T)[:, None, :]
            for cone, row in zip(self.spectra, inverse, strict=True)
        ]
        return np.vstack([np.concatenate(blocks).reshape(-1, flat.size), -self.bands, self.bands])

    def _both(self, flat: Array) -> tuple[Array, Array]:
        mixing = flat.reshape(len(self.concentrations), -1)
        try:
            return mixing, np.linalg.inv(mixing)
        except np.linalg.LinAlgError:  # a trial step may land on two equal profiles
            return mixing, np.eye(len(mixing))
