import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidInput
from app.solvers.simulation import nir_mixtures
from tests.analysis.first_order.calibrating import calibrate, marked, predict

SIMULATED = nir_mixtures(0, 90, 120)
X, Y = SIMULATED.values[:60], SIMULATED.concentrations[:60]
NEW, TRUTH = SIMULATED.values[60:], SIMULATED.concentrations[60:]
RANK_THREE = Y @ X[:3]


def test_each_analyte_is_fitted_on_its_own_references():
    references = Y.copy()
    references[:20, 1] = np.nan
    seen = []
    report, model = calibrate(X, references, progress=seen.append)
    _, alone = calibrate(X[20:], Y[20:, 1])
    assert [analyte.standards for analyte in report.analytes] == [60, 40, 60]
    assert predict(model, NEW, 1).value == pytest.approx(predict(alone, NEW).value)
    assert predict(model, NEW, 2).value == pytest.approx(TRUTH[:, 2], abs=0.3)
    assert (report.validation.folds, report.warnings) == (10, [])
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_the_default_rule_takes_fewer_components_than_the_minimum():
    noisy = Y[:, 0] + np.random.default_rng(0).normal(scale=0.5, size=60)
    least = calibrate(X, noisy, component_rule="minimum")[0].analytes[0]
    default, _ = calibrate(X, noisy)
    assert least.components == np.argmin(least.rmsecv_by_components) + 1
    # Choosing the count is part of the procedure, so its luck does not count.
    assert least.rmsecv > min(least.rmsecv_by_components)
    assert default.method.components == default.analytes[0].components < least.components


@pytest.mark.parametrize(("x_scale", "y_scale"), [(1e-12, 1e-6), (1e12, 1), (1e45, 1e45)])
def test_units_change_neither_the_answer_nor_its_error(x_scale, y_scale):
    plain = predict(calibrate(X, Y[:, 0])[1], NEW)
    scaled = predict(calibrate(X * x_scale, Y[:, 0] * y_scale)[1], NEW * x_scale)
    for field in ("value", "standard_error", "blank_error"):
        assert getattr(scaled, field) / y_scale == pytest.approx(getattr(plain, field), rel=1e-6)
    assert np.array_equal(marked(scaled, "warning"), marked(plain, "warning"))


@pytest.mark.parametrize("twins", ["groups", "duplicates", "undeclared replicates"])
def test_twins_do_not_validate_each_other(twins):
    rng = np.random.default_rng(0)
    spectra, references = rng.normal(size=(20, 80)).repeat(3, 0), rng.normal(size=20).repeat(3)
    if twins != "duplicates":
        spectra += 0.01 * rng.normal(size=spectra.shape)
    if twins != "undeclared replicates":
        references += 0.01 * rng.normal(size=60)
    groups = np.arange(60) // 3 if twins == "groups" else None
    report, _ = calibrate(spectra, references, groups)
    assert report.analytes[0].rmsecv > 0.8 * references.std()


def test_shuffled_references_give_a_model_that_says_so():
    report, model = calibrate(X, np.random.default_rng(0).permutation(Y[:, 0]))
    assert [warning.code for warning in report.warnings] == ["no_predictive_power"]
    assert marked(predict(model, NEW), "rejected").all()


def test_noise_free_mixtures_are_exact_and_accepted():
    report, model = calibrate(RANK_THREE, Y[:, 0])
    found = predict(model, TRUTH @ X[:3])
    assert report.analytes[0].components == 3
    assert np.all(np.abs(found.value - TRUTH[:, 0]) < 2 * found.standard_error)
    assert found.standard_error.max() < 1e-5
    assert not marked(found, "rejected").any()


def test_a_count_within_the_rank_is_not_refused_when_the_fit_converges_early():
    rng = np.random.default_rng(0)
    spectra = rng.normal(size=(1000, 40))
    report, _ = calibrate(spectra, spectra.sum(axis=1), components=40)
    assert report.analytes[0].components < 40
    assert report.analytes[0].rmsecv < 1e-8
    assert "not 40" in report.notes[0]


@pytest.mark.parametrize(
    ("spectra", "references", "options", "code", "cause"),
    [
        (X[:20], Y[:20], {"components": 25}, "too_many_components", "at most 17"),
        (X[:, :4], Y, {"components": 5}, "too_many_components", "at most 4"),
        (RANK_THREE, Y, {"components": 5}, "too_many_components", "at most 3"),
        (X[:8], Y[:8], {"folds": 9}, "too_many_folds", "at most 8"),
        (X[:2], Y[:2], {}, "too_few_standards", "at least 3"),
        (X[:3], Y[:3], {"groups": [0, 0, 1]}, "too_few_standards", "no two spectra"),
        (X, Y, {"groups": [0] * 60}, "too_few_groups", "one group"),
        (X * 0, Y, {}, "too_few_groups", "one spectrum"),
        (X, Y * [1, 0, 1] + 0.1, {}, "constant_reference", "0.1 for 'analyte1'"),
        (X * np.nan, Y, {}, "too_many_missing_cells", "in common"),
    ],
)
def test_what_the_data_cannot_support_is_refused(spectra, references, options, code, cause):
    with pytest.raises(InvalidInput, match=cause) as refusal:
        calibrate(spectra, references, **options)
    assert refusal.value.code == code


def test_missing_channels_and_empty_standards_are_left_out_and_named():
    spectra = X.copy()
    spectra[:, :10] = spectra[3, 50] = spectra[7] = np.nan
    report, model = calibrate(spectra, Y[:, 0])
    unused = [*range(10), 50]
    _, expected = calibrate(np.delete(np.delete(X, unused, 1), 7, 0), np.delete(Y[:, 0], 7))
    wanted = predict(expected, np.delete(NEW, unused, 1)).value
    assert predict(model, NEW).value == pytest.approx(wanted)
    assert "11 of 120 channels" in report.notes[0]
    assert "s7" in report.notes[1]


def test_scattered_gaps_in_the_standards_cost_little():
    spectra = np.where(np.random.default_rng(0).random(X.shape) < 0.04, np.nan, X)
    report, model = calibrate(spectra, Y[:, 0])
    assert "interpolated" in report.notes[-1]
    errors = [predict(each, NEW).value - TRUTH[:, 0] for each in (model, calibrate(X, Y)[1])]
    assert np.linalg.norm(errors[0]) < 1.5 * np.linalg.norm(errors[1])


@given(st.integers(0, 10_000), st.integers(3, 14), st.integers(1, 12), st.sampled_from([0, 0.2]))
def test_any_small_table_is_refused_or_gives_numbers(seed, samples, channels, missing):
    rng = np.random.default_rng(seed)
    spectra = rng.integers(3, size=(samples + 4, channels)).astype(float)
    spectra[rng.random(spectra.shape) < missing] = np.nan
    try:
        _, model = calibrate(spectra[4:], rng.integers(3, size=samples).astype(float))
    except InvalidInput:
        return
    found = predict(model, spectra)
    assert np.all(marked(found, "rejected") | np.isfinite(found.value + found.standard_error))
    assert not np.any(found.standard_error <= 0)
