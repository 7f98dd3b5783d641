"""The functions of the verbs that show what another step found."""

import polars as pl

from ...dsl.spec import Node
from ...dsl.verbs.results import Tidy
from ..data.table import Table
from ..engine.functions import runs, tidies
from ..engine.run import Run
from ..outcome import Outcome
from ..report.results import FIGURE_COLUMNS, figure_row


@runs(Tidy)
def tidy(node: Tidy, run: Run) -> Outcome:
    return Outcome(Table.new(tidied(node.step, run), run.workspace, "tidy"))


def tidied(step: Node, run: Run) -> pl.DataFrame:
    if tidies.has(step):
        return pl.DataFrame(tidies.of(step)(step, run))
    types = (pl.String,) * 3 + (pl.Float64,) * 4
    rows = [figure_row(figure) for figure in run.report(step).figures]
    return pl.DataFrame(rows, schema=dict(zip(FIGURE_COLUMNS, types, strict=True)), orient="row")
