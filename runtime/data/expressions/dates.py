"""lubridate's functions."""

from collections.abc import Callable

import polars as pl

from ...errors import DataError
from .spellings import read_dates
from .types import as_dates, as_floats, as_numbers, as_texts, dates_from_days, days_of, type_of

_PERIODS = {"day": "1d", "month": "1mo", "quarter": "1q", "year": "1y"}


def floor_date(x: pl.Series, unit: str, week_start: int = 7) -> pl.Series:
    dates = as_dates(x)
    if unit != "week":
        return dates.dt.truncate(_PERIODS[unit])
    return dates_from_days(days_of(dates) - as_floats((dates.dt.weekday() - week_start) % 7)).alias(x.name)


def _as_date(x: pl.Series, order: str | None = None, format: str | None = None, origin: str | None = None) -> pl.Series:
    if origin is not None and type_of(x) not in ("a date", "text"):
        return dates_from_days(days_of(read_dates(pl.Series("origin", [origin]))) + as_floats(x))
    return as_dates(x) if type_of(x) == "a date" else read_dates(as_texts(x), order, format)


def _make_date(year: pl.Series, month: pl.Series, day: pl.Series) -> pl.Series:
    spelled = (
        as_texts(as_numbers(year)).str.zfill(4) + "-" + as_texts(as_numbers(month)) + "-" + as_texts(as_numbers(day))
    )
    try:
        return read_dates(spelled)
    except DataError as error:
        raise DataError(
            "these numbers make no date", "they are the year, the month and the day", error.evidence
        ) from None


FUNCTIONS: dict[str, Callable[..., pl.Series]] = {
    "as.Date": _as_date,
    "make_date": _make_date,
    "year": lambda x: as_dates(x).dt.year().cast(pl.Int64),
    "quarter": lambda x: as_dates(x).dt.quarter().cast(pl.Int64),
    "month": lambda x: as_dates(x).dt.month().cast(pl.Int64),
    "day": lambda x: as_dates(x).dt.day().cast(pl.Int64),
    "wday": lambda x: as_dates(x).dt.weekday().cast(pl.Int64) % 7 + 1,
    "floor_date": floor_date,
}
