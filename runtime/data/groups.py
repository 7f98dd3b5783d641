"""Rows in groups, and the sorting of rows within them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .table import Table, first_appearance


@dataclass(frozen=True)
class Groups:
    """`ids` gives each row's group, from 0 to below `count`. A group may have no rows."""

    ids: NDArray[np.int64]
    count: int

    @classmethod
    def whole(cls, height: int) -> Groups:
        return cls(np.zeros(height, np.int64), 1)

    @classmethod
    def of(cls, table: Table, names: Sequence[str]) -> Groups:
        """Rows with equal values in these columns, in order of first appearance."""
        if not names:
            return cls.whole(table.height)
        ids = first_appearance(table.keys(names))
        return cls(ids, int(ids.max(initial=-1)) + 1)

    def within(self, rows: NDArray[Any]) -> Groups:
        """The same groups, for some of the rows."""
        return Groups(self.ids[rows], self.count)

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        return np.bincount(self.ids, minlength=self.count)

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """Where each group begins, once the rows are in `order()`."""
        return np.cumsum(self.sizes) - self.sizes

    def total(self, values: NDArray[Any]) -> NDArray[np.float64]:
        return np.bincount(self.ids, values, self.count).astype(np.float64)

    def first_rows(self) -> NDArray[np.int64]:
        """Each group's first row, or the number of rows for an empty group."""
        first = np.full(self.count, len(self.ids))
        np.minimum.at(first, self.ids, np.arange(len(self.ids)))
        return first

    def order(self, keys: Sequence[pl.Series] = (), descending: Sequence[bool] = ()) -> NDArray[np.int64]:
        """The rows by group, and then by `keys`. Ties keep their order, and missing values come last either way."""
        columns = [pl.Series(self.ids), *(key.to_physical() for key in keys)]
        frame = pl.DataFrame([column.alias(f"key{number}") for number, column in enumerate(columns)])
        directions = [False, *(descending or [False] * len(keys))]
        rows = frame.with_row_index("row").sort(
            frame.columns, descending=directions, nulls_last=True, maintain_order=True
        )
        return rows["row"].to_numpy().astype(np.int64)

    def places(self, order: NDArray[np.int64]) -> NDArray[np.int64]:
        """Each row's place in its group, from 0, under an `order()`."""
        places = np.empty(len(order), np.int64)
        places[order] = np.arange(len(order))
        return places - self.starts[self.ids]


def gather_where(values: pl.Series, rows: NDArray[Any], exists: NDArray[np.bool_]) -> pl.Series:
    """The values at these rows, and NA where there is no such row."""
    return values.gather(positions(rows, exists))


def positions(rows: NDArray[Any], exists: NDArray[np.bool_]) -> pl.Series:
    return pl.Series(np.where(exists, rows, 0), dtype=pl.UInt32).set(pl.Series(~exists), None)


def spread(values: pl.Series, mask: NDArray[np.bool_]) -> pl.Series:
    """Puts values back at the rows that a mask picked, with NA at the others."""
    return values if mask.all() else gather_where(values, np.cumsum(mask) - 1, mask)
