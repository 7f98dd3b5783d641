"""The regression in which a text measure is used."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from ..column_kinds import ColumnNames, Expression, FormulaOf, OneColumn
from ..diagnostics import listing, mistake
from ..expression import Column, Expr, Formula, Literal
from ..kinds import Choice, Either, Instance, Kind, Number, Whole
from ..provenance import is_predicted
from ..spec import Node, Spec, TableNode, arg, optional, verb
from ..syntax import Name, Syntax, is_operation
from ..terms import Terms, crossed, expand
from ..values import Named, UnreadFormula

if TYPE_CHECKING:
    from ..scope import Scope

MOST_WAYS = 4


@verb("newey_west")
class NeweyWest(Spec):
    """Standard errors for a time series, which allow errors up to `lags` periods apart to move together.

    Periods are the distinct values of `time` in order, whatever the gaps between them. Rows that share a time are
    summed, which gives Driscoll and Kraay's errors for a panel.
    """

    noun = "`newey_west(lags, time)`"

    lags: int = arg(Whole(least=0, most=10_000), "How many periods apart errors may still be correlated.")
    time: Column = arg(OneColumn(), "The column of dates or numbers that orders the rows.")


class _Errors(Kind[str | NeweyWest | Formula]):
    expects = '"iid", "hetero", clusters such as `~firm + quarter`, or `newey_west(lags, time)`'

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> str | NeweyWest | Formula:
        node = scope.substitute(node)
        if isinstance(node, Name) and scope.peek(node) is False:
            raise mistake(node.span, f"`{argument}` must be {self.expects}", f"to cluster, write `~{node.name}`")
        if isinstance(scope.value(node), UnreadFormula):
            return FormulaOf(two_sided=False).resolve(node, scope, argument)
        named = Either(Choice("iid", "hetero"), Instance(NeweyWest))
        named.expects = self.expects
        return named.resolve(node, scope, argument)


class _Weights(Expression):
    def resolve(self, node: Syntax, scope: Scope, argument: str) -> Expr:
        node = scope.substitute(node)
        # fixest writes them `~size`.
        is_formula = is_operation(node, "~") and len(node.children) == 1
        return super().resolve(node.children[0] if is_formula else node, scope, argument)


@verb("regress")
class Regress(Node):
    """A regression, with the results of R's fixest, which can be corrected for a machine's labelling errors.

    It reports `estimate` with its interval, `se` and `p` for each term, named as R names them (`recentTRUE`, `a:b`),
    and `r2`, which is McFadden's outside the gaussian family. Rows with a missing value and terms that are collinear
    are dropped, and the summary says which.

    With `proxy = c(hawkish = guess)`, the column `hawkish` holds people's labels for a random sample of the rows and
    NA elsewhere, and `guess` holds the machine's for all. The estimates are then corrected for the machine's errors,
    on either side of the formula, and `naive_estimate`, `labelled_estimate` and `power` are reported beside them.

    Once a hypothesis names any regression, a draft runs every regression on a shuffled outcome and shows none.
    """

    noun = "a regression"
    family = "regression"

    formula: Formula = arg(
        FormulaOf(), "`y ~ x + z | firm + year`, with fixed effects after `|`. It takes `*`, `:`, `- 1` and functions."
    )
    data: TableNode = arg(Instance(TableNode), "The table.")
    vcov: str | NeweyWest | Formula | None = optional(
        _Errors(),
        'The standard errors. By default they are "hetero" (HC1), but clustered by the `group` of `holdout()`, or '
        "after `sentences()` by document.",
    )
    distribution: str = arg(
        Choice("gaussian", "binomial", "poisson"),
        "Least squares, a logit or a Poisson regression.",
        '"gaussian"',
        "family",
    )
    weights: Expr | None = optional(_Weights(), "Each row's weight. A row with a weight of zero is dropped.")
    proxy: tuple[Named[Column], ...] | None = optional(
        ColumnNames(), "`c(human = machine)`: a column of the formula that people labelled in part, and its stand-in."
    )
    label_prob: Expr | None = optional(
        Expression(), "With `proxy`, each row's chance of being labelled by people, in (0, 1]: a number or a column."
    )
    power: float | str = arg(
        Either(Number(least=0, most=1), Choice("tuned")),
        'With `proxy`, how much the machine\'s labels count. 1 is design-based supervised learning; "tuned" gives each '
        "coefficient the least variance, and is 0 where people and machine disagree on fewer than ten rows.",
        '"tuned"',
    )

    def __post_init__(self) -> None:
        # Where rows can't come in clusters, to leave `vcov` out and to write "hetero" must be one plan.
        if self.vcov is None and not _may_be_clustered(self.data):
            object.__setattr__(self, "vcov", "hetero")

    @property
    def outcome(self) -> Expr:
        assert self.formula.outcome is not None
        return self.formula.outcome

    @cached_property
    def terms(self) -> Terms:
        return expand(_expressions(self.formula))

    @property
    def variables(self) -> list[Expr]:
        return [self.outcome, *self.terms.variables]

    @property
    def clusters(self) -> list[Expr]:
        return list(dict.fromkeys(_expressions(self.vcov))) if isinstance(self.vcov, Formula) else []

    def may_have(self, term: str) -> bool:
        """Whether the formula could give a coefficient this name. Only the data can tell the classes in it."""
        if term == "(Intercept)":
            return self.terms.intercept and not self.formula.fixed_effects
        written = ":" + term.replace("`", "")
        return any(all(":" + part.text.replace("`", "") in written for part in own) for own in self.terms.terms)

    def warnings(self) -> list[str]:
        corrected = {pair.name for pair in self.proxy or ()}
        used = dict.fromkeys(name for variable in self.variables for name in variable.columns())
        predicted = [name for name in used if name not in corrected and is_predicted(self.data, name)]
        if not predicted:
            return []
        return [
            f"This regression uses a model's predictions ({listing(predicted)}) with no correction: its standard "
            "errors ignore the model's errors, and its coefficients may be biased by them. To correct them, have "
            "people label a random sample of these rows (`coding_sample()`), and add "
            f"`proxy = c(human = {predicted[0]})` and `label_prob`. Labels on sentences can't correct a regression on "
            "their averages."
        ]

    def check(self) -> None:
        effects = self.formula.fixed_effects
        for groups in (*effects, *self.clusters):
            crossed(groups)
        if not self.outcome.columns():
            self.fail("the outcome must be a column", "write its name without quotes", at="formula")
        if self.outcome in self.terms.variables:
            self.fail(f"`{self.outcome.text}` is on both sides of the formula", at="formula")
        if not self.terms.terms and (effects or not self.terms.intercept):
            self.fail("the formula has no term to estimate", "write `y ~ x`", at="formula")
        if isinstance(self.vcov, Formula) and (self.vcov.fixed_effects or not 1 <= len(self.clusters) <= MOST_WAYS):
            self.fail(
                f"`vcov` must name from 1 to {MOST_WAYS} columns to cluster by", "write `~firm + year`", at="vcov"
            )
        if self.proxy:
            self._check_proxy(self.proxy)
        elif self.label_prob is not None or self.power != "tuned":
            stray = "power" if self.label_prob is None else "label_prob"
            # A grid may switch the correction off with an option that is NULL.
            if "proxy" not in self.origin.written:
                self.fail(f"`{stray}` does nothing without `proxy`", "add `proxy = c(human = machine)`", at=stray)

    def _check_proxy(self, proxy: tuple[Named[Column], ...]) -> None:
        form = "write `proxy = c(human = machine)`: people's column, which the formula names, and then the machine's"
        in_formula = {name for variable in self.variables for name in variable.columns()}
        elsewhere = [*self.formula.fixed_effects, *self.clusters, self.weights, self.label_prob]
        for human, machine in ((pair.name, pair.value.name) for pair in proxy):
            if not human or human == machine or [pair.name for pair in proxy].count(human) > 1:
                self.fail("`proxy` must pair each labelled column with one other", form, at="proxy")
            if any(human in expr.columns() for expr in elsewhere if expr is not None):
                cause = f"`{human}` has a proxy, so it can only be the outcome or a regressor"
                self.fail(cause, f"for a fixed effect, add the term `factor({human})`", at="proxy")
            if human not in in_formula:
                self.fail(f"`{human}` has a proxy, but is not in the formula", form, at="proxy")
            for variable in self.variables:
                if human in variable.columns() and (pooling := variable.pooling()):
                    cause = f"`{pooling.function}()` reads other rows' `{human}`, and most rows have none"
                    raise mistake(pooling.span, cause, "use the label of each row alone")
        if self.label_prob is None:
            hint = "give each row's chance of being labelled: a number, or the column that `coding_sample()` adds"
            self.fail("a correction with `proxy` needs `label_prob`", hint, at="proxy")
        if isinstance(self.label_prob, Literal):
            values = self.label_prob.vector.values
            if len(values) != 1 or not isinstance(values[0], float) or not 0 < values[0] <= 1:
                cause = f"`label_prob` must be one number in (0, 1], or a column, not {self.label_prob.text[:40]}"
                self.fail(cause, "for a quarter of the rows, write 0.25", at="label_prob")


def _expressions(formula: Formula) -> list[Expr]:
    return [term for term in formula.terms if isinstance(term, Expr)]


def _may_be_clustered(table: TableNode) -> bool:
    """Whether its rows may be parts of documents, or carry the group of a `holdout()`."""
    pending, seen = [table], set()
    while pending:
        node = pending.pop()
        if node.verb in ("sentences", "paragraphs") or (node.verb == "holdout" and node.arguments().get("group")):
            return True
        if node not in seen and node.verb not in ("summarise", "count"):
            seen.add(node)
            pending.extend(node.tables())
    return False
