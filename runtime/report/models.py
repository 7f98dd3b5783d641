"""What a model learned, and how its penalty was chosen."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...dsl.grid import PRIMARY
from ...dsl.verbs.models import Model
from ..measure.models.excerpts import find_term
from ..outcome import Exhibit, label
from .charts.chart import BLACK, BLUE, VERMILION, Chart, Layer, Panel, Scale, bars
from .document import Block, Entry, Excerpt, Excerpts, Paragraph, Picture, Table
from .found import Found
from .prose.words import code, quoted
from .tabulate import bounded, grouped_records, is_known, metric_name, number_entry, typeset

_MOST_CLASSES = 10
_CONTEXT = 55


def learned_terms(found: Found, exhibit: Exhibit) -> Iterator[Picture]:
    classes = {name: records for (name,), records in grouped_records(exhibit, "class").items()}
    panels = [_terms(own, label(name) * (len(classes) > 1)) for name, own in list(classes.items())[:_MOST_CLASSES]]
    note = "The terms with the largest weight times standard deviation."
    if len(classes) > 1:
        note += " Each panel has those that speak for its class against the rest."
        note += f" These are {len(panels)} of {len(classes):,} classes." * (len(panels) < len(classes))
    elif positive := next(iter(classes)):
        note += f" A positive weight speaks for {quoted(label(positive))}."
    elif model := _model_of(found):
        note += f" A positive weight raises the prediction of {code(model.outcome)}."
    yield Picture(
        found.name("terms"), f"The dictionary that {found.title} learned", Chart(Scale("Weight"), panels), note
    )


def _terms(records: list[dict[str, Any]], title: str) -> Panel:
    layers = []
    for is_positive, colour in ((True, BLUE), (False, VERMILION)):
        weights = {row: r["weight"] for row, r in enumerate(records) if (r["weight"] > 0) == is_positive}
        layers += [bars(list(weights), list(weights.values()), colour)] * bool(weights)
    terms = Scale(kind="category", labels=[record["term"] for record in records])
    return Panel([*layers, Layer("vertical", [0], colour=BLACK)], terms, title)


def term_examples(found: Found, exhibit: Exhibit) -> Iterator[Excerpts]:
    groups = [(term, list(map(_excerpt, own))) for (term,), own in grouped_records(exhibit, "term").items()]
    yield Excerpts(f"Training documents behind each term of {found.title}, with outcome and id", groups)


def _excerpt(record: dict[str, Any]) -> Excerpt:
    outcome, text = record["outcome"], record["text"]
    source = f"({typeset(outcome) if isinstance(outcome, float) else label(outcome)}; {label(record['doc_id'])})"
    found = find_term(record["term"], text)
    if not found:
        return Excerpt(text, source=source)
    before, after = text[: found.start()], text[found.end() :]
    if len(before) > _CONTEXT:
        before = "…" + before[-_CONTEXT:].split(" ", 1)[-1]
    if len(after) > _CONTEXT:
        after = after[:_CONTEXT].rsplit(" ", 1)[0] + "…"
    return Excerpt(before, found[0], after, source)


def cv_curve(found: Found, exhibit: Exhibit) -> Iterator[Picture]:
    records = [record for record in exhibit.records() if is_known(record["mean"])]
    if not records:
        return
    penalties, means = [record["penalty"] for record in records], [record["mean"] for record in records]
    errors = [record["standard_error"] or 0 for record in records]
    lows, highs = ([mean + side * error for mean, error in zip(means, errors, strict=True)] for side in (-1, 1))
    layers = [Layer("band", penalties, lows, y_end=highs, opacity=0.18), Layer("line", penalties, means)]
    for chosen in (record for record in records if record["chosen"]):
        layers.append(Layer("vertical", [chosen["penalty"]], colour=BLACK, variant=1))
        layers.append(Layer("points", [chosen["penalty"]], [chosen["mean"]], size=1.3))
    model = _model_of(found)
    x = Scale(f"Penalty ({model.tunes()})" if model else "Penalty", "log")
    chart = Chart(x, [Panel(layers, Scale(metric_name(model.metric if model else "mean")), plot_inches=1.7)])
    note = "The mean over the folds, with a band of one standard error. The dashed line is the chosen penalty."
    yield Picture(found.name("cross-validation"), f"The cross-validation of {found.title}", chart, note)


def proxies(found: Found, exhibit: Exhibit) -> Iterator[Block]:
    rows = [
        [Entry(record["term"]), Entry(record["column"]), *map(number_entry, (record["weight"], record["explained"]))]
        for record in exhibit.records()
    ]
    if not rows:
        yield Paragraph("None of the leading terms mostly stands in for a column that was audited.")
        return
    note = "“Explained” is the share of the term’s association with the outcome that the column’s fixed effects remove."
    caption = f"Terms that stand in for a column, found by {found.title}"
    yield bounded(Table(found.name("proxies"), caption, ["Term", "Column", "Weight", "Explained"], rows, note))


def _model_of(found: Found) -> Model | None:
    """The step's model, unless its statement writes several."""
    models = [node for node in found.step.own_nodes(PRIMARY) if isinstance(node, Model)]
    return models[0] if len(models) == 1 else None
