"""The learners. Each is linear: it gives weights and intercepts, and a link turns their sums into scores."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...arrays import Floats
from ...errors import DataError
from .path import Path, Solver
from .stages import Staged

Link = Literal["identity", "logistic", "softmax", "margin"]

PATH_LENGTH = 100


@dataclass(frozen=True)
class Learner:
    """`penalties` are in `unit`, from the strongest to the weakest. If there are none, the data decide a path."""

    method: Literal["penalised", "unpenalised", "naive_bayes", "svm"] = "penalised"
    mix: float = 1.0
    unit: Literal["lambda", "C"] = "lambda"
    penalties: tuple[float, ...] = ()
    penalize_intercept: bool = False

    @property
    def has_baseline(self) -> bool:
        return self.method in ("penalised", "unpenalised") and not self.penalize_intercept

    def link(self, classes: int) -> Link:
        links: dict[str, Link] = {"naive_bayes": "softmax", "svm": "margin"}
        return links.get(self.method, "logistic") if classes else "identity"


class Trainer:
    """A learner and the rows that it learns from. `outcome` has numbers, or codes of `classes` classes.

    It fits one path for a number or for the later of two classes, and otherwise one for each class.
    """

    def __init__(
        self, learner: Learner, matrix: sparse.csr_array, unpenalised: int, outcome: Floats, classes: int
    ) -> None:
        self._learner, self._outcome, self._shape = learner, outcome, matrix.shape
        modelled = [1] if classes == 2 else range(classes)
        self._targets = [(outcome == code).astype(np.float64) for code in modelled] or [outcome]
        self._data: Solver | sparse.csr_array = matrix
        if learner.method in ("penalised", "unpenalised"):
            free = matrix.shape[1] if learner.method == "unpenalised" else unpenalised
            self._data = Solver(matrix, free, classes > 0, learner.mix, learner.penalize_intercept)

    def default_lambdas(self) -> Floats:
        """From a penalty that leaves next to nothing of the text, down to one that fits it almost freely."""
        assert isinstance(self._data, Solver)
        rows, features = self._shape
        if self._learner.mix == 0:
            # A ridge halves the weight of a lone column when it equals the column's squared length.
            squares = self._data.penalised_lengths() ** 2
            return np.geomspace(100 * float(squares.max()) / rows, 1e-3 * float(squares.mean()) / rows, PATH_LENGTH)
        # Rounding may be all that the columns leave for the text to explain.
        floor = 1e-9 * self._data.penalised_lengths().max() * max(target.std() for target in self._targets)
        top = max(floor, *(self._data.strongest(target) for target in self._targets)) / rows
        return np.geomspace(top / self._learner.mix, top * (1e-2 if features > rows else 1e-4), PATH_LENGTH)

    def fit(self, penalties: Floats, tolerance: float) -> Staged[list[Path]]:
        if isinstance(self._data, Solver):
            strengths = penalties * self._shape[0] if self._learner.unit == "lambda" else 1 / penalties
            paths = []
            for target in self._targets:
                paths.append((yield from self._data.path(target, strengths, tolerance)))
            return paths
        if self._learner.method == "naive_bayes":
            fits = [_naive_bayes(self._data, self._outcome)]
        else:
            fits = [_svm(self._data, self._outcome, cost) for cost in penalties]
        weights, intercepts, converged = (np.array(part) for part in zip(*fits, strict=True))
        return [
            Path(sparse.csc_array(weights[:, target].T), intercepts[:, target], converged, 0)
            for target in range(len(self._targets))
        ]


def scores_of(sums: Floats, link: Link) -> Floats:
    """From one sum per path to one score per class, along the last axis."""
    if link == "identity":
        return sums
    if link == "margin":
        return np.concatenate([-sums, sums], axis=-1) if sums.shape[-1] == 1 else sums
    if sums.shape[-1] == 1:
        odds = np.exp(np.clip(sums, -700, 700))
        shares = np.concatenate([np.ones_like(odds), odds], axis=-1)
    elif link == "softmax":
        shares = np.exp(sums - sums.max(axis=-1, keepdims=True))
    else:
        shares = 1 / (1 + np.exp(np.minimum(-sums, 700)))
    scores: Floats = shares / np.einsum("...k->...", shares)[..., None]
    return scores


def _naive_bayes(matrix: sparse.csr_array, codes: Floats) -> tuple[Floats, Floats, bool]:
    from sklearn.naive_bayes import MultinomialNB

    if matrix.data.min(initial=0) < 0:
        raise DataError("`naive_bayes()` cannot take a column with negative values", "use `lasso()` or `ridge()`")
    fitted = MultinomialNB().fit(matrix, codes)
    weights, priors = fitted.feature_log_prob_, fitted.class_log_prior_
    # Only differences between classes matter, and they are what a reader wants to see.
    if len(priors) == 2:
        return np.diff(weights, axis=0), np.diff(priors), True
    return weights - weights.mean(axis=0), priors - priors.mean(), True


def _svm(matrix: sparse.csr_array, codes: NDArray[np.float64], cost: float) -> tuple[Floats, Floats, bool]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.svm")
    # The dual solver shuffles with one generator for the whole process, so its results would depend on other threads.
    fitted = LinearSVC(C=cost, dual=False, tol=1e-8).fit(matrix, codes)
    return fitted.coef_, fitted.intercept_, fitted.n_iter_ < fitted.max_iter
