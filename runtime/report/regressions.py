"""Regressions side by side, as a paper sets them, and each in full."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, cast

from ...dsl.verbs.regression import NeweyWest, Regress
from ..outcome import Exhibit
from .document import Entry, Table
from .found import Found
from .prose.words import series
from .tabulate import bounded, interval, number_entry, p_value, typeset

_MOST_SIDE_BY_SIDE = 4
_INTERCEPT = "(Intercept)"
_ESTIMATORS = {"gaussian": "OLS", "binomial": "Logit", "poisson": "Poisson"}
_CORRECTED = {"naive_estimate": "Machine only", "labelled_estimate": "Human only", "power": "Power"}


def side_by_side(steps: Sequence[Found]) -> Iterator[Table]:
    columns = [
        (found, {record["term"]: record for record in exhibit.records()})
        for found in steps
        if isinstance(found.node, Regress) and (exhibit := found.exhibit("regression"))
    ]
    for start in range(0, len(columns), _MOST_SIDE_BY_SIDE):
        yield _table(columns[start : start + _MOST_SIDE_BY_SIDE])


def coefficients(found: Found, exhibit: Exhibit) -> Iterator[Table]:
    extra = {column: name for column, name in _CORRECTED.items() if column in exhibit.columns}
    rows = [
        [
            Entry(record["term"]),
            number_entry(record["estimate"]),
            number_entry(record["se"]),
            Entry(interval(record["low"], record["high"]), is_number=True),
            Entry(p_value(record["p"]), is_number=True),
            *(number_entry(record[column]) for column in extra),
        ]
        for record in exhibit.records()
    ]
    note = "The p-values are two-sided, and not adjusted." + bool(extra) * (
        " The estimate is corrected for the machine’s errors. Beside it are those from the machine’s labels alone and "
        "from the human-labelled rows alone, and the weight that the correction gave to the machine’s labels."
    )
    header = ["", "Estimate", "Std. error", "95% interval", "p", *extra.values()]
    caption = f"Coefficients of {found.title}"
    yield bounded(Table(found.name("coefficients"), caption, header, rows, note, folded=not extra))


def _table(columns: Sequence[tuple[Found, dict[str, dict[str, Any]]]]) -> Table:
    terms = sorted(dict.fromkeys(term for _, own in columns for term in own), key=lambda term: term == _INTERCEPT)
    rows = [[Entry(term), *(_coefficient(own.get(term)) for _, own in columns)] for term in terms]
    facts = [_facts(found) for found, _ in columns]
    footer = [
        [Entry(name), *(Entry(own[name], is_number=True) for own in facts)]
        for name in facts[0]
        if any(own[name] for own in facts)
    ]
    header = ["", *(found.step.name for found, _ in columns)]
    caption = f"Estimates of {series(found.title for found, _ in columns)}"
    note = "Standard errors are in parentheses."
    note += " Outside OLS, R² is McFadden’s." * any(own["Estimator"] != "OLS" for own in facts)
    note += " These are the primary cell’s." * any(len(found.results) > 1 for found, _ in columns)
    return bounded(Table("regressions", caption, header, rows + footer, note, footer_rows=len(footer)))


def _coefficient(record: dict[str, Any] | None) -> Entry:
    return Entry(typeset(record["estimate"]), f"({typeset(record['se'])})", True) if record else Entry("")


def _facts(found: Found) -> dict[str, str]:
    node, r2 = cast(Regress, found.node), found.figure("r2")
    sizes = {figure.metric: figure.n for figure in found.primary.figures}
    return {
        "Outcome": node.outcome.text,
        "Estimator": _ESTIMATORS[node.distribution],
        "Fixed effects": ", ".join(effect.text for effect in node.formula.fixed_effects),
        "Weights": node.weights.text if node.weights else "",
        "Corrected": ", ".join(pair.name for pair in node.proxy or ()),
        "Standard errors": _errors(node),
        "Observations": typeset(sizes.get("estimate")),
        "Human-labelled": typeset(sizes["labelled_estimate"]) if "labelled_estimate" in sizes else "",
        "R²": typeset(r2.value if r2 else None),
    }


def _errors(node: Regress) -> str:
    if isinstance(node.vcov, NeweyWest):
        return f"Newey–West ({node.vcov.lags})"
    if isinstance(node.vcov, str):
        return {"iid": "Classical", "hetero": "Robust"}[node.vcov]
    return f"By {', '.join(cluster.text for cluster in node.clusters)}" if node.clusters else "Clustered"
