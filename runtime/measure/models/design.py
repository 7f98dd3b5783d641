"""From a table's counts and columns to a design matrix. What is learned from some rows can be applied to any."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from ...data.expressions.types import as_floats, as_texts, days_of
from ...errors import DataError
from ...represent import weighting
from ...represent.counts import Counts
from ...represent.weighting import Vocabulary, Weighting
from .quadratic import Floats

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Predictors:
    """A formula's right side, for every row of a table. Each column is named as it is written there."""

    columns: tuple[pl.Series, ...] = ()
    counts: tuple[Counts, ...] = ()

    def complete(self, rows: int) -> NDArray[np.bool_]:
        """Which rows have every column."""
        complete = np.ones(rows, np.bool_)
        for column in self.columns:
            complete &= column.is_not_null().to_numpy()
        return complete


@dataclass(frozen=True)
class Numbers:
    name: str
    centre: float


@dataclass(frozen=True)
class Levels:
    """A dummy for each level but the first `omitted`. `shares` are the levels' shares of the training rows."""

    name: str
    levels: tuple[str, ...]
    shares: Floats
    omitted: int


@dataclass(frozen=True)
class Encoded:
    """`strangers` has, for a factor, the rows with a new level, its dummies' shares, and the column where they end."""

    matrix: sparse.csr_array
    strangers: list[tuple[NDArray[np.bool_], Floats, int]]

    def times(self, weights: sparse.csc_array) -> Floats:
        """The features times each column of `weights`. A new level gets the mean effect of the known ones."""
        by_feature = weights.tocsr()
        used = np.flatnonzero(np.diff(by_feature.indptr))
        matrix = self.matrix if len(used) == self.matrix.shape[1] else self.matrix[:, used]
        sums: Floats = matrix @ by_feature[used].toarray()
        for rows, shares, end in self.strangers:
            sums[rows] += shares @ by_feature[end - len(shares) : end]
        return sums


@dataclass(frozen=True)
class Design:
    """The features that some rows taught: first the columns', then each vocabulary's."""

    columns: tuple[Numbers | Levels, ...]
    vocabularies: tuple[Vocabulary, ...]

    @property
    def widths(self) -> list[int]:
        own = [len(each.levels) - each.omitted if isinstance(each, Levels) else 1 for each in self.columns]
        return own + [len(vocabulary.terms) for vocabulary in self.vocabularies]

    @property
    def unpenalised(self) -> int:
        return sum(self.widths[: len(self.columns)])

    def centres(self) -> Floats:
        """What is subtracted from each feature."""
        own = [each.centre if isinstance(each, Numbers) else 0.0 for each in self.columns]
        return np.repeat(own + [0.0] * len(self.vocabularies), self.widths)

    def names(self) -> pl.Series:
        """Dummies are named as R names them."""
        own = [
            each.name + level
            for each in self.columns
            for level in (each.levels[each.omitted :] if isinstance(each, Levels) else ("",))
        ]
        return pl.concat([pl.Series("term", own, pl.String), *(each.terms for each in self.vocabularies)])

    def encode(self, predictors: Predictors, rows: Rows) -> Encoded:
        parts, strangers = [], []
        for (each, whole), end in zip(self._paired(predictors), np.cumsum(self.widths), strict=False):
            column = whole.gather(rows)
            parts.append(_encode(each, column))
            if isinstance(each, Levels) and (new := codes_of(column, each.levels) < 0).any():
                strangers.append((new, each.shares[each.omitted :], int(end)))
        for counts, vocabulary in zip(predictors.counts, self.vocabularies, strict=True):
            parts.append(weighting.apply(counts, vocabulary, rows))
        return Encoded(parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr"), strangers)

    def new_levels(self, columns: tuple[pl.Series, ...]) -> dict[str, list[str]]:
        """For each factor, those of its levels that training did not meet."""
        found = {
            each.name: [level for level in levels_in(column) if level not in known]
            for each, column in self._paired(Predictors(columns))
            if isinstance(each, Levels) and (known := set(each.levels))
        }
        return {name: levels for name, levels in found.items() if levels}

    def _paired(self, predictors: Predictors) -> list[tuple[Numbers | Levels, pl.Series]]:
        return list(zip(self.columns, predictors.columns, strict=True))


def learn_design(predictors: Predictors, weightings: tuple[Weighting, ...], rows: Rows, has_baseline: bool) -> Design:
    """`has_baseline` says that a free intercept will stand for each factor's first level and each number's mean."""
    columns: list[Numbers | Levels] = []
    for whole in predictors.columns:
        column = whole.gather(rows)
        if is_categorical(column):
            levels = levels_in(column)
            shares = np.bincount(codes_of(column, levels)) / len(rows)
            columns.append(Levels(column.name, levels, shares, omitted=int(has_baseline)))
        else:
            columns.append(Numbers(column.name, float(numbers_of(column).mean()) if has_baseline else 0.0))
    pairs = zip(predictors.counts, weightings, strict=True)
    return Design(tuple(columns), tuple(weighting.learn(counts, each, rows) for counts, each in pairs))


def is_categorical(column: pl.Series) -> bool:
    return column.dtype in (pl.String, pl.Boolean, pl.Enum)


def levels_in(column: pl.Series) -> tuple[str, ...]:
    """The categories that occur, in a factor's own order, or else sorted."""
    return tuple(as_texts(column.drop_nulls().unique().sort()))


def codes_of(column: pl.Series, levels: tuple[str, ...]) -> Rows:
    """Each value's place among `levels`, or -1."""
    places = as_texts(column).cast(pl.Enum(levels), strict=False).to_physical()
    return places.cast(pl.Int64).fill_null(-1).to_numpy()


def numbers_of(column: pl.Series) -> Floats:
    return days_of(column) if column.dtype.is_temporal() else as_floats(column)


def finite(column: pl.Series, role: str) -> pl.Series:
    if column.dtype.is_float() and (count := int((~column.is_finite()).sum())):
        raise DataError(
            f"the {role} `{column.name}` is not finite in every row",
            "drop those rows with `filter()`; for the logarithm of a column with zeros, use `log1p()`",
            f"it is infinite in {count:,} of {len(column):,} rows",
        )
    return column


def _encode(learned: Numbers | Levels, column: pl.Series) -> sparse.csr_array:
    if isinstance(learned, Levels) != is_categorical(column):
        was = "categories" if isinstance(learned, Levels) else "numbers"
        raise DataError(
            f"`{column.name}` held {was} when the model was fitted, and does not here",
            "convert it with `as.character()` or `as.numeric()` first",
        )
    if isinstance(learned, Numbers):
        return sparse.csr_array((numbers_of(column) - learned.centre)[:, None])
    dummies = codes_of(column, learned.levels) - learned.omitted
    present = dummies >= 0
    parts = (np.ones(present.sum()), dummies[present].astype(np.int32), np.append(0, present.cumsum()).astype(np.int32))
    return sparse.csr_array(parts, shape=(len(column), len(learned.levels) - learned.omitted))
