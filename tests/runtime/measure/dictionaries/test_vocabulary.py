import numpy as np
import polars as pl

from textspec.runtime.measure.dictionaries.dictionary import Dictionary
from textspec.runtime.measure.dictionaries.vocabulary import restrict
from textspec.runtime.represent.counts import count
from textspec.runtime.represent.rules import TokenRules


def kept(text, terms, exceptions=(), **rules):
    dictionary, rules = Dictionary.of([(term, "key", 1.0) for term in terms], (), exceptions), TokenRules(**rules)
    counts, absent = restrict(count(pl.Series([text]), rules), dictionary, rules)
    return dict(zip(counts.terms, counts.matrix.toarray()[0].tolist(), strict=True)), absent


def test_a_wildcard_stays_within_its_word():
    text = "The economy grew, the economic cycle and economics; the Federal Reserve"
    assert kept(text, ["Econom*", "federal res*", "tax"], ["economics"], ngrams=(1, 2)) == (
        {"economic": 1, "economy": 1, "federal reserve": 1},
        ["tax"],
    )


def test_entries_meet_stemmed_terms():
    text = "happiness increases with increased interest rates"
    assert kept(text, ["happiness*", "increas", "inter* rates"], stem="porter", ngrams=(1, 2)) == (
        {"happi": 1, "increas": 2, "interest rate": 1},
        [],
    )


def test_no_entry_may_be_a_term():
    assert kept("rates rose", ["a+", "fell"]) == ({}, ["a+", "fell"])


def test_porters_stem_of_a_possessive_is_not_the_bare_word():
    text, terms = "Fed, Fed's view, Congress, Congress's, workers' rights", ["fed'", "congress'", "workers' rights"]
    assert kept(text, terms, stem="porter", ngrams=(1, 2)) == ({"congress'": 1, "fed'": 1, "worker right": 1}, [])


def test_a_word_is_not_also_read_as_the_stem_of_another():
    assert kept("government, governmental", ["government"], stem="porter") == ({"govern": 1}, [])


def test_held_out_rows_do_not_decide_how_an_entry_is_read():
    rules, dictionary = TokenRules(stem="porter"), Dictionary.of([("government", "key", 1.0), ("tax", "key", 1.0)])
    counts = count(pl.Series(["governmental", "government tax"]), rules)
    counts, absent = restrict(counts, dictionary, rules, np.array([True, False]))
    assert (counts.terms.to_list(), absent) == (["government"], ["tax"])
