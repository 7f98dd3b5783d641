"""Numbering the distinct tokens of a buffer, in a table with open addressing.

A slot is half a cache line: a token's first 24 bytes and its number. So nearly every token is settled by three
comparisons of integers, with no loop over its bytes and no second visit to memory.
"""

import numpy as np
from numpy.typing import NDArray

from ..kernels import kernel
from .buffers import Buffer, Bytes, Positions

_INLINE = 24
_FIRST_BITS = 18
# By a token's length, what covers the bytes past its end. No UTF-8 has the byte 0xFF.
_COVERS = (0xFF * (np.arange(_INLINE) >= np.arange(_INLINE + 1)[:, None])).astype(np.uint8).view("<u8")
_MIXERS = tuple(np.uint64(odd) for odd in (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93))


def intern(buffer: Buffer, starts: Positions, ends: Positions) -> tuple[NDArray[np.int32], Positions]:
    """Each token's number, in the order of first appearance, and each number's first token."""
    text = (buffer.data, buffer.eights())
    ids, firsts = np.empty(len(starts), np.int32), np.empty(len(starts), np.uint32)
    bits, done, types = min(len(starts).bit_length() + 1, _FIRST_BITS), 0, 0
    while done < len(starts):
        slots = _empty_slots(bits)
        if types:
            known = firsts[:types]
            unused = (np.empty(types, np.int32), np.empty(types, np.uint32))
            _intern(text, starts[known], ends[known], slots, bits, 0, 0, *unused)
        done, types = _intern(text, starts, ends, slots, bits, done, types, ids, firsts)
        bits += 2
    return ids, firsts[:types]


def _empty_slots(bits: int) -> NDArray[np.uint64]:
    memory = np.zeros((4 << bits) + 8, np.uint64)
    to_cache_line = -memory.ctypes.data % 64 // 8
    return memory[to_cache_line:][: 4 << bits].reshape(-1, 4)


@kernel(_nrt=False)
def _intern(
    text: tuple[Bytes, NDArray[np.uint64]],
    starts: Positions,
    ends: Positions,
    slots: NDArray[np.uint64],
    bits: int,
    done: int,
    types: int,
    ids: NDArray[np.int32],
    firsts: Positions,
) -> tuple[int, int]:
    """Go on from token `done` until the table is half full. Returns how many tokens and types are done by then."""
    data, eights = text
    mask, shift = np.uint64(len(slots) - 1), np.uint64(64 - bits)
    for token in range(np.uint64(done), np.uint64(len(starts))):
        start = np.int64(starts[token])
        length = int(np.int64(ends[token]) - start)
        covered = np.uint64(min(length, _INLINE))
        first = eights[np.uint64(start)] | _COVERS[covered, 0]
        second = eights[np.uint64(start + 8)] | _COVERS[covered, 1]
        third = eights[np.uint64(start + 16)] | _COVERS[covered, 2]
        mixed = first * _MIXERS[0] + second * _MIXERS[1] + third * _MIXERS[2]
        for at in range(_INLINE, length):
            mixed = (mixed ^ np.uint64(data[start + at])) * _MIXERS[1]
        slot = (mixed ^ mixed >> np.uint64(32)) * _MIXERS[2] >> shift
        while True:
            number = np.int64(slots[slot, 3])
            if number == 0:
                if 2 * types >= len(slots):
                    return int(np.int64(token)), types
                firsts[types] = token
                types += 1
                number = np.int64(types)
                slots[slot, 0], slots[slot, 1], slots[slot, 2], slots[slot, 3] = first, second, third, number
                break
            if (slots[slot, 0] ^ first) | (slots[slot, 1] ^ second) | (slots[slot, 2] ^ third) == 0:
                if length < _INLINE:
                    break
                other, at = np.int64(starts[firsts[number - 1]]), _INLINE
                if np.int64(ends[firsts[number - 1]]) - other == length:
                    while at < length and data[start + at] == data[other + at]:
                        at += 1
                    if at == length:
                        break
            slot = (slot + np.uint64(1)) & mask
        ids[token] = number - 1
    return len(starts), types
