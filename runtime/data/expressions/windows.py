"""Functions that give each row a value from the other rows of its group."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from ...arrays import Mask
from ..groups import Groups, gather_where, spread
from .aggregates import means, present
from .operators import WHOLE_LIMIT
from .types import as_floats, as_numbers, choose, from_floats


def scale(groups: Groups, held_out: Mask, x: pl.Series, center: bool, scale: bool) -> pl.Series:
    teaches = teaching_rows(groups, held_out)
    known, (kept,) = present(groups.within(teaches), x.filter(teaches))
    centres = means(known, as_floats(kept)) if center else np.zeros(groups.count)
    squares = known.total((as_floats(kept) - centres[known.ids]) ** 2)
    spreads = np.sqrt(squares / np.maximum(known.sizes - 1, 1)) if scale else np.ones(groups.count)
    return from_floats((as_floats(x) - centres[groups.ids]) / spreads[groups.ids])


def teaching_rows(groups: Groups, held_out: Mask) -> Mask:
    """The rows from which a statistic is learned: the training rows, and all those of a group that has none."""
    return ~held_out | np.logical_not(groups.total(~held_out))[groups.ids]


def _shift(
    direction: int,
    groups: Groups,
    held_out: Mask,
    x: pl.Series,
    n: int,
    default: pl.Series,
    order_by: pl.Series | None = None,
) -> pl.Series:
    order = groups.order([] if order_by is None else [order_by])
    places = groups.places(order) + direction * n
    exists = (places >= 0) & (places < groups.sizes[groups.ids])
    rows = order[np.where(exists, groups.starts[groups.ids] + places, 0)]
    # Skipping a held-out neighbour would give the wrong row's value, so a training row gets none.
    exists &= held_out | ~held_out[rows]
    shifted = gather_where(x, rows, exists)
    return shifted if default.dtype == pl.Null else choose(exists, shifted, default)


def _row_number(groups: Groups, held_out: Mask, x: pl.Series | None = None) -> pl.Series:
    """Held-out rows are numbered after the training rows, so that the numbers stay distinct."""
    if x is None:
        return pl.Series(groups.places(groups.order([pl.Series(held_out)])) + 1)
    has_value = x.is_not_null().to_numpy()
    groups, keys = present(groups, x, pl.Series(held_out))
    return spread(pl.Series(groups.places(groups.order(keys[::-1])) + 1), has_value)


def _ntile(groups: Groups, x: pl.Series, n: int) -> pl.Series:
    groups, kept = present(groups, x)
    places, sizes = groups.places(groups.order(kept)), groups.sizes[groups.ids]
    small, large_bins = sizes // n, sizes % n
    in_large = large_bins * (small + 1)
    bins = np.where(places < in_large, places // (small + 1), large_bins + (places - in_large) // np.maximum(small, 1))
    return spread(pl.Series(bins + 1), x.is_not_null().to_numpy())


def _over(groups: Groups, x: pl.Series, expr: pl.Expr) -> pl.Series:
    values = x.cast(pl.Int64) if x.dtype in (pl.Null, pl.Boolean) else x.to_physical()
    return pl.DataFrame({"id": groups.ids, "x": values}).select(expr.over("id")).to_series()


def _cumsum(groups: Groups, x: pl.Series) -> pl.Series:
    numbers = as_numbers(x)
    numbers = numbers.cast(pl.Float64) if np.nansum(np.abs(as_floats(x))) > WHOLE_LIMIT else numbers
    totals = _over(groups, numbers, pl.when(pl.col("x").is_null().cum_sum() == 0).then(pl.col("x").cum_sum()))
    return totals.fill_nan(None) if totals.dtype == pl.Float64 else totals


_RANK = pl.col("x").rank("min").cast(pl.Int64)
WINDOWS: dict[str, Callable[..., pl.Series]] = {
    "ntile": _ntile,
    "cumsum": _cumsum,
    "min_rank": partial(_over, expr=_RANK),
    "dense_rank": partial(_over, expr=pl.col("x").rank("dense").cast(pl.Int64)),
    "percent_rank": lambda groups, x: _over(groups, x, (_RANK - 1) / (pl.col("x").count() - 1.0)).fill_nan(None),
}
# These are also told which rows are held out.
GUARDED_WINDOWS: dict[str, Callable[..., pl.Series]] = {
    "scale": scale,
    "lag": partial(_shift, -1),
    "lead": partial(_shift, 1),
    "row_number": _row_number,
}
