"""An index over time from several sources, as Baker, Bloom and Davis build theirs."""

import datetime
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..arrays import Floats, Integers
from ..errors import DataError

MOST_PANEL_CELLS = 50_000_000


@dataclass(frozen=True)
class Index:
    """`standardised` is sources × periods, NaN where a source has no row. `rows` counts those behind each period."""

    periods: pl.Series
    sources: pl.Series
    standardised: Floats
    values: Floats
    rows: Integers


def build_index(
    values: pl.Series, periods: pl.Series, sources: pl.Series, base: tuple[datetime.date, datetime.date] | None
) -> Index:
    """From rows with no missing value. `base` has the first days of the first and last periods of the base."""
    period_names, source_names = periods.unique().sort(), sources.unique().sort()
    shape = len(source_names), len(period_names)
    if shape[0] * shape[1] > MOST_PANEL_CELLS:
        raise DataError(
            f"there are over {MOST_PANEL_CELLS:,} combinations of source and period",
            "`source` should name the outlet, not the document; or use a longer period in `every`",
        )
    cells = np.ravel_multi_index((sources.rank("dense").to_numpy() - 1, periods.rank("dense").to_numpy() - 1), shape)
    rows = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    means = np.bincount(cells, values.to_numpy(), rows.size).reshape(shape) / np.where(rows, rows, np.nan)
    in_base = np.ones(shape[1], np.bool_) if base is None else period_names.is_between(*base).to_numpy()
    if in_base.sum() < 2:
        raise DataError(
            "fewer than two periods of the base have any rows",
            "widen `base`, or use a shorter period in `every`",
            f"the periods run from {period_names[0]} to {period_names[-1]}",
        )
    standardised = means / _deviations(means[:, in_base], source_names)[:, None]
    average = np.nanmean(standardised, axis=0)
    level = average[in_base].mean()
    if level <= 1e-9 * np.abs(average[in_base]).mean():
        raise DataError(
            f"`{values.name}` does not average above zero over the base, so it can't be scaled to a mean of 100",
            "index a share or a count; for a net score, index each side, or use summarise() with floor_date()",
        )
    return Index(period_names, source_names, standardised, 100 * average / level, rows.sum(axis=0))


def _deviations(means: Floats, sources: pl.Series) -> Floats:
    ranges = np.fmax.reduce(means, axis=1) - np.fmin.reduce(means, axis=1)
    flat = sources.filter(~(ranges > 1e-12 * np.fmax.reduce(np.abs(means), axis=1)))
    if len(flat):
        raise DataError(
            "a source has no standard deviation over the base: it has fewer than two periods there, or never varies",
            "drop such sources with filter(), widen `base`, or use a longer period in `every`",
            f"{len(flat):,} of {len(sources):,} sources, such as {', '.join(flat.head(5).cast(pl.String))}",
        )
    deviations: Floats = np.nanstd(means, axis=1, ddof=1)
    return deviations
