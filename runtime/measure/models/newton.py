"""Proximal Newton for one penalty: the summed squared or logistic loss, plus l1 ‖w‖₁ + l2 ‖w‖² / 2.

Each step checks the optimality (KKT) conditions of all columns, and solves a weighted least-squares problem on those
that have a weight or nearly deserve one. Under squared loss the rows' weights are one, and nothing is ever rescaled.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats
from ...kernels import kernel
from .quadratic import (
    COLLINEAR,
    Columns,
    Quadratic,
    add,
    add_column,
    column_dot,
    copy,
    descend,
    dot,
    inner_kernel,
    penalty_of,
    stop_at_zero,
)

MAX_NEWTON_STEPS = 100
# A column without a weight joins the working set when its slope reaches this share of the penalty.
NEARLY_ACTIVE = 0.95
# Until a fit has settled, a column is passed over if its last slope was under this share.
WATCHED = 0.7


class Problem(NamedTuple):
    """What is fitted. The block's first column is the intercept, or empty."""

    columns: Columns
    lengths: Floats
    block_by_row: Columns  # the block's other columns, transposed
    outcome: Floats
    logistic: bool


class Fit(NamedTuple):
    """The state that one penalty hands to the next, and scratch space."""

    weights: Floats
    linear: Floats  # each row's linear predictor
    errors: Floats  # outcome − fitted mean
    loss: Floats  # one number
    last_weights: Floats  # at the penalty before
    last_linear: Floats
    # A slope changes by at most its column's length times the distance that the errors travel. So most columns need
    # no second look until `travelled` has grown enough.
    slopes: Floats
    travelled_at_slope: Floats
    travelled: Floats  # one number
    working: NDArray[np.int64]
    is_working: NDArray[np.bool_]
    is_prepared: NDArray[np.bool_]
    scales: Floats  # the square root of each row's weight in the quadratic
    trial_weights: Floats
    trial_linear: Floats
    trial_errors: Floats
    linear_step: Floats


@kernel(_nrt=False, no_cfunc_wrapper=True)
def measure_columns(columns: Columns, lengths: Floats) -> None:
    for column in range(len(lengths)):
        values = columns.values[columns.starts[column] : columns.starts[column + 1]]
        lengths[column] = np.sqrt(dot(values, values))


@kernel(_nrt=False, no_cfunc_wrapper=True)
def find_slopes(columns: Columns, errors: Floats, slopes: Floats) -> None:
    for column in range(len(slopes)):
        slopes[column] = abs(column_dot(columns, column, errors))


@kernel(_nrt=False, no_cfunc_wrapper=True)
def subtract_fitted(columns: Columns, weights: Floats, linear: Floats) -> None:
    for column in range(len(weights)):
        if weights[column] != 0:
            add_column(columns, column, -weights[column], linear)


@inner_kernel
def _accept_if_better(problem: Problem, fit: Fit, penalised: Floats, l1: float, l2: float, slack: float) -> bool:
    """Move to the trial point, unless its objective is higher by more than `slack`."""
    loss = distance = 0.0
    for row in range(len(problem.outcome)):
        linear, outcome = fit.trial_linear[row], problem.outcome[row]
        if problem.logistic:
            sign = 2 * outcome - 1
            odds = np.exp(-abs(linear))
            loss += np.log1p(odds) + max(-sign * linear, 0.0)
            error = sign * (odds if sign * linear > 0 else 1.0) / (1 + odds)
        else:
            error = outcome - linear
            loss += 0.5 * error * error
        fit.trial_errors[row] = error
        distance += (error - fit.errors[row]) * (error - fit.errors[row])
    rise = loss - fit.loss[0]
    for column in range(len(penalised)):
        new, old = fit.trial_weights[column], fit.weights[column]
        rise += penalised[column] * (penalty_of(new, l1, l2) - penalty_of(old, l1, l2))
    if not rise <= slack:
        return False
    copy(fit.weights, 1.0, fit.trial_weights)
    copy(fit.linear, 1.0, fit.trial_linear)
    copy(fit.errors, 1.0, fit.trial_errors)
    fit.loss[0] = loss
    fit.travelled[0] += np.sqrt(distance)
    return True


@inner_kernel
def _extrapolate(problem: Problem, fit: Fit, penalised: Floats, l1: float, reach: float) -> None:
    """Make the trial point the path's straight continuation."""
    copy(fit.trial_linear, 1 + reach, fit.linear)
    add(fit.trial_linear, -reach, fit.last_linear)
    copy(fit.last_linear, 1.0, fit.linear)
    for column in range(len(penalised)):
        weight = fit.weights[column]
        change = reach * (weight - fit.last_weights[column])
        fit.trial_weights[column] = stop_at_zero(weight, change, l1 * penalised[column])
        if fit.trial_weights[column] == 0 and change != 0:
            add_column(problem.columns, column, -(weight + change), fit.trial_linear)
        fit.last_weights[column] = weight


@inner_kernel
def _choose_working_set(
    problem: Problem, fit: Fit, penalised: Floats, block: int, l1: float, is_proof: bool
) -> tuple[int, float]:
    """Returns the set's size, and the fall in the objective that columns outside the last set promise.

    A proof looks at every column that may deserve a weight by now. A guess looks at those that were close.
    """
    size, promised = 0, 0.0
    for column in range(block, len(penalised)):
        length, threshold = problem.lengths[column], l1 * penalised[column]
        wanted = fit.weights[column] != 0
        if not wanted and length > 0:
            drift = length * (fit.travelled[0] - fit.travelled_at_slope[column])
            if fit.slopes[column] + drift > threshold and (is_proof or fit.slopes[column] > WATCHED * threshold):
                fit.slopes[column] = abs(column_dot(problem.columns, column, fit.errors))
                fit.travelled_at_slope[column] = fit.travelled[0]
                wanted = fit.slopes[column] > NEARLY_ACTIVE * threshold
                if fit.slopes[column] > threshold and not fit.is_working[column]:
                    excess = (fit.slopes[column] - threshold) / length
                    promised += excess * excess
        fit.is_working[column] = wanted
        if wanted:
            fit.working[size] = column
            size += 1
    return size, promised


@inner_kernel
def _prepare_column(problem: Problem, scales: Floats, quadratic: Quadratic, column: int) -> None:
    """Scale a column by the rows' weights and project the block out of it.

    For the block's own columns, taken in order, this is a Cholesky factorisation, kept with its diagonal inverted.
    """
    columns, by_row, scaled = problem.columns, problem.block_by_row, quadratic.columns.values
    loadings = quadratic.loadings[column]
    with_intercept = squared_length = 0.0
    for entry in range(columns.starts[column], columns.starts[column + 1]):
        scale = scales[columns.rows[entry]]
        value = columns.values[entry] * scale
        scaled[entry] = value
        with_intercept += value * scale
        squared_length += value * value
    for other in range(len(loadings)):
        loadings[other] = 0.0
    loadings[0] = with_intercept
    if len(loadings) > 1:
        for entry in range(columns.starts[column], columns.starts[column + 1]):
            row = int(columns.rows[entry])
            add_column(by_row, row, scaled[entry] * scales[row], loadings)
    curvature = squared_length
    for other in range(min(column, len(loadings))):
        basis = quadratic.loadings[other]
        loadings[other] = (loadings[other] - dot(loadings[:other], basis)) * basis[other]
        curvature -= loadings[other] * loadings[other]
    independent = curvature > COLLINEAR * squared_length
    quadratic.curvature[column] = curvature if independent else 0.0
    if column < len(loadings):
        loadings[column] = 1 / np.sqrt(curvature) if independent else 0.0


@inner_kernel
def _build_quadratic(problem: Problem, fit: Fit, quadratic: Quadratic, size: int) -> None:
    rows, block = len(fit.errors), quadratic.loadings.shape[1]
    residual = quadratic.residual
    if problem.logistic:
        for row in range(rows):
            miss = abs(fit.errors[row])
            # The floors keep a row that is fitted, or missed, with certainty from overflowing.
            fit.scales[row] = np.sqrt(max(miss * max(1 - miss, 1e-4), 1e-16))
            residual[row] = fit.errors[row] / fit.scales[row]
        for column in range(len(fit.is_prepared)):
            fit.is_prepared[column] = False
    else:
        copy(residual[:rows], 1.0, fit.errors)
    for place in range(block + size):
        column = place if place < block else fit.working[place - block]
        if not fit.is_prepared[column]:
            _prepare_column(problem, fit.scales, quadratic, column)
            fit.is_prepared[column] = True
    in_block = residual[rows:]
    for column in range(block):
        basis = quadratic.loadings[column]
        slope = column_dot(quadratic.columns, column, residual)
        in_block[column] = (slope - dot(in_block[:column], basis)) * basis[column]


@inner_kernel
def _finish_step(fit: Fit, quadratic: Quadratic) -> None:
    """Give the block the weights that go with the others, and find the change in the linear predictor."""
    rows, residual = len(fit.errors), quadratic.residual
    in_block = residual[rows:]
    for column in range(len(in_block) - 1, -1, -1):
        change = in_block[column] * quadratic.loadings[column, column]
        add(in_block[:column], -change, quadratic.loadings[column])
        add_column(quadratic.columns, column, -change, residual)
        fit.trial_weights[column] += change
    for row in range(rows):
        fit.linear_step[row] = (fit.errors[row] / fit.scales[row] - residual[row]) / fit.scales[row]


@inner_kernel
def _surprise(fit: Fit, quadratic: Quadratic) -> float:
    """A bound on what another Newton step could gain because the loss is not the quadratic."""
    total = 0.0
    for row in range(len(fit.errors)):
        difference = fit.errors[row] / fit.scales[row] - quadratic.residual[row]
        total += difference * difference
    return 0.5 * total


@kernel(_nrt=False, no_cfunc_wrapper=True)
def solve(
    problem: Problem,
    fit: Fit,
    quadratic: Quadratic,
    l1: float,
    l2: float,
    reach: float,
    tolerance: float,
    is_near: bool,
) -> tuple[bool, int]:
    """Move `fit` to the minimum, within `tolerance` as a share of the objective.

    It starts `reach` times the path's last step further on. `is_near` says that the last penalty was close to this one,
    so that its slopes are a good guess. Returns whether it converged, and the entries swept.
    """
    penalised, starts = quadratic.penalised, problem.columns.starts
    _extrapolate(problem, fit, penalised, l1, reach)
    _accept_if_better(problem, fit, penalised, l1, l2, 0.0)
    settled, work = False, 0
    for _ in range(MAX_NEWTON_STEPS):
        size, promised = _choose_working_set(
            problem, fit, penalised, quadratic.loadings.shape[1], l1, settled or not is_near
        )
        working = fit.working[:size]
        objective, entries = fit.loss[0] + 1e-14 * len(fit.errors), 0.0
        for column in working:
            objective += penalised[column] * penalty_of(fit.weights[column], l1, l2)
            entries += starts[column + 1] - starts[column]
        if settled and promised <= 0.01 * tolerance * objective:
            return True, work
        _build_quadratic(problem, fit, quadratic, size)
        copy(fit.trial_weights, 1.0, fit.weights)
        sweeps, settled = descend(quadratic, working, fit.trial_weights, l1, l2, objective, tolerance)
        work += sweeps * int(entries)
        _finish_step(fit, quadratic)
        share = 1.0
        while True:
            copy(fit.trial_linear, share, fit.linear_step)
            add(fit.trial_linear, 1.0, fit.linear)
            if _accept_if_better(problem, fit, penalised, l1, l2, 1e-12 * objective):
                break
            if share < 1e-9:
                return False, work
            share *= 0.5
            for column in range(len(penalised)):
                fit.trial_weights[column] = 0.5 * (fit.trial_weights[column] + fit.weights[column])
        settled = settled and _surprise(fit, quadratic) <= tolerance * objective
    return False, work
