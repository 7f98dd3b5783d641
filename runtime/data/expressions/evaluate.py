"""Evaluates column expressions on a table.

What needs other rows is computed first, on whole columns. The rest is row by row, and goes to the shards if it reads
stored text.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import polars as pl

from ....dsl.expression import Apply, Column, Expr, Literal
from ...arrays import Mask
from ...errors import DataError
from ..groups import Groups, spread
from ..shards import is_stored
from ..table import HIDDEN, Table
from .aggregates import AGGREGATES
from .numbers import ORDERINGS
from .rows import Rows, blaming, call, constant, name_of, row_arguments, takes_constants
from .types import as_condition, choose, from_vector, plain, untyped_if_blank
from .windows import GUARDED_WINDOWS, WINDOWS, teaching_rows

# Held-out rows get the training rows' value of these, as they get a model's weights.
LEARNED = frozenset({"mean", "weighted.mean", "median", "sd", "var", "quantile", "cor"})
_MOVES_HANDLES = frozenset({"first", "last", "lag", "lead"})


def evaluate(expr: Expr, table: Table, by: Sequence[str] = ()) -> pl.Series:
    """One value for each row, in memory, named by the expression's text or the column's name.

    It is Boolean, Int64, Float64, String, Date, Datetime or Enum, and NaN comes back as null. `factor()` gives an Enum
    whose categories are its levels in R's order: numbers sorted as numbers, FALSE before TRUE, text by code point.
    A level may have no rows. Aggregates and windows work within the groups of `by`, and a training row's value never
    depends on a held-out row.
    """
    values = Evaluator(table, by).column(expr)
    return table.workspace.shelf.load(values.to_frame()).to_series() if is_stored(values) else values


def evaluate_condition(expr: Expr, table: Table, by: Sequence[str] = ()) -> pl.Series:
    """As `evaluate`, and an error unless it is TRUE, FALSE or NA."""
    return Evaluator(table, by).condition(expr)


class Evaluator:
    """Long text comes back as handles. With `guarded` off, held-out rows are rows like any other."""

    def __init__(
        self, table: Table, by: Sequence[str] = (), guarded: bool = True, groups: Groups | None = None
    ) -> None:
        self.table = table
        self.groups = groups or Groups.of(table, by)
        held_out = table.held_out() if guarded else None
        self.held_out = np.zeros(table.height, bool) if held_out is None else held_out
        # The values of expressions that need no more work, by their text.
        self.known: dict[str, pl.Series] = {}

    def column(self, expr: Expr) -> pl.Series:
        values = self.value(expr).alias(expr.name if isinstance(expr, Column) else expr.text)
        return values.cast(pl.Boolean) if values.dtype == pl.Null else values

    def condition(self, expr: Expr, only: Mask | None = None) -> pl.Series:
        """NA outside the rows of `only`, which aggregates and windows see all the same."""
        with blaming(expr):
            return as_condition(untyped_if_blank(self.value(expr, only)))

    def value(self, expr: Expr, only: Mask | None = None) -> pl.Series:
        known = self._inputs(expr)
        if expr.text in known:
            return known[expr.text].alias(name_of(expr))
        known = {text: untyped_if_blank(values) for text, values in known.items()}
        only = np.ones(self.table.height, bool) if only is None else only
        if not any(map(is_stored, known.values())):
            return Rows(known, self.table.height).where(only, expr)
        inputs = pl.DataFrame([values.alias(HIDDEN + text) for text, values in known.items()]).filter(only)
        computed = self.table.with_frame(inputs).compute(inputs.columns, partial(_on_shard, expr))
        return spread(computed.to_series(), only).alias(name_of(expr))

    def aggregate(self, node: Apply) -> pl.Series:
        """One value for each group, from all its rows."""
        with blaming(node):
            if not takes_constants(node):
                return _aggregated(node, self.groups, self._arguments(node))
            vectors = {argument: constant(argument) for argument in row_arguments(node)}
            lengths = set(map(len, vectors.values()))
            if len(lengths) > 1:
                raise DataError(f"the vectors in `{name_of(node)}` differ in length")
            return _aggregated(node, Groups.whole(lengths.pop()), vectors).new_from_index(0, self.groups.count)

    def _inputs(self, expr: Expr) -> dict[str, pl.Series]:
        """The values of the columns in an expression, and of the largest parts that need other rows."""
        if expr.text not in self.known:
            if isinstance(expr, Column):
                self.table.shape.require(expr)
                self.known[expr.text] = plain(self.table.frame[expr.name])
            elif isinstance(expr, Literal) and len(expr.vector.values) != 1:
                self.known[expr.text] = self._vector(expr)
            elif isinstance(expr, Apply) and (expr.pools or expr.function in ORDERINGS):
                with blaming(expr):
                    self.known[expr.text] = self._pooled(expr)
            else:
                parts = row_arguments(expr) if isinstance(expr, Apply) else []
                return {text: values for part in parts for text, values in self._inputs(part).items()}
        return {expr.text: self.known[expr.text]}

    def _vector(self, literal: Literal) -> pl.Series:
        if len(literal.vector.values) != self.table.height or self.groups.count > 1:
            cause = f"`{name_of(literal)}` has {len(literal.vector.values):,} values, not one, or one for each row"
            raise DataError(cause, "to match any of several values, use `%in%`", span=literal.span)
        return from_vector(literal.vector)

    def _arguments(self, node: Apply) -> dict[Expr, pl.Series]:
        arguments = {argument: self.value(argument) for argument in row_arguments(node)}
        default = node.arguments.get("default")
        moves_handles = node.function in _MOVES_HANDLES and (default is None or default.text == "NA")
        for argument, values in arguments.items():
            if is_stored(values) and not (moves_handles and argument != node.arguments.get("order_by")):
                stored = self.table.with_frame(values.to_frame(HIDDEN))
                loaded = stored.keys([HIDDEN]) if node.function == "n_distinct" else stored.select([HIDDEN])
                arguments[argument] = loaded.to_series().alias(values.name)
        return arguments

    def _pooled(self, node: Apply) -> pl.Series:
        name, held_out = node.function, self.held_out
        if name in AGGREGATES and (not held_out.any() or takes_constants(node)):
            return self.aggregate(node).gather(self.groups.ids)
        arguments = self._arguments(node)
        if name in ORDERINGS:
            return call(ORDERINGS[name], node, arguments.__getitem__)
        if name in GUARDED_WINDOWS:
            return call(GUARDED_WINDOWS[name], node, arguments.__getitem__, self.groups, held_out)

        def seeing(rows: Mask) -> pl.Series:
            groups, seen = self.groups.within(rows), {key: values.filter(rows) for key, values in arguments.items()}
            if name in AGGREGATES:
                return _aggregated(node, groups, seen).gather(self.groups.ids)
            return spread(call(WINDOWS[name], node, seen.__getitem__, groups), rows)

        if name in LEARNED:
            return seeing(teaching_rows(self.groups, held_out))
        overall = seeing(np.ones_like(held_out))
        return choose(held_out, overall, seeing(~held_out)) if held_out.any() else overall


def _aggregated(node: Apply, groups: Groups, arguments: Mapping[Expr, pl.Series]) -> pl.Series:
    return call(AGGREGATES[node.function], node, arguments.__getitem__, groups)


def _on_shard(expr: Expr, piece: pl.DataFrame) -> pl.DataFrame:
    known = {column.name.removeprefix(HIDDEN): column for column in piece}
    return Rows(known, piece.height).value(expr).to_frame()
