"""What `textspec.run()` returns."""

from __future__ import annotations

import html
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .dsl.diagnostics import did_you_mean, listing
from .dsl.spec import Node, TableNode
from .runtime.report.results import RESULT_COLUMNS, result_rows
from .runtime.report.summary import summary_text
from .runtime.runner import Completed

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_array


class Result:
    """A finished run. In a draft it gives nothing that is sealed."""

    def __init__(self, completed: Completed) -> None:
        self._completed = completed
        self._summary = summary_text(completed)
        report = completed.out / "report.html"
        # Read now, since a later run may write another into the same folder.
        self._report = report.read_text(encoding="utf-8") if report.is_file() else None

    @property
    def state(self) -> str:
        """`"draft"`, `"registered"` or `"deviating"`."""
        return self._completed.standing.state

    @property
    def out(self) -> Path:
        """The output folder."""
        return self._completed.out

    @cached_property
    def results(self) -> pd.DataFrame:
        """The rows of `results.csv`."""
        import pandas as pd

        frame = pd.DataFrame(result_rows(self._completed.findings), columns=list(RESULT_COLUMNS))
        return frame.astype({"value": "float64", "low": "float64", "high": "float64", "n": "Int64"})

    def table(self, step: str, cell: str = "primary") -> pd.DataFrame:
        """A table step's rows, or what `tidy()` gives for any other step. `cell` is a label from `cells.csv`."""
        from .runtime.steps.results import tidied

        node, run = self._node(step, cell), self._completed.run
        if node.stands_alone:
            raise TypeError(f"`{step}` is made by `{node.verb}()`, which gives no table")
        return (run.table(node).select() if isinstance(node, TableNode) else tidied(node, run)).to_pandas()

    def matrix(self, step: str, cell: str = "primary") -> csr_array:
        """A `dtm()` step's matrix. Its rows are those of its corpus, and its columns are `terms(step)`."""
        return self._matrix_step(step, cell).matrix.copy()

    def terms(self, step: str, cell: str = "primary") -> list[str]:
        """The terms of a `dtm()` step, in the order of its columns."""
        return list(self._matrix_step(step, cell).terms)

    def _matrix_step(self, step: str, cell: str) -> Any:
        node = self._node(step, cell)
        if node.verb != "dtm":
            raise TypeError(f"`{step}` is made by `{node.verb}()`, and only `dtm()` makes a matrix")
        return self._completed.run.value(node)

    def _node(self, name: str, label: str) -> Node:
        findings = self._completed.findings
        by_step = findings.by_step()
        if name not in by_step:
            raise KeyError(f"no step `{name}` has results: {did_you_mean(name, by_step, listing(by_step) + ' do')}")
        step = findings.plan.steps[name]
        cells = {cell.label: cell.on(step.axes) for cell in (*step.nodes, *findings.plan.grid.cells)}
        result = next((result for result in by_step[name] if result.cell == cells.get(label)), None)
        if result is None:
            raise KeyError(f"`{name}` has no cell `{label}`: it has {listing(cell.label for cell in step.nodes)}")
        reasons = {
            "sealed": "is sealed: register the study, or pass `unblind=True`, which is logged",
            "waiting": "is waiting for pending data",
            "failed": f"failed in this cell: {result.failure}",
        }
        if result.state in reasons:
            raise LookupError(f"`{name}` {reasons[result.state]}")
        return step.nodes[result.cell]

    def __repr__(self) -> str:
        return self._summary

    def _repr_html_(self) -> str:
        if self._report is None:
            return f"<pre>{html.escape(self._summary)}</pre>"
        # The frame keeps the report's styles out of the notebook.
        return f'<iframe sandbox srcdoc="{html.escape(self._report)}" style="width:100%;height:40em;border:0"></iframe>'
