import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference_text import awkward_texts, terms_of

from textspec.runtime.represent.counts import count, count_shard, merge_counts
from textspec.runtime.represent.rules import TokenRules

any_rules = st.builds(
    TokenRules,
    preset=st.sampled_from(["words", "words", "sklearn", "whitespace"]),
    pattern=st.sampled_from([None, None, None, "[a-z]+", "[a-z]+(?: a)?"]),
    lower=st.booleans(),
    numbers=st.booleans(),
    min_chars=st.sampled_from([1, 1, 3]),
    stopwords=st.sampled_from([(), ("The", "a", "don’t")]),
    stem=st.sampled_from(["none", "none", "porter", "snowball"]),
    ngrams=st.sampled_from([(1,), (1, 2), (2,), (1, 3), (2, 3, 4)]),
)


def as_rows(counts):
    terms = counts.terms.to_list()
    return [{terms[at]: row[at] for at in np.flatnonzero(row)} for row in counts.matrix.toarray()]


@settings(max_examples=200)
@given(st.lists(st.lists(awkward_texts, max_size=4), min_size=1, max_size=3), any_rules)
def test_merged_shards_equal_the_reference(shards, rules):
    counts = merge_counts([count_shard(pl.Series(texts, dtype=pl.String), rules) for texts in shards])
    expected = [terms_of(text, rules) for texts in shards for text in texts]
    assert counts.terms.to_list() == sorted(set().union(*expected))
    assert as_rows(counts) == expected
    assert counts.matrix.has_canonical_format
    assert counts.matrix.indices.dtype == counts.matrix.data.dtype == np.int32


def test_a_token_with_a_space_is_one_term_with_the_bigram_that_it_spells():
    counts = count(pl.Series(["new york", "new, york"]), TokenRules(pattern="new york|[a-z]+", ngrams=(1, 2)))
    assert as_rows(counts) == [{"new york": 1}, {"new": 1, "york": 1, "new york": 1}]


@pytest.mark.parametrize(
    ("text", "rules", "expected"),
    [
        ("The mice were running", TokenRules(stem="lemma"), ["be", "mouse", "run", "the"]),
        ("Die Häuser", TokenRules(stem="lemma", language="german", stopwords=("die",)), ["haus"]),
        ("книгами книги", TokenRules(stem="snowball", language="russian"), ["книг"]),
        ("a\n \nb\nc", TokenRules(ngrams=(2,)), ["b c"]),
        ("1990s 2.5 19", TokenRules(numbers=False), ["1990s"]),
    ],
)
def test_terms_by_hand(text, rules, expected):
    assert count(pl.Series([text]), rules).terms.to_list() == expected
