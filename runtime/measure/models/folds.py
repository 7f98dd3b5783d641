"""Which rows each fold of a cross-validation predicts, and which it learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats
from ...errors import DataError
from .design import Rows


@dataclass(frozen=True)
class Fold:
    """Positions among the training rows."""

    learns: Rows
    predicts: Rows


def hashed_folds(count: int, ties: Sequence[Rows], hashes: Floats, classes: Rows | None) -> list[Fold]:
    """Deal groups of rows out in the order of their hashes, class by class and the largest first.

    Each of `ties` numbers the rows from 0, and no fold learns from a row that shares a number with one it predicts.
    Tied rows go to one fold. But where that would chain much of the corpus together, as "Thank you." chains speeches,
    they stay apart, and a fold leaves the copies of its rows out of what it learns from.
    """
    groups = np.arange(len(hashes))
    for tie in ties:
        united = _unite(groups, tie)
        if _largest(united) <= max(len(hashes) / count, _largest(groups), _largest(tie)):
            groups = united
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups)
    if len(sizes) < count:
        raise DataError(
            f"there are too few independent rows for {count} folds",
            "equal texts, a document's sentences and a `group` count once; use fewer, as in `tuning = cv(folds = 3)`",
            f"the {len(hashes):,} training rows make {len(sizes):,} groups",
        )
    # A group is dealt out with the rarest class in it, so that rare classes reach every fold.
    rarity = np.zeros_like(groups) if classes is None else np.bincount(classes).argsort(stable=True).argsort()[classes]
    order = np.lexsort((_least(hashes, groups), -sizes, _least(rarity, groups)))
    fold_of_row = (np.argsort(order) % count)[groups]
    return [_apart_from(fold_of_row == number, ties) for number in range(count)]


def sklearn_folds(count: int, rows: int, classes: Rows | None) -> list[Fold]:
    from sklearn.model_selection import KFold, StratifiedKFold

    if rows < count:
        raise DataError(f"there are too few rows for {count} folds", "use fewer `folds`", f"there are {rows}")
    splitter = KFold(count) if classes is None else StratifiedKFold(count)
    return [Fold(learns, predicts) for learns, predicts in splitter.split(np.zeros(rows), classes)]


def forward_folds(count: int, times: Rows, ties: Sequence[Rows] = ()) -> list[Fold]:
    """Cut the rows, by the rank of their time, into `count` + 1 blocks. Each is predicted from those before it.

    As in `hashed_folds`, a fold does not learn from a row that is tied to one it predicts.
    """
    ends = np.cumsum(np.bincount(times))
    if len(ends) <= count:
        raise DataError(
            f"{count} forward folds need at least {count + 1} different values of `time`",
            "use fewer `folds`, or a finer `time`",
            f"the training rows have {len(ends)}",
        )
    firsts = [0]
    for left in range(count, 0, -1):
        done = ends[firsts[-1] - 1] if firsts[-1] else 0
        nearest = int(np.abs(ends - done - (len(times) - done) / (left + 1)).argmin()) + 1
        firsts.append(min(max(nearest, firsts[-1] + 1), len(ends) - left))
    blocks = np.searchsorted(firsts, times, side="right") - 1
    return [_apart_from(blocks == block, ties, blocks > block) for block in range(1, count + 1)]


def share_met_before(folds: Sequence[Fold], ties: Sequence[Rows]) -> float:
    """The share of predicted rows that are tied to a row from which their fold learned."""
    met = [np.any([np.isin(tie[fold.predicts], tie[fold.learns]) for tie in ties], axis=0) for fold in folds]
    return float(np.concatenate(met).mean())


def _apart_from(predicted: NDArray[np.bool_], ties: Sequence[Rows], later: NDArray[np.bool_] | bool = False) -> Fold:
    barred = predicted | later
    for tie in ties:
        barred |= np.bincount(tie, predicted)[tie] > 0
    return Fold(np.flatnonzero(~barred), np.flatnonzero(predicted))


def _unite(first: Rows, second: Rows) -> Rows:
    """Label each row with the earliest row that it reaches through either numbering."""
    labels = np.arange(len(first))
    while True:
        reached = _least(labels, first)[first]
        reached = _least(reached, second)[second]
        if (reached == labels).all():
            return labels
        # Relabelling whole components, and then following the labels, takes few rounds even on a long chain.
        np.minimum.at(reached, labels, reached.copy())
        labels = reached[reached]


def _least(values: NDArray[Any], groups: Rows) -> NDArray[Any]:
    least = np.full(groups.max() + 1, values.max())
    np.minimum.at(least, groups, values)
    return least


def _largest(groups: Rows) -> int:
    return int(np.bincount(groups).max())
