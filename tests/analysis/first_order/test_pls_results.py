import numpy as np
import pytest
from scipy.stats import t

from app.solvers.simulation import gaussian, nir_mixtures
from tests.analysis.first_order.calibrating import calibrate, covered, marked, predict
from tests.support.public_data import load

SIMULATED = nir_mixtures(1, 260, 150)
NEW, TRUTH = SIMULATED.values[60:], SIMULATED.concentrations[60:, 0]


@pytest.fixture(scope="module")
def model():
    return calibrate(SIMULATED.values[:60], SIMULATED.concentrations[:60, 0])[1]


@pytest.mark.parametrize("standards", [20, 60, 200])
def test_intervals_cover_simulated_samples(standards):
    hits, rejections = [], []
    for seed in range(12):
        simulated = nir_mixtures(seed, standards + 100, 100)
        x, y = simulated.values, simulated.concentrations[:, 0]
        found = predict(calibrate(x[100:], y[100:])[1], x[:100])
        hits.append(covered(found, y[:100]))
        rejections.append(marked(found, "rejected"))
    assert 0.93 <= np.mean(hits) <= 0.99
    assert np.mean(rejections) < 0.02


def test_blanks_are_detected_one_time_in_twenty_and_samples_at_the_lod_nearly_always():
    rng = np.random.default_rng(0)
    pure = gaussian(np.arange(80), np.array([[30], [38], [50]]), 8)

    def measure(amounts):
        return amounts @ pure + rng.normal(scale=0.02, size=(len(amounts), 80))

    blanks, at_lod = [], []
    for _ in range(20):
        amounts, others = rng.uniform(0, 1, (2, 50, 3))
        _, fitted = calibrate(measure(amounts), amounts[:, 0])
        others[:, 0] = 0
        found = predict(fitted, measure(others))
        critical = t.ppf(0.95, found.degrees_of_freedom) * found.blank_error
        blanks.append(found.value > critical)
        others[:, 0] = 2 * critical
        at_lod.append(predict(fitted, measure(others)).value > critical)
    assert 0.02 < np.mean(blanks) < 0.08
    assert 0.92 < np.mean(at_lod) < 0.99


def test_a_sample_is_the_same_alone_or_in_a_batch(model):
    batch = NEW[:4].copy()
    batch[1, 5] = batch[2] = np.nan
    batch[3] = 1e300
    together = predict(model, batch)
    assert marked(together, "rejected").tolist() == [False, False, True, True]
    for row in (0, 1):
        alone = predict(model, batch[[row]])
        assert alone.value[0] == pytest.approx(together.value[row], rel=1e-12)
        assert alone.standard_error[0] == pytest.approx(together.standard_error[row], rel=1e-9)


@pytest.mark.parametrize("gaps", [[70], slice(0, 150, 10), slice(40, 60)])
def test_filled_gaps_are_declared_and_keep_the_interval_honest(model, gaps):
    spectra = NEW.copy()
    spectra[:, gaps] = np.nan
    found = predict(model, spectra)
    assert marked(found, "missing_cells").all()
    assert covered(found, TRUTH).mean() > 0.9
    assert found.standard_error.mean() > predict(model, NEW).standard_error.mean()


def test_a_gap_over_the_analytes_only_band_is_rejected():
    rng = np.random.default_rng(0)
    amounts = rng.uniform(size=(41, 2))
    spectra = amounts @ gaussian(np.arange(100), np.array([[20], [70]]), 1.5)
    spectra += rng.normal(scale=1e-3, size=spectra.shape)
    spectra[0, 13:28] = np.nan
    found = predict(calibrate(spectra[1:], amounts[1:, 0])[1], spectra[:1])
    assert marked(found, "too_many_missing_cells").all()


def test_a_new_species_is_rejected(model):
    band = 0.02 * gaussian(SIMULATED.wavelength_nm, 1700, 30)
    assert marked(predict(model, NEW + band), "spectral_outlier").all()


def test_a_trace_of_a_new_species_widens_the_interval_that_it_biases(model):
    hits = []
    for centre in range(1200, 2400, 100):
        found = predict(model, NEW + 0.006 * gaussian(SIMULATED.wavelength_nm, centre, 40))
        hits.extend(covered(found, TRUTH)[marked(found, "high_residual")])
    assert len(hits) > 200
    assert np.mean(hits) > 0.9


def test_a_sample_far_beyond_the_standards_is_rejected(model):
    latent = model.models[0].latent
    found = predict(model, latent.centre + np.outer([1, 30], latent.loadings[0]))
    assert marked(found, "score_outlier").tolist() == [False, True]
    assert found.diagnostics["t_squared"] == pytest.approx([1, 900])


def test_real_samples_pass_and_are_covered():
    hits, rejected, doubted = [], [], []
    for name in ("barley", "beer", "corn", "diesel", "gasoline", "soil"):
        data = load(f"nir_{name}")
        is_new = np.arange(len(data["X"])) % 3 == 2
        _, fitted = calibrate(data["X"][~is_new], data["Y"][~is_new])
        for analyte, truth in enumerate(data["Y"][is_new].T):
            found = predict(fitted, data["X"][is_new], analyte)
            known = ~np.isnan(truth)
            hits.extend(covered(found, np.where(known, truth, 0))[known])
            rejected.extend(marked(found, "spectral_outlier", "score_outlier", "inverted_spectrum"))
            doubted.extend(marked(found, "high_residual", "high_leverage", "no_close_standard"))
            assert marked(predict(fitted, 10 ** -data["X"], analyte), "rejected").mean() > 0.95
    assert 0.93 < np.mean(hits) < 0.98
    assert np.mean(rejected) < 0.02
    assert np.mean(doubted) < 0.06


def test_intervals_allow_for_nearly_as_many_components_as_standards():
    hits = []
    for seed in range(300):
        rng = np.random.default_rng(seed)
        amounts = rng.uniform(1, 2, (26, 5))
        x = rng.normal(amounts @ gaussian(np.arange(40), rng.uniform(0, 40, (5, 1)), 6), 0.003)
        y = rng.normal(amounts[:, 0], 0.005)
        found = predict(calibrate(x[:6], y[:6])[1], x[6:])
        hits += covered(found, y[6:])[~marked(found, "rejected")].tolist()
    assert np.mean(hits) > 0.92
