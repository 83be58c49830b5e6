"""The outcome of a search among subsets of the channels."""

from dataclasses import dataclass

from app.solvers.types import Indices


@dataclass(frozen=True)
class Selection:
    channels: Indices
    """Ascending."""
    components: int
    """The count with the least error on those channels."""
    error: float
    """The root mean square error in the folds that chose the subset, and so optimistic."""
