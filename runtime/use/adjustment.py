"""P-values corrected for testing several hypotheses, as R's `p.adjust()` gives them."""

from collections.abc import Sequence

import numpy as np


def adjust(p_values: Sequence[float], method: str) -> list[float]:
    """`method` is "holm", "bonferroni", "BH" or "none". A test that failed is NaN, and counts as a p-value of one."""
    given = np.array(p_values, dtype=np.float64)
    order, count = np.argsort(given, kind="stable"), len(given)
    ascending = np.nan_to_num(given[order], nan=1.0)
    if method == "holm":
        ascending = np.maximum.accumulate(ascending * np.arange(count, 0, -1))
    elif method == "BH":
        ascending = np.minimum.accumulate((ascending * count / np.arange(1, count + 1))[::-1])[::-1]
    else:
        ascending = ascending * {"bonferroni": count, "none": 1}[method]
    adjusted = np.empty(count)
    adjusted[order] = np.minimum(ascending, 1)
    return [float(p) for p in np.where(np.isnan(given), np.nan, adjusted)]
