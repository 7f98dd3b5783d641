from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textspec.runtime.represent.sorting import count_by_row, number_pairs

# The largest leave no room in a key for a pair's position, and none for a second row.
numbers = st.sampled_from([0, 1, 2, 3, 2**20, 2**30, 2**31 - 2])


@given(st.lists(st.tuples(numbers, numbers), max_size=40))
def test_pairs_are_numbered_in_order(pairs):
    firsts, seconds = np.array(pairs, np.int32).reshape(-1, 2).T.copy()
    distinct = sorted({pair for pair in pairs if pair[0]})
    assert list(zip(*number_pairs(firsts, seconds, 5), strict=True)) == distinct
    assert firsts.tolist() == [5 + distinct.index(pair) if pair[0] else 0 for pair in pairs]


@given(st.lists(st.lists(st.integers(0, 4), max_size=9), max_size=12), st.sampled_from([4, 2**30, 2**31 - 1]))
def test_rows_are_counted_apart_however_wide_the_matrix(rows, width):
    columns = np.array([-1, width - 1, 0, 2, 1], np.int32)
    items = np.array([[item for row in rows for item in row]], np.int32)
    matrix = count_by_row(items, np.cumsum([0, *map(len, rows)]), columns, width)
    for row, start, end in zip(rows, matrix.indptr[:-1], matrix.indptr[1:], strict=True):
        expected = sorted(Counter(columns[item] for item in row if item).items())
        assert list(zip(matrix.indices[start:end], matrix.data[start:end], strict=True)) == expected
