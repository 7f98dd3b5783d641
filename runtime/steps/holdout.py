"""The function of `holdout()`. It marks rows, and the engine hides them."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...dsl.expression import Expr
from ...dsl.verbs.holdout import Holdout
from ..data.expressions.evaluate import Evaluator
from ..data.expressions.rows import name_of
from ..data.expressions.types import holds
from ..data.groups import Groups
from ..data.splitting import as_sklearn, chances, document_hashes
from ..data.summaries import hash_values
from ..data.table import HOLDOUT_GROUP, PART, ROW, SOURCE, Table
from ..data.wording import rows_text
from ..engine.functions import runs
from ..engine.run import Run
from ..errors import DataError
from ..outcome import Note, Outcome


@runs(Holdout)
def holdout(node: Holdout, run: Run) -> Outcome:
    table = run.table(node.data)
    node.marked(table.shape)
    if node.group:
        values = _complete(node.group, Evaluator(table).column(node.group)).alias(HOLDOUT_GROUP)
        table = table.with_columns([hash_values(table.with_columns([values]), [HOLDOUT_GROUP]).alias(HOLDOUT_GROUP)])
    held_out = _assigned(node, table, run.seed)
    # Whether any row is held out is a count of them, which a draft must not show.
    if held_out.all() or not (held_out.any() or run.sealed):
        cause = "`holdout()` leaves no row to train on" if held_out.all() else "`holdout()` holds out no row"
        hint = "check the condition" if node.condition else "there are too few documents or groups for this `share`"
        raise DataError(cause, hint, f"the table has {rows_text(table.height)}")
    marked = table.with_held_out(held_out)
    if run.sealed:
        return Outcome(_without_held_out_levels(marked.take(~held_out)))
    share = Note(f"{held_out.sum():,} of {rows_text(table.height)} are held out ({held_out.mean():.1%}).")
    return Outcome(marked, notes=[share, *_straddling(node, table, held_out)])


def _assigned(node: Holdout, table: Table, seed: int) -> NDArray[np.bool_]:
    if node.condition:
        return holds(_complete(node.condition, Evaluator(table).condition(node.condition)))
    assert node.share is not None
    if node.assign == "sklearn":
        return as_sklearn(table.height, node.share, seed)
    hashes = table.frame[HOLDOUT_GROUP].to_numpy() if node.group else document_hashes(table)
    return chances(hashes, seed, "holdout") < node.share


def _complete(expr: Expr, values: pl.Series) -> pl.Series:
    if values.has_nulls():
        raise DataError(
            f"`{name_of(expr)}` is NA in some rows, which then belong to neither side",
            "drop them first with `filter(!is.na(...))`, or give them a value with `coalesce()`",
            f"it is NA in {rows_text(values.null_count())}",
            expr.span,
        )
    return values


def _without_held_out_levels(training: Table) -> Table:
    """A factor lists its levels, and one may have come from held-out rows alone."""
    factors = (column for column in training.frame if column.dtype == pl.Enum)
    return training.with_columns(
        column.cast(pl.String).cast(pl.Enum(column.drop_nulls().unique().sort().cast(pl.String))) for column in factors
    )


def _straddling(node: Holdout, table: Table, held_out: NDArray[np.bool_]) -> list[Note]:
    if not (node.group or (table.frame[PART] > 0).any()):
        return []
    groups = Groups.of(table, [HOLDOUT_GROUP] if node.group else [SOURCE, ROW])
    held = groups.total(held_out)
    split = int(((held > 0) & (held < groups.sizes)).sum())
    noun = "groups" if node.group else "documents"
    text = f"{split:,} of the {groups.count:,} {noun} have rows on both sides, which flatters the held-out scores."
    return [Note(text, warning=True)] if split else []
