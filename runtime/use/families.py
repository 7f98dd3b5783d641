"""The three families. Each has its canonical link, so that a row's moment is weight × regressors × residual."""

import numpy as np
from scipy import special

from ..arrays import Floats, Mask

# Keeps a row that is predicted with certainty from dividing by zero. It changes steps, and not where they end.
_LEAST_CURVATURE = 1e-14


class Gaussian:
    name = "gaussian"
    outcomes = "numbers"

    def allows(self, outcome: Floats) -> Mask:
        return np.ones(len(outcome), dtype=np.bool_)

    def extremes(self, outcome: Floats) -> list[Mask]:
        """Outcomes that only an infinite prediction fits."""
        return []

    def start(self, outcome: Floats) -> Floats:
        return np.zeros(len(outcome))

    def residuals(self, outcome: Floats, linear: Floats) -> Floats:
        return outcome - linear

    def curvature(self, linear: Floats) -> Floats:
        """How fast the mean moves with the linear prediction."""
        return np.ones(len(linear))

    def loss(self, outcome: Floats, linear: Floats) -> Floats:
        """The squared error, or in other families minus the log-likelihood."""
        return (outcome - linear) ** 2

    def link(self, mean: float) -> float:
        return mean


class Binomial(Gaussian):
    name = "binomial"
    outcomes = "0 or 1, a share between them, logical, or text with two classes"

    def allows(self, outcome: Floats) -> Mask:
        return (outcome >= 0) & (outcome <= 1)

    def extremes(self, outcome: Floats) -> list[Mask]:
        return [outcome == 0, outcome == 1]

    def start(self, outcome: Floats) -> Floats:
        return np.log((outcome + 0.5) / (1.5 - outcome))

    def residuals(self, outcome: Floats, linear: Floats) -> Floats:
        # Not `outcome - mean`, which rounds to zero and so would pass separation for convergence.
        return np.asarray(outcome * special.expit(-linear) - (1 - outcome) * special.expit(linear))

    def curvature(self, linear: Floats) -> Floats:
        return np.asarray(np.maximum(special.expit(linear) * special.expit(-linear), _LEAST_CURVATURE))

    def loss(self, outcome: Floats, linear: Floats) -> Floats:
        return outcome * np.logaddexp(0, -linear) + (1 - outcome) * np.logaddexp(0, linear)

    def link(self, mean: float) -> float:
        return float(special.logit(mean))


class Poisson(Gaussian):
    name = "poisson"
    outcomes = "zero or more"

    def allows(self, outcome: Floats) -> Mask:
        return outcome >= 0

    def extremes(self, outcome: Floats) -> list[Mask]:
        return [outcome == 0]

    def start(self, outcome: Floats) -> Floats:
        return np.asarray(np.log((outcome + outcome.mean()) / 2))

    def residuals(self, outcome: Floats, linear: Floats) -> Floats:
        return outcome - _exp(linear)

    def curvature(self, linear: Floats) -> Floats:
        mean = _exp(linear)
        return np.asarray(np.maximum(mean, _LEAST_CURVATURE * mean.max()))

    def loss(self, outcome: Floats, linear: Floats) -> Floats:
        return np.asarray(_exp(linear) - outcome * linear + special.gammaln(outcome + 1))

    def link(self, mean: float) -> float:
        return float(np.log(mean))


def _exp(linear: Floats) -> Floats:
    """A step that overshoots must give a large loss, and not an overflow."""
    return np.exp(np.clip(linear, -300, 300))


Family = Gaussian
FAMILIES: dict[str, Family] = {family.name: family for family in (Gaussian(), Binomial(), Poisson())}
