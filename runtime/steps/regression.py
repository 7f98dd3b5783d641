"""The function of `regress()`."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...dsl.diagnostics import listing
from ...dsl.expression import Column, Expr
from ...dsl.spec import lineage
from ...dsl.terms import crossed
from ...dsl.verbs.regression import NeweyWest, Regress
from ..arrays import Mask
from ..data.expressions.evaluate import evaluate
from ..data.expressions.types import as_dates
from ..data.files.column_types import is_missing
from ..data.table import HOLDOUT_GROUP, PART, ROW, SOURCE, Table
from ..engine.functions import runs, tidies
from ..engine.run import Run
from ..errors import DataError
from ..outcome import Exhibit, Figure, Note, Outcome
from ..use.coefficients import Regression
from ..use.regression import regress as fit_regression
from ..use.sample import Labels, Problem

_TABLE_COLUMNS = {"term": pl.String} | dict.fromkeys(("estimate", "se", "p", "low", "high"), pl.Float64)


@runs(Regress)
def regress(node: Regress, run: Run) -> Outcome:
    table = run.table(node.data)
    labels = _labels(node, table)
    is_unusable = not table.height or (labels is not None and not labels.labelled.any())
    if is_unusable and run.sealed and not run.seal.holdouts.isdisjoint(lineage(node)):
        return Outcome(notes=[Note("It has no rows or labels to fit until the held-out rows are unsealed.", True)])
    problem = _problem(node, table, labels)
    shuffle_seed = int(run.random("shuffled outcome").integers(2**63)) if run.is_sealed(node) else None
    regression, notes = fit_regression(problem, shuffle_seed)
    if node.vcov is None and problem.groups:
        notes.append(Note(f"Standard errors are clustered by {problem.groups[0].name}; `vcov` changes that."))
    coefficients = regression.table()
    return Outcome(regression, _figures(regression, coefficients), notes, [Exhibit.of("regression", coefficients)])


@tidies(Regress)
def coefficients(node: Regress, run: Run) -> pl.DataFrame:
    regression: Regression | None = run.value(node)
    return regression.table() if regression else pl.DataFrame(schema=_TABLE_COLUMNS)


def _problem(node: Regress, table: Table, labels: Labels | None) -> Problem:
    vcov, groups, lags = "cluster", [_groups(clusters, table) for clusters in node.clusters], 0
    if isinstance(node.vcov, NeweyWest):
        vcov, groups, lags = "newey_west", [_times(node.vcov.time, table)], node.vcov.lags
    elif isinstance(node.vcov, str):
        vcov = node.vcov
    elif node.vcov is None:
        groups = _default_clusters(table)
        vcov = "cluster" if groups else "hetero"
    return Problem(
        {variable.text: evaluate(variable, table) for variable in node.variables},
        node.outcome.text,
        [tuple(variable.text for variable in term) for term in node.terms.terms],
        node.terms.intercept,
        [_groups(effect, table) for effect in dict.fromkeys(node.formula.fixed_effects)],
        None if node.weights is None else evaluate(node.weights, table),
        node.distribution,
        vcov,
        groups,
        lags,
        labels,
        _document_ids(table) + (table.frame[PART].to_numpy().astype(np.uint64) << np.uint64(40)),
    )


def _groups(expr: Expr, table: Table) -> pl.Series:
    parts = [evaluate(part, table) for part in crossed(expr)]
    if len(parts) == 1:
        return parts[0]
    # Each part's length keeps ("a_b", "c") apart from ("a", "b_c").
    texts = [part.cast(pl.String) for part in parts]
    keys = pl.concat_str([text.str.len_bytes().cast(pl.String) + ":" + text for text in texts])
    return pl.select(keys.alias(expr.text)).to_series()


def _times(time: Column, table: Table) -> pl.Series:
    """A file's dates are read as text."""
    times = evaluate(time, table)
    return as_dates(times).alias(times.name) if times.dtype == pl.String else times


def _document_ids(table: Table) -> NDArray[np.uint64]:
    """Numbers that mean the same document in every cell."""
    return np.asarray(table.frame[SOURCE].to_numpy() + table.frame[ROW].to_numpy().astype(np.uint64))


def _default_clusters(table: Table) -> list[pl.Series]:
    """Those of `Table.default_clusters()`, by keys that are the same in every cell."""
    if HOLDOUT_GROUP not in table.frame.columns:
        return [] if table.default_clusters() is None else [pl.Series("document", _document_ids(table))]
    groups = table.column(HOLDOUT_GROUP).cast(pl.String).alias("the holdout's group")
    if groups.has_nulls():
        groups = groups.fill_null("no group, document " + pl.Series(_document_ids(table)).cast(pl.String))
    return [groups]


def _labels(node: Regress, table: Table) -> Labels | None:
    if not node.proxy or node.label_prob is None:
        return None
    given = np.array([_is_labelled(evaluate(Column(pair.name), table)) for pair in node.proxy])
    labelled = np.asarray(given.all(axis=0))
    if partly := (given.any(axis=0) & ~labelled).sum():
        cause = f"some rows have human labels for only a part of {listing(pair.name for pair in node.proxy)}"
        raise DataError(cause, "one `label_prob` serves them all, so label the same rows", f"{partly:,} rows do")
    _require_held_out_labels(node.label_prob, table, labelled)
    as_machine = table.with_columns(table.frame[pair.value.name].alias(pair.name) for pair in node.proxy)
    humans = {pair.name for pair in node.proxy}
    machine = {term.text: evaluate(term, as_machine) for term in node.variables if humans & set(term.columns())}
    power = node.power if isinstance(node.power, float) else None
    return Labels(machine, labelled, evaluate(node.label_prob, table), power)


def _require_held_out_labels(probability: Expr, table: Table, labelled: Mask) -> None:
    """Those who coded a draft's sample have yet to see the held-out rows that `coding_sample()` drew."""
    held_out = table.held_out()
    if held_out is None or probability != Column("label_prob") or "sampled" not in table.columns:
        return
    drawn = (table.column("sampled").filter(held_out).cast(pl.String) == "true").sum()
    if drawn and not labelled[held_out].any():
        raise DataError(
            "the held-out rows that `coding_sample()` drew have no labels, so they would go uncorrected",
            "export and code them too, or regress on `filter(!.holdout)`",
            f"it drew {drawn:,}",
        )


def _is_labelled(column: pl.Series) -> Mask:
    """In a coders' sheet, a cell that is blank or says NA has no label."""
    return np.asarray(~is_missing(column.cast(pl.String)).to_numpy())


def _figures(regression: Regression, coefficients: pl.DataFrame) -> list[Figure]:
    figures = []
    for row in coefficients.iter_rows(named=True):
        group, low, high = (("term", row.pop("term")),), row.pop("low"), row.pop("high")
        figures.append(Figure("estimate", row.pop("estimate"), group, low=low, high=high, n=regression.rows))
        for metric, value in row.items():
            rows = regression.labels if metric == "labelled_estimate" else regression.rows
            figures.append(Figure(metric, value, group, n=rows))
    return [*figures, Figure("r2", regression.r2, n=regression.labels or regression.rows)]
