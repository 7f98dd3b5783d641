"""What the author should know of a fit, in sentences."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ....dsl.diagnostics import listing
from ...outcome import Note
from .design import Design
from .fitting import Task, Training

LEAK_SHARE_LIMIT = 0.05
# Odds of a million to one.
_CERTAIN = 14.0


def on_the_fit(task: Task, training: Training) -> Iterator[Note]:
    final, curve = training.final, training.curve
    if not final.converged:
        yield Note("The fit has not converged, so its weights are inexact. Use a stronger penalty.", warning=True)
    elif curve.unconverged:
        text = f"Some folds have not converged at {curve.unconverged} of {len(curve.penalties)} penalties"
        yield Note(f"{text}, so the cross-validated figures are inexact.", warning=True)
    if len(curve.penalties) > 1 and curve.chosen in (0, len(curve.penalties) - 1):
        yield _on_the_end_of_the_path(task, training)
    if task.learner.method in ("penalised", "unpenalised"):
        yield from _on_free_features(task, training)
    if rare := [name for name, count in task.class_sizes(slice(None)).items() if count < len(training.by_fold)]:
        yield Note(f"Classes with fewer training rows than there are folds: {listing(rare)}.", warning=True)


def on_new_levels(design: Design, columns: tuple[pl.Series, ...]) -> Iterator[Note]:
    for name, levels in design.new_levels(columns).items():
        text = f"`{name}` has levels that no training row has: {listing(levels)}."
        yield Note(f"{text} They get the training rows' mean effect.", warning=True)


def on_leaks(share: float, source: str) -> Iterator[Note]:
    if share > LEAK_SHARE_LIMIT:
        text = f"{share:.1%} of the training documents spell out their own `{source}`, so the model can read the answer"
        yield Note(f"{text} off the page. Remove it from the text first, with `str_remove_all()`.", warning=True)


def _on_the_end_of_the_path(task: Task, training: Training) -> Note:
    curve, unit = training.curve, task.learner.unit
    best = curve.penalties[curve.chosen]
    text = f"The best penalty, `{unit}` = {best:.3g}, is at the {'weak' if curve.chosen else 'strong'} end of its path"
    if not curve.chosen and not task.learner.penalties:
        return Note(f"{text}: the text does not help to predict the outcome.", warning=True)
    if not curve.is_cut_short() and not task.learner.penalties:
        return Note(f"{text}, where the curve is flat, so a weaker one would gain next to nothing.")
    exponent = np.log10(best)
    low, high = (exponent - 1.5, exponent + 0.5) if best == curve.penalties.min() else (exponent - 0.5, exponent + 1.5)
    further = f"`{unit} = 10^seq({low:.1f}, {high:.1f}, by = 0.1)`"
    return Note(f"{text}, so a better one may lie beyond it. Try {further}.", warning=True)


def _on_free_features(task: Task, training: Training) -> Iterator[Note]:
    final = training.final
    free = final.weights.shape[0] if task.learner.method == "unpenalised" else final.design.unpenalised
    if not free:
        return
    weights = final.weights[:free].toarray()
    if len(dropped := np.flatnonzero(~weights.any(axis=1))):
        names = final.design.names().gather(dropped)
        yield Note(f"Features that are constant, or collinear with others, and get no weight: {listing(names)}.")
    if task.classes:
        sums = final.design.encode(task.predictors, task.rows).matrix()[:, :free] @ weights
        if np.ptp(sums, axis=0).max() > _CERTAIN:
            text = "Features that have no penalty decide some rows' class with certainty (separation), so the size of"
            yield Note(f"{text} their weights means nothing. Merge rare levels, or drop the column.", warning=True)
