import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from textspec.runtime.errors import DataError
from textspec.runtime.validate import remarks
from textspec.runtime.validate.agreement import Grouping, measure_agreement
from textspec.runtime.validate.bootstrap import Resampling
from textspec.runtime.validate.kinds import Pairs, pair_columns

VALUES = [[True, False, None], [0, 1, None], [0.1, 0.2, -3.0, None], ["a", "b", "c", ""], ["0", "1", None]]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(VALUES), st.sampled_from(VALUES), st.integers(1, 14), st.integers(0, 5), st.integers(0, 9999))
def test_any_tiny_sample_gets_sound_figures_and_notes(estimates, truths, n, cluster_count, seed):
    random = np.random.default_rng(seed)
    try:
        pairs = pair_columns(*(pl.Series(kind)[random.integers(len(kind), size=n)] for kind in (estimates, truths)))
    except DataError:
        reject()
    clusters = random.integers(cluster_count, size=n) if cluster_count else None
    groups = Grouping(random.integers(3, size=n), [(("era", name),) for name in "xyz"])
    found = measure_agreement(pairs, clusters, groups, Resampling(100))
    for row in found.estimates:
        low, high = row.interval()
        assert math.isnan(low) or (low <= row.value <= high and 0 <= row.p_value("!=", 0.5) <= 1)
    assert found.gap is None or 0 <= found.gap.p <= 1
    if pairs.complete().any():
        notes = remarks.row_notes("all", pairs) + remarks.finding_notes("all", found, "`era`")
        assert "`era`" in notes[-1].text and "nan" not in notes[-1].text
        assert pairs.complete()[remarks.worst_rows(pairs)].all()


def test_the_worst_errors_are_the_largest_or_the_most_confident():
    numbers = Pairs(pl.Series([0.0, 0, 0, 0]), pl.Series([1.0, None, -5, 0]))
    assert remarks.worst_rows(numbers).tolist() == [2, 0]
    scores = np.array([[0.4, 0.6], [0.99, 0.01], [0.1, 0.9]])
    classes = Pairs(pl.Series(["a"] * 3), pl.Series(["b", "a", "b"]), order=("a", "b"), class_scores=scores)
    assert remarks.worst_rows(classes).tolist() == [2, 0]
