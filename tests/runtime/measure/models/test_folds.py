import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from textspec.runtime.errors import DataError
from textspec.runtime.measure.models.folds import _unite, forward_folds, hashed_folds


def hashes(rows, seed=0):
    return np.random.default_rng(seed).random(rows)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10_000), st.integers(20, 200), st.integers(10, 400))
def test_each_row_is_predicted_once_and_never_from_a_row_tied_to_it(seed, rows, values):
    random = np.random.default_rng(seed)
    ties = [np.arange(rows) // 2, random.integers(0, values, rows)]
    folds = hashed_folds(3, ties, hashes(rows), random.integers(0, 2, rows))
    assert sorted(np.concatenate([fold.predicts for fold in folds])) == list(range(rows))
    for fold in folds:
        for tie in ties:
            assert not set(tie[fold.learns]) & set(tie[fold.predicts])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10_000), st.integers(1, 300))
def test_united_ties_are_connected_components(seed, values):
    first, second = np.random.default_rng(seed).integers(0, values, (2, 120))
    _, expected = connected_components(sparse.csr_array((first == first[:, None]) | (second == second[:, None])))
    found = _unite(first, second)
    assert ((found == found[:, None]) == (expected == expected[:, None])).all()


def test_a_sentence_that_every_document_has_does_not_chain_them_into_one_fold():
    documents, texts = np.arange(200) // 10, np.where(np.arange(200) % 10, np.arange(200), 0)
    for fold in hashed_folds(5, [documents, texts], hashes(200), None):
        assert (len(fold.predicts), len(fold.learns)) == (40, 160 - 16)


def test_classes_are_spread_evenly_and_the_order_of_rows_plays_no_part():
    classes, keys, order = np.repeat([0, 1, 2], [83, 5, 12]), hashes(100), np.random.default_rng(1).permutation(100)
    folds = hashed_folds(5, [], keys, classes)
    assert np.ptp([np.bincount(classes[fold.predicts]) for fold in folds], axis=0).max() <= 1
    shuffled = hashed_folds(5, [], keys[order], classes[order])
    assert [set(order[fold.predicts]) for fold in shuffled] == [set(fold.predicts) for fold in folds]


def test_fewer_groups_than_folds():
    with pytest.raises(DataError, match="too few independent rows for 5 folds"):
        hashed_folds(5, [np.arange(40) % 4], hashes(40), None)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(1, 200), min_size=4, max_size=12))
def test_forward_folds_learn_from_all_of_the_past_and_nothing_else(sizes):
    times = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    folds = forward_folds(3, times)
    for fold in folds:
        assert len(fold.learns)
        assert list(fold.learns) == list(np.flatnonzero(times < times[fold.predicts].min()))
    assert len(folds[-1].learns) + len(folds[-1].predicts) == len(times)


def test_forward_blocks_are_of_equal_size():
    assert [len(fold.predicts) for fold in forward_folds(3, np.arange(120) // 10)] == [30, 30, 30]
