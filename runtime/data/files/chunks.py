"""A file's bytes, with as few calls to the system as can be, since a corpus may be a great many small files."""

import os
from collections.abc import Iterator

_CHUNK_BYTES = 1 << 16
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def file_chunks(path: str) -> Iterator[bytes]:
    descriptor = os.open(path, _FLAGS)
    try:
        while chunk := os.read(descriptor, _CHUNK_BYTES):
            yield chunk
    finally:
        os.close(descriptor)
