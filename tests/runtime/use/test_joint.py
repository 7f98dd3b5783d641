from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import signal, stats

from textspec.runtime.use import joint, resampling, shortfalls
from textspec.runtime.use.regression import regress
from textspec.runtime.use.resampling import Scheme
from textspec.runtime.use.sample import Problem

ROWS, DRAWS = 64, 300
GROUPS = {
    "iid": [],
    "hetero": [],
    "cluster": [np.arange(ROWS) % 16],
    "two-way": [np.arange(ROWS) % 16, np.arange(ROWS) // 2],
    "newey_west": [np.arange(ROWS)],
}


def joint_p(curve, term, operator, bound, *settings):
    loaders = [lambda fitted=fitted: fitted and joint.CurveCell(fitted, term, bound) for fitted in curve]
    return joint.joint_p(loaders, operator, *settings)


def cell(vcov, seed=0, slope=0.15, rows=None):
    shared, own = np.random.default_rng(9), np.random.default_rng(seed)
    x, control, noise = shared.normal(size=(3, ROWS))
    if vcov == "newey_west":
        x, noise = signal.lfilter([1], [1, -0.9], [x, noise])
    data = {"y": slope * x + control + noise, "x": x + 0.3 * own.normal(size=ROWS), "control": control}
    rows = np.arange(ROWS) if rows is None else rows
    problem = Problem(
        {name: pl.Series(values[rows]) for name, values in data.items()},
        "y",
        [("x",), ("control",)],
        vcov=vcov.replace("two-way", "cluster"),
        groups=[pl.Series(f"g{way}", group[rows]) for way, group in enumerate(GROUPS[vcov])],
        lags=2 * (vcov == "newey_west"),
        row_ids=rows.astype(np.uint64),
    )
    return regress(problem)[0], {name: values[rows] for name, values in data.items()}, rows


def left_by_controls(vcov, data, rows):
    """The expected variance over the true one, by the hat matrices of all terms and of the tested one alone."""
    if not GROUPS[vcov]:
        return 1
    matrix = np.column_stack([np.ones(len(rows)), data["x"], data["control"]])
    tested = np.linalg.pinv(matrix)[1]
    ways = [np.equal.outer(group[rows], group[rows]) for group in GROUPS[vcov]]
    in_cell, in_draws = np.any(ways, axis=0), ways[0]
    if vcov == "newey_west":
        in_cell = in_draws = np.maximum(1 - np.abs(np.subtract.outer(*[np.arange(len(rows))] * 2)) / 3, 0)

    def expected(regressors, together):
        return tested @ ((np.eye(len(rows)) - regressors @ np.linalg.pinv(regressors)) * together) @ tested

    return expected(matrix, in_cell) / expected(tested[:, None], in_draws) * (len(rows) - 1) / (len(rows) - 3)


def left_by_blocks(vcov, fitted, data, rows):
    """Bartlett's long-run variance of the scores on a circle, over the lugsail window's."""
    if vcov != "newey_west":
        return 1
    matrix = np.column_stack([np.ones(len(rows)), data["x"], data["control"]])
    scores = np.linalg.pinv(matrix)[1] * (data["y"] - matrix @ [one.value for one in fitted.coefficients])
    apart = np.minimum(np.subtract.outer(rows, rows) % ROWS, -np.subtract.outer(rows, rows) % ROWS)
    long, short = (scores @ np.maximum(1 - apart / width, 0) @ scores / (ROWS - width) for width in (8, 2))
    assert long > short
    return long / (2 * long - short)


def refitted_t(vcov, fitted, data, rows, counts):
    """Impose the null, take the control out, copy each drawn block's rows, and regress on them."""
    others = np.column_stack([np.ones(len(rows)), data["control"]])
    both = np.column_stack([data["x"], data["y"] - fitted.coefficients[1].value * data["x"]])
    x, y = (both - others @ np.linalg.lstsq(others, both)[0]).T
    if vcov == "newey_west":
        blocks = [np.flatnonzero((rows - start) % ROWS < 8) for start in range(ROWS)]
    else:
        blocks = [np.flatnonzero(rows % len(counts) == unit) for unit in range(len(counts))]
    drawn = [blocks[unit] for unit in np.repeat(np.arange(len(counts)), counts.astype(int))]
    taken, copy = np.concatenate(drawn), np.repeat(np.arange(len(drawn)), [len(block) for block in drawn])
    x, y = x[taken], y[taken]
    slope = x @ y / (x @ x)
    residuals = y - slope * x
    if vcov == "iid":
        return slope / np.sqrt(residuals @ residuals / (len(x) - 1) / (x @ x))
    together = np.equal.outer(copy, copy) * 1.0
    if vcov == "newey_west":
        together *= np.maximum(1 - np.abs(np.subtract.outer(taken, taken)) / 3, 0)
    groups = 16 if vcov in ("cluster", "two-way") else len(rows)
    factor = groups / (groups - 1) * ((ROWS - 8) / (ROWS - 1) if vcov == "newey_west" else 1)
    return slope * (x @ x) / np.sqrt((x * residuals) @ together @ (x * residuals) * factor)


@pytest.mark.parametrize("vcov", GROUPS)
def test_the_matrix_products_equal_refitting_every_draw(vcov):
    everything = np.arange(ROWS)
    cells = [cell(vcov), cell(vcov, 1, rows=everything[9:]), cell(vcov, 2, rows=everything[everything % 7 > 0])]
    curve = [fitted for fitted, _, _ in cells]
    (counts,) = Scheme.covering(lambda: [fitted.moments for fitted in curve]).counts(DRAWS, seed=5)
    drawn = np.array([[refitted_t(vcov, *one, draw) for draw in counts] for one in cells])
    drawn = np.median(
        drawn / np.sqrt([[left_by_controls(vcov, *one[1:]) * left_by_blocks(vcov, *one)] for one in cells]), axis=0
    )
    for bound in (0, 0.1, 0.3):
        observed = np.median([(fit.coefficients[1].value - bound) / fit.coefficients[1].se for fit in curve])
        expected = {">": drawn >= observed, "<": drawn <= observed, "!=": abs(drawn) >= abs(observed)}
        for operator, as_extreme in expected.items():
            assert joint_p(curve, "x", operator, bound, 5, DRAWS) == (1 + as_extreme.sum()) / (1 + DRAWS)


def test_the_result_does_not_depend_on_how_much_is_held_at_once(monkeypatch):
    curve = [cell(vcov, seed)[0] for seed, vcov in enumerate(GROUPS)]
    expected = joint_p(curve, "x", "!=", 0, 1)
    monkeypatch.setattr(joint, "_ENTRIES_AT_ONCE", 1)
    monkeypatch.setattr(resampling, "_ENTRIES_AT_ONCE", 1_000)
    assert joint_p(curve, "x", "!=", 0, 1) == expected


def test_copies_of_a_cell_add_no_evidence():
    fitted = cell("hetero")[0]
    assert joint_p([fitted] * 9, "x", ">", 0, 1) == joint_p([fitted], "x", ">", 0, 1)


def test_failed_cells_stay_in_the_curve():
    strong = cell("hetero", slope=2)[0]
    assert joint_p([strong, strong, None], "x", ">", 0, 1) == 1 / 1001
    assert joint_p([strong, None, None], "x", ">", 0, 1) == 1


def test_mixed_cells_are_drawn_by_their_fewest_clusters():
    scheme = Scheme.covering(lambda: [cell(vcov)[0].moments for vcov in GROUPS])
    assert (scheme.units, scheme.block) == (16, 1)
    assert (scheme.units_of(cell("hetero")[0].moments) == np.arange(ROWS) % 16).all()


@pytest.mark.parametrize("block", [1, 2, 5, 10])
def test_a_block_sums_the_values_and_the_lagged_products_that_it_holds_whole(block):
    generator = np.random.default_rng(block)
    units, values = np.sort(generator.integers(20, size=30)), generator.normal(size=30)
    lagged = [(lag, generator.normal(size=30 - lag)) for lag in (1, 2, 7)]
    expected = []
    for start in range(20):
        place = (units - start) % 20
        inside = place < block
        whole = {lag: inside[lag:] & (place[:-lag] <= place[lag:]) for lag, _ in lagged}
        expected.append(values[inside].sum() + sum(products[whole[lag]].sum() for lag, products in lagged))
    scheme = Scheme(None, np.zeros(0), np.zeros(0), np.zeros(0), 20, block)
    np.testing.assert_allclose(scheme.by_block(values, units, lagged), expected, atol=1e-12)


def test_a_series_may_share_its_column_with_the_clusters_of_a_cell_that_lacks_rows():
    """The rows that it lacks are drawn alone and numbered last, so the units do not rise with the periods."""
    series, everything = cell("newey_west")[0], np.arange(ROWS)
    (periods,) = series.moments.dependence.groupings
    clustered = cell("newey_west", rows=everything[everything % 4 > 0])[0]
    dependence = replace(clustered.moments.dependence, kind="cluster", lags=0)
    clustered = replace(clustered, moments=replace(clustered.moments, dependence=dependence))
    dependence = replace(series.moments.dependence, groupings=(replace(periods, name="another"),))
    renamed = replace(series, moments=replace(series.moments, dependence=dependence))
    for bound in (0, 0.2, 0.4, 0.6):
        same_name, apart = (joint_p([one, one, clustered], "x", ">", bound, 1) for one in (series, renamed))
        assert same_name == apart


@pytest.mark.parametrize("effect", [np.arange(ROWS) // 8, np.arange(ROWS) // 16, (np.arange(ROWS) + 2) % ROWS // 4])
def test_what_fixed_effects_leave_of_a_clustered_variance_follows_from_their_hat_matrix(effect):
    generator, clusters = np.random.default_rng(3), np.arange(ROWS) // 4
    x, y = generator.normal(size=(2, ROWS)) + generator.normal(size=(2, ROWS))[:, clusters]
    weights = generator.uniform(0.5, 2, ROWS)
    problem = Problem(
        {"x": pl.Series(x), "y": pl.Series(y)},
        "y",
        [("x",)],
        effects=[pl.Series(effect)],
        weights=pl.Series(weights),
        vcov="cluster",
        groups=[pl.Series("g", clusters)],
    )
    moments = regress(problem)[0].moments
    scheme = Scheme.covering(lambda: [moments])

    root, together = np.sqrt(weights), np.equal.outer(clusters, clusters)
    dummies = np.equal.outer(effect, np.unique(effect)) * root[:, None]
    net = np.eye(ROWS) - dummies @ np.linalg.pinv(dummies)
    tested = net @ (root * x)
    residuals = net @ (root * y) - tested * (tested @ (root * y)) / (tested @ tested)
    shocks = together * np.outer(root, root)
    patterns = (shocks - np.diag(weights)).reshape(-1, 1)
    (shock,) = np.linalg.lstsq(patterns, np.outer(residuals, residuals).ravel())[0].clip(0)
    errors = [np.eye(ROWS) * (residuals**2 - shock * weights).mean(), shocks * shock]
    parts = np.array([tested @ own @ tested for own in errors])
    left = np.array([tested @ (net @ own @ net * together) @ tested for own in errors]) / parts
    kept = parts.sum() / (parts / left).sum()
    tails = (stats.t.ppf(0.975, 16 - 1) / stats.t.ppf(0.975, 16 * kept - 1)) ** 2
    expected = kept * tails * ROWS / (ROWS - dummies.shape[1] + 1)
    assert expected < 0.95
    assert shortfalls.left_by_effects(moments, 0, scheme, scheme.units_of(moments)) == pytest.approx(expected)
