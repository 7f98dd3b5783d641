import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference_text import awkward_texts
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from textspec.runtime.errors import DataError
from textspec.runtime.represent.counts import count
from textspec.runtime.represent.rules import TokenRules
from textspec.runtime.represent.weighting import Weighting, apply, learn

weightings = st.builds(
    Weighting,
    min_docs=st.sampled_from([1, 1, 2]),
    max_share=st.sampled_from([1.0, 0.75, 0.5]),
    binary=st.booleans(),
    idf=st.booleans(),
    sublinear=st.booleans(),
    normalize=st.booleans(),
)
sklearn_rules = st.builds(
    TokenRules,
    preset=st.just("sklearn"),
    lower=st.booleans(),
    stopwords=st.sampled_from([(), ("the", "rates")]),
    ngrams=st.sampled_from([(1,), (1, 2), (2, 3)]),
)


def counted(texts, **rules):
    return count(pl.Series(texts, dtype=pl.String), TokenRules(**rules))


@settings(max_examples=150)
@given(st.lists(awkward_texts, min_size=4, max_size=9), st.lists(awkward_texts, min_size=1), sklearn_rules, weightings)
def test_features_equal_scikit_learns(training, others, rules, weighting):
    oracle = TfidfVectorizer(
        lowercase=rules.lower,
        stop_words=list(rules.stopwords),
        ngram_range=(min(rules.ngrams), max(rules.ngrams)),
        min_df=weighting.min_docs,
        max_df=weighting.max_share,
        binary=weighting.binary,
        use_idf=weighting.idf,
        sublinear_tf=weighting.sublinear,
        norm="l2" if weighting.normalize else None,
    )
    together, apart = count(pl.Series(others + training), rules), count(pl.Series(others), rules)
    is_training = np.arange(len(others + training)) >= len(others)
    try:
        oracle.fit(training)
    except ValueError:
        with pytest.raises(DataError, match="vocabulary is empty"):
            learn(together, weighting, is_training)
        return
    vocabulary = learn(together, weighting, is_training)
    assert vocabulary.terms.to_list() == list(oracle.get_feature_names_out())
    np.testing.assert_allclose(apply(together, vocabulary).toarray(), oracle.transform(others + training).toarray())
    np.testing.assert_allclose(apply(apart, vocabulary).toarray(), oracle.transform(others).toarray())


@pytest.mark.parametrize("binary", [False, True])
def test_max_features_keeps_the_most_frequent(binary):
    texts = ["aa aa aa aa aa bb cc", "bb cc dd", "cc"]
    oracle = CountVectorizer(max_features=2, binary=binary).fit(texts)
    assert learn(counted(texts), Weighting(max_features=2, binary=binary)).terms.to_list() == sorted(oracle.vocabulary_)


def test_a_tie_for_the_last_feature_goes_to_the_first_in_order():
    assert learn(counted(["d c b a d"]), Weighting(max_features=3)).terms.to_list() == ["a", "b", "d"]


def test_max_share_is_inclusive_where_its_product_rounds_down():
    assert learn(counted(["a b"] * 29 + ["b"] * 71), Weighting(max_share=0.29)).terms.to_list() == ["a"]


def test_rows_come_out_in_the_order_asked():
    counts = counted(["a", "b b", "c"])
    features = apply(counts, learn(counts, Weighting(), np.array([1, 0])), np.array([2, 1, 1, 0]))
    assert features.toarray().tolist() == [[0, 0], [0, 2], [0, 2], [1, 0]]
