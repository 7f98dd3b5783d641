"""How many rows each step kept."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ...dsl.expression import Expr
from ...dsl.grid import PRIMARY
from ...dsl.spec import Node, TableNode
from .document import Entry, Table, shortened
from .found import Found
from .tabulate import number_entry, typeset

_MOST_ROWS = 200


@dataclass
class _Line:
    """A verb that changed the number of rows, or began a step, with those after it that did not."""

    step: str
    verbs: list[str]
    rows: int
    change: int | None
    across_cells: set[int]


def row_counts(steps: Sequence[Found], is_silent: Callable[[Node], bool]) -> Iterator[Table]:
    lines = list(_lines(steps, is_silent))
    if not lines:
        return
    changes = any(line.change for line in lines)
    varies = any(len(line.across_cells) > 1 for line in lines)
    rows = [
        [
            Entry(line.step),
            Entry(", ".join(line.verbs)),
            number_entry(line.rows),
            *[Entry("+" * (line.change > 0) + typeset(line.change) if line.change else "", is_number=True)] * changes,
            *[Entry(_range(line.across_cells), is_number=True)] * varies,
        ]
        for line in lines[:_MOST_ROWS]
    ]
    header = ["Step", "Verbs", "Rows", *["Change"] * changes, *["Across the grid"] * varies]
    note = "`results.csv` has the later steps." * (len(lines) > _MOST_ROWS)
    if any(is_silent(given) for found in steps for node in found.step.own_nodes(PRIMARY) for given in node.inputs):
        note = f"The held-out rows are not counted, nor are the verbs before `holdout()`. {note}"
    yield Table("rows", "The rows that each step kept", header, rows, note)


def _lines(steps: Sequence[Found], is_silent: Callable[[Node], bool]) -> Iterator[_Line]:
    counts: dict[Node, int] = {}
    # An export counts no rows, whatever verbs it holds.
    for found in (found for found in steps if found.primary.row_counts):
        own = found.step.own_nodes(PRIMARY)
        nodes = [node for node in own if isinstance(node, TableNode) and not is_silent(node)]
        verbs = [verb for verb, _ in found.primary.row_counts]
        alike = [result.row_counts for result in found.results if [verb for verb, _ in result.row_counts] == verbs]
        lines: list[_Line] = []
        for place, (node, (_, rows)) in enumerate(zip(nodes, found.primary.row_counts, strict=True)):
            counts[node] = rows
            before = counts.get(node.tables()[0]) if node.tables() and node.keeps_rows else None
            across = {cell[place][1] for cell in alike}
            if lines and before == rows and across == lines[-1].across_cells:
                lines[-1].verbs.append(_written(node))
            else:
                name = "" if lines else found.step.name + " (exploratory)" * found.exploratory
                lines.append(_Line(name, [_written(node)], rows, None if before is None else rows - before, across))
        yield from lines


def _written(node: Node) -> str:
    conditions = ", ".join(expr.text for expr in node.find(Expr))
    return f"filter({shortened(conditions, 120)})" if node.verb == "filter" else node.verb


def _range(counts: set[int]) -> str:
    return f"{min(counts):,} to {max(counts):,}" if len(counts) > 1 else ""
