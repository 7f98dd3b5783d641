"""The moment that joins a machine's labels for every row with people's labels for some, and its solution.

    power · (1 − R/π) · m(machine) + (R/π) · m(human)

It is the moment of a regression on the machine's rows stacked on people's, with weights of which some are negative.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask
from ..errors import DataError
from .estimator import MOST_STEPS, Design, descend, has_settled, triangle_of
from .families import Family
from .variance import Dependence, outer_sum


@dataclass(frozen=True)
class Solution:
    """The arrays have a row for each of the machine's rows, and a column for each coefficient."""

    coefficients: Floats
    influence: Floats
    information: Floats


@dataclass(frozen=True)
class CorrectedMoment:
    """`human` has the `labelled` rows of `machine`, with weights already divided by their `probability`."""

    machine: Design
    human: Design
    labelled: Mask
    probability: Floats
    family: Family

    @cached_property
    def _root(self) -> Floats:
        """Sums of squares lose digits on a column such as the year, so all is solved on orthonormal columns."""
        return triangle_of(self.human.matrix * np.sqrt(self.human.weights)[:, None])

    @cached_property
    def _inverse_root(self) -> Floats:
        return np.linalg.inv(self._root).astype(np.float64)

    @cached_property
    def _matrix(self) -> Floats:
        return np.vstack([self.machine.matrix, self.human.matrix]) @ self._inverse_root

    @cached_property
    def _outcome(self) -> Floats:
        return np.concatenate([self.machine.outcome, self.human.outcome])

    def solve(self, power: float, start: Floats) -> Solution:
        weights, matrix, outcome, family = self._weights(power), self._matrix, self._outcome, self.family
        rotated = self._root @ start
        for _ in range(MOST_STEPS):
            linear = matrix @ rotated
            curvature = weights * family.curvature(linear)
            hessian = matrix.T @ (matrix * curvature[:, None])
            if not np.isfinite(hessian).all() or np.linalg.eigvalsh(hessian).min() <= 1e-10 * np.abs(hessian).max():
                break
            inverse = np.linalg.inv(hessian)
            proposed = rotated + inverse @ (matrix.T @ (weights * family.residuals(outcome, linear)))
            if family.name == "gaussian" or has_settled(linear, matrix @ proposed):
                directions = matrix @ inverse @ self._inverse_root.T
                information = self._by_row(directions**2 * curvature[:, None])
                influence = directions * (weights * family.residuals(outcome, matrix @ proposed))[:, None]
                coefficients = self._inverse_root @ proposed
                return Solution(coefficients, self._by_row(influence), information / information.sum(axis=0))
            rotated = descend(rotated, proposed, lambda at: float(weights @ family.loss(outcome, matrix @ at)))
        raise DataError(
            "the corrected regression has no solution: there are too few labels for so many machine errors",
            'label more rows, or leave `power` as "tuned"',
        )

    def best_powers(self, coefficients: Floats, dependence: Dependence) -> Floats:
        """For each coefficient, the power in [0, 1] with the least variance, which is a parabola in it.

        The Hessian has the same expectation at every power, so that of the labelled rows serves for all.
        """
        linear = self._matrix @ (self._root @ coefficients)
        human_weights = self._weights(0)
        hessian = self._matrix.T @ (self._matrix * (human_weights * self.family.curvature(linear))[:, None])
        directions = self._matrix @ np.linalg.solve(hessian, self._inverse_root.T)
        moments = directions * self.family.residuals(self._outcome, linear)[:, None]
        parts = [
            self._by_row(moments * weights[:, None]) for weights in (self._weights(1) - human_weights, human_weights)
        ]
        products, count = outer_sum(np.hstack(parts), dependence), len(coefficients)
        machine, shared = np.diag(products)[:count], np.diag(products, count)
        return np.clip(np.divide(-shared, machine, out=np.zeros(count), where=machine > 0), 0, 1)

    def _weights(self, power: float) -> Floats:
        machine = power * (1 - self.labelled / self.probability) * self.machine.weights
        return np.concatenate([machine, self.human.weights])

    def _by_row(self, stacked: Floats) -> Floats:
        rows = stacked[: len(self.labelled)].copy()
        rows[self.labelled] += stacked[len(self.labelled) :]
        return rows
