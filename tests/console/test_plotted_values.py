"""What is plotted is what the model holds and the results say."""

import numpy as np
import pytest

from app.analysis.calibration import calibrate
from app.analysis.decomposition import decompose
from app.analysis.model import Model
from app.analysis.prediction import predict
from app.analysis.views import landscapes, regression
from app.db.arrays import encode_array
from app.plots.canvas import new_figure
from app.plots.drawings import components, runs
from app.plots.drawings import spectra as overlays
from app.plots.material import Material
from app.plots.orders import Order
from app.schemas.specifications import (
    CalibrationSpecification,
    DecompositionSpecification,
    PredictionSpecification,
)
from app.solvers.simulation import swanrf_paper
from app.solvers.statistics.joint_region import joint_region
from app.solvers.types import no_progress
from tests.harness.calls import standards, unknowns
from tests.support.in_process import as_set
from tests.support.payloads import eems, one_way

PAPER = swanrf_paper(0)
NOISE = 0.005


def paper(rows, **fields):
    known = PAPER.concentrations[rows, :3]
    axes = PAPER.excitation_nm, PAPER.emission_nm
    return as_set(eems(*axes, PAPER.values[rows], known, "ABC", **fields))


def fit(spectra, **options):
    report, stored = calibrate(spectra, CalibrationSpecification(**options), no_progress)
    return report, Model.unpack(stored)


def quantified(model, spectra):
    return predict(model, spectra, PredictionSpecification(), no_progress)


def material_of(**parts):
    order = Order(subject="prediction", drawing="", wide=False, parts=list(parts), analyte="a")
    return Material(order, list(parts.values()))


def axes_after(drawing, material):
    drawing(figure := new_figure(wide=False), material)
    return figure.axes[0]


@pytest.mark.parametrize(
    "method",
    [
        {"name": "parafac", "components": 3},
        {"name": "tucker", "components": 3},
        {"name": "tucker", "components": 3, "model": "tucker2"},
        {"name": "tucker", "components": 3, "model": "tucker2", "unreduced": "emission"},
    ],
)
def test_a_residual_map_adds_up_to_the_reported_residual(method):
    spectra = paper(slice(7))
    report = decompose(spectra, DecompositionSpecification(method=method), no_progress)

    stages = landscapes.of_resolved(spectra, "s4", report)

    squares = np.nansum((stages.corrected.values - stages.fitted) ** 2)
    assert squares == pytest.approx(report.diagnostics.samples[4].residual_sum_of_squares)


@pytest.mark.parametrize("method", [{"name": "parafac"}, {"name": "upls", "components": 3}])
def test_a_standard_is_fitted_down_to_its_noise(method):
    report, model = fit(spectra := paper(slice(7)), method=method)
    stages = landscapes.of_standard(spectra, "s2", model, report)
    assert np.nanstd(stages.corrected.values - stages.fitted) == pytest.approx(NOISE, rel=0.3)


def test_the_remainder_of_a_diluted_unknown_is_its_interferent():
    report, model = fit(paper(slice(7)), method={"name": "parafac"})
    spectra = paper(slice(7, 9), dilution=[5, 5])

    stages = landscapes.of_unknown(spectra, "s1", model, report, quantified(model, spectra).results)

    planted = PAPER.concentrations[8, 3] * np.outer(PAPER.excitation[:, 3], PAPER.emission[:, 3])
    assert np.nanmax(np.abs(stages.corrected.values - stages.fitted - planted)) < 5 * NOISE


@pytest.mark.parametrize(
    "method",
    [
        {"name": "pls"},
        {"name": "pls", "selection": {"name": "sipls", "intervals": 4, "combinations": [2]}},
        {"name": "bagging_pls", "members": 5, "selection": {"name": "cars", "runs": 5}},
    ],
)
def test_coefficients_on_preprocessed_spectra_give_the_estimates(method):
    steps = [{"name": "savitzky_golay", "window": 5}, {"name": "ranges", "ranges": [[1400, 2300]]}]
    _, model = fit(as_set(standards()), method=method, preprocessing=steps)
    new = as_set(unknowns(5))
    results = quantified(model, new).results[1::2]

    prepared, found = regression.preprocessed(model, "b", new), regression.coefficients(model, "b")

    (axis,) = prepared.grid.points()
    assert (np.isnan(prepared.values[0]) == ((axis < 1400) | (axis > 2300))).all()
    offsets = [r.estimate for r in results] - np.nansum(prepared.values * found.values, axis=1)
    assert np.ptp(offsets) < 1e-8
    distances = regression.distances(model, "b", new)[1]
    assert distances["q_residual"] == pytest.approx([r.diagnostics["q_residual"] for r in results])


def test_a_recomputed_error_curve_is_that_of_plain_pls():
    report, model = fit(spectra := as_set(standards()), method={"name": "pls"})
    reported = report.analytes[0].rmsecv_by_components
    assert regression.errors_by_components(model, "a", spectra)[:12] == pytest.approx(reported[:12])


def test_the_ellipse_is_the_edge_of_the_joint_test():
    _, model = fit(as_set(standards()), method={"name": "pls"})
    report = quantified(model, as_set(unknowns(8)))
    known, found = np.array([(r.recovery.expected, r.estimate) for r in report.results[::2]]).T
    material = material_of(report=report.model_dump_json(exclude={"results"}))
    material.results = report.results

    axes = axes_after(runs.ellipse, material)

    for slope, intercept in axes.patches[0].get_xy()[::25]:
        # Taking this line off the results makes it the ideal one.
        region = joint_region(known, found - intercept - (slope - 1) * known)
        assert region.f == pytest.approx(region.f_critical, rel=1e-5)


def test_each_analyte_names_its_own_profile():
    report, _ = fit(paper(slice(7)), method={"name": "parafac"})
    order = Order(subject="calibration", drawing="", wide=True, parts=["report"])

    axes = axes_after(components.profiles, Material(order, [report.model_dump_json()]))

    assert [text.get_text() for text in axes.figure.legends[0].get_texts()] == list("ABC")
    for line, planted in zip(axes.lines[1:], PAPER.excitation.T[:3], strict=True):
        assert line.get_ydata() == pytest.approx(planted / np.linalg.norm(planted), abs=0.005)


def test_thinning_keeps_an_odd_spectrum():
    values = np.random.default_rng(0).normal(size=(1000, 20))
    values[333, 7] = 50
    spectra = as_set(one_way(np.arange(4000, 4020), values, axis_unit="cm-1"))

    material = material_of(header=spectra.header.model_dump_json(), array=encode_array(values))

    axes = axes_after(overlays.as_measured, material)

    lines = axes.collections[0].get_segments()
    assert (len(lines), max(line[:, 1].max() for line in lines)) == (200, 50)
    assert axes.xaxis_inverted()


def test_no_line_bridges_a_stretch_that_was_not_measured():
    spectra = as_set(one_way([1, 2, 3, 50, 51, 52], np.ones((1, 6))))
    material = material_of(
        header=spectra.header.model_dump_json(), array=encode_array(spectra.values)
    )

    (line,) = axes_after(overlays.as_measured, material).collections[0].get_paths()

    assert np.isnan(line.vertices[:, 1]).tolist() == [False] * 3 + [True] + [False] * 3
