"""Finds a source whose level shifts where the other sources' don't.

The method, and its rates of false alarms and of detection, are in docs/indexes.md.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Floats, Integers

LEVEL = 0.01
FEWEST_SOURCES = 3
FEWEST_PERIODS = 12
# Means of neighbouring periods are closer to a normal AR(1) series than the periods themselves, whose noise may be
# skewed, or a slow drift under sampling error.
MOST_BLOCKS = 48
TRIMMED_SHARE = 0.15
AUTOCORRELATIONS = np.linspace(0, 0.95, 20)
# No simulated series has its 1% point below this.
SMALLEST_NOTABLE_T = 3.0


@dataclass(frozen=True)
class Break:
    """`source` and `period`, the first of the new level, are positions in the panel. `p` is adjusted by Holm."""

    source: int
    period: int
    p: float
    rises: bool


def testable_sources(panel: Floats) -> list[int]:
    """The rows of a panel, sources × periods with NaN for a gap, that share enough periods with another."""
    present = ~np.isnan(panel)
    present &= (present.sum(axis=1) >= FEWEST_PERIODS)[:, None]
    shared = (present & (present.sum(axis=0) > 1)).sum(axis=1)
    return [int(source) for source in np.flatnonzero(shared >= FEWEST_PERIODS)]


def find_breaks(panel: Floats, seed: int) -> list[Break]:
    """Take out the source with the clearest break, and look again among the others, while three or more remain."""
    sources, breaks = testable_sources(panel), list[Break]()
    # Enough for the smallest possible p-value to lie well below Holm's first threshold.
    draws = max(10_000, round(4 * len(sources) / LEVEL))
    while len(sources) >= FEWEST_SOURCES and (found := _clearest_break(panel[sources], seed, draws)):
        p = max([found.p, *(earlier.p for earlier in breaks)])
        breaks.append(Break(sources.pop(found.source), found.period, p, found.rises))
    return breaks


def _clearest_break(panel: Floats, seed: int, draws: int) -> Break | None:
    candidates = []
    for source in testable_sources(panel):
        _, departures = _departures(panel, source, MOST_BLOCKS)
        if len(departures) >= FEWEST_PERIODS and np.ptp(departures) > 1e-9:
            t, autocorrelation, _ = _largest_shift(departures[:, None])
            candidates.append((float(t[0]), float(autocorrelation[0]), len(departures), source))
    for observed, correlation, length, source in sorted(candidates, reverse=True):
        if observed < SMALLEST_NOTABLE_T:
            break
        # A chance drift that looks like a break also hides its own autocorrelation, but not the other sources'.
        correlation = max(correlation, float(np.mean([other[1] for other in candidates if other[3] != source] or [1])))
        unbiased = np.abs(_typical_autocorrelations(length, seed) - correlation).argmin()
        simulated, _ = _simulate(length, float(AUTOCORRELATIONS[unbiased]), seed, draws)
        p = len(panel) * (1 + int((simulated >= observed).sum())) / (1 + len(simulated))
        if p < LEVEL:
            periods, departures = _departures(panel, source, panel.shape[1])
            start = int(_largest_shift(departures[:, None])[2][0])
            return Break(source, int(periods[start]), p, bool(departures[start:].mean() > departures[:start].mean()))
    return None


def _departures(panel: Floats, source: int, most_blocks: int) -> tuple[Integers, Floats]:
    """The first period of each block, and the median over the others of how far the source lies above them in it.

    Each pair is scaled by its means over the periods that both have. Scaled over all its own periods, a source that
    ends early would keep a part of any common trend.
    """
    own, others = panel[source], np.delete(panel, source, axis=0)
    both = ~np.isnan(own + others)
    own_level, other_level = (np.where(both, np.abs(values), 0).sum(axis=1, keepdims=True) for values in (own, others))
    both &= (own_level > 0) & (other_level > 0)
    periods = np.flatnonzero(both.any(axis=0))
    if not len(periods):
        return periods, np.empty(0)
    starts = np.linspace(0, len(periods), min(most_blocks, len(periods)), endpoint=False).astype(np.int64)

    def block_means(values: Floats) -> Floats:
        sums = np.add.reduceat(np.where(both, values, 0)[:, periods], starts, axis=1)
        return sums / np.add.reduceat(both[:, periods], starts, axis=1)

    with np.errstate(divide="ignore", invalid="ignore"):
        others *= own_level / other_level
        departures = np.nanmedian(block_means(own - others), axis=0)
        # Relative to the level of all the sources, a rise by some factor is one clean step, whatever the news.
        levels = np.nanmean(block_means(np.abs(own) + len(others) * np.abs(others)), axis=0) / len(panel)
    return periods[starts], departures / np.where(levels > 0, levels, 1)


def _largest_shift(series: Floats) -> tuple[Floats, Floats, Integers]:
    """For each column: the t of its largest shift in mean, the autocorrelation around it, and where it starts."""
    length, columns = len(series), np.arange(series.shape[1])
    centred = series - series.mean(axis=0)
    margin = max(2, round(TRIMMED_SHARE * length))
    starts = np.arange(margin, length - margin + 1)
    sums = centred.cumsum(axis=0)[starts - 1]
    best = (np.square(sums) / (starts * (length - starts))[:, None]).argmax(axis=0)
    before, after = starts[best], length - starts[best]
    mean_before, mean_after = sums[best, columns] / before, -sums[best, columns] / after
    is_before = np.arange(length)[:, None] < before
    residuals = centred - np.where(is_before, mean_before, mean_after)
    squares = np.square(residuals)
    all_squares, squares_before = squares.sum(axis=0) + 1e-24, (squares * is_before).sum(axis=0)
    # The larger of the pooled variance and Welch's, since noise grows with the level and as a source thins out.
    variance = np.maximum(
        all_squares / (before * after), squares_before / before**2 + (all_squares - squares_before) / after**2
    )
    autocorrelation = (residuals[1:] * residuals[:-1]).sum(axis=0) / all_squares
    # Allowing for the autocorrelation here leaves the simulation little to get wrong by misjudging it.
    persistence = autocorrelation.clip(0, None)
    t = np.abs(mean_after - mean_before) / np.sqrt(variance * (1 + persistence) / (1 - persistence))
    return t, autocorrelation, before


@lru_cache(maxsize=256)
def _simulate(length: int, autocorrelation: float, seed: int, draws: int) -> tuple[Floats, Floats]:
    """The t and the measured autocorrelation of AR(1) series that have no break."""
    random, batch, found = np.random.default_rng([abs(seed), length]), min(draws, 2_000), []
    for _ in range(-(-draws // batch)):
        series = random.standard_normal((length, batch))
        series[0] /= np.sqrt(1 - autocorrelation**2)
        for period in range(1, length):
            series[period] += autocorrelation * series[period - 1]
        found.append(_largest_shift(series)[:2])
    t, measured = np.concatenate(found, axis=1)
    return t, measured


@lru_cache(maxsize=64)
def _typical_autocorrelations(length: int, seed: int) -> Floats:
    """What is measured for each of AUTOCORRELATIONS. The lower quartile errs towards more persistence."""
    return np.array([np.quantile(_simulate(length, float(true), seed, 300)[1], 0.25) for true in AUTOCORRELATIONS])
