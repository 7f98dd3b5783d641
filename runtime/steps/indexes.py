"""The function of `index()`."""

import numpy as np
import polars as pl

from ...dsl.verbs import indexes as verbs
from ..data.expressions.dates import floor_date
from ..data.expressions.evaluate import evaluate
from ..data.expressions.types import as_numbers, as_texts
from ..data.table import ROW, Table
from ..engine.functions import runs
from ..engine.run import Run
from ..errors import DataError
from ..measure.breaks import FEWEST_PERIODS, FEWEST_SOURCES, find_breaks, testable_sources
from ..measure.index import Index, build_index
from ..outcome import Exhibit, Figure, Note, Outcome, label

_MOST_SHOWN_POINTS = 20_000


@runs(verbs.Index)
def index(node: verbs.Index, run: Run) -> Outcome:
    rows, notes = _complete_rows(node, run.table(node.data))
    base = floor_date(pl.Series(node.base).str.to_date(), node.every) if node.base else None
    values = rows["value"].alias(node.value.text)
    built = build_index(values, rows["period"], rows["source"], None if base is None else (base[0], base[1]))
    figures = [
        Figure("index", float(value), (("period", label(period)),), n=int(count))
        for period, value, count in zip(built.periods, built.values, built.rows, strict=True)
    ]
    breaks = _breaks(built, run.seed)
    table = Table.new(pl.DataFrame({"period": built.periods, "index": built.values}), run.workspace, "index")
    # A period keeps its row's id in a cell that lacks other periods, so that the joint test draws it once for all.
    table = table.with_columns([built.periods.to_physical().cast(pl.Int64).alias(ROW)])
    return Outcome(table, [*figures, *breaks.figures], [*notes, *_gaps(built), *breaks.notes], [_sources_shown(built)])


def _complete_rows(node: verbs.Index, table: Table) -> tuple[pl.DataFrame, list[Note]]:
    sources = as_texts(evaluate(node.source, table)) if node.source else pl.repeat("all", table.height, eager=True)
    rows = pl.DataFrame(
        {
            "value": as_numbers(evaluate(node.value, table)).cast(pl.Float64),
            "period": floor_date(evaluate(node.date, table), node.every),
            "source": sources,
        }
    ).drop_nulls()
    if rows.is_empty():
        raise DataError("no row has a value, a date and a source", "check those columns, and the filters before")
    if rows["value"].is_infinite().any():
        raise DataError(f"`{node.value.text}` holds an infinite value", "drop those rows with filter(), or recode them")
    lacking = table.height - rows.height
    note = Note(f"{lacking:,} of {table.height:,} rows lack a value, a date or a source, and were left out.")
    return rows, [note] if lacking else []


def _gaps(built: Index) -> list[Note]:
    periods = (~np.isnan(built.standardised)).sum(axis=1)
    partial = [f"{source} ({n:,})" for source, n in zip(built.sources, periods, strict=True) if n < len(built.periods)]
    if not partial:
        return []
    listed = ", ".join(partial[:10]) + (f" and {len(partial) - 10:,} more" if len(partial) > 10 else "")
    moves = "The index can move merely because a source enters or leaves."
    return [Note(f"Some sources have rows in only a part of the {len(built.periods):,} periods: {listed}. {moves}")]


def _breaks(built: Index, seed: int) -> Outcome:
    if len(built.sources) < FEWEST_SOURCES:
        return Outcome()
    tested = len(testable_sources(built.standardised))
    if tested < FEWEST_SOURCES:
        note = f"Breaks were not looked for: that takes {FEWEST_SOURCES} sources that share {FEWEST_PERIODS} periods."
        return Outcome(figures=[Figure("breaks", None)], notes=[Note(note)])
    found = find_breaks(built.standardised, seed)
    figures, notes = [Figure("breaks", len(found), n=tested)], []
    for each in found:
        source, period = built.sources[each.source], label(built.periods[each.period])
        figures.append(Figure("break_p", each.p, (("source", source), ("period", period))))
        shift = f"{source} {'rises' if each.rises else 'falls'} from {period}, and the other sources don't"
        notes.append(Note(f"{shift} (p = {each.p:.2g}). Look for a change in its style or its archive.", warning=True))
    if untested := len(built.sources) - tested:
        notes.append(Note(f"Sources too short to be tested for a break: {untested:,}."))
    return Outcome(figures=figures, notes=notes)


def _sources_shown(built: Index) -> Exhibit:
    """As many whole sources as a report can draw, the longest first."""
    present = ~np.isnan(built.standardised)
    longest = np.argsort(-present.sum(axis=1), kind="stable")
    present[longest[1:][present.sum(axis=1)[longest].cumsum()[1:] > _MOST_SHOWN_POINTS]] = False
    sources, periods = np.nonzero(present)
    points = {"period": built.periods[periods], "source": built.sources[sources], "value": built.standardised[present]}
    return Exhibit.of("index_sources", pl.DataFrame(points))
