"""Simulated assays in which something befalls the spectra that the model does not expect."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from tests.support.assays import random_assay
from tests.support.payloads import calibrate, column, eems, predict


def moved(excitation_nm=0.0, emission_nm=0.0, widening=1.0):
    """Every band of the unknowns, as by a drift since the calibration."""

    def warped(axis, profiles, shift, width):
        peaks = axis[profiles.argmax(axis=0)]
        return np.transpose(
            [
                CubicSpline(axis, profile)(peak + (axis - shift - peak) / width)
                for profile, peak in zip(profiles.T, peaks, strict=True)
            ]
        )

    def measure(assay, standards, unknowns):
        later = replace(
            assay,
            excitation=warped(assay.excitation_nm, assay.excitation, excitation_nm, 1),
            emission=warped(assay.emission_nm, assay.emission, emission_nm, widening),
        )
        return assay.measure(standards), later.measure(unknowns)

    return measure


def spiked(assay, *sets):
    """Two spikes in every EEM, of up to ten times the peak."""
    for values in (measured := list(map(assay.measure, sets))):
        for cells in values.reshape(len(values), -1):
            cells[assay.rng.integers(len(cells), size=2)] += assay.rng.uniform(1, 10, 2)
    return measured


def smoothed(assay, *sets):
    """Noise that the instrument has filtered along the emission."""
    clean = list(map(assay.clean, sets))
    noise = (assay.rng.normal(scale=2 * assay.noise, size=each.shape) for each in clean)
    return [c + gaussian_filter1d(n, 1.5) for c, n in zip(clean, noise, strict=True)]


UPSETS = {
    "emission moved by 1 nm": moved(emission_nm=1),
    "emission moved by 3 nm": moved(emission_nm=3),
    "both axes moved by 2 nm": moved(2, 2),
    "emission bands 5 % wider": moved(widening=1.05),
    "two spikes in every EEM": spiked,
    "smoothed noise": smoothed,
}


def upset_trial(client, upset, seed, *, together=True, **options):
    """Four unknowns with one or two interferents: each result's verdict, its error, and the half
    width of its interval."""
    assay = random_assay(seed, analytes=1 + seed % 2, interferents=1 + seed // 2 % 2)
    grid, count = (assay.excitation_nm, assay.emission_nm), assay.analytes
    amounts, truth = assay.standards(7), assay.unknowns(4)
    standards, unknowns = UPSETS[upset](assay, amounts, truth)
    known = eems(*grid, standards, amounts[:, :count], "ab"[:count])
    calibration = calibrate(client, known, **options)
    results = [
        result
        for request in ([unknowns] if together else unknowns[:, None])
        for result in predict(client, calibration, eems(*grid, request))["results"]
    ]
    return (
        np.array([result["verdict"] for result in results]),
        np.abs(column({"results": results}, "estimate") - truth[:, :count].ravel()),
        np.array([np.ptp(result["interval"] or np.nan) / 2 for result in results]),
    )


def upset_outcomes(client, upset, seeds, **options):
    trials = (upset_trial(client, upset, seed, **options) for seed in seeds)
    return map(np.concatenate, zip(*trials, strict=True))
