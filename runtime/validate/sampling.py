"""A stratified sample to code by hand."""

import numpy as np

from ..errors import DataError
from .bootstrap import Flags, Floats, Integers


def draw_sample(strata: Integers, n: int, priorities: Floats) -> tuple[Flags, Floats]:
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
    quotas = _allocate(sizes, n)
    order = np.lexsort((priorities, strata))
    places = np.empty(len(strata), np.int64)
    places[order] = np.arange(len(strata)) - (sizes.cumsum() - sizes)[strata[order]]
    return places < quotas[strata], (quotas / sizes)[strata]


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
