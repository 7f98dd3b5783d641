"""Puts the rows of tables together, keeping their ids distinct and their held-out rows marked."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from .expressions.types import as_texts, one_type, plain, type_of, untyped_if_blank
from .groups import Groups, positions
from .hashing import mixed
from .matching import Pairs
from .table import DOC_ID, HELD_OUT, HOLDOUT_GROUP, ORIGINAL, ROW_ID, SOURCE, Table


def stack(tables: Sequence[Table], text: str | None) -> Table:
    tables = [table.as_corpus(text) if text and text in table.columns else table for table in tables]
    frames = [table.frame for table in tables]
    holders_of: dict[str, list[int]] = {}
    for number, table in enumerate(tables):
        for name in table.columns:
            holders_of.setdefault(name, []).append(number)
    for name, holders in holders_of.items():
        if len({tables[number].dtype(name) for number in holders}) > 1:
            columns = _alike([tables[number].column(name) for number in holders])
            for number, column in zip(holders, columns, strict=True):
                frames[number] = frames[number].with_columns(column.alias(name))
    workspace = tables[0].workspace
    stacked = Table(workspace.shelf.stack(frames).rechunk(), workspace, text)
    if HELD_OUT in stacked.frame.columns:
        stacked = stacked.with_held_out(stacked.frame[HELD_OUT].fill_null(False).to_numpy())
    return _with_distinct_ids(stacked)


def _alike(columns: list[pl.Series]) -> list[pl.Series]:
    columns = [untyped_if_blank(plain(column)) for column in columns]
    # Our own column is a number or a file's stem, as it happens.
    if columns[0].name == DOC_ID and "text" in map(type_of, columns):
        return list(map(as_texts, columns))
    return [column.cast(pl.Boolean) if column.dtype == pl.Null else column for column in one_type(columns, "stack")]


def side_by_side(x: Table, y: Table, pairs: Pairs, from_x: dict[str, str], from_y: dict[str, str]) -> Table:
    """A row for each pair, with the id of its row in `x`. It is held out if either row is."""
    left = x.with_sources(from_x).take(pairs.x)
    right = y.with_sources(from_y)
    right = right.with_frame(right.frame[positions(pairs.y, pairs.y >= 0)])
    inherited = [HOLDOUT_GROUP, *([ORIGINAL] if right.text and not left.text else [])]
    added = [*from_y, *(name for name in inherited if name in right.frame.columns and name not in left.frame.columns)]
    joined = Table(left.frame.with_columns(right.frame[name] for name in added), x.workspace, left.text or right.text)
    if marks := [marked for side in (left, right) if (marked := side.held_out()) is not None]:
        joined = joined.with_held_out(np.logical_or.reduce(marks))
    return _with_distinct_ids(joined) if (np.diff(pairs.x) == 0).any() else joined


def _with_distinct_ids(table: Table, attempt: int = 0) -> Table:
    """Rows are paired by their ids, so each further copy of a row counts as from another source."""
    groups = Groups.of(table, ROW_ID)
    if groups.count == table.height:
        return table
    held_out = table.held_out()
    copies = groups.places(groups.order([] if held_out is None else [pl.Series(held_out)])).astype(np.uint64)
    sources = table.frame[SOURCE].to_numpy()
    # A copy may land on one that an earlier step made. Moving it the same way again would only land it on the next.
    moved = np.where(copies > 0, mixed(mixed(sources + np.uint64(attempt)) + copies), sources)
    return _with_distinct_ids(table.with_columns([pl.Series(SOURCE, moved)]), attempt + 1)
