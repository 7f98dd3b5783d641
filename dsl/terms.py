"""A regression's formula, multiplied out into terms as R's `terms()` does it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product

from . import limits
from .diagnostics import mistake
from .expression import Apply, Expr, Literal
from .values import Named

FORMULA_OPERATORS = ("+", "-", "*", ":", "^")

Product = frozenset[Expr]


@dataclass(frozen=True)
class Terms:
    """Each term lists the variables that it multiplies. Main effects come first, then pairs, and so on."""

    terms: tuple[tuple[Expr, ...], ...]
    intercept: bool

    @property
    def variables(self) -> list[Expr]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))


def expand(summands: Iterable[Expr]) -> Terms:
    expansion = _Expansion()
    products: dict[Product, None] = {}
    for summand in summands:
        products |= dict.fromkeys(expansion.of(summand))
        _check_count(len(products), summand)
    terms = (tuple(variable for variable in expansion.seen if variable in term) for term in sorted(products, key=len))
    return Terms(tuple(terms), expansion.intercept)


def crossed(effect: Expr) -> list[Expr]:
    """The parts of a fixed effect or a cluster: `firm^year` is a group for each pair."""
    if isinstance(effect, Apply) and effect.function in ("^", ":"):
        return [part for operand in effect.operands for part in crossed(operand)]
    if not effect.columns() or (isinstance(effect, Apply) and effect.function in ("+", "-", "*")):
        hint = "write `firm + year` for both, or `firm^year` for their pairs"
        raise mistake(effect.span, f"`{effect.text}` does not name groups", hint)
    return [effect]


@dataclass
class _Expansion:
    intercept: bool = True
    # A term names its variables in the order in which the formula first mentions them.
    seen: dict[Expr, None] = field(default_factory=dict)

    def of(self, expr: Expr, adding: bool = True) -> list[Product]:
        if isinstance(expr, Literal):
            return self._constant(expr, adding)
        if not isinstance(expr, Apply) or expr.function not in FORMULA_OPERATORS:
            return self._variable(expr)
        *first, last = expr.operands
        if expr.function == "^":
            return self._power(expr)
        left = self.of(first[0], adding) if first else []
        right = self.of(last, adding != (expr.function == "-"))
        if expr.function == "-":
            if not first and right:
                raise mistake(expr.span, f"`{expr.text}` removes a term from nothing", f"write `I({expr.text})`")
            return [term for term in left if term not in right]
        if expr.function == "+":
            return _distinct([*left, *right])
        if not (left and right):
            raise mistake(expr.span, f"`{expr.function}` in a formula crosses terms", f"write `I({expr.text})`")
        return _distinct([*(left + right if expr.function == "*" else []), *_pairs(left, right, expr)])

    def _variable(self, expr: Expr) -> list[Product]:
        if expr.text == ".":
            raise mistake(expr.span, "a formula does not take `.`", "name each column")
        if isinstance(expr, Apply) and expr.function == "|":
            hint = "there are no random effects: for fixed ones write `y ~ x | firm`, and for either of two `I(a | b)`"
            raise mistake(expr.span, f"`({expr.text})` is not a term", hint)
        self.seen[expr] = None
        return [frozenset([expr])]

    def _constant(self, constant: Literal, adding: bool) -> list[Product]:
        if constant.text not in ("0", "1"):
            hint = "a term is a column, without quotes; arithmetic goes inside `I()`"
            raise mistake(constant.span, f"`{constant.text[:40]}` is not a term", hint)
        self.intercept = (constant.text == "1") == adding
        return []

    def _power(self, expr: Apply) -> list[Product]:
        """fixest reads `x^2` as the square, where `lm()` would silently read it as `x`."""
        base = expr.operands[0]
        if isinstance(base, Apply) and base.function in FORMULA_OPERATORS:
            hint = f"write `I({expr.text})` for the power, or `a * b` for interactions"
            raise mistake(expr.span, f"`{expr.text}` is a power in fixest, but interactions in `lm()`", hint)
        return self._variable(Apply("I", {"x": expr}, shown=(Named("", expr),), span=expr.span))


def _pairs(left: list[Product], right: list[Product], expr: Expr) -> list[Product]:
    _check_count(len(left) * len(right), expr)
    return [first | second for first, second in product(left, right)]


def _check_count(terms: int, expr: Expr) -> None:
    if terms > limits.FORMULA_TERMS:
        raise mistake(expr.span, f"this multiplies out to over {limits.FORMULA_TERMS:,} terms", "cross fewer terms")


def _distinct(terms: Iterable[Product]) -> list[Product]:
    return list(dict.fromkeys(terms))
