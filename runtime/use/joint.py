"""Simonsohn, Simmons and Nelson's test of a whole specification curve.

With the null imposed, and the other regressors and fixed effects taken out of both sides, a cell's t statistic in a
draw is a function of five sums over the drawn units. So every draw of many cells is one product of the matrix of
counts with five columns for each cell, whatever their terms, fixed effects and `vcov`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add

import numpy as np

from ..data.shards import Map, map_in_turn
from .coefficients import Moments, Regression
from .groupings import Floats, Grouping, Integers, Mask
from .resampling import Counts, Scheme
from .variance import outer_sum

DRAWS = 1_000
_SUMS = 5
_LEAST_LEFT = 0.01
# Units times columns that are held at once.
_ENTRIES_AT_ONCE = 2**21


@dataclass(frozen=True)
class CurveCell:
    """A linear regression, one of its terms, and that term's coefficient under the null."""

    regression: Regression
    term: str
    bound: float

    @property
    def moments(self) -> Moments:
        assert self.regression.moments is not None
        return self.regression.moments


# Gives a cell each time that it is called, so that no more than a few are held at once; None if the cell failed.
Loader = Callable[[], CurveCell | None]


def joint_p(
    cells: Sequence[Loader], operator: str, seed: int, draws: int = DRAWS, map_cells: Map = map_in_turn
) -> float:
    """How often, if the null held in every cell, the median t statistic would be as far out as it is.

    A cell that failed stays in the curve with a t statistic of zero, as observed and in every draw.
    """
    scheme = Scheme.covering(lambda: (cell.moments for load in cells if (cell := load())))
    at_once = max(1, _ENTRIES_AT_ONCE // (_SUMS * scheme.units))
    batches, medians = [cells[start : start + at_once] for start in range(0, len(cells), at_once)], []
    for counts in scheme.counts(draws, seed):
        found = map_cells(partial(_observed_and_drawn, scheme=scheme, counts=counts), batches)
        observed, statistics = map(np.concatenate, zip(*found, strict=True))
        medians.append(np.median(statistics, axis=0, overwrite_input=True))
    drawn, median = np.concatenate(medians), np.median(observed)
    as_extreme = {">": drawn >= median, "<": drawn <= median, "!=": np.abs(drawn) >= abs(median)}[operator]
    return (1 + int(as_extreme.sum())) / (1 + draws)


def _observed_and_drawn(cells: Sequence[Loader], scheme: Scheme, counts: Counts) -> tuple[Floats, Floats]:
    """Each cell's t statistic in the data, and in each draw."""
    columns = np.zeros((len(cells), _SUMS, scheme.units))
    distances, errors, factors = np.zeros((3, len(cells)))
    is_iid = np.zeros(len(cells), dtype=np.bool_)
    for place, load in enumerate(cells):
        if cell := load():
            position = cell.regression.position(cell.term)
            coefficient = cell.regression.coefficients[position]
            distances[place], errors[place] = coefficient.value - cell.bound, coefficient.se
            factors[place] = _fill(columns[place], cell.moments, position, scheme) * scheme.variance_kept
            is_iid[place] = cell.moments.squares is not None
    sums = (counts @ columns.reshape(-1, scheme.units).T).T.reshape(len(cells), _SUMS, -1)
    return _ratio(distances, errors), _t_statistics(sums, is_iid, factors)


def _fill(columns: Floats, moments: Moments, position: int, scheme: Scheme) -> float:
    """Write what each block adds to a cell's five sums, and give the small-sample factor of its draws.

    With influence p and information q, they are Σp and Σq, and the cell's own variance formula applied to p·p, 2p·q
    and q·q within the block. Each copy of a block is independent of the others, so no product crosses blocks.
    """
    units = scheme.units_of(moments)
    p, q = moments.influence[:, position], moments.information[:, position]
    columns[0], columns[1] = scheme.by_block(p, units), scheme.by_block(q, units)
    if moments.squares is not None:
        columns[2] = scheme.by_block(moments.squares[:, position], units)
        columns[3] = scheme.by_block(np.ones(len(p)), units)
        return 1.0
    factor = 1.0
    if (groups := _variance_groups(moments, scheme, units)) is not None:
        factor = _left_by_controls(moments, position, groups)
        p, q = groups.sums(np.array([p, q]).T).T
        units = groups.member_values(units)
    lags = moments.dependence.lag_weights()
    for column, pairs in zip(columns[2:], ([(p, p)], [(p, q), (q, p)], [(q, q)]), strict=True):
        lagged = [(lag, weight * reduce(add, (a[:-lag] * b[lag:] for a, b in pairs))) for lag, weight in lags]
        column[:] = scheme.by_block(reduce(add, (a * b for a, b in pairs)), units, lagged)
    return factor * len(p) / max(len(p) - 1, 1)


def _left_by_controls(moments: Moments, position: int, groups: Grouping) -> float:
    """Fitting the other regressors shrinks a clustered or Newey-West variance, and the draws do not fit them again.

    This is the factor by which it does if errors are independent (Bell and McCaffrey's), beyond what fitting the
    tested term within the draws' `groups` costs, and beyond what the cell's own small-sample factor restores.
    """
    assert moments.directions is not None
    rows, terms = moments.directions.shape
    tested = moments.directions[:, [position]] / np.linalg.norm(moments.directions[:, position])
    basis = np.linalg.qr(moments.directions).Q
    lost_to_all = np.trace(outer_sum(basis * tested, moments.dependence))
    lost_in_draws = outer_sum(tested**2, replace(moments.dependence, groupings=(groups,)))[0, 0]
    left, left_in_draws = max(1 - lost_to_all, _LEAST_LEFT), max(1 - lost_in_draws, _LEAST_LEFT)
    return float(left / left_in_draws * (rows - 1) / (rows - terms))


def _variance_groups(moments: Moments, scheme: Scheme, units: Integers) -> Grouping | None:
    """The cell's clusters or periods, cut where they span units, and in the units' order.

    Clusters of several ways come to one: within a cluster of the first way, the second cancels against their crossing.
    """
    groupings = moments.dependence.groupings
    if not groupings:
        return None
    drawn = Grouping("", units, np.arange(scheme.units))
    for grouping in groupings:
        if scheme.name and scheme.name[1] == grouping.name and grouping.is_nested_in(drawn):
            return grouping
    return drawn.crossed_with(min(groupings, key=lambda grouping: grouping.size))


def _t_statistics(sums: Floats, is_iid: Mask, factors: Floats) -> Floats:
    """From sums by cell, kind of sum and draw. Both the estimate and its error are scaled by Σq, which cancels."""
    p, q, first, second, third = sums.transpose(1, 0, 2)
    shift = np.divide(p, q, out=np.zeros_like(p), where=q != 0)
    robust = first - shift * second + shift**2 * third
    constant = (first - shift * p) * q / np.maximum(second - 1, 1)
    return _ratio(p, np.sqrt(np.maximum(factors[:, None] * np.where(is_iid[:, None], constant, robust), 0)))


def _ratio(distance: Floats, error: Floats) -> Floats:
    """A t statistic: zero for a draw with none of the cell's rows, and finite, so that two can be averaged."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.nan_to_num(distance / error, nan=0.0, posinf=1e100, neginf=-1e100)
