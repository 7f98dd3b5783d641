import math
from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference_text import awkward_texts, entry_words, matches_of, stem_of, tokens_of

from textspec.runtime.measure.dictionaries.context import Nearness, Negation
from textspec.runtime.measure.dictionaries.dictionary import Dictionary
from textspec.runtime.measure.dictionaries.matcher import Matcher
from textspec.runtime.measure.dictionaries.scores import Scoring, merge_tallies, tally_shard
from textspec.runtime.represent.rules import TokenRules

WORDS = ["rate", "rates", "Rated", "rate's", "cut", "cuts", "cut’s", "tax", "not", "isn't", "ΟΔΟΣ"]
GAPS = [" "] * 6 + [", ", ". ", "-", "\n\n"]
ENTRY_WORDS = ["rate", "rates", "cut", "tax", "not", "rate's", "rat*", "*s", "c?t", "*a*", "r*e*"]


def joined(words, gaps, most):
    return st.lists(st.tuples(st.sampled_from(gaps), st.sampled_from(words)), min_size=1, max_size=most).map(
        lambda pairs: "".join(gap + word for gap, word in pairs)[len(pairs[0][0]) :]
    )


texts = st.lists(joined(WORDS, GAPS, 14) | st.just(""), min_size=1, max_size=5)
terms = joined(ENTRY_WORDS, [" ", " ", "-", ". "], 3)
entries = st.lists(
    st.tuples(terms, st.sampled_from("abc"), st.sampled_from([1.0, -2.0, 0.5])), min_size=1, max_size=8, unique=True
)
rules = st.builds(TokenRules, stem=st.sampled_from(["none", "porter"]), stopwords=st.just(("not",)))


def scores(texts, scoring, teaching=None):
    shards = [pl.Series(part, dtype=pl.String) for part in (texts[:2], texts[2:])]
    tallies = [tally_shard(shard, np.arange(len(shard)), scoring) for shard in shards]
    keys = scoring.matcher.keys
    names = [*keys, *(f"not_{key}" for key in keys if scoring.negation), "n_tokens"]
    return merge_tallies(tallies, scoring, names, teaching)


def counted(text, terms, exceptions=(), **rules):
    dictionary = Dictionary.of([(term, "key", 1.0) for term in terms], exceptions=exceptions)
    return scores([text], Scoring(Matcher.of(dictionary, TokenRules(**rules)), "count"))["key"].item()


def is_negated(tokens, start, reach):
    return any(
        (tokens[at].word == "not" or tokens[at].word.endswith("n't"))
        and not any(token.after_break for token in tokens[at + 1 : start + 1])
        for at in range(max(0, start - reach), start)
    )


@settings(max_examples=200)
@given(texts, entries, st.lists(terms, max_size=1), rules, st.integers(0, 3), st.none() | terms, st.integers(0, 3))
def test_counts_equal_the_reference(texts, entries, exceptions, rules, reach, near, window):
    others = [(near, "near", 1.0)]
    scoring = Scoring(
        Matcher.of(Dictionary.of(entries, "abc", exceptions), rules),
        "count",
        Negation.of(reach, ["not", "n't"], rules),
        near and Nearness(window, Matcher.of(Dictionary.of(others), rules)),
    )
    for text, row in zip(texts, scores(texts, scoring).to_dicts(), strict=True):
        tokens = tokens_of(text, rules)
        expected = dict.fromkeys(row, 0) | {"n_tokens": len(tokens)}
        for start, _, entry in matches_of(tokens, entries, exceptions, rules):
            if not near or any(abs(start - at) <= window for at, _, _ in matches_of(tokens, others, [], rules)):
                _, key, weight = entries[entry]
                expected["not_" * is_negated(tokens, start, reach) + key] += weight
        assert row == expected


@settings(max_examples=60)
@given(texts, st.lists(terms, min_size=1, max_size=5, unique=True), rules, st.integers(1, 5))
def test_tfidf_is_loughran_and_mcdonalds_with_the_idf_of_the_teaching_rows(texts, terms, rules, teachers):
    entries = [(term, "key", 1.0) for term in terms]
    stemmed = [
        tuple(
            (word if {"*", "?"} & set(word) else stem_of(word, rules.stem), gap) for word, gap in entry_words(t, rules)
        )
        for t in terms
    ]
    tokens = [tokens_of(text, rules) for text in texts]
    uses = [Counter(stemmed[entry] for _, _, entry in matches_of(row, entries, [], rules)) for row in tokens]
    teaching = uses[:teachers]
    expected = [
        sum(
            (1 + math.log(count))
            / (1 + math.log(len(row) / len({stem_of(word, rules.stem) for word, _ in row})))
            * math.log(len(teaching) / max(1, sum(term in other for other in teaching)))
            for term, count in used.items()
        )
        for row, used in zip(tokens, uses, strict=True)
    ]
    scoring = Scoring(Matcher.of(Dictionary.of(entries), rules), "tfidf")
    assert scores(texts, scoring, np.arange(len(texts)) < teachers)["key"].to_list() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("count", [0.0, 2.0, 0.0]),
        ("share", [0.0, 0.5, None]),
        ("percent", [0.0, 50.0, None]),
        ("any", [True, True, False]),
    ],
)
def test_units(unit, expected):
    dictionary = Dictionary.of([("up", "key", 2.0), ("down", "key", -2.0)])
    found = scores(["up down", "up we go now", "..."], Scoring(Matcher.of(dictionary, TokenRules()), unit))
    assert found["key"].to_list() == expected


@pytest.mark.parametrize(
    ("text", "term", "rules", "expected"),
    [
        ("U.S. economy, US economy, U S economy", "U.S. economy", {}, 2),
        ("the U.S. economy", "u.s.*", {}, 1),
        ("日本語と日本", "日本*", {}, 2),
        ("экономика", "эконом*", {"pattern": "[а-я]+"}, 1),
        ("not very good, not good", "not * good", {}, 1),
        ("S&P and covid-19", "s&p", {}, 1),
        ("ＣＡＦＥ\u0301", "Café", {}, 1),
        ("I can't stand it", "can't stand", {"pattern": "[a-z]+"}, 1),
        ("Fed fed", "Fed", {"lower": False}, 1),
        ("rose 2.5", "2.5", {"numbers": False, "min_chars": 4}, 1),
        ("c++ f**k fork", "f**k", {"preset": "whitespace"}, 1),
        ("a" * 3000, "*a" * 30 + "*b", {}, 0),
    ],
)
def test_entries_pass_through_the_tokenizer(text, term, rules, expected):
    assert counted(text, [term], **rules) == expected


@pytest.mark.parametrize(
    ("text", "term", "rules"),
    [
        ("a grade", "a+", {}),
        ("a fork", "f**k", {}),
        ("5 apples", "5%", {}),
        ("it is so", "??", {}),
        ("anything", "*)", {}),
        ("a bull market", "bull----", {}),
        ("vitamin d", ":D", {}),
        ("anything", "", {}),
        ("we can", "can't", {"preset": "sklearn"}),
        ("output", "U.S. output", {"preset": "sklearn"}),
        ("vitamin k", "401k", {"pattern": "[a-z]+"}),
    ],
)
def test_an_entry_that_the_tokenizer_would_mangle_matches_nothing(text, term, rules):
    assert Matcher.of(Dictionary.of([(term, "key", 1.0)]), TokenRules(**rules)).term_of_entry.tolist() == [-1]
    assert counted(text, [term], **rules) == 0


@pytest.mark.parametrize("rules", [{}, {"preset": "sklearn"}, {"pattern": "[A-Za-z]+"}, {"preset": "whitespace"}])
@pytest.mark.parametrize("lower", [True, False])
def test_negators_are_found_under_every_tokenizer(rules, lower):
    rules = TokenRules(lower=lower, **rules)
    matcher = Matcher.of(Dictionary.of([("good", "good", 1.0)]), rules)
    scoring = Scoring(matcher, "count", Negation.of(1, ["not", "far from", "n't"], rules))
    negated = ["It isn’t good", "ISN'T good", "Not good", "far from good"]
    plain = ["don'ts good", "is not too good", "far good", "it isn't", "good", "in", "'t good"]
    assert scores(negated + plain, scoring)["not_good"].to_list() == [1] * len(negated) + [0] * len(plain)


def test_a_word_in_many_keys_counts_for_each():
    dictionary = Dictionary.of([("w*", f"key{number}", 1.0) for number in range(40)])
    assert scores(["we will win"], Scoring(Matcher.of(dictionary, TokenRules()), "count")).row(0) == (3,) * 41


def test_a_dictionary_with_no_entries_scores_nothing():
    scoring = Scoring(Matcher.of(Dictionary.of([], ["key"]), TokenRules(stem="porter")), "tfidf")
    assert scores(["some text"], scoring).rows() == [(0.0, 2)]


@settings(max_examples=60)
@given(awkward_texts, st.sampled_from(["words", "sklearn", "whitespace"]), st.sampled_from(["none", "porter"]))
def test_any_entry_matches_its_own_text_or_is_reported(text, preset, stem):
    scoring = Scoring(Matcher.of(Dictionary.of([(text, "key", 1.0)]), TokenRules(preset, stem=stem)), "count")
    assert scores([text], scoring)["key"].item() == (scoring.matcher.term_of_entry[0] >= 0)
