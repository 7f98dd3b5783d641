"""How much better each model does than the first, on the same rows and the same draws."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from ..errors import DataError
from .bootstrap import Bootstrap
from .estimates import Estimate
from .metrics import share_of_variation


def require_same_truth(truths: Mapping[str, pl.Series]) -> pl.Series:
    """The outcome, which must be the same in every row where two models have one."""
    (first_name, first), *others = truths.items()
    for name, other in others:
        if other.dtype == first.dtype:
            differs = (first - other).abs() > 1e-12 * first.abs() if first.dtype == pl.Float64 else first != other
            if not differs.any():
                continue
        raise DataError(
            f"`{first_name}` and `{name}` predict different outcomes, so their errors can't be compared",
            "give both formulas the same left side, on the same scale",
        )
    return first


def measure_gains(truth: pl.Series, predictions: Mapping[str, pl.Series], bootstrap: Bootstrap) -> list[Estimate]:
    """`accuracy_gain` or `r2_gain` for every model but the first. No value may be missing."""
    (_, first), *others = predictions.items()
    gain = _r2_gain if truth.dtype == pl.Float64 else _accuracy_gain
    with np.errstate(divide="ignore", invalid="ignore"):
        return [replace(gain(truth, first, other, bootstrap), group=(("model", name),)) for name, other in others]


def _r2_gain(truth: pl.Series, first: pl.Series, other: pl.Series, bootstrap: Bootstrap) -> Estimate:
    saved = ((first - truth) ** 2 - (other - truth) ** 2).to_numpy()
    return bootstrap.estimate("r2_gain", share_of_variation(bootstrap, saved, truth.to_numpy()))


def _accuracy_gain(truth: pl.Series, first: pl.Series, other: pl.Series, bootstrap: Bootstrap) -> Estimate:
    won = (other == truth).to_numpy().astype(np.float64) - (first == truth).to_numpy()
    found = bootstrap.estimate("accuracy_gain", bootstrap.total(won) / bootstrap.total())
    # Half a row more for each model to win (Agresti and Min): models that seldom disagree show too little spread.
    return replace(found, error=math.hypot(found.error, 1 / found.n))
