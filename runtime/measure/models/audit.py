"""Whether a term predicts the outcome only by standing in for a column, as a word for a year."""

import numpy as np
from scipy import sparse

from ...arrays import Floats
from .design import Rows

# A term is a proxy if a column explains more than this share of its slope.
PROXY = 0.5


def explained(presence: sparse.csc_array, outcome: Floats, groups: Rows) -> Floats:
    """For each 0/1 column, 1 − b′/b: b is the outcome's slope on it, and b′ the slope given the groups' fixed effects.

    It is 1 for a term that the groups determine, and NaN for one with no slope to explain.
    """
    plain, within = _slopes(presence, outcome, np.zeros_like(groups)), _slopes(presence, outcome, groups)
    has_slope = np.abs(plain) > 1e-10 * outcome.std()
    return np.where(has_slope, 1 - np.nan_to_num(within) / np.where(has_slope, plain, 1), np.nan)


def _slopes(presence: sparse.csc_array, outcome: Floats, groups: Rows) -> Floats:
    sizes = np.bincount(groups)
    deviations = outcome - (np.bincount(groups, outcome) / sizes)[groups]
    members = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    counts = (members @ presence).tocoo()
    variation = np.bincount(counts.col, counts.data * (1 - counts.data / sizes[counts.row]), presence.shape[1])
    slopes: Floats = (deviations @ presence) / np.where(variation > 0, variation, np.nan)
    return slopes
