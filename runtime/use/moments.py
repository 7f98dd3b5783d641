"""What resampling needs of a linear regression. A grid keeps one for each cell, so it holds as little as it can."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from .groupings import Grouping
from .variance import Dependence


@dataclass(frozen=True)
class Moments(ABC):
    """`directions` has those of the fit, times the root of each row's weight: a column for each coefficient."""

    row_ids: NDArray[np.uint64]
    dependence: Dependence
    directions: Floats

    @abstractmethod
    def influence_and_information(self, position: int) -> tuple[Floats, Floats]:
        """With row `i` counted `w[i]` times, the coefficient moves by `w @ influence / (w @ information)`."""


@dataclass(frozen=True)
class PlainMoments(Moments):
    """Of least squares. `residuals` are times the root of each row's weight too.

    `effects` are the fixed effects that cut across its clusters or periods. `weights` are None if no effect needs them.
    """

    residuals: Floats
    effects: tuple[Grouping, ...] = ()
    weights: Floats | None = None

    def influence_and_information(self, position: int) -> tuple[Floats, Floats]:
        direction = self.directions[:, position]
        return direction * self.residuals, direction**2 / (direction @ direction)

    def squares(self, position: int) -> Floats:
        """Each row's squared residual, times the coefficient's entry of the inverse Hessian."""
        direction = self.directions[:, position]
        return np.asarray(self.residuals**2 * (direction @ direction))


@dataclass(frozen=True)
class CorrectedMoments(Moments):
    """`directions` are those of the labelled rows, and are kept only where rows come in groups."""

    influence: Floats
    information: Floats

    def influence_and_information(self, position: int) -> tuple[Floats, Floats]:
        return self.influence[:, position], self.information[:, position]
