"""A formula's terms as columns, coded and named as R's `model.matrix()` does."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

import numpy as np
import polars as pl

from ..arrays import Floats
from ..errors import DataError

INTERCEPT = "(Intercept)"
MOST_COEFFICIENTS = 2_000
MOST_ENTRIES = 200_000_000

Term = tuple[str, ...]


def is_categorical(column: pl.Series) -> bool:
    return not (column.dtype.is_numeric() or column.dtype.is_temporal())


def numbers(column: pl.Series) -> Floats:
    """As in R, a date counts days and a time seconds. A missing value is NaN."""
    if column.dtype == pl.Datetime:
        column = column.dt.epoch("us") / 1e6
    return np.asarray((column.to_physical() if column.dtype == pl.Date else column).to_numpy(), np.float64)


def levels_of(column: pl.Series) -> list[str]:
    """The classes that occur: in a factor's own order, or by code point, as `factor()` sorts them."""
    if column.dtype == pl.Boolean:
        return ["FALSE", "TRUE"]
    return column.drop_nulls().unique().sort().to_list()


def is_level(column: pl.Series, level: str) -> Floats:
    return numbers(column == (level == "TRUE" if column.dtype == pl.Boolean else level))


def model_matrix(
    variables: Mapping[str, pl.Series], terms: Sequence[Term], intercept: bool, rows: int
) -> tuple[Floats, list[str]]:
    """The columns and their names. Each term lists the variables that it multiplies."""
    levels = {name: levels_of(column) for name, column in variables.items() if is_categorical(column)}
    codings = _codings(terms, levels, intercept)
    width = intercept + sum(prod(map(len, coding)) for coding in codings)
    if width > MOST_COEFFICIENTS or width * rows > MOST_ENTRIES:
        widest = max(levels, key=lambda name: len(levels[name]), default="group")
        raise DataError(
            f"the formula has too many coefficients: the limit is {MOST_COEFFICIENTS:,}, and {MOST_ENTRIES:,} for "
            "coefficients times rows",
            f"if `{widest}` holds numbers, use `as.numeric()`; if groups, absorb them: `y ~ x | {widest}`",
            f"it has {width:,} coefficients and {rows:,} rows",
        )
    matrix, names = np.ones((rows, width), order="F"), [INTERCEPT] * intercept
    for term, coding in zip(terms, codings, strict=True):
        # R lets the first variable's levels vary fastest.
        for chosen in product(*reversed(coding)):
            parts = list(zip(term, reversed(chosen), strict=True))
            for name, level in parts:
                matrix[:, len(names)] *= (
                    is_level(variables[name], level) if name in levels else numbers(variables[name])
                )
            names.append(":".join(name + level for name, level in parts))
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise DataError("two coefficients would have the same name", "rename one of the columns", f"`{twice[0]}`")
    return matrix, names


def _codings(terms: Sequence[Term], levels: Mapping[str, list[str]], intercept: bool) -> list[list[list[str]]]:
    """For each variable of each term, the levels that get a column. A number has one, with no name."""
    codings = []
    has_constant = intercept
    for position, term in enumerate(terms):
        coding = []
        for name in term:
            if name not in levels:
                coding.append([""])
                continue
            # The first level is left out where the rest of the term is in the model already.
            rest = set(term) - {name}
            is_spanned = not rest or any(rest <= set(earlier) for earlier in terms[:position])
            coding.append(levels[name][1:] or levels[name] if is_spanned and has_constant else levels[name])
            has_constant = True
        codings.append(coding)
    return codings
