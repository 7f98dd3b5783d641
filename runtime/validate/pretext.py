"""Denny and Spirling's preText: how unusual the changes are that one way of preprocessing makes."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Integers

MOST_DOCUMENTS = 500


def cosine_distances(features: csr_array) -> Floats:
    """Between each pair of rows, in the order of `np.triu_indices`. A row with no features is at 1 from every other."""
    products = (features @ features.T).toarray()
    lengths = np.sqrt(products.diagonal())
    lengths[lengths == 0] = 1
    distances: Floats = 1 - (products / np.outer(lengths, lengths))[np.triu_indices(len(lengths), 1)]
    return distances


def pretext_scores(
    primary: Floats, cells: Sequence[Callable[[], Floats]], documents: int, pairs: Sequence[int]
) -> Floats:
    """A score for each cell, from its distances and its number of top pairs.

    A cell in which no distance moved has no ranking: it scores 0, and no other is compared with it. A cell that has
    no other to be compared with scores NaN. Each cell is read twice, so that memory need not hold them all.
    """
    leading = [_order(primary, read())[:count].copy() for read, count in zip(cells, pairs, strict=True)]
    lengths = np.array([len(top) for top in leading])
    moved = np.flatnonzero(lengths)
    if len(moved) < 2:
        return np.where(lengths > 0, np.nan, 0.0)
    watched, own_ranks = np.concatenate(leading), np.concatenate([np.arange(length) for length in lengths])
    apart, ranks = np.zeros(len(watched)), np.empty(len(primary), np.int64)
    for cell in moved.tolist():
        ranks[_order(primary, cells[cell]())] = np.arange(len(primary))
        apart += np.abs(ranks[watched] - own_ranks)
    totals = np.bincount(np.repeat(np.arange(len(cells)), lengths), apart, len(cells))
    scores: Floats = totals / (lengths.clip(1) * (len(moved) - 1) * documents**2)
    return scores


def option_effects(scores: Floats, departures: Sequence[Mapping[str, str]]) -> dict[tuple[str, str], float]:
    """Regress the scores on the options, given for each cell as those in which it departs from the primary cell.

    Where no cell has two departures the constant can't be told from them, and is left out. An effect that the cells
    don't identify is NaN.
    """
    options = list(dict.fromkeys(option for cell in departures for option in cell.items()))
    design = np.array([[option in cell.items() for option in options] for cell in departures], np.float64)
    with_constant = np.column_stack([design, np.ones(len(design))])
    if np.linalg.matrix_rank(with_constant) > np.linalg.matrix_rank(design):
        design = with_constant
    inverse = np.linalg.pinv(design, rtol=1e-10)
    effects = np.where(np.isclose((inverse @ design).diagonal(), 1), inverse @ scores, np.nan)
    return dict(zip(options, map(float, effects[: len(options)]), strict=True))


def _order(primary: Floats, distances: Floats) -> Integers:
    """The pairs, from the one that moved most; none if none moved. Rounding keeps arithmetic from breaking ties."""
    moves = np.abs(distances - primary).round(12)
    return np.argsort(-moves, kind="stable") if moves.any() else np.empty(0, np.int64)
