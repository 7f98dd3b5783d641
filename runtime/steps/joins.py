"""The functions of the verbs that put tables together."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import polars as pl

from ...dsl.diagnostics import listing
from ...dsl.verbs.joins import AntiJoin, AsofJoin, BindRows, EqualJoin, InnerJoin, Join, LeftJoin, SemiJoin
from ..data.groups import Groups
from ..data.matching import Pairs, closest_pairs, equal_pairs, shared_groups
from ..data.stacking import side_by_side, stack
from ..data.table import DOC_ID, ROW, SOURCE, Table
from ..data.wording import row_text, rows_text
from ..engine.functions import runs
from ..engine.run import Run
from ..errors import DataError
from ..outcome import Note, Outcome

AnyJoin = TypeVar("AnyJoin", bound=Join)

# Past this, a join that repeats rows is a slip, and would only fill the memory.
_MOST_ROWS = 200_000_000


@runs(LeftJoin, InnerJoin)
def equal_join(written: EqualJoin, run: Run) -> Outcome:
    node, x, y, notes = _prepared(written, run)
    left, right = shared_groups(x, y, _keys(node), node.na_matches == "na")
    fix = 'keep one row for each key with `distinct()` or `summarise()`, or say `relationship = "many-to-many"`'
    if node.relationship.endswith("one"):
        _refuse_repeats(y, node.y_keys, right, "second", fix)
    if node.relationship.startswith("one"):
        _refuse_repeats(x, node.x_keys, left, "first", fix)
    if (size := int(right.sizes[left.ids].sum())) > max(_MOST_ROWS, x.height, y.height):
        raise DataError(f"the join would have over {_MOST_ROWS:,} rows", "match on more columns", f"it has {size:,}")
    pairs = equal_pairs(left, right)
    return _joined(node, x, y, pairs, pairs.where(pairs.y >= 0) if isinstance(node, InnerJoin) else pairs, notes)


@runs(SemiJoin, AntiJoin)
def filtering_join(written: Join, run: Run) -> Outcome:
    node, x, y, notes = _prepared(written, run)
    left, right = shared_groups(x, y, _keys(node))
    held_out = y.held_out()
    # A training row of `y` stands for its key, if there is one.
    order = np.arange(y.height) if held_out is None else np.argsort(held_out, kind="stable")
    pairs = Pairs(np.arange(x.height), np.append(order, -1)[right.within(order).first_rows()[left.ids]])
    kept = pairs.where((pairs.y >= 0) == isinstance(node, SemiJoin))
    return Outcome(side_by_side(x, y, kept, *node.sources(x.shape, y.shape)), notes=notes)


@runs(AsofJoin)
def asof_join(written: AsofJoin, run: Run) -> Outcome:
    node, x, y, notes = _prepared(written, run)
    *exact, (at, among) = _keys(node)
    pairs = closest_pairs(*shared_groups(x, y, exact), x.column(at), y.column(among), node.direction, node.tolerance)
    dated = y.take(y.frame[among].is_not_null())
    fix = "keep one row for each key, with `distinct()` or `summarise()`"
    _refuse_repeats(dated, node.y_keys, Groups.of(dated, node.y_keys), "second", fix)
    return _joined(node, x, y, pairs, pairs, notes)


def _prepared(written: AnyJoin, run: Run) -> tuple[AnyJoin, Table, Table, list[Note]]:
    """The join with its keys spelled out, its two tables, and a note if the study left the keys to be found."""
    x, y = run.table(written.x), run.table(written.y)
    node = written.keyed(x.shape, y.shape)
    found = Note(f"`{node.verb}()` matched on the columns that both tables have: {listing(node.x_keys)}.")
    return node, x, y, [] if written.by else [found]


def _keys(node: Join) -> list[tuple[str, str]]:
    return list(zip(node.x_keys, node.y_keys, strict=True))


def _joined(node: Join, x: Table, y: Table, pairs: Pairs, kept: Pairs, notes: list[Note]) -> Outcome:
    joined = side_by_side(x, y, kept, *node.sources(x.shape, y.shape))
    unmatched = pairs.x[pairs.y < 0]
    if not len(unmatched):
        return Outcome(joined, notes=notes)
    fate = "dropped" if isinstance(node, InnerJoin) else "kept, with NA"
    text = (
        f"`{node.verb}()` found no match for {len(unmatched):,} of {rows_text(x.height)}, which are {fate}. "
        f"The first has {row_text(x, node.x_keys, int(unmatched[0]))}."
    )
    return Outcome(joined, notes=[*notes, Note(text, warning=len(unmatched) == x.height)])


def _refuse_repeats(table: Table, names: Sequence[str], groups: Groups, side: str, hint: str) -> None:
    repeated = np.flatnonzero(groups.sizes[groups.ids] > 1)
    if len(repeated):
        row = int(repeated[0])
        evidence = (
            f"{row_text(table, names, row)} is in {groups.sizes[groups.ids[row]]:,} rows, first in row {row + 1:,}; "
            f"keys repeated in all: {(groups.sizes > 1).sum():,}"
        )
        raise DataError(f"the {side} table repeats a value of the key {listing(names)}", hint, evidence)


@runs(BindRows)
def bind_rows(node: BindRows, run: Run) -> Outcome:
    tables = [run.table(part.value) for part in node.parts]
    shape = node.stacked([table.shape for table in tables])
    stacked = stack(tables, shape.text)
    if node.id:
        labels = pl.Series(node.id, [part.name or str(number) for number, part in enumerate(node.parts, 1)])
        stacked = stacked.with_columns([labels.gather(np.repeat(np.arange(len(tables)), [t.height for t in tables]))])
    notes = []
    if shape.text and DOC_ID in shape.columns:
        ids = Groups.of(stacked, [DOC_ID])
        if Groups.of(stacked, [DOC_ID, SOURCE, ROW]).count > ids.count:
            notes.append(Note("Different documents now share a `doc_id`. To tell them apart, use `.id`."))
    return Outcome(stacked.with_sources({name: name for name in shape.columns}), notes=notes)
