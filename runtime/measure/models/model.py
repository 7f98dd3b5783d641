"""A fitted model as later steps see it, and how it predicts any rows without recalling its training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...arrays import Floats
from ...data.table import PART, ROW, ROW_ID, SOURCE
from ...represent.counts import Counts
from .design import Predictors, Rows
from .fitting import Fitted, Training
from .outcomes import Target
from .predictions import Predictions
from .texts import EMPTY_TEXT, hash_texts

# In place of a fold's number: the row is new; or every fold learned from it, as from the earliest rows in time.
NEW_ROW, NO_FOLD = -1, -2


@dataclass(frozen=True)
class Model:
    """`rows` are the training rows' places in the model's table. `memory` has the id, text hash and fold of each."""

    training: Training
    target: Target
    rows: Rows
    memory: pl.DataFrame
    predictions: Predictions

    @property
    def penalty(self) -> float:
        return float(self.training.curve.penalties[self.training.curve.chosen])

    def coefficients(self) -> pl.DataFrame:
        """The weights that are not zero, with `feature` and `code`, the places of the term and the class.

        `importance` is the size of the weight times the feature's standard deviation.
        """
        final, classes = self.training.final, self.target.classes
        entries = final.weights.tocoo()
        weights, features, codes = entries.data, entries.row, entries.col
        if self.target.positive is not None:
            codes = np.full_like(codes, classes.index(self.target.positive))
            weights = weights * self._sign
        return pl.DataFrame(
            {
                "term": final.design.names().gather(features),
                "class": pl.Series(classes or [None], dtype=pl.String).gather(codes),
                "weight": weights,
                "importance": np.abs(weights) * self.training.spreads[features],
                "feature": features,
                "code": codes,
            }
        )

    def leading_terms(self) -> pl.DataFrame:
        """The coefficients of the text, the most important first."""
        of_text = self.coefficients().filter(pl.col("feature") >= self.training.final.design.unpenalised)
        return of_text.sort("importance", descending=True, maintain_order=True)

    def intercepts(self) -> Floats:
        """For the columns as they were given, and not centred."""
        final = self.training.final
        intercepts: Floats = (final.intercepts - final.design.centres() @ final.weights) * self._sign
        return intercepts

    @property
    def _sign(self) -> int:
        return -1 if self.target.classes[:1] == (self.target.positive,) else 1


def score_rows(training: Training, predictors: Predictors, folds: Rows) -> Floats:
    """Score each row with the fit that `folds` names for it. NaN where there is none, or a column is missing."""
    paths = training.final.weights.shape[1]
    scores = np.full((len(folds), 1 if training.final.link == "identity" else max(paths, 2)), np.nan)
    complete = predictors.complete(len(folds))
    fits: list[tuple[int, Fitted]] = [(NEW_ROW, training.final), *enumerate(training.by_fold)]
    for fold, fit in fits:
        if len(rows := np.flatnonzero((folds == fold) & complete)):
            scores[rows] = fit.scores(predictors, rows)
    return scores


def best_guess(scores: Floats, classes: Sequence[str]) -> pl.Series:
    """The number, or the class with the highest score."""
    if not classes:
        return pl.Series(scores[:, 0], nan_to_null=True)
    codes = pl.Series(np.where(np.isnan(scores[:, 0]), np.nan, scores.argmax(axis=1)), nan_to_null=True)
    return pl.Series(classes, dtype=pl.String).gather(codes.cast(pl.UInt32))


def folds_by_id(memory: pl.DataFrame, ids: pl.DataFrame, cut_alike: bool) -> pl.Series:
    """The fold of each row that is a training row, or a part of one, or has one as a part. Null for the rest.

    Unless the two tables' documents were `cut_alike`, any part of a document may overlap any of its training rows.
    """
    known, is_whole = memory.select(*ROW_ID, "fold"), pl.col(PART) == 0

    def look_up(among: pl.DataFrame, keys: Sequence[str]) -> pl.Series:
        latest = among.group_by(keys).agg(pl.col("fold").max())
        return ids.join(latest, on=keys, how="left", maintain_order="left")["fold"]

    of_document = pl.when(is_whole | (not cut_alike)).then(look_up(known, [SOURCE, ROW]))
    of_whole = look_up(known.filter(is_whole), [SOURCE, ROW])
    return ids.select(fold=pl.coalesce(look_up(known, ROW_ID), of_document, of_whole)).to_series()


@dataclass(frozen=True)
class Scorer:
    """Scores one piece of a table: its text if the model reads any, the formula's columns, and `folds_by_id`."""

    training: Training
    counters: tuple[Callable[[pl.Series], Counts], ...]
    known_texts: NDArray[np.uint64]
    folds_of_texts: Rows

    @classmethod
    def of(cls, model: Model, counters: Sequence[Callable[[pl.Series], Counts]]) -> "Scorer":
        known = model.memory.group_by("text").agg(pl.col("fold").max()).sort("text")
        return cls(model.training, tuple(counters), known["text"].to_numpy(), known["fold"].to_numpy())

    def __call__(self, piece: pl.DataFrame) -> pl.DataFrame:
        *columns, by_id = piece.get_columns()
        by_text, seen = np.full(piece.height, NEW_ROW), np.zeros(piece.height, np.bool_)
        counts: tuple[Counts, ...] = ()
        if self.counters:
            hashes = hash_texts(piece).to_series().to_numpy()
            nearest = np.searchsorted(self.known_texts, hashes).clip(max=len(self.known_texts) - 1)
            seen = self.known_texts[nearest] == hashes
            by_text = np.where(seen & (hashes != EMPTY_TEXT), self.folds_of_texts[nearest], NEW_ROW)
            texts = columns.pop(0).cast(pl.String)
            counts = tuple(count(texts) for count in self.counters)
        folds = by_id.fill_null(pl.Series(by_text)).to_numpy()
        scores = score_rows(self.training, Predictors(tuple(columns), counts), folds)
        return pl.DataFrame({"seen": seen, "fold": folds}).hstack(pl.DataFrame(scores, orient="row"))
