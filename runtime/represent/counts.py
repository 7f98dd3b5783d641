"""Raw counts of terms: each shard is counted alone, and the shards are merged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..data.shards import Map, map_in_turn
from ..errors import DataError
from .ngrams import count_ngrams, unite_ngrams
from .rules import TokenRules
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

    Row j of `ngrams` is column j's term: positions in the sorted `words`, counted from 1, and padded with 0.
    """

    matrix: csr_array
    words: pl.Series
    ngrams: NDArray[np.int32]


def count(texts: pl.Series, rules: TokenRules) -> Counts:
    """The counts of texts that are few enough to be one shard."""
    return merge_counts([count_shard(texts, rules)])


def count_shard(texts: pl.Series, rules: TokenRules) -> ShardCounts:
    """Count one shard's texts. A missing text counts as an empty one."""
    tokens = tokenize(texts, rules)
    words, word_of_type = _ranked(final_words(tokens.types, rules))
    # scikit-learn's n-grams run on over breaks and removed words.
    breaks = tokens.breaks() if rules.preset != "sklearn" and max(rules.ngrams) > 1 else None
    ids, row_starts = tokens.ids, tokens.row_starts
    # The text and the tokens' positions would otherwise double the peak of memory.
    del tokens
    matrix, ngrams = count_ngrams(ids, row_starts, word_of_type, rules.ngrams, breaks)
    return ShardCounts(matrix, words, ngrams)


def merge_counts(shards: Sequence[ShardCounts], map_shards: Map = map_in_turn) -> Counts:
    """The shards' rows, one shard after another, over all of their terms."""
    words, ranks = _ranked(pl.concat([shard.words for shard in shards]))
    ranks_by_shard = np.split(ranks, np.cumsum([len(shard.words) for shard in shards[:-1]], dtype=np.int64))
    ngrams, columns = unite_ngrams([shard.ngrams for shard in shards], ranks_by_shard, len(words))
    counts = Counts(_stack([shard.matrix for shard in shards], columns, len(ngrams), map_shards), _spell(ngrams, words))
    # N-grams sort as their words do, unless a pattern lets a word hold a space or something that sorts before one.
    if ngrams.shape[1] > 1 and words.str.contains(r"[\x00-\x20]").any():
        return _sorted_by_spelling(counts)
    return counts


def _ranked(words: pl.Series) -> tuple[pl.Series, NDArray[np.int32]]:
    """The distinct words in order, and each word's position among them, counted from 1. A missing word has 0."""
    ranks = words.rank("dense").fill_null(0).to_numpy().astype(np.int32)
    example = np.zeros(ranks.max(initial=0) + 1, np.int64)
    example[ranks] = np.arange(len(ranks))
    return words.gather(example[1:]), ranks


def _stack(
    matrices: Sequence[csr_array], columns: Sequence[NDArray[np.int32]], width: int, map_shards: Map = map_in_turn
) -> csr_array:
    lengths = np.concatenate([[0], *(np.diff(matrix.indptr) for matrix in matrices)])
    indptr = np.cumsum(lengths, dtype=np.int64)
    if indptr[-1] > np.iinfo(np.int32).max:
        raise DataError(
            "the matrix would have over 2,147,483,647 counts, which is the limit",
            "use fewer documents, as with `slice_sample()`, or shorter `ngrams`",
        )
    indices, data = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.int32)
    bounds = np.cumsum([0, *(matrix.nnz for matrix in matrices)])

    def place(shard: int) -> None:
        span = slice(bounds[shard], bounds[shard + 1])
        np.take(columns[shard], matrices[shard].indices, out=indices[span], mode="clip")
        data[span] = matrices[shard].data

    map_shards(place, range(len(matrices)))
    return csr_array((data, indices, indptr.astype(np.int32)), shape=(len(indptr) - 1, width))


def _spell(ngrams: NDArray[np.int32], words: pl.Series) -> pl.Series:
    padded = pl.concat([pl.Series(words.name, [None], pl.String), words], rechunk=True)
    places = pl.DataFrame({str(place): padded.gather(ngrams[:, place]) for place in range(ngrams.shape[1])})
    spelled = places.lazy().select(term=pl.concat_str(pl.all(), separator=" ", ignore_nulls=True))
    return spelled.collect(engine="streaming").to_series().rechunk()


def _sorted_by_spelling(counts: Counts) -> Counts:
    terms, ranks = _ranked(counts.terms)
    matrix = _stack([counts.matrix], [ranks - 1], len(terms))
    matrix.sum_duplicates()
    return Counts(matrix, terms)
