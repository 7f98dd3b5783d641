"""Stata's .dta files. A variable with value labels is read as its labels."""

import struct
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from .source import ReadOptions, Source, reading_as

_BATCH_ROWS = 10_000
_FAULTS = (ValueError, struct.error, KeyError, IndexError, OverflowError, MemoryError, OSError)


def open_stata(path: Path, options: ReadOptions) -> Source:
    import pandas

    with closing(_chunks(path, 1)) as chunks:
        first = next(chunks)
    strings = [name for name in first if pandas.api.types.is_string_dtype(first[name].dtype)]

    def batches(notes: list[str]) -> Iterator[pl.DataFrame]:
        for chunk in _chunks(path, _BATCH_ROWS):
            yield pl.DataFrame({name: _as_text(chunk[name]) for name in chunk})

    return Source(list(first), batches, types=dict.fromkeys(strings, pl.String()), has_dates=True)


def _chunks(path: Path, rows: int) -> Generator[Any]:
    import pandas

    with reading_as("a Stata file", path, *_FAULTS), pandas.read_stata(path, iterator=True) as reader:
        chunk = None
        while chunk is None or len(chunk) == rows:
            with warnings.catch_warnings():
                # pandas warns that chunks may differ in their categories, which become text here.
                warnings.simplefilter("ignore", pandas.errors.CategoricalConversionWarning)
                try:
                    chunk = reader.read(rows)
                except StopIteration:
                    if chunk is None:
                        yield pandas.DataFrame(columns=list(reader.variable_labels()))
                    return
            yield chunk


def _as_text(values: Any) -> pl.Series:
    if values.dtype.name == "category":
        # A code without a label stays a number.
        labels = [label if isinstance(label, str) else f"{label:.15g}" for label in values.cat.categories]
        return pl.Series([labels[code] if code >= 0 else None for code in values.cat.codes], dtype=pl.String)
    column = pl.Series(values)
    if column.dtype == pl.Datetime:
        return column.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    return column.cast(pl.String).replace("", None)
