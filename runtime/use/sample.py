"""From a regression's columns to the rows and numbers that are fitted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...dsl.diagnostics import listing
from ..arrays import Floats, Integers, Mask
from ..errors import DataError
from ..outcome import Note
from .estimator import Design
from .families import FAMILIES, Family
from .fixed_effects import informative_rows
from .groupings import Grouping
from .model_matrix import Term, is_categorical, is_level, levels_of, model_matrix, numbers
from .variance import Dependence


@dataclass(frozen=True)
class Labels:
    """`machine` has each variable that people labelled, as it is with the machine's labels in place of theirs."""

    machine: Mapping[str, pl.Series]
    labelled: Mask
    probability: pl.Series
    power: float | None = None


@dataclass(frozen=True)
class Problem:
    """A regression as columns. `variables` has the outcome and all that the terms name.

    `groups` are the clusters, or the time of "newey_west". Rows of two problems with one id are the same observation.
    """

    variables: Mapping[str, pl.Series]
    outcome: str
    terms: Sequence[Term]
    intercept: bool = True
    effects: Sequence[pl.Series] = ()
    weights: pl.Series | None = None
    family: str = "gaussian"
    vcov: str = "hetero"
    groups: Sequence[pl.Series] = ()
    lags: int = 0
    labels: Labels | None = None
    row_ids: NDArray[np.uint64] | None = None


@dataclass(frozen=True)
class Sample:
    """The rows that are used. With labels, `design` is the machine's, and `human` is that of the labelled rows."""

    design: Design
    dependence: Dependence
    rows: Mask
    row_ids: NDArray[np.uint64]
    human: Design | None = None
    notes: list[Note] = field(default_factory=list)


def draw_up(problem: Problem, shuffle_seed: int | None = None) -> Sample:
    """With a seed, the outcome is shuffled before anything is done that depends on its relation to other columns."""
    family, notes = FAMILIES[problem.family], list[Note]()
    labels = problem.labels
    rows = _complete_rows(problem, notes)
    labelled = labels.labelled if labels else np.zeros(len(rows), dtype=np.bool_)
    # The labelled rows come twice: among the machine's, and then as people labelled them.
    variables = {name: _stacked(name, problem, rows, labelled) for name in problem.variables}
    is_human = np.arange(rows.sum() + labelled[rows].sum()) >= rows.sum()
    outcome = _outcome(variables[problem.outcome].alias(problem.outcome), family)
    if shuffle_seed is not None:
        outcome = outcome[_shuffled(labelled[rows], shuffle_seed)]
    effects = [Grouping.of(_only(effect, rows)) for effect in problem.effects]
    if effects:
        kept = _informative(effects, [] if labels else family.extremes(outcome), notes)
        stacked_kept = np.concatenate([kept, kept[labelled[rows]]])
        variables = {name: _only(column, stacked_kept) for name, column in variables.items()}
        outcome, is_human = outcome[stacked_kept], is_human[stacked_kept]
        effects = [effect.take(kept) for effect in effects]
        rows[rows] = kept
    matrix, names = _regressors(problem, variables, len(outcome))
    count = int(rows.sum())
    weights = np.ones(count) if problem.weights is None else numbers(problem.weights)[rows]
    design = Design(outcome[:count], matrix[:count], tuple(names), weights, tuple(effects))
    human = None
    if labels:
        same_rows = design.take(labelled[rows])
        human = Design(outcome[is_human], matrix[is_human], design.names, same_rows.weights, same_rows.effects)
    row_ids = np.flatnonzero(rows).astype(np.uint64) if problem.row_ids is None else problem.row_ids[rows]
    return Sample(design, _dependence(problem, rows), rows, row_ids, human, notes)


def _regressors(problem: Problem, variables: Mapping[str, pl.Series], rows: int) -> tuple[Floats, list[str]]:
    """A logical label keeps its name, `hawkishTRUE`, where a probability stands in for it and makes it a number."""
    names = {
        name: name + "TRUE" * (problem.variables[name].dtype == pl.Boolean != variables[name].dtype)
        for term in problem.terms
        for name in term
    }
    terms = [tuple(names[name] for name in term) for term in problem.terms]
    regressors = {shown: variables[name] for name, shown in names.items()}
    matrix, columns = model_matrix(regressors, terms, problem.intercept or bool(problem.effects), rows)
    return (matrix[:, 1:], columns[1:]) if problem.effects else (matrix, columns)


def _complete_rows(problem: Problem, notes: list[Note]) -> Mask:
    machine = problem.labels.machine if problem.labels else {}
    columns = [machine.get(name, column).alias(name) for name, column in problem.variables.items()]
    columns += [*problem.effects, *problem.groups, *([] if problem.weights is None else [problem.weights])]
    gaps: dict[str, Mask] = {}
    for column in columns:
        # The default clusters may have the name of one of the study's columns.
        gaps[column.name] = _unusable(column) | gaps.get(column.name, False)
    rows: Mask = ~np.logical_or.reduce(list(gaps.values()))
    where = ", ".join(f"`{name}` ({gap.sum():,})" for name, gap in gaps.items() if gap.any())
    if not rows.any():
        hint = "check the filters and joins before it: every column of the formula needs a value"
        raise DataError("no row is left to regress on", hint, f"values are missing in {where}" if where else "")
    if where:
        notes.append(
            Note(f"Dropped {(~rows).sum():,} of {len(rows):,} rows for missing or infinite values in {where}.")
        )
    if problem.weights is not None:
        weights = _weights(problem.weights, rows)
        if weightless := (rows & (weights == 0)).sum():
            notes.append(Note(f"Dropped {weightless:,} of {len(rows):,} rows for a weight of zero."))
        rows &= weights > 0
    return rows


def _only(column: pl.Series, rows: Mask) -> pl.Series:
    """Each call of Polars costs as much as a pass over thousands of rows, and a grid makes it in every cell."""
    return column if rows.all() else column.filter(rows)


def _unusable(column: pl.Series) -> Mask:
    if column.dtype.is_float():
        return np.asarray(~np.isfinite(column.to_numpy()))
    return column.is_null().to_numpy() if column.has_nulls() else np.zeros(len(column), dtype=np.bool_)


def _weights(column: pl.Series, rows: Mask) -> Floats:
    if not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
        raise DataError("`weights` must be numbers", "convert them with `as.numeric()`")
    weights = numbers(column)
    if weights[rows].min() < 0 or weights[rows].max() == 0:
        evidence = f"the least is {weights[rows].min():g}"
        raise DataError("`weights` must not be negative, or all zero", "check how they were computed", evidence)
    return weights


def _stacked(name: str, problem: Problem, rows: Mask, labelled: Mask) -> pl.Series:
    human = problem.variables[name]
    if problem.labels is None:
        return _only(human, rows)
    machine = problem.labels.machine.get(name, human).filter(rows)
    human = human.filter(rows & labelled)
    if gaps := _unusable(human).sum():
        raise DataError(
            f"`{name}` is missing or infinite for some human labels",
            "dropping those rows would bias the correction: use a term that every label has a value for",
            f"in {gaps:,} labelled rows",
        )
    if machine.dtype == human.dtype or human.is_empty():
        return pl.concat([machine, human.cast(machine.dtype)])
    is_text = {is_categorical(column) and column.dtype != pl.Boolean for column in (machine, human)}
    if len(is_text) > 1:
        hint = "code the machine's labels as people's are coded, with `mutate()`"
        raise DataError(f"`{name}` and its proxy must both be text, or both be numbers", hint)
    common: pl.DataType = pl.Float64()
    if True in is_text:
        common = pl.Enum(list(dict.fromkeys([*levels_of(human), *levels_of(machine)])))
        machine, human = machine.cast(pl.String), human.cast(pl.String)
    return pl.concat([machine.cast(common), human.cast(common)])


def _outcome(column: pl.Series, family: Family) -> Floats:
    cause = f'with `family = "{family.name}"`, the outcome `{column.name}` must be {family.outcomes}'
    if is_categorical(column) and column.dtype != pl.Boolean:
        levels = levels_of(column)
        if family.name != "binomial" or len(levels) > 2:
            hint = 'compare it with one class, as in `I(stance == "hawkish") ~ x`, or use `as.numeric()`'
            raise DataError(cause, hint, f"it has the classes {listing(levels, 5)}")
        return is_level(column, levels[-1])
    outcome = numbers(column)
    if not family.allows(outcome).all():
        evidence = f"it runs from {outcome.min():g} to {outcome.max():g}"
        raise DataError(cause, "recode it, or choose another family", evidence)
    return outcome


def _shuffled(labelled: Mask, seed: int) -> Integers:
    """An order for the stacked rows. Labelled rows trade among themselves, and a label keeps its proxy."""
    generator = np.random.default_rng(seed)
    order = np.arange(len(labelled))
    among_labelled = generator.permutation(int(labelled.sum()))
    order[labelled] = order[labelled][among_labelled]
    order[~labelled] = generator.permutation(order[~labelled])
    return np.concatenate([order, len(labelled) + among_labelled])


def _informative(effects: Sequence[Grouping], extremes: Sequence[Mask], notes: list[Note]) -> Mask:
    kept = informative_rows(effects, extremes)
    why = "groups of one row" + (", and groups whose outcome is always at its limit" if extremes else "")
    if not kept.any():
        raise DataError(f"the fixed effects fit every row perfectly: there are only {why}", "use coarser fixed effects")
    if not kept.all():
        notes.append(Note(f"Dropped {(~kept).sum():,} of {len(kept):,} rows that fixed effects fit perfectly: {why}."))
    return kept


def _dependence(problem: Problem, rows: Mask) -> Dependence:
    if problem.vcov == "newey_west" and is_categorical(time := problem.groups[0]):
        raise DataError(f"the time `{time.name}` must be dates or numbers", "convert it with `as.Date()`")
    groupings = tuple(Grouping.of(_only(column, rows)) for column in problem.groups)
    dependence = Dependence(problem.vcov, groupings, problem.lags)
    dependence.require_enough_groups()
    return dependence
