"""Numbering and counting by sorting packed integers, which NumPy does faster than a hash table can look them up."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..arrays import Codes, Integers
from ..kernels import kernel

_KEY_BITS = 64
_ROW_KEYS = 1 << 32
# Short rows are sorted together, in runs that stay in the processor's cache.
_SORTED_AT_ONCE = 50_000


def number_pairs(firsts: Codes, seconds: Codes, start: int) -> tuple[Codes, Codes]:
    """The distinct pairs in order. Each first becomes its pair's number, counted from `start`, unless it is 0.

    A key is a pair and its position. The bits of a pair that find no room in it choose the part in which it is sorted.
    """
    second_bits, place_bits = int(seconds.max(initial=0)).bit_length(), max(len(firsts).bit_length(), 1)
    bits = (np.uint64(second_bits), np.uint64(place_bits), np.uint64(_KEY_BITS - place_bits))
    parts = 1 + ((int(firsts.max(initial=0)) + 1) << second_bits >> int(bits[2]))
    keys, bounds = np.empty(np.count_nonzero(firsts), np.uint64), np.zeros(parts + 2, np.int64)
    _pack_pairs(firsts, seconds, bits, bounds, keys)
    _sort_between(keys, bounds[:-1])
    pairs = keys[: _number_keys(keys, bounds[:-1], bits, start, firsts)]
    distinct = np.empty((2, len(pairs)), np.int32)
    np.right_shift(pairs, bits[0], out=distinct[0], casting="unsafe")
    np.bitwise_and(pairs, np.uint64((1 << second_bits) - 1), out=distinct[1], casting="unsafe")
    return distinct[0], distinct[1]


def count_by_row(items: Codes, row_starts: Integers, columns: Codes, width: int) -> csr_array:
    """How often each row has each column. Row i has `items[:, row_starts[i] : row_starts[i + 1]]`.

    `columns` gives each item's column, or -1 if it has none.
    """
    rows = len(row_starts) - 1
    together = max(1, min(_ROW_KEYS // max(width, 1), _SORTED_AT_ONCE * rows // max(items.size, 1)))
    bases = (np.arange(rows) % together * width).astype(np.uint32)
    keys, bounds = np.empty(items.size, np.uint32), np.zeros(rows + 1, np.int64)
    _pack_rows(items, row_starts, columns, bases, keys, bounds)
    _sort_between(keys, np.append(bounds[:-1:together], bounds[-1]))
    indptr, counts = np.zeros(rows + 1, np.int32), np.empty(bounds[-1], np.int32)
    _count_runs(bounds, bases, indptr, keys, counts)
    for array in (keys, counts):
        array.resize(indptr[-1], refcheck=False)
    return csr_array((counts, keys.view(np.int32), indptr), shape=(rows, width))


@kernel()
def renumber(old: Codes, numbers: Codes, new: Codes) -> None:
    """`new[:] = numbers[old]`, for which NumPy would first copy `old` as 64-bit integers."""
    for at in range(len(new)):
        new[at] = numbers[np.uint32(old[at])]


def _sort_between(keys: NDArray[np.unsignedinteger], bounds: Integers) -> None:
    for start, end in pairwise(np.unique(bounds).tolist()):
        keys[start:end].sort()


@kernel()
def _pack_pairs(
    firsts: Codes,
    seconds: Codes,
    bits: tuple[np.uint64, np.uint64, np.uint64],
    bounds: Integers,
    keys: NDArray[np.uint64],
) -> None:
    """Leaves the start of part i in `bounds[i]`."""
    second_bits, place_bits, pair_bits = bits
    sizes, cursors = bounds[2:], bounds[1:]
    for place in range(len(firsts)):
        sizes[(np.uint64(firsts[place]) << second_bits | np.uint64(seconds[place])) >> pair_bits] += firsts[place] != 0
    for part in range(1, len(bounds)):
        bounds[part] += bounds[part - 1]
    for place in range(len(firsts)):
        if firsts[place]:
            pair = np.uint64(firsts[place]) << second_bits | np.uint64(seconds[place])
            keys[np.uint64(cursors[pair >> pair_bits])] = pair << place_bits | np.uint64(place)
            cursors[pair >> pair_bits] += 1


@kernel()
def _number_keys(
    keys: NDArray[np.uint64],
    bounds: Integers,
    bits: tuple[np.uint64, np.uint64, np.uint64],
    start: int,
    numbers: Codes,
) -> int:
    """Leaves the distinct pairs at the start of `keys`, and returns how many there are."""
    _, place_bits, pair_bits = bits
    distinct, previous = 0, np.uint64(0)
    for part in range(len(bounds) - 1):
        for at in range(np.uint64(bounds[part]), np.uint64(bounds[part + 1])):
            pair = np.uint64(part) << pair_bits | keys[at] >> place_bits
            distinct += pair != previous
            numbers[keys[at] << pair_bits >> pair_bits] = start + distinct - 1
            keys[np.uint64(distinct - 1)] = previous = pair
    return distinct


@kernel()
def _pack_rows(
    items: Codes,
    row_starts: Integers,
    columns: Codes,
    bases: NDArray[np.uint32],
    keys: NDArray[np.uint32],
    bounds: Integers,
) -> None:
    filled = 0
    for row in range(len(bases)):
        base = bases[row]
        for kind in range(len(items)):
            for at in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])):
                column = columns[np.uint32(items[kind, at])]
                keys[np.uint64(filled)] = base + np.uint32(column)
                filled += column >= 0
        bounds[row + 1] = filled


@kernel()
def _count_runs(
    bounds: Integers, bases: NDArray[np.uint32], indptr: Codes, keys: NDArray[np.uint32], counts: Codes
) -> None:
    """Close up each row's repeated keys, in place and as columns again, and count them."""
    filled = 0
    for row in range(len(bases)):
        base, previous, run = bases[row], -1, 0
        for at in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            column = int(np.int64(keys[at]) - np.int64(base))
            # Arithmetic, not a branch: whether a term repeats is close to a coin toss.
            repeats = int(column == previous)
            filled += 1 - repeats
            run = run * repeats + 1
            keys[np.uint64(filled - 1)], counts[np.uint64(filled - 1)] = column, run
            previous = column
        indptr[row + 1] = filled
