import datetime

import numpy as np
import polars as pl
import pytest

from textspec.runtime.use.groupings import Grouping


@pytest.mark.parametrize(
    "values",
    [[7, -2, 7, 3, -2], [2**63 - 1, -(2**63), 0, 0], [2**63 - 1, 2**63 - 2], [0.5, -1.0, 0.5], ["b", "Z", "é", "b"]],
)
def test_the_keys_are_the_sorted_values(values):
    grouping = Grouping.of(pl.Series(values))
    assert grouping.keys.tolist() == sorted(set(values))
    assert grouping.keys[grouping.codes].tolist() == values


def test_dates_are_grouped_by_their_days():
    dates = [datetime.date(1970, 1, 3), datetime.date(1969, 12, 31), datetime.date(1970, 1, 3)]
    grouping = Grouping.of(pl.Series(dates))
    assert (grouping.keys.tolist(), grouping.codes.tolist()) == ([-1, 2], [1, 0, 1])


def test_one_long_text_does_not_pad_every_key():
    texts = np.array(["word " * 10_000 + "a", "word " * 10_000 + "b", "short", "word " * 10_000 + "a"])
    grouping = Grouping.of(pl.Series(texts))
    assert (np.equal.outer(grouping.codes, grouping.codes) == np.equal.outer(texts, texts)).all()
    assert grouping.keys.nbytes < 1_000
