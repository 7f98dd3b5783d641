"""Evaluates the part of an expression that needs only one row at a time.

A branch is computed only for the rows that take it, so `ifelse(x == "n/a", NA, as.numeric(x))` is no error. Types are
checked in every branch, whatever the rows hold.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from ....dsl.calls import is_constant
from ....dsl.expression import Apply, Column, Expr, Literal
from ....dsl.functions import FUNCTIONS as DECLARED
from ....dsl.values import Named, Vector
from ...arrays import Mask
from ...errors import DataError
from .. import patterns
from ..groups import spread
from . import dates, numbers, operators, texts
from .types import as_condition, as_logicals, as_texts, choose, from_vector, holds, missing, one_type, type_of

ROW_FUNCTIONS = operators.FUNCTIONS | numbers.FUNCTIONS | texts.FUNCTIONS | dates.FUNCTIONS


@dataclass(frozen=True)
class Rows:
    """`known` has the values of the columns, and of all that needed other rows, by their expressions' text."""

    known: Mapping[str, pl.Series]
    height: int

    def value(self, expr: Expr) -> pl.Series:
        with blaming(expr):
            values = self.known[expr.text] if expr.text in self.known else self._computed(expr)
        return values.alias(name_of(expr))

    def where(self, mask: Mask, expr: Expr) -> pl.Series:
        """The values at some rows, and NA at the others."""
        if mask.all():
            return self.value(expr)
        needed, keep = {part.text for part in expr.walk()}, pl.Series(mask)
        known = {text: values.filter(keep) for text, values in self.known.items() if text in needed}
        return spread(Rows(known, int(mask.sum())).value(expr), mask)

    def _computed(self, expr: Expr) -> pl.Series:
        if isinstance(expr, Literal):
            values = from_vector(expr.vector)
            return values if len(values) == self.height else values.new_from_index(0, self.height)
        assert isinstance(expr, Apply)
        if expr.function in _SPECIAL:
            return _SPECIAL[expr.function](self, expr)
        return call(ROW_FUNCTIONS[expr.function], expr, self.value)


def name_of(expr: Expr) -> str:
    return expr.name if isinstance(expr, Column) else expr.text[:80]


@contextmanager
def blaming(expr: Expr) -> Iterator[None]:
    """Errors within point at this expression, and arithmetic is as quiet about NaN as R's is."""
    try:
        with np.errstate(all="ignore"):
            yield
    except DataError as error:
        raise error if error.span else DataError(error.cause, error.hint, error.evidence, expr.span) from None


def call(
    function: Callable[..., pl.Series], node: Apply, value_of: Callable[[Expr], pl.Series], *first: Any
) -> pl.Series:
    """Settings are passed as plain values and the rest as columns, under their names with `_` for `.`."""
    settings = DECLARED[node.function].settings_of(node) if node.function in DECLARED else {}
    named = {name: settings[name] if name in settings else value_of(given) for name, given in node.arguments.items()}
    if named.pop("na_rm", False):
        named["na.rm"] = True
    return function(*first, *map(value_of, node.operands), **{name.replace(".", "_"): v for name, v in named.items()})


def row_arguments(node: Apply) -> list[Expr]:
    """The arguments that have a value in each row, unlike settings and the options of `%in%`."""
    if node.function == "%in%":
        return [node.operands[0]]
    settings = DECLARED[node.function].settings if node.function in DECLARED else {}
    given = [value for name, value in node.arguments.items() if name not in settings] + list(node.operands)
    takes_pairs = node.function in ("recode", "str_replace_all")
    return [value for value in given if not (takes_pairs and isinstance(value, Literal) and value.vector.names)]


def takes_constants(node: Apply) -> bool:
    arguments = row_arguments(node)
    return bool(arguments) and all(map(is_constant, arguments))


def constant(expr: Expr) -> pl.Series:
    """The values of an expression that names no column: as many as its vectors have."""
    lengths = set(_lengths(expr)) - {1}
    if len(lengths) > 1:
        raise DataError(f"the vectors in `{name_of(expr)}` differ in length", span=expr.span)
    return Rows({}, lengths.pop() if lengths else 1).value(expr)


def _lengths(expr: Expr) -> Iterator[int]:
    if isinstance(expr, Literal):
        yield len(expr.vector.values)
    for argument in row_arguments(expr) if isinstance(expr, Apply) else ():
        yield from _lengths(argument)


def _logic(rows: Rows, node: Apply) -> pl.Series:
    left, is_and = as_logicals(rows.value(node.operands[0])), node.function == "&"
    right = as_logicals(rows.where(~holds(~left if is_and else left), node.operands[1]))
    return left & right if is_and else left | right


def _among(rows: Rows, node: Apply) -> pl.Series:
    values, options = node.operands
    if not is_constant(options):
        hint = "compare two columns with `==`, or keep the rows that another table has with `semi_join()`"
        raise DataError(f"`%in%` takes constants on its right, not `{name_of(options)}`", hint)
    return operators.is_among(rows.value(values), constant(options))


def _merged(masks: Sequence[Mask], branches: Sequence[pl.Series]) -> pl.Series:
    merged = missing(len(masks[0]))
    for mask, branch in zip(masks, one_type(branches, "mix"), strict=True):
        merged = choose(mask, branch, merged)
    return merged


def _ifelse(rows: Rows, node: Apply) -> pl.Series:
    test, *options = node.arguments.values()
    is_lenient = node.function == "ifelse"
    condition = (as_logicals if is_lenient else as_condition)(rows.value(test))
    masks = [holds(condition), holds(~condition), condition.is_null().to_numpy()][: len(options)]
    branches = list(map(rows.where, masks, options))
    kinds = set(map(type_of, branches))
    if is_lenient and kinds & {"text", "a factor"} and kinds & {"a number", "logical"}:
        branches = list(map(as_texts, branches))
    return _merged(masks, branches)


def _case_when(rows: Rows, node: Apply) -> pl.Series:
    masks, branches, left = [], [], np.ones(rows.height, bool)
    for condition, value in (case.children for case in node.operands):
        masks.append(holds(as_condition(rows.where(left, condition))))
        branches.append(rows.where(masks[-1], value))
        left = left & ~masks[-1]
    return _merged([*masks, left], [*branches, _otherwise(rows, left, node.arguments.get(".default"))])


def _otherwise(rows: Rows, mask: Mask, expr: Expr | None) -> pl.Series:
    return missing(rows.height) if expr is None else rows.where(mask, expr)


def _coalesce(rows: Rows, node: Apply) -> pl.Series:
    first, *others = node.children
    merged = rows.value(first)
    for other in others:
        lacking = merged.is_null().to_numpy()
        merged = _merged([~lacking, lacking], [merged, rows.where(lacking, other)]).alias(merged.name)
    return merged


def _na_if(rows: Rows, node: Apply) -> pl.Series:
    values, unwanted = map(rows.value, node.children)
    return spread(values.filter(kept := ~holds(operators.compare("==", values, unwanted))), kept)


def _recode(rows: Rows, node: Apply) -> pl.Series:
    values = rows.value(node.arguments[".x"])
    pairs = [pair for dot in node.dots for pair in _pairs(dot)]
    olds = pl.Series("the names in `recode()`", [pair.name for pair in pairs])
    olds = ROW_FUNCTIONS["as.numeric"](olds) if type_of(values) == "a number" else olds
    keys, olds = operators.comparable(values if type_of(values) == "a number" else as_texts(values), olds)
    lacking = values.is_null().to_numpy()
    masks, branches, left = [], [], ~lacking
    for old, pair in zip(olds, pairs, strict=True):
        masks.append(left & holds(keys == old) if old is not None else np.zeros_like(left))
        branches.append(rows.where(masks[-1], pair.value))
        left = left & ~masks[-1]
    others = _otherwise(rows, left, node.arguments.get(".default"))
    if ".default" not in node.arguments and set(map(type_of, branches)) <= {type_of(keys), "NA"}:
        others = keys
    for_missing = _otherwise(rows, lacking, node.arguments.get(".missing"))
    return _merged([*masks, left, lacking], [*branches, others, for_missing])


def _pairs(dot: Named[Expr]) -> list[Named[Expr]]:
    if dot.name or not isinstance(dot.value, Literal):
        return [dot]
    return [Named(item.name, Literal(Vector((item.value,)), span=dot.value.span)) for item in dot.value.vector.items]


def _replace_all(rows: Rows, node: Apply) -> pl.Series:
    pairs = node.arguments["pattern"]
    if not (isinstance(pairs, Literal) and pairs.vector.names):
        return call(ROW_FUNCTIONS[node.function], node, rows.value)
    replaced = as_texts(rows.value(node.arguments["string"]))
    for written, replacement in zip(pairs.vector.names, as_texts(from_vector(pairs.vector)), strict=True):
        if replacement is None:
            replaced = replaced.set(patterns.detect(replaced, written).fill_null(False), None)
        else:
            replaced = patterns.replace(replaced, written, replacement)
    return replaced


_SPECIAL: dict[str, Callable[[Rows, Apply], pl.Series]] = {
    "&": _logic,
    "|": _logic,
    "%in%": _among,
    "ifelse": _ifelse,
    "if_else": _ifelse,
    "case_when": _case_when,
    "coalesce": _coalesce,
    "replace_na": _coalesce,
    "na_if": _na_if,
    "recode": _recode,
    "str_replace_all": _replace_all,
}
