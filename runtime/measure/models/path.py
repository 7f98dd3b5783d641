"""Lasso, ridge and elastic net along a path of penalties, for squared and logistic loss."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...arrays import Floats
from ...kernels import kernel
from .newton import Fit, Problem, find_slopes, measure_columns, solve, subtract_fitted
from .quadratic import Columns, Quadratic
from .stages import Staged

# Tolerances, as shares of the objective.
ROUGH = 1e-3  # on the way to a penalty that matters
CLOSE = 2e-7  # for the folds
EXACT = 1e-12  # for the model that is kept
# A fit with few weights is cheap, so it is made closer than was asked.
TOLERANCE_PER_WEIGHT = 1e-10

# Projecting a block out costs its width squared for every other column. Further unpenalised columns are swept.
MAX_BLOCK = 128
# A penalty further than this below the last is approached in stages, which keeps working sets small.
LONGEST_STRIDE = 3.0
# Within this, few columns come from far to deserve a weight.
SHORT_STRIDE = 1.2
# No column's slope reaches this penalty.
PROHIBITIVE = 1e100
# More of them save few sweeps, and each costs passes over the rows.
REMEMBERED_STEPS = 3


@dataclass(frozen=True)
class Path:
    """One column of `weights`, and one entry of the other arrays, per penalty."""

    weights: sparse.csc_array
    intercepts: Floats
    converged: NDArray[np.bool_]
    entries_swept: int


class Solver:
    """Minimises Σ loss + strength × (mix ‖w‖₁ + (1 − mix) ‖w‖² / 2), leaving the first `unpenalised` columns alone."""

    def __init__(
        self, matrix: sparse.csr_array, unpenalised: int, logistic: bool, mix: float, penalize_intercept: bool = False
    ) -> None:
        rows = matrix.shape[0]
        self.logistic, self.mix, self.penalize_intercept = logistic, mix, penalize_intercept
        # The intercept is the first column, or if penalised the last. The other of the two stays empty.
        first, last = (0, rows) if penalize_intercept else (rows, 0)
        self.columns = _columns_of(matrix, first, last)
        self.penalised = (np.arange(matrix.shape[1] + 2) > unpenalised).astype(np.float64)
        self.block = 1 + min(unpenalised, MAX_BLOCK)
        by_row = _by_row(self.columns, self.block, rows)
        self.block_by_row = Columns(
            by_row.indptr.astype(np.uint64), by_row.indices.astype(np.uint32) + 1, by_row.data.astype(np.float64)
        )
        self.lengths = np.empty(len(self.penalised))
        measure_columns(self.columns, self.lengths)

    def penalised_lengths(self) -> Floats:
        return self.lengths[1:-1][self.penalised[1:-1] > 0]

    def strongest(self, outcome: Floats) -> float:
        """The strength from which the lasso keeps no penalised column."""
        return _Walk(self, outcome).strongest

    def path(self, outcome: Floats, strengths: Floats, tolerance: float = CLOSE) -> Staged[Path]:
        """Fit each of the falling `strengths`, starting from the last. A logistic outcome is 0 or 1."""
        walk = _Walk(self, outcome)
        kept, values, intercepts, converged = [], [], [], []
        for strength in strengths:
            for stage in walk.stages_before(strength):
                walk.advance(stage, ROUGH)
            closer = TOLERANCE_PER_WEIGHT * (1 + np.count_nonzero(walk.fit.weights != 0))
            converged.append(walk.advance(strength, min(tolerance, closer)))
            weights = walk.fit.weights[1:-1]
            kept.append(np.flatnonzero(weights != 0).astype(np.int32))
            values.append(weights[kept[-1]] * walk.unit)
            intercepts.append((walk.fit.weights[0] + walk.fit.weights[-1]) * walk.unit + walk.centre)
            yield
        starts = np.cumsum([0, *map(len, kept)])
        starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts
        shape = (len(self.penalised) - 2, len(strengths))
        matrix = sparse.csc_array((np.concatenate(values), np.concatenate(kept), starts), shape=shape)
        return Path(matrix, np.array(intercepts), np.array(converged) & walk.is_consistent(), walk.entries_swept)


class _Walk:
    """One outcome's progress down the path. It starts from the fit of the unpenalised columns alone."""

    def __init__(self, solver: Solver, outcome: Floats) -> None:
        self._logistic, self._mix = solver.logistic, solver.mix
        # A numeric outcome is brought to mean zero and unit spread, so that rounding is the same at any scale.
        self.centre = 0.0 if solver.logistic or solver.penalize_intercept else float(outcome.mean())
        self.unit = 1.0 if solver.logistic else float(outcome.std()) or 1.0
        outcome = (outcome - self.centre) / self.unit
        self._problem = Problem(solver.columns, solver.lengths, solver.block_by_row, outcome, solver.logistic)
        self.fit, self._quadratic = _allocate(solver.columns, solver.penalised, len(outcome), solver.block)
        if solver.logistic:
            scaled = solver.columns._replace(values=np.empty_like(solver.columns.values))
            self._quadratic = self._quadratic._replace(columns=scaled)
        _, self.entries_swept = solve(self._problem, self.fit, self._quadratic, PROHIBITIVE, 0.0, 0.0, EXACT, False)
        find_slopes(solver.columns, self.fit.errors, self.fit.slopes)
        self.fit.travelled_at_slope[:] = self.fit.travelled[0]
        self.strongest = float((self.fit.slopes * solver.penalised).max()) * self.unit
        self._visited = [self.strongest / self._mix] if self._mix and self.strongest else []

    def stages_before(self, strength: float) -> Iterator[float]:
        if self._visited and self._mix and strength > 0:
            start = self._visited[-1]
            strides = int(np.ceil(np.log(start / strength) / np.log(LONGEST_STRIDE)))
            for stride in range(1, strides):
                yield start * (strength / start) ** (stride / strides)

    def advance(self, strength: float, tolerance: float) -> bool:
        l1, l2 = strength * self._mix / self.unit, strength * (1 - self._mix)
        reach = self._reach(strength)
        is_near = bool(reach and strength * SHORT_STRIDE > self._visited[-1])
        converged, work = solve(self._problem, self.fit, self._quadratic, l1, l2, reach, tolerance, is_near)
        self.entries_swept += work
        if strength > 0 and (not self._visited or strength < self._visited[-1] * (1 - 1e-9)):
            self._visited.append(strength)
        return converged

    def is_consistent(self) -> bool:
        """Whether the fitted values, which are only ever updated, are still those that the weights give."""
        drift = self.fit.linear.copy()
        subtract_fitted(self._problem.columns, self.fit.weights, drift)
        return bool(np.abs(drift).max() <= 1e-6 * (1 + np.abs(self.fit.linear).max()))

    def _reach(self, strength: float) -> float:
        """The next step's length over the last one's. Lasso weights are linear in the penalty, or in its logarithm."""
        if len(self._visited) < 2 or strength <= 0:
            return 0.0
        points = np.array([*self._visited[-2:], strength])
        before, last, following = np.log(points) if self._logistic or not self._mix else points
        return float(np.clip((following - last) / (last - before), 0, 2))


def _columns_of(matrix: sparse.csr_array, ones_before: int, ones_after: int) -> Columns:
    """The matrix by columns, between two more that have a one in so many rows."""
    starts, entries = np.zeros(matrix.shape[1] + 3, np.uint64), ones_before + matrix.nnz + ones_after
    columns = Columns(starts, np.empty(entries, np.uint32), np.empty(entries))
    for ones in (slice(ones_before), slice(entries - ones_after, None)):
        columns.values[ones] = 1
        columns.rows[ones] = np.arange(len(columns.rows[ones]))
    by_row = (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(float, copy=False),
    )
    _transpose(by_row, ones_before, columns)
    starts[-1] = entries
    return columns


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _transpose(by_row: tuple[NDArray[np.int64], NDArray[np.int32], Floats], first: int, columns: Columns) -> None:
    """Fill the columns from the second on, whose entries start at `first`."""
    row_starts, indices, values = by_row
    cursors = columns.starts[2:]
    for entry in range(row_starts[-1]):
        cursors[np.uint32(indices[entry] + 1)] += 1
    columns.starts[1] = cursors[0] = first
    for column in range(1, len(cursors)):
        cursors[column] += cursors[column - 1]
    for row in range(len(row_starts) - 1):
        for entry in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])):
            to = cursors[np.uint32(indices[entry])]
            cursors[np.uint32(indices[entry])] = to + np.uint64(1)
            columns.rows[to], columns.values[to] = row, values[entry]


def _by_row(columns: Columns, block: int, rows: int) -> sparse.csr_array:
    """The block's columns after the first."""
    starts = columns.starts[1 : block + 1].astype(np.int64)
    entries = slice(starts[0], starts[-1])
    parts = (columns.values[entries], columns.rows[entries].astype(np.int64), starts - starts[0])
    return sparse.csc_array(parts, shape=(rows, block - 1)).tocsr()


def _allocate(columns: Columns, penalised: Floats, rows: int, block: int) -> tuple[Fit, Quadratic]:
    width, steps = len(penalised), REMEMBERED_STEPS + 1
    fit = Fit(
        **{name: np.zeros(width) for name in ("weights", "last_weights", "trial_weights", "travelled_at_slope")},
        **{
            name: np.zeros(rows)
            for name in ("linear", "errors", "last_linear", "trial_linear", "trial_errors", "linear_step")
        },
        loss=np.full(1, np.inf),
        slopes=np.zeros(width),
        travelled=np.zeros(1),
        working=np.zeros(width, np.int64),
        is_working=np.zeros(width, np.bool_),
        is_prepared=np.zeros(width, np.bool_),
        scales=np.ones(rows),
    )
    quadratic = Quadratic(
        columns=columns,
        penalised=penalised,
        loadings=np.zeros((width, block)),
        curvature=np.zeros(width),
        residual=np.zeros(rows + block),
        weight_steps=np.zeros((steps, width)),
        residual_steps=np.zeros((steps, rows + block)),
        trial=np.zeros(rows + block),
        factor=np.zeros((steps, steps)),
    )
    return fit, quadratic
