"""The types of values, and R's rules for mixing them. Errors name a series, which is named by its expression."""

import datetime
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ....dsl.values import Vector, as_character
from ...errors import DataError
from ..shards import HANDLE
from .spellings import read_dates, read_times

# "NA" is the type of a value that is missing and has no other type, and it goes with any.
Type = Literal["NA", "logical", "a number", "text", "a factor", "a date"]

EXACT_WHOLE = 2**53
_AS_NUMBER = "if it holds numbers, convert it with `as.numeric()`"


def type_of(values: pl.Series) -> Type:
    dtype = values.dtype
    if dtype.is_numeric():
        return "a number"
    if dtype in (pl.Date, pl.Datetime):
        return "a date"
    if dtype in (pl.String, HANDLE):
        return "text"
    return "NA" if dtype == pl.Null else "logical" if dtype == pl.Boolean else "a factor"


def plain(column: pl.Series) -> pl.Series:
    """A table's column as one of the few types that expressions work on. NaN is NA."""
    dtype = column.dtype
    if dtype.is_float() or dtype.is_decimal():
        floats = column if dtype == pl.Float64 else column.cast(pl.Float64)
        # NumPy answers in a tenth of the time, which counts in a grid of small cells.
        return floats.fill_nan(None) if np.isnan(floats.to_numpy()).sum() > floats.null_count() else floats
    if dtype.is_integer():
        whole = column.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == column.null_count() else column.cast(pl.String)
    if isinstance(dtype, pl.Datetime):
        return column.dt.replace_time_zone(None).dt.cast_time_unit("us")
    return column.cast(pl.String) if dtype == pl.Categorical else column


def untyped_if_blank(column: pl.Series) -> pl.Series:
    """A whole column with no value at all got its type by default, and so goes with any."""
    is_blank = column.dtype in (pl.Boolean, pl.Float64) and column.null_count() == len(column)
    return missing(len(column)).alias(column.name) if is_blank else column


def missing(height: int) -> pl.Series:
    return pl.Series(dtype=pl.Null).extend_constant(None, height)


def from_vector(vector: Vector) -> pl.Series:
    values = pl.Series(vector.text[:60], vector.values)
    return whole_if_exact(values) if values.dtype == pl.Float64 else values


def whole_if_exact(numbers: pl.Series) -> pl.Series:
    return numbers.cast(pl.Int64) if ((numbers == numbers.floor()) & (numbers.abs() < EXACT_WHOLE)).all() else numbers


def wrong_type(values: pl.Series, wanted: str, hint: str = "") -> DataError:
    return DataError(f"`{values.name}` is {type_of(values)}, where {wanted} is needed", hint)


def as_numbers(values: pl.Series) -> pl.Series:
    """Int64 or Float64. TRUE is 1."""
    kind = type_of(values)
    if kind not in ("a number", "logical", "NA"):
        raise wrong_type(values, "a number", _AS_NUMBER if kind == "text" else "")
    return values if kind == "a number" else values.cast(pl.Int64 if kind == "logical" else pl.Float64)


def as_floats(values: pl.Series) -> NDArray[np.float64]:
    """NA is NaN."""
    return as_numbers(values).cast(pl.Float64).to_numpy()


def from_floats(numbers: NDArray[Any]) -> pl.Series:
    return pl.Series(numbers, dtype=pl.Float64, nan_to_null=True)


def as_logicals(values: pl.Series) -> pl.Series:
    if type_of(values) not in ("a number", "logical", "NA"):
        raise wrong_type(values, "TRUE or FALSE", 'compare it with something, as in `x == "yes"`')
    return values.cast(pl.Boolean)


def as_condition(values: pl.Series) -> pl.Series:
    """As `as_logicals`, where a number would be a slip."""
    if type_of(values) == "a number":
        raise wrong_type(values, "TRUE or FALSE", "compare it with something, as in `x > 0`")
    return as_logicals(values)


def holds(condition: pl.Series) -> NDArray[np.bool_]:
    return condition.fill_null(False).to_numpy()


def as_texts(values: pl.Series) -> pl.Series:
    """R's `as.character()`, but a whole number is never written with an exponent."""
    if values.dtype == pl.Boolean:
        return values.cast(pl.String).str.to_uppercase()
    if values.dtype == pl.Float64:
        return map_distinct(values, as_character, pl.String())
    return values.dt.to_string("%Y-%m-%d %H:%M:%S") if values.dtype == pl.Datetime else values.cast(pl.String)


def as_dates(values: pl.Series) -> pl.Series:
    """Dates, from dates or from texts that spell them in only one way."""
    kind = type_of(values)
    if kind in ("text", "a factor"):
        return read_dates(as_texts(values))
    if kind not in ("a date", "NA"):
        raise wrong_type(values, "a date", 'convert it with `as.Date()`, and write a date in quotes: "2008-09-15"')
    return values.cast(pl.Date)


def _as_times(values: pl.Series) -> pl.Series:
    return read_times(as_texts(values)) if type_of(values) == "text" else values.cast(pl.Datetime("us"))


def dates_from_days(days: NDArray[np.float64]) -> pl.Series:
    """Counted from 1970. Part of a day is dropped."""
    first, last = pl.Series([datetime.date.min, datetime.date.max]).to_physical()
    if ((days < first) | (days > last)).any():
        raise DataError("a date falls outside the years 1 to 9999", "numbers that are added to a date count days")
    return from_floats(np.floor(days)).cast(pl.Int32).cast(pl.Date)


def days_of(dates: pl.Series) -> NDArray[np.float64]:
    """Counted from 1970, with a time of day as a fraction."""
    return as_floats(dates.to_physical()) / (86_400e6 if dates.dtype == pl.Datetime else 1)


def one_type(columns: Sequence[pl.Series], doing: str) -> list[pl.Series]:
    """The columns in the type that holds them all. `doing` is what an error says cannot be done: "compare"."""
    typed = [column for column in columns if column.dtype != pl.Null]
    kinds, dtypes = {type_of(column) for column in typed}, {column.dtype for column in typed}
    if len(dtypes) < 2:
        return [column.cast(typed[0].dtype) if typed else column for column in columns]
    if kinds <= {"logical", "a number"}:
        return [column.cast(pl.Float64 if pl.Float64 in dtypes else pl.Int64) for column in columns]
    if kinds == {"a factor"}:
        levels = pl.Enum(pl.concat(levels_of(column) for column in typed).unique(maintain_order=True))
        return [as_texts(column).cast(levels) for column in columns]
    if kinds <= {"text", "a factor"}:
        return [as_texts(column) for column in columns]
    if kinds <= {"a date", "text"}:
        return list(map(_as_times if any(dtype == pl.Datetime for dtype in dtypes) else as_dates, columns))
    first = typed[0]
    other = next(c for c in typed if {type_of(c), type_of(first)} - {"logical", "a number"} and c.dtype != first.dtype)
    hint = "convert one with `as.numeric()` or `as.character()`; text goes in quotes, and a number does not"
    if "a date" in kinds:
        hint = 'write a date in quotes, as in "2008-09-15", or take its `year()`'
    cause = f"cannot {doing} `{first.name}`, which is {type_of(first)}, with `{other.name}`, which is {type_of(other)}"
    raise DataError(cause, hint)


def levels_of(factor: pl.Series) -> pl.Series:
    assert isinstance(factor.dtype, pl.Enum)
    return factor.dtype.categories


def choose(mask: NDArray[np.bool_], yes: pl.Series, no: pl.Series) -> pl.Series:
    yes, no = one_type([yes, no], "mix")
    return yes if yes.dtype == pl.Null else yes.zip_with(pl.Series(mask, dtype=pl.Boolean), no)


def map_distinct(values: pl.Series, function: Callable[[Any], Any], dtype: pl.DataType) -> pl.Series:
    """Calls Python once for each value that is there."""
    distinct = values.drop_nulls().unique(maintain_order=True)
    results = pl.Series([function(value) for value in distinct], dtype=dtype)
    return values.replace_strict(distinct, results, default=None, return_dtype=dtype).cast(dtype)
