"""A table's training rows and their folds. Nothing here depends on a row that is held out."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ...data.expressions.types import as_dates
from ...data.splitting import Hashes, chances
from ...data.table import HOLDOUT_GROUP, Table, first_appearance
from ...errors import DataError
from .design import Rows
from .folds import Fold, forward_folds, hashed_folds, sklearn_folds
from .outcomes import Target
from .texts import EMPTY_TEXT


@dataclass(frozen=True)
class Folding:
    count: int
    assign: str
    group: tuple[str, ...]
    time: str | None
    seed: int
    reads_text: bool


def ties_of(training: Table, texts: Hashes, group: tuple[str, ...] = ()) -> list[Rows]:
    """Numbers alike the rows of a group (by default the holdout's), of a document, and with equal texts."""
    names = group or [name for name in [HOLDOUT_GROUP] if name in training.frame.columns]
    return [*([first_appearance(training.keys(names))] if names else []), training.documents(), _text_ties(texts)]


def make_folds(training: Table, texts: Hashes, target: Target, folding: Folding) -> list[Fold]:
    """`training` has the training rows alone, and `texts` the hash of each one's text."""
    if folding.time is not None:
        # A group's own past is fair to learn from, but an earlier copy of a text gives its outcome away.
        copies = [training.documents(), _ties(training.fingerprints()), _text_ties(texts)] if folding.reads_text else []
        return forward_folds(folding.count, _ranks_in_time(training.column(folding.time)), copies)
    if folding.assign == "sklearn":
        if target.codes is not None and (counts := np.bincount(target.codes)).min() < folding.count:
            raise DataError(
                f"a class has fewer training rows than the {folding.count} folds",
                "merge or drop the class, or use fewer `folds`",
                f"`{target.classes[counts.argmin()]}` has {counts.min()}",
            )
        return sklearn_folds(folding.count, training.height, target.codes)
    fingerprints = training.fingerprints()
    *coarser, equal_texts = ties_of(training, texts, folding.group)
    ties = [*coarser, _ties(fingerprints), equal_texts]
    # A row's id would tell how many held-out rows come before it.
    keys = fingerprints.fill_null(pl.Series(np.arange(training.height, dtype=np.uint64))).to_numpy()
    return hashed_folds(folding.count, ties, chances(keys, folding.seed, "folds"), target.codes)


def _text_ties(hashes: Hashes) -> Rows:
    """There is nothing in an empty text to remember, so each stands alone."""
    return _ties(pl.Series(hashes).set(pl.Series(hashes == EMPTY_TEXT), None))


def _ties(keys: pl.Series) -> Rows:
    alone = pl.Series("alone", np.where(keys.is_null().to_numpy(), np.arange(len(keys)), -1))
    return first_appearance(pl.DataFrame([keys, alone]))


def _ranks_in_time(times: pl.Series) -> Rows:
    # Text would sort "10/1/2008" before "2/1/2007".
    times = as_dates(times).alias(times.name) if times.dtype == pl.String else times
    times = times.fill_nan(None) if times.dtype.is_float() else times
    if times.has_nulls():
        hint = f"drop those rows first, with `filter(!is.na({times.name}))`"
        raise DataError(f"`{times.name}` is missing in some training rows", hint, f"in {times.null_count():,} of them")
    return (times.to_physical().rank("dense").cast(pl.Int64) - 1).to_numpy()
