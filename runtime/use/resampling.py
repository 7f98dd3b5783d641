"""One set of draws for all the cells of a grid: of rows, of clusters, or of blocks of periods."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..arrays import Floats, Integers
from ..validate.bootstrap import count_draws
from .groupings import Grouping
from .moments import Moments

# Draws times units that are held at once: all 1,000 draws, up to 16,000 units.
_ENTRIES_AT_ONCE = 2**24
_SPARSE_BLOCK = 20

# Groupings of two cells are one if their kind of `vcov`, their name, and whether their keys are text all agree.
Identity = tuple[str, str, bool]
Counts: TypeAlias = Floats | csr_array


@dataclass(frozen=True)
class Scheme:
    """`units` are what is drawn: each of the cells' rows, clusters or periods, numbered from zero.

    Cells that have the grouping called `name` find their units by its `keys`, and the others by their `row_ids`. A draw
    is of blocks of `block` units in a row, on a circle.
    """

    name: Identity | None
    keys: NDArray[Any]
    row_ids: NDArray[np.uint64]
    row_units: Integers
    units: int
    block: int

    @classmethod
    def covering(cls, cells: Callable[[], Iterable[Moments]]) -> Scheme:
        """Where cells differ in `vcov`, draws keep together all that any does: the fewest clusters, else periods.

        What `cells` gives is never held. It is called a second time only if some cell lacks the chosen grouping.
        """
        found: dict[Identity, NDArray[Any]] = {}
        kinds: set[frozenset[Identity]] = set()
        row_ids, lags = np.zeros(0, dtype=np.uint64), 0
        for cell in cells():
            row_ids, lags = _union(row_ids, cell.row_ids), max(lags, cell.dependence.lags)
            own = {_identity(cell, grouping): grouping.keys for grouping in cell.dependence.groupings}
            found |= {name: _union(found.get(name, keys), keys) for name, keys in own.items()}
            kinds.add(frozenset(own))
        name = min(found, key=lambda name: (name[0] != "cluster", len(found[name]), name), default=None)
        keys = np.zeros(0) if name is None else found[name]
        if all(name in kind for kind in kinds):
            row_ids = row_ids[:0]
        row_units = np.full(len(row_ids), -1, dtype=np.int64)
        for cell in cells() if name and len(row_ids) else ():
            if (by_key := _units_by_key(cell, name, keys)) is not None:
                row_units[np.searchsorted(row_ids, cell.row_ids)] = by_key
        alone = row_units < 0
        row_units[alone] = len(keys) + np.arange(alone.sum())
        units = len(keys) + int(alone.sum())
        # A block shorter than the lags would cut what the study itself says belongs together.
        block = min(max(round(math.sqrt(units)), lags + 1), units // 2) if name and name[0] == "newey_west" else 1
        return cls(name, keys, row_ids, row_units, units, block)

    @property
    def variance_kept(self) -> float:
        """Residuals sum to zero, so the sums of long blocks of them vary less than the errors' do, by this factor."""
        return (self.units - self.block) / max(self.units - 1, 1)

    def units_of(self, cell: Moments) -> Integers:
        by_key = _units_by_key(cell, self.name, self.keys)
        if by_key is not None:
            return by_key
        if np.array_equal(self.row_ids, cell.row_ids):
            return self.row_units
        return self.row_units[np.searchsorted(self.row_ids, cell.row_ids)]

    def variance_groups(self, cell: Moments, units: Integers) -> Grouping | None:
        """The cell's clusters or periods, cut where they span its `units`, and in the units' order.

        Clusters of several ways come to one: within a cluster of the first, the second cancels against their crossing.
        """
        if own := _grouping_called(self.name, cell):
            return own
        coarsest = cell.dependence.coarsest
        return coarsest and Grouping("", units, np.arange(self.units)).crossed_with(coarsest)

    def by_block(self, values: Floats, units: Integers, lagged: Sequence[tuple[int, Floats]] = ()) -> Floats:
        """For the block that starts at each unit, the sum of the values whose units it holds.

        Value i of a lag belongs to both `units[i]` and `units[i + lag]`, which rise.
        """
        if self.block == 1 and not lagged:
            return np.bincount(units, values, self.units).astype(np.float64, copy=False)
        at_first, at_last = values.copy(), values.copy()
        for lag, products in lagged:
            products = products * (units[lag:] - units[:-lag] < self.block)
            at_first[:-lag] += products
            at_last[lag:] += products
        # A value is in the blocks that start from `last - block + 1` to `first`. Positions are shifted by `block - 1`.
        changes = np.bincount(units, at_last, self.units + self.block)
        changes[self.block :] -= np.bincount(units, at_first, self.units)
        sums = np.cumsum(changes)[:-1]
        sums[self.units :] += sums[: self.block - 1]
        return sums[self.block - 1 :].astype(np.float64, copy=False)

    def counts(self, draws: int, seed: int) -> Iterator[Counts]:
        """How often each block is drawn: a row for each draw, as many rows at a time as memory allows."""
        generator = np.random.default_rng(seed)
        blocks, at_once = round(self.units / self.block), max(1, _ENTRIES_AT_ONCE // self.units)
        for done in range(0, draws, at_once):
            counts = np.empty((min(at_once, draws - done), self.units))
            count_draws(counts, blocks, generator)
            # A draw of long blocks has few of them.
            yield csr_array(counts) if self.block >= _SPARSE_BLOCK else counts


def _identity(cell: Moments, grouping: Grouping) -> Identity:
    return cell.dependence.kind, grouping.name, grouping.keys.dtype.kind == "U"


def _union(known: NDArray[Any], more: NDArray[Any]) -> NDArray[Any]:
    if np.array_equal(known, more):
        return known
    merged = np.sort(np.concatenate([known, more]), kind="stable")
    return np.compress(np.concatenate([[True], merged[1:] != merged[:-1]]), merged)


def _grouping_called(name: Identity | None, cell: Moments) -> Grouping | None:
    return next((grouping for grouping in cell.dependence.groupings if _identity(cell, grouping) == name), None)


def _units_by_key(cell: Moments, name: Identity | None, keys: NDArray[Any]) -> Integers | None:
    grouping = _grouping_called(name, cell)
    if grouping is None:
        return None
    # The cell's keys are among the scheme's, so as many are the same.
    if grouping.size == len(keys):
        return grouping.codes
    return np.searchsorted(keys, grouping.keys).astype(np.int64)[grouping.codes]
