import numpy as np
import polars as pl
import pytest

from textspec.runtime.use import joint, resampling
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
    drawn = np.median(drawn / np.sqrt([[left_by_controls(vcov, *one[1:])] for one in cells]), axis=0)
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
