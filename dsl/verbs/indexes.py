"""An index over time."""

from __future__ import annotations

import datetime
from dataclasses import replace
from typing import TYPE_CHECKING

from ..column_kinds import Expression, OneColumn
from ..expression import Column, Expr
from ..kinds import Choice, Instance, Mismatch, Texts, ValueKind
from ..shape import Shape, Shapes
from ..spec import TableNode, arg, optional, verb
from ..syntax import Call, Syntax
from ..values import Value

if TYPE_CHECKING:
    from ..scope import Scope


class DateRange(ValueKind[tuple[str, ...]]):
    expects = 'a first and a last date, such as `c("1985-01-01", "2009-12-31")`'

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> tuple[str, ...]:
        return super().resolve(_without_as_date(scope.substitute(node)), scope, argument)

    def convert(self, value: Value) -> tuple[str, ...]:
        try:
            first, last = map(datetime.date.fromisoformat, Texts().convert(value))
        except ValueError:
            raise Mismatch("write two dates, each as year-month-day") from None
        if first > last:
            raise Mismatch("put the earlier date first")
        return first.isoformat(), last.isoformat()


def _without_as_date(node: Syntax) -> Syntax:
    """In R one would write `as.Date(c(from, to))`, or `as.Date()` around each."""
    if isinstance(node, Call) and node.function == "as.Date" and len(node.arguments) == 1:
        return node.arguments[0].value
    if isinstance(node, Call) and node.function == "c":
        return replace(node, arguments=tuple(replace(own, value=_without_as_date(own.value)) for own in node.arguments))
    return node


@verb("index")
class Index(TableNode):
    """A table of `period` and `index`, built as the Economic Policy Uncertainty index is.

    Each source's mean per period is divided by its standard deviation over `base`, and is not demeaned. The sources
    present in a period are averaged, and the result is scaled to a mean of 100 over `base`.

    With three sources or more it reports `breaks`: how many have a shift in level that the others don't share, at 1%
    after Holm's adjustment. Each is reported as `break_p`, with its source and the first period of the new level.
    """

    keeps_rows = False

    data: TableNode = arg(Instance(TableNode), "A table with a row for each document, or for each source and period.")
    value: Expr = arg(Expression(), "A number, or a condition such as whether an article matches.")
    date: Expr = arg(Expression(), "Each row's date.")
    source: Column | None = optional(OneColumn(), "The column that names the outlet. Without it, all rows are one.")
    every: str = arg(
        Choice("day", "week", "month", "quarter", "year"), "The period. A week starts on Sunday.", '"month"'
    )
    base: tuple[str, ...] | None = optional(
        DateRange(), "Dates in the first and the last period of the base. By default the base is every period."
    )

    def check(self) -> None:
        for name, given in (("value", self.value), ("date", self.date)):
            if not given.columns():
                self.fail(f"`{name}` must use a column", "write a column's name without quotes", at=name)

    def shape(self, shapes: Shapes) -> Shape:
        return Shape(("period", "index"))
