"""Parquet, whose columns keep the types that the file gives them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from ...errors import DataError
from ..batching import in_runs, read_ahead
from .source import BATCH_BYTES, ReadOptions, Source, column_names, reading_as

# Repeated texts are stored once, so a row group's size may say little of what its rows take in memory.
_MAX_BATCH_ROWS = 8192
_BUFFER_BYTES = 1 << 20
PARQUET_FREE_BYTES = 1_000_000_000
MAX_PARQUET_RATIO = 1_000


def open_parquet(path: Path, options: ReadOptions) -> Source:
    import pyarrow

    faults = (pyarrow.ArrowException, OSError, pl.exceptions.PolarsError)
    with reading_as("Parquet", path, *faults), _opened(path) as file:
        metadata = file.metadata
        column_names(file.schema_arrow.names, path)
        empty = pl.DataFrame(pyarrow.Table.from_batches([], file.schema_arrow))
        schema = _plain(empty, path).schema
    # These come as text, and go back to numbers if every digit of every value then survives.
    untyped = {name for name, dtype in empty.schema.items() if dtype == pl.Null or _is_wide_integer(dtype)}

    def row_group(number: int) -> Iterator[pl.DataFrame]:
        group = metadata.row_group(number)
        rows = min(_MAX_BATCH_ROWS, 1 + BATCH_BYTES * group.num_rows // max(1, group.total_byte_size))
        with _opened(path, metadata=metadata, pre_buffer=False, buffer_size=_BUFFER_BYTES) as file:
            small = file.iter_batches(rows, row_groups=[number])
            for run in in_runs(small, lambda batch: batch.get_total_buffer_size(), BATCH_BYTES // 4):
                yield _plain(pl.DataFrame(pyarrow.Table.from_batches(run)), path)

    def batches(notes: list[str]) -> Iterator[pl.DataFrame]:
        room: float = max(PARQUET_FREE_BYTES, MAX_PARQUET_RATIO * path.stat().st_size)
        with reading_as("Parquet", path, *faults):
            for frame in read_ahead(map(row_group, range(metadata.num_row_groups))):
                if (room := room - frame.estimated_size()) < 0:
                    cause = f"{path.name} unpacks to over {MAX_PARQUET_RATIO:,} times its size, which is the limit"
                    raise DataError(cause, "check that it is the file that you meant")
                yield frame

    return Source(schema.names(), batches, types={name: dtype for name, dtype in schema.items() if name not in untyped})


@contextmanager
def _opened(path: Path, **options: Any) -> Iterator[Any]:
    import pyarrow.parquet

    # Arrow takes a path that is given as text to be UTF-8, which a file's name need not be.
    with pyarrow.OSFile(os.fsencode(path)) as file:
        yield pyarrow.parquet.ParquetFile(file, **options)


def _plain(frame: pl.DataFrame, path: Path) -> pl.DataFrame:
    columns = [plain for column in frame for plain in _plain_columns(column)]
    names = column_names([column.name for column in columns], path)
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def _plain_columns(column: pl.Series) -> Iterator[pl.Series]:
    """The column in the types that a study works with; a nested one as its parts, named `outer.inner`."""
    dtype = column.dtype
    if isinstance(dtype, pl.Struct):
        for part in column.struct.unnest():
            yield from _plain_columns(part.alias(f"{column.name}.{part.name}"))
    elif dtype.is_nested():
        as_json = column.alias("v").to_frame().to_struct(column.name).struct.json_encode()
        yield as_json.str.strip_prefix('{"v":').str.strip_suffix("}").replace("null", None)
    elif _is_wide_integer(dtype):
        yield column.cast(pl.String)
    elif dtype.is_integer():
        yield column.cast(pl.Int64)
    elif dtype.is_numeric():
        yield column.cast(pl.Float64).fill_nan(None)
    elif dtype == pl.Duration:
        yield column.dt.total_microseconds() / 1e6
    elif dtype in (pl.Boolean, pl.Date, pl.Datetime):
        yield column
    else:
        yield column.cast(pl.String)


def _is_wide_integer(dtype: pl.DataType) -> bool:
    return dtype == pl.UInt64 or (isinstance(dtype, pl.Decimal) and dtype.scale == 0)
