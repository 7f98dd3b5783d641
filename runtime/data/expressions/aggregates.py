"""Functions that give one value for each group. Sums run in the rows' order, so no thread count changes a digit."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from ...arrays import Floats
from ..groups import Groups, gather_where, spread
from ..table import first_appearance
from .operators import WHOLE_LIMIT
from .types import (
    as_floats,
    as_logicals,
    as_numbers,
    as_texts,
    dates_from_days,
    days_of,
    from_floats,
    holds,
    type_of,
    wrong_type,
)

Aggregate = Callable[..., pl.Series]


def present(groups: Groups, *columns: pl.Series) -> tuple[Groups, list[pl.Series]]:
    """The rows that have all these values."""
    if not any(column.has_nulls() for column in columns):
        return groups, list(columns)
    kept = np.logical_and.reduce([column.is_not_null().to_numpy() for column in columns])
    return groups.within(kept), [column.filter(kept) for column in columns]


def _with_na_rm(function: Aggregate, groups: Groups, na_rm: bool, **given: object) -> pl.Series:
    """Calls `function` without the rows that lack a value. Unless `na_rm`, their groups then get NA."""
    columns = {name: values for name, values in given.items() if isinstance(values, pl.Series)}
    complete, kept = present(groups, *columns.values())
    results = function(complete, **(given | dict(zip(columns, kept, strict=True))))
    is_known = na_rm | (complete.sizes == groups.sizes)
    return spread(results.filter(is_known), is_known)


def means(groups: Groups, numbers: Floats) -> Floats:
    """R's second pass makes the mean of equal numbers that very number."""
    rough = groups.total(numbers) / groups.sizes
    return np.where(np.isfinite(rough), rough + groups.total(numbers - rough[groups.ids]) / groups.sizes, rough)


def _covariances(groups: Groups, x: Floats, y: Floats) -> Floats:
    products = (x - means(groups, x)[groups.ids]) * (y - means(groups, y)[groups.ids])
    return np.where(groups.sizes > 1, groups.total(products) / (groups.sizes - 1), np.nan)


def _variances(groups: Groups, x: pl.Series) -> Floats:
    return _covariances(groups, as_floats(x), as_floats(x))


def _sum(groups: Groups, x: pl.Series) -> pl.Series:
    numbers = as_floats(x)
    if as_numbers(x).dtype != pl.Int64 or np.abs(numbers).sum() > WHOLE_LIMIT:
        return from_floats(groups.total(numbers))
    totals = np.zeros(groups.count, np.int64)
    np.add.at(totals, groups.ids, as_numbers(x).to_numpy())
    return pl.Series(totals)


def _of_numbers_or_dates(statistic: Callable[[Floats], Floats], x: pl.Series) -> pl.Series:
    return dates_from_days(statistic(days_of(x))) if type_of(x) == "a date" else from_floats(statistic(as_floats(x)))


def _quantile(groups: Groups, x: pl.Series, probs: float) -> pl.Series:
    def quantiles(numbers: Floats) -> Floats:
        ordered = np.append(numbers[groups.order([pl.Series(numbers)])], np.nan)
        place = 1 + np.maximum(groups.sizes - 1, 0) * probs
        rows = [np.where(groups.sizes, groups.starts + whole(place) - 1, -1) for whole in (np.floor, np.ceil)]
        low, high = (ordered[row.astype(np.int64)] for row in rows)
        return np.where(low == high, low, (1 - place % 1) * low + place % 1 * high)

    return _of_numbers_or_dates(quantiles, x)


def _extreme(greatest: bool, groups: Groups, x: pl.Series) -> pl.Series:
    if type_of(x) == "a factor":
        raise wrong_type(x, "a number, a date or text", "convert it with `as.character()`")
    values = x if type_of(x) in ("text", "a date") else as_numbers(x)
    each = pl.col("value").max() if greatest else pl.col("value").min()
    found = pl.DataFrame({"id": groups.ids, "value": values}).group_by("id").agg(each).sort("id")["value"]
    extremes = spread(found, groups.sizes > 0)
    if type_of(values) == "a number" and extremes.has_nulls():
        return extremes.cast(pl.Float64).fill_null(-np.inf if greatest else np.inf)
    return extremes


def _weighted_mean(groups: Groups, x: pl.Series, w: pl.Series, na_rm: bool) -> pl.Series:
    kept = x.is_not_null().to_numpy() | (not na_rm)
    groups, numbers, weights = groups.within(kept), as_floats(x)[kept], as_floats(w)[kept]
    return from_floats(groups.total(np.where(weights == 0, 0, numbers * weights)) / groups.total(weights))


def _correlation(groups: Groups, x: pl.Series, y: pl.Series, method: str) -> pl.Series:
    first, second = as_floats(x), as_floats(y)
    if method == "spearman":
        ranks = pl.DataFrame({"id": groups.ids, "x": first, "y": second}).select(pl.col("x", "y").rank().over("id"))
        first, second = map(as_floats, ranks)
    spreads = np.sqrt(_covariances(groups, first, first)) * np.sqrt(_covariances(groups, second, second))
    return from_floats((_covariances(groups, first, second) / spreads).clip(-1, 1))


def _cor(groups: Groups, x: pl.Series, y: pl.Series, use: str, method: str, na_rm: bool) -> pl.Series:
    return _with_na_rm(_correlation, groups, na_rm or use != "everything", x=x, y=y, method=method)


def _any(groups: Groups, x: pl.Series, na_rm: bool) -> pl.Series:
    found = groups.total(holds(as_logicals(x))) > 0
    is_known = found | na_rm | (groups.total(x.is_null().to_numpy()) == 0)
    return spread(pl.Series(found[is_known]), is_known)


def _n_distinct(groups: Groups, *columns: pl.Series, na_rm: bool) -> pl.Series:
    groups, kept = present(groups, *columns) if na_rm else (groups, list(columns))
    keys = pl.DataFrame([column.alias(str(number)) for number, column in enumerate([pl.Series(groups.ids), *kept])])
    firsts = np.unique(first_appearance(keys), return_index=True)[1]
    return pl.Series(groups.within(firsts).sizes)


def _end(last: bool, groups: Groups, x: pl.Series, na_rm: bool) -> pl.Series:
    groups, (x,) = present(groups, x) if na_rm else (groups, [x])
    rows = len(x) - 1 - Groups(groups.ids[::-1], groups.count).first_rows() if last else groups.first_rows()
    return gather_where(x, rows, groups.sizes > 0)


def _flatten(groups: Groups, string: pl.Series, collapse: str) -> pl.Series:
    frame = pl.DataFrame({"id": groups.ids, "text": as_texts(string)})
    joined = frame.group_by("id").agg(pl.col("text").str.join(collapse)).sort("id")["text"]
    return spread(joined, groups.sizes > 0).fill_null("")


_COMPLETE: dict[str, Aggregate] = {
    "sum": _sum,
    "mean": lambda groups, x: _of_numbers_or_dates(partial(means, groups), x),
    "median": partial(_quantile, probs=0.5),
    "quantile": _quantile,
    "sd": lambda groups, x: from_floats(np.sqrt(_variances(groups, x))),
    "var": lambda groups, x: from_floats(_variances(groups, x)),
    "min": partial(_extreme, False),
    "max": partial(_extreme, True),
    "str_flatten": _flatten,
}
AGGREGATES: dict[str, Aggregate] = {
    **{name: partial(_with_na_rm, function) for name, function in _COMPLETE.items()},
    "n": lambda groups: pl.Series(groups.sizes),
    "n_distinct": _n_distinct,
    "weighted.mean": _weighted_mean,
    "cor": _cor,
    "any": _any,
    "all": lambda groups, x, na_rm: ~_any(groups, ~as_logicals(x), na_rm),
    "first": partial(_end, False),
    "last": partial(_end, True),
}
