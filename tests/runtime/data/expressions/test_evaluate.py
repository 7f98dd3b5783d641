import datetime
import itertools
from contextlib import suppress

import polars as pl
import pytest

from textspec.dsl.diagnostics import StudyError
from textspec.dsl.functions import FUNCTIONS
from textspec.dsl.resolver import compile_study
from textspec.runtime.data.expressions.evaluate import evaluate
from textspec.runtime.data.shards import Shelf
from textspec.runtime.data.table import Table, Workspace
from textspec.runtime.errors import DataError


def parsed(text):
    return compile_study(f"t <- tibble(a = 1) |> arrange({text})").steps["t"].primary.keys[0].value


def values(text, folder, shard_bytes=32_000_000, **columns):
    return evaluate(parsed(text), Table.new(pl.DataFrame(columns), Workspace(Shelf(folder, shard_bytes))))


@pytest.mark.parametrize("shard_bytes", [32_000_000, 20, 50])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ifelse(x == 'n/a', NA, as.numeric(x))", [None, None, 2, 3.5]),
        ("case_when(x == 'n/a' ~ 0, as.numeric(x) > 3 ~ 1, .default = as.numeric(paste0(x, 0)))", [0, 0, 20, 1]),
        ("x != 'n/a' & as.numeric(x) > 3", [False, False, False, True]),
        ("coalesce(recode(x, `n/a` = 0), as.numeric(x))", [0, 0, 2, 3.5]),
        ("replace_na(na_if(x, 'n/a'), '')", ["", "", "2", "3.5"]),
    ],
)
def test_a_branch_is_computed_only_where_it_is_taken(text, expected, shard_bytes, tmp_path):
    assert values(text, tmp_path, shard_bytes, x=["n/a", "n/a", "2", "3.5"]).to_list() == expected


@pytest.mark.parametrize("shard_bytes", [32_000_000, 20])
def test_a_wrong_type_is_an_error_even_in_a_branch_that_no_row_takes(shard_bytes, tmp_path):
    with pytest.raises(DataError, match="`x` is text"):
        values("ifelse(x == 'z', x + 1, 0)", tmp_path, shard_bytes, x=["a", "b"])


def test_whole_numbers_never_wrap_or_lose_a_digit(tmp_path):
    small, ids = pl.Series([100, 127], dtype=pl.Int8), [1234567890123456789, 1234567890123456788]
    assert values("x * x - 20000", tmp_path, x=small).to_list() == [-10000, -3871]
    assert values("x - 200", tmp_path, x=small.cast(pl.UInt8)).to_list() == [-100, -73]
    assert values("x * 10", tmp_path, x=ids).to_list() == pytest.approx([1.2345678901234568e19] * 2)
    assert values("sum(x * 3) + sum(x * 3)", tmp_path, x=ids)[0] == pytest.approx(1.4814814681481481e19)
    assert values("as.character(x + 1)", tmp_path, x=ids).to_list() == [str(n + 1) for n in ids]
    assert values("as.integer(x)", tmp_path, x=list(map(str, ids))).to_list() == ids
    assert values("as.character(x)", tmp_path, x=[100000.0]).to_list() == ["100000"]


def test_desc_of_a_date_depends_on_no_other_row(tmp_path):
    assert values("desc(as.Date(x))", tmp_path, x=["1970-01-11", "1970-01-03"]).to_list() == [-10, -2]


def test_a_factors_levels_sort_as_its_values_do(tmp_path):
    assert values("factor(x)", tmp_path, x=[10.0, 9.0, None, -1.5]).dtype == pl.Enum(["-1.5", "9", "10"])
    assert values("factor(x)", tmp_path, x=[True, False]).dtype == pl.Enum(["FALSE", "TRUE"])
    assert values("factor(toupper(x))", tmp_path, 20, x=["b", "a", "c"]).dtype == pl.Enum(["A", "B", "C"])


def test_html(tmp_path):
    assert values("html_unescape(x)", tmp_path, x=["a &amp; b&#x2019;s", None, "R&D"]).to_list() == [
        "a & b’s",
        None,
        "R&D",
    ]
    assert values("strip_html(x)", tmp_path, x=["<b>ra</b>te<script>x</script>", None]).to_list() == ["rate", None]


def test_a_time_of_day_counts_in_a_comparison_with_a_written_time(tmp_path):
    times = [datetime.datetime(2020, 1, 1, 9), datetime.datetime(2020, 1, 1, 15)]
    assert values("x > '2020-01-01 14:00'", tmp_path, x=times).to_list() == [False, True]
    assert values("as.Date(x) == '2020-01-01'", tmp_path, x=times).to_list() == [True, True]


def test_a_column_with_no_value_goes_with_any_type(tmp_path):
    assert values("coalesce(x, 'none')", tmp_path, x=pl.Series([None], dtype=pl.Float64)).to_list() == ["none"]


EVERY_TYPE = {
    "whole": [2, -1, None],
    "decimal": [float("inf"), float("nan"), 0.5],
    "logical": [True, None, False],
    "text": ["1", None, "2"],
    "level": pl.Series(["a", None, "b"], dtype=pl.Enum(["b", "a"])),
    "date": [datetime.date(2020, 1, 1), None, datetime.date(1, 1, 1)],
    "time": [datetime.datetime(2020, 1, 1, 12), None, None],
    "blank": pl.Series([None] * 3, dtype=pl.Boolean),
}
SHAPES = [
    "{f}({a})",
    "{f}({a}, {b})",
    "{f}({a}, {b}, {a})",
    "{f}(logical, {a}, {b})",
    "{f}({a}, 1)",
    "{f}({a}, 'week')",
]
OTHERS = [f"{{a}} {symbol} {{b}}" for symbol in ("+", "-", "%/%", "^", "<", "==", "&")] + [
    "-{a}",
    "{a} %in% c(1, NA)",
    "{a} %in% '2020-01-01'",
    "case_when(logical ~ {a}, TRUE ~ {b})",
    "recode({a}, `1` = {b})",
    "factor({a}, levels = 1:2)",
    "lag({a}, default = {b})",
    "lead({a}, order_by = {b})",
    "first({a}, na.rm = TRUE)",
]


def test_no_mix_of_types_ends_in_a_traceback(tmp_path):
    full = Table.new(pl.DataFrame(EVERY_TYPE), Workspace(Shelf(tmp_path)))
    templates, faults = list(OTHERS), []
    for name, shape in itertools.product(FUNCTIONS, SHAPES):
        with suppress(StudyError):
            parsed(shape.format(f=name, a="a", b="b"))
            templates.append(shape.replace("{f}", name))
    for template in templates:
        for text in {template.format(a=a, b=b) for a, b in itertools.product(EVERY_TYPE, repeat=2)}:
            expr = parsed(text)
            for table in (full, full.take([])):
                try:
                    result = evaluate(expr, table)
                    assert len(result.to_list()) == table.height
                except DataError:
                    pass
                except BaseException as fault:
                    faults.append(f"{text} on {table.height} rows: {fault!r}"[:200])
    assert not faults, "\n".join(faults)
