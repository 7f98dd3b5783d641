"""Raw counts of terms: each shard is counted alone, and the shards are merged."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..arrays import Codes
from ..data.shards import Map, map_in_turn
from ..errors import DataError
from ..kernels import kernel
from .ngrams import Ngrams, find_ngrams, unite_ngrams
from .rules import TokenRules
from .sorting import count_by_row, renumber
from .tokens import tokenize
from .words import final_words


@dataclass(frozen=True, eq=False)
class Counts:
    """Documents by terms, with int32 counts and sorted int32 indices. `terms` are sorted by code point."""

    matrix: csr_array
    terms: pl.Series


@dataclass(frozen=True, eq=False)
class ShardCounts:
    """One shard's counts. Its terms are not spelled out yet, since most of them recur in other shards.

    Word i of `ngrams` is the i-th of the sorted `words`, counted from 1.
    """

    matrix: csr_array
    words: pl.Series
    ngrams: Ngrams


def count(texts: pl.Series, rules: TokenRules) -> Counts:
    """The counts of texts that are few enough to be one shard."""
    return merge_counts([count_shard(texts, rules)])


def count_shard(texts: pl.Series, rules: TokenRules) -> ShardCounts:
    """Count one shard's texts. A missing text counts as an empty one."""
    tokens = tokenize(texts, rules)
    words, word_of_type = _ranked(final_words(tokens.types, rules))
    # scikit-learn's n-grams run on over breaks and removed words.
    stops = tokens.breaks() if rules.preset != "sklearn" and max(rules.ngrams) > 1 else np.empty(0, np.bool_)
    ids, row_starts = tokens.ids, tokens.row_starts
    # The text and the tokens' positions would otherwise double the peak of memory.
    del tokens
    continues = np.empty(len(ids), np.bool_)
    _keep_words(ids, row_starts, word_of_type, stops, continues)
    ngrams, nodes = find_ngrams(ids[: row_starts[-1]], continues[: row_starts[-1]], len(words), rules.ngrams)
    del ids
    return ShardCounts(count_by_row(nodes, row_starts, *ngrams.columns()), words, ngrams)


def merge_counts(shards: list[ShardCounts], map_shards: Map = map_in_turn) -> Counts:
    """The shards' rows, one shard after another, over all of their terms. It empties the list, to free their memory."""
    words, ranks = _ranked(pl.concat([shard.words for shard in shards]))
    ranks_by_shard = np.split(ranks, np.cumsum([len(shard.words) for shard in shards[:-1]], dtype=np.int64))
    ngrams, nodes = unite_ngrams([shard.ngrams for shard in shards], ranks_by_shard, len(words))
    columns, width = ngrams.columns()
    parts = {number: (shard.matrix, _own_columns(columns, nodes[number])) for number, shard in enumerate(shards)}
    del shards[:], nodes
    jobs: list[Callable[[], Any]] = [
        partial(_stack, parts, width, map_shards),
        partial(ngrams.spell, words, columns, width),
    ]
    matrix, terms = map_shards(operator.call, jobs)
    # N-grams sort as their words do, unless a pattern lets a word hold a space or something that sorts before one.
    if max(ngrams.lengths) > 1 and words.str.contains(r"[\x00-\x20]").any():
        terms, ranks = _ranked(terms)
        matrix = _stack({0: (matrix, ranks - 1)}, len(terms))
        matrix.sum_duplicates()
    return Counts(matrix, terms)


def _ranked(words: pl.Series) -> tuple[pl.Series, NDArray[np.int32]]:
    """The distinct words in order, and each word's position among them, counted from 1. A missing word has 0."""
    ranks = words.rank("dense").fill_null(0).to_numpy().astype(np.int32)
    example = np.zeros(ranks.max(initial=0) + 1, np.int64)
    example[ranks] = np.arange(len(ranks))
    return words.gather(example[1:]), ranks


def _own_columns(columns: Codes, nodes: Codes) -> Codes:
    """Where a shard's columns are among all. Terms keep their order, so these are its nodes' columns, sorted."""
    renumber(nodes, columns, own := np.empty_like(nodes))
    own.sort()
    return own[np.searchsorted(own, np.int32(0)) :]


def _stack(parts: dict[int, tuple[csr_array, Codes]], width: int, map_shards: Map = map_in_turn) -> csr_array:
    """Each part is a matrix and the new numbers of its columns. It is let go as soon as it is placed."""
    indptr = np.cumsum(np.concatenate([[0], *(np.diff(matrix.indptr) for matrix, _ in parts.values())]), dtype=np.int64)
    if indptr[-1] > np.iinfo(np.int32).max:
        raise DataError(
            "the matrix would have over 2,147,483,647 counts, which is the limit",
            "use fewer documents, as with `slice_sample()`, or shorter `ngrams`",
        )
    indices, data = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.int32)
    bounds = np.cumsum([0, *(matrix.nnz for matrix, _ in parts.values())])

    def place(number: int) -> None:
        (matrix, columns), span = parts.pop(number), slice(bounds[number], bounds[number + 1])
        renumber(matrix.indices, columns, indices[span])
        data[span] = matrix.data

    map_shards(place, list(parts))
    return csr_array((data, indices, indptr.astype(np.int32)), shape=(len(indptr) - 1, width))


@kernel()
def _keep_words(
    ids: Codes,
    row_starts: NDArray[np.int64],
    word_of_type: Codes,
    stops: NDArray[np.bool_],
    continues: NDArray[np.bool_],
) -> None:
    """Turn `ids` and `row_starts`, in place, into those of the words that are kept. Word 0 is a removed word.

    With `stops`, an n-gram ends at each of them and at each removed word. Without, it ends only with its row.
    """
    kept, start, may_stop = 0, row_starts[0], len(stops) > 0
    for row in range(1, len(row_starts)):
        is_open = False
        for token in range(np.uint64(start), np.uint64(row_starts[row])):
            word = word_of_type[np.uint32(ids[token])]
            ids[np.uint64(kept)] = word
            continues[np.uint64(kept)] = is_open & (not (may_stop and stops[token]))
            is_open = (word != 0) | (is_open & (not may_stop))
            kept += word != 0
        start, row_starts[row] = row_starts[row], kept
