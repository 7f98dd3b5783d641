"""A compiled study: every step, resolved in every cell."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from .diagnostics import Span
from .grid import PRIMARY, Cell, Grid
from .spec import Node, lineage
from .values import Value
from .verbs.study import Study


@dataclass(frozen=True)
class Step:
    """A statement. `variants` has its value in each cell of `axes`, the primary cell first.

    `own_axes` are those that change its own settings, and not only the steps that it names.
    """

    name: str
    span: Span
    axes: tuple[str, ...]
    own_axes: tuple[str, ...]
    variants: Mapping[Cell, Value]

    @property
    def primary(self) -> Value:
        return self.variants[PRIMARY]

    @cached_property
    def nodes(self) -> dict[Cell, Node]:
        """The variants that run. A constant or a setting has none."""
        nodes = {cell: value for cell, value in self.variants.items() if isinstance(value, Node)}
        return {cell: node for cell, node in nodes.items() if node.reach != "primary" or cell == PRIMARY}

    def own_nodes(self, cell: Cell) -> list[Node]:
        """The nodes that this statement itself writes, such as each verb of a pipe, in the order that they run."""
        root = self.nodes[cell]
        is_alias = root.origin.step not in ("", self.name)
        return [root] if is_alias else lineage(root, stop=lambda node: bool(node.origin.step))


@dataclass(frozen=True)
class Plan:
    """`steps` has every statement but `study()` and `robustness()`. A bare one is named after its verb."""

    study: Study
    grid: Grid
    steps: Mapping[str, Step]

    def roots(self) -> Iterator[Node]:
        return (node for step in self.steps.values() for node in step.nodes.values())

    @cached_property
    def nodes(self) -> list[Node]:
        """The graph: each distinct node once, however many cells share it, and after its inputs."""
        return lineage(*self.roots())
