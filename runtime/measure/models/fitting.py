"""Cross-validate a learner, choose its penalty, and fit the model that is kept."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...arrays import Floats
from ...data.shards import Map, map_in_turn
from ...errors import DataError
from ...represent import weighting
from ...represent.weighting import Weighting
from ...validate.metrics import placements
from .design import Design, Predictors, Products, Rows, learn_terms
from .folds import Fold
from .learners import Learner, Link, Trainer, scores_of
from .path import CLOSE, EXACT, Path
from .stages import Staged, finish_all, finished

# Penalties times classes. It bounds the memory that scoring a fold takes.
_SCORED_AT_ONCE = 128
_SQUARED_AT_ONCE = 1 << 17
# While the metric still improves at its end, the default path goes on by so many penalties, at most so many times.
_FURTHER_PENALTIES, _MOST_EXTENSIONS = 25, 8
# The curve is flat if its last steps gain less than this share of the metric with no text.
_LAST_STEPS, _NEGLIGIBLE_GAIN = 10, 1e-3
# Above this share of the first penalty, a flat curve may only mean that the rarer terms have yet to enter.
_DEEP = 2e-4


@dataclass(frozen=True)
class Task:
    """What to learn. `rows` are the training rows' places in `predictors`; `outcome` has a number or code for each."""

    predictors: Predictors
    weightings: tuple[Weighting, ...]
    rows: Rows
    outcome: Floats
    classes: tuple[str, ...]
    learner: Learner
    metric: str = "deviance"
    products: Products = ()

    @property
    def link(self) -> Link:
        return self.learner.link(len(self.classes))

    def class_sizes(self, among: Rows | slice) -> dict[str, int]:
        outcome = self.outcome[among]
        return {name: int(np.count_nonzero(outcome == code)) for code, name in enumerate(self.classes)}


@dataclass(frozen=True)
class Fitted:
    """`weights` has a column for a number or for the later of two classes, and otherwise one for each class."""

    design: Design
    weights: sparse.csc_array
    intercepts: Floats
    link: Link
    converged: bool

    def scores(self, predictors: Predictors, rows: Rows) -> Floats:
        """A column for a number, or one for each class."""
        return scores_of(self.design.encode(predictors, rows).times(self.weights) + self.intercepts, self.link)


@dataclass(frozen=True)
class Curve:
    """The metric's mean over the folds at each penalty, the strongest first."""

    penalties: Floats
    means: Floats
    standard_errors: Floats
    chosen: int
    unconverged: int

    def is_cut_short(self) -> bool:
        """Whether the weakest penalty is the best, and a weaker one may be clearly better."""
        is_flat = np.ptp(self.means[-1 - _LAST_STEPS :]) <= _NEGLIGIBLE_GAIN * abs(self.means[0])
        is_deep = self.penalties[-1] <= _DEEP * self.penalties[0]
        return self.chosen == len(self.means) - 1 and not (is_flat and is_deep)


@dataclass(frozen=True)
class Training:
    """`spreads` are the standard deviations of the final fit's features."""

    final: Fitted
    by_fold: tuple[Fitted, ...]
    curve: Curve
    spreads: Floats


class _Whole(NamedTuple):
    """All the training rows, ready to be fitted."""

    design: Design
    trainer: Trainer
    spreads: Floats
    penalties: Floats


@dataclass(frozen=True)
class _Paths:
    design: Design
    paths: list[Path]
    link: Link

    def at(self, penalty: int) -> Fitted:
        weights = sparse.hstack([path.weights[:, penalty : penalty + 1] for path in self.paths], format="csc")
        intercepts = np.array([path.intercepts[penalty] for path in self.paths])
        return Fitted(self.design, weights, intercepts, self.link, all(path.converged[penalty] for path in self.paths))


class _Leg(NamedTuple):
    """One fold on one stretch of the path: its fits, and its metric at each penalty."""

    fits: _Paths
    values: Floats


def train(task: Task, folds: Sequence[Fold], weigh_folds: bool = True, map_folds: Map = map_in_turn) -> Training:
    """`weigh_folds` averages the metric by the folds' sizes, as glmnet does, and not plainly, as scikit-learn does."""
    _check_folds(task, folds)
    whole: Future[_Whole] = Future()
    sizes = np.array([len(fold.predicts) if weigh_folds else 1 for fold in folds])

    def walk(penalties: Callable[[], Floats], *first: Staged[None]) -> list[_Leg]:
        tasks: list[Staged[_Leg | None]] = [*first, *(_cross_validate(task, penalties, fold) for fold in folds)]
        return [leg for leg in finish_all(tasks, map_folds) if leg]

    stretches = [walk(lambda: whole.result().penalties, _prepare_whole(task, whole))]
    design, trainer, spreads, penalties = whole.result()
    curve = _curve(task, penalties, stretches, sizes)
    while not task.learner.penalties and curve.is_cut_short() and len(stretches) <= _MOST_EXTENSIONS:
        further = curve.penalties[-1] * (penalties[1] / penalties[0]) ** np.arange(1, _FURTHER_PENALTIES + 1)
        stretches.append(walk(further.copy))
        curve = _curve(task, np.append(curve.penalties, further), stretches, sizes)
    legs, place = [(legs, place) for legs in stretches for place in range(len(legs[0].values))][curve.chosen]
    final = _Paths(design, finished(trainer.fit(curve.penalties[[curve.chosen]], EXACT)), task.link).at(0)
    return Training(final, tuple(leg.fits.at(place) for leg in legs), curve, spreads)


def _curve(task: Task, penalties: Floats, stretches: list[list[_Leg]], sizes: Rows) -> Curve:
    means, standard_errors = _average(np.hstack([[leg.values for leg in legs] for legs in stretches]), sizes)
    losses = means if task.metric == "deviance" else -means
    chosen = int(np.flatnonzero(losses <= losses.min() + 1e-12 * abs(losses.min()))[0])
    converged = np.hstack([[path.converged for leg in legs for path in leg.fits.paths] for legs in stretches])
    return Curve(penalties, means, standard_errors, chosen, int((~converged.all(axis=0)).sum()))


def _prepare(task: Task, learns: Rows) -> tuple[Design, Trainer, sparse.csr_array]:
    rows = task.rows[learns]
    terms = learn_terms(task.predictors.columns, task.products, rows, task.learner.has_baseline)
    pairs = zip(task.predictors.counts, task.weightings, strict=True)
    design = Design(terms, tuple(weighting.learn(counts, each, rows) for counts, each in pairs))
    matrix = design.encode(task.predictors, rows).matrix()
    return design, Trainer(task.learner, matrix, design.unpenalised, task.outcome[learns], len(task.classes)), matrix


def _prepare_whole(task: Task, whole: Future[_Whole]) -> Staged[None]:
    """The folds get ready meanwhile, and wait only for the penalties."""
    try:
        design, trainer, matrix = _prepare(task, np.arange(len(task.rows)))
        if task.learner.method == "unpenalised" and matrix.shape[1] >= len(task.rows):
            raise DataError(
                "without a penalty, a model needs more training rows than features",
                "use `lasso()` or `ridge()` for text, or fewer features",
                f"there are {len(task.rows):,} rows and {matrix.shape[1]:,} features",
            )
        whole.set_result(_Whole(design, trainer, _spreads(matrix), _candidates(task.learner, trainer)))
    except BaseException as error:
        whole.set_exception(error)
        raise
    yield from ()


def _spreads(matrix: sparse.csr_array) -> Floats:
    sums, squares = np.zeros((2, matrix.shape[1]))
    # In parts, since the squares would be as large as the matrix.
    for first in range(0, matrix.nnz, _SQUARED_AT_ONCE):
        columns, values = (part[first : first + _SQUARED_AT_ONCE] for part in (matrix.indices, matrix.data))
        np.add.at(sums, columns, values)
        np.add.at(squares, columns, np.square(values))
    spreads: Floats = np.sqrt(np.maximum(squares / matrix.shape[0] - np.square(sums / matrix.shape[0]), 0))
    return spreads


def _candidates(learner: Learner, trainer: Trainer) -> Floats:
    if learner.penalties:
        return np.array(learner.penalties)
    return trainer.default_lambdas() if learner.method == "penalised" else np.zeros(1)


def _check_folds(task: Task, folds: Sequence[Fold]) -> None:
    for fold in folds:
        absent = [name for name, count in task.class_sizes(fold.learns).items() if not count]
        if absent or not len(fold.learns):
            raise DataError(
                f"a fold of the cross-validation has no row {'of one class ' if absent else ''}to learn from",
                "each class must occur in several groups, and with `time` in the first period; "
                "merge or drop a rare class, or change `group` or `folds` in `cv()`",
                f"the class is `{absent[0]}`" if absent else "",
            )


def _cross_validate(task: Task, await_penalties: Callable[[], Floats], fold: Fold) -> Staged[_Leg]:
    try:
        design, trainer = _prepare(task, fold.learns)[:2]
    except DataError as error:
        raise DataError(f"in a fold of the cross-validation, {error.cause}", error.hint, error.evidence) from error
    penalties = await_penalties()
    # A lone penalty costs so little that its predictions may as well be exact.
    paths = yield from trainer.fit(penalties, CLOSE if len(penalties) > 1 else EXACT)
    del trainer
    encoded, values = design.encode(task.predictors, task.rows[fold.predicts]), []
    at_once = max(1, _SCORED_AT_ONCE // len(paths))
    for first in range(0, len(penalties), at_once):
        some = slice(first, first + at_once)
        sums = encoded.times(sparse.hstack([path.weights[:, some] for path in paths], format="csc"))
        sums += np.concatenate([path.intercepts[some] for path in paths])
        scores = scores_of(sums.reshape(len(sums), len(paths), -1).transpose(0, 2, 1), task.link)
        values.append(_measure(task.metric, scores, task.outcome[fold.predicts]))
    return _Leg(_Paths(design, paths, task.link), np.concatenate(values))


def _measure(metric: str, scores: Floats, outcome: Floats) -> Floats:
    """One value per penalty, from scores that are rows × penalties × classes."""
    values: Floats
    codes = outcome.astype(np.int64) if scores.shape[2] > 1 else None
    if codes is None:
        values = np.square(scores[:, :, 0] - outcome[:, None]).mean(axis=0)
    elif metric == "deviance":
        values = -2 * np.log(np.maximum(scores[np.arange(len(codes)), :, codes], 1e-15)).mean(axis=0)
    elif metric == "accuracy":
        values = (scores.argmax(axis=2) == codes[:, None]).mean(axis=0)
    else:
        present = np.unique(codes)
        areas = [
            [placements(own, codes == code)[codes == code].mean() for own in scores[:, :, code].T]
            for code in (present[1:] if scores.shape[2] == 2 else present)
            if len(present) > 1
        ]
        values = np.mean(areas, axis=0) if areas else np.full(scores.shape[1], np.nan)
    return values


def _average(values: Floats, sizes: Rows) -> tuple[Floats, Floats]:
    """The mean over the folds that have a value, and its standard error."""
    defined = ~np.isnan(values).any(axis=1)
    if not defined.any():
        raise DataError("no fold has two classes, so there is no `auc`", 'use `metric = "deviance"`, or fewer `folds`')
    means = np.average(values[defined], axis=0, weights=sizes[defined])
    variances = np.average(np.square(values[defined] - means), axis=0, weights=sizes[defined])
    return means, np.sqrt(variances / (defined.sum() - 1 or np.nan))
