"""A chart as plain data. Equal charts give equal files, so a drawing is cached by the chart itself."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#858585")
BLUE, VERMILION, SKY, BLACK, GREY = 0, 1, 5, 6, 7

ROW_INCHES = 0.175
_EPOCH = datetime.date(1970, 1, 1)


@dataclass(frozen=True)
class Layer:
    """Marks of one look. `segments` and `boxes` run from (x, y) to (x_end, y_end), and a `band` from y to y_end.

    A `vertical` or `horizontal` rule spans its panel. `variant` picks a dash or a marker, so that colour is never the
    only difference. A `label` puts the layer in the legend.
    """

    geom: Literal["line", "points", "segments", "boxes", "band", "vertical", "horizontal"]
    x: Sequence[float] = ()
    y: Sequence[float] = ()
    x_end: Sequence[float] = ()
    y_end: Sequence[float] = ()
    colour: int = BLUE
    label: str = ""
    variant: int = 0
    size: float = 1.0
    opacity: float = 1.0


@dataclass(frozen=True)
class Scale:
    """A `category` scale puts its `labels` at 0, 1, 2 and so on, from the top or the left. A `date` is `day_number`."""

    title: str = ""
    kind: Literal["number", "whole", "log", "date", "category"] = "number"
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Panel:
    layers: Sequence[Layer]
    y: Scale
    title: str = ""
    plot_inches: float = 2.2

    @property
    def inches(self) -> float:
        return ROW_INCHES * (len(self.y.labels) + 1) if self.y.kind == "category" else self.plot_inches


@dataclass(frozen=True)
class Chart:
    """Panels from top to bottom, which share `x`."""

    x: Scale
    panels: Sequence[Panel]


def day_number(iso_date: str) -> float:
    return (datetime.date.fromisoformat(iso_date[:10]) - _EPOCH).days


def bars(
    rows: Sequence[float], lengths: Sequence[float], colour: int = BLUE, label: str = "", thickness: float = 0.72
) -> Layer:
    """Horizontal bars from zero."""
    tops, bottoms = ([row + side * thickness / 2 for row in rows] for side in (-1, 1))
    return Layer("boxes", [0] * len(rows), tops, lengths, bottoms, colour, label)
