"""Reduces a table of any size to the few thousand marks that a plot can show.

The exhibit "plot" has `color`, `x` and `y`, and for a histogram `x_end`. `x` is a number, or else text; the exhibit
"plot_by_date" has days since 1970 in its place. Its rows are in the order of the legend, and then of the axis.
"""

import numpy as np
import polars as pl

from ...dsl.expression import Expr
from ...dsl.verbs.plots import Plot
from ..data.expressions.evaluate import evaluate
from ..engine.functions import runs
from ..engine.run import Run
from ..errors import DataError
from ..outcome import Exhibit, Note, Outcome

_MOST_COLOURS = 16
_MOST_CATEGORIES = 40
_MOST_BARS = 1000
_MOST_MARKS = 3000
_BINS = 30
_MILLISECONDS_A_DAY = 86_400_000


@runs(Plot)
def plot(node: Plot, run: Run) -> Outcome:
    table = run.table(node.table)
    given = {"color": node.color, "x": node.x, "y": node.y}
    frame = pl.DataFrame({name: evaluate(expr, table) for name, expr in given.items() if expr is not None})
    kind = "plot_by_date" if frame["x"].dtype.is_temporal() else "plot"
    rows = _drawable(node, frame)
    notes = []
    if rows.height < frame.height:
        notes.append(f"Rows with a missing or infinite value are left out: {frame.height - rows.height:,}.")
    if rows.is_empty():
        return Outcome(notes=[*map(Note, notes), Note("There is no row to plot.", warning=True)])
    _check_sizes(node, rows)
    if node.geom == "histogram":
        marks = _histogram(rows)
    elif node.geom == "bar":
        marks = _bars(rows, notes)
    elif rows.height <= _MOST_MARKS:
        marks = rows
    elif node.geom == "line":
        marks = _extremes(rows)
        notes.append(f"Of {rows.height:,} rows, the line joins the highest and the lowest in each short stretch.")
    else:
        marks = rows[np.sort(run.random("plot").choice(rows.height, _MOST_MARKS, replace=False))]
        notes.append(f"The points are a random sample of {_MOST_MARKS:,} of the {rows.height:,} rows.")
    marks = marks.sort("color", "x", nulls_last=True, maintain_order=True)
    exhibits = [Exhibit.of(kind, marks)]
    if not marks["x"].dtype.is_numeric():
        exhibits.append(Exhibit.of("plot_categories", marks.select(pl.col("x").unique().sort())))
    return Outcome(notes=[Note(note) for note in notes], exhibits=exhibits)


def _drawable(node: Plot, frame: pl.DataFrame) -> pl.DataFrame:
    """The rows that have a place, with every column: `y` is 1 where rows are counted."""
    x = frame["x"]
    if x.dtype.is_temporal():
        x = x.dt.epoch("ms") / _MILLISECONDS_A_DAY
    elif x.dtype.is_numeric() or node.geom == "histogram":
        x = _numbers(x, node.x, 'to count categories, write `geom = "bar"`')
    y = pl.lit(1.0) if node.y is None else _numbers(frame["y"], node.y, "put categories and dates on `x`")
    rows = frame.with_columns(x=x, y=y, color=pl.lit("") if node.color is None else pl.col("color"))
    has_x = pl.col("x").is_finite() if x.dtype.is_numeric() else pl.col("x").is_not_null()
    return rows.select("color", "x", "y").filter(has_x, pl.col("y").is_finite())


def _numbers(values: pl.Series, expr: Expr, hint: str) -> pl.Series:
    if not (values.dtype.is_numeric() or values.dtype == pl.Boolean):
        raise DataError(f"`{expr.text}` must be numbers to be plotted here", hint, span=expr.span)
    return values.cast(pl.Float64)


def _check_sizes(node: Plot, rows: pl.DataFrame) -> None:
    if node.color is not None and rows["color"].n_unique() > _MOST_COLOURS:
        cause = f"`{node.color.text}` has over {_MOST_COLOURS} values, too many to tell apart by colour"
        raise DataError(cause, f"group them: `color = ntile({node.color.text}, 4)`", span=node.color.span)
    is_numeric, is_bar = rows["x"].dtype.is_numeric(), node.geom == "bar"
    if is_numeric and is_bar and rows["x"].n_unique() > _MOST_BARS:
        cause = f"`{node.x.text}` has over {_MOST_BARS:,} values, too many for a bar each"
        raise DataError(cause, 'group them first, or write `geom = "histogram"`', span=node.x.span)
    if not is_numeric and not is_bar and rows["x"].n_unique() > _MOST_CATEGORIES:
        cause = f"`{node.x.text}` is text with over {_MOST_CATEGORIES} values, too many to label"
        raise DataError(cause, "convert it with `as.Date()` or `as.numeric()`, or filter it", span=node.x.span)


def _histogram(rows: pl.DataFrame) -> pl.DataFrame:
    values = rows["x"].to_numpy()
    low, high = values.min(), values.max()
    if (values == np.round(values)).all():
        # Bins that held unequal numbers of whole numbers would show a comb that is not in the data.
        width, low = np.ceil((high - low + 1) / _BINS), low - 0.5
    else:
        width = (high - low) / _BINS or 1.0
    start = low + width * ((pl.col("x") - low) / width).floor().clip(0, _BINS - 1)
    return rows.group_by("color", x=start).agg(pl.col("y").sum()).with_columns(x_end=pl.col("x") + width)


def _bars(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    bars = rows.group_by("color", "x", maintain_order=True).agg(pl.col("y").sum())
    categories = bars["x"].n_unique()
    if bars["x"].dtype.is_numeric() or categories <= _MOST_CATEGORIES:
        return bars
    notes.append(f"Of {categories:,} categories, the {_MOST_CATEGORIES} with the longest bars are shown.")
    lengths = bars.group_by("x").agg(pl.col("y").abs().sum()).sort("y", "x", descending=[True, False])
    return bars.join(lengths.head(_MOST_CATEGORIES), on="x", how="semi")


def _extremes(rows: pl.DataFrame) -> pl.DataFrame:
    """Each line's ends, and its highest and lowest row in each stretch, so that no spike is lost."""
    stretches = _MOST_MARKS // (4 * rows["color"].n_unique())
    ordered = rows.sort("x", maintain_order=True).with_row_index("row")
    x, row = pl.col("x"), pl.col("row")
    stretch = ((x - x.min()) / (x.max() - x.min()) * stretches).floor() if rows["x"].dtype.is_numeric() else x
    kept = ordered.group_by("color", stretch).agg(
        first=row.first(), last=row.last(), low=row.get(pl.col("y").arg_min()), high=row.get(pl.col("y").arg_max())
    )
    return ordered[np.unique(kept.select("first", "last", "low", "high").to_numpy())].drop("row")
