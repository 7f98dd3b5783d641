"""The kinds of argument in which a name may be a column, and which are therefore read and not evaluated."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .diagnostics import listing, mistake
from .expression import Column, Expr, Formula
from .kinds import Kind, describe
from .spec import Spec
from .syntax import Call, Name, Scalar, Syntax, is_operation, start_of
from .values import Named, UnreadFormula, Vector

if TYPE_CHECKING:
    from .scope import Scope


class Expression(Kind[Expr]):
    expects = "an expression in the table's columns"

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> Expr:
        return scope.expression(node)


class ExpressionOrNull(Kind[Expr | None]):
    expects = f"{Expression.expects}, or NULL"

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> Expr | None:
        return None if scope.is_null(node) else scope.expression(node)


class ColumnNames(Kind[tuple[Named[Column], ...]]):
    """`a`, `"a"`, `c(a, b)` or `c(new = old)`. A step that is a vector of strings gives its strings."""

    expects = "a column's name, or several in `c()`"

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> tuple[Named[Column], ...]:
        node = scope.substitute(node)
        if isinstance(node, Call) and node.function == "c":
            return tuple(
                Named(given.name or inner.name, inner.value)
                for given in node.arguments
                for inner in self.resolve(given.value, scope, argument)
            )
        if isinstance(node, Name) and not scope.is_vector(node):
            return (Named("", Column(node.name, span=node.span)),)
        is_constant = isinstance(node, Name | Scalar) or (isinstance(node, Call) and scope.is_constant(node.function))
        value = scope.value(node) if is_constant else None
        if not isinstance(value, Vector) or not value.holds(str):
            hint = "make the column with `mutate()` first, and name it here"
            raise mistake(start_of(node), f"`{argument}` must be {self.expects}", hint)
        steps = (Column(node.name, span=node.span),) if isinstance(node, Name) else ()
        return tuple(Named(item.name, Column(str(item.value), steps=steps, span=node.span)) for item in value.items)


class Columns(Kind[tuple[Column, ...]]):
    expects = ColumnNames.expects

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> tuple[Column, ...]:
        columns = [named.value for named in ColumnNames().resolve(node, scope, argument)]
        if len(set(columns)) < len(columns):
            raise mistake(node.span, f"`{argument}` names a column twice", f"it has {listing(c.name for c in columns)}")
        return tuple(columns)


class OneColumn(Kind[Column]):
    expects = "a column's name"

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> Column:
        columns = Columns().resolve(node, scope, argument)
        if len(columns) != 1:
            raise mistake(node.span, f"`{argument}` must be one column's name")
        return columns[0]


class Keys(Kind[tuple[Named[Column], ...]]):
    """A join's `by`. A name is the column of `x`, and a value that of `y`."""

    expects = 'the columns to match: `"year"`, or `c(doc_id = "fileid")` where the names differ'

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> tuple[Named[Column], ...]:
        node = scope.substitute(node)
        if isinstance(node, Call) and node.function == "join_by":
            keys = [self._pair(given.value, scope, argument) for given in node.arguments]
        else:
            keys = list(ColumnNames().resolve(node, scope, argument))
        if not keys:
            raise mistake(node.span, f"`{argument}` must be {self.expects}")
        return tuple(Named(key.name or key.value.name, key.value) for key in keys)

    def _pair(self, node: Syntax, scope: Scope, argument: str) -> Named[Column]:
        if is_operation(node, "<", "<=", ">", ">="):
            raise mistake(node.span, "a join matches equal values", "for the nearest date, use `asof_join()`")
        sides = node.children if is_operation(node, "==") else (node, node)
        left, right = (OneColumn().resolve(side, scope, argument) for side in sides)
        return Named(left.name, right)


class FormulaOf(Kind[Formula]):
    """A formula. A term may be a setting of the type `embeds`, such as features, written in place or as a step."""

    def __init__(self, embeds: type[Spec] | None = None, two_sided: bool = True) -> None:
        self.embeds = embeds
        self.two_sided = two_sided
        self.expects = "a formula such as " + ("`y ~ x`" if two_sided else "`~firm`")

    def resolve(self, node: Syntax, scope: Scope, argument: str) -> Formula:
        value = scope.value(node)
        if not isinstance(value, UnreadFormula) or len(value.syntax.children) != 1 + self.two_sided:
            hint = "after `|>`, pass the table as `data = _`" if isinstance(value, Spec) else ""
            raise mistake(node.span, f"`{argument}` must be {self.expects}, not {describe(value)}", hint)
        return scope.formula(value.syntax, self.embeds)
