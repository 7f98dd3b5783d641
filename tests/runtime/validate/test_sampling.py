import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textspec.runtime.errors import DataError
from textspec.runtime.validate.sampling import draw_sample


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 200), min_size=1, max_size=8), st.floats(0, 1))
def test_exactly_n_are_drawn_and_stand_for_each_stratum(sizes, share):
    random, n = np.random.default_rng(0), max(len(sizes), round(share * sum(sizes)))
    strata = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    drawn, probability = draw_sample(strata, n, random.random(len(strata)))
    assert drawn.sum() == n
    assert np.bincount(strata, drawn / probability) == pytest.approx(sizes)
    shares = n * np.array(sizes) / sum(sizes)
    assert shares.min() < 1 or (np.abs(np.bincount(strata, drawn) - shares) < 1).all()


@pytest.mark.parametrize(("n", "cause"), [(2, "number of strata"), (5, "more than the table has")])
def test_an_impossible_size_is_refused(n, cause):
    with pytest.raises(DataError, match=cause):
        draw_sample(np.array([0, 1, 2, 2]), n, np.zeros(4))
