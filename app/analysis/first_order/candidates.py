"""What `auto` tries on one-way spectra, the simplest first."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.schemas import methods as options
from app.schemas.spectrum_steps import Detrend, SavitzkyGolay, Snv, SpectrumStep

_FEWEST_CHANNELS = 24  # below this they are filters or sensors, not a spectrum to differentiate
_FEWEST_TO_SELECT = 20  # standards
_FEWEST_FOR_LOCAL = 100
# Handicaps on the validated error. A few channels picked on one batch often fail on the next.
_LARGER = 1.02
_FRAGILE = 1.2

Steps = Sequence[SpectrumStep]


@dataclass(frozen=True)
class Candidate:
    method: options.PlsFamily
    preprocessing: int | None
    """A position among the choices, or None for the one that suits plain PLS best."""
    handicap: float = 1.0


def preprocessings(channels: int) -> list[Steps]:
    """None learns from the standards, so each is computed once for all folds."""
    if channels < _FEWEST_CHANNELS:
        return [[]]
    slope = _derivative(1, channels, wide=False)
    smooth_slope, curvature = (_derivative(degree, channels, wide=True) for degree in (1, 2))
    return [
        [],
        [Snv()],
        [Detrend()],
        [slope],
        [smooth_slope],
        [curvature],
        [Snv(), Detrend()],
        _shape_only(channels),
        [Snv(), smooth_slope],
        [Snv(), curvature],
        [slope, Snv()],
    ]


def candidates(samples: int, channels: int, choices: Sequence[Steps]) -> list[Candidate]:
    """`choices` are the preprocessings that these spectra can take."""
    plain, best = options.Pls(), None if len(choices) > 1 else 0
    tried = [Candidate(plain, 0), Candidate(plain, best)]
    if samples >= _FEWEST_TO_SELECT:
        tried.append(Candidate(options.BaggingPls(members=50), best, _LARGER))
    if samples >= _FEWEST_FOR_LOCAL:
        # What suits one global model says little about finding good neighbours.
        shapes = [at for at, steps in enumerate(choices) if steps == _shape_only(channels)]
        tried += [Candidate(options.LocalPls(), at, _LARGER) for at in (best, *shapes)]
    if samples >= _FEWEST_TO_SELECT and channels >= _FEWEST_CHANNELS:
        intervals = options.Sipls(intervals=12, combinations=(1, 2, 3))
        # A step that mixes channels can spoil the few that matter, so also try none.
        tried += [
            Candidate(plain.model_copy(update={"selection": selection}), at, _FRAGILE)
            for selection in (intervals, options.Cars())
            for at in (0, best)
        ]
    return list(dict.fromkeys(tried))


def _derivative(degree: int, channels: int, *, wide: bool) -> SavitzkyGolay:
    half = max(channels // 56, 4) if wide else max(channels // 140, 2)
    return SavitzkyGolay(window=2 * min(half, 100) + 1, derivative=degree)


def _shape_only(channels: int) -> Steps:
    return [Snv(), _derivative(1, channels, wide=False)]
