"""Standard errors, with the checks and warnings that they call for."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..errors import DataError
from ..outcome import Note
from .families import Family
from .variance import Dependence, outer_sum, without_negative_directions

_ENOUGH_CLUSTERS = 20


def sandwich(influence: Floats, dependence: Dependence, names: Sequence[str], notes: list[Note]) -> Floats:
    """Each coefficient's variance, before the small-sample factor."""
    covariance = outer_sum(influence, dependence)
    if len(dependence.groupings) > 1:
        covariance, repaired = without_negative_directions(covariance)
        if repaired:
            text = "The clustered variance was not positive definite: its negative part was removed, as fixest does."
            notes.append(Note(text, warning=True))
    variances = np.diag(covariance)
    # The residuals of a group that has a coefficient to itself sum to zero, which would pass for certainty.
    cancelled = variances < 1e-14 * (influence**2).sum(axis=0)
    if cancelled.any():
        raise DataError(
            "too few clusters to estimate a standard error: its clustered variance is zero or less",
            'a term must vary over many clusters: cluster by a finer column, or use `vcov = "hetero"`',
            f"the term is `{names[int(cancelled.argmax())]}`",
        )
    return variances


def freedom_for(family: Family, freedom: int) -> float:
    """As in fixest, only least squares has t statistics."""
    return float(freedom) if family.name == "gaussian" else math.inf


def dependence_notes(dependence: Dependence, which_rows: str = "") -> list[Note]:
    grouping = dependence.coarsest
    if grouping is None:
        return []
    if dependence.kind == "cluster" and grouping.size < _ENOUGH_CLUSTERS:
        text = f"`{grouping.name}` has only {grouping.size} clusters{which_rows}, so the intervals may be too short."
        return [Note(text, warning=True)]
    if dependence.kind == "newey_west" and grouping.size < len(grouping.codes):
        return [Note(f"Rows that share a `{grouping.name}` count as one period, as in Driscoll and Kraay's errors.")]
    return []
