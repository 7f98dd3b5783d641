"""The functions of dplyr's verbs for one table."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from ...dsl.expression import Apply, Column, Expr, Literal
from ...dsl.values import Named, Vector
from ...dsl.verbs.tables import (
    Arrange,
    Count,
    Distinct,
    Filter,
    Mutate,
    Rename,
    Reshapes,
    Select,
    Summarise,
    Summarize,
    column_name,
    names_of,
)
from ..data import summaries
from ..data.expressions.evaluate import Evaluator
from ..data.expressions.types import holds
from ..data.groups import Groups
from ..data.ordering import sort_key
from ..data.table import HOLDOUT, Table
from ..data.wording import rows_text
from ..engine.functions import runs
from ..engine.run import Run
from ..outcome import Figure, Note, Outcome, label

_MOST_REPORTED_ROWS = 1000
# R warns when these give NA for a value that was there.
_LOSING = frozenset({"recode", "factor", "log", "log1p", "log2", "log10", "sqrt"})
_SKIPPING = frozenset({"cumsum"})
_SKIPPING_IN_A_DRAFT = _SKIPPING | {"lag", "lead"}


@runs(Filter)
def filter_rows(node: Filter, run: Run) -> Outcome:
    table = run.table(node.data)
    evaluator = Evaluator(table, names_of(node.by))
    kept, unknown = np.ones(table.height, bool), np.zeros(table.height, bool)
    for given in node.conditions:
        condition = evaluator.condition(given.value, kept)
        unknown |= kept & condition.is_null().to_numpy()
        kept = kept & holds(condition)
    notes = list(_pooling_notes(table, [given.value for given in node.conditions], run.sealed))
    if unknown.any():
        notes.append(Note(f"`filter()` dropped {rows_text(int(unknown.sum()))} in which a condition is NA."))
    return Outcome(table.take(kept), notes=notes)


@runs(Mutate)
def mutate(node: Mutate, run: Run) -> Outcome:
    table, notes = _assign(run.table(node.data), node.assignments, names_of(node.by))
    notes += _pooling_notes(table, [given.value for given in node.assignments], run.sealed)
    return Outcome(table, notes=notes)


def _assign(table: Table, assignments: Iterable[Named[Expr | None]], by: list[str]) -> tuple[Table, list[Note]]:
    notes: list[Note] = []
    groups = Groups.of(table, by)
    for given in assignments:
        if given.value is None:
            table = table.with_frame(table.frame.drop(given.name, strict=False))
        elif given.name or not isinstance(given.value, Column):
            values = Evaluator(table, groups=groups).column(given.value).alias(column_name(given))
            notes.extend(_lost_values(table, given.value, values))
            table = table.with_columns([values])
    return table, notes


def _lost_values(table: Table, expr: Expr, values: pl.Series) -> Iterator[Note]:
    losing = [part.function for part in expr.walk() if isinstance(part, Apply) and part.function in _LOSING]
    means_to = any(part.text == "NA" or (isinstance(part, Apply) and part.pools) for part in expr.walk())
    if losing and values.has_nulls() and not means_to:
        had_values = [table.frame[name].is_not_null().to_numpy() for name in expr.columns()]
        if lost := int(np.logical_and.reduce([values.is_null().to_numpy(), *had_values]).sum()):
            text = f"`{values.name}` is NA in {rows_text(lost)} that had a value before `{losing[0]}()`."
            yield Note(text, warning=True)


def _pooling_notes(table: Table, expressions: list[Expr | None], sealed: bool) -> Iterator[Note]:
    parts = [part for expr in expressions if expr for part in expr.walk()]
    pooling = [part.function for part in parts if isinstance(part, Apply) and part.pools]
    if pooling and table.held_out() is not None:
        yield Note(f"After `holdout()`, a training row's `{pooling[0]}()` takes nothing from held-out rows.")
        for name in sorted((_SKIPPING_IN_A_DRAFT if sealed else _SKIPPING).intersection(pooling)):
            yield Note(
                f"{'In a draft' if sealed else 'For a training row'}, `{name}()` reaches over the held-out rows. "
                "It is right only if they all come first or last, or fill whole groups.",
                warning=True,
            )


@runs(Summarise, Summarize)
def summarise(node: Summarise, run: Run) -> Outcome:
    by, named = names_of(node.by), [Named(column_name(each), each.value) for each in node.summaries]
    given = run.table(node.data)
    table, groups = summaries.summarise(given, by, named)
    notes = []
    if (held_out := given.held_out()) is not None and held_out.any() and not held_out.all() and HOLDOUT not in by:
        notes.append(Note("This summary covers training and held-out rows alike. `.by = .holdout` parts them."))
    return _reported(table, by, groups.sizes.tolist(), notes)


def _reported(table: Table, by: list[str], sizes: list[int], notes: list[Note]) -> Outcome:
    """A summary with its figures. `sizes` are the numbers of rows behind each of its own."""
    if table.height > _MOST_REPORTED_ROWS:
        text = f"With over {_MOST_REPORTED_ROWS:,} rows, this summary is not in `results.csv`; `export()` writes it."
        return Outcome(table, notes=[*notes, Note(text)])
    metrics = [
        name for name in table.columns[len(by) :] if table.dtype(name).is_numeric() or table.dtype(name) == pl.Boolean
    ]
    figures = [
        Figure(
            name, None if row[name] is None else float(row[name]), tuple((key, label(row[key])) for key in by), n=size
        )
        for row, size in zip(table.select([*by, *metrics]).iter_rows(named=True), sizes, strict=False)
        for name in metrics
    ]
    return Outcome(table, figures, notes)


@runs(Count)
def count(node: Count, run: Run) -> Outcome:
    by = list(dict.fromkeys(map(column_name, node.groups)))
    table, notes = _assign(run.table(node.data), node.groups, [])
    total = Apply("n", pools=True)
    if node.wt:
        total = Apply("sum", {"x": node.wt, "na.rm": Literal(Vector((True,)))}, pools=True, span=node.wt.span)
    counted, groups = summaries.summarise(table, by, [Named(node.name, total)])
    keys = [node.name] * node.sort + by
    order = Groups.whole(counted.height).order(list(map(counted.column, keys)), [key == node.name for key in keys])
    return _reported(counted.take(order), by, groups.sizes[order].tolist(), notes)


@runs(Select, Rename)
def reshape(node: Reshapes, run: Run) -> Outcome:
    table = run.table(node.data)
    return Outcome(table.with_sources(node.sources(table.shape)))


@runs(Arrange)
def arrange(node: Arrange, run: Run) -> Outcome:
    table = run.table(node.data)
    keys = [sort_key(given.value, table, []) for given in node.keys]
    return Outcome(table.take(Groups.whole(table.height).order([key for key, _ in keys], [down for _, down in keys])))


@runs(Distinct)
def distinct(node: Distinct, run: Run) -> Outcome:
    table, notes = _assign(run.table(node.data), node.keys, [])
    every = [name for name in table.columns if name != HOLDOUT or table.held_out() is None]
    groups = Groups.of(table, list(map(column_name, node.keys)) or every)
    held_out = table.held_out()
    kept = groups.places(groups.order([] if held_out is None else [pl.Series(held_out)])) == 0
    return Outcome(table.take(kept).with_sources({name: name for name in node.kept(table.shape)}), notes=notes)
