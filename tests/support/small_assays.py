"""A small sound assay for everything in the table of methods."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from app.analysis.methods import catalogue
from app.solvers.simulation import gaussian
from tests.support.arrays import arrays
from tests.support.payloads import eems, one_way

ANALYTES = ("a", "b")
STANDARDS, UNKNOWNS = 12, 2
_EXCITATION, _EMISSION = np.linspace(250, 290, 7), np.linspace(380, 470, 10)
_WAVELENGTHS, _TIMES = np.linspace(1100, 1560, 24), np.arange(3.0)
_NOISE = 1e-3

# What a method or a step needs on so few points, or to be quick.
_OPTIONS = {
    "bagging_pls": {"members": 5},
    "boosting_pls": {"members": 5},
    "swanrf": {"max_iterations": 100},
    "atld": {"max_iterations": 100},
    "saturation": {"level": 1e40},
    "crop": {"emission_nm": [390, 470]},
    "ranges": {"ranges": [[1120, 1540]]},
    "savitzky_golay": {"window": 5, "derivative": 1},
}
_VARIANTS = {
    "pls": {
        "sipls": {"selection": {"name": "sipls", "intervals": 4, "combinations": [2]}},
        "cars": {"selection": {"name": "cars", "runs": 5}},
    },
    "parafac": {
        "nonnegative": {"nonnegative": True, "components": 2},
        "shaped": {"unimodal": ["emission"], "smoothness": {"emission": "auto"}},
    },
    "upls": {"rbl": {"rbl": True}},
    "npls": {"rbl": {"rbl": True}},
    "tucker": {"tucker2": {"model": "tucker2"}},
    "mcr_als": {"kinetics": {"kinetics": {"scheme": "a->b"}}},
}
# These steps take a share of the light, which has no unit to change.
_FROM_ABSORBANCE = {
    "to_absorbance": lambda a: 10.0**-a,
    "kubelka_munk": lambda a: 1.1 + a - np.sqrt((a + 1.1) ** 2 - 1),
}


@dataclass(frozen=True)
class Samples:
    values: np.ndarray
    known: np.ndarray

    def __getitem__(self, rows):
        return Samples(self.values[rows], self.known[rows])

    def scaled(self, signal=1.0, amounts=1.0):
        return Samples(self.values * signal, self.known * amounts)


@dataclass(frozen=True)
class Setup:
    label: str
    use: str
    layout: str
    """A kind, or `cube` for an array with three axes."""
    method: dict = field(compare=False)
    step: str | None = None
    analytes: int = 2

    @property
    def names(self):
        return ANALYTES if "kinetics" in self.method else ANALYTES[: self.analytes]

    @property
    def options(self):
        steps = {"preprocessing": [_named(self.step)]} if self.step else {}
        return {"method": self.method} | steps

    @property
    def has_signal_unit(self):
        return self.step not in _FROM_ABSORBANCE

    @property
    def normalises(self):
        return self.step in ("snv", "msc", "emsc")

    @property
    def repeated(self):
        """The standards, measured once more."""
        again = self.standards
        return Samples(again.values + noise_like(again.values, seed=5), again.known)

    @property
    def standards(self):
        return self._samples[:STANDARDS]

    @property
    def unknowns(self):
        return self._samples[STANDARDS:]

    @property
    def _samples(self):
        sound = _mixtures(self.layout, len(self.names), "kinetics" in self.method)
        values = _FROM_ABSORBANCE.get(self.step, np.array)(sound.values)
        if self.normalises:  # a solvent's bands keep the scale
            values = values + 20 * np.cos(_WAVELENGTHS / 25) + 20
        return Samples(values, sound.known[:, : len(self.names)])

    def spectra(self, samples, *, known=True):
        """As a request has them."""
        given = samples.values, samples.known if known else None, self.names
        count = len(samples.values)
        if self.layout == "spectrum":
            return one_way(_WAVELENGTHS, *given, time=list(range(count)))
        extras = {}
        if self.step == "inner_filter":
            extras["absorbance"] = [{"wavelength_nm": [240, 480], "values": [0.1, 0.02]}] * count
        if self.layout == "eem":
            spectra = eems(_EXCITATION, _EMISSION, *given, **extras)
        else:
            axes = [("excitation", "nm", _EXCITATION), ("emission", "nm", _EMISSION)]
            spectra = arrays(axes + [("time", "s", _TIMES)] * (self.layout == "cube"), *given)
        if self.step == "raman_units":
            nm = np.arange(360.0, 441)
            scan = {"wavelength_nm": nm.tolist(), "values": gaussian(nm, 397, 5).tolist()}
            spectra["raman_scan"] = scan
        return spectra


def setups(use):
    """Each method on each kind that it takes, its variants, and each step before a method."""
    found = []
    for entry in catalogue():
        name, kind = entry.name, entry.kinds[0]
        if entry.use == use:
            layouts = entry.kinds + ["cube"] * (name in ("parafac", "tucker"))
            found += [Setup(f"{name}-{each}", use, each, _named(name)) for each in layouts]
            found += [
                Setup(f"{name}-{label}", use, kind, _named(name) | options)
                for label, options in _VARIANTS.get(name, {}).items()
            ]
        elif entry.use == "preprocessing" and (host := _host(use, kind, name)):
            found.append(Setup(f"{host}-{name}", use, kind, {"name": host}, name))
    return found


def noise_like(array, seed):
    return np.random.default_rng(seed).normal(scale=_NOISE, size=array.shape)


def _host(use, kind, step):
    if use == "decomposition":
        return "pca" if kind == "spectrum" and step != "add_noise" else None
    return "pls" if kind == "spectrum" else "upls"


def _named(name):
    return {"name": name} | _OPTIONS.get(name, {})


@cache
def _mixtures(layout, species, is_reaction):
    levels = np.linspace(0, 1, STANDARDS)
    known = np.vstack([np.column_stack([levels, np.roll(levels, 5)]), [[0.4, 0.7], [0.65, 0.35]]])
    if is_reaction:
        left = np.exp(-0.25 * np.array([*range(STANDARDS), 2.5, 3.5]))
        known = np.column_stack([left, 1 - left])
    if layout == "spectrum":
        pure = gaussian(_WAVELENGTHS, np.array([[1270], [1390]]), 45) + 0.05
    else:
        excitation = gaussian(_EXCITATION, np.array([[262], [278]]), 11)
        emission = gaussian(_EMISSION, np.array([[410], [440]]), 18)
        pure = excitation[:, :, None] * emission[:, None, :]
        if layout == "cube":
            pure = pure[..., None] * np.exp(-np.outer([0.2, 0.7], _TIMES))[:, None, None, :]
    values = np.tensordot(known[:, :species], pure[:species], axes=1)
    return Samples(values + noise_like(values, seed=2), known)
