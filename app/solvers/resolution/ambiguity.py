"""Rotational ambiguity: how far the solutions that fit alike lie apart, and which suits the
reference concentrations."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from app.solvers.least_squares import solve_rows
from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.frame import Frame, Knowledge, found_in_known
from app.solvers.resolution.starts import purest
from app.solvers.types import Array, Progress

MOST_SPECIES = 8
_MOST_SEARCHES = 50
_FAINT = 0.01
_PULL_TO_START = 1e-6  # settles what the references leave open


def _rotated(solution: Bilinear, mixing: Array) -> Bilinear:
    spectra = np.linalg.solve(mixing, solution.spectra.T).T
    return replace(solution, concentrations=solution.concentrations @ mixing, spectra=spectra)


def unconstrained(values: Array, concentrations: Array) -> Bilinear:
    """The least-squares spectra, and what they read in the data. Clipping would bias both."""
    spectra = solve_rows(concentrations.T @ concentrations, values.T @ concentrations)
    return Bilinear(solve_rows(spectra.T @ spectra, values @ spectra), spectra)


def scaled_to_references(solution: Bilinear, knowledge: Knowledge) -> Bilinear:
    """Each profile as large as its references, unless closure has set the sizes."""
    if knowledge.constraints.totals is not None:
        return solution
    amounts = np.vstack([solution.concentrations, *found_in_known(solution, knowledge).values()])
    wanted = np.linalg.norm(np.nan_to_num(knowledge.references), axis=0)
    found = np.linalg.norm(amounts * ~np.isnan(knowledge.references), axis=0)
    # A profile that is next to nothing at its references has yet to be rotated.
    found = np.maximum(found, _FAINT * np.abs(amounts).max(axis=0))
    is_set = (wanted > 0) & (found > 0)
    return solution.rescaled(np.divide(wanted, found, out=np.ones(len(found)), where=is_set))


def nearest_to_references(solution: Bilinear, knowledge: Knowledge) -> Bilinear:
    """The rotation that brings the concentrations closest to the references."""
    frame = Frame(solution, knowledge)
    known, identity = ~np.isnan(frame.references), np.eye(len(frame.heights))
    # In hundredths of a profile's height, which the optimiser's tolerance suits.
    weights = 100 * known / np.sqrt(np.maximum(known.sum(axis=0), 1))
    targets = np.nan_to_num(frame.references)

    def misfit(flat: Array) -> tuple[float, Array]:
        mixing = flat.reshape(identity.shape)
        misses, shift = weights * (frame.amounts @ mixing - targets), mixing - identity
        size = np.sqrt(np.vdot(misses, misses) + _PULL_TO_START * np.vdot(shift, shift) + 1e-4)
        slope = frame.amounts.T @ (weights * misses) + _PULL_TO_START * shift
        return size / 100, slope.ravel() / size / 100

    mixing = frame.region(np.zeros((0, identity.size))).minimise(misfit)
    return _rotated(solution, frame.outside(mixing))


def extreme_solutions(
    solution: Bilinear, knowledge: Knowledge, progress: Progress
) -> list[Bilinear]:
    """The rotations that give the most and the least of each species in telling samples.

    In the spirit of Gemperline, Anal. Chem. 71 (1999) 5398, but for concentrations.
    """
    frame = Frame(solution, knowledge)
    region, size = frame.region(frame.reference_bands()), len(frame.heights)
    amounts = frame.solution.concentrations
    probes = amounts[purest(amounts)]
    if 2 * size**2 > _MOST_SEARCHES:  # all the others together, and a contrast among them
        probes = np.array([np.ones(size), (-1.0) ** np.arange(size)]) @ probes / 2
    aims = list(product(range(size), [*probes, *-probes]))
    found = []
    for done, (species, probe) in enumerate(aims):
        mixing = region.minimise(partial(frame.amount, species, probe))
        found.append(_rotated(solution, frame.outside(mixing)))
        progress(done / len(aims))
    return found
