"""Strings as the UTF-8 bytes that kernels read, and back."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import DataError
from ..kernels import kernel

Bytes = NDArray[np.uint8]
Positions = NDArray[np.uint32]

# Kernels read up to this many bytes at a time, and so past the end of the last text.
_PADDING = " " * 64


@dataclass(frozen=True, eq=False)
class Buffer:
    """Text i is `data[offsets[i] : offsets[i + 1]]`."""

    data: Bytes
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, texts: pl.Series) -> "Buffer":
        padded = pl.concat([texts, pl.Series(texts.name, [_PADDING])], rechunk=True)
        array = padded.to_arrow(compat_level=pl.CompatLevel.oldest())
        _, offsets, data = array.buffers()
        if len(data) > np.iinfo(np.int32).max:
            raise DataError("a document is longer than 2 GB, which is the limit", "split it into several files")
        as_bytes = np.frombuffer(data, np.uint8)
        as_bytes.flags.writeable = False
        return cls(as_bytes, np.frombuffer(offsets, np.int64)[array.offset :][: len(texts) + 1].copy())

    def eights(self) -> NDArray[np.uint64]:
        """Element i is the eight bytes that start at byte i."""
        return np.ndarray((len(self.data) - 7,), "<u8", self.data, strides=(1,))

    def cut(self, starts: NDArray[np.integer], ends: NDArray[np.integer]) -> pl.Series:
        """The strings between these byte positions."""
        offsets = np.zeros(len(starts) + 1, np.int64)
        np.cumsum(ends - starts, out=offsets[1:])
        pieces = np.empty(offsets[-1], np.uint8)
        _copy_pieces(self.data, starts.astype(np.int64), offsets, pieces)
        return strings_of(pieces, offsets)


def strings_of(data: Bytes, offsets: NDArray[np.int64]) -> pl.Series:
    return pl.Series("", pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data)))


def code_points(strings: pl.Series) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """All the strings' characters as numbers, and where each string starts among them."""
    offsets = np.zeros(len(strings) + 1, np.int64)
    np.cumsum(strings.str.len_chars().to_numpy(), out=offsets[1:])
    joined = strings.str.join("").item() if len(strings) else ""
    return np.frombuffer(joined.encode("utf-32-le"), "<i4").copy(), offsets


@kernel()
def _copy_pieces(data: Bytes, starts: NDArray[np.int64], offsets: NDArray[np.int64], pieces: Bytes) -> None:
    for piece in range(len(starts)):
        shift = starts[piece] - offsets[piece]
        for at in range(offsets[piece], offsets[piece + 1]):
            pieces[np.uint64(at)] = data[np.uint64(at + shift)]
