from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression

from textspec.runtime.errors import DataError
from textspec.runtime.use.regression import regress
from textspec.runtime.use.sample import Labels, Problem, draw_up

ROWS = 600
MEANS = {"gaussian": lambda linear: linear, "binomial": special.expit, "poisson": np.exp}


def columns(seed=0, errors=0.15, repeats=1):
    generator = np.random.default_rng(seed)
    x = np.repeat(generator.normal(size=ROWS // repeats), repeats)
    truth = (generator.random(ROWS) < special.expit(x)).astype(float)
    probability = np.where(x > 0, 0.5, 0.25)
    return {
        "x": x,
        "truth": truth,
        "guess": np.where(generator.random(ROWS) < errors, 1 - truth, truth),
        "y": (generator.random(ROWS) < special.expit(truth - x / 2)).astype(float),
        "probability": probability,
        "labelled": generator.random(ROWS) < probability,
        "weight": generator.uniform(0.5, 2, ROWS),
        "group": generator.integers(30, size=ROWS),
    }


def problem(data, side="outcome", power=1.0, **settings):
    variables = {"label": np.where(data["labelled"], data["truth"], np.nan), "x": data["x"]}
    variables |= {} if side == "outcome" else {"y": data["y"]}
    return Problem(
        {name: pl.Series(name, values) for name, values in variables.items()},
        "label" if side == "outcome" else "y",
        [("x",)] if side == "outcome" else [("label",), ("x",)],
        labels=Labels({"label": pl.Series(data["guess"])}, data["labelled"], pl.Series(data["probability"]), power),
        **settings,
    )


def values(regression, field="value"):
    return np.array([getattr(coefficient, field) for coefficient in regression.coefficients])


def row_moments(data, side, family, power, coefficients):
    """The documented equation, written out."""

    def moment(label):
        outcome, regressors = (label, [data["x"]]) if side == "outcome" else (data["y"], [label, data["x"]])
        matrix = np.column_stack([np.ones(ROWS), *regressors])
        return matrix * (data["weight"] * (outcome - MEANS[family](matrix @ coefficients)))[:, None]

    ratio = (data["labelled"] / data["probability"])[:, None]
    return power * (1 - ratio) * moment(data["guess"]) + ratio * moment(data["truth"])


@pytest.mark.parametrize("vcov", ["hetero", "cluster", "newey_west"])
@pytest.mark.parametrize("family", MEANS)
@pytest.mark.parametrize("side", ["outcome", "regressor"])
def test_solves_the_documented_equation_with_a_sandwich_variance(side, family, vcov):
    data, count = columns(), 2 + (side == "regressor")
    groups = {"hetero": [], "cluster": [data["group"]], "newey_west": [np.arange(ROWS)]}[vcov]
    settings = {
        "family": family,
        "vcov": vcov,
        "lags": 3 * (vcov == "newey_west"),
        "weights": pl.Series(data["weight"]),
    }
    regression, _ = regress(problem(data, side, 0.7, groups=[pl.Series("g", g) for g in groups], **settings))

    def total(coefficients):
        return row_moments(data, side, family, 0.7, coefficients).sum(axis=0)

    solution = optimize.root(total, np.zeros(count), tol=1e-13).x
    bread = np.linalg.inv(optimize.approx_fprime(solution, total, 1e-7))
    influence = row_moments(data, side, family, 0.7, solution) @ bread.T
    distance = np.abs(np.subtract.outer(np.arange(ROWS), np.arange(ROWS)))
    together = {
        "hetero": (distance == 0) * ROWS / (ROWS - 1),
        "cluster": np.equal.outer(data["group"], data["group"]) * 30 / 29,
        "newey_west": np.maximum(1 - distance / 4, 0) * ROWS / (ROWS - 1),
    }[vcov]
    variance = np.diag(influence.T @ together @ influence) * (ROWS - 1) / (ROWS - count)
    assert values(regression) == pytest.approx(solution, abs=1e-8)
    assert values(regression, "se") == pytest.approx(np.sqrt(variance), rel=1e-5)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_equals_ppi_python_and_tunes_as_it_does(family, monkeypatch):
    ppi = pytest.importorskip("ppi_py")
    # It starts from a fit with `penalty=None`, which scikit-learn 1.10 no longer takes.
    monkeypatch.setattr(ppi.ppi, "LogisticRegression", lambda penalty, **rest: LogisticRegression(C=np.inf, **rest))
    # Its least squares adds two fits, which is our equation where labelled and other rows have the same regressors.
    data = columns(1, repeats=3)
    labelled = data["labelled"] = np.arange(ROWS) % 3 == 0
    data["probability"] = np.full(ROWS, 1 / 3)
    matrix = np.column_stack([np.ones(ROWS), data["x"]])
    given = (matrix[labelled], data["truth"][labelled], data["guess"][labelled], matrix[~labelled])
    given += (data["guess"][~labelled],)
    point, interval = {
        "gaussian": (ppi.ppi_ols_pointestimate, ppi.ppi_ols_ci),
        "binomial": (ppi.ppi_logistic_pointestimate, ppi.ppi_logistic_ci),
    }[family]
    # Its machine term is a mean over the unlabelled rows, not all: its lambda is our power times their share.
    fixed, _ = regress(problem(data, power=0.9, family=family))
    low, high = interval(*given, alpha=0.05, lam=0.6)
    assert values(fixed) == pytest.approx(point(*given, lam=0.6), abs=1e-5)
    # It takes the number of labels as fixed, and we as random, which adds a little variance.
    assert values(fixed, "se") / ((high - low) / 2 / 1.959964) == pytest.approx([1.02, 1.02], abs=0.03)
    tuned = regress(problem(data, power=None, family=family))[0].coefficients[1]
    assert tuned.value == pytest.approx(point(*given, coord=1)[1], abs=0.15 * tuned.se)


def test_the_tuned_power_has_the_least_variance():
    data = columns(2)
    tuned = values(regress(problem(data, "regressor", None))[0], "se")
    fixed = [values(regress(problem(data, "regressor", power))[0], "se") for power in np.linspace(0, 1, 21)]
    assert (tuned <= np.min(fixed, axis=0) * 1.02).all()


def test_few_disagreements_leave_the_labelled_rows_alone():
    statsmodels = pytest.importorskip("statsmodels.api")
    data = columns(errors=0.02)
    rows = data["labelled"]
    regression, notes = regress(problem(data, power=None))
    matrix = statsmodels.add_constant(data["x"])
    alone = statsmodels.WLS(data["truth"][rows], matrix[rows], 1 / data["probability"][rows]).fit(cov_type="HC1")
    assert values(regression) == pytest.approx(alone.params)
    assert values(regression, "se") == pytest.approx(alone.bse)
    assert values(regression, "labelled") == pytest.approx(alone.params)
    assert values(regression, "naive") == pytest.approx(statsmodels.OLS(data["guess"], matrix).fit().params)
    assert any("labelled rows alone" in note.text for note in notes)


@pytest.mark.parametrize(("side", "groups"), [("outcome", 30), ("regressor", 4)])
def test_fixed_effects_give_what_their_indicators_give(side, groups):
    data = columns()
    group = pl.Series("group", data["group"] % groups).cast(pl.String)
    plain = problem(data, side)
    absorbed, _ = regress(replace(plain, effects=[group]))
    spelled, _ = regress(replace(plain, variables={**plain.variables, "g": group}, terms=[*plain.terms, ("g",)]))
    assert values(absorbed) == pytest.approx(values(spelled)[1 : 1 + len(plain.terms)])


def test_a_regressor_that_fixed_effects_explain_is_dropped():
    data = columns()
    data["x"] = data["group"] % 4 * 1.5
    regression, _ = regress(problem(data, "regressor", effects=[pl.Series("group", data["group"] % 4)]))
    assert [coefficient.term for coefficient in regression.coefficients] == ["label"]
    assert regression.collinear == ("x",)


def test_text_labels_are_corrected_as_their_indicator_is():
    data = columns()
    numeric = problem(data, "regressor")

    def spell(column):
        return column.fill_nan(None).replace_strict({0.0: "dovish", 1.0: "hawkish"}, default=None)

    labels = replace(numeric.labels, machine={"label": spell(numeric.labels.machine["label"])})
    text = replace(numeric, variables={**numeric.variables, "label": spell(numeric.variables["label"])}, labels=labels)
    assert regress(text)[0].coefficients[1] == replace(regress(numeric)[0].coefficients[1], term="labelhawkish")


@pytest.mark.parametrize(
    ("changes", "settings", "says"),
    [
        ({"labelled": np.arange(ROWS) < 6}, {}, "too few labels"),
        ({"labelled": np.arange(ROWS) < 0}, {}, "too few labels"),
        ({"probability": np.zeros(ROWS)}, {}, r"\(0, 1\]"),
        ({"probability": np.full(ROWS, 25.0)}, {}, r"\(0, 1\]"),
        ({"probability": np.full(ROWS, np.nan)}, {}, r"\(0, 1\]"),
        ({"probability": np.ones(ROWS)}, {}, "no human label"),
        ({}, {"side": "regressor", "effects": [pl.Series("g", np.arange(ROWS) % 60)]}, "too few labels for these"),
        (
            {"labelled": np.arange(ROWS) < 40},
            {"vcov": "cluster", "groups": [pl.Series("g", np.arange(ROWS) // 20)]},
            "too few clusters in `g` among the labelled",
        ),
    ],
)
def test_what_cannot_be_corrected_is_named(changes, settings, says):
    with pytest.raises(DataError, match=says):
        regress(problem(columns() | changes, **settings))


def test_a_label_prob_that_the_labels_contradict_is_refused():
    with pytest.raises(DataError, match="implies about 60"):
        regress(problem(columns() | {"probability": np.full(ROWS, 0.1)}))


def test_the_number_of_labels_may_vary_more_where_whole_clusters_were_drawn():
    clusters = np.arange(ROWS) // 20
    data = columns() | {"probability": np.full(ROWS, 0.3), "labelled": clusters < 13}
    assert regress(problem(data, vcov="cluster", groups=[pl.Series("g", clusters)]))[0].labels == 260
    with pytest.raises(DataError, match="cluster by them"):
        regress(problem(data))


def test_a_shuffled_label_keeps_its_proxy():
    data = columns()
    real, shuffled = draw_up(problem(data)), draw_up(problem(data), shuffle_seed=1)

    def pairs(sample):
        return sorted(zip(sample.human.outcome, sample.design.outcome[data["labelled"]], strict=True))

    assert pairs(shuffled) == pairs(real)
    assert np.corrcoef(real.design.outcome, data["x"])[0, 1] > 0.15
    assert abs(np.corrcoef(shuffled.design.outcome, data["x"])[0, 1]) < 0.1
