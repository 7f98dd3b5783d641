"""Penalised least squares on a working set of columns: the inner problem of every Newton step.

Coordinate descent, with two additions. The leading unpenalised columns, the *block*, are projected out of all others
without making them dense, which generalises centring. And each sweep ends with a minimisation over the last few steps,
which keeps correlated columns from making the descent crawl. Where the penalty has no kink, the slope takes the place
of the sweep, and this becomes the method of conjugate gradients.

A *residual* here has one entry per row, followed by its coordinates in an orthonormal basis of the block.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats
from ...kernels import kernel

MAX_SWEEPS = 2000
# A column whose squared length shrinks to this share, once others are projected out, is collinear with them.
COLLINEAR = 1e-11

# These allocate nothing and only kernels call them. Without reference counts and wrappers they compile much faster.
inner_kernel = kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, fastmath={"reassoc", "contract"})


class Columns(NamedTuple):
    """A CSC matrix. Unsigned indices spare the kernels a test for negative ones."""

    starts: NDArray[np.uint64]
    rows: NDArray[np.uint32]
    values: Floats


class Quadratic(NamedTuple):
    """The problem and its scratch space."""

    columns: Columns
    penalised: Floats  # 1 or 0 per column
    loadings: Floats  # columns × block: each column's coordinates in the block's basis
    curvature: Floats  # each column's squared length outside the block
    residual: Floats
    # Recent steps, by place in the working set and in the residual. The last row is their best combination.
    weight_steps: Floats
    residual_steps: Floats
    trial: Floats
    factor: Floats  # the steps' Cholesky factor; the last row is the right-hand side, then the solution


@inner_kernel
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@inner_kernel
def add(target: Floats, multiple: float, step: Floats) -> None:
    for index in range(len(target)):
        target[index] += multiple * step[index]


@inner_kernel
def copy(target: Floats, multiple: float, source: Floats) -> None:
    for index in range(len(target)):
        target[index] = multiple * source[index]


@kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
def column_dot(columns: Columns, column: int, vector: Floats) -> float:
    start, stop = columns.starts[column], columns.starts[column + 1]
    rows, values = columns.rows[start:stop], columns.values[start:stop]
    # Four sums, so that one addition need not wait for the last.
    first = second = third = fourth = 0.0
    for group in range(len(rows) >> 2):
        first += values[4 * group] * vector[rows[4 * group]]
        second += values[4 * group + 1] * vector[rows[4 * group + 1]]
        third += values[4 * group + 2] * vector[rows[4 * group + 2]]
        fourth += values[4 * group + 3] * vector[rows[4 * group + 3]]
    for entry in range(len(rows) & ~3, len(rows)):
        first += values[entry] * vector[rows[entry]]
    return (first + second) + (third + fourth)


@inner_kernel
def add_column(columns: Columns, column: int, multiple: float, vector: Floats) -> None:
    for entry in range(columns.starts[column], columns.starts[column + 1]):
        vector[columns.rows[entry]] += multiple * columns.values[entry]


@inner_kernel
def _shift(columns: Columns, loadings: Floats, column: int, multiple: float, residual: Floats) -> None:
    add_column(columns, column, multiple, residual)
    add(residual[len(residual) - loadings.shape[1] :], multiple, loadings[column])


@inner_kernel
def _product(left: Floats, right: Floats, rows: int) -> float:
    """The inner product of two residuals' parts outside the block."""
    return dot(left[:rows], right[:rows]) - dot(left[rows:], right[rows:])


@inner_kernel
def penalty_of(weight: float, l1: float, l2: float) -> float:
    return l1 * abs(weight) + 0.5 * l2 * weight * weight


@inner_kernel
def _sweep(
    problem: Quadratic, working: NDArray[np.int64], weights: Floats, l1: float, l2: float, steps: Floats
) -> float:
    """Minimise over each column in turn. Returns the fall in the objective."""
    residual = problem.residual
    in_block = residual[len(residual) - problem.loadings.shape[1] :]
    fall = 0.0
    for place in range(len(working)):
        column = working[place]
        old, curvature = weights[column], problem.curvature[column]
        own_l1, own_l2 = l1 * problem.penalised[column], l2 * problem.penalised[column]
        slope = column_dot(problem.columns, column, residual) - dot(problem.loadings[column], in_block)
        pull = slope + curvature * old
        new = 0.0
        # The margin keeps rounding from giving a weight to the twin of a column that has one.
        if abs(pull) > own_l1 * (1 + 1e-10) and curvature > 0:
            new = (pull - own_l1 if pull > 0 else pull + own_l1) / (curvature + own_l2)
        step = new - old
        steps[place] = step
        if step != 0:
            weights[column] = new
            _shift(problem.columns, problem.loadings, column, -step, residual)
            fall += step * (slope - 0.5 * curvature * step)
            fall += penalty_of(old, own_l1, own_l2) - penalty_of(new, own_l1, own_l2)
    return fall


@inner_kernel
def _propose_slope(problem: Quadratic, working: NDArray[np.int64], weights: Floats, l2: float, latest: int) -> None:
    """Make the scaled slope the latest step, without taking it."""
    residual, step = problem.residual, problem.residual_steps[latest]
    in_block = residual[len(residual) - problem.loadings.shape[1] :]
    copy(step, 0.0, residual)
    # Scaling by curvature helps a tall ridge, but leads a wide one into directions that only the penalty sees.
    damping = 1.0 if len(working) < len(residual) else 1e-3
    for place in range(len(working)):
        column = working[place]
        curvature, own_l2 = problem.curvature[column], l2 * problem.penalised[column]
        slope = column_dot(problem.columns, column, residual) - dot(problem.loadings[column], in_block)
        change = (slope - own_l2 * weights[column]) / (own_l2 + damping * curvature) if curvature > 0 else 0.0
        problem.weight_steps[latest, place] = change
        _shift(problem.columns, problem.loadings, column, -change, step)


@inner_kernel
def _best_combination(
    problem: Quadratic, working: NDArray[np.int64], weights: Floats, l1: float, l2: float, count: int
) -> None:
    """Find the combination of the remembered steps that is best while no weight changes sign."""
    weight_steps, residual_steps, factor = problem.weight_steps, problem.residual_steps, problem.factor
    rows = len(problem.residual) - problem.loadings.shape[1]
    solution = factor[-1]
    for step in range(count):
        downhill = 0.0
        for place in range(len(working)):
            column, change = working[place], weight_steps[step, place]
            if change != 0 and problem.penalised[column]:
                weight = weights[column]
                if weight == 0 and l1 > 0:
                    _shift(problem.columns, problem.loadings, column, change, residual_steps[step])
                    weight_steps[step, place] = 0.0
                else:
                    downhill -= change * ((l1 if weight > 0 else -l1) + l2 * weight)
        downhill -= _product(problem.residual, residual_steps[step], rows)
        for other in range(step + 1):
            product = _product(residual_steps[step], residual_steps[other], rows)
            if l2 > 0:
                for place in range(len(working)):
                    ridge = l2 * problem.penalised[working[place]]
                    product += ridge * weight_steps[step, place] * weight_steps[other, place]
            rest = product - dot(factor[step, :other], factor[other, :other])
            if other < step:
                factor[step, other] = rest * factor[other, other]
            else:  # The diagonal is kept inverted, with zero for a step that adds nothing.
                factor[step, step] = 1 / np.sqrt(rest) if rest > 1e-8 * abs(product) else 0.0
        solution[step] = (downhill - dot(factor[step, :step], solution[:step])) * factor[step, step]
    for step in range(count - 1, -1, -1):
        solution[step] *= factor[step, step]
        add(solution[:step], -solution[step], factor[step])
        if step == count - 1:
            copy(weight_steps[-1, : len(working)], solution[step], weight_steps[step])
            copy(residual_steps[-1], solution[step], residual_steps[step])
        else:
            add(weight_steps[-1, : len(working)], solution[step], weight_steps[step])
            add(residual_steps[-1], solution[step], residual_steps[step])


@inner_kernel
def stop_at_zero(weight: float, change: float, l1: float) -> float:
    """The moved weight, or zero if the move would carry it over the kink of its penalty."""
    return 0.0 if l1 > 0 and weight * (weight + change) <= 0 else weight + change


@inner_kernel
def _leap(problem: Quadratic, working: NDArray[np.int64], weights: Floats, l1: float, l2: float, latest: int) -> float:
    """Take as much of the best combination as lowers the objective, as part of the latest step. Returns the fall."""
    changes, trial = problem.weight_steps[-1], problem.trial
    rows = len(trial) - problem.loadings.shape[1]
    share = 1.0
    while share > 0.01:
        copy(trial, share, problem.residual_steps[-1])
        fall = 0.0
        for place in range(len(working)):
            column = working[place]
            old, penalised = weights[column], problem.penalised[column]
            new = stop_at_zero(old, share * changes[place], l1 * penalised)
            if new == 0 and changes[place] != 0:
                _shift(problem.columns, problem.loadings, column, old + share * changes[place], trial)
            fall += penalised * (penalty_of(old, l1, l2) - penalty_of(new, l1, l2))
        fall -= _product(trial, problem.residual, rows) + 0.5 * _product(trial, trial, rows)
        if fall >= 0:
            add(problem.residual, 1.0, trial)
            add(problem.residual_steps[latest], 1.0, trial)
            for place in range(len(working)):
                column = working[place]
                new = stop_at_zero(weights[column], share * changes[place], l1 * problem.penalised[column])
                problem.weight_steps[latest, place] += new - weights[column]
                weights[column] = new
            return fall
        share *= 0.4
    return 0.0


@inner_kernel
def descend(
    problem: Quadratic,
    working: NDArray[np.int64],
    weights: Floats,
    l1: float,
    l2: float,
    objective: float,
    tolerance: float,
) -> tuple[int, bool]:
    """Improve `weights` and the residual in place. Returns the sweeps made, and whether they met the tolerance.

    After a long step it stops early, since the working set and the quadratic are about to change.
    """
    remembered = len(problem.factor) - 1
    has_kinks = False
    for column in working:
        has_kinks = has_kinks or l1 * problem.penalised[column] > 0
    total = previous = 0.0
    for sweep in range(MAX_SWEEPS):
        latest = sweep % remembered
        weight_step, step = problem.weight_steps[latest, : len(working)], problem.residual_steps[latest]
        if has_kinks:
            copy(step, -1.0, problem.residual)
            fall = _sweep(problem, working, weights, l1, l2, weight_step)
            add(step, 1.0, problem.residual)
        else:
            fall = 0.0
            _propose_slope(problem, working, weights, l2, latest)
        if not has_kinks or (sweep > 0 and fall > 1e-15 * objective):
            _best_combination(problem, working, weights, l1, l2, min(sweep + 1, remembered))
            if not has_kinks:
                copy(step, 0.0, step)
                copy(weight_step, 0.0, weight_step)
            fall += _leap(problem, working, weights, l1, l2, latest)
        total += fall
        # The more sweeps it has taken, the slower the descent, and the more remains beyond the last one.
        remaining = max(fall, 0.25 * previous) * (1 + 0.5 * sweep)
        # Conjugate gradients can end exactly, and a step beyond that is rounding, which they would magnify.
        if remaining <= tolerance * objective or (not has_kinks and fall <= 1e-15 * objective):
            return sweep + 1, True
        if remaining <= total * min(0.1, 10 * total / objective):
            return sweep + 1, False
        previous = fall
    return MAX_SWEEPS, False
