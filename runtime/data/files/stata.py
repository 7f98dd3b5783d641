"""Stata's .dta files. A variable with value labels is read as its labels."""

import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from .source import ReadOptions, Source, reading_as

_BATCH_ROWS = 10_000
_FAULTS = (ValueError, struct.error, KeyError, IndexError, OverflowError, OSError)


def open_stata(path: Path, options: ReadOptions) -> Source:
    with _reader(path) as reader:
        names = list(reader.variable_labels())
        first: Any = next(reader, {})
    strings = [name for name in first if pl.Series(first[name]).dtype == pl.String]

    def batches(notes: list[str]) -> Iterator[pl.DataFrame]:
        with _reader(path) as reader:
            label_sets = reader.value_labels()
            # pandas applies labels only where no two codes share one, and has no public list of whose they are.
            labels = [label_sets.get(set_name, {}) for set_name in reader._lbllist]
        with _reader(path) as reader:
            for chunk in reader:
                yield pl.DataFrame(
                    {name: _as_text(pl.Series(chunk[name]), own) for name, own in zip(names, labels, strict=True)}
                )

    return Source(names, batches, types=dict.fromkeys(strings, pl.String()), has_dates=True)


@contextmanager
def _reader(path: Path) -> Iterator[Any]:
    import pandas

    with (
        reading_as("a Stata file", path, *_FAULTS),
        pandas.read_stata(path, chunksize=_BATCH_ROWS, convert_categoricals=False) as reader,
    ):
        yield reader


def _as_text(values: pl.Series, labels: Mapping[int, str]) -> pl.Series:
    if values.dtype == pl.Datetime:
        return values.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    text = values.cast(pl.String)
    if values.dtype.is_numeric():
        # pandas makes whole numbers decimals wherever one is missing. A code without a label stays a number.
        text = text.str.strip_suffix(".0").replace({str(code): label for code, label in labels.items()})
    return text.replace("", None)
