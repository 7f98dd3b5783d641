"""A specification curve: the cells in order of their estimates, over a panel of the choices that make each."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ....dsl.grid import PRIMARY, Cell, Grid
from ..document import shortened
from .chart import BLACK, BLUE, GREY, SKY, VERMILION, Chart, Layer, Panel, Scale

_MOST_CELLS = 1500
_MOST_ROWS = 40
_MOST_OPTIONS = 12
_MOST_POINTS = 60
# The colour and the marker of each state.
_LOOKS = {"": (BLUE, 0), "Supported": (BLUE, 0), "Not supported": (GREY, 1), "Failed": (VERMILION, 4)}


@dataclass(frozen=True)
class Point:
    """A cell that failed has no `value`. `verdict` is "Supported", "Not supported" or empty."""

    cell: Cell
    value: float | None
    low: float | None = None
    high: float | None = None
    verdict: str = ""

    @property
    def state(self) -> str:
        return "Failed" if self.value is None else self.verdict


def curve(points: Sequence[Point], grid: Grid, title: str, bound: float | None) -> tuple[Chart, str]:
    """The chart, and a note on what it leaves out."""
    ranked = sorted(points, key=lambda point: (point.value is None, point.value))
    stride = -(-len(ranked) // _MOST_CELLS)
    shown = {
        rank: point
        for rank, point in enumerate(ranked, 1)
        if (rank - 1) % stride == 0 or point.cell == PRIMARY or rank == len(ranked)
    }
    used = {axis for point in points for axis, _ in point.cell.choices}
    rows = _rows(grid, used)
    panels = [_estimates(shown, title, bound, stride), _choices(shown, grid, rows, stride)]
    notes = [f"One cell in {stride} is drawn."] * (stride > 1)
    notes += [f"The panel has room for {len(rows)} of the {len(used)} axes."] * (len(rows) < len(used))
    return Chart(Scale("Cells, in order of the estimate", "whole"), panels), " ".join(notes)


def _estimates(points: Mapping[int, Point], title: str, bound: float | None, stride: int) -> Panel:
    layers = [] if bound is None else [Layer("horizontal", y=[bound], colour=BLACK, variant=1)]
    is_dense = len(points) > _MOST_POINTS
    for state, (colour, marker) in _LOOKS.items():
        own = {rank: point for rank, point in points.items() if point.state == state and point.value is not None}
        spans = [(rank, p.low, p.high) for rank, p in own.items() if p.low is not None and p.high is not None]
        if spans:
            ranks, lows, highs = zip(*spans, strict=True)
            width, opacity = (min(2, 260 / len(points)), 0.3) if is_dense else (1.1, 0.8)
            layers.append(Layer("segments", ranks, lows, ranks, highs, colour, size=width, opacity=opacity))
        if own:
            values = [point.value or 0 for point in own.values()]
            size = 0.55 if is_dense else 1.1
            layers.append(Layer("points", list(own), values, colour=colour, label=state, variant=marker, size=size))
    if failed := [rank for rank, point in points.items() if point.value is None]:
        # A mark at any one height would pass for an estimate.
        heights = [at for layer in layers for at in (*layer.y, *layer.y_end)]
        corners = [failed[0] - stride / 2], [min(heights, default=0)], [failed[-1] + 0.5], [max(heights, default=1)]
        layers.append(Layer("boxes", *corners, colour=VERMILION, label="Failed", opacity=0.3))
    return Panel([*_primary_rule(points, "Primary cell"), *layers], Scale(title))


def _primary_rule(points: Mapping[int, Point], label: str = "") -> list[Layer]:
    ranks = (rank for rank, point in points.items() if point.cell == PRIMARY)
    width = 6 if len(points) > _MOST_POINTS else 11
    return [Layer("vertical", [rank], colour=SKY, label=label, size=width, opacity=0.35) for rank in ranks]


def _rows(grid: Grid, used: set[str]) -> dict[str, dict[str, str]]:
    """For each axis that there is room for, the row of each option. Many options share rows, in their order."""
    rows, count = {}, 0
    for axis in (axis for axis in grid.axes.values() if axis.name in used):
        options = list(axis.options)
        size = 1 if len(options) <= _MOST_OPTIONS else -(-len(options) // 6)
        runs = [options[start : start + size] for start in range(0, len(options), size)]
        if (count := count + len(runs)) <= _MOST_ROWS:
            rows[axis.name] = {
                option: run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs for option in run
            }
    return rows


def _choices(points: Mapping[int, Point], grid: Grid, rows: dict[str, dict[str, str]], stride: int) -> Panel:
    listed = dict.fromkeys((axis, row) for axis, options in rows.items() for row in options.values())
    places = {row: place for place, row in enumerate(listed)}
    marks = sorted(
        (point.state, places[axis, options[grid.axes[axis].label_in(point.cell)]], rank)
        for rank, point in points.items()
        for axis, options in rows.items()
    )
    layers = _primary_rule(points)
    for state, group in itertools.groupby(marks, key=lambda mark: mark[0]):
        (colour, marker), own = _LOOKS[state], [mark[1:] for mark in group]
        if len(points) > _MOST_POINTS:
            y, starts, ends = zip(*_runs(own, stride), strict=True)
            layers.append(Layer("segments", starts, y, ends, y, colour, size=7))
        else:
            y, ranks = zip(*own, strict=True)
            layers.append(Layer("points", ranks, y, colour=colour, variant=marker))
    firsts = [places[axis, next(iter(options.values()))] for axis, options in rows.items()]
    layers.append(Layer("horizontal", y=[first - 0.5 for first in firsts or [0]], colour=GREY, size=0.7))
    return Panel(layers, Scale(kind="category", labels=[f"{shortened(axis, 14)}: {row}" for axis, row in places]))


def _runs(marks: Sequence[tuple[int, int]], stride: int) -> Iterator[tuple[int, float, float]]:
    """Neighbours in a row, joined into one stroke."""
    for (row, _), run in itertools.groupby(enumerate(marks), key=lambda m: (m[1][0], m[1][1] - m[0] * stride)):
        ranks = [rank for _, (_, rank) in run]
        yield row, ranks[0] - stride / 2, ranks[-1] + stride / 2
