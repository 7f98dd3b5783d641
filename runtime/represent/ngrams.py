"""N-grams of numbered words, as the nodes of a tree in which a node's parent is the n-gram less its last word.

So an n-gram of any length is a pair of integers, and sorting the pairs numbers the n-grams in the order of their words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..arrays import Codes
from ..kernels import kernel
from .buffers import Buffer, Bytes, strings_of
from .sorting import number_pairs, renumber

_SPACE = ord(" ")


@dataclass(frozen=True, eq=False)
class Ngrams:
    """Node 0 is the root, and node i is word i. The n-grams of length n are the nodes from `ends[n - 1]` to `ends[n]`.

    `lengths` are those that are terms. A shorter n-gram may be there only as a parent.
    """

    parents: Codes
    last_words: Codes
    ends: tuple[int, ...]
    lengths: tuple[int, ...]

    @classmethod
    def of_words(cls, words: int, lengths: Sequence[int]) -> "Ngrams":
        nodes = np.arange(words + 1, dtype=np.int32)
        return cls(np.zeros_like(nodes), nodes, (1, words + 1), tuple(lengths))

    def longer(self, nodes: Codes, words: Codes) -> "Ngrams":
        """The tree with one more level. Each of `nodes`, unless it is 0, becomes its child by the word beside it."""
        new_parents, last_words = number_pairs(nodes, words, self.ends[-1])
        grown = np.append(self.parents, new_parents), np.append(self.last_words, last_words)
        return Ngrams(*grown, (*self.ends, len(grown[0])), self.lengths)

    def columns(self) -> tuple[Codes, int]:
        """Each node's place among the sorted terms, or -1, and the number of terms."""
        is_term = np.repeat(np.isin(np.arange(len(self.ends)), self.lengths), np.diff(self.ends, prepend=0))
        columns = np.empty(len(self.parents), np.int32)
        _number_in_preorder(self.parents, is_term, is_term.astype(np.int32), columns)
        return columns, int(np.count_nonzero(is_term))

    def spell(self, words: pl.Series, columns: Codes, terms: int) -> pl.Series:
        """The terms in order, with a space between their words."""
        written, offsets = Buffer.of(words), np.zeros(terms + 1, np.int64)
        tree = (self.parents, self.last_words, columns)
        _measure_terms(tree, written.offsets, offsets)
        np.cumsum(offsets, out=offsets)
        spelled = np.empty(offsets[-1], np.uint8)
        _spell_terms(tree, written.data, written.offsets, offsets, spelled)
        return strings_of(spelled, offsets).alias("term")


def find_ngrams(
    words: Codes, continues: NDArray[np.bool_], distinct_words: int, lengths: Sequence[int]
) -> tuple[Ngrams, Codes]:
    """The tree, and for each length from the shortest wanted a row with the node that ends at each word, or 0.

    `continues` says whether an n-gram may run on into each word from the one before.
    """
    ngrams, ending = Ngrams.of_words(distinct_words, lengths), np.zeros((max(lengths), len(words)), np.int32)
    ending[0] = words
    for shorter, nodes in pairwise(ending):
        np.multiply(shorter[:-1], continues[1:], out=nodes[1:])
        ngrams = ngrams.longer(nodes, words)
    return ngrams, ending[min(lengths) - 1 :]


def unite_ngrams(shards: Sequence[Ngrams], ranks: Sequence[Codes], words: int) -> tuple[Ngrams, list[Codes]]:
    """All shards' n-grams, and the node there of each shard's own. `ranks` number its words among all `words`."""
    united = Ngrams.of_words(words, shards[0].lengths)
    nodes = [np.zeros_like(shard.parents) for shard in shards]
    for own, rank in zip(nodes, ranks, strict=True):
        own[1 : len(rank) + 1] = rank
    for length in range(2, len(shards[0].ends)):
        levels = [slice(*shard.ends[length - 1 : length + 1]) for shard in shards]
        spans = list(starmap(slice, pairwise(np.cumsum([0, *(level.stop - level.start for level in levels)]))))
        found, last_words = np.empty((2, spans[-1].stop), np.int32)
        for shard, own, level, span in zip(shards, nodes, levels, spans, strict=True):
            renumber(shard.parents[level], own, found[span])
            renumber(shard.last_words[level], own, last_words[span])
        united = united.longer(found, last_words)
        for own, level, span in zip(nodes, levels, spans, strict=True):
            own[level] = found[span]
    return united, nodes


@kernel()
def _number_in_preorder(parents: Codes, is_term: NDArray[np.bool_], sizes: Codes, columns: Codes) -> None:
    """`sizes` becomes the number of terms in each node's branch, and then the column of its next child."""
    for node in range(len(parents) - 1, 0, -1):
        sizes[np.uint32(parents[node])] += sizes[node]
    sizes[0], columns[0] = 0, -1
    for node in range(1, len(parents)):
        parent = np.uint32(parents[node])
        first = sizes[parent]
        sizes[parent] += sizes[node]
        sizes[node] = first + is_term[node]
        columns[node] = first if is_term[node] else -1


@kernel()
def _measure_terms(tree: tuple[Codes, Codes, Codes], word_ends: NDArray[np.int64], sizes: NDArray[np.int64]) -> None:
    parents, last_words, columns = tree
    for term in range(len(columns)):
        node, size = np.uint32(term), -1
        if columns[term] >= 0:
            while node:
                size += 1 + word_ends[last_words[node]] - word_ends[last_words[node] - 1]
                node = np.uint32(parents[node])
            sizes[columns[term] + 1] = size


@kernel()
def _spell_terms(
    tree: tuple[Codes, Codes, Codes],
    words: Bytes,
    word_ends: NDArray[np.int64],
    term_ends: NDArray[np.int64],
    spelled: Bytes,
) -> None:
    parents, last_words, columns = tree
    for term in range(len(columns)):
        node, end = np.uint32(term if columns[term] >= 0 else 0), term_ends[columns[term] + 1]
        while node:
            start, stop = word_ends[last_words[node] - 1], word_ends[last_words[node]]
            for at in range(start, stop):
                spelled[np.uint64(end - stop + at)] = words[np.uint64(at)]
            node, end = np.uint32(parents[node]), end - (stop - start) - 1
            if node:
                spelled[np.uint64(end)] = _SPACE
