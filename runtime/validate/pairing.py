"""Finds the same rows in several tables that were made from one corpus."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ..arrays import Integers
from ..errors import DataError


def shared_rows(ids: Sequence[pl.DataFrame]) -> list[Integers]:
    """For each table, given as its rows' ids, where it has the rows that all have, in the first one's order."""
    if all(own.equals(ids[0]) for own in ids):
        return [np.arange(ids[0].height)] * len(ids)
    if any(own.is_duplicated().any() for own in ids):
        raise DataError(
            "a table holds one row of its corpus several times, so rows can't be paired across tables",
            "use one table for all, or undo the join or `bind_rows()` that repeats rows",
        )
    joined = ids[0]
    for number, own in enumerate(ids):
        joined = joined.join(own.with_row_index(str(number)), on=own.columns, maintain_order="left")
    if joined.is_empty():
        raise DataError("these tables have no row in common", "make them all from one corpus, cut into the same units")
    return [joined[str(number)].to_numpy().astype(np.int64) for number in range(len(ids))]
