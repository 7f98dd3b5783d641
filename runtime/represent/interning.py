"""Numbering the distinct tokens of a buffer, in a table with open addressing.

A slot is half a cache line: a token's first 24 bytes and its number. So nearly every token is settled by three
comparisons of integers, with no loop over its bytes and no second visit to memory.
"""

import numpy as np
from numpy.typing import NDArray

from ..kernels import kernel
from .buffers import Buffer, Bytes, Positions
from .instructions import prefetch

_ONE, _TWO, _THREE, _FOUR, _EIGHT, _SIXTEEN, _INLINE = (np.uint64(number) for number in (1, 2, 3, 4, 8, 16, 24))
_FIRST_BITS = 18
# So many slots are asked of memory before the first of them is needed.
_BATCH = 128
# By a token's length, what covers the bytes past its end. No UTF-8 has the byte 0xFF.
_COVERS = (0xFF * (np.arange(_INLINE) >= np.arange(_INLINE + 1)[:, None])).astype(np.uint8).view("<u8")
_MIXERS = tuple(np.uint64(odd) for odd in (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93))

# Four to a slot: the three words of its key, and its type's number, counted from 1.
Slots = NDArray[np.uint64]
Text = tuple[Bytes, NDArray[np.uint64], Positions, Positions]


def intern(buffer: Buffer, starts: Positions, ends: Positions) -> tuple[NDArray[np.int32], Positions]:
    """Each token's number, in the order of first appearance, and each number's first token."""
    ids, firsts = np.empty(len(starts), np.int32), np.empty(len(starts), np.uint32)
    data, batch = (buffer.data, buffer.eights()), np.empty(4 * _BATCH, np.uint64)
    bits, done, types = min(len(starts).bit_length() + 1, _FIRST_BITS), 0, 0
    while done < len(starts):
        table = (_empty_slots(bits), np.uint64(64 - bits), batch)
        if types:
            known, unused = firsts[:types], (np.empty(types, np.int32), np.empty(types, np.uint32))
            _intern((*data, starts[known], ends[known]), table, 0, 0, *unused)
        done, types = _intern((*data, starts, ends), table, done, types, ids, firsts)
        bits += 2
    return ids, firsts[:types]


def _empty_slots(bits: int) -> Slots:
    memory = np.zeros((4 << bits) + 8, np.uint64)
    to_cache_line = -memory.ctypes.data % 64 // 8
    return memory[to_cache_line:][: 4 << bits]


@kernel(_nrt=False)
def _intern(
    text: Text, table: tuple[Slots, np.uint64, Slots], done: int, types: int, ids: NDArray[np.int32], firsts: Positions
) -> tuple[int, int]:
    """Go on from token `done` until the table is half full. Returns how many tokens and types are done by then."""
    slots, _, batch = table
    mask = np.uint64(len(slots) - 1)
    for first in range(done, len(ids), _BATCH):
        size = min(_BATCH, len(ids) - first)
        _hash_batch(text, table, first, size)
        for place in range(size):
            token, at = np.uint64(first + place), np.uint64(4 * place)
            key, slot = (batch[at], batch[at + _ONE], batch[at + _TWO]), batch[at + _THREE]
            while True:
                number = slots[slot + _THREE]
                is_same = (slots[slot] ^ key[0]) | (slots[slot + _ONE] ^ key[1]) | (slots[slot + _TWO] ^ key[2]) == 0
                is_short = key[2] >> 56 == 0xFF
                if is_same and number and (is_short or _have_same_tail(text, token, firsts[number - _ONE])):
                    break
                if not number:
                    if 8 * types >= len(slots):
                        return first + place, types
                    firsts[types] = token
                    types += 1
                    slots[slot], slots[slot + _ONE], slots[slot + _TWO] = key
                    slots[slot + _THREE] = number = np.uint64(types)
                    break
                slot = (slot + _FOUR) & mask
            ids[token] = number - _ONE
    return len(ids), types


@kernel(_nrt=False)
def _hash_batch(text: Text, table: tuple[Slots, np.uint64, Slots], first: int, size: int) -> None:
    """Fill the batch with each token's key and first slot, and have the processor fetch that slot."""
    (data, eights, starts, ends), (slots, shift, batch) = text, table
    for place in range(size):
        start, end = np.uint64(starts[np.uint64(first + place)]), np.uint64(ends[np.uint64(first + place)])
        covers = _COVERS[min(end - start, _INLINE)]
        key = (eights[start] | covers[0], eights[start + _EIGHT] | covers[1], eights[start + _SIXTEEN] | covers[2])
        mixed = key[0] * _MIXERS[0] + key[1] * _MIXERS[1] + key[2] * _MIXERS[2]
        for beyond in range(start + _INLINE, end):
            mixed = (mixed ^ np.uint64(data[beyond])) * _MIXERS[1]
        slot = (mixed ^ mixed >> np.uint64(32)) * _MIXERS[2] >> shift << _TWO
        prefetch(np.uint64(slots.ctypes.data) + slot * _EIGHT)
        at = np.uint64(4 * place)
        batch[at], batch[at + _ONE], batch[at + _TWO], batch[at + _THREE] = key[0], key[1], key[2], slot


@kernel(_nrt=False, forceinline=True)
def _have_same_tail(text: Text, token: np.uint64, other: np.uint32) -> bool:
    data, _, starts, ends = text
    length, at = np.uint64(ends[token] - starts[token]), _INLINE
    if ends[other] - starts[other] != length:
        return False
    while at < length and data[starts[token] + at] == data[starts[other] + at]:
        at += _ONE
    return bool(at == length)
