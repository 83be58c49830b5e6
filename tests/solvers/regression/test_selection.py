import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.solvers.regression import subsets
from app.solvers.regression.cars import select_cars
from app.solvers.regression.intervals import select_intervals
from app.solvers.simulation import nir_mixtures
from tests.support.ikpls_loops import Loops

seeds = st.integers(0, 10_000)
shapes = st.tuples(st.integers(20, 90), st.integers(24, 120))
every_way = pytest.mark.parametrize(
    "way", [subsets._by_grams, subsets._by_moments, subsets._one_by_one]
)
wide_and_tall = pytest.mark.parametrize("shape", [(60, 200), (600, 100)])


def problem(seed, samples, channels):
    drawn = nir_mixtures(seed, samples, channels)
    return drawn.values, drawn.concentrations[:, 0], np.arange(samples) % 4


def assert_agree(way, select, expected):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subsets, "_cheapest_way", lambda *_: way)
        patch.setattr(subsets, "_MOST_AT_ONCE", 4)
        found = select()
    assert (found.channels.tolist(), found.components) == (expected[0].tolist(), expected[1])
    assert found.error == pytest.approx(expected[2], rel=1e-6)


@every_way
@settings(max_examples=12)
@given(seeds, shapes, st.integers(1, 6), st.sampled_from([(1,), (2,), (1, 3)]))
def test_sipls_equals_a_loop_over_ikpls(way, seed, shape, components, sizes):
    data, options = problem(seed, *shape), {"intervals": 7, "sizes": sizes}
    expected = Loops(components).intervals(*data, **options)
    assert_agree(way, lambda: select_intervals(*data, components=components, **options), expected)


@every_way
@settings(max_examples=12)
@given(seeds, shapes, st.integers(1, 6), st.integers(2, 30))
def test_cars_equals_a_loop_over_ikpls(way, seed, shape, components, runs):
    data, options = problem(seed, *shape), {"runs": runs, "seed": seed}
    expected = Loops(components).cars(*data, **options)
    assert_agree(way, lambda: select_cars(*data, components=components, **options), expected)


@wide_and_tall
@pytest.mark.parametrize("scale", [1, 1e-40, 1e40])
def test_sipls_finds_the_two_planted_intervals_in_any_units(shape, scale):
    rng = np.random.default_rng(0)
    bands = rng.normal(size=(shape[0], 10))
    x = bands.repeat(shape[1] // 10, axis=1) + rng.normal(scale=0.3, size=shape)
    y, folds = bands[:, 2] - bands[:, 7], np.arange(shape[0]) % 5
    found = select_intervals(scale * x, y / scale, folds, components=3, intervals=10, sizes=(1, 2))
    assert set(found.channels // (shape[1] // 10)) == {2, 7}


@wide_and_tall
def test_cars_finds_the_planted_channels(shape):
    rng = np.random.default_rng(1)
    x = rng.normal(size=shape)
    y = x[:, [5, 40, 77]] @ [2, -2, 2] + rng.normal(scale=0.01, size=shape[0])
    found = select_cars(x, y, np.arange(shape[0]) % 5, components=5)
    assert {5, 40, 77} <= set(found.channels)
    assert found.error < 0.02


@wide_and_tall
@pytest.mark.parametrize("select", [select_cars, select_intervals])
def test_dead_channels_are_no_trouble(select, shape):
    x, y, folds = problem(2, *shape)
    x[:, : shape[1] // 2] = 0.5
    options = {"sizes": (1,)} if select is select_intervals else {}
    found = select(x, y, folds, components=4, **options)
    assert found.channels.max() >= shape[1] // 2
    assert found.error < y.std()
