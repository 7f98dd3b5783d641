import datetime

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import data_error, run, study_error
from textspec.runtime.data.matching import closest_pairs, shared_groups
from textspec.runtime.data.shards import Shelf
from textspec.runtime.data.table import ROW_ID, Table, Workspace


def joined(x, y, verb="left_join(y, by = 'k')"):
    return f"y <- tibble(k = {y}, v = 1:2)\nout <- tibble(k = {x}) |> {verb}"


@pytest.mark.parametrize(
    ("x", "y", "values"),
    [
        ('c("19960130", "7", "")', "c(7, 19960130)", [2, 1, None]),
        ("c(100000, 2.5)", 'c("2.5", "100000")', [2, 1]),
        ("c(1, 2.5)", "c(1, 2)", [1, None]),
        ("c(NA, NA)", 'c("a", "b")', [None, None]),
        ("c(0, 1)", "c(TRUE, FALSE)", [2, 1]),
    ],
)
def test_keys_of_different_types_match_where_they_are_written_alike(x, y, values, tmp_path):
    assert run(joined(x, y), tmp_path).frame("out")["v"].to_list() == values


@pytest.mark.parametrize(
    ("x", "y", "says"),
    [('"007"', "c(7, 8)", "'007'"), ("7", 'c("7.0", "8")', "'7.0'"), ('"2020-01-30"', "c(20200130, 1)", "as.numeric")],
)
def test_a_text_that_may_or_may_not_mean_the_number_is_an_error(x, y, says, tmp_path):
    assert says in data_error(joined(x, y), tmp_path)


def test_a_date_matches_its_spelling_and_not_a_number(tmp_path):
    verb = "mutate(k = as.Date(k)) |> left_join(y, by = 'k')"
    assert run(joined('"1996-01-30"', 'c("19950101", "19960130")', verb), tmp_path).frame("out")["v"].to_list() == [2]
    assert "cannot match `k`, which is a date" in data_error(joined('"1996-01-30"', "c(1, 19960130)", verb), tmp_path)


def test_a_repeated_key_is_named(tmp_path):
    message = data_error(joined("1", "c(5, 5)"), tmp_path)
    assert "k = 5 is in 2 rows" in message
    assert "many-to-many" in message
    assert "first table" in data_error(
        joined("c(1, 1)", "1:2", "left_join(y, 'k', relationship = 'one-to-one')"), tmp_path
    )
    assert "repeats" in data_error(joined("1", "c(5, 5)", "asof_join(y, by = 'k')"), tmp_path)


def test_unmatched_rows_are_counted(tmp_path):
    ran = run(joined("c(1, 3, 4)", "1:2", "inner_join(y, by = 'k')"), tmp_path)
    assert "no match for 2 of 3 rows, which are dropped. The first has k = 3." in ran.notes("out")


def test_a_wrong_key_names_its_table(tmp_path):
    assert "in the second table, there is no column `key`" in data_error(
        joined("1", "1:2", "left_join(y, by = c(k = 'key'))"), tmp_path
    )


def test_copies_of_a_row_have_ids_of_their_own(tmp_path):
    study = joined("c(5, 6)", "c(5, 5)", "left_join(y, by = 'k', relationship = 'many-to-many')")
    table = run(study + "\nall <- bind_rows(out, out, out)", tmp_path).value("all")
    assert table.frame.select(ROW_ID).n_unique() == table.height == 9
    assert table.default_clusters() is None


def test_metadata_joined_to_a_corpus_is_a_corpus(tmp_path):
    study = (
        'docs <- corpus(tibble(text = c("a b", "c")))\nout <- tibble(doc_id = 2:1) |> left_join(docs, by = "doc_id")'
    )
    ran = run(study, tmp_path)
    assert ran.value("out").text == "text"
    assert ran.value("out").fingerprints().to_list() == ran.value("docs").fingerprints().to_list()[::-1]


def test_stacking_text_on_numbers_is_an_error(tmp_path):
    assert "cannot stack `k`" in data_error("out <- bind_rows(tibble(k = 1), tibble(k = 'a'))", tmp_path)


def test_stacked_corpora_say_that_their_ids_clash(tmp_path):
    ran = run("out <- bind_rows(corpus(tibble(text = 'a')), corpus(tibble(text = 'b')))", tmp_path)
    assert "share a `doc_id`" in ran.notes("out")


def test_an_asof_join_shows_the_day_that_it_took(tmp_path):
    study = """
    days <- tibble(day = c("2020-03-16", "2020-03-13"), rate = c(0.29, 0.38)) |> mutate(day = as.Date(day))
    out <- tibble(date = c("2020-03-15", NA, "2020-03-17")) |> asof_join(days, c(date = "day"), "forward")
    """
    assert run(study, tmp_path).frame("out").rows() == [
        ("2020-03-15", datetime.date(2020, 3, 16), 0.29),
        (None, None, None),
        ("2020-03-17", None, None),
    ]


ROWS = st.lists(st.tuples(st.integers(0, 2), st.integers(-6, 6)), max_size=12, unique=True)


@settings(max_examples=60)
@given(ROWS, ROWS, st.sampled_from(["backward", "forward", "nearest"]), st.sampled_from([None, 0, 2]))
def test_closest_rows_are_those_of_pandas(tmp_path_factory, x, y, direction, tolerance):
    workspace = Workspace(Shelf(tmp_path_factory.getbasetemp()))
    frames = [pl.DataFrame(rows, {"g": pl.Int64, "t": pl.Int64}, orient="row").with_row_index("row") for rows in (x, y)]
    left, right = (Table.new(frame, workspace) for frame in frames)
    pairs = closest_pairs(
        *shared_groups(left, right, [("g", "g")]), frames[0]["t"], frames[1]["t"], direction, tolerance
    )
    merged = pd.merge_asof(
        *(f.sort("t").to_pandas() for f in frames), on="t", by="g", direction=direction, tolerance=tolerance
    )
    assert pairs.y.tolist() == merged.sort_values("row_x")["row_y"].fillna(-1).tolist()


def test_without_by_a_join_matches_on_the_shared_columns(tmp_path):
    study = """
    x <- tibble(firm = c("a", "a", "b"), year = c(1, 2, 1))
    y <- tibble(year = c(2, 1), size = c(5, 6), firm = c("a", "b"))
    joined <- x |> left_join(y)
    rest <- x |> anti_join(y)
    """
    ran = run(study, tmp_path)
    assert ran.frame("joined").rows() == [("a", 1, None), ("a", 2, 5), ("b", 1, 6)]
    assert ran.frame("rest").rows() == [("a", 1)]
    assert "both tables have: `firm`, `year`" in ran.notes("rest")
    assert "share no column" in data_error("out <- tibble(a = 1) |> inner_join(tibble(b = 1))", tmp_path)
    assert "needs `by`" in study_error("out <- tibble(a = 1) |> asof_join(tibble(a = 1))")


def test_a_table_stacked_on_itself_again_and_again_has_distinct_row_ids(tmp_path):
    study = "a0 <- tibble(k = 1:2)\n" + "".join(f"a{i + 1} <- bind_rows(a{i}, a{i})\n" for i in range(10))
    assert run(study, tmp_path).value("a10").frame.select(ROW_ID).n_unique() == 2**11
