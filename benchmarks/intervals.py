"""Simulations of how often intervals cover and tests reject: `python -m benchmarks.intervals [PART...] [--runs N]`."""

import argparse
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np
import polars as pl

from textspec.runtime.arrays import Floats, Integers
from textspec.runtime.measure.breaks import find_breaks
from textspec.runtime.validate import gaps
from textspec.runtime.validate.agreement import measure_agreement
from textspec.runtime.validate.bootstrap import Resampling, number_clusters
from textspec.runtime.validate.comparison import measure_gains
from textspec.runtime.validate.estimates import Estimate
from textspec.runtime.validate.kinds import Pairs, pair_columns
from textspec.runtime.validate.reliability import measure_reliability

Random = np.random.Generator

ROWS = 250
WITHIN_CLUSTER_CORRELATION = 0.3
# The number of clusters, and the standard deviation of the log of their expected sizes.
DESIGNS = {"no clusters": (0, 0.0), "50 clusters": (50, 0.0), "50 unequal": (50, 0.7), "25 unequal": (25, 0.7)}


def draw_clusters(random: Random, design: str) -> Integers | None:
    count, spread = DESIGNS[design]
    if not count:
        return None
    sizes = random.lognormal(0, spread, count)
    return number_clusters(np.repeat(np.arange(count), 1 + random.multinomial(ROWS - count, sizes / sizes.sum())))


def noise(random: Random, clusters: Integers | None, rows: int = ROWS) -> Floats:
    """Standard normal, and correlated within clusters."""
    own = random.standard_normal(rows)
    if clusters is None:
        return own
    shared = random.standard_normal(clusters.max() + 1)[clusters]
    return np.asarray(np.sqrt(WITHIN_CLUSTER_CORRELATION) * shared + np.sqrt(1 - WITHIN_CLUSTER_CORRELATION) * own)


def estimate_all(random: Random, clusters: Integers | None, rows: int, draws: int) -> dict[str, Estimate]:
    """Every metric, for a truth and two estimates of it, as numbers and cut into classes."""
    truth = noise(random, clusters, rows)
    weak, strong = (0.6 * truth + 0.1 + spread * noise(random, clusters, rows) for spread in (0.7, 0.45))
    numbers = [pl.Series(values) for values in (truth, weak, strong)]
    classes = [(column > 0.25).cast(pl.String) for column in numbers]
    resampling = Resampling(draws, int(random.integers(2**31)))
    bootstrap = resampling.of(np.arange(rows), clusters)
    found = []
    for pairs in (Pairs(numbers[0], numbers[1]), Pairs(classes[0], classes[1]), pair_columns(numbers[1], classes[0])):
        found += measure_agreement(pairs, clusters, None, resampling).estimates
    for columns in (numbers, classes):
        found += measure_gains(columns[0], {"weak": columns[1], "strong": columns[2]}, bootstrap)
    found += measure_reliability(classes, "nominal", clusters, resampling)[:1]
    constant = {"agreement", "coverage", "zero_share"}
    return {row.metric: row for row in found if row.metric not in constant}


@cache
def true_values() -> dict[str, float]:
    """From so many rows that their own error does not show."""
    return {name: row.value for name, row in estimate_all(np.random.default_rng(0), None, 500_000, 2).items()}


def interval_coverage(design: str, runs: int, draws: int = 1000) -> dict[str, float]:
    random, covered = np.random.default_rng(1), defaultdict[str, float](float)
    for _ in range(runs):
        for name, row in estimate_all(random, draw_clusters(random, design), ROWS, draws).items():
            low, high = row.interval()
            covered[name] += (low <= true_values()[name] <= high) / runs
    return covered


def gap_rejections(design: str, runs: int) -> dict[str, float]:
    """How often `error_gap_p` is below 0.05 where errors are alike, and where they differ by `detectable_gap`."""
    random, rejected = np.random.default_rng(2), defaultdict[str, float](float)
    for _ in range(runs):
        clusters = draw_clusters(random, design)
        units = np.arange(ROWS) if clusters is None else clusters
        halves = random.permutation(units.max() + 1)[units] % 2
        crossing = random.integers(2, size=ROWS)
        uneven = random.choice(6, units.max() + 1, p=[0.5, 0.25, 0.1, 0.07, 0.05, 0.03])[units]
        errors, truth = noise(random, clusters), noise(random, clusters)
        found = {
            "accuracy, two groups": gaps.accuracy_gap(errors < 0.6, halves, clusters),
            "accuracy, groups cross clusters": gaps.accuracy_gap(errors < 0.6, crossing, clusters),
            "accuracy of 90%, six uneven groups": gaps.accuracy_gap(errors < 1.28, uneven, clusters),
            "numbers, two groups": gaps.error_gap(errors, halves, clusters),
            "numbers, six uneven groups": gaps.error_gap(errors, uneven, clusters),
            "auc, two groups": gaps.auc_gap(truth + errors, truth > 0.25, halves, clusters),
        }
        if null := found["accuracy, two groups"]:
            ranks = np.asarray(pl.Series(noise(random, clusters)).rank()) / ROWS
            right = ranks < 0.726 + null.detectable * (halves - 0.5)
            found["power at detectable_gap"] = gaps.accuracy_gap(right, halves, clusters)
        for name, gap in found.items():
            rejected[name] += (gap is not None and gap.p < 0.05) / runs
    return rejected


def autoregression(random: Random, shape: tuple[int, int], persistence: float) -> Floats:
    """Rows of unit variance."""
    series = random.standard_normal(shape)
    for period in range(1, shape[1]):
        series[:, period] = persistence * series[:, period - 1] + np.sqrt(1 - persistence**2) * series[:, period]
    return series


def draw_panel(
    random: Random,
    sources: int = 5,
    periods: int = 120,
    persistence: float = 0.5,
    ragged: bool = False,
    hits: float = 0,
) -> Floats:
    """Sources of different scales that share a trend, a cycle, spikes and a lasting shift, each with 10% noise.

    `hits` is the number of matching articles to expect in a period, where their sampling error is to be added.
    """
    time = np.linspace(0, 1, periods)
    common = np.exp(random.uniform(-1, 1) * time + 0.2 * autoregression(random, (1, periods), 0.8))
    common *= (1 + (random.random(periods) < 0.03)) * (1 + 0.5 * (time > random.random()))
    panel = common / common.mean() * np.exp(0.1 * autoregression(random, (sources, periods), persistence))
    panel = random.lognormal(0, 1, (sources, 1)) * (random.poisson(hits * panel) if hits else panel)
    if ragged:
        panel[random.random(panel.shape) < 0.1] = np.nan
        panel[-1, periods * 6 // 10 :] = panel[-2, : periods // 4] = np.nan
    return np.asarray(panel)


PANELS: dict[str, Callable[[Random], Floats]] = {
    "5 sources, 120 periods": draw_panel,
    "no autocorrelation": lambda random: draw_panel(random, persistence=0),
    "autocorrelation 0.8": lambda random: draw_panel(random, persistence=0.8),
    "autocorrelation 0.9": lambda random: draw_panel(random, persistence=0.9),
    "one source 0.8, the others 0.2": lambda random: (
        draw_panel(random, persistence=0.2) * np.exp(0.15 * np.eye(5, 1) * autoregression(random, (1, 120), 0.8))
    ),
    "3 sources": lambda random: draw_panel(random, sources=3),
    "10 sources, 400 periods": lambda random: draw_panel(random, sources=10, periods=400),
    "28 periods": lambda random: draw_panel(random, periods=28),
    "48 periods, autocorrelation 0.8": lambda random: draw_panel(random, periods=48, persistence=0.8),
    "gaps, a late start, an early end": lambda random: draw_panel(random, ragged=True),
    "those, and 2 hits a period": lambda random: draw_panel(random, ragged=True, hits=2),
    "100 hits, autocorrelation 0.8": lambda random: draw_panel(random, persistence=0.8, hits=100),
}


def break_alarms(rise: float, runs: int, panels: list[str] | None = None) -> dict[str, float]:
    """With no rise, how often any source is flagged. With one, how often the source that rose is."""
    random, flagged = np.random.default_rng(3), defaultdict[str, float](float)
    for name in panels or PANELS:
        for _ in range(runs):
            panel = PANELS[name](random)
            panel[0, int(panel.shape[1] * random.uniform(0.3, 0.7)) :] *= 1 + rise
            flagged[name] += any(found.source == 0 or not rise for found in find_breaks(panel, seed=1)) / runs
    return flagged


def print_rates(title: str, columns: dict[str, dict[str, float]]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for name in next(iter(columns.values())):
        print(f"| {name} | {' | '.join(f'{100 * rates[name]:.1f}' for rates in columns.values())} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="intervals, gaps or breaks; by default all")
    parser.add_argument("--runs", type=int, default=2000)
    options = parser.parse_args()
    parts, runs = options.parts or ["intervals", "gaps", "breaks"], options.runs
    if "intervals" in parts:
        print_rates("% covered", {design: interval_coverage(design, runs) for design in DESIGNS})
    if "gaps" in parts:
        print_rates("% below 0.05", {design: gap_rejections(design, runs) for design in DESIGNS})
    if "breaks" in parts:
        rises = {f"one rises by {rise:.0%}": break_alarms(rise, max(runs // 10, 1)) for rise in (0.25, 0.5, 1)}
        print_rates("% flagged", {"no break": break_alarms(0, runs), **rises})


if __name__ == "__main__":
    main()
