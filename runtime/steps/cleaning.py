"""The functions of the verbs that take texts apart, and check what came of it."""

from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...dsl.diagnostics import printable
from ...dsl.languages import LANGUAGES
from ...dsl.values import Named
from ...dsl.verbs.cleaning import PART, Assert, Extract, Paragraphs, Sentences, Split
from ...dsl.verbs.tables import is_aggregate, names_of, unaggregated
from ..data import patterns, units
from ..data.expressions.evaluate import Evaluator
from ..data.expressions.types import as_condition, as_texts, holds, plain
from ..data.files.column_types import type_column
from ..data.shards import text_bytes
from ..data.summaries import summarise
from ..data.table import DOC_ID, Table
from ..data.wording import row_text, rows_text
from ..engine.functions import runs
from ..engine.run import Run
from ..errors import DataError
from ..outcome import Note, Outcome

_SHOWN_ROWS = 5
# A longer match is no number, and need not be loaded to find that out.
_LONGEST_NUMBER_BYTES = 400


@runs(Extract)
def extract(node: Extract, run: Run) -> Outcome:
    table = run.table(node.data)
    node.extended(table.shape)
    found = table.compute([node.column.name], partial(_named_groups, node.pattern))
    table = table.with_columns(found)
    short = [name for name in found.columns if text_bytes(found.select(name)).max(initial=0) <= _LONGEST_NUMBER_BYTES]
    typed = [type_column(table.column(name), keep_zeros=False) for name in short]
    unmatched = int(found.select(pl.all_horizontal(pl.all().is_null()).sum()).item())
    note = Note(f"`extract()` found nothing in {unmatched:,} of {rows_text(table.height)}.", unmatched == table.height)
    notes = [note] if unmatched else []
    if (held_out := table.held_out()) is not None and held_out.any():
        notes += [_text_once_open(column.name) for column in typed if _is_numeric_in_a_draft(column, held_out)]
    return Outcome(table.with_columns(c for c in typed if c.dtype.is_numeric()), notes=notes)


def _is_numeric_in_a_draft(typed: pl.Series, held_out: NDArray[np.bool_]) -> bool:
    training = typed.filter(~held_out).drop_nulls()
    return typed.dtype == pl.String and len(training) > 0 and type_column(training, keep_zeros=False).dtype.is_numeric()


def _text_once_open(name: str) -> Note:
    return Note(
        f"`{name}` is numeric in a draft, and text now, since a held-out row's match is no number. "
        "Make the pattern match numbers alone.",
        warning=True,
    )


def _named_groups(pattern: str, piece: pl.DataFrame) -> pl.DataFrame:
    return patterns.named_groups(as_texts(plain(piece.to_series())), pattern)


@runs(Sentences)
def sentences(node: Sentences, run: Run) -> Outcome:
    return _split(node, run.table(node.data), partial(units.sentences, language=LANGUAGES[node.language].code))


@runs(Paragraphs)
def paragraphs(node: Paragraphs, run: Run) -> Outcome:
    table = run.table(node.data)
    outcome = _split(node, table, partial(units.paragraphs, at_every_line=node.at == "line"))
    if node.at != "line" and table.height and outcome.value.frame[PART].max() == 1:
        note = Note('No text has a blank line. If each line is a paragraph, write `paragraphs(at = "line")`.', True)
        return Outcome(outcome.value, notes=[*outcome.notes, note])
    return outcome


def _split(node: Split, table: Table, splitter: units.Splitter) -> Outcome:
    node.numbered(table.shape)
    parts, blank = units.split(table, splitter, PART)
    note = Note(f"`{node.verb}()` found no text in {blank:,} of {rows_text(table.height)}, which are gone.")
    return Outcome(parts, notes=[note] if blank else [])


@runs(Assert)
def check(node: Assert, run: Run) -> Outcome:
    table, condition = run.table(node.data), node.condition
    cause = printable(node.message or f"`{condition.text}` does not hold")
    # A claim about the whole table, such as `n() > 0`, can fail with no row to show for it.
    if not (table.height or node.by or any(unaggregated(condition))) and _pools_only_by_aggregates(node):
        whole, _ = summarise(table, [], [Named("holds", condition)])
        if not holds(as_condition(whole.frame["holds"]))[0]:
            raise DataError(cause, evidence="the table has no rows", span=condition.span)
    results = Evaluator(table, names_of(node.by), guarded=False).condition(condition)
    failing = (~results.fill_null(False)).arg_true()
    if not len(failing):
        return Outcome(table)
    names = [name for name in (DOC_ID, PART, *names_of(node.by), *condition.columns()) if name in table.columns]
    lines = [f"  row {row + 1:,}: {row_text(table, names or table.columns[:3], row)}" for row in failing[:_SHOWN_ROWS]]
    unknown = f" (it is NA in {results.null_count():,})" if results.has_nulls() else ""
    count = f"it fails in {len(failing):,} of {rows_text(table.height)}{unknown}:"
    hint = f"the condition is `{condition.text}`" if node.message else ""
    raise DataError(cause, hint, "\n".join([count, *lines]), condition.span)


def _pools_only_by_aggregates(node: Assert) -> bool:
    return all(is_aggregate(part) for part in node.condition.walk() if getattr(part, "pools", False))
