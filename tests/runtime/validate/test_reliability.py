import krippendorff
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textspec.runtime.errors import DataError
from textspec.runtime.validate.bootstrap import Resampling
from textspec.runtime.validate.reliability import measure_reliability


def measure(coders, level="nominal"):
    return measure_reliability([pl.Series(coder) for coder in coders], level, None, Resampling(100))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 999), st.integers(2, 5), st.sampled_from(["nominal", "ordinal", "interval"]))
def test_alpha_equals_the_krippendorff_packages(seed, coders, level):
    random = np.random.default_rng(seed)
    codes = random.choice([1, 2, 3.5, 10, np.nan], (coders, 30))
    codes[1, :15] = codes[0, :15]
    assert measure(codes, level)[0].value == pytest.approx(krippendorff.alpha(codes, level_of_measurement=level))


def test_agreement_is_the_share_of_pairs_averaged_over_rows():
    _, agreement = measure([["a", "a", "b", "a"], ["a", "a", "a", ""], ["a", "b", None, None]])
    assert (agreement.value, agreement.n) == (pytest.approx((1 + 1 / 3 + 0) / 3), 3)


def test_factors_give_the_order_that_text_lacks():
    words = [["low", "mid", "high", "low"], ["low", "high", "high", "mid"]]
    factors = [pl.Series(coder, dtype=pl.Enum(["low", "mid", "high"])) for coder in words]
    expected = krippendorff.alpha([[0, 1, 2, 0], [0, 2, 2, 1]], level_of_measurement="ordinal")
    assert measure(factors, "ordinal")[0].value == pytest.approx(expected)
    with pytest.raises(DataError, match="no order"):
        measure(words, "ordinal")


def test_coders_must_share_a_row_and_a_spelling():
    with pytest.raises(DataError, match="two coders"):
        measure([[1, None], [None, 1]])
    with pytest.raises(DataError, match="only in case"):
        measure([["yes", "no"], ["Yes", "no"]])


def test_coders_who_never_agree_on_numbers_get_an_alpha():
    codes = [[1, 2, 1], [3, 4, 4]]
    assert measure(codes)[0].value == pytest.approx(krippendorff.alpha(codes, level_of_measurement="nominal"))
