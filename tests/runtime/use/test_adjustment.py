import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textspec.runtime.use.adjustment import adjust


@pytest.mark.parametrize(("ours", "theirs"), [("bonferroni", "bonferroni"), ("BH", "fdr_bh"), ("holm", "holm")])
@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.sampled_from([0.0, 0.01, 1.0]) | st.floats(0, 1), min_size=1, max_size=8))
def test_equals_statsmodels(ours, theirs, p_values):
    multitest = pytest.importorskip("statsmodels.stats.multitest")
    assert adjust(p_values, ours) == pytest.approx(multitest.multipletests(p_values, method=theirs)[1])


def test_none_changes_nothing():
    assert adjust([0.3, 0.01], "none") == [0.3, 0.01]


def test_a_failed_test_still_counts():
    assert adjust([math.nan, 0.02], "holm") == pytest.approx([math.nan, 0.04], nan_ok=True)
