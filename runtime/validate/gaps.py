"""Whether errors are alike across groups, and how large a gap the test could have seen.

A score test: the variance of the groups' means is estimated as if the errors were alike, from all groups together. A
test that takes each group's own variance rejects far too often when some group is small or made no error.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from ..arrays import Floats, Integers, Mask
from .bootstrap import rows_by_code
from .metrics import placements

LEVEL = 0.05
POWER = 0.8


@dataclass(frozen=True)
class Gap:
    """`detectable` is how far one group of middling size must lie from the others, in `metric`, for 80% power."""

    metric: str
    p: float
    detectable: float
    n: int


def accuracy_gap(right: Mask, groups: Integers, clusters: Integers | None) -> Gap | None:
    """Without clusters, and with groups of like size, this is Pearson's chi-squared test."""
    return _test("accuracy", right.astype(np.float64), groups, groups, clusters, LEVEL)


def error_gap(errors: Floats, groups: Integers, clusters: Integers | None) -> Gap | None:
    """Errors may differ in size or in direction, so each is tested at half the level."""
    size = _test("mae", np.abs(errors), groups, groups, clusters, LEVEL / 2)
    direction = _test("bias", errors, groups, groups, clusters, LEVEL / 2)
    if size is None or direction is None:
        return None
    return Gap("mae", min(1.0, 2 * min(size.p, direction.p)), size.detectable, size.n)


def auc_gap(scores: Floats, positive: Mask, groups: Integers, clusters: Integers | None) -> Gap | None:
    """Compares the groups that hold both classes."""
    placed = np.full(len(scores), np.nan)
    for rows in rows_by_code(groups, int(groups.max()) + 1):
        if 0 < positive[rows].sum() < len(rows):
            placed[rows] = placements(scores[rows], positive[rows])
    keep = ~np.isnan(placed)
    strata = 2 * groups + positive
    return _test("auc", placed[keep], groups[keep], strata[keep], None if clusters is None else clusters[keep], LEVEL)


def _test(
    metric: str, values: Floats, groups: Integers, strata: Integers, clusters: Integers | None, level: float
) -> Gap | None:
    """Test that the groups' means are equal. A group's mean errs by the sum of the errors of its strata's means."""
    present = np.bincount(groups) > 0
    groups, freedom = (present.cumsum() - 1)[groups], int(present.sum()) - 1
    if freedom < 1:
        return None
    residuals = values - values.mean()
    variance = float(residuals @ residuals) / len(values)
    if variance <= 1e-24 * float(values @ values) / len(values):
        return Gap(metric, 1.0, math.nan, len(values))
    residuals /= math.sqrt(variance)
    sizes = np.bincount(groups)
    means = np.bincount(groups, residuals) / sizes
    precision = np.linalg.inv(_covariance(residuals, 1 / np.bincount(strata)[strata], groups, clusters))
    # Take out the common mean, which leaves the contrasts between groups.
    precision -= np.outer(precision.sum(axis=0), precision.sum(axis=0)) / precision.sum()
    widening = _widening(residuals, groups)
    if clusters is not None:
        _, first_rows, cells = np.unique(clusters * len(sizes) + groups, return_index=True, return_inverse=True)
        widening = max(widening, _widening(np.bincount(cells, residuals).astype(np.float64), groups[first_rows]))
    p = float(special.chdtrc(freedom / widening, max(float(means @ precision @ means), 0) / widening))
    critical = widening * special.chdtri(freedom / widening, level)
    needed = float(special.chndtrinc(critical, freedom, 1 - POWER))
    return Gap(metric, p, math.sqrt(variance * needed / float(np.median(precision.diagonal()))), len(values))


def _widening(residuals: Floats, groups: Integers) -> float:
    """How much more the statistic varies than chi-squared does, when groups are small and errors rare (Haldane)."""
    sizes, squares = np.bincount(groups), np.square(residuals)
    kurtosis = float(np.square(squares).mean() / (squares.mean() ** 2 + 1e-300)) - 3
    unevenness = float((1 / sizes).sum()) - (len(sizes) ** 2 + 2 * len(sizes) - 2) / len(groups)
    return 1 + max(kurtosis, 0) * max(unevenness, 0) / (2 * len(sizes) - 2)


def _covariance(residuals: Floats, weights: Floats, groups: Integers, clusters: Integers | None) -> Floats:
    """Of the groups' weighted sums of standardised residuals.

    Two rows of a cluster have one correlation if they are in the same group, and another if they are not.
    """
    count = int(groups.max()) + 1
    of_rows = np.diag(np.bincount(groups, weights * weights)).astype(np.float64)
    if clusters is None:
        return of_rows

    def by_cell(values: Floats) -> sparse.csr_array:
        return sparse.csr_array((values, (clusters, groups)), shape=(int(clusters.max()) + 1, count))

    def pair_sums(values: Floats) -> Floats:
        cells = by_cell(values)
        of_cells, of_clusters = cells.data @ cells.data, np.square(cells.sum(axis=1)).sum()
        return np.array([of_cells - values @ values, of_clusters - of_cells])

    within, across = pair_sums(residuals) / np.maximum(pair_sums(np.ones(len(residuals))), 1)
    within = min(max(within, 0), 1)
    across = min(max(across, 0), 0.999 * within)
    cell_weights = by_cell(weights)
    of_clusters = (cell_weights.T @ cell_weights).toarray()
    covariance: Floats = (1 - within) * of_rows + (within - across) * np.diag(of_clusters.diagonal())
    covariance += across * of_clusters
    return covariance
