"""Figures as a reader wants them: rounded, and the few that sum up a step."""

import math
from collections.abc import Sequence

from ..outcome import Figure

# The first of these that a step reports stands for it across the grid.
_HEADLINES = (
    ("estimate",),
    ("p", "supported"),
    ("accuracy_gain", "r2_gain"),
    ("accuracy", "r2", "auc"),
    ("alpha",),
    ("proxies",),
    ("pretext",),
    ("features", "kept", "cv_accuracy", "cv_auc", "cv_deviance", "tokens"),
)
_MOST_HEADLINES = 3


def show(number: float | None) -> str:
    """Three significant digits, and all the digits before the point."""
    if number is None or math.isnan(number):
        return "NA"
    if math.isinf(number):
        return "Inf" if number > 0 else "-Inf"
    size = abs(number)
    if size >= 1e15 or 0 < size < 1e-4:
        return f"{number:.2e}"
    if size >= 100 or float(number).is_integer():
        return f"{number + 0.0:,.0f}"
    return f"{number:.{2 - math.floor(math.log10(size))}f}"


def show_figure(figure: Figure) -> str:
    """The value, with its 95% interval if it has one."""
    if figure.low is None or figure.high is None or math.isnan(figure.low):
        return show(figure.value)
    return f"{show(figure.value)} [{show(figure.low)}, {show(figure.high)}]"


def leading_sample(figures: Sequence[Figure]) -> list[Figure]:
    """The figures on held-out rows if there are any, else all."""
    return [figure for figure in figures if figure.sample == "holdout"] or list(figures)


def headlines(figures: Sequence[Figure]) -> list[Figure]:
    candidates = [figure for figure in leading_sample(figures) if figure.group != (("term", "(Intercept)"),)]
    for metrics in _HEADLINES:
        if found := [figure for figure in candidates if figure.metric in metrics]:
            return ([figure for figure in found if not figure.group] or found)[:_MOST_HEADLINES]
    return ([figure for figure in candidates if figure.metric != "rows"] or candidates)[:_MOST_HEADLINES]
