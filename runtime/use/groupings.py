"""Rows sorted into groups: fixed effects, clusters and periods."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class Grouping:
    """Row `i` is in the group `keys[codes[i]]`. The keys are sorted, and each has a row."""

    name: str
    codes: Integers
    keys: NDArray[Any]

    @classmethod
    def of(cls, column: pl.Series) -> Grouping:
        """Group by the values of a column that has none missing."""
        if column.dtype.is_numeric() or column.dtype.is_temporal():
            keys, codes = np.unique(column.to_physical().to_numpy(), return_inverse=True)
            return cls(column.name, codes.astype(np.int64), keys)
        texts = column.cast(pl.String)
        ranks = texts.rank("dense").to_numpy().astype(np.int64) - 1
        return cls(column.name, ranks, np.array(texts.unique().sort().to_list(), dtype=str))

    @property
    def size(self) -> int:
        return len(self.keys)

    def take(self, rows: Mask) -> Grouping:
        codes = self.codes[rows]
        present = np.bincount(codes, minlength=self.size) > 0
        return Grouping(self.name, (np.cumsum(present, dtype=np.int64) - 1)[codes], self.keys[present])

    def crossed_with(self, other: Grouping) -> Grouping:
        """A group for each pair that occurs, sorted by this grouping first."""
        keys, codes = np.unique(self.codes * other.size + other.codes, return_inverse=True)
        return Grouping(f"{self.name}^{other.name}", codes.astype(np.int64), keys)

    def sums(self, values: Floats) -> Floats:
        """The sum of each column in each group."""
        return np.array([np.bincount(self.codes, column, self.size) for column in values.T], dtype=np.float64).T

    def member_values(self, values: Integers) -> Integers:
        """For each group, the value of one of its rows."""
        chosen = np.empty(self.size, dtype=np.int64)
        chosen[self.codes] = values
        return chosen

    def is_nested_in(self, other: Grouping) -> bool:
        return bool((self.member_values(other.codes)[self.codes] == other.codes).all())
