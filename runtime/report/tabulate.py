"""Turns figures and exhibits into tables."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeGuard

from ..outcome import Exhibit, Figure, label
from .document import Entry, Paragraph, Table, shortened
from .found import Found
from .numbers import leading_sample, show
from .prose.words import capitalised, codes

MOST_ROWS = 50
_MOST_COLUMNS = 36
_MOST_IN_A_SENTENCE = 4
_FOLDED_PAST_ROWS = 25
_LONGEST_TEXT = 220
_SAMPLES = {"holdout": "Held-out rows", "training": "Training rows", "all": "All rows", "": "Value"}
_METRICS = {
    "r2": "R²",
    "f1": "F1 (macro)",
    "auc": "AUC",
    "rmse": "RMSE",
    "mae": "MAE",
    "kappa": "Cohen’s kappa",
    "alpha": "Krippendorff’s alpha",
    "agreement": "Exact agreement",
    "coverage": "Share with an estimate",
    "baseline": "Baseline accuracy",
    "overlap": "Texts also in training",
    "accuracy_unseen": "Accuracy on unseen texts",
    "r2_unseen": "R² on unseen texts",
    "error_gap_p": "Equal errors across groups, p",
    "r2_gain": "Gain in R²",
    "accuracy_gain": "Gain in accuracy",
    "zero_share": "Share scored zero",
    "leak_share": "Share that state their outcome",
    "kept": "Features kept",
    "cv_accuracy": "Cross-validated accuracy",
    "cv_auc": "Cross-validated AUC",
    "cv_deviance": "Cross-validated deviance",
    "pretext": "preText score",
}


def metric_name(metric: str) -> str:
    return _METRICS.get(metric) or capitalised(metric.replace("_", " "))


def on_sample(sample: str) -> str:
    """The end of a caption."""
    return "" if sample in ("", "all") else f", on {_SAMPLES[sample].lower()}"


def is_known(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def typeset(value: float | None) -> str:
    return show(value).replace("-", "−")


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else show(p)


def interval(low: float | None, high: float | None) -> str:
    return "" if low is None or math.isnan(low) else f"[{typeset(low)}, {typeset(high)}]"


def number_entry(value: float | None) -> Entry:
    return Entry(typeset(value), is_number=True)


def figure_entry(figure: Figure | None) -> Entry:
    if figure is None:
        return Entry("")
    text = p_value(figure.value) if figure.metric == "p" or figure.metric.endswith("_p") else typeset(figure.value)
    if figure.metric.startswith("cv_") and is_known(figure.value) and 0.001 < figure.value < 100:
        # Preprocessing is chosen by these, and they differ late.
        text = f"{figure.value:#.4g}"
    return Entry(text, interval(figure.low, figure.high), is_number=True)


def interval_note(figures: Iterable[Figure]) -> str:
    return "95% intervals are in brackets." if any(is_known(figure.low) for figure in figures) else ""


def bounded(table: Table, rest: str = "`results.csv` has them all") -> Table:
    """A table that a page can hold, which says what it leaves out."""
    body = len(table.rows) - table.footer_rows
    if body > MOST_ROWS:
        note = f"{table.note} These are the first {MOST_ROWS} of {body:,} rows; {rest}.".lstrip()
        table = replace(table, rows=[*table.rows[:MOST_ROWS], *table.rows[body:]], note=note)
    if len(table.header) > _MOST_COLUMNS:
        note = f"{table.note} These are the first {_MOST_COLUMNS} of {len(table.header):,} columns.".lstrip()
        rows = [row[:_MOST_COLUMNS] for row in table.rows]
        table = replace(table, header=table.header[:_MOST_COLUMNS], rows=rows, note=note)
    return table


def plain_table(found: Found, exhibit: Exhibit) -> Iterator[Table]:
    """An exhibit as it is."""
    if not exhibit.columns:
        return
    what = exhibit.kind.replace("_", " ")
    caption = f"The table {found.title}" if what == "table" else f"{capitalised(what)} of {found.title}"
    rows = list(zip(*map(column_entries, zip(*exhibit.rows, strict=True)), strict=True))
    table = Table(found.name(what), caption, exhibit.columns, rows, "" if rows else "It has no rows.")
    yield bounded(replace(table, folded=len(rows) > _FOLDED_PAST_ROWS), "the rest are left out")


def column_entries(values: Sequence[Any]) -> list[Entry]:
    """A column of the user's, where 2008 may be a year: no separators, and one number of decimals where that serves."""
    if not all(type(value) in (int, float, type(None)) for value in values) or not any(map(is_known, values)):
        return [Entry(shortened(label(value), _LONGEST_TEXT)) for value in values]
    sizes = [abs(value) for value in values if is_known(value) and value % 1]
    decimals = min(5, max(1, 2 - math.floor(math.log10(statistics.median(sizes))))) if sizes else 0

    def written(value: float | None) -> str:
        if not is_known(value) or 0 < abs(value) < 10**-decimals or (isinstance(value, float) and abs(value) >= 1e15):
            return typeset(value)
        return (f"{value + 0.0:.{decimals}f}" if decimals else str(int(value))).replace("-", "−")

    return [Entry(written(value), is_number=True) for value in values]


def overall_table(found: Found, caption: str, figures: Sequence[Figure]) -> Iterator[Table | Paragraph]:
    """The figures that have no group: a row for each metric, and a column for each sample."""
    whole = {(figure.metric, figure.sample): figure for figure in figures if not figure.group}
    if not whole:
        return
    if len(whole) <= _MOST_IN_A_SENTENCE and not any(f.sample or f.low is not None for f in whole.values()):
        yield Paragraph(" ".join(f"{metric_name(f.metric)}: {typeset(f.value)}." for f in whole.values()))
        return
    samples = list(dict.fromkeys(sample for _, sample in whole))
    rows = [
        [Entry(metric_name(metric)), *(figure_entry(whole.get((metric, sample))) for sample in samples)]
        for metric in dict.fromkeys(metric for metric, _ in whole)
    ]
    sizes = {figure.sample: figure.n for figure in reversed(whole.values())}
    footer = [[Entry("Rows"), *(number_entry(sizes[sample]) for sample in samples)]] if all(sizes.values()) else []
    header = ["", *(_SAMPLES[sample] for sample in samples)]
    note = interval_note(whole.values())
    yield bounded(Table(found.name("summary"), caption, header, rows + footer, note, footer_rows=len(footer)))


def groupings(figures: Sequence[Figure]) -> dict[tuple[str, ...], list[Figure]]:
    """The grouped figures of the leading sample, by the columns that group them."""
    grouped: dict[tuple[str, ...], list[Figure]] = {}
    for figure in (figure for figure in leading_sample(figures) if figure.group):
        grouped.setdefault(tuple(name for name, _ in figure.group), []).append(figure)
    return grouped


def grouped_records(exhibit: Exhibit, *columns: str) -> dict[tuple[Any, ...], list[dict[str, Any]]]:
    groups: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
    for record in exhibit.records():
        groups.setdefault(tuple(record[column] for column in columns), []).append(record)
    return groups


def group_table(found: Found, columns: tuple[str, ...], figures: Sequence[Figure], own_names: bool = False) -> Table:
    """A row for each group, and a column for each metric. With `own_names`, the metrics are the user's columns."""
    metrics = list(dict.fromkeys(figure.metric for figure in figures))
    shown = {(figure.group, figure.metric): figure for figure in figures}
    sizes = {figure.group: figure.n for figure in figures}
    sizes |= {figure.group: figure.n for figure in reversed(figures)}
    # A class's metrics each have rows of their own behind them.
    has_sizes = all(sizes.values()) and not own_names and ("class" not in columns or len(metrics) == 1)
    rows = [
        [
            Entry(shortened(", ".join(value for _, value in group), _LONGEST_TEXT)),
            *[number_entry(size)] * has_sizes,
            *(figure_entry(shown.get((group, metric))) for metric in metrics),
        ]
        for group, size in sizes.items()
    ]
    header = [", ".join(columns), *["N"] * has_sizes, *(metrics if own_names else map(metric_name, metrics))]
    caption = f"Results of {found.title} by {codes(columns)}{on_sample(figures[0].sample)}"
    name = found.name("by " + " ".join(columns))
    return bounded(Table(name, caption, header, rows, interval_note(figures), folded=len(rows) > _FOLDED_PAST_ROWS))
