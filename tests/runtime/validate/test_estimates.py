import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint, proportions_ztest

from textspec.runtime.errors import DataError
from textspec.runtime.validate.estimates import Estimate, Estimates


@pytest.mark.parametrize(("hits", "n"), [(0, 12), (7, 10), (182, 249), (30, 30)])
def test_a_share_has_wilsons_interval_and_the_score_test(hits, n):
    share = Estimate("accuracy", hits / n, n, "share", n**-0.5)
    assert share.interval() == pytest.approx(proportion_confint(hits, n, method="wilson"))
    for operator, alternative in {">": "larger", "<": "smaller", "!=": "two-sided"}.items():
        _, expected = proportions_ztest(hits, n, 0.6, alternative, prop_var=0.6)
        assert share.p_value(operator, 0.6) == pytest.approx(expected)


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(["plain", "log", "shortfall", "share", "signed"]),
    st.floats(0.01, 0.99),
    st.floats(0.001, 0.5),
    st.sampled_from([3, 24.5, math.inf]),
)
def test_p_is_five_percent_at_the_ends_of_the_interval(scale, value, error, freedom):
    estimate = Estimate("metric", value, 100, scale, error, freedom)
    low, high = estimate.interval()
    assert low < value < high
    found = [estimate.p_value(">", low), estimate.p_value("<", high), estimate.p_value("!=", low)]
    assert found == pytest.approx([0.025, 0.025, 0.05])


def test_a_bound_outside_the_range_of_a_metric():
    assert Estimate("accuracy", 0.7, 50, "share", 0.1).p_value(">", 60) == 1
    assert Estimate("r2", 0.7, 50, "shortfall", 0.1).p_value(">", 1) == 1
    assert Estimate("rmse", 0.7, 50, "log", 0.1).p_value("<", 0) == 1


def test_a_metric_that_is_not_there_is_named():
    gains = tuple(Estimate("r2_gain", 0.1, 9, error=0.05, sample="holdout", group=(("model", m),)) for m in "ab")
    estimates = Estimates((*gains, Estimate("error_gap_p", 0.3, 9, sample="holdout")), "holdout")
    assert estimates.find("r2_gain", {"model": "b"}).p_value(">", 0) == pytest.approx(0.02275, abs=1e-5)
    for metric, group, words in [
        ("auc", None, "no metric `auc`"),
        ("r2_gain", None, "model=a; model=b"),
        ("r2_gain", {"model": "c"}, "model=c"),
        ("error_gap_p", None, "no interval"),
    ]:
        with pytest.raises(DataError, match=words):
            estimates.find(metric, group).p_value(">", 0)


def test_an_empty_holdout_is_never_replaced_by_the_training_rows():
    estimates = Estimates((Estimate("accuracy", 0.9, 99, "share", 0.1, sample="training"),), "holdout")
    with pytest.raises(DataError, match="`holdout` has no rows"):
        estimates.find("accuracy")
