"""What `auto` tries on one-way spectra, the simplest first."""

from app.schemas import methods as options
from app.schemas.spectrum_steps import Detrend, SavitzkyGolay, Snv, SpectrumStep

_FEWEST_CHANNELS = 24  # below this they are filters or sensors, not a spectrum to differentiate
_FEWEST_TO_SELECT = 20  # standards
_FEWEST_FOR_LOCAL = 100
_MANY = 150


def preprocessings(channels: int) -> list[list[SpectrumStep]]:
    """None learns from the standards, so each is computed once for all folds."""
    if channels < _FEWEST_CHANNELS:
        return [[]]
    narrow, wide = (2 * max(channels // share, least) + 1 for share, least in ((140, 2), (56, 4)))

    def derivative(degree: int, window: int) -> SavitzkyGolay:
        return SavitzkyGolay(window=min(window, 201), derivative=degree)

    filters: list[list[SpectrumStep]] = [
        [derivative(1, narrow)],
        [derivative(1, wide)],
        [derivative(2, wide)],
    ]
    normalised: list[SpectrumStep] = [Snv()]
    return [
        [],
        [Snv()],
        [Detrend()],
        [Snv(), Detrend()],
        *filters,
        *(normalised + each for each in filters),
        [derivative(1, narrow), Snv()],
    ]


def methods(samples: int, channels: int) -> list[tuple[options.PlsFamily, bool]]:
    """Each with whether it gets the best preprocessing. Selection is tried without too, since a
    step that mixes channels can spoil the few that matter."""
    plain = options.Pls()
    tried: list[tuple[options.PlsFamily, bool]] = [(plain, False), (plain, True)]
    if samples >= _FEWEST_TO_SELECT and channels >= _FEWEST_CHANNELS:
        intervals = options.Sipls(
            intervals=12, combinations=[1, 2, 3] if samples <= _MANY else [1, 2]
        )
        for selection in (intervals, options.Cars()):
            tried += [(options.Pls(selection=selection), prepared) for prepared in (False, True)]
    if samples >= _FEWEST_TO_SELECT:
        tried.append((options.BaggingPls(members=50), True))
    if samples >= _FEWEST_FOR_LOCAL:
        tried.append((options.LocalPls(), True))
    return tried
