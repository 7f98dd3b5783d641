"""Fixed effects: taking them out of columns, and finding the rows that they fit perfectly."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..arrays import Floats, Mask
from ..errors import DataError
from .groupings import Grouping

_TOLERANCE = 1e-13
_MOST_STEPS = 20_000


def absorb(columns: Floats, effects: Sequence[Grouping], weights: Floats) -> Floats:
    """The residuals of each column's weighted regression on the fixed effects.

    Conjugate gradients, scaled by the groups' weights, take one step for one effect. For several they need far fewer
    than subtracting each effect's means in turn.
    """
    if not effects:
        return columns
    starts = np.cumsum([0, *(effect.size for effect in effects)])
    levels = np.column_stack([effect.codes + start for effect, start in zip(effects, starts, strict=False)]).ravel()
    pointers, shape = np.arange(0, len(levels) + 1, len(effects)), (len(weights), starts[-1])
    spread = sparse.csr_array((np.ones(len(levels)), levels, pointers), shape=shape)
    gather = sparse.csc_array((np.repeat(weights, len(effects)), levels, pointers), shape=shape[::-1])
    group_weights = (gather @ np.ones(len(weights)))[:, None]

    residuals = np.ascontiguousarray(columns - weights @ columns / weights.sum())
    small_enough = _TOLERANCE**2 * (weights @ residuals**2)
    direction, previous = np.zeros((starts[-1], columns.shape[1])), np.ones(columns.shape[1])
    for _ in range(_MOST_STEPS):
        means = gather @ residuals / group_weights
        remaining = (means**2 * group_weights).sum(axis=0)
        active = remaining > small_enough
        if not active.any():
            return residuals
        direction = means + direction * np.divide(remaining, previous, out=np.zeros_like(previous), where=active)
        change = spread @ direction
        residuals -= change * np.divide(remaining, weights @ change**2, out=np.zeros_like(previous), where=active)
        previous = np.where(active, remaining, 1.0)
    raise DataError(
        "the fixed effects could not be told apart, because few rows connect their groups",
        "use fewer fixed effects, or coarser ones",
    )


def absorbed_parameters(effects: Sequence[Grouping]) -> int:
    """One for each group, less a reference group in every effect but the first."""
    return sum(effect.size - 1 for effect in effects) + bool(effects)


def informative_rows(effects: Sequence[Grouping], extremes: Sequence[Mask] = ()) -> Mask:
    """The rows left when groups of one row are removed, and groups wholly in one of the `extremes`, until none is."""
    kept = np.ones(len(effects[0].codes), dtype=np.bool_)
    while True:
        before = kept.sum()
        for effect in effects:
            sizes = np.bincount(effect.codes[kept], minlength=effect.size)
            informative = sizes > 1
            for extreme in extremes:
                informative &= np.bincount(effect.codes[kept & extreme], minlength=effect.size) < sizes
            kept &= informative[effect.codes]
        if kept.sum() == before:
            return kept
