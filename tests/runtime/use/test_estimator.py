import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textspec.runtime.errors import DataError
from textspec.runtime.use.fixed_effects import absorb
from textspec.runtime.use.groupings import Grouping
from textspec.runtime.use.regression import regress
from textspec.runtime.use.sample import Problem


def indicators(groups):
    return np.hstack([np.equal.outer(group, np.unique(group)) for group in groups]).astype(float)


def slopes(y, regressors, **options):
    variables = {"y": y} | {f"x{number}": column for number, column in enumerate(regressors)}
    terms = [(name,) for name in variables if name != "y"]
    regression, _ = regress(Problem({name: pl.Series(v) for name, v in variables.items()}, "y", terms, **options))
    return [coefficient.value for coefficient in regression.coefficients if coefficient.term != "(Intercept)"]


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.lists(st.integers(1, 60), min_size=1, max_size=3), st.sampled_from([1e-6, 1, 1e9]))
def test_absorbing_equals_regressing_on_indicators(seed, sizes, scale):
    generator = np.random.default_rng(seed)
    groups = [generator.integers(size, size=120) for size in sizes]
    # One effect lies within another, and one column within the effects.
    groups.append(groups[0] // 3)
    columns = np.column_stack([generator.normal(size=120), np.sqrt(groups[0]), np.ones(120)]) * scale
    root = np.exp(generator.normal(size=(120, 1)))
    explained = indicators(groups) @ np.linalg.lstsq(indicators(groups) * root, columns * root)[0]
    found = absorb(columns, [Grouping.of(pl.Series(group)) for group in groups], root.ravel() ** 2)
    assert found == pytest.approx(columns - explained, abs=1e-8 * scale)


def test_groups_that_are_connected_only_in_a_chain_are_absorbed():
    row = np.arange(3_000)
    groups, x = [row // 6, (row + 3) // 6], np.random.default_rng(0).normal(size=len(row))
    y = 2 * x + np.sqrt(groups[0]) - np.sin(groups[1] / 50)
    assert slopes(y, [x], effects=[pl.Series(group) for group in groups]) == pytest.approx([2], abs=1e-9)


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.sampled_from(["gaussian", "binomial", "poisson"]), st.sampled_from([1e-7, 1, 1e8]))
def test_equals_statsmodels_in_any_units(seed, family, scale):
    statsmodels = pytest.importorskip("statsmodels.api")
    generator = np.random.default_rng(seed)
    x, group = generator.standard_t(5, size=(2, 200)), generator.integers(4, size=200)
    y = generator.poisson(np.exp(x[0] / 2)).clip(max=1 if family == "binomial" else None)
    weights = generator.uniform(0.2, 5, 200)
    model = getattr(statsmodels.families, family.title())()
    theirs = statsmodels.GLM(y, np.hstack([x.T, indicators([group])]), model, var_weights=weights).fit(tol=1e-12)
    regressors, outcome = [x[0] * scale, x[1] + 2000], y * scale if family == "poisson" else y
    ours = slopes(outcome, regressors, family=family, weights=pl.Series(weights), effects=[pl.Series(group)])
    assert np.array(ours) * [scale, 1] == pytest.approx(theirs.params[:2], abs=1e-7)


def test_powers_of_the_year_are_not_taken_for_collinear():
    year = np.repeat(np.arange(1996.0, 2024), 3)
    y = 0.001 * (year - 2010) ** 3 + np.tile([-1, 0, 1], 28)
    assert slopes(y, [year, year**2, year**3])[2] == pytest.approx(0.001, rel=1e-6)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(8, 300), st.booleans())
def test_one_overlapping_pair_tells_separation_from_a_strong_effect(seed, rows, overlaps):
    x = np.sort(np.random.default_rng(seed).normal(size=rows))
    y = np.arange(rows) >= rows // 2
    y[[rows // 2 - 1, rows // 2]] ^= overlaps
    if overlaps:
        assert 0 < slopes(y, [x], family="binomial")[0] < np.inf
    else:
        with pytest.raises(DataError, match="perfect separation"):
            slopes(y, [x], family="binomial")
