"""The functions of the verbs that show what another step found."""

import polars as pl

from ...dsl.verbs.results import Tidy
from ..data.table import Table
from ..engine.functions import runs, tidies
from ..engine.run import Run
from ..outcome import Outcome
from ..report.results import FIGURE_COLUMNS, figure_row


@runs(Tidy)
def tidy(node: Tidy, run: Run) -> Outcome:
    if tidies.has(node.step):
        frame = tidies.of(node.step)(node.step, run)
    else:
        types = (pl.String,) * 3 + (pl.Float64,) * 4
        rows = [figure_row(figure) for figure in run.report(node.step).figures]
        frame = pl.DataFrame(rows, schema=dict(zip(FIGURE_COLUMNS, types, strict=True)), orient="row")
    return Outcome(Table.new(frame, run.workspace, "tidy"))
