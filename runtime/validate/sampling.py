"""A stratified sample to code by hand."""

import numpy as np
import polars as pl

from ..arrays import Floats, Integers, Mask
from ..data.table import first_appearance
from ..errors import DataError


def draw_sample(strata: Integers, n: int, priorities: Floats) -> tuple[Mask, Floats]:
    """The rows drawn, which are those of lowest priority in each stratum, and each row's probability of being drawn."""
    sizes = np.bincount(strata)
    if n > len(strata):
        raise DataError("`n` is more than the table has rows", "lower `n`", f"it has {len(strata):,} rows")
    if n < len(sizes):
        raise DataError(
            "`n` is less than the number of strata, so some rows could never be drawn",
            "raise `n`, or merge strata",
            f"there are {len(sizes):,} strata",
        )
    return _draw(strata, _allocate(sizes, n), priorities)


def draw_apart(strata: Integers, held_out: Mask, n: int, priorities: Floats) -> tuple[Mask, Floats]:
    """`n` training rows, on which the held-out rows have no effect, and held-out rows at the same rates."""
    sampled, probability, training = np.zeros(len(strata), np.bool_), np.empty(len(strata)), ~held_out
    own = first_appearance(pl.DataFrame({"stratum": strata[training]}))
    sampled[training], probability[training] = draw_sample(own, n, priorities[training])
    rates = np.full(strata.max() + 1, n / training.sum())
    rates[strata[training]] = probability[training]
    sizes = np.bincount(strata[held_out], minlength=len(rates))
    quotas = np.maximum(np.round(rates * sizes), 1).astype(np.int64)
    sampled[held_out], probability[held_out] = _draw(strata[held_out], quotas, priorities[held_out])
    return sampled, probability


def _draw(strata: Integers, quotas: Integers, priorities: Floats) -> tuple[Mask, Floats]:
    sizes = np.bincount(strata)
    order = np.lexsort((priorities, strata))
    places = np.empty(len(strata), np.int64)
    places[order] = np.arange(len(strata)) - (sizes.cumsum() - sizes)[strata[order]]
    return places < quotas[strata], quotas[strata] / sizes[strata]


def _allocate(sizes: Integers, n: int) -> Integers:
    """By largest remainders, after giving one row to each stratum whose share would be less."""
    small = np.zeros(len(sizes), np.bool_)
    while True:
        quotas, remainders = np.divmod(sizes * (n - small.sum()), sizes[~small].sum())
        if quotas[~small].all():
            break
        small |= quotas == 0
    quotas[small], remainders[small] = 1, -1
    quotas[np.argsort(-remainders, kind="stable")[: n - quotas.sum()]] += 1
    return np.asarray(quotas)
