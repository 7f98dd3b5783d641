"""How a measure agrees with the truth: as a whole, by group, and where it errs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..outcome import Exhibit, Figure
from .charts.chart import BLACK, Chart, Layer, Panel, Scale
from .document import Block, Entry, Picture, Table, shortened
from .found import Found
from .numbers import headlines, leading_sample
from .prose.words import codes
from .tabulate import (
    column_entries,
    group_table,
    groupings,
    is_known,
    metric_name,
    number_entry,
    on_sample,
    overall_table,
)

_MOST_GROUPS_DRAWN = 30
_MOST_CLASSES = 21


def agreement(found: Found) -> Iterator[Block]:
    figures = found.primary.figures
    yield from overall_table(found, f"Agreement with the truth in {found.title}", figures)
    for columns, grouped in groupings(figures).items():
        drawn = list(_by_group(found, columns, grouped))
        table = group_table(found, columns, grouped)
        if found.node.verb == "compare":
            caption = f"Each model’s gain over the first in {found.title}{on_sample(grouped[0].sample)}"
            table = replace(table, caption=caption)
        yield from drawn
        yield replace(table, folded=table.folded or bool(drawn) or ("class" in columns and len(columns) > 1))


def confusion(found: Found, exhibit: Exhibit) -> Iterator[Table]:
    sample, records = _leading(exhibit)
    counts = {(record["truth"], record["estimate"]): record["n"] for record in records}
    truths = list(dict.fromkeys(truth for truth, _ in counts))
    estimates = list(dict.fromkeys([*truths, *(estimate for _, estimate in counts)]))
    if len(estimates) < _MOST_CLASSES:
        rows = [
            [Entry(truth), *(replace(number_entry(counts.get((truth, e), 0)), strong=truth == e) for e in estimates)]
            for truth in truths
        ]
        caption = f"True and estimated classes in {found.title}{sample}"
        note = "A row is a true class, and a column an estimated one. Agreements are in bold."
        yield Table(found.name("confusion"), caption, ["Truth", *estimates], rows, note)


def worst_errors(found: Found, exhibit: Exhibit) -> Iterator[Table]:
    sample, records = _leading(exhibit)
    names = {"text": "Text", "truth": "Truth", "estimate": "Estimate", "prediction": "Prediction", "doc_id": "Document"}
    columns = {
        heading: column_entries([record[name] for record in records])
        for name, heading in names.items()
        if any(record.get(name) is not None for record in records)
    }
    if "Text" in columns or "Document" in columns:
        caption = f"The worst errors of {found.title}{sample}"
        rows, in_training = list(zip(*columns.values(), strict=True)), "Prediction" in columns
        caption += ", out of fold" * in_training
        yield Table(found.name("worst errors"), caption, list(columns), rows, folded=in_training)


def _leading(exhibit: Exhibit) -> tuple[str, list[dict[str, Any]]]:
    """The rows of the first sample, which is the holdout if there is one, and the words that say so."""
    records = exhibit.records()
    sample = records[0].get("sample", "all") if records else "all"
    return on_sample(sample), [record for record in records if record.get("sample", "all") == sample]


def _by_group(found: Found, columns: tuple[str, ...], grouped: Sequence[Figure]) -> Iterator[Picture]:
    figures = found.primary.figures
    # R² within a group is not on the scale of the whole's, and the test of equal errors is on their size.
    headline = next((f for f in leading_sample(figures) if f.metric == "mae"), headlines(figures)[0])
    own = [figure for figure in grouped if figure.metric == headline.metric and is_known(figure.value)]
    if len(own) < 2:
        return
    shown = sorted(sorted(own, key=lambda f: -(f.n or 0))[:_MOST_GROUPS_DRAWN], key=own.index)
    values = [figure.value or 0 for figure in shown]
    spans = [(row, f.low, f.high) for row, f in enumerate(shown) if is_known(f.low) and is_known(f.high)]
    layers = [Layer("points", values, range(len(shown)), size=1.15)]
    note = "Bars are 95% intervals, and the number of rows is in parentheses."
    if spans:
        rows, lows, highs = zip(*spans, strict=True)
        layers.append(Layer("segments", lows, rows, highs, rows, size=1.2))
    if not headline.group and is_known(headline.value):
        layers.append(Layer("vertical", [headline.value], colour=BLACK, variant=1))
        note += " The dashed line is the value for all groups together."
    if len(shown) < len(own):
        note += f" These are the {len(shown)} largest of {len(own):,} groups."
    labels = [f"{shortened(', '.join(value for _, value in f.group), 21)} ({f.n or 0:,})" for f in shown]
    chart = Chart(Scale(metric_name(headline.metric)), [Panel(layers, Scale(kind="category", labels=labels))])
    caption = f"{metric_name(headline.metric)} of {found.title} by {codes(columns)}{on_sample(headline.sample)}"
    yield Picture(found.name("by " + " ".join(columns)), caption, chart, note)
