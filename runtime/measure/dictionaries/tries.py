"""A trie over sequences of integers. One of characters matches words, and one of words matches phrases.

A look-up costs the same however many sequences there are, so a large dictionary is as fast as a small one.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...arrays import Codes
from ...kernels import kernel

# Symbols past the last code point.
ANY_RUN, ANY_ONE = 0x110000, 0x110001
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Trie:
    """Node 0 is the root. `edges` has each node's parent and symbol, and `slots` is a hash table of the nodes by them.

    Sequence i ends at the node `ends[i]`.
    """

    slots: Codes
    edges: Codes
    ends: Codes

    @classmethod
    def of(cls, symbols: Codes, offsets: NDArray[np.int64]) -> "Trie":
        slots = np.zeros(2 << max(len(symbols).bit_length(), 8), np.int32)
        edges, ends = np.full((len(symbols) + 1, 2), -1, np.int32), np.zeros(len(offsets) - 1, np.int32)
        nodes = _insert(symbols, offsets, slots, edges, ends)
        return cls(slots, edges[:nodes], ends)


@dataclass(frozen=True, eq=False)
class Globs:
    """A trie of words in which `ANY_RUN` and `ANY_ONE` are wildcards.

    For each node, `hints` has its children by those two, and whether a word ends there.
    """

    trie: Trie
    hints: Codes

    @classmethod
    def of(cls, symbols: Codes, offsets: NDArray[np.int64]) -> "Globs":
        trie = Trie.of(symbols, offsets)
        hints = np.zeros((len(trie.edges), 3), np.int32)
        for place, wildcard in enumerate((ANY_RUN, ANY_ONE)):
            children = np.flatnonzero(trie.edges[:, 1] == wildcard)
            hints[trie.edges[children, 0], place] = children
        hints[trie.ends, 2] = True
        return cls(trie, hints)

    def match(self, points: Codes, offsets: NDArray[np.int64]) -> Codes:
        """Two rows: the position of a string, and the last node of a word that matches all of it."""
        trie = self.trie

        def fill(found: Codes) -> int:
            scratch, stamps = np.empty((2, len(trie.edges) + 1), np.int32), np.zeros(len(trie.edges), np.int64)
            return _match_globs(trie.slots, trie.edges, self.hints, points, offsets, scratch, stamps, found)

        return collect(fill, 2, 2 * len(offsets))


def collect(fill: Callable[[Codes], int], rows: int, guess: int) -> Codes:
    """The columns that `fill` writes. It returns how many it has, and is called again if they did not fit."""
    found = np.empty((rows, guess), np.int32)
    needed = fill(found)
    return found[:, :needed] if needed <= guess else collect(fill, rows, needed)


@kernel(forceinline=True)
def slot_of(slots: Codes, edges: Codes, node: np.int64, symbol: np.int64) -> np.uint64:
    """The slot that holds a node's child by a symbol, or the empty one where it would go."""
    mask = np.uint64(len(slots) - 1)
    slot = np.uint64((node << 28) + symbol) * _MIXER >> np.uint64(32) & mask
    while slots[slot] and (edges[slots[slot], 0] != node or edges[slots[slot], 1] != symbol):
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel()
def _insert(symbols: Codes, offsets: NDArray[np.int64], slots: Codes, edges: Codes, ends: Codes) -> int:
    nodes = 1
    for sequence in range(len(ends)):
        node = np.int64(0)
        for at in range(offsets[sequence], offsets[sequence + 1]):
            slot = slot_of(slots, edges, node, np.int64(symbols[at]))
            if slots[slot] == 0:
                slots[slot], edges[nodes, 0], edges[nodes, 1] = nodes, node, symbols[at]
                nodes += 1
            node = np.int64(slots[slot])
        ends[sequence] = node
    return nodes


@kernel()
def _match_globs(
    slots: Codes,
    edges: Codes,
    hints: Codes,
    points: Codes,
    offsets: NDArray[np.int64],
    active: Codes,
    stamps: NDArray[np.int64],
    found: Codes,
) -> int:
    """Follow all live nodes at once. `stamps` keeps a node from being live twice, so no word makes this slow."""
    filled = step = 0
    for string in range(len(offsets) - 1):
        side = 0
        active[0, 0], active[0, 1] = 0, hints[0, 0]
        live = 2 if hints[0, 0] else 1
        for at in range(offsets[string], offsets[string + 1]):
            step += 1
            reached = 0
            for each in range(live):
                node = np.int64(active[side, each])
                by_letter = slots[slot_of(slots, edges, node, np.int64(points[at]))]
                for child in (by_letter, hints[node, 1], np.int32(node if edges[node, 1] == ANY_RUN else 0)):
                    while child and stamps[child] != step:
                        stamps[child], active[1 - side, reached] = step, child
                        reached += 1
                        # A run may be empty.
                        child = hints[child, 0]
            side, live = 1 - side, reached
            if live == 0:
                break
        for each in range(live):
            if hints[active[side, each], 2]:
                if filled < found.shape[1]:
                    found[0, filled], found[1, filled] = string, active[side, each]
                filled += 1
    return filled
