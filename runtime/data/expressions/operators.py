"""R's arithmetic and comparison."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from ....dsl.constants import COMPARISONS
from ...errors import DataError
from .types import (
    as_floats,
    as_logicals,
    as_numbers,
    as_texts,
    dates_from_days,
    days_of,
    from_floats,
    one_type,
    type_of,
)

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "%%": operator.mod,
    "%/%": operator.floordiv,
    "/": operator.truediv,
    "^": operator.pow,
}
# Well inside 64 bits, even when a double's estimate is a little off.
WHOLE_LIMIT = 2.0**62


def calculate(symbol: str, left: pl.Series, right: pl.Series | None = None) -> pl.Series:
    if right is None:
        return 0 - as_numbers(left) if symbol == "-" else as_numbers(left)
    if symbol in ("+", "-") and "a date" in (type_of(left), type_of(right)):
        return _with_dates(symbol, left, right)
    left, right = as_numbers(left), as_numbers(right)
    estimate = _ARITHMETIC[symbol](as_floats(left), as_floats(right))
    stays_whole = symbol not in ("/", "^") and left.dtype == right.dtype == pl.Int64
    if stays_whole and not (np.abs(estimate) > WHOLE_LIMIT).any():
        exact: pl.Series = _ARITHMETIC[symbol](left, right)
        return exact
    return from_floats(estimate)


def _with_dates(symbol: str, left: pl.Series, right: pl.Series) -> pl.Series:
    if symbol == "-" and type_of(right) in ("a date", "text"):
        later, earlier = one_type([left, right], "take the difference of")
        days = from_floats(days_of(later) - days_of(earlier))
        return days.cast(pl.Int64) if later.dtype == pl.Date else days
    dates, days = (left, right) if type_of(left) == "a date" else (right, left)
    if dates.dtype == pl.Datetime:
        raise DataError(f"`{dates.name}` has a time of day, so days cannot be added to it", "drop it with `as.Date()`")
    return dates_from_days(_ARITHMETIC[symbol](days_of(dates), as_floats(days)))


def compare(symbol: str, left: pl.Series, right: pl.Series) -> pl.Series:
    if symbol not in ("==", "!=") and "a factor" in (type_of(left), type_of(right)):
        factor = left if type_of(left) == "a factor" else right
        raise DataError(f"`{factor.name}` is a factor, so `{symbol}` has no meaning", "use `==` or `%in%`")
    left, right = comparable(left, right)
    return left.cast(pl.Boolean) if left.dtype == pl.Null else COMPARISONS[symbol](left, right)


def comparable(left: pl.Series, right: pl.Series) -> list[pl.Series]:
    if "a factor" in (type_of(left), type_of(right)):
        return [as_texts(left), as_texts(right)]
    return one_type([left, right], "compare")


def is_among(values: pl.Series, options: pl.Series) -> pl.Series:
    """R's `%in%`, which is never NA."""
    values, options = comparable(values, options)
    if values.dtype == pl.Null:
        return values.is_null() & (len(options) > 0)
    return values.is_in(options.implode(), nulls_equal=True)


FUNCTIONS: dict[str, Callable[..., pl.Series]] = {
    **{symbol: partial(calculate, symbol) for symbol in _ARITHMETIC},
    **{symbol: partial(compare, symbol) for symbol in COMPARISONS},
    "!": lambda x: ~as_logicals(x),
    "between": lambda x, left, right: compare(">=", x, left) & compare("<=", x, right),
    "is.na": lambda x: x.is_null(),
    "I": lambda x: x,
}
