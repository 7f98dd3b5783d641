import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textspec.dsl.patterns import BadPattern, read_pattern
from textspec.runtime.data import patterns
from textspec.runtime.errors import DataError

ATOMS = ["a", "é", " ", r"\w", r"\d", r"\s", ".", "[a-c]", "[^a ]", "[]a]", "[a&-]", r"\<", r"\$", "(a|ab)", "{"]
PIECES = st.tuples(st.sampled_from(ATOMS), st.sampled_from(["", "", "*", "+", "?", "{2}", "{,2}", "++"])).map("".join)
PATTERNS = st.lists(PIECES | st.sampled_from(["^", "$", r"\b", "(?<=a)", "(?!b)"]), min_size=1, max_size=4).map("".join)
TEXTS = st.lists(st.text("abé 1\n$<]&-{\x00中", max_size=8), max_size=5)


def found_by(matches, texts):
    bounds = matches.bounds
    spans = list(zip(matches.starts, matches.ends, strict=True))
    return [[t.encode()[a:b].decode() for a, b in spans[bounds[i] : bounds[i + 1]]] for i, t in enumerate(texts)]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(PATTERNS, TEXTS)
def test_every_operation_agrees_with_pythons_engine(pattern, texts):
    oracle, column = re.compile(pattern), pl.Series(texts, dtype=pl.String)
    assert patterns.detect(column, pattern).to_list() == [bool(oracle.search(t)) for t in texts]
    assert patterns.count(column, pattern).to_list() == [len(oracle.findall(t)) for t in texts]
    assert patterns.first_match(column, pattern).to_list() == [(m := oracle.search(t)) and m[0] for t in texts]
    assert patterns.replace(column, pattern, r"$1<\0>").to_list() == [oracle.sub(r"$1<\g<0>>", t) for t in texts]
    assert patterns.replace(column, pattern, "$", every=False).to_list() == [oracle.sub("$", t, 1) for t in texts]
    assert patterns.replace(column, pattern, "").to_list() == [oracle.sub("", t) for t in texts]
    expected = [[m[0] for m in oracle.finditer(t) if m[0]] for t in texts]
    assert found_by(patterns.locate_all(column, pattern), texts) == expected


@pytest.mark.parametrize("forced", ["", "(?!never)"])
@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("[[:alpha:]]+", "1 naïve", "naïve"),
        ("[:upper:]+", "upper ÉU", "ÉU"),
        ("[^[:alnum:][:space:]]+", "é 1$!", "$!"),
        ("[[:punct:]]+", "$+¿!", "¿!"),
        ("[[:^digit:]]+", "12ab", "ab"),
        ("[a-z&&[^aeiou]]+", "aebcd", "bcd"),
        (r"\[[^[]*\]", "a [b] c", "[b]"),
        (r"[\w-.]+", " a-b.c ", "a-b.c"),
        (r"\Q1+1\E", "11 1+1", "1+1"),
        (r"\x{e9}", "café", "é"),
        (r"(?<w>\w)\k<w>", "abba", "bb"),
        ("(?x) a [ ] b  # a comment with [\n c", "a bc", "a bc"),
        ("(?i)É+", "éÉ", "éÉ"),
        ("(?i)ss", "ß SS", "SS"),
        ("a{e}", "b a{e}", "a{e}"),
        (r"\p{Han}+", "a中文", "中文"),
    ],
)
def test_spellings_mean_the_same_in_both_engines(pattern, text, expected, forced):
    assert patterns.first_match(pl.Series([text, None]), forced + pattern).to_list() == [expected, None]


@pytest.mark.parametrize("pattern", [r"(?P<a>\d)(x)?(?<b>[a-z])?", r"(?<!z)(?P<a>\d)(x)?(?<b>[a-z])?"])
def test_named_groups(pattern):
    groups = patterns.named_groups(pl.Series(["1a", "2", "none", None]), pattern)
    assert groups.to_dict(as_series=False) == {"a": ["1", "2", None, None], "b": ["a", None, None, None]}


@pytest.mark.parametrize("pattern", ["(a", "[a", "*a", "", "[[:alfa:]]", "a\\", "((a{999}){999}){999}", r"\x{ffffff}"])
def test_a_malformed_pattern_is_refused(pattern):
    with pytest.raises(BadPattern):
        read_pattern(pattern)


def test_a_runaway_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    with pytest.raises(DataError, match="runs away"):
        patterns.detect(pl.Series(["a" * 60 + "!"]), r"^(?=a)(a|aa)+$")


def test_an_empty_match_hides_no_other_at_its_place():
    texts = ["up 12 down"]
    assert found_by(patterns.locate_all(pl.Series(texts), r"\d*|[a-z]+"), texts) == [["up", "12", "down"]]
