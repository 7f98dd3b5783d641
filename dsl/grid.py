"""The robustness grid: its axes, and the cells that they span."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from . import limits
from .diagnostics import Span, mistake
from .syntax import Syntax


@dataclass(frozen=True)
class Cell:
    """The axes that differ from the primary cell, each with its option's label, in declared order."""

    choices: tuple[tuple[str, str], ...] = ()

    @property
    def label(self) -> str:
        return ", ".join(f"{axis}={option}" for axis, option in self.choices) or "primary"

    def on(self, axes: Collection[str]) -> Cell:
        """This cell, as a step that depends on these axes alone sees it."""
        return Cell(tuple(choice for choice in self.choices if choice[0] in axes))


PRIMARY = Cell()


@dataclass(frozen=True)
class Axis:
    """`options` maps each label to what was written. The first is the primary one."""

    name: str
    options: Mapping[str, Syntax]
    span: Span = field(default_factory=Span)

    def label_in(self, cell: Cell) -> str:
        return dict(cell.choices).get(self.name, next(iter(self.options)))


@dataclass(frozen=True)
class Grid:
    axes: Mapping[str, Axis] = field(default_factory=dict)
    cells: tuple[Cell, ...] = (PRIMARY,)

    def labels(self, cell: Cell) -> dict[str, str]:
        return {name: axis.label_in(cell) for name, axis in self.axes.items()}

    def cells_on(self, axes: Collection[str]) -> list[Cell]:
        """The distinct cells of a step that depends on these axes, the primary one first."""
        return list(dict.fromkeys(cell.on(axes) for cell in self.cells)) if axes else [PRIMARY]


def span_grid(axes: list[Axis], full: bool, is_excluded: Callable[[dict[str, str]], bool], span: Span) -> Grid:
    departures = [[(axis.name, label) for label in list(axis.options)[1:]] for axis in axes]
    sizes = [len(axis.options) for axis in axes]
    if (math.prod(sizes) if full else 1 + sum(map(len, departures))) > limits.GRID_CELLS:
        hint = 'drop options, or write `design = "one_at_a_time"`'
        raise mistake(span, f"this grid has over {limits.GRID_CELLS:,} cells", hint)
    cells: Iterable[Cell]
    if full:
        combinations = itertools.product(*([None, *options] for options in departures))
        cells = (Cell(tuple(choice for choice in combination if choice)) for combination in combinations)
    else:
        cells = [PRIMARY, *(Cell((choice,)) for options in departures for choice in options)]
    whole = Grid({axis.name: axis for axis in axes})
    if is_excluded(whole.labels(PRIMARY)):
        raise mistake(span, "`exclude` removes the primary cell", "put first on each axis the option that is primary")
    return Grid(whole.axes, tuple(cell for cell in cells if not is_excluded(whole.labels(cell))))
