"""What a validation says in words, and the small tables that show where it errs."""

import math

import numpy as np
import polars as pl

from ...dsl.diagnostics import listing
from ..arrays import Integers
from ..outcome import Note
from .agreement import Agreement
from .gaps import LEVEL
from .kinds import Pairs, class_codes, with_gaps

WORST_ERRORS = 10
FEW_CLUSTERS = 20
MOST_CONFUSIONS = 400
NOTABLE_OVERLAP = 0.05

_PLACES = {"all": "", "training": "In the training rows, ", "holdout": "In the holdout, "}


def sample_note(sample: str, text: str, warning: bool = False) -> Note:
    sentence = _PLACES[sample] + text
    return Note(sentence[0].upper() + sentence[1:], warning)


def cluster_notes(sample: str, clusters: Integers | None) -> list[Note]:
    """`clusters` are numbered from 0."""
    count = math.inf if clusters is None else clusters.max(initial=0) + 1
    if count == 1:
        return [sample_note(sample, "the rows form a single cluster, so there are no intervals.", warning=True)]
    rough = f"the intervals rest on only {count} clusters, so they are wide and rough."
    return [sample_note(sample, rough)] if count < FEW_CLUSTERS else []


def gap_notes(columns: list[pl.Series]) -> list[Note]:
    spelled = [own.name for own, read in zip(columns, with_gaps(columns), strict=True) if read.count() < own.count()]
    text = f'The text "NA" in {listing(spelled)} was read as a gap. If it is a class, make the column a `factor()`.'
    return [Note(text)] if spelled else []


def row_notes(sample: str, pairs: Pairs) -> list[Note]:
    """On the rows left out, and on values that are not what they seem."""
    complete = pairs.complete()
    kept, notes = pairs.take(np.flatnonzero(complete)), []
    if lacking := len(complete) - len(kept.truth):
        notes.append(f"{lacking:,} of {len(complete):,} rows lack an estimate or a truth, and were left out.")
    if kept.truth.dtype == kept.estimate.dtype == pl.String:
        true, predicted = set(kept.truth.unique()), set(kept.estimate.unique())
        for classes, fate in ((predicted - true, "estimated but never true"), (true - predicted, "never estimated")):
            if classes:
                notes.append(f"{_some(classes)} {'is' if len(classes) == 1 else 'are'} {fate}.")
    if kept.truth.dtype == pl.Float64 and len(kept.truth) > 20 and _look_like_codes(kept.truth):
        notes.append(f"the truth was read as amounts; if it holds classes, write `factor({pairs.truth.name})`.")
    return [sample_note(sample, note) for note in notes]


def finding_notes(sample: str, agreement: Agreement, by: str) -> list[Note]:
    """On repeated texts, and on the gap between the groups of `by`, if it names any."""
    notes = []
    for row in agreement.estimates:
        if row.metric == "overlap" and not row.group and row.value > NOTABLE_OVERLAP:
            text = f"{row.value:.0%} of the texts are also training texts; the `_unseen` metric leaves them out."
            notes.append(sample_note(sample, text, warning=True))
    gap = agreement.gap
    if gap is None:
        untested = f"errors were not compared across {by}: that takes two groups with an accuracy, errors or an AUC."
        return [*notes, sample_note(sample, untested)] if by else notes
    if math.isnan(gap.detectable):
        return [*notes, sample_note(sample, f"the errors do not vary at all, so neither do they across {by}.")]
    values = [row.value for row in agreement.estimates if row.metric == gap.metric and row.group]
    spread = f"{gap.metric} runs from {np.nanmin(values):.3g} to {np.nanmax(values):.3g}"
    verdict = "errors differ" if gap.p < LEVEL else "no difference in errors was found"
    power = f"These {gap.n:,} rows had 80% power to see a gap in {gap.metric} of {gap.detectable:.2g}."
    if gap.metric != "mae" and gap.detectable > 1:
        power = f"These groups are too small to show any gap in {gap.metric} reliably."
    return [*notes, sample_note(sample, f"{verdict} across {by} (p = {gap.p:.2g}): {spread}. {power}", gap.p < LEVEL)]


def confusions(pairs: Pairs) -> pl.DataFrame:
    """`truth`, `estimate` and `n` for the commonest pairs of classes, in the classes' order."""
    classes = pl.Enum(pairs.classes())
    counted = pl.DataFrame({"truth": pairs.truth, "estimate": pairs.estimate}).drop_nulls().cast(classes)
    counted = counted.group_by("truth", "estimate").len("n").sort("truth", "estimate")
    commonest = counted.sort("n", descending=True, maintain_order=True).head(MOST_CONFUSIONS)
    return commonest.sort("truth", "estimate").cast({"truth": pl.String, "estimate": pl.String})


def worst_rows(pairs: Pairs) -> Integers:
    """The largest errors; for classes, those that were made with most confidence, or else the first."""
    rows = np.flatnonzero(pairs.complete())
    kept = pairs.take(rows)
    classes = kept.classes()
    if kept.truth.dtype == pl.Float64:
        badness = (kept.estimate - kept.truth).abs().to_numpy()
    elif kept.estimate.dtype == pl.String:
        scores = kept.class_scores
        confidence = 1 if scores is None else 1 + scores.max(axis=1) - scores.min(initial=0)
        badness = (kept.estimate != kept.truth).to_numpy() * confidence
    elif len(classes) == 2:
        badness = (kept.estimate.to_numpy() - np.median(kept.estimate)) * (1 - 2 * class_codes(kept.truth, classes))
    else:
        return rows[:0]
    return rows[pl.Series(badness).arg_sort(descending=True).head(min(WORST_ERRORS, int((badness > 0).sum())))]


def _look_like_codes(numbers: pl.Series) -> bool:
    return bool((numbers == numbers.round()).all()) and numbers.n_unique() <= 5


def _some(classes: set[str]) -> str:
    listed = ", ".join(f'"{name[:40]}"' for name in sorted(classes)[:5])
    return listed + (f" and {len(classes) - 5:,} more" if len(classes) > 5 else "")
