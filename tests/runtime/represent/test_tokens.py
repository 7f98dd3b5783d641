import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference_text import awkward_texts, old_characters, tokens_of

from textspec.runtime.errors import DataError
from textspec.runtime.represent import interning
from textspec.runtime.represent.rules import TokenRules
from textspec.runtime.represent.tokens import tokenize

PATTERNS = [
    "[a-z]+",
    r"\p{L}{3,}",
    "[^ .]+",
    "[a-zσς]*",
    r"[a-z]+(?:[ '][a-z]+)?",
    r"(?<![a-z])[a-z]{2}",
    "[A-Z][a-z]+",
    r"(?u)\b\w\w+\b",
    r"\b[a-z]+\b",
    r"[^\W\d_][^\W\d_]{2,}",
    r"[a-z]+(?:-[a-z]+)*|\d",
    r"^\w+|\w+$",
    r"\w+(?=\s)",
    r"\w\x20\w|\B\S",
    r"(?<!\S)\w\w",
    r"\w.\w",
    r"[^\n]{1,3}",
    r"(?i)(\w)\1|\w\W\w",
]
split_rules = st.builds(
    TokenRules,
    preset=st.sampled_from(["words", "words", "sklearn", "whitespace"]),
    pattern=st.sampled_from([None] * 10 + PATTERNS),
    lower=st.booleans(),
)


def split_rows(texts, rules):
    tokens = tokenize(pl.Series(texts, dtype=pl.String), rules)
    every = list(zip(tokens.types.gather(tokens.ids), tokens.breaks().tolist(), strict=True))
    return [every[start:end] for start, end in zip(tokens.row_starts, tokens.row_starts[1:], strict=False)]


def words(text, **rules):
    return [word for word, _ in split_rows([text], TokenRules(**rules))[0]]


@settings(max_examples=300)
@given(st.lists(awkward_texts, max_size=6), split_rules)
def test_tokens_and_breaks_equal_the_reference(texts, rules):
    assert split_rows(texts, rules) == [tokens_of(text, rules) for text in texts]


@settings(max_examples=60)
@given(st.lists(st.text(old_characters, max_size=12), max_size=6), split_rules)
def test_any_characters_split_as_the_reference_does(texts, rules):
    assert split_rows(texts, rules) == [tokens_of(text, rules) for text in texts]


@settings(max_examples=150)
@given(st.lists(awkward_texts, min_size=2, max_size=8), st.integers(50, 70), split_rules)
def test_a_character_at_the_edge_of_a_scanned_block_splits_as_the_reference_does(parts, lead, rules):
    texts = ["a" * lead + "".join(parts), "1" * lead + "".join(reversed(parts))]
    assert split_rows(texts, rules) == [tokens_of(text, rules) for text in texts]


@pytest.mark.parametrize("rules", [TokenRules(), TokenRules("sklearn"), TokenRules(pattern="[α-ρσ]+")])
def test_a_capital_sigma_is_lowered_as_in_the_whole_text(rules):
    around = ["", "Α", "ά", "ΑΑ.", ".Α", ". Α", ":", "Α'", "’Α", " ", "1", "-Α", "\u0301", "Ⓐ", "\xadΑ", "Α\xad", "日"]
    texts = [before + sigma + after for before in around for sigma in ("Σ", "ΣΣ", "Ϲ", "𝚺") for after in around]
    assert split_rows(texts, rules) == [tokens_of(text, rules) for text in texts]


def test_ordinary_greek_is_split_as_written():
    texts = pl.Series(["Στην ΟΔΟΣ, ΝΟΜΟΣ. ΣΥΡΙΖΑ (ΕΣΠΑ)"])
    assert tokenize(texts, TokenRules()).texts.equals(texts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t HIKE 2.5% ﬁrst, 'twas 1,000.", ["don't", "hike", "2.5", "first", "twas", "1,000"]),
        ("long-run U.S. x_y", ["long", "run", "u", "s", "x", "y"]),
        ("cafe\u0301 ΟΔΟΣ", ["café", "οδος"]),
        ("日本語です", ["日", "本", "語", "です"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("love ❤\ufe0f it", ["love", "it"]),
    ],
)
def test_the_default_tokens(text, expected):
    assert words(text) == expected


def test_a_pattern_sees_the_text_without_nfkc():
    assert words("ﬁrst Café", pattern="[a-z]+") == ["rst", "caf"]


def test_a_pattern_whose_matches_run_backwards_is_refused():
    with pytest.raises(DataError):
        words("a-b c", pattern="(?r)[a-z]")


def test_a_token_never_runs_into_the_next_text():
    rows = split_rows(["ab", "cd", "", None, "2.", "5", "it'", "s"], TokenRules())
    assert [[word for word, _ in row] for row in rows] == [["ab"], ["cd"], [], [], ["2"], ["5"], ["it"], ["s"]]


def test_the_texts_given_are_left_alone():
    texts = pl.Series(["ΟΔΟΣ ½ ﬁ"])
    tokenize(texts, TokenRules(lower=False))
    assert texts.to_list() == ["ΟΔΟΣ ½ ﬁ"]


def test_types_keep_their_numbers_when_the_table_grows(monkeypatch):
    monkeypatch.setattr(interning, "_FIRST_BITS", 2)
    written = [f"{'w' * (number % 40)}{number % 1500}" for number in range(9000)]
    tokens = tokenize(pl.Series([" ".join(written)]), TokenRules())
    assert tokens.types.gather(tokens.ids).to_list() == written
    assert len(tokens.types) == len(set(written))
