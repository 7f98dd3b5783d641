"""The cross-validated lasso, with 100 penalties and 5 folds: linear and logistic, narrow and wide.

Everyone gets the same penalties, folds and cores. The peers are handed a finished tf-idf matrix, whereas textspec's
time includes learning each fold's vocabulary and idf from the counts. On all the rows, the peers walk the whole path,
as `cv.glmnet` does, whereas textspec fits only the chosen penalty.
"""

import multiprocessing
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from scipy import sparse

from textspec.runtime.engine.workers import Threads, usable_cores
from textspec.runtime.measure.models.design import Predictors
from textspec.runtime.measure.models.fitting import Task, train
from textspec.runtime.measure.models.folds import Fold
from textspec.runtime.measure.models.learners import Learner, Trainer
from textspec.runtime.measure.models.path import CLOSE
from textspec.runtime.measure.models.stages import finished
from textspec.runtime.represent import weighting
from textspec.runtime.represent.counts import Counts, count
from textspec.runtime.represent.rules import TokenRules

from .harness import SCALE, compare, data_folder, rscript, timed

FOLDS = 5
# A peer that is still going after this many seconds is stopped, and its ratio is a lower bound.
PATIENCE = 60 * SCALE
# Our objective may exceed a peer's by this share of it, and no more.
SLACK = 1e-6

# cv.glmnet's own fits and predictions. Forking them gives it every core, for the full fit too, with no other package.
GLMNET = """
suppressMessages({library(Matrix); library(glmnet)})
arguments <- commandArgs(TRUE)
setwd(arguments[1])
load_array <- function(name, type) readBin(name, type, file.size(name) / 4)
x <- sparseMatrix(
  i = load_array("rows", "integer"), p = load_array("starts", "integer"), x = load_array("values", "double"),
  dims = load_array("shape", "integer"), index1 = FALSE
)
y <- load_array("outcome", "double"); lambda <- load_array("lambdas", "double"); fold <- load_array("folds", "integer")
settings <- list(family = arguments[2], lambda = lambda, standardize = FALSE)
one_core <- timed(whole <- do.call(cv.glmnet, c(list(x, y, foldid = fold + 1), settings)))
forked <- timed(parallel::mclapply(-1:max(fold), mc.cores = cores, function(left_out) {
  fit <- do.call(glmnet, c(list(x[fold != left_out, ], y[fold != left_out]), settings))
  if (left_out >= 0) colMeans((predict(fit, x[fold == left_out, ], type = "response") - y[fold == left_out])^2)
}))
writeBin(as.vector(as.matrix(coef(whole$glmnet.fit))), "coefficients")
cat(one_core, forked)
"""


@dataclass(frozen=True)
class Problem:
    matrix: sparse.csc_array
    outcome: np.ndarray
    logistic: bool
    lambdas: np.ndarray
    folds: np.ndarray

    def objectives(self, intercepts: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """At the first penalties, as many as `weights` has columns."""
        linear, outcome = self.matrix @ weights + intercepts, self.outcome[:, None]
        losses = np.logaddexp(0, linear) - outcome * linear if self.logistic else (outcome - linear) ** 2 / 2
        return losses.mean(axis=0) + self.lambdas[: len(intercepts)] * np.abs(weights).sum(axis=0)


def main() -> None:
    ads = pl.read_csv(data_folder() / "rent/rent.csv", infer_schema_length=None)
    ads = ads.filter(pl.col("price").is_between(500, 10_000)).drop_nulls("beds").sample(int(33_000 * SCALE), seed=1)
    titles = ads["title"].str.to_lowercase().str.replace_all(r"\$\s?\d[\d,]*|\b\d+\s?br\b|\b\d+\s?ft(?:²|2)", " ")
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    counts = count(titles, TokenRules("sklearn", stopwords=tuple(sorted(ENGLISH_STOP_WORDS)), ngrams=(1, 2)))
    rents = np.log(ads["price"].to_numpy())
    race("rental titles", counts, 10, rents, logistic=False, with_lasso_cv=True)
    race("rental titles", counts, 10, (rents > np.median(rents)) * 1.0, logistic=True)

    news = pl.read_parquet(data_folder() / "news/articles.parquet").sample(fraction=SCALE, shuffle=True, seed=1)
    counts = count(news["title"].fill_null("") + " " + news["text"], TokenRules(preset="whitespace"))
    leaning = news["bias"].replace_strict({"left": -1.0, "center": 0.0, "right": 1.0}).to_numpy()
    race("news articles", counts, 5, leaning, logistic=False)
    race("news articles", counts, 5, (leaning > 0) * 1.0, logistic=True)


def race(
    name: str, counts: Counts, min_docs: int, outcome: np.ndarray, logistic: bool, with_lasso_cv: bool = False
) -> None:
    features = weighting.Weighting(min_docs, idf=True, sublinear=True, normalize=True)
    matrix = weighting.apply(counts, weighting.learn(counts, features))
    rows, classes = np.arange(len(outcome)), ("no", "yes") if logistic else ()
    trainer = Trainer(Learner(), matrix, 0, outcome, len(classes))
    problem = Problem(matrix.tocsc(), outcome, logistic, trainer.default_lambdas(), rows % FOLDS)
    (path,) = finished(trainer.fit(problem.lambdas, CLOSE))
    objectives = problem.objectives(path.intercepts, path.weights.toarray())

    task = Task(
        Predictors(counts=(counts,)), (features,), rows, outcome, classes, Learner(penalties=tuple(problem.lambdas))
    )
    folds = [Fold(rows[problem.folds != fold], rows[problem.folds == fold]) for fold in range(FOLDS)]
    threads = Threads(usable_cores())
    trained = timed(lambda: train(task, folds, map_folds=threads.map))
    ours, final, chosen = trained.seconds, trained.result.final, trained.result.curve.chosen
    # At the chosen penalty, the peers are held against the model that was timed.
    kept = replace(problem, lambdas=problem.lambdas[[chosen]])
    (objectives[chosen],) = kept.objectives(final.intercepts, final.weights.toarray())
    job = f"{'Logistic' if logistic else 'Linear'} lasso, {name}, {matrix.shape[0]:,} × {matrix.shape[1]:,}"

    peers = [glmnet(problem), path_peer("skglm", skglm_path, problem)]
    peers += [path_peer("liblinear", liblinear_path, problem)] if logistic else []
    for peer, seconds, theirs in (result for results in peers for result in results):
        excess = (objectives[: len(theirs)] / theirs - 1).max()
        assert excess < SLACK, f"{peer} found a lower objective, by {excess:.1e}"
        compare(job, ours, peer, seconds, target=2)
    if with_lasso_cv:
        compare(job, ours, *patient_lasso_cv(problem, folds, objectives), target=50)


def glmnet(problem: Problem) -> Iterator[tuple[str, float, np.ndarray]]:
    matrix = problem.matrix
    whole = {"rows": matrix.indices, "starts": matrix.indptr, "shape": matrix.shape, "folds": problem.folds}
    arrays = {name: np.asarray(array, np.int32) for name, array in whole.items()}
    arrays |= {"values": matrix.data, "outcome": problem.outcome, "lambdas": problem.lambdas}
    with tempfile.TemporaryDirectory() as folder:
        for name, array in arrays.items():
            array.tofile(Path(folder, name))
        printed = rscript(GLMNET, folder, "binomial" if problem.logistic else "gaussian", packages=("glmnet",))
        if printed is None:
            return
        coefficients = np.fromfile(Path(folder, "coefficients")).reshape(-1, matrix.shape[1] + 1).T
    objectives = problem.objectives(coefficients[0], coefficients[1:])
    for peer, seconds in zip(("cv.glmnet", "glmnet, folds forked"), printed.split(), strict=True):
        yield peer, float(seconds), objectives


def patient_lasso_cv(problem: Problem, folds: list[Fold], ours: np.ndarray) -> tuple[str, float]:
    with multiprocessing.get_context("spawn").Pool(1, __import__, ["sklearn.linear_model"]) as pool:
        pool.apply(len, [problem.lambdas])
        try:
            return "LassoCV", pool.apply_async(lasso_cv, (problem, folds, ours)).get(PATIENCE)
        except multiprocessing.TimeoutError:
            return "LassoCV (stopped unfinished)", PATIENCE


def lasso_cv(problem: Problem, folds: list[Fold], ours: np.ndarray) -> float:
    from sklearn.linear_model import LassoCV

    search = LassoCV(alphas=problem.lambdas, cv=[(fold.learns, fold.predicts) for fold in folds], n_jobs=usable_cores())
    with warnings.catch_warnings(action="ignore"):
        seconds = timed(lambda: search.fit(problem.matrix, problem.outcome)).seconds
    errors = problem.outcome - search.predict(problem.matrix)
    theirs = (errors**2).mean() / 2 + search.alpha_ * np.abs(search.coef_).sum()
    assert ours[problem.lambdas == search.alpha_][0] < theirs * (1 + SLACK)
    return seconds


Estimators = Callable[[Problem, int], Iterator[Any]]


def skglm_path(problem: Problem, rows: int) -> Iterator[Any]:
    from skglm import Lasso, SparseLogisticRegression

    estimator = SparseLogisticRegression(warm_start=True) if problem.logistic else Lasso(warm_start=True)
    # Its tolerance is on the slopes, which the default of 1e-4 would let exceed most of these penalties.
    return (estimator.set_params(alpha=penalty, tol=penalty / 100) for penalty in problem.lambdas)


def liblinear_path(problem: Problem, rows: int) -> Iterator[Any]:
    from sklearn.linear_model import LogisticRegression

    return (LogisticRegression(C=1 / (rows * penalty), l1_ratio=1, solver="liblinear") for penalty in problem.lambdas)


def path_peer(name: str, estimators: Estimators, problem: Problem) -> Iterator[tuple[str, float, np.ndarray]]:
    """The full fit and the folds, in worker processes that have compiled and imported what they need."""
    with Parallel(usable_cores()) as workers:
        workers(delayed(_walk)(estimators, problem, 0, 0) for _ in range(2 * usable_cores()))
        start = time.time()
        paths = workers(delayed(_walk)(estimators, problem, fold, start + PATIENCE) for fold in range(-1, FOLDS))
        seconds = time.time() - start
    stopped = any(path.shape[1] < len(problem.lambdas) for path in paths)
    yield (
        name + " (stopped unfinished)" * stopped,
        seconds,
        problem.objectives(paths[0][[0]].toarray()[0], paths[0][1:].toarray()),
    )


def _walk(estimators: Estimators, problem: Problem, left_out: int, deadline: float) -> Any:
    """A column for each penalty that was reached: the intercept, and then the weights."""
    learns = problem.folds != left_out
    matrix, outcome, fits = sparse.csc_matrix(problem.matrix[learns]), problem.outcome[learns], []
    with warnings.catch_warnings(action="ignore"):
        for estimator in estimators(problem, len(outcome)):
            estimator.fit(matrix, outcome)
            fits.append(sparse.csr_array(np.append(estimator.intercept_, estimator.coef_)[None]))
            if time.time() > deadline:
                break
    return sparse.vstack(fits).T.tocsr()
