"""Counting n-grams of integer words, by sorting.

Each token becomes a record: the words that start there, and its row. Counting sorts put the records in the order of
their words, so the terms come out sorted, and so does each row of the matrix, with no hashing and no comparisons.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..kernels import kernel

Integers = NDArray[np.int32]


def count_ngrams(
    ids: Integers,
    row_starts: NDArray[np.int64],
    word_of_type: Integers,
    lengths: Sequence[int],
    breaks: NDArray[np.bool_] | None,
) -> tuple[csr_array, Integers]:
    """The matrix, and each column's words, padded with 0. Word 0 is a removed word.

    With `breaks`, an n-gram stops at each of them and at each removed word. Without, it stops only with its row.
    """
    wanted = np.isin(np.arange(max(lengths) + 1), lengths)
    rows = len(row_starts) - 1
    records = np.empty((len(ids), len(wanted)), np.int32)
    cursors = np.zeros(rows + 1, np.int64)
    stops = np.empty(0, np.bool_) if breaks is None else breaks
    filled = _make_records(ids, row_starts, word_of_type, stops, np.cumsum(wanted), records, cursors)
    records, shared = _sort(records[:filled], int(word_of_type.max(initial=0)))

    total = int(cursors[-1])
    indices, ngrams = np.empty(total, np.int32), np.empty((total, len(wanted) - 1), np.int32)
    terms = _deal_to_rows(records, shared, wanted, cursors, indices, ngrams)
    del records, shared
    indptr, data = np.zeros(rows + 1, np.int32), np.empty(total, np.int32)
    _count_runs(cursors, indptr, indices, data)
    for array, length in ((indices, indptr[-1]), (data, indptr[-1]), (ngrams, terms)):
        array.resize((length, *array.shape[1:]), refcheck=False)
    return csr_array((data, indices, indptr), shape=(rows, terms)), ngrams


def unite_ngrams(shards: Sequence[Integers], ranks: Sequence[Integers], words: int) -> tuple[Integers, list[Integers]]:
    """All shards' distinct n-grams in order, and where each shard's own are among them.

    `ranks` gives each shard's words their numbers among all `words`.
    """
    bounds = np.cumsum([0, *map(len, shards)])
    longest = shards[0].shape[1]
    records = np.empty((bounds[-1], longest + 1), np.int32)
    for ngrams, rank, start in zip(shards, ranks, bounds, strict=False):
        _renumber_words(ngrams, np.insert(rank, 0, 0), int(start), records)
    records, shared = _sort(records, words)
    columns = np.empty(len(records), np.int32)
    terms = _number_distinct(records, shared, columns)
    return records[:terms, :longest], np.split(columns, bounds[1:-1])


def _sort(records: Integers, words: int) -> tuple[Integers, NDArray[np.uint8]]:
    """The records by their words, and how many leading words each shares with the one before. Overwrites `records`."""
    spare = np.empty_like(records)
    for place in reversed(range(records.shape[1] - 1)):
        _sort_by_place(records, place, np.zeros(words + 2, np.uint32), spare)
        records, spare = spare, records
    shared = np.zeros(len(records) + 1, np.uint8)
    _compare_neighbours(records, shared)
    return records, shared


@kernel()
def _make_records(
    ids: Integers,
    row_starts: NDArray[np.int64],
    word_of_type: Integers,
    stops: NDArray[np.bool_],
    wanted_up_to: NDArray[np.int64],
    records: Integers,
    ngram_starts: NDArray[np.int64],
) -> int:
    """Fill `records`, and `ngram_starts` with the number of n-grams before each row. Returns how many records."""
    longest = records.shape[1] - 1
    filled = ngrams = 0
    for row in range(len(row_starts) - 1):
        run = 0
        for token in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])):
            word = word_of_type[np.uint32(ids[token])]
            if len(stops) and (stops[token] or word == 0):
                run = 0
            if word == 0:
                continue
            run = min(run + 1, longest)
            records[np.uint64(filled), 0] = word
            for place in range(1, longest):
                records[np.uint64(filled), np.uint64(place)] = 0
                if place < run:
                    records[np.uint64(filled - place), np.uint64(place)] = word
            records[np.uint64(filled), np.uint64(longest)] = row
            ngrams += wanted_up_to[np.uint64(run)]
            filled += 1
        ngram_starts[row + 1] = ngrams
    return filled


@kernel()
def _sort_by_place(records: Integers, place: int, cursors: NDArray[np.uint32], ordered: Integers) -> None:
    column, size, width = np.uint64(place), np.uint64(len(records)), np.uint64(records.shape[1])
    for record in range(size):
        cursors[np.uint32(records[record, column] + 1)] += 1
    for word in range(1, len(cursors)):
        cursors[word] += cursors[word - 1]
    for record in range(size):
        bucket = np.uint32(records[record, column])
        to = cursors[bucket]
        cursors[bucket] = to + 1
        # Every record has two fields, and most have no more: spare them the loop.
        ordered[to, 0], ordered[to, 1] = records[record, 0], records[record, 1]
        for field in range(np.uint64(2), width):
            ordered[to, field] = records[record, field]


@kernel()
def _compare_neighbours(records: Integers, shared: NDArray[np.uint8]) -> None:
    for record in range(1, len(records)):
        same, length = True, 0
        for place in range(np.uint64(records.shape[1] - 1)):
            same &= records[np.uint64(record), place] == records[np.uint64(record - 1), place]
            length += same
        shared[np.uint64(record)] = length


@kernel()
def _deal_to_rows(
    records: Integers,
    shared: NDArray[np.uint8],
    wanted: NDArray[np.bool_],
    cursors: NDArray[np.int64],
    indices: Integers,
    ngrams: Integers,
) -> int:
    """Number the terms, and write each use's number into its row. Each cursor moves from its row's start to its end."""
    longest = records.shape[1] - 1
    terms = 0
    for first in range(np.uint64(len(records))):
        for length in range(shared[first] + 1, longest + 1):
            if not wanted[length] or records[first, length - 1] == 0:
                continue
            for place in range(longest):
                ngrams[terms, place] = records[first, place] if place < length else 0
            record = np.uint64(first)
            while True:
                row = np.uint32(records[record, np.uint64(longest)])
                indices[np.uint64(cursors[row])] = terms
                cursors[row] += 1
                record += np.uint64(1)
                if shared[record] < length:
                    break
            terms += 1
    return terms


@kernel()
def _count_runs(row_ends: NDArray[np.int64], indptr: Integers, indices: Integers, data: Integers) -> None:
    """Close up each row's repeated indices, in place, and count them."""
    filled = start = 0
    for row in range(len(indptr) - 1):
        previous, run = -1, 0
        for at in range(np.uint64(start), np.uint64(row_ends[row])):
            term = indices[at]
            # Arithmetic, not a branch: whether a term repeats is close to a coin toss.
            repeats = int(term == previous)
            filled += 1 - repeats
            run = run * repeats + 1
            indices[np.uint64(filled - 1)], data[np.uint64(filled - 1)] = term, run
            previous = term
        start = row_ends[row]
        indptr[row + 1] = filled


@kernel()
def _renumber_words(ngrams: Integers, numbers: Integers, start: int, records: Integers) -> None:
    """From `start` on, each record gets an n-gram in the new numbers, and its own position."""
    longest = np.uint64(ngrams.shape[1])
    for ngram in range(np.uint64(len(ngrams))):
        record = np.uint64(start) + np.uint64(ngram)
        for place in range(longest):
            records[record, place] = numbers[np.uint32(ngrams[ngram, place])]
        records[record, longest] = record


@kernel()
def _number_distinct(records: Integers, shared: NDArray[np.uint8], columns: Integers) -> int:
    """Close up the sorted records' repeats, in place, and note at each one's old position which n-gram it is."""
    longest = np.uint64(records.shape[1] - 1)
    terms = 0
    for record in range(np.uint64(len(records))):
        terms += int(shared[record] < longest)
        columns[np.uint32(records[record, longest])] = terms - 1
        for place in range(longest):
            records[np.uint64(terms - 1), place] = records[record, place]
    return terms
