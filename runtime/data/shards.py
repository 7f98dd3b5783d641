"""Long text lives on disk, in shards. A table holds a small handle to each text, so sorts and joins move no text."""

import os
import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray

from .. import leftovers

A = TypeVar("A")
B = TypeVar("B")

SHARD_BYTES = 32_000_000
# A shard is named by the hash of its contents, so a handle means the same in every table.
HANDLE = pl.Struct({"shard": pl.UInt64, "offset": pl.UInt32, "bytes": pl.UInt32})
# Shorter values cost about as much to point to as to hold.
_LONG_TEXT_BYTES = 48


class Map(Protocol):
    def __call__(self, function: Callable[[A], B], items: Iterable[A], /) -> list[B]: ...


def map_in_turn(function: Callable[[A], B], items: Iterable[A]) -> list[B]:
    return [function(item) for item in items]


def is_stored(column: pl.Series) -> bool:
    return column.dtype == HANDLE


def text_bytes(frame: pl.DataFrame) -> NDArray[np.int64]:
    """The size of each row's text, stored or not, with a little for the row itself."""
    sizes = np.full(frame.height, 16, dtype=np.int64)
    for column in frame.iter_columns():
        if is_stored(column) or column.dtype == pl.String:
            lengths = column.struct.field("bytes") if is_stored(column) else column.str.len_bytes()
            sizes += lengths.fill_null(0).to_numpy()
    return sizes


@dataclass(frozen=True)
class Shelf:
    """The folder of shards. It is all that a worker on another machine needs to read and write text."""

    folder: Path
    shard_bytes: int = SHARD_BYTES

    def path(self, shard: int) -> Path:
        return self.folder / f"{shard:016x}.arrow"

    def cut(self, frame: pl.DataFrame) -> list[tuple[int, int]]:
        """The start and length of runs of rows of about equal size, none much over a shard. There is at least one."""
        ends = np.cumsum(text_bytes(frame))
        total = int(ends[-1]) if len(ends) else 0
        count = max(1, -(-total // self.shard_bytes))
        starts = np.unique(np.append(0, np.searchsorted(ends, np.arange(1, count) * (total / count))))
        return list(zip(starts.tolist(), np.diff(starts, append=frame.height).tolist(), strict=True))

    def store_long(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame, with handles in place of each column of text that is too bulky to keep in memory."""
        texts = [column for column in frame.iter_columns() if column.dtype == pl.String]
        enough = max(self.shard_bytes // 32, min(_LONG_TEXT_BYTES, self.shard_bytes // 1000) * frame.height, 1)
        return frame.with_columns(self.store(text) if _total_bytes(text) >= enough else _copied(text) for text in texts)

    def store(self, texts: pl.Series) -> pl.Series:
        handles = pl.concat(self._write(texts.slice(*run)) for run in self.cut(texts.to_frame()))
        return handles.alias(texts.name)

    def stack(self, frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
        """Frames one above the other, by name. A column that one of them stores comes out stored."""
        aligned = self.align(frames)
        return pl.concat(aligned, how="diagonal_relaxed")

    def align(self, frames: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
        stored = {column.name for frame in frames for column in frame.iter_columns() if is_stored(column)}
        return [
            frame.with_columns(
                self.store(column.cast(pl.String))
                for column in frame.iter_columns()
                if column.name in stored and not is_stored(column)
            )
            for frame in frames
        ]

    def load(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame, with text in place of every handle."""
        return frame.with_columns(self._fetch(column) for column in frame.iter_columns() if is_stored(column))

    def is_whole(self, shard: int) -> bool:
        """Whether a shard is on disk with the contents that name it."""
        return self.path(shard).is_file() and _content_hash(self.path(shard)) == shard

    def _write(self, texts: pl.Series) -> pl.Series:
        import pyarrow as pa

        # The oldest layout is one buffer of UTF-8 with offsets, which kernels read as it is.
        batch = pa.record_batch([texts.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())], names=["text"])
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f"{uuid.uuid4().hex}.tmp"
        with leftovers.afterwards(draft.unlink):
            with pa.OSFile(os.fsencode(draft), "wb") as file, pa.ipc.new_file(file, batch.schema) as writer:
                writer.write_batch(batch)
            shard = _content_hash(draft)
            # Windows cannot replace a file that another run has mapped.
            if not self.is_whole(shard):
                os.replace(draft, self.path(shard))
            # Another run that trims the cache deletes the oldest first.
            with suppress(OSError):
                os.utime(self.path(shard))
        handle = pl.struct(
            shard=pl.lit(shard, pl.UInt64),
            offset=pl.int_range(pl.len(), dtype=pl.UInt32),
            bytes=pl.col("text").str.len_bytes(),
        )
        return texts.to_frame("text").select(pl.when(pl.col("text").is_not_null()).then(handle)).to_series()

    def _fetch(self, handles: pl.Series) -> pl.Series:
        wanted = handles.struct.unnest().with_row_index("row").filter(handles.is_not_null())
        groups = wanted.partition_by("shard", maintain_order=True)
        if not groups:
            return pl.Series(handles.name, dtype=pl.String).extend_constant(None, len(handles))
        texts = pl.concat(self._read(group["shard"][0], group["offset"]) for group in groups).alias(handles.name)
        rows = pl.concat(group["row"] for group in groups)
        if len(rows) == len(handles) and rows.is_sorted():
            return texts
        places = pl.Series(dtype=pl.UInt32).extend_constant(None, len(handles))
        return texts.gather(places.scatter(rows, pl.int_range(len(rows), dtype=pl.UInt32, eager=True)))

    def _read(self, shard: int, offsets: pl.Series) -> pl.Series:
        import pyarrow as pa

        with pa.memory_map(os.fsencode(self.path(shard))) as file:
            texts: Any = pa.ipc.open_file(file).get_batch(0).column(0)
        if (np.diff(offsets.to_numpy()) == 1).all():
            return pl.Series(texts.slice(offsets[0], len(offsets)))
        # A copy of the few rows lets the shard's pages go.
        return pl.Series(texts.take(offsets.to_arrow()))


def shards_of(frame: pl.DataFrame) -> set[int]:
    stored = (column for column in frame.iter_columns() if is_stored(column))
    return {shard for column in stored for shard in column.struct.field("shard").drop_nulls().unique()}


def _copied(texts: pl.Series) -> pl.Series:
    """A few characters cut from long texts would otherwise keep all of those in memory."""
    return texts + ""


def _total_bytes(texts: pl.Series) -> int:
    return int(texts.str.len_bytes().cast(pl.Int64).sum())


def _content_hash(path: Path) -> int:
    hasher = xxhash.xxh3_64()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 20):
            hasher.update(block)
    return hasher.intdigest()
