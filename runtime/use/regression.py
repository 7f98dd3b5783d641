"""A regression from its columns to its coefficients."""

from dataclasses import replace

import numpy as np

from ...dsl.diagnostics import listing
from ..outcome import Note
from .coefficients import Coefficient, Moments, Regression
from .correction import correct
from .estimator import fit
from .families import FAMILIES, Family
from .inference import dependence_notes, freedom_for, sandwich
from .sample import Problem, Sample, draw_up
from .variance import small_sample


def regress(problem: Problem, shuffle_seed: int | None = None) -> tuple[Regression, list[Note]]:
    """Fit a regression, corrected if it has labels. With a seed, its outcome is shuffled first."""
    sample, family = draw_up(problem, shuffle_seed), FAMILIES[problem.family]
    notes = list(sample.notes)
    if problem.labels:
        regression, moments = correct(sample, family, problem.labels, notes)
    else:
        regression, moments = _uncorrected(sample, family, notes)
    estimated = {coefficient.term for coefficient in regression.coefficients}
    if collinear := tuple(name for name in sample.design.names if name not in estimated):
        notes.append(Note(f"Dropped as collinear with earlier terms or fixed effects: {listing(collinear)}.", True))
    if problem.row_ids is not None:
        moments = replace(moments, row_ids=problem.row_ids[sample.rows])
    regression = replace(regression, collinear=collinear, moments=moments if family.name == "gaussian" else None)
    return regression, list(dict.fromkeys(notes))


def _uncorrected(sample: Sample, family: Family, notes: list[Note]) -> tuple[Regression, Moments]:
    design, dependence = sample.design, sample.dependence
    fitted, rows = fit(design, family), len(design.outcome)
    influence = fitted.directions * fitted.scores[:, None]
    inverse_hessian = fitted.inverse_hessian_diagonal
    factor, freedom = small_sample(dependence, rows, len(fitted.names), design.effects)
    squares = None
    if dependence.kind != "iid":
        variances = factor * sandwich(influence, dependence, fitted.names, notes)
    elif family.name == "gaussian":
        squares = np.outer(fitted.scores**2 / design.weights, inverse_hessian)
        variances = squares.sum(axis=0) / freedom
    else:
        variances = inverse_hessian * (rows - 1) / freedom
    notes += dependence_notes(dependence)
    coefficients = tuple(
        Coefficient(name, float(value), float(np.sqrt(variance)), freedom_for(family, freedom))
        for name, value, variance in zip(fitted.names, fitted.coefficients, variances, strict=True)
    )
    directions, row_ids = fitted.weighted_directions, np.flatnonzero(sample.rows).astype(np.uint64)
    information = directions**2 / inverse_hessian
    moments = Moments(
        row_ids, dependence, influence, information, squares, directions if dependence.groupings else None
    )
    return Regression(coefficients, rows, fitted.r2), moments
