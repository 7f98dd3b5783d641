"""The terms that mark one group of documents against another."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import DataError
from .counts import Counts
from .weighting import Weighting, learn, term_totals


def keyness(
    counts: Counts, weighting: Weighting, target: NDArray[np.bool_], reference: NDArray[np.bool_]
) -> pl.DataFrame:
    """Pearson's chi-squared of each feature against all the others, signed, from the target's terms to the rest's."""
    vocabulary = learn(counts, weighting, target | reference)
    uses = []
    for rows, side in ((target, "holds"), (reference, "does not hold")):
        documents, every_use = term_totals(counts, rows)
        uses.append((documents if weighting.binary else every_use)[vocabulary.columns])
        if not uses[-1].any():
            raise DataError(
                f"there is nothing to compare: no row where `group` {side} has a feature",
                "give a `group` that holds in some rows and not in others",
            )
    in_target, in_reference = (each.astype(np.float64) for each in uses)
    target_size, reference_size = in_target.sum(), in_reference.sum()
    size, term_size = target_size + reference_size, in_target + in_reference
    excess = in_target * reference_size - in_reference * target_size
    # With one feature there are no others, and so no difference.
    chi2 = size * excess * np.abs(excess) / (term_size * np.maximum(size - term_size, 1) * target_size * reference_size)
    table = pl.DataFrame({"term": vocabulary.terms, "n_target": uses[0], "n_reference": uses[1], "chi2": chi2})
    return table.sort("chi2", descending=True, maintain_order=True)
