"""The bootstrap behind every interval.

Each metric is a function of a few totals over rows. So the rows are summed once within the units that are resampled,
and all the draws of a total are one matrix product.
"""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Integers, Mask
from .estimates import Estimate

# Independent units that are dealt at random into pools stay independent, so resampling the pools estimates the same
# variance. Past this many, more would add less precision than a thousand draws can show.
MOST_POOLS = 2_000
MOST_WEIGHTS = 20_000_000
# With fewer units, draws that are all alike are no sign that a metric is known exactly.
FEWEST_TO_BE_CONSTANT = 5


def random_stream(seed: int, *names: object) -> np.random.Generator:
    """A generator that depends on the seed and the names alone, whatever else the run draws."""
    digest = hashlib.blake2b(repr((seed, names)).encode(), digest_size=16).digest()
    return np.random.default_rng(int.from_bytes(digest, "little"))


def number_clusters(clusters: Integers | None) -> Integers | None:
    """Number the clusters as they first appear, so that their ids reach no figure. None if each row is its own."""
    if clusters is None:
        return None
    _, first_rows, codes = np.unique(clusters, return_index=True, return_inverse=True)
    return None if len(first_rows) == len(clusters) else np.argsort(np.argsort(first_rows))[codes]


def rows_by_code(codes: Integers, count: int) -> list[Integers]:
    """The positions that hold each of the codes 0 to count - 1."""
    # NumPy sorts 16-bit integers by radix, in one pass a byte.
    order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=count))[:-1])


def count_draws(counts: Floats, picks: int, random: np.random.Generator) -> None:
    """Fill each row with how often each column comes up in so many picks with replacement."""
    # A few draws at a time, so that the counting stays in the processor's cache.
    units = counts.shape[1]
    for rows in np.array_split(counts, min(len(counts), 1 + counts.size // 32_000)):
        picked = random.integers(units, size=(len(rows), picks)) + units * np.arange(len(rows))[:, None]
        rows[:] = np.bincount(picked.ravel(), minlength=rows.size).reshape(rows.shape)


@dataclass(frozen=True)
class Bootstrap:
    """Resamples of `n` rows. A total, and so a metric, is an array: the observed value first, then each draw's."""

    n: int
    clusters: Integers | None
    draws: int
    random: np.random.Generator

    def subset(self, keep: Mask) -> "Bootstrap":
        """A bootstrap of some of the rows."""
        if keep.all():
            return self
        clusters = None if self.clusters is None else number_clusters(self.clusters[keep])
        return Bootstrap(int(keep.sum()), clusters, self.draws, self.random)

    def total(self, values: Floats | Mask | None = None) -> Floats:
        """The sum of the values, or the number of rows."""
        return self._weights @ np.bincount(self._pools, values, self._pool_count)

    def totals_by(self, codes: Integers, count: int, values: Floats | Mask | None = None) -> Floats:
        """As `total`, with a column for each of the codes 0 to count - 1."""
        sums = np.bincount(self._pools * count + codes, values, self._pool_count * count)
        return self._weights @ sums.reshape(-1, count)

    def share(self, metric: str, flags: Mask) -> Estimate:
        """The share of all rows that are flagged."""
        if self.clusters is None:
            return self.ratio(metric, np.array([flags.mean()]))
        return self.ratio(metric, self.total(flags) / self.total())

    def ratio(self, metric: str, shares: Floats, rows: Integers | None = None) -> Estimate:
        """A share of `rows`: Wilson's interval, on as many independent rows as the clusters are worth."""
        n = self.n if rows is None else len(rows)
        least_error = n**-0.5 if n else math.nan
        if self.clusters is None:
            return Estimate(metric, float(shares[0]), n, "share", least_error)
        found = self.estimate(metric, shares, "share", rows)
        return Estimate(metric, found.value, n, "share", float(np.maximum(found.error, least_error)), found.freedom)

    def estimate(self, metric: str, values: Floats, scale: str = "plain", rows: Integers | None = None) -> Estimate:
        """A metric with the spread of its draws. `rows` are those behind it, if not all."""
        value, n = float(values[0]), self.n if rows is None else len(rows)
        units = self._effective_units(rows)
        defined = values[1:][np.isfinite(values[1:])]
        if not math.isfinite(value) or units <= 1 or len(defined) < 2:
            return Estimate(metric, value if math.isfinite(value) else math.nan, n, scale)
        # The draws vary too little when units are few: hence this factor, and Student's t.
        freedom = max(min(units, self._pool_count) - 1, 1)
        spread = float(defined.std(ddof=1)) * math.sqrt(1 + 1 / freedom)
        stretch = _stretch(value, scale)
        # At an end of its range a metric has no spread, and then each unit counts as one trial.
        error = spread / stretch if stretch > 1e-7 or (stretch > 0 and scale == "log") else units**-0.5
        if error < 1e-12 and units < FEWEST_TO_BE_CONSTANT:
            return Estimate(metric, value, n, scale)
        # Sums of errors' sizes are skewed, which makes their spread less certain still.
        return Estimate(metric, value, n, scale, error, max(freedom / 2, 1) if scale == "log" else freedom)

    def _effective_units(self, rows: Integers | None) -> float:
        """Kish's count: the number of equal clusters that would pin down a variance as well as these do."""
        if self.clusters is None:
            return self.n if rows is None else len(rows)
        sizes = self._sizes if rows is None else np.unique(self.clusters[rows], return_counts=True)[1]
        return float(sizes.sum() ** 2 / (sizes @ sizes)) if len(sizes) else 0

    @cached_property
    def _sizes(self) -> Integers:
        return np.ones(self.n, np.int64) if self.clusters is None else np.bincount(self.clusters)

    @cached_property
    def _pool_count(self) -> int:
        return min(len(self._sizes), MOST_POOLS, MOST_WEIGHTS // self.draws)

    @cached_property
    def _pools(self) -> Integers:
        units = len(self._sizes)
        pools = np.arange(units) if units == self._pool_count else self.random.permutation(units) % self._pool_count
        return pools if self.clusters is None else pools[self.clusters]

    @cached_property
    def _weights(self) -> Floats:
        count = self._pool_count
        weights = np.ones((1 + self.draws, count))
        count_draws(weights[1:], count, self.random)
        return weights


@dataclass(frozen=True)
class Resampling:
    """How many draws a bootstrap makes, and the study's seed."""

    draws: int = 1000
    seed: int = 1

    def of(self, rows: Integers, clusters: Integers | None, *names: object) -> Bootstrap:
        """A bootstrap of these rows with a random stream of its own, on which no other row has any effect."""
        own_clusters = None if clusters is None else number_clusters(clusters[rows])
        return Bootstrap(len(rows), own_clusters, self.draws, random_stream(self.seed, *names))


def _stretch(value: float, scale: str) -> float:
    """What divides a standard error to put it on the metric's scale."""
    if scale == "share":
        return math.sqrt(max(value * (1 - value), 0))
    if scale == "signed":
        return math.sqrt(max(1 - value * value, 0))
    return {"plain": 1.0, "log": value, "shortfall": 1 - value}[scale]
