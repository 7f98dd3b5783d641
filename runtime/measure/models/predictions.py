"""What a model says of each row of the table that it was fitted to."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray


@dataclass(frozen=True)
class Predictions:
    """One entry per row of the model's `data`, in that table's order.

    A training row has its out-of-fold prediction. A held-out row, or one with no outcome, has the final fit's.

    truth: the outcome on the formula's scale, Float64 or, for classes, String ("TRUE", "2"); null where missing.
    predicted: of the same type; null where there is none (a missing predictor, the first block of a forward `cv()`).
    scores: rows × classes, NaN where `predicted` is null; None for a regression.
    are_probabilities: whether `scores` sum to one in each row, rather than being an SVM's decision scores.
    classes: the training rows' classes, sorted, which name the columns of `scores`; empty for a regression. A held-out
        row's truth may be none of them.
    positive: the positive one of two classes, else None.
    seen: whether the row's text, as the model receives it, equals a training row's; None if the model reads no text.
    """

    truth: pl.Series
    predicted: pl.Series
    scores: NDArray[np.float64] | None = None
    are_probabilities: bool = True
    classes: tuple[str, ...] = ()
    positive: str | None = None
    seen: NDArray[np.bool_] | None = None
