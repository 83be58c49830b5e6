"""Simulated assays on arrays with named axes, and their trials through HTTP."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import shift

from app.solvers.columns import congruence
from app.solvers.multiway.trilinear import Factors
from app.solvers.multiway.tucker import TuckerModel
from app.solvers.simulation import gaussian
from tests.support.assays import ridges
from tests.support.payloads import calibrate, predict, samples
from tests.support.trials import covered

AXES = {
    "excitation": ("nm", np.arange(240, 341, 8.0)),
    "emission": ("nm", np.arange(300, 501, 8.0)),
    "time": ("min", np.linspace(0, 10, 12)),
    "pH": (None, np.array([3.0, 5.0, 6.5, 9.0])),
    "retention": ("min", np.linspace(4, 6, 90)),
    "wavelength": ("nm", np.arange(210, 350, 4.0)),
    "mass": ("m/z", np.arange(50.0, 80)),
    "sensor": (None, np.arange(14.0)),
}
LAYOUTS = {
    "HPLC-DAD": ("retention", "wavelength"),
    "GC-MS": ("retention", "mass"),
    "EEMs over time": ("time", "excitation", "emission"),
    "EEMs over pH": ("excitation", "emission", "pH"),
    "nothing smooth": ("sensor", "mass"),
}


def arrays(axes, *args, **fields):
    """A request's spectra. `axes` holds (name, unit, points)."""
    return {
        "kind": "array",
        "axes": [
            {"name": name, "unit": unit, "points": np.asarray(points, float).tolist()}
            for name, unit, points in axes
        ],
        "samples": samples(*args, **fields),
    }


@dataclass
class ArrayAssay:
    """The first `analytes` species are calibrated; the others are only in the unknowns."""

    names: tuple[str, ...]
    profiles: list[np.ndarray]
    analytes: int
    noise: float
    shot_noise: float
    scatter: np.ndarray | float
    rng: np.random.Generator
    jitter: float = 0.0
    """The standard deviation of each run's shift along the first axis, in points."""

    @property
    def axes(self):
        return [(name, *AXES[name]) for name in self.names]

    def measure(self, amounts):
        signal = Factors(amounts, self.profiles).reconstruct() + self.scatter
        if self.jitter:
            moves = self.jitter * self.rng.normal(size=len(signal))
            signal = np.array(
                [shift(s, (m, 0), mode="nearest") for s, m in zip(signal, moves, strict=True)]
            )
        spread = np.sqrt(self.noise**2 + self.shot_noise**2 * np.abs(signal))
        return signal + spread * self.rng.normal(size=signal.shape)

    def unknowns(self, count):
        return self.rng.uniform(0.15, 0.95, (count, self.profiles[0].shape[1]))

    def spectra(self, amounts):
        return arrays(self.axes, self.measure(amounts))

    def standards(self, count=6):
        amounts = np.zeros((count, self.profiles[0].shape[1]))
        for analyte in range(self.analytes):
            amounts[:, analyte] = np.roll(np.linspace(0.05, 1, count), 2 * analyte)
        known = amounts[:, : self.analytes]
        return arrays(self.axes, self.measure(amounts), known, "abc"[: self.analytes])


def array_assay(seed, names, *, analytes=1, interferents=1, scatter=False, noise=None):
    """Species overlap along every axis, and peak at about 1."""
    rng, count = np.random.default_rng(seed), analytes + interferents
    profiles = [_profiles(name, count, rng) for name in names]
    noise = noise or 10 ** rng.uniform(-3, -2)
    bands = 0.0
    if scatter:
        bands = ridges(AXES["excitation"][1], AXES["emission"][1], height=4, width=4)
        others = [at for at, name in enumerate(names) if name not in ("excitation", "emission")]
        bands = np.expand_dims(bands, others)
    return ArrayAssay(names, profiles, analytes, noise, 3 * noise * rng.integers(2), bands, rng)


def _profiles(name, count, rng):
    points = AXES[name][1][:, None]
    place = (points - points[0]) / np.ptp(points)
    spread = rng.permutation(count) - (count - 1) / 2
    if name == "time":
        return np.exp(-place * 1.5 * 1.8**spread)
    if name == "pH":
        return 0.2 + 0.8 / (1 + 10 ** (rng.choice([-1, 1], count) * (points - 6 - spread)))
    if name in ("mass", "sensor"):
        return rng.random((len(points), count)) ** 3
    if name == "retention":
        return gaussian(
            place, 0.5 + rng.uniform(0.04, 0.08) * spread, rng.uniform(0.04, 0.06, count)
        )
    return gaussian(place, 0.5 + rng.uniform(0.06, 0.12) * spread, rng.uniform(0.1, 0.17, count))


def worst_match(found, planted):
    """The product over the ways of the congruences of the component that is resolved worst."""
    alike = np.abs(np.prod(list(map(congruence, found, planted)), axis=0))
    return alike.max(axis=0).min()


def profiles_in(report):
    return [np.transpose(axis["profiles"]) for axis in report["profiles"]["axes"]]


def lone_figures(client, names, seeds, **options):
    """Three unknowns to an assay, each sent alone with one or two interferents. The first lacks
    the first analyte."""
    results, truth = [], []
    for seed in seeds:
        assay = array_assay(
            seed,
            names,
            analytes=1 + seed % 2,
            interferents=1 + seed // 2 % 2,
            scatter="emission" in names and seed % 3 == 0,
        )
        calibration, amounts = calibrate(client, assay.standards(), **options), assay.unknowns(3)
        amounts[0, 0] = 0
        for each in amounts:
            results += predict(client, calibration, assay.spectra(each[None]))["results"]
            truth += each[: assay.analytes].tolist()
    truth, kept = np.array(truth), np.array([each["verdict"] != "rejected" for each in results])
    errors = np.array([each["estimate"] for each in results], float) - truth
    stated = np.array([each["standard_error"] for each in results], float)
    detected = np.array([bool(each["detected"]) for each in results])
    return {
        "results": len(results),
        "rejected": 1 - kept.mean(),
        "coverage": covered(results, truth)[kept].mean(),
        "median_error": np.median(np.abs(errors[kept])),
        "median_standard_error": np.median(stated[kept]),
        "blanks_detected": detected[kept & (truth == 0)].mean(),
    }


def has_one_peak(profile):
    top, slack = np.argmax(profile), 1e-12
    rises, falls = np.diff(profile[: top + 1]), np.diff(profile[top:])
    return bool(min(profile) >= 0 and (rises >= -slack).all() and (falls <= slack).all())


def planted(seed, shape=(8, 12, 15), components=3, noise=0.01):
    """Random factors, and their noisy values."""
    rng = np.random.default_rng(seed)
    scores, *profiles = (rng.random((size, components)) ** 2 for size in shape)
    truth = Factors(scores, profiles)
    return truth, truth.reconstruct() + noise * rng.normal(size=shape)


def planted_tucker(seed, shape, sizes, noise=0.01):
    """Values of about unit size, from a random core."""
    rng = np.random.default_rng(seed)
    scores, *profiles = (
        np.linalg.qr(rng.normal(size=pair))[0] for pair in zip(shape, sizes, strict=True)
    )
    values = TuckerModel(scores, profiles, rng.normal(size=sizes)).reconstruct()
    return values / values.std() + noise * rng.normal(size=shape)
