"""One row for each group of a table."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ...dsl.expression import Apply, Expr
from ...dsl.values import Named
from ...dsl.verbs.tables import is_aggregate
from ..errors import DataError
from .expressions.evaluate import Evaluator
from .expressions.rows import name_of, row_arguments
from .expressions.types import as_texts, plain
from .groups import Groups
from .hashing import stable_hash
from .table import HOLDOUT, PART, ROW, SOURCE, Table


def summarise(table: Table, by: Sequence[str], summaries: Sequence[Named[Expr]]) -> tuple[Table, Groups]:
    """Each summary sees those before it. Held-out rows count like any other."""
    groups = Groups.of(table, by)
    keys = table.frame.select(by)[groups.first_rows()] if by else pl.DataFrame({ROW: [0]})
    result = _with_group_ids(Table(keys, table.workspace), by)
    if HOLDOUT in by and table.held_out() is not None:
        result = result.with_held_out(result.frame[HOLDOUT].to_numpy())
    made: set[str] = set()
    for summary in summaries:
        per_group = Evaluator(result, guarded=False, groups=Groups(np.arange(groups.count), groups.count))
        reused = made.intersection(summary.value.columns())
        per_row = Evaluator(
            table.with_columns(result.frame[name].gather(groups.ids) for name in reused), groups=groups, guarded=False
        )
        for node in _aggregates(summary.value):
            # As in dplyr, a name that has been summarised has one value in each group.
            is_over_summaries = bool(node.columns()) and made.issuperset(node.columns())
            per_group.known[node.text] = (per_group if is_over_summaries else per_row).aggregate(node)
        result = result.with_columns([per_group.column(summary.value).alias(summary.name)])
        made.add(summary.name)
    return result.with_frame(table.workspace.shelf.store_long(result.frame)), groups


def _aggregates(expr: Expr) -> list[Apply]:
    if not isinstance(expr, Apply):
        return []
    if is_aggregate(expr):
        return [expr]
    if expr.pools:
        hint = "use it within an aggregate, or in a `mutate()` before or after"
        raise DataError(
            f"`{name_of(expr)}` has a value for each row, and a summary must have one", hint, span=expr.span
        )
    return [node for argument in row_arguments(expr) for node in _aggregates(argument)]


def _with_group_ids(keys: Table, by: Sequence[str]) -> Table:
    """A group has the same row id in every cell of a grid, whichever other groups are there."""
    rows = hash_values(keys, by) if by else pl.Series([0], dtype=pl.UInt64)
    source = stable_hash(repr(("groups", *by)).encode())
    return keys.with_frame(
        keys.frame.with_columns((rows // 2).cast(pl.Int64).alias(ROW)).with_columns(
            pl.lit(source, pl.UInt64).alias(SOURCE), pl.lit(0, pl.UInt32).alias(PART)
        )
    )


def hash_values(table: Table, names: Sequence[str]) -> pl.Series:
    """A hash of each row's values that is the same on every machine, and for 7 as for 7.0 and "7"."""
    return table.compute(names, _hashes).to_series()


def _hashes(piece: pl.DataFrame) -> pl.DataFrame:
    texts = [as_texts(plain(column)).fill_null("\x00") for column in piece]
    joined = pl.select(pl.concat_str(texts, separator="\x1f")).to_series().cast(pl.Binary)
    return pl.DataFrame({"hash": pl.Series(map(stable_hash, joined), dtype=pl.UInt64)})
