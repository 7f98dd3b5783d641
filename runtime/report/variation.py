"""How a step's figures, and a hypothesis's verdict, vary over the grid."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...dsl.grid import PRIMARY, Cell
from ...dsl.spec import TableNode
from ...dsl.verbs.hypotheses import Hypothesis
from ..outcome import Exhibit, Figure
from .charts.curve import Point, curve
from .document import Block, Entry, Picture, Table, shortened
from .found import Found
from .numbers import headlines, leading_sample
from .prose.words import code, quoted
from .tabulate import (
    MOST_ROWS,
    figure_entry,
    interval,
    interval_note,
    is_known,
    metric_name,
    number_entry,
    on_sample,
    p_value,
)

_MOST_LISTED_CELLS = 12
_MOST_AXIS_COLUMNS = 4
_MOST_FIGURES = 6
_PRIMARY_IS_BOLD = "The primary cell is in bold."


def across_the_grid(found: Found) -> Iterator[Block]:
    """The step's headline figures in each cell. Counts of rows have a table of their own."""
    if len(found.results) < 2:
        return
    leading = _leading(found)
    columns = headlines_by_cell(found)
    if not columns:
        return
    caption = f"Results of {found.title} across the grid{on_sample(leading[0].sample)}"
    if len(found.results) > _MOST_LISTED_CELLS:
        yield _ranges(found, caption, columns)
        name = next((name for name, figure in zip(columns, leading, strict=True) if figure.low is not None), None)
        # A hypothesis draws the curve of what it tests.
        yield from () if found.is_tested else _step_curve(found, caption, name or list(columns)[-1], columns)
    if len(found.results) <= MOST_ROWS:
        entries = [
            [Entry("failed") if result.state == "failed" else figure_entry(own[place]) for own in columns.values()]
            for place, result in enumerate(found.results)
        ]
        cells = [result.cell for result in found.results]
        yield _by_cell(found, caption, cells, list(columns), entries, interval_note(leading))


def specification_curve(found: Found, exhibit: Exhibit) -> Iterator[Block]:
    node, records = found.node, exhibit.records()
    assert isinstance(node, Hypothesis)
    by_label = {cell.label: cell for cell in found.step.nodes}
    cells = [by_label[record["cell"]] for record in records]
    verdicts = ["Failed" if r["failed"] else "Supported" if r["supported"] else "Not supported" for r in records]
    claim = f"{quoted(node.statement)}, {found.title}"
    if len(records) > 1:
        points = [
            _point(cell, Figure("", record["estimate"], low=record["low"], high=record["high"]), verdict)
            for cell, record, verdict in zip(cells, records, verdicts, strict=True)
        ]
        chart, left_out = curve(points, found.grid, node.claim.name, node.claim.bound)
        note = (
            f"Each cell’s estimate of {code(node.claim.name)} and its 95% interval, above the choices that make the "
            f"cell. The dashed line is the null. Verdicts use the adjusted p-value, and intervals do not. {left_out}"
        )
        yield Picture(found.name("curve"), f"Specification curve of {claim}", chart, note)
    if len(records) <= MOST_ROWS:
        entries = [
            [
                number_entry(record["estimate"]),
                Entry(interval(record["low"], record["high"]), is_number=True),
                Entry(p_value(record["p"]), is_number=True),
                Entry(verdict),
            ]
            for record, verdict in zip(records, verdicts, strict=True)
        ]
        header = ["Estimate", "95% interval", "Adjusted p", "Verdict"]
        yield _by_cell(found, f"The test of {claim}", cells, header, entries)


def headlines_by_cell(found: Found) -> dict[str, list[Figure | None]]:
    """Each figure that stands for the step, by its name, in the order of the cells."""
    by_cell = [{_key(figure): figure for figure in result.figures} for result in found.results]
    return {_name(found, figure): [cell.get(_key(figure)) for cell in by_cell] for figure in _leading(found)}


def _leading(found: Found) -> list[Figure]:
    # Some steps report nothing in the primary cell, and a cell that failed reports nothing else.
    done = [result for result in found.results if result.state == "done"]
    pooled = {_key(figure): figure for result in (done[0], done[-1]) for figure in result.figures}
    if isinstance(found.node, TableNode):
        # The first few of many groups or periods would stand for nothing.
        own = [figure for figure in pooled.values() if figure.metric != "rows"]
        return own if len(own) <= _MOST_FIGURES else [figure for figure in own if not figure.group][:_MOST_FIGURES]
    figures = [figure for figure in leading_sample(list(pooled.values())) if figure.metric != "p"]
    leading = headlines(figures)
    # An estimate on another scale than the truth's has a correlation, but no R² worth reading.
    return leading + [f for f in figures if f.metric == "correlation" and not f.group and f not in leading]


def _key(figure: Figure) -> object:
    return figure.metric, figure.sample, figure.group


def _name(found: Found, figure: Figure) -> str:
    metric = figure.metric if isinstance(found.node, TableNode) else metric_name(figure.metric)
    group = ", ".join(value for _, value in figure.group)
    return group if figure.metric == "estimate" and group else metric + f" ({group})" * bool(group)


def _by_cell(
    found: Found, caption: str, cells: Sequence[Cell], header: list[str], entries: list[list[Entry]], note: str = ""
) -> Table:
    used = {axis for cell in cells for axis, _ in cell.choices}
    axes = [axis for axis in found.grid.axes.values() if axis.name in used]
    names, labels = [axis.name for axis in axes], [[axis.label_in(cell) for axis in axes] for cell in cells]
    if len(axes) > _MOST_AXIS_COLUMNS:
        names, labels = ["Cell"], [[cell.label] for cell in cells]
    rows = [
        [
            replace(entry, strong=cell == PRIMARY and bool(axes))
            for entry in (*(Entry(shortened(x, 80)) for x in own), *row)
        ]
        for cell, own, row in zip(cells, labels, entries, strict=True)
    ]
    note = f"{_PRIMARY_IS_BOLD * bool(axes)} {note}".strip()
    return Table(found.name("cells"), caption, [*names, *header], rows, note, folded=len(rows) > _MOST_LISTED_CELLS)


def _ranges(found: Found, caption: str, columns: dict[str, list[Figure | None]]) -> Table:
    rows = []
    for name, figures in columns.items():
        values = [figure.value for figure in figures if figure and is_known(figure.value)]
        spread = (min(values), statistics.median(values), max(values)) if values else (None,) * 3
        rows.append([Entry(name), *map(number_entry, (figures[0].value if figures[0] else None, *spread, len(values)))])
    return Table(found.name("range"), caption, ["", "Primary cell", "Lowest", "Median", "Highest", "Cells"], rows)


def _step_curve(found: Found, caption: str, name: str, columns: dict[str, list[Figure | None]]) -> Iterator[Picture]:
    points = [
        _point(result.cell, figure)
        for result, figure in zip(found.results, columns[name], strict=True)
        if result.state == "failed" or (figure and is_known(figure.value))
    ]
    if len({point.value for point in points}) > 1:
        chart, left_out = curve(points, found.grid, name, None)
        note = "Bars are 95% intervals. " * any(point.low is not None for point in points) + left_out
        yield Picture(found.name("curve"), caption, chart, note)


def _point(cell: Cell, figure: Figure | None, verdict: str = "") -> Point:
    numbers = (figure.value, figure.low, figure.high) if figure else (None,) * 3
    value, low, high = (number if is_known(number) else None for number in numbers)
    return Point(cell, value, low, high, verdict)
