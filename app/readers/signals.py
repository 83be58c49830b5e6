"""The names that files give their values, as the names that calibrations compare."""

import re

import numpy as np

from app.readers.faults import hint_conflict
from app.readers.parts import Array, Part

_SPELLINGS = {
    "absorbance": r"abs|absorbance|absorption|absorbanz|absorbancia|extinktion"
    r"|od|optical density|吸光度",
    "log_inverse_reflectance": r"log ?(10)? ?1 r|log inverse reflectance",
    "reflectance": r"refl|reflectance|reflection|reflectivity",
    "transmittance": r"trans|transmittance|transmission",
    "kubelka_munk": r"kubelka munk|k m|km",
    "intensity": r"intensity|counts|cps|(sample|reference) signal|single beam",
}
_LETTERS = {"a": "absorbance", "r": "reflectance", "t": "transmittance"}
_PREFERENCE = list(_SPELLINGS)
_RATIOS = ("reflectance", "transmittance")
_PERCENT_FROM = 2.0


def signal_named(text: str, *, or_letter: bool = False) -> str | None:
    """A lone A, R or T counts only where it cannot be a sample's name."""
    lowered = text[:100].casefold()
    percent = bool(re.search(r"%|percent", lowered))
    for wording in (lowered, re.sub(r"[(\[].*", "", lowered)):
        words = " ".join(re.findall(r"[^\W_]+", wording.replace("percent", "")))
        found = next((name for name, how in _SPELLINGS.items() if re.fullmatch(how, words)), None)
        if found := found or (_LETTERS.get(words) if or_letter or percent else None):
            return f"{found}_percent" if percent and found in _RATIOS else found
    return None


def preferred(signals: list[str | None], wanted: str | None) -> str | None:
    """The one to read of those in a file: as asked, or else the most processed."""
    if wanted and wanted in signals:
        return wanted
    asked = [signal for signal in signals if wanted and _family(signal) == _family(wanted)]
    ranks = {name: rank for rank, name in enumerate(_PREFERENCE)}
    unranked = ranks["intensity"] - 0.5
    return min(
        asked or signals,
        key=lambda signal: ranks.get((signal or "").removesuffix("_percent"), unranked),
    )


def settle_signal(part: Part, wanted: str | None, notes: list[str]) -> None:
    stated = part.about.get("signal")
    if stated and wanted and _family(stated) != _family(wanted):
        raise hint_conflict("signal", f"'{wanted}'", f"the file holds {stated}")
    # Asking for transmittance picks it from the file, and does not make percent a fraction.
    if wanted and not (stated and signal_named(wanted) in _RATIOS):
        part.about["signal"] = wanted
    elif stated in _RATIOS and _looks_like_percent(part.values):
        part.about["signal"] = f"{stated}_percent"
        notes.append(f"The {stated} was taken as percent, from its size.")


def _family(signal: str | None) -> str:
    """Signals that a file's own label does not tell apart."""
    name = (signal_named(signal or "") or "intensity").removesuffix("_percent")
    return "absorbance" if name == "log_inverse_reflectance" else name


def _looks_like_percent(values: Array) -> bool:
    return bool(np.mean(values > _PERCENT_FROM) > 0.1)
