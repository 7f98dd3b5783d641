"""What makes a cell's t statistic vary more in the data than it would in the joint test's draws.

Each function gives a factor on the variance that a draw's t statistic is divided by.
"""

from dataclasses import replace
from math import prod

import numpy as np
from scipy import special

from ..arrays import Floats, Integers
from .groupings import Grouping
from .moments import Moments, PlainMoments
from .resampling import Scheme
from .variance import outer_sum

_LEAST_LEFT = 0.01


def left_by_controls(moments: Moments, position: int, groups: Grouping) -> float:
    """Fitting the other regressors shrinks a clustered or Newey-West variance, and the draws do not fit them again.

    This is the factor by which it does if errors are independent (Bell and McCaffrey's), beyond what fitting the
    tested term within the draws' `groups` costs, and beyond what the cell's own small-sample factor restores.
    """
    rows, terms = moments.directions.shape
    tested = moments.directions[:, [position]] / np.linalg.norm(moments.directions[:, position])
    basis = np.linalg.qr(moments.directions).Q
    lost_to_all = np.trace(outer_sum(basis * tested, moments.dependence))
    lost_in_draws = outer_sum(tested**2, replace(moments.dependence, groupings=(groups,)))[0, 0]
    left, left_in_draws = max(1 - lost_to_all, _LEAST_LEFT), max(1 - lost_in_draws, _LEAST_LEFT)
    return float(left / left_in_draws * (rows - 1) / (rows - terms))


def left_by_effects(moments: Moments, position: int, scheme: Scheme, units: Integers) -> float:
    """Fixed effects may take more of the drawn units' variance than the small-sample factor restores, or less."""
    if not isinstance(moments, PlainMoments) or not moments.effects:
        return 1.0
    drawn = Grouping("", units // scheme.block, np.arange(scheme.units))
    factors = [_left_by_effect(moments, position, effect, drawn) for effect in moments.effects]
    # Two effects may well take the same variance, while the small-sample factor counts both.
    return min(1, *factors) * prod(max(1, factor) for factor in factors)


def _left_by_effect(moments: PlainMoments, position: int, effect: Grouping, drawn: Grouping) -> float:
    """If an error is a row's own noise plus a shock to its unit, as Imbens and Kolesár take it to be.

    A piece is the rows that a group of the effect has in one unit, and its share is of that group's weight.
    """
    rows, direction = len(effect.codes), moments.directions[:, position]
    weights = np.ones(rows) if moments.weights is None else moments.weights
    pieces = effect.crossed_with(drawn)
    group, unit = pieces.member_values(effect.codes), pieces.member_values(drawn.codes)
    sums, piece_weights = pieces.sums(np.array([direction * np.sqrt(weights), weights]).T).T
    shares = piece_weights / np.bincount(group, piece_weights)[group]

    of_noise = _sum_of_squares(direction)
    noise_left = 1 - (sums**2 * shares / piece_weights).sum() / of_noise
    of_shocks = _sum_of_squares(np.bincount(unit, sums))
    own_shocks = _sum_of_squares(np.bincount(unit, sums * (1 - shares)))
    others_shocks = sums**2 @ (np.bincount(group, shares**2)[group] - shares**2)
    shocks_left = (own_shocks + others_shocks) / of_shocks if of_shocks > 1e-12 * of_noise else 1

    noise, shock = _noise_and_shock(moments.residuals, weights, drawn)
    parts = np.array([noise * of_noise, shock * of_shocks])
    unshrunk = (parts / np.maximum([noise_left, shocks_left], _LEAST_LEFT)).sum()
    left = parts.sum() / unshrunk if unshrunk else 1
    # Units that share a group's mean also count as fewer, which gives the t statistic longer tails.
    units = np.count_nonzero(np.bincount(unit))
    as_drawn, as_fitted = special.stdtrit(np.maximum([units - 1, units * left - 1], 1), 0.975)
    return float(left * (as_drawn / as_fitted) ** 2 * rows / (rows - effect.size + 1))


def _noise_and_shock(residuals: Floats, weights: Floats, drawn: Grouping) -> tuple[float, float]:
    """The variance of each, from the products of residuals that share a unit."""
    products, pairs = (
        _sum_of_squares(np.bincount(drawn.codes, values)) - _sum_of_squares(values)
        for values in (residuals * np.sqrt(weights), weights)
    )
    shock = max(products / pairs, 0) if pairs > 1e-9 * _sum_of_squares(weights) else 0
    return max(_sum_of_squares(residuals) - shock * weights.sum(), 0) / len(weights), shock


def left_by_blocks(influence: Floats, scheme: Scheme, units: Integers) -> float:
    """Blocks miss the dependence that outlasts them, the more the shorter they are.

    So what they gain over blocks a quarter as long is added once more, as in Vats and Flegal's lugsail window.
    """
    if scheme.block == 1:
        return 1.0
    long, short = (
        _sum_of_squares(blocks.by_block(influence, units)) / (blocks.block * blocks.variance_kept)
        for blocks in (scheme, replace(scheme, block=max(scheme.block // 4, 1)))
    )
    return scheme.variance_kept * (long / (2 * long - short) if long > short else 1)


def _sum_of_squares(values: Floats | Integers) -> float:
    return float(values @ values)
