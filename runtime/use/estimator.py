"""Least squares, logit and Poisson regression with fixed effects and weights."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Mask
from ..errors import DataError
from .families import Family
from .fixed_effects import absorb, absorbed_parameters
from .groupings import Grouping

MOST_STEPS = 100
_MOST_HALVINGS = 40


@dataclass(frozen=True)
class Design:
    """A regression's rows, with nothing missing and every weight above zero."""

    outcome: Floats
    matrix: Floats
    names: tuple[str, ...]
    weights: Floats
    effects: tuple[Grouping, ...] = ()

    def take(self, rows: Mask) -> Design:
        effects = tuple(effect.take(rows) for effect in self.effects)
        return Design(self.outcome[rows], self.matrix[rows], self.names, self.weights[rows], effects)

    def with_columns(self, kept: Sequence[int]) -> Design:
        return replace(self, matrix=self.matrix[:, kept], names=tuple(self.names[column] for column in kept))


@dataclass(frozen=True)
class Fit:
    """`names` leaves out the collinear columns.

    `directions` is the regressors, net of fixed effects, times the inverse Hessian. Times a row's `scores`, it is how
    far that row moves the coefficients. `curvature` is each row's weight in the Hessian.
    """

    names: tuple[str, ...]
    coefficients: Floats
    directions: Floats
    scores: Floats
    curvature: Floats
    r2: float

    @property
    def inverse_hessian_diagonal(self) -> Floats:
        return self.curvature @ self.directions**2

    @property
    def weighted_directions(self) -> Floats:
        return self.directions * np.sqrt(self.curvature)[:, None]


def fit(design: Design, family: Family) -> Fit:
    """Solve by Newton's method, of which least squares is the first step."""
    outcome, weights = design.outcome, design.weights
    if outcome.min() == outcome.max():
        raise DataError("the outcome is the same in every row that is used", "check the filters and joins before it")
    linear = family.start(outcome)
    previous = np.zeros(0)
    for step in range(MOST_STEPS):
        curvature = family.curvature(linear)
        working = linear + family.residuals(outcome, linear) / curvature
        curvature = curvature * weights
        columns = absorb(np.column_stack([design.matrix, working]), design.effects, curvature)
        triangle = triangle_of(columns * np.sqrt(curvature)[:, None])
        if step == 0:
            kept, triangle = independent_columns(design, curvature, triangle)
            design, columns = design.with_columns(kept), columns[:, [*kept, -1]]
            _require_freedom(design)
        if not np.diag(triangle)[:-1].all():
            break
        inverse_root = np.linalg.inv(triangle[:-1, :-1])
        coefficients = inverse_root @ triangle[:-1, -1]
        proposed = working - (columns[:, -1] - columns[:, :-1] @ coefficients)
        # The Hessian is that of the step before, so that step must have moved nothing.
        if family.name == "gaussian" or has_settled(linear, proposed):
            directions = columns[:, :-1] @ inverse_root @ inverse_root.T
            scores = weights * family.residuals(outcome, proposed)
            return Fit(design.names, coefficients, directions, scores, curvature, _r2(design, family, proposed))
        linear = descend(linear, proposed, lambda at: float(weights @ family.loss(outcome, at))) if step else proposed
        previous = coefficients
    raise _separation(design, previous)


def triangle_of(matrix: Floats) -> Floats:
    """The R of the QR decomposition."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def has_settled(linear: Floats, proposed: Floats) -> bool:
    """Judged by predictions, which under separation grow without end, while the likelihood settles."""
    return bool((np.abs(proposed - linear) <= 1e-8 * (1 + np.abs(linear))).all())


def descend(current: Floats, proposed: Floats, loss: Callable[[Floats], float]) -> Floats:
    """The step to `proposed`, halved until it adds nothing to the loss."""
    before = loss(current)
    for _ in range(_MOST_HALVINGS):
        if loss(proposed) <= before + 1e-9 * abs(before):
            break
        proposed = (current + proposed) / 2
    return proposed


def independent_columns(design: Design, weights: Floats, triangle: Floats) -> tuple[list[int], Floats]:
    """Drop each column that earlier ones and the fixed effects explain.

    `triangle` is the R of the weighted columns, net of fixed effects. It comes back without the dropped ones.
    """
    centred = design.matrix - weights @ design.matrix / weights.sum()
    negligible = 1e-7 * np.sqrt(weights @ centred**2) + 1e-12 * np.sqrt(weights @ design.matrix**2)
    kept = list(range(len(design.names)))
    position = 0
    while position < len(kept):
        if position < len(triangle) and abs(triangle[position, position]) > negligible[kept[position]]:
            position += 1
        else:
            del kept[position]
            triangle = triangle_of(np.delete(triangle, position, axis=1))
    return kept, triangle


def _require_freedom(design: Design) -> None:
    if not design.names:
        raise DataError(
            "no term is left to estimate: each is collinear with the fixed effects, or is always zero",
            "a regressor must vary within the groups of the fixed effects",
        )
    parameters = len(design.names) + absorbed_parameters(design.effects)
    if len(design.outcome) <= parameters:
        raise DataError(
            "too few rows: a regression needs more rows than coefficients and fixed effects",
            "use fewer terms, or check the filters and joins before it",
            f"it has {len(design.outcome):,} rows for {parameters:,}",
        )


def _r2(design: Design, family: Family, linear: Floats) -> float:
    """The share of the loss of a constant that the fit removes: McFadden's, outside the linear family."""
    outcome, weights = design.outcome, design.weights
    constant = family.link(float(weights @ outcome / weights.sum()))
    null_loss = float(weights @ family.loss(outcome, np.full(len(outcome), constant)))
    return 1 - float(weights @ family.loss(outcome, linear)) / null_loss


def _separation(design: Design, coefficients: Floats) -> DataError:
    reach = np.abs(coefficients) * np.ptp(design.matrix, axis=0)
    return DataError(
        "perfect separation: the regressors predict some rows' outcome exactly, so a coefficient is infinite",
        'drop the term or those rows, merge rare classes, or use `family = "gaussian"`',
        f"the term that grows most is `{design.names[int(reach.argmax())]}`",
    )
