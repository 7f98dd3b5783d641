"""A model's outcome, checked and coded."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from ....dsl.diagnostics import listing
from ...arrays import Floats
from ...data.expressions.types import as_floats, as_texts, type_of
from ...errors import DataError
from .design import Rows, codes_of, is_categorical, levels_in

Kind = Literal["number", "logical", "text", "factor"]

MOST_CLASSES = 1000


@dataclass(frozen=True)
class Target:
    """`values` has a number, or a place in `classes`, for each training row."""

    kind: Kind
    values: Floats
    classes: tuple[str, ...] = ()
    positive: str | None = None

    @property
    def codes(self) -> Rows | None:
        return self.values.astype(np.int64) if self.classes else None

    def typed(self, predicted: pl.Series) -> pl.Series:
        """Predictions in the outcome's own type."""
        if self.kind == "logical":
            return predicted == "TRUE"
        return predicted.cast(pl.Enum(self.classes)) if self.kind == "factor" else predicted


def blank_as_missing(outcome: pl.Series) -> pl.Series:
    """A row that nobody has labelled has an empty cell, which is no class."""
    if outcome.dtype not in (pl.String, pl.Enum):
        return outcome
    return outcome.clone().scatter(as_texts(outcome).str.strip_chars().eq("").fill_null(False).arg_true(), None)


def code_outcome(outcome: pl.Series, positive: str | None) -> Target:
    """`outcome` is that of the training rows."""
    name = outcome.name
    if type_of(outcome) == "a date":
        raise DataError(f"the outcome `{name}` is a date", "model its `year()`, or `as.numeric()` of it")
    if not is_categorical(outcome):
        if positive is not None:
            raise DataError(f"`{name}` is a number, so it has no `positive` class", f"write `factor({name})`")
        if outcome.n_unique() == 1:
            hint = "check the filters that come before the model"
            raise DataError(f"the outcome `{name}` is constant in the training rows", hint, f"it is {outcome[0]:g}")
        return Target("number", as_floats(outcome))
    classes = levels_in(outcome)
    found = f"the classes are {listing(classes)}"
    if len(classes) == 1:
        cause = f"the outcome `{name}` has only one class in the training rows"
        raise DataError(cause, "a classifier needs two; check the filters that come before it", f"it is `{classes[0]}`")
    if len(classes) > MOST_CLASSES:
        cause = f"the outcome `{name}` has over {MOST_CLASSES:,} classes, which is the limit"
        raise DataError(cause, "if it holds numbers, convert it with `as.numeric()`", found)
    if positive is not None and len(classes) > 2:
        raise DataError(f"`positive` needs two classes, and `{name}` has more", "leave it out", found)
    if positive is not None and positive not in classes:
        raise DataError(f"`{positive}` is not a class of `{name}`", "set `positive` to one of the two", found)
    kind: Kind = "logical" if outcome.dtype == pl.Boolean else "text" if outcome.dtype == pl.String else "factor"
    chosen = None if len(classes) > 2 else positive or classes[1]
    return Target(kind, codes_of(outcome, classes).astype(np.float64), classes, chosen)
