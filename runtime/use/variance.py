"""The variance of coefficients from each row's influence on them, with fixest's small-sample corrections."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations

import numpy as np

from ..arrays import Floats, Mask
from ..errors import DataError
from .fixed_effects import absorbed_parameters
from .groupings import Grouping

FEWEST_CLUSTERS = 3


@dataclass(frozen=True)
class Dependence:
    """Which rows' errors may move together.

    `kind` is "iid", "hetero", "cluster" with a grouping for each way, or "newey_west" with the periods as its grouping.
    """

    kind: str = "hetero"
    groupings: tuple[Grouping, ...] = ()
    lags: int = 0

    def take(self, rows: Mask) -> Dependence:
        return replace(self, groupings=tuple(grouping.take(rows) for grouping in self.groupings))

    @property
    def coarsest(self) -> Grouping | None:
        return min(self.groupings, key=lambda grouping: grouping.size, default=None)

    def cut_across_by(self, effects: Sequence[Grouping]) -> tuple[Grouping, ...]:
        """An effect that lies within clusters costs nothing more, for the clusters are counted already."""
        return tuple(effect for effect in effects if not any(map(effect.is_nested_in, self.groupings)))

    def lag_weights(self) -> list[tuple[int, float]]:
        """Bartlett's, each for the lag and its lead together."""
        return [(lag, 2 * (1 - lag / (self.lags + 1))) for lag in range(1, self.lags + 1)]

    def require_enough_groups(self, which_rows: str = "") -> None:
        grouping = self.coarsest
        if grouping is None:
            return
        found = f"`{grouping.name}` has {grouping.size:,}"
        if self.kind == "cluster" and grouping.size < FEWEST_CLUSTERS:
            hint = (
                f'standard errors need at least {FEWEST_CLUSTERS}: cluster by a finer column, or use `vcov = "hetero"`'
            )
            raise DataError(f"too few clusters in `{grouping.name}`{which_rows}", hint, found)
        if self.kind == "newey_west" and grouping.size < self.lags + 2:
            cause = f"too few periods in `{grouping.name}`{which_rows} for {self.lags:,} lags"
            raise DataError(cause, "use far fewer lags than there are periods", found)


def outer_sum(influence: Floats, dependence: Dependence) -> Floats:
    """The sum of the products of the influence of all pairs of rows that may move together."""
    if not dependence.groupings:
        return influence.T @ influence
    total = np.zeros((influence.shape[1],) * 2)
    for ways in range(1, len(dependence.groupings) + 1):
        for chosen in combinations(dependence.groupings, ways):
            sums = reduce(Grouping.crossed_with, chosen).sums(influence)
            total += (1 if ways % 2 else -1) * (sums.T @ sums)
            for lag, weight in dependence.lag_weights():
                products = sums[lag:].T @ sums[:-lag]
                total += weight * (products + products.T) / 2
    return total


def small_sample(dependence: Dependence, rows: int, slopes: int, effects: Sequence[Grouping]) -> tuple[float, int]:
    """The factor on a variance and the degrees of freedom of its t statistic."""
    grouping = dependence.coarsest
    if grouping is None:
        freedom = rows - slopes - absorbed_parameters(effects)
        return rows / freedom, freedom
    parameters = slopes + max(absorbed_parameters(dependence.cut_across_by(effects)), bool(effects))
    return grouping.size / (grouping.size - 1) * (rows - 1) / (rows - parameters), grouping.size - 1


def without_negative_directions(covariance: Floats) -> tuple[Floats, bool]:
    """Cameron, Gelbach and Miller's repair of a variance clustered several ways, and whether it was needed."""
    scale = np.sqrt(np.abs(np.diag(covariance))) + np.finfo(np.float64).tiny ** 0.25
    if np.linalg.eigvalsh(covariance / np.outer(scale, scale)).min() > -1e-10:
        return covariance, False
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.maximum(values, 0)) @ vectors.T, True
