import math

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textspec.runtime.data.files.column_types import parse_numbers, type_column, why_still_text


def column(*values):
    return pl.Series("x", values, dtype=pl.String)


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        (["1", " -2 ", "+3", "NA", "", None, "−4", "0"], pl.Int64, [1, -2, 3, None, None, None, -4, 0]),
        (["1", "2.5", ".5", "5.", "1E-3", "-Inf", "NaN"], pl.Float64, [1, 2.5, 0.5, 5, 0.001, -math.inf, None]),
        (["TRUE", "false", "NA", "True"], pl.Boolean, [True, False, None, True]),
        (["9007199254740991"], pl.Int64, [2**53 - 1]),
        (["NA", None], pl.Float64, [None, None]),
        ([], pl.Float64, []),
    ],
)
def test_types_a_whole_column(values, dtype, expected):
    typed = type_column(column(*values))
    assert (typed.name, typed.dtype, typed.to_list()) == ("x", dtype, expected)


@pytest.mark.parametrize(
    "values",
    [
        ["1", "007"],
        ["1", "9007199254740993"],
        ["0.5", "12345678901234567890123"],
        ["1", "12E345"],
        ["NA", "null"],
        ["1", "null"],
        ["T", "F"],
        ["1", "TRUE"],
        ["1", "2,5"],
        ["1_000"],
        ["0x10"],
        ["١٢"],
    ],
)
def test_keeps_text_that_a_number_would_change(values):
    assert type_column(column(*values)).to_list() == values


def test_decimal_marks():
    assert type_column(column("2,5", "4"), "either").to_list() == [2.5, 4]
    assert type_column(column("2.5", "1.234"), "either").to_list() == [2.5, 1.234]
    assert type_column(column("2,5", "1.5"), "either").dtype == pl.String
    assert type_column(column("1.234"), ",").dtype == pl.String


def test_a_point_that_may_mark_thousands_is_not_guessed():
    values = column("950", "1.234")
    assert type_column(values, "either").dtype == pl.String
    assert '"1.234"' in why_still_text(values, "either")


def test_says_why_numbers_stayed_text():
    assert 'na = "."' in why_still_text(column("1.5", ".", "2"))
    assert 'na = "NA"' in why_still_text(column("hawkish", "NA"))
    assert '"$1,200"' in why_still_text(column("$1,200", "$950"))
    assert "str_trim" in why_still_text(column("hawkish", "hawkish "))
    assert why_still_text(column("31.01.2024")) is why_still_text(column("2024-01-31")) is None
    assert why_still_text(column("007", "008")) is None
    assert why_still_text(column("a", "b", "1")) is None


def test_parsing_alone_accepts_leading_zeros():
    assert parse_numbers(column("007", "seven", None)).to_list() == [7, None, None]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_every_double_comes_back_exactly(numbers):
    assert type_column(column(*map(repr, numbers))).to_list() == numbers
