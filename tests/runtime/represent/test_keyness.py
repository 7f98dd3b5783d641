import numpy as np
import polars as pl
import pytest
from scipy.stats import chi2_contingency

from textspec.runtime.errors import DataError
from textspec.runtime.represent.counts import count
from textspec.runtime.represent.keyness import keyness
from textspec.runtime.represent.rules import TokenRules
from textspec.runtime.represent.weighting import Weighting

COUNTS = count(pl.Series(["up up up rates", "up rates", "down rates rates", "down up", "ignored"]), TokenRules())
TARGET, REFERENCE = np.array([1, 1, 0, 0, 0], bool), np.array([0, 0, 1, 1, 0], bool)


def test_chi2_is_pearsons_with_a_sign():
    table = keyness(COUNTS, Weighting(), TARGET, REFERENCE)
    assert table.drop("chi2").rows() == [("up", 4, 1), ("rates", 2, 2), ("down", 0, 2)]
    for (_, a, b, chi2), sign in zip(table.rows(), (1, -1, -1), strict=True):
        assert chi2 == pytest.approx(sign * chi2_contingency([[a, b], [6 - a, 5 - b]], correction=False).statistic)


def test_binary_features_count_documents():
    table = keyness(COUNTS, Weighting(binary=True), TARGET, REFERENCE)
    assert table.drop("chi2").rows() == [("rates", 2, 1), ("up", 2, 1), ("down", 0, 2)]


def test_a_group_with_no_rows_is_refused():
    with pytest.raises(DataError, match="nothing to compare"):
        keyness(COUNTS, Weighting(), np.zeros(5, bool), REFERENCE)
