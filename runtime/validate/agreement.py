"""How well estimates agree with the truth in one sample: as a whole, and in each group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ..arrays import Floats, Integers, Mask
from . import gaps, metrics
from .bootstrap import Bootstrap, Resampling, rows_by_code
from .estimates import Estimate, Group
from .kinds import Pairs, class_codes


@dataclass(frozen=True)
class Grouping:
    """For each row, a position in `labels`."""

    codes: Integers
    labels: Sequence[Group]


@dataclass(frozen=True)
class Agreement:
    estimates: list[Estimate]
    gap: gaps.Gap | None = None


def measure_agreement(
    pairs: Pairs, clusters: Integers | None, groups: Grouping | None, resampling: Resampling, sample: str = "all"
) -> Agreement:
    """Rows that lack either value are left out, except that `coverage` counts those that lack an estimate."""
    complete = pairs.complete()
    kept = np.flatnonzero(complete)
    classes = pairs.take(kept).classes()
    parts: list[tuple[Group, Integers]] = [((), np.arange(len(complete)))]
    if groups is not None:
        parts += zip(groups.labels, rows_by_code(groups.codes, len(groups.labels)), strict=True)
    has_truth, estimates = pairs.truth.is_not_null().to_numpy(), []
    with np.errstate(divide="ignore", invalid="ignore"):
        for group, members in parts:
            rows = members[has_truth[members]]
            bootstrap = resampling.of(rows, clusters, sample, group)
            found = _of_rows(pairs.take(rows[complete[rows]]), classes, bootstrap.subset(complete[rows]))
            if pairs.truth.dtype == pl.Float64 and len(rows):
                found.append(bootstrap.share("coverage", complete[rows]))
            estimates += [replace(row, sample=sample, group=group + row.group) for row in found]
    if groups is None or not len(kept):
        return Agreement(estimates)
    gap = _gap(pairs.take(kept), classes, groups.codes[kept], resampling.of(kept, clusters).clusters)
    if gap is not None:
        estimates.append(Estimate("error_gap_p", gap.p, gap.n, sample=sample))
        estimates.append(Estimate("detectable_gap", gap.detectable, gap.n, sample=sample))
    return Agreement(estimates, gap)


def _of_rows(pairs: Pairs, classes: list[str], bootstrap: Bootstrap) -> list[Estimate]:
    if not bootstrap.n:
        return []
    if pairs.truth.dtype == pl.Float64:
        found = metrics.number_metrics(bootstrap, pairs.estimate.to_numpy(), pairs.truth.to_numpy())
        return found + _unseen(pairs, bootstrap)
    found, truth = [], class_codes(pairs.truth, classes)
    if pairs.estimate.dtype == pl.String:
        found += metrics.class_metrics(bootstrap, class_codes(pairs.estimate, classes), truth, classes)
    if contests := _contests(pairs, classes):
        found.append(metrics.auc(bootstrap, contests))
    if pairs.score is not None:
        found += metrics.score_metrics(bootstrap, pairs.score.to_numpy(), truth, classes)
    return sorted(found + _unseen(pairs, bootstrap), key=lambda row: bool(row.group))


def _contests(pairs: Pairs, classes: list[str]) -> list[tuple[Floats, Mask]]:
    """The scores whose areas under the curve are averaged: the later class's of two, or else each class's."""
    if pairs.class_scores is not None:
        scored = list(enumerate(pairs.order))[len(pairs.order) == 2 :]
        return [(pairs.class_scores[:, column], (pairs.truth == name).to_numpy()) for column, name in scored]
    if pairs.score is not None and len(classes) == 2:
        return [(pairs.score.to_numpy(), (pairs.truth == classes[1]).to_numpy())]
    return []


def _unseen(pairs: Pairs, bootstrap: Bootstrap) -> list[Estimate]:
    if pairs.seen is None:
        return []
    overlap, unseen = bootstrap.share("overlap", pairs.seen), ~pairs.seen
    estimate, truth, bootstrap = pairs.estimate.filter(unseen), pairs.truth.filter(unseen), bootstrap.subset(unseen)
    metric = "r2_unseen" if truth.dtype == pl.Float64 else "accuracy_unseen"
    if not bootstrap.n:
        return [overlap, Estimate(metric, np.nan, 0)]
    if truth.dtype != pl.Float64:
        return [overlap, bootstrap.share(metric, (estimate == truth).to_numpy())]
    unexplained = metrics.share_of_variation(bootstrap, np.square((estimate - truth).to_numpy()), truth.to_numpy())
    return [overlap, bootstrap.estimate(metric, 1 - unexplained, "shortfall")]


def _gap(pairs: Pairs, classes: list[str], groups: Integers, clusters: Integers | None) -> gaps.Gap | None:
    if pairs.truth.dtype == pl.Float64:
        return gaps.error_gap((pairs.estimate - pairs.truth).to_numpy(), groups, clusters)
    if pairs.estimate.dtype == pl.String:
        return gaps.accuracy_gap((pairs.estimate == pairs.truth).to_numpy(), groups, clusters)
    contests = _contests(pairs, classes)
    return gaps.auc_gap(*contests[0], groups, clusters) if contests else None
