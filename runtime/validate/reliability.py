"""Agreement between coders, any of whom may have skipped a row."""

from itertools import combinations

import numpy as np
import polars as pl

from ..arrays import Floats, Integers
from ..errors import DataError
from .bootstrap import Bootstrap, Resampling
from .estimates import Estimate
from .kinds import class_codes, plain_values, sorted_classes, spell_alike, with_gaps


def measure_reliability(
    coders: list[pl.Series], level: str, clusters: Integers | None, resampling: Resampling
) -> list[Estimate]:
    """Krippendorff's `alpha`, and `agreement`: the share of a row's pairs of coders who agree, averaged over rows."""
    coders = with_gaps(coders)
    codes = _as_classes(coders) if level == "nominal" else _as_amounts(coders, level)
    rows = np.flatnonzero((~np.isnan(codes)).sum(axis=0) >= 2)
    if not len(rows):
        raise DataError("no row was coded by two coders", "reliability needs rows that several coders coded")
    codes, bootstrap = codes[:, rows], resampling.of(rows, clusters)
    coded = (~np.isnan(codes)).sum(axis=0).astype(np.float64)
    agreeing = np.zeros(len(rows))
    for one, another in combinations(codes, 2):
        agreeing += one == another
    agreement = agreeing / (coded * (coded - 1) / 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        if level == "nominal":
            alpha = _nominal_alpha(bootstrap, codes, coded, agreement)
        else:
            alpha = _interval_alpha(bootstrap, _midranks(codes) if level == "ordinal" else codes, coded)
        shares = bootstrap.total(agreement) / bootstrap.total()
        agreed = (
            bootstrap.ratio("agreement", shares)
            if coded.max() == 2
            else bootstrap.estimate("agreement", shares, "share")
        )
        return [bootstrap.estimate("alpha", alpha, "signed"), agreed]


def _nominal_alpha(bootstrap: Bootstrap, codes: Floats, coded: Floats, agreement: Floats) -> Floats:
    count = int(np.nanmax(codes)) + 1
    uses = np.zeros(1)
    for coder in codes:
        uses = uses + bootstrap.totals_by(np.nan_to_num(coder).astype(np.int64), count, ~np.isnan(coder))
    n = uses.sum(axis=1)
    alpha: Floats = 1 - (n - 1) * bootstrap.total(coded * (1 - agreement)) / (n * n - np.square(uses).sum(axis=1))
    return alpha


def _interval_alpha(bootstrap: Bootstrap, codes: Floats, coded: Floats) -> Floats:
    centred, n = codes - np.nanmedian(codes), bootstrap.total(coded)
    within_rows = bootstrap.total(coded * np.nanvar(centred, axis=0, ddof=1))
    overall = bootstrap.total(np.nansum(centred**2, axis=0)) - bootstrap.total(np.nansum(centred, axis=0)) ** 2 / n
    return 1 - (n - 1) / n * within_rows / overall


def _midranks(codes: Floats) -> Floats:
    """Krippendorff's ordinal distance is the distance between midranks."""
    return pl.Series(codes.ravel()).fill_nan(None).rank().to_numpy().reshape(codes.shape)


def _as_classes(coders: list[pl.Series]) -> Floats:
    labels = spell_alike([plain_values(coder) for coder in coders])
    classes = sorted_classes(labels)
    codes = np.full((len(labels), len(labels[0])), np.nan)
    for coder, column in zip(codes, labels, strict=True):
        coder[column.is_not_null().to_numpy()] = class_codes(column.drop_nulls(), classes)
    return codes


def _as_amounts(coders: list[pl.Series], level: str) -> Floats:
    if level == "ordinal" and all(isinstance(c.dtype, pl.Enum) and c.dtype == coders[0].dtype for c in coders):
        coders = [coder.to_physical() for coder in coders]
    columns = [plain_values(coder) for coder in coders]
    for column in columns:
        if column.dtype == pl.String and column.count():
            raise DataError(
                f'`{column.name}` holds text, which has no order for `level = "{level}"`',
                "recode() it to numbers; for an ordinal level, factors that all have the same `levels` will do too",
            )
    return np.array([column.cast(pl.Float64).to_numpy() for column in columns])
