import numpy as np
import pytest
from scipy import stats

from app.solvers.statistics import agreement


def test_the_tests_equal_those_of_scipy():
    rng = np.random.default_rng(0)
    predicted = rng.uniform(0, 10, 30)
    references = 0.2 + 0.95 * predicted + rng.normal(0, 0.4, 30)
    errors = predicted - references

    bias = agreement.bias_significance(errors)
    line = agreement.reference_line(predicted, references)
    misses = agreement.excess_significance(np.arange(30) < 4, share=0.05)

    assert bias.p_value == pytest.approx(stats.ttest_1samp(errors, 0).pvalue)
    assert (line.slope, line.intercept) == pytest.approx(np.polyfit(predicted, references, 1))
    assert line.against_one.p_value == pytest.approx(stats.linregress(predicted, errors).pvalue)
    assert misses.p_value == pytest.approx(stats.binomtest(4, 30, 0.05, "greater").pvalue)
    assert misses.critical == stats.binom.ppf(0.95, 30, 0.05)


@pytest.mark.parametrize("count", [6, 40])
def test_each_test_raises_one_false_alarm_in_twenty(count):
    rng, alarms = np.random.default_rng(count), []
    for _ in range(2000):
        predicted, errors = rng.uniform(0, 10, count), rng.normal(size=count)
        claimed = np.sqrt(rng.chisquare(25) / 25)
        tests = (
            agreement.bias_significance(errors),
            agreement.reference_line(predicted, predicted - errors).against_one,
            agreement.scatter_significance(errors, expected=claimed, freedom=25),
        )
        assert all(test.is_significant == (test.statistic > test.critical) for test in tests)
        alarms.append([test.is_significant for test in tests])
    assert np.mean(alarms, axis=0) == pytest.approx([0.05] * 3, abs=0.015)


def test_wrong_values_do_not_hide_one_another_or_behind_a_bias():
    errors = 5 + np.random.default_rng(1).normal(size=30)
    errors[:4] += 10
    assert agreement.outlying(errors, np.ones(30)).nonzero()[0].tolist() == [0, 1, 2, 3]


def test_exact_agreement_gives_finite_statistics():
    exact = np.arange(5.0)
    assert agreement.bias_significance(0 * exact).p_value == 1
    assert np.isfinite(agreement.bias_significance(np.ones(5)).statistic)
    assert not agreement.reference_line(exact, exact).against_one.is_significant
    assert agreement.reference_line(exact, np.ones(5)) is None
