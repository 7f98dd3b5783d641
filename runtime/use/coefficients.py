"""What `regress()` returns."""

import math
from dataclasses import dataclass

import polars as pl

from ...dsl.diagnostics import did_you_mean, listing
from ..errors import DataError
from ..validate.estimates import Estimate
from .moments import Moments


@dataclass(frozen=True)
class Coefficient:
    """`freedom` is infinite for a z statistic. The last three are those of a corrected regression."""

    term: str
    value: float
    se: float
    freedom: float
    naive: float = math.nan
    labelled: float = math.nan
    power: float = math.nan


@dataclass(frozen=True)
class Regression:
    """`collinear` names the dropped terms. `labels` counts the labelled rows, and is zero with no correction."""

    coefficients: tuple[Coefficient, ...]
    rows: int
    r2: float
    collinear: tuple[str, ...] = ()
    labels: int = 0
    moments: Moments | None = None

    def position(self, term: str) -> int:
        """Where a term is. Its name may lack its backticks, and give an interaction's parts in any order."""
        terms = [coefficient.term for coefficient in self.coefficients]
        if term in terms:
            return terms.index(term)
        if len(alike := [place for place, name in enumerate(terms) if _parts(name) == _parts(term)]) == 1:
            return alike[0]
        if _parts(term) in map(_parts, self.collinear):
            hint = "drop from the formula the term or fixed effect that it repeats"
            raise DataError(f"the term `{term}` was dropped as collinear, so it has no coefficient to test", hint)
        # A draft needs these names, and they tell nothing sealed: its regressions have no held-out rows.
        hint = f"its terms are {listing(terms, 20)}; {did_you_mean(term, terms)}".rstrip("; ")
        raise DataError(f"the regression has no term `{term}`", hint)

    def estimate(self, coefficient: Coefficient) -> Estimate:
        return Estimate(coefficient.term, coefficient.value, self.rows, "plain", coefficient.se, coefficient.freedom)

    def table(self) -> pl.DataFrame:
        """A row for each coefficient."""
        rows = []
        for coefficient in self.coefficients:
            estimate = self.estimate(coefficient)
            low, high = estimate.interval()
            row = {"term": coefficient.term, "estimate": coefficient.value, "se": coefficient.se}
            row |= {"p": estimate.p_value("!=", 0), "low": low, "high": high}
            if self.labels:
                row |= {"naive_estimate": coefficient.naive, "labelled_estimate": coefficient.labelled}
                row |= {"power": coefficient.power}
            rows.append({name: None if value != value else value for name, value in row.items()})
        return pl.DataFrame(rows, schema=dict.fromkeys(rows[0], pl.Float64) | {"term": pl.String})


def _parts(term: str) -> list[str]:
    return sorted(term.replace("`", "").split(":"))
