"""Verbs that keep some rows of each group."""

from ..column_kinds import Columns, Expression
from ..expression import Column, Expr
from ..kinds import Flag, Number, Whole
from ..spec import arg, optional, verb
from .tables import OfOneTable, refuse_constant

_COUNT = Whole(least=0, hint="for a share of the rows, write `prop = 0.1`")


class Slice(OfOneTable):
    n: int | None = optional(_COUNT, "The number of rows in each group, by default 1.")
    prop: float | None = optional(Number(least=0, most=1), "Their share instead, rounded down.")
    by: tuple[Column, ...] | None = optional(Columns(), "The columns whose values make groups.", name=".by")
    dplyr_by: tuple[Column, ...] | None = optional(Columns(), "The same as `.by`.", name="by")

    def __post_init__(self) -> None:
        # One meaning has one plan.
        if not self.by:
            vars(self).update(by=self.dplyr_by, dplyr_by=None)
        if self.n is None and self.prop is None:
            vars(self).update(n=1)

    def check(self) -> None:
        if self.n is not None and self.prop is not None:
            self.fail("`n` and `prop` cannot both be given", "keep one", at="prop")
        if self.dplyr_by:
            self.fail("`by` and `.by` cannot both be given", "keep one", at="by")


class _Ordered(OfOneTable):
    order_by: Expr = arg(Expression(), "What to rank the rows by. NA comes last.")


class RankedSlice(Slice, _Ordered):
    with_ties: bool = arg(Flag(), "Also keeps the rows that tie with the last.", "TRUE")
    na_rm: bool = arg(Flag(), "Never keeps a row whose value is NA.", "FALSE")

    def check(self) -> None:
        super().check()
        refuse_constant(self.order_by)


@verb("slice_max")
class SliceMax(RankedSlice):
    """The rows with the greatest values, the greatest first."""


@verb("slice_min")
class SliceMin(RankedSlice):
    """The rows with the least values, the least first."""


@verb("slice_head")
class SliceHead(Slice):
    """The first rows."""


@verb("slice_tail")
class SliceTail(Slice):
    """The last rows."""


@verb("slice_sample")
class SliceSample(Slice):
    """Rows drawn at random by the study's seed, without replacement.

    After `holdout()`, a draft and an open run draw the same training rows, and held-out rows come on top of them.
    """
