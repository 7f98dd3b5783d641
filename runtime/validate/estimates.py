"""What `validate()` and `compare()` return: metrics that carry their own sampling error.

An interval and a p-value are two readings of one test, so a two-sided p-value is below 0.05 exactly where the 95%
interval leaves out the value.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

from ..errors import DataError

Group = tuple[tuple[str, str], ...]
"""Columns and their values as `results.csv` spells them: (("recent", "TRUE"), ("class", "hawkish"))."""


@dataclass(frozen=True)
class Estimate:
    """One metric, in one group of one sample.

    `error` is a standard error on the metric's `scale`, and NaN where the metric has no interval. The scales are:
    "plain"; "log", for a positive metric; "shortfall", the log of one minus the metric; "share", between 0 and 1, where
    `error` is one over the root of the effective number of rows, as in Wilson's interval; and "signed", which is
    "share" stretched to lie between -1 and 1.
    """

    metric: str
    value: float
    n: int
    scale: str = "plain"
    error: float = math.nan
    freedom: float = math.inf
    sample: str = "all"
    group: Group = ()

    def interval(self) -> tuple[float, float]:
        """The 95% interval, or two NaNs."""
        reach = float(special.stdtrit(self.freedom, 0.975)) * self.error
        if self.scale == "share":
            return _wilson(self.value, reach)
        if self.scale == "signed":
            low, high = _wilson((self.value + 1) / 2, reach)
            return float(np.minimum(2 * low - 1, self.value)), float(np.maximum(2 * high - 1, self.value))
        if self.scale == "plain":
            return self.value - reach, self.value + reach
        factor = math.inf if reach > 700 else math.exp(reach)
        if self.scale == "log":
            return self.value / factor, self.value * factor
        return 1 - (1 - self.value) * factor, 1 - (1 - self.value) / factor

    def p_value(self, operator: str, bound: float) -> float:
        """The p-value for the claim "metric OPERATOR bound", where the operator is ">", "<" or "!="."""
        if math.isnan(self.value) or math.isnan(self.error):
            raise DataError(
                f"`{self.metric}` has no interval in {_place(self.sample, self.group)}, so it can't be tested",
                "name a metric that has `low` and `high` in results.csv; one row or one cluster gives none",
            )
        distance, error = self._distance_from(bound)
        if distance == 0 and error == 0:
            return 1.0
        t = distance / error if error > 0 else math.copysign(math.inf, distance)
        tail = float(special.stdtr(self.freedom, {">": -t, "<": t, "!=": -abs(t)}[operator]))
        return 2 * tail if operator == "!=" else tail

    def _distance_from(self, bound: float) -> tuple[float, float]:
        """How far the metric lies above the bound, and the standard error of that if the bound is the truth."""
        value = self.value
        if self.scale == "signed":
            value, bound = (value + 1) / 2, (bound + 1) / 2
        if self.scale in ("share", "signed"):
            return value - bound, self.error * math.sqrt(max(bound * (1 - bound), 0))
        if self.scale == "plain":
            return value - bound, self.error
        above, below = (value, bound) if self.scale == "log" else (1 - bound, 1 - value)
        return (math.log(above / below), self.error) if min(above, below) > 0 else (value - bound, 0.0)


@dataclass(frozen=True)
class Estimates:
    """All the metrics of a step. `tested_sample` is the one that hypotheses read: "holdout", or "all" with none."""

    rows: tuple[Estimate, ...]
    tested_sample: str = "all"

    def find(self, metric: str, group: Mapping[str, str] | None = None, sample: str | None = None) -> Estimate:
        """The one estimate so named. `group` may be left out where the metric has only one row."""
        sample = sample or self.tested_sample
        in_sample = [row for row in self.rows if row.sample == sample]
        if not in_sample:
            raise DataError(
                f"the sample `{sample}` has no rows with both an estimate and a truth",
                "check the condition of holdout() and the filters after it",
            )
        named = [row for row in in_sample if row.metric == metric]
        if not named:
            metrics = ", ".join(dict.fromkeys(row.metric for row in in_sample))
            raise DataError(f"there is no metric `{metric}` in the sample `{sample}`", "", f"it has: {metrics}")
        wanted = dict(group or {})
        for row in named:
            if dict(row.group) == wanted or (not wanted and len(named) == 1):
                return row
        groups = "; ".join(_spell(row.group) or "no group" for row in named[:20])
        raise DataError(
            f"`{metric}` is not reported for {_place(sample, tuple(wanted.items()))}",
            'pick one row with `group`, as results.csv spells it: group = c(class = "hawkish")',
            f"it is reported for: {groups}",
        )


def _wilson(share: float, reach: float) -> tuple[float, float]:
    if math.isnan(share + reach):
        return math.nan, math.nan
    pull = reach * reach
    centre = share + pull / 2
    half = reach * math.sqrt(max(share * (1 - share), 0) + pull / 4)
    # Rounding must not leave a share of 0 or 1 outside its own interval.
    low, high = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
    return min(max(low, 0.0), share), max(min(high, 1.0), share)


def _spell(group: Group) -> str:
    return ", ".join(f"{column}={value}" for column, value in group)


def _place(sample: str, group: Group) -> str:
    return f"the group `{_spell(group)}` of the sample `{sample}`" if group else f"the sample `{sample}` as a whole"
