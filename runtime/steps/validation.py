"""The functions of the verbs that check a measure."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from ...dsl.expression import Column
from ...dsl.verbs.models import Model
from ...dsl.verbs.validation import CodingSample, Compare, Reliability, Validate
from ..arrays import Integers
from ..data.expressions.evaluate import evaluate
from ..data.groups import Groups
from ..data.table import DOC_ID, ROW_ID, Table
from ..engine.functions import runs
from ..engine.run import Run
from ..errors import DataError
from ..measure.models.predictions import Predictions
from ..outcome import Exhibit, Figure, Note, Outcome, label
from ..validate import remarks
from ..validate.agreement import Grouping, measure_agreement
from ..validate.bootstrap import Resampling
from ..validate.comparison import measure_gains, require_same_truth
from ..validate.estimates import Estimate, Estimates
from ..validate.kinds import Pairs, pair_columns, with_gaps
from ..validate.pairing import shared_rows
from ..validate.reliability import measure_reliability
from ..validate.sampling import draw_apart, draw_sample

_MOST_GROUPS = 1_000
_WORST_COLUMNS = ("sample", "doc_id", "truth", "estimate", "text")


@runs(Validate)
def validate(node: Validate, run: Run) -> Outcome:
    table, resampling = run.table(node.data), Resampling(node.bootstrap, run.seed)
    columns, notes = _estimate_and_truth(node, table)
    pairs_of, clusters = _pair_reader(node, columns, run), _clusters(table, node.cluster)
    by = [column.name for column in node.by or ()]
    estimates, confusions, worst = list[Estimate](), [], []
    for sample, rows in _samples(table).items():
        pairs, own_clusters = pairs_of(sample, rows), None if clusters is None else clusters[rows]
        if "class" in by and pairs.truth.dtype == pl.String:
            raise DataError("`by` can't be `class`, which names the groups of each class's metrics", "rename it")
        notes += remarks.row_notes(sample, pairs)
        if not pairs.complete().any():
            continue
        found = measure_agreement(pairs, own_clusters, _grouping(table, by, rows), resampling, sample)
        estimates += found.estimates
        notes += remarks.finding_notes(sample, found, " and ".join(f"`{name}`" for name in by))
        notes += remarks.cluster_notes(sample, resampling.of(rows[pairs.complete()], clusters).clusters)
        if pairs.estimate.dtype == pl.String:
            confusions.append(remarks.confusions(pairs).select(pl.lit(sample).alias("sample"), pl.all()))
        worst += _worst_errors(table, sample, rows, pairs)
    exhibits = [Exhibit.of("confusion", pl.concat(confusions))] if confusions else []
    exhibits += [Exhibit("worst_errors", _WORST_COLUMNS, tuple(worst))] if worst else []
    return replace(_outcome(estimates, notes, table, run), exhibits=exhibits)


@runs(Compare)
def compare(node: Compare, run: Run) -> Outcome:
    tables = [run.table(model.value.data) for model in node.models]
    shared = shared_rows([table.frame.select(ROW_ID) for table in tables])
    table, resampling = tables[0].take(shared[0]), Resampling(node.bootstrap, run.seed)
    truths, predictions = {}, {}
    for model, own, rows in zip(node.models, tables, shared, strict=True):
        if not np.array_equal(np.asarray(own.take(rows).held_out()), np.asarray(table.held_out())):
            raise DataError("these models hold out different rows", "make their tables from one call of `holdout()`")
        found: Predictions = run.value(model.value).predictions
        truths[model.name], predictions[model.name] = found.truth.gather(rows), found.predicted.gather(rows)
    truth = require_same_truth(truths)
    complete = np.all([column.is_not_null() for column in (*truths.values(), *predictions.values())], axis=0)
    clusters, estimates, notes = _clusters(table, node.cluster), list[Estimate](), []
    for sample, members in _samples(table).items():
        rows = members[complete[members]]
        most = max(len(_samples(own)[sample]) for own in tables)
        if len(rows) < most:
            text = f"the models are compared on the {len(rows):,} rows that all predict, of up to {most:,}."
            notes.append(remarks.sample_note(sample, text))
        if len(rows):
            bootstrap = resampling.of(rows, clusters, sample)
            gains = measure_gains(truth[rows], {name: own[rows] for name, own in predictions.items()}, bootstrap)
            estimates += [replace(gain, sample=sample) for gain in gains]
            notes += remarks.cluster_notes(sample, bootstrap.clusters)
    return _outcome(estimates, notes, table, run)


@runs(Reliability)
def reliability(node: Reliability, run: Run) -> Outcome:
    table = run.table(node.table)
    coders = [evaluate(coder, table) for coder in node.coders]
    found = measure_reliability(
        coders, node.level, _clusters(table, node.cluster), Resampling(node.bootstrap, run.seed)
    )
    left_out = table.height - found[0].n
    note = Note(f"{left_out:,} of {table.height:,} rows have fewer than two codes, and were left out.")
    notes = remarks.gap_notes(coders) + [note] * bool(left_out)
    return Outcome(None, _figures(replace(row, sample="") for row in found), notes)


@runs(CodingSample)
def coding_sample(node: CodingSample, run: Run) -> Outcome:
    table = run.table(node.table)
    priorities = np.empty(table.height)
    for sample, rows in _samples(table).items():
        priorities[rows] = run.random("coding_sample", sample).random(len(rows))
    strata, held_out = Groups.of(table, [column.name for column in node.strata or ()]).ids, table.held_out()
    notes = []
    if held_out is not None and not held_out.all():
        sampled, probability = draw_apart(strata, held_out, node.n, priorities)
        notes = [Note(f"{node.n:,} training rows are drawn. Any held-out rows are drawn besides, at the same rates.")]
    elif held_out is not None and run.sealed:
        # Its rows may all be held out, so a draft has none to draw from.
        sampled, probability = np.zeros(0, np.bool_), np.zeros(0)
    else:
        sampled, probability = draw_sample(strata, node.n, priorities)
    drawn = table.with_columns([pl.Series("sampled", sampled), pl.Series("label_prob", probability)])
    return Outcome(drawn, notes=notes)


def _samples(table: Table) -> dict[str, Integers]:
    held_out = table.held_out()
    if held_out is None:
        return {"all": np.arange(table.height)}
    return {"holdout": np.flatnonzero(held_out), "training": np.flatnonzero(~held_out)}


def _clusters(table: Table, cluster: Column | None) -> Integers | None:
    return table.default_clusters() if cluster is None else Groups.of(table, [cluster.name]).ids


def _estimate_and_truth(node: Validate, table: Table) -> tuple[list[pl.Series], list[Note]]:
    """Within `coder == "hawk"`, the text "NA" is a gap too, and not a row on which the coder said otherwise."""
    columns, notes = [], []
    for given in filter(None, (node.estimate, node.truth)):
        is_left_alone = isinstance(given, Column) or given.text.startswith("factor(") or '"NA"' in given.text
        names = [] if is_left_alone else [name for name in given.columns() if name != table.text]
        used = [table.column(name) for name in names if not table.is_stored(name)]
        columns.append(evaluate(given, table.with_columns(with_gaps(used))))
        notes += remarks.gap_notes(used)
    return columns, notes + remarks.gap_notes(columns)


def _pair_reader(node: Validate, columns: list[pl.Series], run: Run) -> Callable[[str, Integers], Pairs]:
    """Gives a sample's pairs. How the training rows are read never depends on a held-out value."""
    if isinstance(node.x, Model):
        found: Predictions = run.value(node.x).predictions
        pairs = Pairs(
            found.truth.alias(node.x.outcome.text), found.predicted, None, found.classes, found.scores, found.seen
        )
        return lambda sample, rows: (pairs if sample == "holdout" else replace(pairs, seen=None)).take(rows)
    estimate, truth = columns

    def read(sample: str, rows: Integers) -> Pairs:
        if sample == "training" or not len(rows):
            return pair_columns(estimate[rows], truth[rows])
        return pair_columns(estimate, truth).take(rows)

    return read


def _grouping(table: Table, by: list[str], rows: Integers) -> Grouping | None:
    if not by:
        return None
    table = table.with_frame(table.frame.select(by)).take(rows)
    groups = Groups.of(table, by)
    if groups.count > _MOST_GROUPS:
        raise DataError(f"`by` makes over {_MOST_GROUPS:,} groups", "cut a number into ranges first, as with `ntile()`")
    values = table.take(groups.first_rows()).select(by)
    order = Groups.whole(groups.count).order(values.get_columns())
    labels = [tuple(zip(by, map(label, row), strict=True)) for row in values[order].iter_rows()]
    return Grouping(np.argsort(order)[groups.ids], labels)


def _worst_errors(table: Table, sample: str, rows: Integers, pairs: Pairs) -> list[tuple[object, ...]]:
    worst = remarks.worst_rows(pairs)
    shown = table.take(rows[worst])
    absent = pl.repeat(None, len(worst), eager=True)
    ids, texts = (shown.column(name) if name in shown.columns else absent for name in (DOC_ID, table.text or ""))
    columns = ([sample] * len(worst), ids, pairs.truth[worst], pairs.estimate[worst], texts)
    return list(Exhibit.of("", pl.DataFrame(dict(zip(_WORST_COLUMNS, columns, strict=True)))).rows)


def _outcome(estimates: list[Estimate], notes: list[Note], table: Table, run: Run) -> Outcome:
    has_holdout = table.held_out() is not None
    # In a draft, the labelled rows may all be held out.
    if not estimates and not (has_holdout and run.sealed):
        raise DataError("no row has both an estimate and a truth", "check the joins and filters that come before")
    return Outcome(Estimates(tuple(estimates), "holdout" if has_holdout else "all"), _figures(estimates), notes)


def _figures(estimates: Iterable[Estimate]) -> list[Figure]:
    return [Figure(row.metric, row.value, row.group, row.sample, *row.interval(), row.n) for row in estimates]
