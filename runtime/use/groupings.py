"""Rows sorted into groups: fixed effects, clusters and periods."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..arrays import Floats, Integers, Mask

_LONGEST_KEY = 80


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
            values = column.to_numpy()
            return cls._of_numbers(column.name, values.view(np.int64) if column.dtype.is_temporal() else values)
        texts = column.cast(pl.String)
        names = texts.unique().sort().to_list()
        if max(map(len, names)) > _LONGEST_KEY:
            return cls.of(texts.replace_strict(names, list(map(_shortened, names))))
        return cls(column.name, texts.rank("dense").to_numpy().astype(np.int64) - 1, np.array(names, dtype=str))

    @classmethod
    def _of_numbers(cls, name: str, values: NDArray[Any]) -> Grouping:
        """Whole numbers that lie close together, as ids and years do, need no sorting."""
        if values.dtype == np.int64 and len(values):
            least, most = int(values.min()), int(values.max())
            if most - least < 4 * len(values):
                return cls._of_those_present(name, values - least, least + np.arange(most - least + 1))
        keys, codes = np.unique(values, return_inverse=True)
        return cls(name, codes, keys)

    @classmethod
    def _of_those_present(cls, name: str, codes: Integers, keys: NDArray[Any]) -> Grouping:
        present = np.bincount(codes, minlength=len(keys)) > 0
        return cls(name, (np.cumsum(present, dtype=np.int64) - 1)[codes], keys[present])

    @property
    def size(self) -> int:
        return len(self.keys)

    def take(self, rows: Mask) -> Grouping:
        return self if rows.all() else self._of_those_present(self.name, self.codes[rows], self.keys)

    def crossed_with(self, other: Grouping) -> Grouping:
        """A group for each pair that occurs, sorted by this grouping first."""
        return self._of_numbers(f"{self.name}^{other.name}", self.codes * other.size + other.codes)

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


def _shortened(text: str) -> str:
    """NumPy pads every key to the longest, which may be a whole document."""
    return text if len(text) <= _LONGEST_KEY else hashlib.sha256(text.encode()).hexdigest()
