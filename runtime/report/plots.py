"""The figure of `plot()`."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import cast

from ...dsl.expression import Column, Expr
from ...dsl.verbs.plots import Plot
from ..outcome import Exhibit, label
from .charts.chart import Chart, Layer, Panel, Scale, bars
from .document import Picture
from .found import Found
from .prose.words import code, verbatim
from .tabulate import grouped_records

_MANY_POINTS = 300


def plot(found: Found, exhibit: Exhibit) -> Iterator[Picture]:
    node, listed = cast(Plot, found.node), found.exhibit("plot_categories")
    places = {category: place for place, (category,) in enumerate(listed.rows)} if listed else {}
    title = node.xlab or _name(node.x)
    x = Scale(title, "date" if exhibit.kind == "plot_by_date" else "number")
    if listed:
        x = Scale(title, "category", [label(category) for category in places])
    elif x.kind == "number" and all(record["x"] % 1 == 0 for record in exhibit.records()):
        x = Scale(title, "whole")
    y = Scale(node.ylab or _name(node.y)) if node.y else Scale(node.ylab or "Rows", "whole")
    groups = grouped_records(exhibit, "color")
    every_x = sorted({places.get(record["x"], record["x"]) for record in exhibit.records()})
    width = 0.8 * min((b - a for a, b in itertools.pairwise(every_x)), default=1) / len(groups)
    layers = []
    for colour, ((group,), records) in enumerate(groups.items()):
        name = (label(group) or " ") if node.color else ""
        xs, ys = [places.get(r["x"], r["x"]) for r in records], [record["y"] for record in records]
        if node.geom == "histogram":
            ends, opacity = [record["x_end"] for record in records], 0.55 if len(groups) > 1 else 1
            layers.append(Layer("boxes", xs, [0] * len(xs), ends, ys, colour, name, opacity=opacity))
        elif node.geom == "bar":
            centres = [at + width * (colour - (len(groups) - 1) / 2) for at in xs]
            layers.append(
                bars(centres, ys, colour, name, width) if listed else _columns(centres, ys, colour, name, width)
            )
        else:
            layers.append(_marks(node, xs, ys, colour, name, len(exhibit.rows)))
    # Bars of categories lie on their side, where long names fit.
    if listed and node.geom == "bar":
        x, y = y, Scale(kind="category", labels=x.labels)
    note = " ".join([f"Colours show {code(node.color)}."] * bool(node.color) + [n.text for n in found.primary.notes])
    caption = _caption(node) + " (exploratory)" * found.exploratory
    yield Picture(found.name("figure"), caption, Chart(x, [Panel(layers, y, plot_inches=2.6)]), note)


def _name(expr: Expr) -> str:
    return expr.name if isinstance(expr, Column) else expr.text


def _columns(centres: Sequence[float], heights: Sequence[float], colour: int, name: str, width: float) -> Layer:
    lying = bars(centres, heights, colour, name, width)
    return Layer("boxes", lying.y, lying.x, lying.y_end, lying.x_end, colour, name)


def _marks(node: Plot, xs: Sequence[float], ys: Sequence[float], colour: int, name: str, total: int) -> Layer:
    if node.geom == "line" and len(xs) > 1:
        return Layer("line", xs, ys, colour=colour, label=name, variant=colour)
    size, opacity = (0.7, 0.5) if total > _MANY_POINTS else (1, 1)
    return Layer("points", xs, ys, colour=colour, label=name, variant=colour, size=size, opacity=opacity)


def _caption(node: Plot) -> str:
    if node.title:
        return verbatim(node.title)
    if node.y is None:
        return f"The distribution of {code(node.x)}"
    return f"{'The sum of ' * (node.geom == 'bar')}{code(node.y)} by {code(node.x)}"
