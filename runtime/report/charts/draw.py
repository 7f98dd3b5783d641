"""Draws a chart with Matplotlib, as the same bytes every time and whatever the user's own Matplotlib settings."""

from __future__ import annotations

import io
import logging
import math
import re
import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib
from matplotlib import dates, font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from ..document import one_line, shortened
from .chart import PALETTE, Chart, Layer, Panel, Scale

_WIDTH_INCHES = 5.4
_LONGEST_LABEL = 30
_LONGEST_TITLE = 60
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (8, 2)))
_MARKERS = "os^Dv"
# For the scripts that Matplotlib's own fonts lack, as Linux, macOS and Windows name them.
_OTHER_SCRIPTS = (
    "Noto Serif CJK JP", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "Noto Sans Devanagari", "Noto Sans Thai",
    "Arial Unicode MS", "Hiragino Sans GB", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI",
    "Leelawadee UI",
)  # fmt: skip
_STYLE: dict[Any, Any] = {
    # Matplotlib ships STIX. An SVG keeps its text as text, and a browser finds a font with the same widths.
    "font.serif": ["STIXGeneral", "Times New Roman", "Liberation Serif", "Times"],
    "font.size": 10.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "textspec",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "axes.titlelocation": "left",
    "axes.titlepad": 3,
    "axes.xmargin": 0.025,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 9),
    "lines.solid_capstyle": "butt",
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.4,
    "legend.handlelength": 1.6,
    "legend.borderpad": 0.25,
}

# It remarks on each font that it falls back to.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


def draw(chart: Chart) -> tuple[str, bytes]:
    """The chart as SVG and as PDF."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    families = ["serif", "DejaVu Sans", *(name for name in _OTHER_SCRIPTS if name in installed)]
    defaults: dict[Any, Any] = {name: value for name, value in matplotlib.rcParamsDefault.items() if name != "backend"}
    svg, pdf = io.StringIO(), io.BytesIO()
    with matplotlib.rc_context(defaults | _STYLE | {"font.family": families}), warnings.catch_warnings():
        # A glyph that no installed font has is still right in the SVG.
        warnings.simplefilter("ignore", UserWarning)
        figure = _figure(chart)
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        figure.set_layout_engine(None)
        figure.savefig(pdf, format="pdf", metadata=dict.fromkeys(("CreationDate", "Creator", "Producer")))
    return re.sub(r"<(?:path|use) [^>]*>", _compact, svg.getvalue()), pdf.getvalue()


def _compact(element: re.Match[str]) -> str:
    """A hundredth of a point is finer than any screen or printer."""
    return re.sub(r"(?<=\.\d\d)\d+|\s(?=\s)", "", element[0])


def _figure(chart: Chart) -> Figure:
    labels = dict.fromkeys(layer.label for panel in chart.panels for layer in panel.layers if layer.label)
    columns = max(1, min(len(labels), 72 // (8 + min(_LONGEST_LABEL, max(map(len, labels), default=0)))))
    heights = [panel.inches for panel in chart.panels]
    text_lines = math.ceil(len(labels) / columns) + sum(bool(panel.title) for panel in chart.panels)
    figure = Figure((_WIDTH_INCHES, sum(heights) + 0.55 + 0.22 * text_lines), layout="constrained")
    axes = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    handles: dict[str, Any] = {}
    for panel, place in zip(chart.panels, axes, strict=True):
        handles |= {layer.label: _add(place, layer) for layer in panel.layers}
        _dress(place, panel)
    _set_x(axes[-1], chart.x)
    if labels:
        shown = [_text(label) for label in labels]
        figure.legend([handles[label] for label in labels], shown, loc="outside upper center", ncols=columns)
    return figure


def _add(axes: Axes, layer: Layer) -> Any:
    look: dict[str, Any] = {"color": PALETTE[layer.colour % len(PALETTE)], "alpha": layer.opacity}
    dash: Any = _DASHES[layer.variant % len(_DASHES)]
    match layer.geom:
        case "line":
            return axes.plot(layer.x, layer.y, linestyle=dash, linewidth=1.3 * layer.size, **look)[0]
        case "points":
            marker = _MARKERS[layer.variant % len(_MARKERS)]
            return axes.plot(layer.x, layer.y, marker, markersize=4.5 * layer.size, markeredgewidth=0, **look)[0]
        case "segments":
            # One broken line makes a far smaller file than many lines do.
            x, y = _broken(layer.x, layer.x_end), _broken(layer.y, layer.y_end)
            return axes.plot(x, y, linewidth=layer.size, **look)[0]
        case "band":
            return axes.fill_between(layer.x, layer.y, layer.y_end, linewidth=0, **look)
        case "boxes":
            sides = zip(layer.x, layer.y, layer.x_end, layer.y_end, strict=True)
            corners = [[(x, y), (x_end, y), (x_end, y_end), (x, y_end)] for x, y, x_end, y_end in sides]
            boxes = axes.add_collection(PolyCollection(corners, linewidth=0, **look))
            axes.autoscale_view()
            return boxes
    rule = axes.axvline if layer.geom == "vertical" else axes.axhline
    return [rule(at, linestyle=dash, linewidth=0.7 * layer.size, **look) for at in (*layer.x, *layer.y)][-1]


def _broken(starts: Iterable[float], ends: Iterable[float]) -> list[float]:
    return [at for start, end in zip(starts, ends, strict=True) for at in (start, end, math.nan)]


def _dress(axes: Axes, panel: Panel) -> None:
    axes.set_title(_text(panel.title, _LONGEST_TITLE))
    axes.set_ylabel(_text(panel.y.title, round(16 * panel.inches)))
    _set_ticks(axes.yaxis, panel.y, 6 if panel.inches > 1 else 3)
    if panel.y.kind == "category":
        axes.set_ylim(len(panel.y.labels) - 0.3, -0.7)
        axes.tick_params("y", length=0)
        axes.spines["left"].set_visible(False)
    axes.grid(axis="y")


def _set_x(axes: Axes, scale: Scale) -> None:
    axes.set_xlabel(_text(scale.title, _LONGEST_TITLE))
    if scale.kind == "log":
        axes.set_xscale("log")
    _set_ticks(axes.xaxis, scale, 6)
    if scale.kind == "category" and len(scale.labels) * (2 + max(map(len, scale.labels), default=0)) > 64:
        axes.tick_params("x", labelrotation=90)


def _set_ticks(axis: Axis, scale: Scale, most: int) -> None:
    match scale.kind:
        case "category":
            axis.set_ticks(range(len(scale.labels)), [_text(label) for label in scale.labels])
        case "date":
            locator = dates.AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
            axis.set_major_locator(locator)
            axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        case "log":
            # Matplotlib's own labels for a log scale are mathtext, which is switched off.
            low, high = sorted(axis.get_view_interval())
            axis.set_major_locator(ticker.LogLocator(subs=(1,) if high / low > 100 else (1, 2, 5), numticks=7))
            axis.set_major_formatter(ticker.FuncFormatter(_power_of_ten if high / low > 100 else _plainly))
            axis.set_minor_locator(ticker.NullLocator())
        case _:
            axis.set_major_locator(ticker.MaxNLocator(most, steps=(1, 2, 5, 10), integer=scale.kind == "whole"))


def _power_of_ten(value: float, place: int | None) -> str:
    return "10" + str(round(math.log10(value))).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def _plainly(value: float, place: int | None) -> str:
    return f"{value:g}"


def _text(text: str, longest: int = _LONGEST_LABEL) -> str:
    return shortened(one_line(text), longest)
