"""A regression from its columns to its coefficients."""

from dataclasses import replace

import numpy as np

from ...dsl.diagnostics import listing
from ..outcome import Note
from .coefficients import Coefficient, Regression
from .correction import correct
from .estimator import Fit, fit
from .families import FAMILIES, Family
from .inference import dependence_notes, freedom_for, sandwich
from .moments import PlainMoments
from .sample import Problem, Sample, draw_up
from .variance import small_sample


def regress(problem: Problem, shuffle_seed: int | None = None) -> tuple[Regression, list[Note]]:
    """Fit a regression, corrected if it has labels. With a seed, its outcome is shuffled first."""
    sample, family = draw_up(problem, shuffle_seed), FAMILIES[problem.family]
    notes = list(sample.notes)
    if problem.labels:
        regression = correct(sample, family, problem.labels, notes)
    else:
        regression = _uncorrected(sample, family, notes)
    estimated = {coefficient.term for coefficient in regression.coefficients}
    if collinear := tuple(name for name in sample.design.names if name not in estimated):
        notes.append(Note(f"Dropped as collinear with earlier terms or fixed effects: {listing(collinear)}.", True))
    return replace(regression, collinear=collinear), list(dict.fromkeys(notes))


def _uncorrected(sample: Sample, family: Family, notes: list[Note]) -> Regression:
    design, dependence = sample.design, sample.dependence
    fitted, rows = fit(design, family), len(design.outcome)
    factor, freedom = small_sample(dependence, rows, len(fitted.names), design.effects)
    if dependence.kind != "iid":
        variances = factor * sandwich(fitted.directions * fitted.scores[:, None], dependence, fitted.names, notes)
    else:
        squares = (fitted.scores**2 / design.weights).sum() if family.name == "gaussian" else rows - 1
        variances = fitted.inverse_hessian_diagonal * squares / freedom
    notes += dependence_notes(dependence)
    coefficients = tuple(
        Coefficient(name, float(value), float(np.sqrt(variance)), freedom_for(family, freedom))
        for name, value, variance in zip(fitted.names, fitted.coefficients, variances, strict=True)
    )
    moments = _moments(sample, fitted) if family.name == "gaussian" else None
    return Regression(coefficients, rows, fitted.r2, moments=moments)


def _moments(sample: Sample, fitted: Fit) -> PlainMoments:
    weights, effects = sample.design.weights, sample.dependence.cut_across_by(sample.design.effects)
    residuals, needed_weights = fitted.scores / np.sqrt(weights), weights if effects and (weights != 1).any() else None
    return PlainMoments(
        sample.row_ids, sample.dependence, fitted.weighted_directions, residuals, effects, needed_weights
    )
