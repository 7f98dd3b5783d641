"""The function of `hypothesis()`, which is given every hypothesis of the study in every cell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

from ...dsl.diagnostics import did_you_mean, listing
from ...dsl.grid import PRIMARY, Cell
from ...dsl.plan import Step
from ...dsl.verbs.hypotheses import Hypothesis
from ...dsl.verbs.regression import Regress
from ..engine.functions import runs
from ..engine.run import Run
from ..errors import DataError, RunError
from ..outcome import Exhibit, Figure, Note, Outcome, label
from ..use.adjustment import adjust
from ..use.coefficients import Regression
from ..use.joint import CurveCell, joint_p
from ..validate.estimates import Estimates

_CURVE_COLUMNS = ("cell", "estimate", "low", "high", "p", "supported", "failed")
_HOLDOUT_METRICS = ("overlap", "accuracy_unseen", "r2_unseen")


@dataclass(frozen=True)
class _Test:
    """One hypothesis in one cell, before adjustment. Its figures are NaN if it failed."""

    p: float = math.nan
    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    n: int | None = None
    failure: str = ""


@dataclass(frozen=True)
class _Verdict:
    test: _Test
    p: float
    supported: bool


@runs(Hypothesis)
def hypotheses(steps: Sequence[Step], run: Run) -> dict[tuple[str, Cell], Outcome]:
    """The engine gives it the registered hypotheses apart from those that were added since."""
    tests = {step.name: _tests(step, run) for step in steps}
    return {} if run.sealed else _outcomes(steps, tests, run)


def _nodes(step: Step) -> dict[Cell, Hypothesis]:
    return cast(dict[Cell, Hypothesis], step.nodes)


def _tests(step: Step, run: Run) -> dict[Cell, _Test]:
    """Only in the primary cell does a failure stop the run."""
    tests: dict[Cell, _Test] = {}
    known: dict[object, _Test] = {}
    for cell, node in _nodes(step).items():
        if (node.claim, node.group) not in known:
            try:
                with run.blaming(node):
                    known[node.claim, node.group] = _test(node, run)
            except DataError as error:
                if cell == PRIMARY or isinstance(error, RunError):
                    raise
                known[node.claim, node.group] = _Test(failure=error.cause)
        tests[cell] = known[node.claim, node.group]
    return tests


def _test(node: Hypothesis, run: Run) -> _Test:
    claim = node.claim
    found: Regression | Estimates | None = run.value(claim.step)
    if found is None:
        return _Test()
    if run.sealed and isinstance(found, Estimates) and found.tested_sample == "holdout":
        _require_row(found, claim.name, _group(node))
        return _Test()
    if isinstance(found, Regression):
        estimate = found.estimate(found.coefficients[found.position(claim.name)])
    else:
        estimate = found.find(claim.name, _group(node))
    return _Test(estimate.p_value(claim.operator, claim.bound), estimate.value, *estimate.interval(), estimate.n)


def _group(node: Hypothesis) -> dict[str, str]:
    return {item.name: label(item.value) for item in node.group.items} if node.group else {}


def _require_row(training: Estimates, name: str, group: dict[str, str]) -> None:
    """A draft has no held-out rows, but a claim that names no row of the results must not be registered."""
    metrics = [*dict.fromkeys(row.metric for row in training.rows), *_HOLDOUT_METRICS]
    if training.rows and name not in metrics:
        raise DataError(
            f"there is no metric `{name}`", did_you_mean(name, metrics, f"there are {listing(metrics, 20)}")
        )
    # A class, or a value of `by`, may occur among the held-out rows alone. A column or a model can't.
    groups = [dict(row.group) for row in training.rows if row.metric == name]
    if groups and (name.endswith("_gain") or all(own.keys() != group.keys() for own in groups)):
        training.find(name, group, "training")


def _outcomes(family: Sequence[Step], tests: dict[str, dict[Cell, _Test]], run: Run) -> dict[tuple[str, Cell], Outcome]:
    """The results of hypotheses that are adjusted together."""
    method = run.plan.study.adjust
    verdicts: dict[str, dict[Cell, _Verdict]] = {step.name: {} for step in family}
    for cell in family[0].nodes:
        in_cell = [tests[step.name][cell] for step in family]
        for step, test, p in zip(family, in_cell, adjust([test.p for test in in_cell], method), strict=True):
            verdicts[step.name][cell] = _Verdict(test, p, p < _nodes(step)[cell].level)
    outcomes = {
        (name, cell): _outcome(verdict, cell) for name, cells in verdicts.items() for cell, verdict in cells.items()
    }

    # An axis that only exploratory hypotheses use must not move a registered one's summary of the grid.
    curve = run.plan.grid.cells_on(
        {axis for step in family for node in step.nodes.values() for axis in node.origin.axes}
    )
    unadjusted = {
        step.name: _joint(step, tests[step.name], run) for step in family if len(curve) > 1 and _is_linear(step)
    }
    joint = dict(zip(unadjusted, adjust(list(unadjusted.values()), method), strict=True))
    for step in family:
        own = {cell: verdicts[step.name][cell] for cell in curve}
        outcomes[step.name, PRIMARY] = _with_curve(outcomes[step.name, PRIMARY], own, joint.get(step.name))
    return outcomes


def _outcome(verdict: _Verdict, cell: Cell) -> Outcome:
    test = verdict.test
    figures = [Figure("p", verdict.p, n=test.n), Figure("supported", int(verdict.supported), n=test.n)]
    if not test.failure:
        return Outcome(figures=figures)
    return Outcome(None, [*figures, Figure("failed", 1)], [Note(f"It failed in {cell.label}: {test.failure}.")])


def _with_curve(primary: Outcome, verdicts: dict[Cell, _Verdict], joint: float | None) -> Outcome:
    figures, notes, rows = list(primary.figures), [], []
    for cell, verdict in verdicts.items():
        test = verdict.test
        numbers = (None if math.isnan(number) else number for number in (test.estimate, test.low, test.high, verdict.p))
        rows.append((cell.label, *numbers, verdict.supported, bool(test.failure)))
    if len(verdicts) > 1:
        share = sum(verdict.supported for verdict in verdicts.values()) / len(verdicts)
        figures.append(Figure("share_supported", share, n=len(verdicts)))
    if joint is not None:
        figures.append(Figure("joint_p", joint))
    if failed := sum(bool(verdict.test.failure) for verdict in verdicts.values()):
        in_joint = "" if joint is None else ", and have a t statistic of zero in the joint test"
        notes.append(
            Note(f"{failed:,} of {len(verdicts):,} cells failed. They count as not supported{in_joint}.", True)
        )
    return Outcome(None, figures, notes, [Exhibit("specification_curve", _CURVE_COLUMNS, tuple(rows))])


def _is_linear(step: Step) -> bool:
    claims = [node.claim for node in _nodes(step).values()]
    is_linear = all(isinstance(claim.step, Regress) and claim.step.distribution == "gaussian" for claim in claims)
    return is_linear and len({claim.operator for claim in claims}) == 1


def _joint(step: Step, tests: dict[Cell, _Test], run: Run) -> float:
    """Over the cells of the hypothesis's own axes: other hypotheses' axes would only repeat them."""
    nodes = _nodes(step)
    cells = run.plan.grid.cells_on({axis for node in nodes.values() for axis in node.origin.axes})

    def load(cell: Cell) -> CurveCell | None:
        claim = nodes[cell].claim
        return None if tests[cell].failure else CurveCell(run.value(claim.step), claim.name, claim.bound)

    seed = int(run.random("joint test").integers(2**63))
    return joint_p([partial(load, cell) for cell in cells], nodes[PRIMARY].claim.operator, seed, map_cells=run.map)
