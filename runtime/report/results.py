"""`results.csv` and `cells.csv`."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...dsl.grid import Grid
from ..data.files.formulas import defuse_formula
from ..engine.findings import Findings
from ..outcome import Figure

FIGURE_COLUMNS = ("sample", "group", "metric", "value", "low", "high", "n")
RESULT_COLUMNS = ("cell", "step", *FIGURE_COLUMNS)

Row = tuple[str | float | None, ...]


def figure_row(figure: Figure) -> Row:
    numbers = (figure.value, figure.low, figure.high, figure.n)
    known = (None if number is None or math.isnan(number) else float(number) for number in numbers)
    return (figure.sample, figure.group_text, figure.metric, *known)


def result_rows(findings: Findings) -> list[Row]:
    return [(result.cell.label, result.step, *figure_row(figure)) for result, figure in findings.figures()]


def write_results(findings: Findings, folder: Path) -> None:
    value = RESULT_COLUMNS.index("value")
    rows = (
        (*row[:value], "NA" if row[value] is None else row[value], *row[value + 1 :]) for row in result_rows(findings)
    )
    _write(folder / "results.csv", RESULT_COLUMNS, rows)
    grid: Grid = findings.plan.grid
    _write(folder / "cells.csv", ("cell", *grid.axes), ((c.label, *grid.labels(c).values()) for c in grid.cells))


def _write(path: Path, header: Sequence[str], rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        plain = csv.writer(file, lineterminator="\n")
        # In Python 3.11, `plain` leaves a carriage return bare, and a reader starts a new row at it.
        quoting = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
        for fields in (list(map(_field, row)) for row in (header, *rows)):
            (quoting if "\r" in "".join(fields) else plain).writerow(fields)


def _field(part: str | float | None) -> str:
    if isinstance(part, str | None):
        return defuse_formula(part or "")
    return repr(part + 0.0).removesuffix(".0").replace("inf", "Inf")
