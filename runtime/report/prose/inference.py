"""The words for regressions, hypotheses and the grid."""

import math
from collections.abc import Iterator

from ....dsl.grid import Axis
from ....dsl.plan import Plan
from ....dsl.selection import is_split
from ....dsl.spec import Node, TableNode
from ....dsl.syntax import text_of
from ....dsl.values import as_character
from ....dsl.verbs.hypotheses import Hypothesis
from ....dsl.verbs.regression import NeweyWest, Regress
from .say import Telling, say
from .words import code, codes, counted, number, percent, quoted, series

_ESTIMATORS = {"gaussian": "least squares", "binomial": "logit", "poisson": "Poisson maximum likelihood"}
_CLAIMS = {">": "is above", "<": "is below", "!=": "differs from"}
_ADJUSTMENTS = {
    "holm": "by Holm’s method",
    "bonferroni": "by Bonferroni’s method",
    "BH": "by Benjamini and Hochberg’s method",
}


@say.register
def _regress(node: Regress, telling: Telling) -> Iterator[str]:
    terms = series((code(":".join(variable.text for variable in term)) for term in node.terms.terms), most=60)
    details = [f"fixed effects for {codes(node.formula.fixed_effects)}"] * bool(node.formula.fixed_effects)
    details += ["no intercept"] * (not node.terms.intercept and not node.formula.fixed_effects)
    details += [f"weights {code(node.weights)}"] * bool(node.weights)
    yield (
        f"regress {code(node.outcome)} on {terms or 'a constant'}{telling.within(node.data)} "
        f"by {_ESTIMATORS[node.distribution]}, with {series([*details, _errors(node)])}"
    )
    if node.proxy:
        pairs = series(f"{code(pair.value)} for {code(pair.name)}" for pair in node.proxy)
        method = "design-based supervised learning" if node.power == 1 else "prediction-powered inference"
        power = "tuned for the least variance" if isinstance(node.power, str) else number(node.power)
        yield (
            f"The estimates are corrected for the errors of the machine’s labels ({pairs}) by {method}, from rows that "
            f"people label with probability {code(node.label_prob)}. The weight on the machine’s labels is {power}."
        )


def _errors(node: Regress) -> str:
    if isinstance(node.vcov, NeweyWest):
        return f"Newey–West standard errors with {counted(node.vcov.lags, 'lag')} of {code(node.vcov.time)}"
    if isinstance(node.vcov, str):
        return "classical standard errors" if node.vcov == "iid" else "heteroskedasticity-robust (HC1) standard errors"
    return f"standard errors clustered by {codes(node.clusters) or 'the holdout’s group, or else by document'}"


def claim(node: Hypothesis, telling: Telling) -> str:
    step = node.claim.step
    quantity = f"the {'coefficient of ' * isinstance(step, Regress)}{code(node.claim.name)}"
    if node.group:
        quantity += " for " + series(
            f"{code(item.name)} {quoted(as_character(item.value))}" for item in node.group.items
        )
    sample = ", on the held-out rows," * (step.family == "agreement" and any(map(is_split, _tables(step))))
    place = telling.name(step, "this analysis")
    return f"{quantity} in {place}{sample} {_CLAIMS[node.claim.operator]} {number(node.claim.bound)}"


def _tables(step: Node) -> list[TableNode]:
    return step.tables() or [table for model in step.inputs for table in model.tables()]


@say.register
def _hypothesis(node: Hypothesis, telling: Telling) -> Iterator[str]:
    sides = "two-sided" if node.claim.operator == "!=" else "one-sided"
    yield f"test the hypothesis {quoted(node.statement)}"
    yield f"It is supported if a {sides} test at the {percent(node.level)} level finds that {claim(node, telling)}."


def adjustment(plan: Plan) -> Iterator[str]:
    if sum(isinstance(step.primary, Hypothesis) for step in plan.steps.values()) > 1:
        method = _ADJUSTMENTS.get(plan.study.adjust)
        yield f"adjust the p-values across the hypotheses {method}" if method else "leave the p-values unadjusted"


def grid(plan: Plan) -> Iterator[str]:
    if not plan.grid.axes:
        return
    axes, cells = list(plan.grid.axes.values()), plan.grid.cells
    size = counted(len(cells), "specification")
    yield f"repeat the analysis over a grid of {size}, which vary {counted(len(axes), 'choice')}"
    for axis in axes:
        steps = [step for step in plan.steps.values() if axis.name in step.own_axes]
        reached = [step.name for step in steps if not isinstance(step.primary, Hypothesis)]
        yield f"The choice {code(axis.name)}" + f", in {codes(reached)}," * bool(reached) + f" is {_options(axis)}."
    if len(cells) == math.prod(len(axis.options) for axis in axes):
        yield from ["Every combination is run."] * (len(axes) > 1)
    elif all(len(cell.choices) <= 1 for cell in cells):
        yield "The choices are varied one at a time."
    else:
        yield "Some combinations are excluded in advance."
    yield "The first option of each choice makes the primary specification, which is the one described here."
    tested = [step.primary for step in plan.steps.values() if isinstance(step.primary, Hypothesis) and step.axes]
    if tested:
        yield "base the verdicts on the primary specification, and report the share of all that support each hypothesis"
    if any(isinstance(node.claim.step, Regress) and node.claim.step.distribution == "gaussian" for node in tested):
        yield (
            "For a linear regression, the whole specification curve is also tested jointly, after Simonsohn, Simmons "
            "and Nelson, by its median t statistic in 1,000 resamples under the null."
        )


def _options(axis: Axis) -> str:
    written = {label: text_of(option) for label, option in axis.options.items()}
    options = (
        code(label) + f" ({code(text)})" * (text.strip('"') not in (label, f"{label}()"))
        for label, text in written.items()
    )
    return series(options, "or", most=30)
