import numpy as np
import pytest
import statsmodels.api as sm
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import ElasticNet, LogisticRegression

from textspec.runtime.measure.models import path as path_module
from textspec.runtime.measure.models.path import CLOSE, EXACT, Solver
from textspec.runtime.measure.models.stages import finished

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "error::RuntimeWarning")


def wordlike(random, rows, features):
    """Zipf's law, with some columns that repeat others exactly and some nearly, as bigrams do."""
    dense = (random.random((rows, features)) < 0.6 / np.arange(1, features + 1) ** 0.6) * random.random(
        (rows, features)
    )
    dense[:, -1] = dense[:, 2]
    dense[:, -2] = dense[:, 1] * (random.random(rows) < 0.95)
    dense[:, -3] = 0
    return dense


def outcome_of(random, dense, logistic):
    signal = dense[:, :6] @ random.normal(0, 2, 6)
    noisy = signal - signal.mean() + random.normal(size=len(dense))
    return (noisy > 0).astype(float) if logistic else noisy


def objective(dense, outcome, weights, intercept, strength, mix, logistic, free=0):
    linear = dense @ weights + intercept
    loss = np.logaddexp(0, linear) - outcome * linear if logistic else (outcome - linear) ** 2 / 2
    text = weights[free:]
    return loss.sum() + strength * (mix * np.abs(text).sum() + (1 - mix) * text @ text / 2)


def fit(dense, outcome, strength, mix=1.0, logistic=False, free=0, penalize_intercept=False):
    path = finished(
        Solver(sparse.csr_array(dense), free, logistic, mix, penalize_intercept).path(outcome, [strength], EXACT)
    )
    assert path.converged.all()
    return path.weights.toarray()[:, 0], path.intercepts[0]


@pytest.mark.parametrize("seed", range(20))
def test_linear_objective_equals_scikit_learns_along_a_path(seed):
    random = np.random.default_rng(seed)
    rows, mix = random.integers(30, 150), random.choice([1.0, 1.0, 0.5, 0.05])
    dense = wordlike(random, rows, random.integers(10, 120))
    outcome = outcome_of(random, dense, False) * 10.0 ** random.integers(-2, 4) + 50
    solver = Solver(sparse.csr_array(dense), 0, False, mix)
    strengths = solver.strongest(outcome) * np.geomspace(1, 0.005, 30)
    path = finished(solver.path(outcome, strengths, CLOSE))
    assert path.converged.all()
    for place in (3, 15, 29):
        oracle = ElasticNet(strengths[place] / rows, l1_ratio=mix, tol=1e-10, max_iter=100_000).fit(dense, outcome)
        ours = path.weights.toarray()[:, place], path.intercepts[place]
        settings = strengths[place], mix, False
        expected = objective(dense, outcome, oracle.coef_, oracle.intercept_, *settings)
        assert objective(dense, outcome, *ours, *settings) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_logistic_objective_equals_scikit_learns(seed):
    random = np.random.default_rng(seed)
    mix, cost = random.choice([1.0, 0.5, 0.0]), 10 ** random.uniform(-1, 0.7)
    dense = wordlike(random, random.integers(40, 100), random.integers(10, 60))
    outcome = outcome_of(random, dense, True)
    oracle = LogisticRegression(C=cost, l1_ratio=mix, solver="saga", tol=1e-9, max_iter=20_000, random_state=0)
    oracle.fit(dense, outcome)
    expected = objective(dense, outcome, oracle.coef_[0], oracle.intercept_[0], 1 / cost, mix, True)
    ours = objective(dense, outcome, *fit(dense, outcome, 1 / cost, mix, True), 1 / cost, mix, True)
    assert ours <= expected * (1 + 1e-9)
    # With no weight left, saga stops before the intercept has settled.
    assert ours == pytest.approx(expected, rel=1e-6) or not oracle.coef_.any()


@pytest.mark.parametrize("cost", [0.01, 1, 100, 10_000])
def test_a_penalised_intercept_is_liblinears_even_when_the_classes_separate(cost):
    random = np.random.default_rng(1)
    dense = wordlike(random, 80, 200)
    outcome = np.maximum(outcome_of(random, dense, True), random.random(80) < 0.4)
    oracle = LogisticRegression(C=cost, l1_ratio=1, solver="liblinear", tol=1e-8, max_iter=1000, random_state=0)
    oracle.fit(dense, outcome)
    ours = fit(dense, outcome, 1 / cost, logistic=True, penalize_intercept=True)
    found, expected = (
        objective(dense, outcome, weights, intercept, 1 / cost, 1, True) + abs(intercept) / cost
        for weights, intercept in (ours, (oracle.coef_[0], oracle.intercept_[0]))
    )
    assert found == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("strength", [1e-4, 1, 1e4])
def test_ridge_is_the_closed_form(strength):
    random = np.random.default_rng(2)
    dense = wordlike(random, 100, 40)
    outcome = outcome_of(random, dense, False)
    centred = dense - dense.mean(axis=0)
    expected = np.linalg.solve(centred.T @ centred + strength * np.eye(40), centred.T @ outcome)
    weights, _ = fit(dense, outcome, strength, mix=0.0)
    assert centred @ weights == pytest.approx(centred @ expected, abs=1e-4)


@pytest.mark.parametrize("block", [128, 3])
@pytest.mark.parametrize("logistic", [False, True])
def test_unpenalised_columns_inside_and_outside_the_block(monkeypatch, logistic, block):
    monkeypatch.setattr(path_module, "MAX_BLOCK", block)
    random = np.random.default_rng(3)
    text, levels = wordlike(random, 300, 30), random.integers(0, 6, 300)
    text[:, 5] = levels == 2
    dense = np.column_stack([np.eye(6)[levels], text[:, 0] + random.normal(size=300), text])
    outcome = outcome_of(random, dense[:, 3:], logistic)
    costs = np.r_[np.zeros(7), np.full(30, 0.8)]

    def split_objective(parts):
        linear = dense @ (parts[:37] - parts[37:])
        loss = np.logaddexp(0, linear) - outcome * linear if logistic else (outcome - linear) ** 2 / 2
        slope = dense.T @ ((expit(linear) if logistic else linear) - outcome)
        return loss.sum() + costs @ (parts[:37] + parts[37:]), np.r_[costs + slope, costs - slope]

    oracle = minimize(split_objective, np.zeros(74), jac=True, bounds=[(0, None)] * 74, options={"ftol": 1e-15})
    weights, intercept = fit(dense, outcome, 0.8, logistic=logistic, free=7)
    assert objective(dense, outcome, weights, intercept, 0.8, 1, logistic, 7) == pytest.approx(oracle.fun, rel=1e-8)
    assert weights[7 + 5] == 0


@pytest.mark.parametrize("logistic", [False, True])
def test_no_penalty_is_statsmodels_regression_at_any_scale_of_the_columns(logistic):
    random = np.random.default_rng(4)
    dense = random.normal(size=(200, 6))
    outcome = outcome_of(random, dense / 4, logistic)
    scales = 10.0 ** np.arange(-6, 12, 3)
    family = sm.families.Binomial() if logistic else sm.families.Gaussian()
    expected = sm.GLM(outcome, sm.add_constant(dense), family).fit().params
    weights, intercept = fit(dense * scales, outcome, 0.0, logistic=logistic, free=6)
    assert np.r_[intercept, weights * scales] == pytest.approx(expected, abs=1e-6)


def test_the_strongest_penalty_is_the_one_at_which_the_first_term_enters():
    random = np.random.default_rng(5)
    dense = wordlike(random, 100, 20)
    outcome = outcome_of(random, dense, False)
    strongest = Solver(sparse.csr_array(dense), 0, False, 1.0).strongest(outcome)
    assert strongest == pytest.approx(np.abs(dense.T @ (outcome - outcome.mean())).max())
    assert not fit(dense, outcome, strongest)[0].any()
    assert fit(dense, outcome, 0.999 * strongest)[0].any()


def test_a_path_takes_a_few_sweeps_per_penalty():
    random = np.random.default_rng(6)
    matrix = sparse.csc_array(wordlike(random, 2000, 300))
    outcome = outcome_of(random, matrix.toarray(), False)
    solver = Solver(matrix.tocsr(), 0, False, 1.0)
    path = finished(solver.path(outcome, solver.strongest(outcome) * np.geomspace(1, 1e-4, 100)))
    assert path.entries_swept < 300 * matrix.nnz


def test_a_weak_ridge_on_more_features_than_rows_takes_few_sweeps():
    random = np.random.default_rng(7)
    dense = wordlike(random, 60, 600)
    outcome, matrix = outcome_of(random, dense, False), sparse.csc_array(dense)
    path = finished(Solver(matrix.tocsr(), 0, False, 0.0).path(outcome, [1e-3], EXACT))
    centred = dense - dense.mean(axis=0)
    expected = centred.T @ np.linalg.solve(centred @ centred.T + 1e-3 * np.eye(60), outcome - outcome.mean())
    assert path.weights.toarray()[:, 0] == pytest.approx(expected, abs=1e-4)
    assert path.entries_swept < 400 * matrix.nnz


def test_hundreds_of_fixed_effects_are_least_squares():
    random = np.random.default_rng(8)
    firms = np.arange(2000) % 300
    regions = (firms // 10 + random.integers(0, 3, 2000)) % 30
    dense = np.column_stack([np.eye(300)[firms][:, 1:], np.eye(30)[regions][:, 1:], firms + random.normal(size=2000)])
    outcome = random.normal(size=300)[firms] + random.normal(size=2000)
    expected = np.linalg.lstsq(sm.add_constant(dense), outcome)[0]
    assert fit(dense, outcome, 0.0, free=dense.shape[1])[0] == pytest.approx(expected[1:], abs=1e-4)


def test_penalties_that_differ_only_by_rounding():
    random = np.random.default_rng(9)
    dense = wordlike(random, 80, 20)
    outcome = outcome_of(random, dense, True)
    path = finished(Solver(sparse.csr_array(dense), 0, True, 0.0).path(outcome, [1e3, np.nextafter(1e3, 0), 1.0]))
    oracle = LogisticRegression(tol=1e-10).fit(dense, outcome)
    assert path.weights.toarray()[:, 2] == pytest.approx(oracle.coef_[0], abs=1e-3)


def small_problem(rng):
    """So few distinct rows that the minimum is reached exactly, after which any further step is rounding alone."""
    width = int(rng.integers(2, 12))
    kind = rng.integers(3)
    codes = np.tile(np.arange(width), 5) if kind == 0 else rng.integers(width, size=40)
    matrix = np.eye(width)[codes] if kind < 2 else rng.poisson(1, (40, width)).astype(float)
    return matrix, matrix @ rng.normal(0, 3, width) + rng.normal(size=len(matrix)) * rng.integers(2)


@pytest.mark.parametrize("logistic", [False, True])
@pytest.mark.parametrize("mix", [0, 0.5, 1])
def test_small_problems_meet_the_conditions_of_a_minimum(mix, logistic):
    rng = np.random.default_rng(0)
    for _ in range(300):
        matrix, outcome = small_problem(rng)
        if logistic:
            outcome = (outcome + rng.logistic(size=len(outcome)) > 0) * 1.0
            outcome[:2] = 0, 1
        free = 0 if logistic else int(rng.integers(3))
        strengths = np.geomspace(10, 0.01, rng.integers(1, 6)) * rng.uniform(0.02, 1)
        path = finished(Solver(sparse.csr_array(matrix), free, logistic, mix).path(outcome, strengths, EXACT))
        weights = path.weights.toarray()
        linear = matrix @ weights + path.intercepts
        errors = outcome[:, None] - (expit(linear) if logistic else linear)
        penalties = np.outer(np.arange(matrix.shape[1]) >= free, strengths)
        slopes = matrix.T @ errors - (1 - mix) * penalties * weights
        misses = np.where(
            weights, np.abs(slopes - mix * penalties * np.sign(weights)), np.abs(slopes) - mix * penalties
        )
        assert path.converged.all()
        assert max(misses.max(), np.abs(errors.sum(axis=0)).max()) < 1e-3 * (1 + outcome.std())
