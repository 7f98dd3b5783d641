"""Verbs that check a measure against people and against other measures."""

from ..column_kinds import Columns, Expression, OneColumn
from ..diagnostics import Span
from ..expression import Column, Expr
from ..kinds import Choice, Either, Instance, Whole
from ..shape import ColumnError, Shape, Shapes
from ..spec import Node, TableNode, arg, dots, optional, verb
from ..values import Named
from .models import Model

_DRAWS = Whole(least=100, most=100_000)
_DRAWS_DOC = "How many times to resample for the intervals."
_CLUSTER_DOC = (
    "The column whose rows are resampled together. By default, the `group` of `holdout()`, or after `sentences()` "
    "the document."
)


@verb("validate")
class Validate(Node):
    """How well a model, or any column of estimates, agrees with the truth. Every metric has a 95% interval.

    The samples are `holdout` and `training` (out-of-fold for a model), or `all` with no `holdout()`. Rows that lack
    either value are left out.

    Classes against classes report `accuracy`, `baseline`, `balanced_accuracy`, `f1`, `kappa`, a model's `auc`, and for
    each class `precision`, `recall`, `true_share` and `predicted_share`. Numbers against classes report `auc` (for two
    classes), `zero_share` and each class's `mean`. Numbers against numbers report `r2`, `correlation`, `rmse`, `mae`,
    `bias`, `agreement` and `coverage`. A model's holdout also has `overlap`, the share of texts that it was trained
    on, and `accuracy_unseen` or `r2_unseen` on the others.
    """

    family = "agreement"

    x: Model | TableNode = arg(Either(Instance(Model), Instance(TableNode)), "A model, or a table.")
    estimate: Expr | None = optional(Expression(), "For a table: the measure, as numbers or classes.")
    truth: Expr | None = optional(
        Expression(), "For a table: what it should be. Write `factor(label)` where numbers stand for classes."
    )
    by: tuple[Column, ...] | None = optional(
        Columns(),
        "Columns whose groups are also reported apart. `error_gap_p` then tests that the errors are alike in all, and "
        "`detectable_gap` is the gap that the test had 80% power to see.",
    )
    bootstrap: int = arg(_DRAWS, _DRAWS_DOC, "1000")
    cluster: Column | None = optional(OneColumn(), _CLUSTER_DOC)

    @property
    def data(self) -> TableNode:
        return self.x.data if isinstance(self.x, Model) else self.x

    def check(self) -> None:
        for name, given in (("estimate", self.estimate), ("truth", self.truth)):
            if isinstance(self.x, Model):
                if given is not None:
                    self.fail(f"a model brings its own `{name}`", "for groups, write `by = column`", at=name)
            elif given is None:
                self.fail(f"validating a table needs `{name}`", "write `validate(table, estimate, truth)`")
            elif not given.columns():
                self.fail(f"`{name}` must use a column", "write a column's name without quotes", at=name)

    def check_columns(self, shapes: Shapes) -> None:
        shapes.of(self.data).require(*self.find(Expr))


@verb("compare")
class Compare(Node):
    """How much better each model does than the first: `accuracy_gain` or `r2_gain`, in the group `model=NAME`.

    The bootstrap is paired, on the rows that all the models predict. They may read different tables made from one
    corpus, but must have the same outcome and the same holdout.
    """

    family = "agreement"

    models: tuple[Named[Model], ...] = dots(Instance(Model), "Two or more models, as `name = model`.", "required")
    bootstrap: int = arg(_DRAWS, _DRAWS_DOC, "1000")
    cluster: Column | None = optional(OneColumn(), f"{_CLUSTER_DOC} It is read from the first model's table.")

    def check(self) -> None:
        if len({model.name for model in self.models}) < max(2, len(self.models)):
            self.fail("`compare()` needs two or more models, each with its own name", "write `compare(a = m1, b = m2)`")

    def check_columns(self, shapes: Shapes) -> None:
        shapes.of(self.models[0].value.data).require(*self.find(Expr))


@verb("reliability")
class Reliability(Node):
    """How well coders agree: Krippendorff's `alpha`, and `agreement`, the share of a row's pairs of coders who agree.

    A coder may skip rows. A row counts if at least two coded it.
    """

    table: TableNode = arg(Instance(TableNode), "A table with a row for each item.")
    coders: tuple[Column, ...] = arg(Columns(), "A column for each coder: `c(ann, bo)`.")
    level: str = arg(
        Choice("nominal", "ordinal", "interval"), "Whether the codes are names, ranks or amounts.", '"nominal"'
    )
    bootstrap: int = arg(_DRAWS, _DRAWS_DOC, "1000")
    cluster: Column | None = optional(OneColumn(), _CLUSTER_DOC)

    def check(self) -> None:
        if len(self.coders) < 2:
            self.fail("`coders` must name two or more columns", "write `coders = c(a, b)`", at="coders")


@verb("coding_sample")
class CodingSample(TableNode):
    """Draws exactly `n` rows to code by hand, in proportion to the strata and with at least one from each.

    It keeps every row, and adds `sampled` and `label_prob`, the row's probability of being drawn, which `regress()`
    needs to correct for a machine's errors.

    After `holdout()` it draws `n` training rows, the same in a draft as once the study is registered. Held-out rows
    are drawn besides, at the same rate in each stratum. From a table of held-out rows alone it draws `n`.
    """

    table: TableNode = arg(Instance(TableNode), "The rows to draw from.")
    n: int = arg(Whole(least=1), "How many to draw.")
    strata: tuple[Column, ...] | None = optional(Columns(), "Columns whose groups are each drawn from.")

    def shape(self, shapes: Shapes) -> Shape:
        shape = shapes.of(self.table)
        for name in ("sampled", "label_prob"):
            if name in shape.columns:
                raise ColumnError(f"the table already has a column `{name}`", "rename it first")
        return shape.adding("sampled", "label_prob")

    def pools_rows(self) -> Span:
        # `label_prob` would tell a draft how many rows are held out.
        return self.span_of()
