"""The functions of the verbs that keep some rows of each group."""

import numpy as np
import polars as pl

from ...dsl.verbs.slices import RankedSlice, Slice, SliceHead, SliceMax, SliceMin, SliceSample, SliceTail
from ...dsl.verbs.tables import names_of
from ..arrays import Mask
from ..data.groups import Groups
from ..data.ordering import leading, sort_key, training_first
from ..data.splitting import chances
from ..data.table import Table
from ..engine.functions import runs
from ..engine.run import Run
from ..outcome import Note, Outcome


@runs(SliceMax, SliceMin)
def slice_ranked(node: RankedSlice, run: Run) -> Outcome:
    table = run.table(node.data)
    key, descending = sort_key(node.order_by, table, names_of(node.by))
    return _slice(node, table, key, descending != isinstance(node, SliceMax))


@runs(SliceHead, SliceTail)
def slice_end(node: Slice, run: Run) -> Outcome:
    table = run.table(node.data)
    return _slice(node, table, pl.Series(np.arange(table.height)), isinstance(node, SliceTail))


@runs(SliceSample)
def slice_sample(node: SliceSample, run: Run) -> Outcome:
    table = run.table(node.data)
    held_out = table.held_out()
    # A row's draw follows from its place on its own side, which the other side cannot move.
    sides = Groups(np.zeros(table.height, np.int64) if held_out is None else held_out.astype(np.int64), 2)
    places = (2 * sides.places(sides.order()) + sides.ids).astype(np.uint64)
    return _slice(node, table, pl.Series(chances(places, run.seed, node.verb)), False)


def _slice(node: Slice, table: Table, key: pl.Series, descending: bool) -> Outcome:
    groups = Groups.of(table, names_of(node.by))
    is_ranked = isinstance(node, RankedSlice)

    def keep(rows: Mask) -> Mask:
        among = groups.within(rows)
        wanted = np.full(groups.count, node.n) if node.prop is None else np.floor(node.prop * among.sizes)
        return leading(among, key.filter(rows), descending, wanted, isinstance(node, RankedSlice) and node.with_ties)

    kept = training_first(table, keep)
    if isinstance(node, RankedSlice) and node.na_rm:
        kept &= key.is_not_null().to_numpy()
    order = _group_order(table, groups).order([key], [descending and is_ranked])
    sliced, notes = table.take(order[kept[order]]), []
    if table.held_out() is not None:
        notes.append(Note(f"`{node.verb}()` picks the training rows by themselves. Any held-out rows come on top."))
    return Outcome(sliced, notes=notes)


def _group_order(table: Table, groups: Groups) -> Groups:
    """Groups come as they first appear among the training rows, so that held-out rows reorder none of those."""
    held_out = table.held_out()
    if held_out is None or not table.height:
        return groups
    first = groups.within(np.argsort(held_out, kind="stable")).first_rows()
    return Groups(np.argsort(np.argsort(first))[groups.ids], groups.count)
