"""Simonsohn, Simmons and Nelson's test of a whole specification curve.

With the null imposed, and the other regressors and fixed effects taken out of both sides, a cell's t statistic in a
draw is a function of five sums over the drawn units. So every draw of many cells is one product of the matrix of
counts with five columns for each cell, whatever their terms, fixed effects and `vcov`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add

import numpy as np

from ..arrays import Floats, Mask
from ..data.shards import Map, map_in_turn
from .coefficients import Regression
from .moments import Moments, PlainMoments
from .resampling import Counts, Scheme
from .shortfalls import left_by_blocks, left_by_controls, left_by_effects

DRAWS = 1_000
_SUMS = 5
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
    # Backwards, because the cells that were loaded last are still in memory.
    scheme = Scheme.covering(lambda: (cell.moments for load in reversed(cells) if (cell := load())))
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
            factors[place] = _fill(columns[place], cell.moments, position, scheme)
            is_iid[place] = cell.moments.dependence.kind == "iid"
    sums = (counts @ columns.reshape(-1, scheme.units).T).T.reshape(len(cells), _SUMS, -1)
    return _ratio(distances, errors), _t_statistics(sums, is_iid, factors)


def _fill(columns: Floats, moments: Moments, position: int, scheme: Scheme) -> float:
    """Write what each block adds to a cell's five sums, and give the small-sample factor of its draws.

    With influence p and information q, they are Σp and Σq, and the cell's own variance formula applied to p·p, 2p·q
    and q·q within the block. Each copy of a block is independent of the others, so no product crosses blocks.
    """
    units = scheme.units_of(moments)
    p, q = moments.influence_and_information(position)
    columns[0], columns[1] = scheme.by_block(p, units), scheme.by_block(q, units)
    factor = left_by_blocks(p, scheme, units) * left_by_effects(moments, position, scheme, units)
    if moments.dependence.kind == "iid":
        assert isinstance(moments, PlainMoments)
        columns[2] = scheme.by_block(moments.squares(position), units)
        columns[3] = scheme.by_block(np.ones(len(p)), units)
        return factor
    if groups := scheme.variance_groups(moments, units):
        factor *= left_by_controls(moments, position, groups)
        p, q = groups.sums(np.array([p, q]).T).T
        units = groups.member_values(units)
    lags = moments.dependence.lag_weights()
    for column, pairs in zip(columns[2:], ([(p, p)], [(p, q), (q, p)], [(q, q)]), strict=True):
        lagged = [(lag, weight * reduce(add, (a[:-lag] * b[lag:] for a, b in pairs))) for lag, weight in lags]
        column[:] = scheme.by_block(reduce(add, (a * b for a, b in pairs)), units, lagged)
    return factor * len(p) / max(len(p) - 1, 1)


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
