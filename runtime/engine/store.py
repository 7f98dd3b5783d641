"""Keeps what steps computed, by key: the latest in memory, the rest on disk."""

from __future__ import annotations

import contextlib
import heapq
import json
import os
import threading
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast
from weakref import WeakMethod

import xxhash

from ..atomic import replacing
from .codec import Encoder, buffer_of, decode

# Memory follows this, and not the number of cells.
_MEMORY_BYTES = 128_000_000
_SMALL_BYTES = 64_000
_CHECKSUM_BYTES = 16
_LENGTH_BYTES = 8


class Missing(Exception):
    """The entry is absent or damaged, and must be computed again."""


@dataclass
class _Held:
    value: Any
    size: int
    on_disk: bool


class Store:
    """A `lasting` store writes each entry at once, for later runs. Any other writes only to free memory."""

    def __init__(self, folder: Path, lasting: bool, make_table: WeakMethod[Any]) -> None:
        self.folder = folder
        self.lasting = lasting
        self.has_written = False
        # Weak, so that the site and its scratch folder go as soon as the run does.
        self._make_table = make_table
        self._held: OrderedDict[str, _Held] = OrderedDict()
        self._held_bytes = 0
        self._lock = threading.Lock()

    def get(self, key: str) -> Any:
        with self._lock:
            if key in self._held:
                self._held.move_to_end(key)
                return self._held[key].value
        value, size = self._read(key)
        self._hold(key, _Held(value, size, on_disk=True))
        return value

    def put(self, key: str, value: Any) -> None:
        encoded = Encoder(value)
        self._hold(key, _Held(value, encoded.size, self.lasting and self._write(key, encoded)))

    def _hold(self, key: str, held: _Held) -> None:
        with self._lock:
            replaced = self._held.pop(key, None)
            self._held_bytes += held.size - (replaced.size if replaced else 0)
            self._held[key] = held
            if self._held_bytes <= _MEMORY_BYTES:
                return
            # The two largest are not counted: most often they are what every cell uses, and what one has just made.
            largest = heapq.nlargest(2, self._held, key=lambda name: self._held[name].size)
            room = _MEMORY_BYTES * 3 // 4 + sum(self._held[name].size for name in largest)
            # Writing a small entry costs as much as writing a large one, and frees next to nothing.
            by_age = (name for name in self._held if name not in (*largest, key))
            for name in sorted(by_age, key=lambda name: self._held[name].size < _SMALL_BYTES):
                if self._held_bytes <= room:
                    break
                oldest = self._held.pop(name)
                self._held_bytes -= oldest.size
                if not oldest.on_disk:
                    self._write(name, Encoder(oldest.value))

    def _write(self, key: str, encoded: Encoder) -> bool:
        """An entry that finds no room on the disk is not kept: it can be computed again."""
        buffers = [buffer_of(bulk) for bulk in encoded.bulk]
        header = json.dumps([[buffer.nbytes for buffer in buffers], encoded.tree]).encode()
        checksum = xxhash.xxh3_128(key.encode())
        with contextlib.suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(self.folder / key, durable=False) as file:
                for part in (memoryview(len(header).to_bytes(_LENGTH_BYTES, "little") + header), *buffers):
                    checksum.update(part)
                    file.write(part)
                file.write(checksum.digest())
            self.has_written = True
            return True
        return False

    def _read(self, key: str) -> tuple[Any, int]:
        path = self.folder / key
        try:
            with path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                checksum = xxhash.xxh3_128(key.encode())

                def take(length: int) -> bytearray:
                    if file.tell() + length > size:
                        raise Missing
                    file.readinto(part := bytearray(length))
                    checksum.update(part)
                    return part

                lengths, tree = json.loads(take(int.from_bytes(take(_LENGTH_BYTES), "little")))
                buffers = [take(length) for length in lengths]
                if file.read(_CHECKSUM_BYTES + 1) != checksum.digest():
                    raise Missing
            value = decode(tree, buffers, cast(Any, self._make_table()))
        # An entry from someone else's cache may hold anything.
        except Exception:
            raise Missing from None
        with contextlib.suppress(OSError):
            # The cache is trimmed by time of last use.
            os.utime(path)
        return value, size
