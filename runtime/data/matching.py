"""Finds the rows of one table that match those of another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import DataError
from .expressions.types import (
    EXACT_WHOLE,
    as_dates,
    as_floats,
    as_texts,
    days_of,
    one_type,
    plain,
    type_of,
    untyped_if_blank,
    wrong_type,
)
from .files.column_types import is_missing, parse_numbers
from .groups import Groups
from .hashing import digests
from .table import Table, first_appearance

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Pairs:
    """A pair for each match, in the order of `x`. A row with no match has one pair, whose `y` is -1."""

    x: Rows
    y: Rows

    def where(self, mask: NDArray[Any]) -> "Pairs":
        return Pairs(self.x[mask], self.y[mask])


def shared_groups(
    x: Table, y: Table, keys: Sequence[tuple[str, str]], na_matches: bool = True
) -> tuple[Groups, Groups]:
    """Both tables' rows in one set of groups, one for each key."""
    if not keys:
        return Groups.whole(x.height), Groups.whole(y.height)
    stacked = pl.DataFrame([pl.concat(_key(x, y, *names)).alias(str(number)) for number, names in enumerate(keys)])
    if not na_matches:
        stacked = stacked.with_columns(
            alone=pl.when(pl.any_horizontal(pl.all().is_null())).then(pl.int_range(pl.len()))
        )
    ids = first_appearance(stacked)
    count = int(ids.max(initial=-1)) + 1
    return Groups(ids[: x.height], count), Groups(ids[x.height :], count)


def equal_pairs(x: Groups, y: Groups) -> Pairs:
    matches = y.sizes[x.ids]
    copies = np.maximum(matches, 1)
    rows = np.repeat(np.arange(len(x.ids)), copies)
    nth = np.arange(len(rows)) - (np.cumsum(copies) - copies)[rows]
    return Pairs(rows, np.append(y.order(), -1)[np.where(matches[rows] > 0, y.starts[x.ids[rows]] + nth, -1)])


def closest_pairs(
    x: Groups, y: Groups, at: pl.Series, among: pl.Series, direction: str, tolerance: float | None
) -> Pairs:
    """Within each group, the row of `y` whose `among` is closest to `at`. A missing value matches nothing."""
    wanted, offered = _positions(at, among)
    # A group and a rank as one number let one binary search serve every group.
    ranks = np.unique(np.concatenate([wanted, offered]), return_inverse=True)[1]
    keys = np.concatenate([x.ids, y.ids]) * (len(ranks) + 1) + ranks
    x_keys, y_keys = keys[: len(wanted)], keys[len(wanted) :]
    usable = np.flatnonzero(~np.isnan(offered))
    usable = usable[np.argsort(y_keys[usable])]
    found, distances = [], []
    for side in {"backward": ["right"], "forward": ["left"], "nearest": ["right", "left"]}[direction]:
        places = (
            np.searchsorted(y_keys[usable], x_keys, "right") - 1
            if side == "right"
            else np.searchsorted(y_keys[usable], x_keys)
        )
        rows = np.append(usable, -1)[places]
        distance = np.abs(np.append(offered, np.nan)[rows] - wanted)
        is_match = (np.append(y.ids, -1)[rows] == x.ids) & (distance <= (np.inf if tolerance is None else tolerance))
        found.append(np.where(is_match, rows, -1))
        distances.append(np.where(is_match, distance, np.inf))
    return Pairs(np.arange(len(wanted)), np.where(distances[0] <= distances[-1], found[0], found[-1]))


def _positions(at: pl.Series, among: pl.Series) -> list[NDArray[np.float64]]:
    columns = [untyped_if_blank(plain(column)) for column in (at, among)]
    if set(map(type_of, columns)) <= {"text", "NA"}:
        columns = list(map(as_dates, columns))
    return [
        days_of(column) if type_of(column) == "a date" else as_floats(column) for column in one_type(columns, "match")
    ]


def _key(x: Table, y: Table, x_name: str, y_name: str) -> list[pl.Series]:
    """The two columns in one type, in which equal values are the matches."""
    sides = ((x, x_name), (y, y_name))
    if x.dtype(x_name) == y.dtype(y_name) == pl.String and (x.is_stored(x_name) or y.is_stored(y_name)):
        return [table.compute([name], digests).to_series() for table, name in sides]
    left, right = (untyped_if_blank(plain(table.column(name))) for table, name in sides)
    left, right = (as_texts(column) if type_of(column) == "a factor" else column for column in (left, right))
    if {type_of(left), type_of(right)} == {"text", "a number"}:
        return (
            [_as_spelled(left, right), as_texts(right)]
            if type_of(left) == "text"
            else [as_texts(left), _as_spelled(right, left)]
        )
    if {left.dtype, right.dtype} == {pl.Int64(), pl.Float64()}:
        whole, decimal = (left, right) if left.dtype == pl.Int64 else (right, left)
        if (whole.abs() >= EXACT_WHOLE).any():
            raise wrong_type(decimal, "a whole number of over 15 digits", "read both keys as text")
    if {type(left.dtype), type(right.dtype)} == {pl.Date, pl.Datetime}:
        timed = left if left.dtype == pl.Datetime else right
        if (days_of(timed) % 1 > 0).any():
            raise DataError(f"`{timed.name}` has times of day, which no date matches", "drop them with `as.Date()`")
    return one_type([left, right], "match")


def _as_spelled(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """A text matches a number that is written the same way. Whether "007" means 7 is for the author to say."""
    spelled = as_texts(parse_numbers(texts))
    doubtful = texts.filter(~is_missing(texts) & spelled.ne_missing(texts))
    if len(doubtful):
        raise DataError(
            f"the key `{texts.name}` is text in one table, and `{numbers.name}` is a number in the other",
            "make them alike first, with `as.numeric()` on the one or `as.character()` on the other",
            f"one of the texts is {doubtful[0][:80]!r}",
        )
    return spelled
