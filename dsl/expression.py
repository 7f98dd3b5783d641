"""Column expressions and formulas, with their names resolved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from .diagnostics import Span
from .syntax import call_text, operation_text, quote_name
from .values import Named, Vector

if TYPE_CHECKING:
    from .spec import Spec

_BINDING = {
    "~": 1, "|": 2, "&": 3, "!": 4, "<": 5, "<=": 5, ">": 5, ">=": 5, "==": 5, "!=": 5,
    "+": 6, "-": 6, "*": 7, "/": 7, "%%": 8, "%/%": 8, "%in%": 8, ":": 9, "^": 11,
}  # fmt: skip
_SIGN_BINDING = 10
_ATOM_BINDING = 12


@dataclass(frozen=True, eq=False, repr=False)
class Expr:
    """`text` is the one way of writing it, and two expressions with the same text are equal."""

    span: Span = field(default_factory=Span, kw_only=True)

    @cached_property
    def text(self) -> str:
        raise NotImplementedError

    @property
    def children(self) -> tuple[Expr, ...]:
        return ()

    def walk(self) -> Iterator[Expr]:
        yield self
        for child in self.children:
            yield from child.walk()

    def columns(self) -> list[str]:
        return list(dict.fromkeys(part.name for part in self.walk() if isinstance(part, Column)))

    def pooling(self) -> Apply | None:
        """The first aggregate or window function in it."""
        return next((part for part in self.walk() if isinstance(part, Apply) and part.pools), None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"<{self.text}>"


@dataclass(frozen=True, eq=False, repr=False)
class Column(Expr):
    """`steps` has the step that gave its name, if one did: see `Literal`."""

    name: str
    steps: tuple[Column, ...] = ()

    @cached_property
    def text(self) -> str:
        return quote_name(self.name)


@dataclass(frozen=True, eq=False, repr=False)
class Literal(Expr):
    """A constant vector. No column may have the name of one of its `steps` or of its `quoted`.

    `steps` are the names that were read as steps to make it. `quoted` are strings that stood where a column would.
    """

    vector: Vector
    steps: tuple[Column, ...] = ()
    quoted: tuple[Column, ...] = ()

    @cached_property
    def text(self) -> str:
        return self.vector.text


@dataclass(frozen=True, eq=False, repr=False)
class Apply(Expr):
    """A column function or an operator.

    `arguments` has the function's declared arguments in order, defaults filled in, and without those that are NULL.
    `dots` has its `...`, or an operator's operands. `shown` is what its text lists.
    """

    function: str
    arguments: dict[str, Expr] = field(default_factory=dict)
    dots: tuple[Named[Expr], ...] = ()
    shown: tuple[Named[Expr], ...] = ()
    # True for an aggregate or a window function.
    pools: bool = False

    @property
    def operands(self) -> tuple[Expr, ...]:
        return tuple(dot.value for dot in self.dots)

    @property
    def children(self) -> tuple[Expr, ...]:
        return (*self.arguments.values(), *self.operands)

    @cached_property
    def text(self) -> str:
        if self.function not in _BINDING:
            return call_text(self.function, [(given.name, given.value.text) for given in self.shown])
        own = _binding(self)
        # Brackets may be dropped only on the side to which the operator groups.
        groups_to = 0 if len(self.dots) == 1 else 1 if self.function == "^" else None if own == _BINDING["=="] else 0
        return operation_text(
            self.function,
            [
                operand.text if _binding(operand) >= own + (side != groups_to) else f"({operand.text})"
                for side, operand in enumerate(self.operands)
            ],
        )


def operation(operator: str, *operands: Expr, span: Span | None = None) -> Apply:
    return Apply(operator, dots=tuple(Named("", operand) for operand in operands), span=span or operands[0].span)


def _binding(expr: Expr) -> int:
    if isinstance(expr, Apply) and expr.function in _BINDING:
        return _SIGN_BINDING if len(expr.dots) == 1 and expr.function in "+-" else _BINDING[expr.function]
    return _SIGN_BINDING if expr.text.startswith("-") else _ATOM_BINDING


@dataclass(frozen=True)
class Formula:
    """`outcome ~ terms | fixed_effects`, each side split at its outermost `+`.

    Within a term, `*`, `:`, `-` and `^` are left for the verb to read as a formula's operators.
    """

    outcome: Expr | None
    terms: tuple[Expr | Spec, ...]
    fixed_effects: tuple[Expr, ...] = ()
