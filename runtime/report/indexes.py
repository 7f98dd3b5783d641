"""An index over time, and the sources that it averages."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..outcome import Exhibit
from .charts.chart import BLACK, GREY, VERMILION, Chart, Layer, Panel, Scale, day_number
from .document import Block, Picture
from .found import Found
from .tabulate import group_table, grouped_records, is_known

_MOST_SOURCES = 8


def index_with_sources(found: Found, exhibit: Exhibit) -> Iterator[Block]:
    """Only a step that ends in `index()` has the index itself, and its breaks, among its figures."""
    figures = found.primary.figures if found.node.verb == "index" else ()
    points = [(day_number(f.group[0][1]), f.value) for f in figures if f.metric == "index" and is_known(f.value)]
    breaks = [figure for figure in figures if figure.metric == "break_p"]
    if points:
        days, values = zip(*points, strict=True)
        layers = [Layer("horizontal", y=[100], colour=GREY), Layer("line" if len(days) > 1 else "points", days, values)]
        chart = Chart(Scale(kind="date"), [Panel(layers, Scale("Index"))])
        yield Picture(found.name("index"), f"The index {found.title}", chart, "Its mean over the base period is 100.")
    yield from _sources(found, exhibit, {figure.group[0][1]: day_number(figure.group[1][1]) for figure in breaks})
    if breaks:
        table = group_table(found, ("source", "period"), breaks)
        header = ["Source, and first period of its new level", *table.header[1:-1], "Adjusted p"]
        yield replace(
            table, name=found.name("breaks"), caption=f"Breaks in the sources of {found.title}", header=header
        )


def _sources(found: Found, exhibit: Exhibit, breaks: dict[str, float]) -> Iterator[Picture]:
    sources = {source: records for (source,), records in grouped_records(exhibit, "source").items()}
    if len(sources) < 2 and found.node.verb == "index":
        return
    panels = []
    for source in sorted(sources, key=lambda source: (source not in breaks, -len(sources[source])))[:_MOST_SOURCES]:
        days, values = zip(*((day_number(r["period"]), r["value"]) for r in sources[source]), strict=True)
        layers = [Layer("line" if len(days) > 1 else "points", days, values, size=0.8)]
        if source in breaks:
            layers = [
                Layer("line", days, values, colour=VERMILION, size=0.8),
                Layer("vertical", [breaks[source]], colour=BLACK, variant=1, size=1.3),
            ]
        panels.append(Panel(layers, Scale(), source + ", with a break" * (source in breaks), plot_inches=0.62))
    note = "Each source’s mean per period, over its standard deviation in the base period."
    note += " A dashed line marks a shift in level that the other sources do not share." * bool(breaks)
    note += f" {len(panels)} sources are drawn: the longest, and any with a break." * (len(panels) < len(sources))
    yield Picture(found.name("sources"), f"The sources of {found.title}", Chart(Scale(kind="date"), panels), note)
