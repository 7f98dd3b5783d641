"""All that a run may show. Nothing sealed gets this far."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ...dsl.grid import PRIMARY, Cell
from ...dsl.plan import Plan
from ..outcome import Exhibit, Figure, Note


@dataclass(frozen=True)
class StepResult:
    """A step in one cell. Only the primary cell keeps its exhibits.

    `row_counts` has the rows after each table verb of the statement. `failure` is the cause of a failed one.
    """

    step: str
    cell: Cell
    state: Literal["done", "sealed", "waiting", "failed"]
    figures: Sequence[Figure] = ()
    notes: Sequence[Note] = ()
    exhibits: Sequence[Exhibit] = ()
    row_counts: Sequence[tuple[str, int]] = ()
    failure: str = ""


@dataclass(frozen=True)
class Findings:
    """`results` are by step, in the study's order, and then by cell."""

    plan: Plan
    results: Sequence[StepResult]

    def by_step(self) -> dict[str, list[StepResult]]:
        grouped: dict[str, list[StepResult]] = {}
        for result in self.results:
            grouped.setdefault(result.step, []).append(result)
        return grouped

    def primary(self) -> list[StepResult]:
        return [result for result in self.results if result.cell == PRIMARY]

    def figures(self) -> Iterator[tuple[StepResult, Figure]]:
        return ((result, figure) for result in self.results for figure in result.figures)
