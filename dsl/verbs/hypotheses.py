"""A claim that the study will test."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..diagnostics import did_you_mean, listing, mistake
from ..kinds import AnyVector, Kind, Number, Text
from ..spec import Node, arg, optional, verb
from ..syntax import Call, Dollar, Operation, Syntax, start_of, text_of
from ..values import Member, UnreadFormula, Vector
from .regression import Regress

if TYPE_CHECKING:
    from ..scope import Scope

_MIRRORED = {">": "<", "<": ">", "!=": "!="}
_INSTEAD = {
    ">=": "write `>`: for a test they are the same",
    "<=": "write `<`: for a test they are the same",
    "==": "no test can show equality: write `!=`, or bound it with two hypotheses, one `>` and one `<`",
}


@dataclass(frozen=True)
class Claim:
    """`step$name operator bound`."""

    step: Node
    name: str
    operator: str
    bound: float


class _Comparison(Kind[Claim]):
    expects = "a comparison of a step's result with a number, such as `fit$tone > 0`"

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> Claim:
        node = scope.substitute(node)
        cause = f"`{argument}` must be {self.expects}"
        if not isinstance(node, Operation) or node.operator not in _MIRRORED:
            hint = _INSTEAD.get(node.operator, "") if isinstance(node, Operation) else ""
            raise mistake(node.span, cause, hint or "a hypothesis makes one comparison, with `>`, `<` or `!=`")
        (result, number), operator = node.operands, node.operator
        if isinstance(scope.value(number), Member):
            result, number, operator = number, result, _MIRRORED[operator]
        member = scope.value(result)
        if not isinstance(member, Member):
            raise mistake(start_of(node), cause)
        if isinstance(scope.value(number), Member):
            raise mistake(node.span, cause, "to compare two models use `compare()`, and for two groups an interaction")
        name = _term_name(member.name, member.step, scope) if isinstance(member.step, Regress) else member.name
        return Claim(member.step, name, operator, Number().resolve(number, scope, "the bound"))


def _term_name(name: str, regression: Regress, scope: Scope) -> str:
    """A term may be named as its formula writes it: `I(year > cutoff)TRUE` is `I(year > 2008)TRUE` in this cell."""
    formula = scope.value(regression.origin.written["formula"])
    assert isinstance(formula, UnreadFormula)
    for written in sorted(_computed_variables(formula.syntax), key=lambda node: -len(text_of(node))):
        spelling = " *".join(map(re.escape, re.sub("[ `]", "", text_of(written))))
        name = scope.expression(written).text.join(re.split(f"(?:^|(?<=:)){spelling}", name))
    return name


def _computed_variables(node: Syntax) -> Iterator[Syntax]:
    if isinstance(node, Call | Dollar):
        yield node
    elif isinstance(node, Operation):
        for operand in node.operands:
            yield from _computed_variables(operand)


@verb("hypothesis")
class Hypothesis(Node):
    """A claim about a term of `regress()`, or about a metric of `validate()` or `compare()`.

    A metric is tested on the held-out rows, if there are any. The step reports `p`, adjusted across the study's
    hypotheses, and `supported`, in each cell. Over a grid, the primary cell also has `share_supported`, in which a cell
    that failed counts against the claim, and for a linear regression `joint_p`, a test of the whole specification
    curve. Hypotheses that are added after registration are adjusted apart from the registered ones.

    A draft shows neither a hypothesis nor what it names.
    """

    noun = "a hypothesis"
    reach = "study"

    statement: str = arg(Text(), "The claim in words, for the registration and the report.")
    claim: Claim = arg(
        _Comparison(), "`step$name > value`, or with `<` or `!=`. Put a name such as ``fit$`a:b` `` in backticks."
    )
    group: Vector | None = optional(AnyVector(), 'Which row of a metric is meant: `c(model = "both")`.')
    level: float = arg(Number(above=0, below=1), "It is supported where the adjusted `p` is below this.", "0.05")

    def tested(self) -> Node:
        return self.claim.step

    def check(self) -> None:
        step, name = self.claim.step, self.claim.name
        if not step.family:
            hint = "for a mean, test the intercept of `regress(y ~ 1)`"
            self.fail(
                f"a hypothesis tests `regress()`, `validate()` or `compare()`, not `{step.verb}()`", hint, "claim"
            )
        if self.group is not None and not (self.group.names and all(self.group.names)):
            self.fail("`group` must name each value", 'write `group = c(model = "both")`', at="group")
        if not isinstance(step, Regress):
            return
        if self.group is not None:
            self.fail("a regression's terms have no `group`", "name the term itself: `fit$tone`", at="group")
        if not step.may_have(name):
            terms = [":".join(variable.text for variable in term) for term in step.terms.terms]
            hint = did_you_mean(name, terms, f"its terms are {listing(terms)}" if terms else "")
            if "$" in text_of(step.origin.written["formula"]):
                hint += "; name a term that the grid varies as the formula writes it, with `grid$axis`, in backticks"
            self.fail(f"the regression has no term `{name}`", hint, at="claim")
