"""Sorting a table's rows, and keeping the first few of each group."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...dsl.expression import Apply, Expr
from ..arrays import Mask
from .expressions.evaluate import evaluate
from .groups import Groups
from .table import Table


def sort_key(expr: Expr, table: Table, by: list[str]) -> tuple[pl.Series, bool]:
    """Its values, and whether they sort down."""
    if isinstance(expr, Apply) and expr.function == "desc":
        values, descending = sort_key(expr.arguments["x"], table, by)
        return values, not descending
    return evaluate(expr, table, by), False


def leading(groups: Groups, key: pl.Series, descending: bool, wanted: NDArray[Any], with_ties: bool) -> Mask:
    """The first `wanted` rows of each group, by `key`."""
    order = groups.order([key], [descending])
    places = groups.places(order)[order]
    if with_ties:
        ordered = key.gather(order)
        starts_a_tie = (places == 0) | ordered.ne_missing(ordered.shift()).to_numpy()
        places = places[np.maximum.accumulate(np.where(starts_a_tie, np.arange(len(order)), 0))]
    kept = np.empty(len(order), bool)
    kept[order] = places < wanted[groups.ids[order]]
    return kept


def training_first(table: Table, keep: Callable[[Mask], Mask]) -> Mask:
    """`keep` picks from the rows that it is given. A training row's fate must not depend on the held-out rows."""
    kept, held_out = keep(np.ones(table.height, bool)), table.held_out()
    if held_out is not None and held_out.any():
        kept[~held_out] = keep(~held_out)
    return kept
