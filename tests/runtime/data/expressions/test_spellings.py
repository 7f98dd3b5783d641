import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textspec.runtime.data.expressions.spellings import read_dates
from textspec.runtime.errors import DataError

DAY = datetime.date(1996, 12, 19)


def read(text, **settings):
    return read_dates(pl.Series("date", [text], pl.String), **settings)[0]


@pytest.mark.parametrize(
    "text",
    [
        "1996-12-19",
        "19961219",
        "1996/12/19",
        "1996.12.19",
        "December 19, 1996",
        "Dec. 19 1996",
        "19 December 1996",
        "19-Dec-96",
        "19DEC1996\n    ",
        "Thursday, December 19th, 1996",
        "the 19th of December, 1996",
        "12/19/1996",
        "19/12/1996",
        "19.12.1996",
        "19. 12. 1996.",
        "12/19/96\n    ",
        "1996-12-19T23:59:59Z",
        "1996-12-19 23:30:00.5-05:00",
        "12/19/1996 1:05 PM",
        "Thu, 19 Dec 1996 16:39:57 GMT",
        "19961219T1200\n    ",
        "Thu Dec 19 20:19:24 +0000 1996",
        "Dec 19, 1996 at 5:00 p.m. EST",
        "1996年12月19日",
        "1996-Dec-19",
        "1996–12–19",
        "12191996\n    ",
        "\xa019\xa0Dec\xa01996",
        "96-12-19",
    ],
)
def test_spellings_with_one_reading(text):
    assert read(text) == DAY


@given(st.dates(datetime.date(1969, 1, 1), datetime.date(2068, 12, 31)), st.sampled_from(["/", ".", "-", " "]))
def test_an_order_settles_a_date_and_never_touches_iso(date, mark):
    for order, layout in (
        ("mdy", "%m {0}%d {0}%Y"),
        ("dmy", "%d{0}%m{0}%y"),
        ("ymd", "%y{0}%m{0}%d"),
        ("dmy", "%Y-%m-%d"),
    ):
        assert read(date.strftime(layout.format(mark)), order=order) == date


@pytest.mark.parametrize("text", ["01/02/2024", "1.2.24", "01022024", "20-01-30"])
def test_a_date_that_reads_both_ways_asks_for_the_order(text):
    with pytest.raises(DataError, match=f"(?s){text}.*order"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "soon",
        "2021-02-29",
        "1996",
        "1996-12",
        "May 2020",
        "43831",
        "13/13/2020",
        "1996-12-19 x",
        "1 2 3 4",
        "2020-13-01",
    ],
)
def test_what_is_no_date_is_shown(text):
    with pytest.raises(DataError, match=f"(?s)is no date.*{text}"):
        read(text)


def test_a_date_against_the_stated_order_is_an_error():
    with pytest.raises(DataError, match='does not fit `order = "mdy"`'):
        read("25/12/2020", order="mdy")


def test_empty_values_and_formats():
    assert [read(text) for text in ("", " ", "NA", None)] == [None] * 4
    assert read("01/01/2020") == read("2020m1", format="%Ym%m") == datetime.date(2020, 1, 1)
    assert read("December 19 96", format="%b %d %y") == DAY
    assert read("12/19/1996 14:30", format="%m/%d/%Y") == read("12/19/1996 14:30", format="%m/%d/%Y %H:%M") == DAY
