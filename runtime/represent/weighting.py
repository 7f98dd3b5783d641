"""From raw counts to features. Learning is apart from applying, so that no row teaches its own fold."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..errors import DataError
from ..kernels import kernel
from .counts import Counts

Rows = NDArray[np.integer] | NDArray[np.bool_] | None


@dataclass(frozen=True)
class Weighting:
    """Which terms are features, and what a count becomes. The defaults leave the counts as they are."""

    min_docs: int = 1
    max_share: float = 1.0
    max_features: int | None = None
    binary: bool = False
    idf: bool = False
    sublinear: bool = False
    normalize: bool = False


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What some rows taught: the sorted terms that are features, their columns in those rows' counts, and their idf."""

    terms: pl.Series
    columns: NDArray[np.int32]
    scale: NDArray[np.float64]
    weighting: Weighting


def learn(counts: Counts, weighting: Weighting, rows: Rows = None) -> Vocabulary:
    """The vocabulary of `rows` (positions or a mask; by default all). No other row has any effect on it."""
    positions = _positions(counts, rows)
    documents, uses = term_totals(counts, positions)
    columns = np.flatnonzero(documents >= max(weighting.min_docs, 1))
    if weighting.max_share < 1:
        # Dividing keeps the bound inclusive: 0.29 * 100 is less than 29.
        columns = columns[documents[columns] / len(positions) <= weighting.max_share]
    if weighting.max_features is not None and len(columns) > weighting.max_features:
        frequency = (documents if weighting.binary else uses)[columns]
        columns = np.sort(columns[np.argsort(-frequency, kind="stable")[: weighting.max_features]])
    if len(columns) == 0:
        raise _empty_vocabulary(len(positions), int(np.count_nonzero(documents)))
    scale = np.log((1 + len(positions)) / (1 + documents[columns])) + 1 if weighting.idf else np.ones(len(columns))
    terms = counts.terms if len(columns) == len(counts.terms) else counts.terms.gather(columns)
    return Vocabulary(terms, columns.astype(np.int32), scale, weighting)


def apply(counts: Counts, vocabulary: Vocabulary, rows: Rows = None) -> csr_array:
    """The features of `rows`, as float64 with sorted indices. `counts` may be another corpus's, with other terms."""
    positions = _positions(counts, rows)
    matrix, weighting = counts.matrix, vocabulary.weighting
    row_starts = matrix.indptr.astype(np.int64)
    most = int((row_starts[positions + 1] - row_starts[positions]).sum())
    indptr, indices, values = np.zeros(len(positions) + 1, np.int32), np.empty(most, np.int32), np.empty(most)
    _weigh(
        (row_starts, matrix.indices, matrix.data),
        positions,
        _feature_of_column(counts, vocabulary),
        vocabulary.scale,
        (weighting.binary, weighting.sublinear, weighting.normalize),
        (indptr, indices, values),
    )
    indices.resize(indptr[-1], refcheck=False)
    values.resize(indptr[-1], refcheck=False)
    return csr_array((values, indices, indptr), shape=(len(positions), len(vocabulary.terms)))


def term_totals(counts: Counts, rows: Rows = None) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each term, how many of `rows` have it, and how often they use it."""
    matrix = counts.matrix
    totals = np.zeros((matrix.shape[1], 2), np.int64)
    _add_up(matrix.indptr.astype(np.int64), matrix.indices, matrix.data, _positions(counts, rows), totals)
    return totals[:, 0], totals[:, 1]


def _positions(counts: Counts, rows: Rows) -> NDArray[np.int64]:
    if rows is None:
        return np.arange(counts.matrix.shape[0], dtype=np.int64)
    return np.flatnonzero(rows) if rows.dtype == np.bool_ else np.array(rows, np.int64)


def _feature_of_column(counts: Counts, vocabulary: Vocabulary) -> NDArray[np.int32]:
    """For each column of `counts`, its place among the features, or -1."""
    terms, columns = counts.terms, vocabulary.columns
    if terms is vocabulary.terms:
        return np.arange(len(terms), dtype=np.int32)
    features = np.full(len(terms), -1, np.int32)
    if columns[-1] < len(terms) and terms.gather(columns).equals(vocabulary.terms):
        features[columns] = np.arange(len(columns))
    elif len(terms):
        nearest = terms.search_sorted(vocabulary.terms, side="left").clip(upper_bound=len(terms) - 1)
        found = (terms.gather(nearest) == vocabulary.terms).to_numpy()
        features[nearest.to_numpy()[found]] = np.flatnonzero(found)
    return features


def _empty_vocabulary(documents: int, terms: int) -> DataError:
    if terms == 0:
        return DataError(
            "the vocabulary is empty: no document has a term",
            "check the text column, the tokenizer's `pattern`, `stopwords` and `ngrams`, and any `vocabulary`",
            f"{documents:,} documents were read",
        )
    return DataError(
        "the vocabulary is empty: `min_docs` and `max_share` leave no term",
        "lower `min_docs` or raise `max_share`",
        f"{documents:,} documents have {terms:,} distinct terms",
    )


@kernel()
def _add_up(
    indptr: NDArray[np.int64],
    indices: NDArray[np.int32],
    data: NDArray[np.int32],
    rows: NDArray[np.int64],
    totals: NDArray[np.int64],
) -> None:
    for row in rows:
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = np.uint32(indices[at])
            totals[column, 0] += 1
            totals[column, 1] += data[at]


@kernel()
def _weigh(
    counts: tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]],
    rows: NDArray[np.int64],
    feature_of_column: NDArray[np.int32],
    scale: NDArray[np.float64],
    options: tuple[bool, bool, bool],
    features: tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]],
) -> None:
    row_starts, columns, uses = counts
    binary, sublinear, normalize = options
    indptr, indices, values = features
    filled = 0
    for place in range(len(rows)):
        first, squares = filled, 0.0
        for at in range(np.uint64(row_starts[rows[place]]), np.uint64(row_starts[rows[place] + 1])):
            feature = feature_of_column[np.uint32(columns[at])]
            if feature < 0:
                continue
            value = 1.0 if binary else float(uses[at])
            if sublinear and value > 1:
                value = 1 + np.log(value)
            value *= scale[np.uint32(feature)]
            indices[np.uint64(filled)] = feature
            values[np.uint64(filled)] = value
            squares += value * value
            filled += 1
        if normalize:
            length = np.sqrt(squares)
            for at in range(np.uint64(first), np.uint64(filled)):
                values[at] /= length
        indptr[place + 1] = filled
