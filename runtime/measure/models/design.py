"""From a table's counts and columns to a design matrix. What is learned from some rows can be applied to any."""

from dataclasses import dataclass
from functools import reduce
from itertools import product
from math import prod

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from ...arrays import Floats
from ...data.expressions.types import as_floats, as_texts, days_of
from ...errors import DataError
from ...represent import weighting
from ...represent.counts import Counts
from ...represent.weighting import Vocabulary

Rows = NDArray[np.int64]
# For each term of a formula, the places of the columns that it multiplies.
Products = tuple[tuple[int, ...], ...]

MOST_DUMMIES = 1_000_000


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
class Variable:
    """One column in one term. `place` is its place among the predictors' columns.

    A factor has a dummy for each level but the first `omitted`, and `shares` are the levels' shares of the training
    rows. A number has no levels.
    """

    name: str
    place: int
    levels: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()
    omitted: int = 0

    @property
    def names(self) -> list[str]:
        return [self.name + level for level in self.levels[self.omitted :]] if self.levels else [self.name]

    def coding(self) -> sparse.csr_array:
        """The dummies of each level, and last those of a new level, which is a mixture of the known ones."""
        if not self.levels:
            return sparse.csr_array([[1.0]])
        rows = [sparse.eye_array(len(self.levels), format="csr"), sparse.csr_array([self.shares])]
        return sparse.vstack(rows, format="csr")[:, self.omitted :]


@dataclass(frozen=True)
class Term:
    """A product of variables, less `centre`. As in R, the first variable's levels vary fastest."""

    variables: tuple[Variable, ...]
    centre: float = 0.0

    @property
    def width(self) -> int:
        return prod(len(each.levels) - each.omitted for each in self.variables if each.levels)

    def names(self) -> list[str]:
        return [":".join(parts[::-1]) for parts in product(*(each.names for each in self.variables[::-1]))]

    def coding(self) -> sparse.csr_array:
        """The features of each of `cells()`."""
        return reduce(lambda left, right: sparse.kron(right, left, "csr"), (each.coding() for each in self.variables))

    def cells(self, columns: tuple[pl.Series, ...], rows: Rows) -> sparse.csr_array:
        """Each row has the product of its numbers, in the column for its combination of levels."""
        values, cells, count = np.ones(len(rows)), np.zeros(len(rows), np.int64), 1
        for each in self.variables:
            column = columns[each.place].gather(rows)
            _require_same_kind(each, column)
            if each.levels:
                cells += count * (codes_of(column, each.levels) % (len(each.levels) + 1))
                count *= len(each.levels) + 1
            else:
                values *= numbers_of(column)
        parts = (values - self.centre, cells.astype(np.int32), np.arange(len(rows) + 1, dtype=np.int32))
        return sparse.csr_array(parts, shape=(len(rows), count))


@dataclass(frozen=True)
class Encoded:
    """Some rows' features. Those of a term are its cells times its coding, which a new level would make dense."""

    terms: list[tuple[sparse.csr_array, sparse.csr_array]]
    text: sparse.csr_array

    def matrix(self) -> sparse.csr_array:
        return _side_by_side([*(cells @ coding for cells, coding in self.terms), self.text])

    def times(self, weights: sparse.csc_array) -> Floats:
        """The features times each column of `weights`."""
        by_feature = weights.tocsr()
        ends = np.cumsum([0, *(coding.shape[1] for _, coding in self.terms)])
        used = np.flatnonzero(np.diff(by_feature.indptr[ends[-1] :]))
        text = self.text if len(used) == self.text.shape[1] else self.text[:, used]
        sums: Floats = text @ by_feature[ends[-1] + used].toarray()
        for (cells, coding), first, end in zip(self.terms, ends, ends[1:], strict=False):
            sums += cells @ (coding @ by_feature[first:end].toarray())
        return sums


@dataclass(frozen=True)
class Design:
    """The features that some rows taught: first the columns', then each vocabulary's."""

    terms: tuple[Term, ...]
    vocabularies: tuple[Vocabulary, ...]

    @property
    def widths(self) -> list[int]:
        return [term.width for term in self.terms] + [len(vocabulary.terms) for vocabulary in self.vocabularies]

    @property
    def unpenalised(self) -> int:
        return sum(term.width for term in self.terms)

    def centres(self) -> Floats:
        """What is subtracted from each feature."""
        return np.repeat([term.centre for term in self.terms] + [0.0] * len(self.vocabularies), self.widths)

    def names(self) -> pl.Series:
        own = [name for term in self.terms for name in term.names()]
        return pl.concat([pl.Series("term", own, pl.String), *(each.terms for each in self.vocabularies)])

    def encode(self, predictors: Predictors, rows: Rows) -> Encoded:
        pairs = zip(predictors.counts, self.vocabularies, strict=True)
        text = [weighting.apply(counts, vocabulary, rows) for counts, vocabulary in pairs]
        terms = [(term.cells(predictors.columns, rows), term.coding()) for term in self.terms]
        return Encoded(terms, _side_by_side(text or [sparse.csr_array((len(rows), 0))]))

    def new_levels(self, columns: tuple[pl.Series, ...]) -> dict[str, list[str]]:
        """For each factor, those of its levels that training did not meet."""
        found = {
            each.name: [level for level in levels_in(columns[each.place]) if level not in known]
            for term in self.terms
            for each in term.variables
            if (known := set(each.levels))
        }
        return {name: levels for name, levels in found.items() if levels}


def learn_terms(columns: tuple[pl.Series, ...], products: Products, rows: Rows, has_baseline: bool) -> tuple[Term, ...]:
    """`has_baseline` says that a free intercept will stand for each factor's first level and each number's mean."""
    terms = []
    for position, places in enumerate(products):
        # R leaves out a factor's first level where the rest of its term is in the model already.
        earlier = [set(), *map(set, products[:position])] if has_baseline else []
        omits = {place: any(set(places) - {place} <= other for other in earlier) for place in places}
        variables = tuple(_learn_variable(columns[place].gather(rows), place, omits[place]) for place in places)
        if (dummies := prod(len(each.levels) or 1 for each in variables)) > MOST_DUMMIES:
            name = ":".join(each.name for each in variables)
            cause = f"`{name}` makes over {MOST_DUMMIES:,} dummies, which is the limit"
            raise DataError(cause, "merge levels, or use `as.numeric()` if they are numbers", f"it makes {dummies:,}")
        is_centred = has_baseline and not any(each.levels for each in variables)
        terms.append(Term(variables, float(Term(variables).cells(columns, rows).data.mean()) if is_centred else 0.0))
    return tuple(terms)


def _learn_variable(column: pl.Series, place: int, omits_first: bool) -> Variable:
    if not is_categorical(column):
        return Variable(column.name, place)
    levels = levels_in(column)
    shares = np.bincount(codes_of(column, levels)) / len(column)
    return Variable(column.name, place, levels, tuple(shares.tolist()), int(omits_first))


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


def _require_same_kind(learned: Variable, column: pl.Series) -> None:
    if bool(learned.levels) != is_categorical(column):
        was = "categories" if learned.levels else "numbers"
        raise DataError(
            f"`{learned.name}` held {was} when the model was fitted, and does not here",
            "convert it with `as.character()` or `as.numeric()` first",
        )


def _side_by_side(parts: list[sparse.csr_array]) -> sparse.csr_array:
    return parts[0] if len(parts) == 1 else sparse.hstack(parts, format="csr")
