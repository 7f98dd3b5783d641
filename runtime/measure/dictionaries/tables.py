"""A table's rows as a dictionary's entries."""

import polars as pl

from ...errors import DataError
from .dictionary import ENTRY_COLUMNS, Dictionary


def from_columns(terms: pl.Series, keys: pl.Series, weights: pl.Series) -> Dictionary:
    """Rows that say the same are one entry. A row with a gap, or rows that disagree, are an error."""
    if not weights.dtype.is_numeric() and len(weights):
        raise DataError(f"the weights in `{weights.name}` are not numbers", "convert them with `as.numeric()`")
    entries = pl.DataFrame({"term": terms, "key": keys, "weight": weights}).cast(ENTRY_COLUMNS)
    is_given = (
        (terms, entries["term"].str.strip_chars() != ""),
        (keys, entries["key"] != ""),
        (weights, entries["weight"].is_finite()),
    )
    for column, given in is_given:
        if len(gaps := (~given.fill_null(False)).arg_true()):
            hint = "drop those rows with `filter()` first"
            raise DataError(f"`{column.name}` has no value for some entries", hint, f"the first is row {gaps[0] + 1:,}")
    entries = entries.unique(maintain_order=True)
    if (twice := entries.filter(pl.struct("term", "key").is_duplicated())).height:
        raise DataError(
            "a term has two weights under one key",
            "name the column that tells them apart, as in `key = class`, or keep one with `filter()`",
            f"the first is `{twice['term'][0]}`",
        )
    return Dictionary(tuple(entries["key"].unique(maintain_order=True)), entries)
