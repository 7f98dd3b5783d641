"""Functions of numbers, and conversions between types."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from ....dsl.values import Vector
from ...errors import DataError
from ..files.column_types import is_missing, parse_numbers
from .operators import WHOLE_LIMIT, comparable
from .types import (
    as_floats,
    as_logicals,
    as_numbers,
    as_texts,
    choose,
    days_of,
    from_floats,
    from_vector,
    holds,
    one_type,
    type_of,
    whole_if_exact,
)

_LOGICALS = {"true": True, "t": True, "false": False, "f": False}


def _mathematical(function: Callable[[Any], Any], x: pl.Series) -> pl.Series:
    return from_floats(function(as_floats(x)))


def _log(x: pl.Series, base: pl.Series | None = None) -> pl.Series:
    numbers = as_floats(x)
    if base is None:
        return from_floats(np.log(numbers))
    bases = as_floats(base)
    # As in R, so that floor(log(1000, 10)) is 3.
    exact = [np.log10(numbers), np.log2(numbers)]
    return from_floats(np.select([bases == 10, bases == 2], exact, np.log(numbers) / np.log(bases)))


def _to_whole(function: Callable[[Any], Any], x: pl.Series) -> pl.Series:
    return x if x.dtype == pl.Int64 else whole_if_exact(_mathematical(function, x))


def _round(x: pl.Series, digits: int) -> pl.Series:
    """R 4 takes the nearer of the two neighbours as doubles, so 0.15 rounds to 0.1."""
    if digits == 0 or (digits > 0 and x.dtype == pl.Int64):
        return _to_whole(np.rint, x)
    numbers, power = as_floats(x), 10.0**digits
    size = np.abs(numbers)
    steps = np.floor(size * power)
    down, up = steps / power, np.ceil(size * power) / power
    goes_down = (size - down < up - size) | ((size - down == up - size) & (steps % 2 == 0))
    has_no_more_digits = ~np.isfinite(size) | (digits + (np.frexp(size)[1] - 0.5) * np.log10(2) > 15)
    rounded = from_floats(np.where(has_no_more_digits, numbers, np.sign(numbers) * np.where(goes_down, down, up)))
    return whole_if_exact(rounded.round()) if digits < 0 else rounded


def _extreme(wins: Callable[[pl.Series, pl.Series], pl.Series], *columns: pl.Series, na_rm: bool) -> pl.Series:
    best, *others = one_type([as_numbers(c) if c.dtype == pl.Boolean else c for c in columns], "compare")
    for other in others if best.dtype != pl.Null else ():
        best = choose(holds(wins(other, best) | (best if na_rm else other).is_null()), other, best)
    return best


def _as_numeric(x: pl.Series) -> pl.Series:
    if type_of(x) == "a factor":
        hint = "write `as.numeric(as.character(x))` for what its labels say, or `recode()` it"
        raise DataError(f"`{x.name}` is a factor, which has both labels and codes", hint)
    if type_of(x) == "a date":
        return from_floats(days_of(x))
    if type_of(x) != "text":
        return as_numbers(x)
    numbers = parse_numbers(x)
    hint = 'remove signs such as `$` and `,` with `str_remove_all()`, or make it NA with `na_if(x, "n/a")`'
    _refuse_unread(x, numbers, "no number", hint)
    return numbers.fill_nan(None)


def _as_integer(x: pl.Series) -> pl.Series:
    numbers = _as_numeric(x)
    if numbers.dtype == pl.Int64:
        return numbers
    _refuse_unread(as_texts(x), numbers.set(numbers.abs() > 2 * WHOLE_LIMIT - 1024, None), "too large to be whole", "")
    whole = numbers.cast(pl.Int64)
    # An id of 19 digits is more than a double holds.
    return x.cast(pl.Int64, strict=False).fill_null(whole) if type_of(x) == "text" else whole


def _as_logical(x: pl.Series) -> pl.Series:
    if type_of(x) not in ("text", "a factor"):
        return as_logicals(x)
    spelled = as_texts(x).str.strip_chars().str.to_lowercase()
    logicals = spelled.replace_strict(_LOGICALS, default=None, return_dtype=pl.Boolean)
    _refuse_unread(as_texts(x), logicals, "neither TRUE nor FALSE", 'compare it instead, as in `x == "yes"`')
    return logicals


def _refuse_unread(texts: pl.Series, read: pl.Series, problem: str, hint: str) -> None:
    unread = texts.filter(read.is_null())
    unread = unread.filter(~is_missing(unread) & (unread != "NaN"))
    if len(unread):
        raise DataError(f"a value of `{texts.name}` is {problem}", hint, f"it is {unread[0][:80]!r}")


def factor(x: pl.Series, levels: Vector | None = None, labels: Vector | None = None) -> pl.Series:
    if levels is None:
        return as_texts(x).cast(pl.Enum(as_texts(x.drop_nulls().unique().sort()).unique(maintain_order=True)))
    wanted = from_vector(levels)
    x, wanted = comparable(x, as_texts(wanted) if type_of(x) == "text" else wanted)
    names = as_texts(wanted if labels is None else from_vector(labels))
    named = x.replace_strict(wanted, names, default=None, return_dtype=pl.String)
    return named.cast(pl.String).cast(pl.Enum(names.unique(maintain_order=True)))


def _descending(x: pl.Series) -> pl.Series:
    if type_of(x) == "a date":
        return from_floats(-days_of(x))
    return 0 - (as_numbers(x) if type_of(x) in ("a number", "logical", "NA") else x.rank("dense").cast(pl.Int64))


_MATHEMATICAL = {
    "log1p": np.log1p,
    "log2": np.log2,
    "log10": np.log10,
    "asinh": np.arcsinh,
    "exp": np.exp,
    "sqrt": np.sqrt,
}
FUNCTIONS: dict[str, Callable[..., pl.Series]] = {
    **{name: partial(_mathematical, function) for name, function in _MATHEMATICAL.items()},
    "log": _log,
    "abs": lambda x: as_numbers(x).abs(),
    "sign": lambda x: as_numbers(x).sign().cast(pl.Int64),
    "is.finite": lambda x: pl.Series(np.isfinite(as_floats(x))),
    "round": _round,
    "floor": partial(_to_whole, np.floor),
    "ceiling": partial(_to_whole, np.ceil),
    "pmin": partial(_extreme, pl.Series.lt),
    "pmax": partial(_extreme, pl.Series.gt),
    "as.numeric": _as_numeric,
    "as.integer": _as_integer,
    "as.logical": _as_logical,
    "as.character": lambda x: as_texts(x),
}
# These look at every row, but only to learn the values' order.
ORDERINGS: dict[str, Callable[..., pl.Series]] = {"factor": factor, "as.factor": factor, "desc": _descending}
