"""Trials on degenerate data. Each ends in a right answer or a documented refusal, or it raises."""

import warnings
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from app.errors import InvalidInput
from tests.support import in_process
from tests.support.degenerate import ODD_UNKNOWNS
from tests.support.payloads import codes
from tests.support.small_assays import ANALYTES, Samples

_MANUAL = "".join(page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
_ROOM = 3  # half-widths of the 95 % interval; of thousands of results, some miss by two by chance
_UNCHANGED = 0.05  # of the standard error; an iterative fit may stop elsewhere


@contextmanager
def trial(case, *, may_refuse=True):
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            yield
    except Exception as error:
        error.add_note(f"The case was: {case}")
        if not (may_refuse and isinstance(error, InvalidInput) and f"`{error.code}`" in _MANUAL):
            raise


def assert_right(results, truth):
    """Whatever is not rejected holds the truth, which is (samples, analytes)."""
    rows = list(dict.fromkeys(result["sample_id"] for result in results))
    assert len(rows) == len(truth)
    for result in results:
        true = truth[rows.index(result["sample_id"]), ANALYTES.index(result["analyte"])]
        if result["verdict"] == "rejected":
            assert result["reasons"]
        elif result["qualifier"] in ("<LOD", "<LOQ"):
            assert true < _ROOM * result["loq"], (true, result)
        else:
            reach = _ROOM * (result["interval"][1] - result["estimate"])
            assert abs(result["estimate"] - true) <= reach, (true, result)


def calibrated(setup, standards):
    return in_process.Calibration.of(setup.spectra(standards), **setup.options)


def results_of(setup, calibration, unknowns):
    return calibration.predict(setup.spectra(unknowns, known=False))["results"]


@cache
def sound(setup):
    """The calibration on sound standards, and its results."""
    with trial("sound", may_refuse=False):
        calibration = calibrated(setup, setup.standards)
        results = results_of(setup, calibration, setup.unknowns)
        assert_right(results, setup.unknowns.known)
        assert all(each["verdict"] != "rejected" and each["detected"] for each in results), results
    return calibration, results


def spoilt_standards(setup, cases):
    for case, spoil in cases.items():
        with trial(case):
            calibration = calibrated(setup, spoil(setup.standards))
            assert_right(results_of(setup, calibration, setup.unknowns), setup.unknowns.known)


def odd_unknowns(setup):
    """All in one batch, behind the sound ones."""
    (calibration, alone), unknowns = sound(setup), setup.unknowns
    odd = [spoil(unknowns.values[0]) for spoil, _ in ODD_UNKNOWNS.values()]
    batch = Samples(np.concatenate([unknowns.values, odd]), None)
    with trial("the batch", may_refuse=False):
        results = results_of(setup, calibration, batch)
    beside = results[: len(alone)]
    assert_right(beside, unknowns.known)
    assert [each["verdict"] for each in beside] == [each["verdict"] for each in alone]
    by_sample = np.reshape(results[len(alone) :], (len(odd), -1))
    for own, (case, (_, factor)) in zip(by_sample, ODD_UNKNOWNS.items(), strict=True):
        with trial(case):
            if factor is None:
                assert {each["verdict"] for each in own} == {"rejected"}, own
            else:
                assert_right(own, unknowns.known[:1] * (1 if setup.normalises else factor))


def other_units(setup, scales, *, may_refuse=False):
    calibration, usual = sound(setup)
    for signal, amounts in _possible(setup, scales):
        with trial((signal, amounts), may_refuse=may_refuse):
            scaled = calibrated(setup, setup.standards.scaled(signal, amounts))
            assert _choices(scaled.report) == _choices(calibration.report)
            results = results_of(setup, scaled, setup.unknowns.scaled(signal))
            for new, old in zip(results, usual, strict=True):
                assert _judgement(new) == _judgement(old)
                slack = _UNCHANGED * old["standard_error"]
                for field in ("estimate", "standard_error"):
                    assert new[field] / amounts == pytest.approx(old[field], abs=slack), field
                assert (new["loq"] or 0) / amounts == pytest.approx(old["loq"] or 0, rel=_UNCHANGED)


def spoilt_validations(setup, cases):
    for case, spoil in cases.items():
        with trial(case):
            report = sound(setup)[0].validate(setup.spectra(spoil(setup.repeated)))
            if report["passed"]:
                kept = [each for each in report["samples"] if each["verdict"] != "rejected"]
                assert kept
                assert all(s["estimate"] == pytest.approx(s["reference"], abs=0.01) for s in kept)


def spoilt_transfers(setup, method, cases, gain=1.01):
    for case, spoil in cases.items():
        with trial(case):
            spectra = setup.spectra(spoil(setup.repeated.scaled(gain)))
            moved = sound(setup)[0].transfer(spectra, {"name": method})
            results = results_of(setup, moved, setup.unknowns.scaled(gain))
            assert_right(results, setup.unknowns.known)


def spoilt_decompositions(setup, cases):
    for case, spoil in cases.items():
        with trial(case):
            report = _decomposed(setup, spoil(setup.standards))
            assert report["explained_variance_percent"] <= 100 + 1e-9
            assert report["residual_sum_of_squares"] >= 0


def decompositions_in_other_units(setup, scales, *, may_refuse=False):
    usual = _decomposed(setup, setup.standards)
    for signal, amounts in _possible(setup, scales):
        with trial((signal, amounts), may_refuse=may_refuse):
            report = _decomposed(setup, setup.standards.scaled(signal, amounts))
            assert report["components"] == usual["components"]
            assert codes(report["warnings"]) == codes(usual["warnings"])
            left, usually = (100 - each["explained_variance_percent"] for each in (report, usual))
            assert left == pytest.approx(usually, rel=0.01)


def _decomposed(setup, samples):
    return in_process.decompose(setup.spectra(samples), **setup.options)


def _possible(setup, scales):
    return [(signal if setup.has_signal_unit else 1, amounts) for signal, amounts in scales]


def _choices(report):
    return (
        report.method.name,
        report.preprocessing,
        [each.components for each in report.analytes],
        [each.code for each in report.warnings],
    )


def _judgement(result):
    return result["verdict"], result["qualifier"], codes(result["reasons"])
