"""What one step found, in all its cells."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass

from ...dsl.grid import PRIMARY, Grid
from ...dsl.plan import Step
from ...dsl.spec import Node
from ..engine.findings import Findings, StepResult
from ..outcome import Exhibit, Figure
from .prose.words import code


@dataclass(frozen=True)
class Found:
    """`results` has the primary cell's first."""

    step: Step
    results: Sequence[StepResult]
    grid: Grid
    exploratory: bool
    # Whether a hypothesis names it.
    is_tested: bool

    @property
    def node(self) -> Node:
        return self.step.nodes[PRIMARY]

    @property
    def primary(self) -> StepResult:
        return self.results[0]

    @property
    def title(self) -> str:
        """Its name in a caption. A table or a figure may leave the report, and must not lose this label."""
        return code(self.step.name) + " (exploratory)" * self.exploratory

    def name(self, what: str) -> str:
        """The stem of a file."""
        return f"{self.step.name} {what}"

    def figure(self, metric: str) -> Figure | None:
        return next((each for each in self.primary.figures if each.metric == metric and not each.group), None)

    def exhibit(self, kind: str) -> Exhibit | None:
        return next((each for each in self.primary.exhibits if each.kind == kind), None)


def steps_of(findings: Findings, exploratory: Container[str]) -> list[Found]:
    plan = findings.plan
    tested = {node.tested() for node in plan.nodes}
    return [
        Found(plan.steps[name], results, plan.grid, name in exploratory, plan.steps[name].nodes[PRIMARY] in tested)
        for name, results in findings.by_step().items()
    ]
