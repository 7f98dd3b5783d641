"""The metrics of agreement, each computed for all of a bootstrap's draws at once.

A draw may lack a class, so callers silence NumPy's warnings about 0 / 0; the NaN that results is passed over.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Integers, Mask
from .bootstrap import Bootstrap, rows_by_code
from .estimates import Estimate


def class_metrics(bootstrap: Bootstrap, estimate: Integers, truth: Integers, classes: Sequence[str]) -> list[Estimate]:
    """Classes against classes, both as positions in `classes`."""
    count, right = len(classes), estimate == truth
    true, predicted = bootstrap.totals_by(truth, count), bootstrap.totals_by(estimate, count)
    hits = bootstrap.totals_by(truth, count, right)
    n, all_hits, by_chance = true.sum(axis=1), hits.sum(axis=1), (true * predicted).sum(axis=1)
    recall = hits / true
    found = [
        bootstrap.ratio("accuracy", all_hits / n),
        bootstrap.ratio("baseline", true[:, true[0].argmax()] / n),
        bootstrap.estimate("balanced_accuracy", _mean_of_defined(recall), "share"),
        bootstrap.estimate("f1", _mean_of_defined(2 * hits / (true + predicted)), "share"),
        bootstrap.estimate("kappa", (n * all_hits - by_chance) / (n * n - by_chance), "signed"),
    ]
    true_rows, predicted_rows = rows_by_code(truth, count), rows_by_code(estimate, count)
    for code, name in enumerate(classes):
        of_class = [
            bootstrap.ratio("precision", hits[:, code] / predicted[:, code], predicted_rows[code]),
            bootstrap.ratio("recall", recall[:, code], true_rows[code]),
            bootstrap.ratio("true_share", true[:, code] / n),
            bootstrap.ratio("predicted_share", predicted[:, code] / n),
        ]
        found += [replace(row, group=(("class", name),)) for row in of_class]
    return found


def score_metrics(bootstrap: Bootstrap, scores: Floats, truth: Integers, classes: Sequence[str]) -> list[Estimate]:
    """Numbers against classes."""
    count = len(classes)
    means = bootstrap.totals_by(truth, count, scores) / bootstrap.totals_by(truth, count)
    return [bootstrap.share("zero_share", scores == 0)] + [
        replace(bootstrap.estimate("mean", means[:, code], rows=rows), group=(("class", classes[code]),))
        for code, rows in enumerate(rows_by_code(truth, count))
        if len(rows)
    ]


def number_metrics(bootstrap: Bootstrap, estimate: Floats, truth: Floats) -> list[Estimate]:
    """Numbers against numbers."""
    n, errors = bootstrap.total(), estimate - truth
    squared_errors = bootstrap.total(errors * errors)
    estimate_centred, truth_centred = _centre(estimate), _centre(truth)
    truth_variation = variation(bootstrap, truth_centred)
    products = bootstrap.total(estimate_centred * truth_centred)
    covariation = products - bootstrap.total(estimate_centred) * bootstrap.total(truth_centred) / n
    correlation = covariation / np.sqrt(variation(bootstrap, estimate_centred) * truth_variation)
    return [
        bootstrap.estimate("r2", 1 - squared_errors / truth_variation, "shortfall"),
        bootstrap.estimate("correlation", correlation.clip(-1, 1), "signed"),
        bootstrap.estimate("rmse", np.sqrt(squared_errors / n), "log"),
        bootstrap.estimate("mae", bootstrap.total(np.abs(errors)) / n, "log"),
        bootstrap.estimate("bias", bootstrap.total(errors) / n),
        # Equal but for the rounding of arithmetic, as 0.1 + 0.2 and 0.3 are.
        bootstrap.share("agreement", np.abs(errors) <= 1e-14 * np.abs(truth)),
    ]


def share_of_variation(bootstrap: Bootstrap, squares: Floats, truth: Floats) -> Floats:
    """A sum of squares as a share of the truth's variation: one minus r2, if the squares are the errors'."""
    return bootstrap.total(squares) / variation(bootstrap, _centre(truth))


def variation(bootstrap: Bootstrap, centred: Floats) -> Floats:
    """The sum of squares about the mean; NaN where the values are all alike."""
    squares = bootstrap.total(centred * centred)
    about_mean = squares - bootstrap.total(centred) ** 2 / bootstrap.total()
    return np.where(about_mean > 1e-12 * squares, about_mean, np.nan)


def auc(bootstrap: Bootstrap, contests: Sequence[tuple[Floats, Mask]]) -> Estimate:
    """The mean area under the curve, over pairs of scores and the rows that should score high.

    The draws average each row's placement (DeLong's), so that no draw sorts the scores again.
    """
    areas, scarce_rows = [], None
    for scores, positive in contests:
        if positive.any() and not positive.all():
            sides = positive.astype(np.int64)
            means = bootstrap.totals_by(sides, 2, placements(scores, positive)) / bootstrap.totals_by(sides, 2)
            areas.append(means.sum(axis=1) - means[0, 0])
            if len(contests) == 1:
                scarce_rows = np.flatnonzero(positive == (positive.mean() < 0.5))
    if not areas:
        return Estimate("auc", np.nan, bootstrap.n)
    found = bootstrap.estimate("auc", _mean_of_defined(np.column_stack(areas)), "share", scarce_rows)
    return replace(found, n=bootstrap.n)


def placements(scores: Floats, positive: Mask) -> Floats:
    """For each row, the share of the other class's rows that it is rightly ordered with; a tie counts half."""
    levels, ranks = np.unique(scores, return_inverse=True)
    positives, negatives = (np.bincount(ranks[side], minlength=len(levels)) for side in (positive, ~positive))
    negatives_below = (negatives.cumsum() - negatives / 2) / negatives.sum()
    positives_above = 1 - (positives.cumsum() - positives / 2) / positives.sum()
    return np.asarray(np.where(positive, negatives_below[ranks], positives_above[ranks]))


def _centre(values: Floats) -> Floats:
    """Sums of squares lose no digits about the median, and a constant becomes exactly zero."""
    return np.asarray(values - np.median(values))


def _mean_of_defined(columns: Floats) -> Floats:
    means: Floats = np.nansum(columns, axis=1) / np.isfinite(columns).sum(axis=1)
    return means
