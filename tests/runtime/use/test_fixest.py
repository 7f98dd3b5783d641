"""Whole studies against R's fixest, which is started once."""

import csv
import io

import numpy as np
import polars as pl
import pytest

from support import rscript, run

FORMULAS = [
    "y ~ x + z",
    "y ~ 1",
    "y ~ x - 1",
    "y ~ 0 + kind + x",
    "y ~ x * recent",
    "y ~ kind * side + x",
    "y ~ x + x:kind",
    "y ~ kind:side - 1",
    "y ~ recent:x + z",
    "y ~ z:x + x + recent - 1",
    "y ~ (x + z) * recent - z:recent",
    "y ~ x * z * side",
    "log(w) ~ factor(period) + I(x^2) + log(w + count) + I(z > 0)",
    "y ~ x + z^2",
    "y ~ x + twice + z",
    "y ~ year + I(x * 1e6)",
    "y ~ gappy + z",
    "recent ~ x + log(count)",
    "y ~ x + size | firm",
    "y ~ x * kind | firm^side",
    "y ~ x + z | sparse + firm + period",
]
VCOVS = ['"iid"', '"hetero"', "~firm", "~industry", "~firm + period", "~firm^side", "newey_west(3, time)"]
CASES = [(formula, "gaussian", '"hetero"', "NULL") for formula in FORMULAS] + [
    (f"{outcome} ~ x + gappy{effects}", family, vcov, weights)
    for outcome, family in [("y", "gaussian"), ("won", "binomial"), ("count", "poisson")]
    for effects, weights in [
        ("", "NULL"),
        ("", "w"),
        (" | firm", "some"),
        (" | firm + period", "w"),
        (" | sparse", "NULL"),
    ]
    for vcov in VCOVS
]
CASES += [("y ~ x | firm", "gaussian", "newey_west(2, period)", "NULL")]
IN_R = {"newey_west(3, time)": "NW(3) ~ time", "newey_west(2, period)": "DK(2) ~ period"}

R_FIT = """
library(fixest)
setFixest_notes(FALSE)
data <- read.csv(commandArgs(TRUE)[1])
show <- function(case, formula, family, vcov, weights) {
  fit <- suppressWarnings(suppressMessages(if (family == "gaussian") {
    feols(formula, data, vcov = vcov, weights = weights, fixef.tol = 1e-11)
  } else {
    feglm(formula, data, family, vcov = vcov, weights = weights, fixef.tol = 1e-11, glm.tol = 3e-13, glm.iter = 100)
  }))
  found <- coeftable(fit)
  # fixest's own r2() has a factor n / (n - 1) where there is no intercept, and mishandles weights outside feols().
  r2 <- if (family == "gaussian") 1 - fit$ssr / fit$ssr_null else {
    y <- eval(formula[[2]], data)[obs(fit)]
    w <- if (is.null(weights)) rep(1, length(y)) else eval(weights[[2]], data)[obs(fit)]
    loglik <- function(mean) sum(w * if (family == "poisson") dpois(y, mean, TRUE) else dbinom(y, 1, mean, TRUE))
    1 - loglik(fitted(fit)) / loglik(weighted.mean(y, w))
  }
  rows <- data.frame(case, rownames(found), found[, c(1, 2, 4), drop = FALSE], confint(fit), nobs(fit), r2[[1]])
  write.table(rows, sep = ",", row.names = FALSE, col.names = FALSE)
}
"""


def panel(rows=400):
    generator = np.random.default_rng(3)
    firm, period = generator.integers(30, size=rows), generator.integers(12, size=rows)
    x = generator.normal(size=rows) + generator.normal(size=30)[firm] + generator.normal(size=12)[period]
    linear = 0.3 * x + 0.5 * generator.normal(size=30)[firm] + 0.5 * generator.normal(size=12)[period]
    weight = generator.uniform(0.5, 3, rows)
    columns = {
        "y": linear + generator.normal(size=rows) * (1 + np.abs(x)),
        "won": (linear + generator.logistic(size=rows) > 0).astype(int),
        "count": generator.poisson(np.exp(linear)),
        "x": x,
        "twice": 2 * x + 1,
        "z": generator.normal(size=rows),
        "gappy": np.where(generator.random(rows) < 0.05, np.nan, generator.normal(size=rows)),
        "size": np.sqrt(firm),
        "recent": np.where(period > 6, "TRUE", "FALSE"),
        "kind": generator.choice(["speech", "minutes", "press"], rows),
        "side": generator.choice(["left", "right"], rows),
        "firm": firm,
        "industry": firm // 3,
        "period": period,
        "year": period + 2000,
        "sparse": generator.integers(130, size=rows),
        "time": generator.permutation(rows),
        "w": weight,
        "some": np.where(weight < 0.6, 0, weight),
    }
    return pl.DataFrame(columns).fill_nan(None)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fixest")
    panel().write_csv(folder / "panel.csv")
    study, script = ['data <- read("panel.csv")'], [R_FIT]
    for number, (formula, family, vcov, weights) in enumerate(CASES):
        study.append(f'fit{number} <- regress({formula}, data, {vcov}, "{family}", {weights})')
        in_r = weights if weights == "NULL" else f"~{weights}"
        script.append(f'show({number}, {formula}, "{family}", {IN_R.get(vcov, vcov)}, {in_r})')
    theirs = list(csv.reader(io.StringIO(rscript("\n".join(script), folder / "panel.csv", packages=["fixest"]))))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEXTSPEC_CACHE", str(folder / "cache"))
        return run("\n".join(study), folder), theirs


@pytest.mark.parametrize("number", range(len(CASES)), ids=[" ".join(case) for case in CASES])
def test_equals_fixest(results, number):
    ran, theirs = results
    expected = [row[1:] for row in theirs if row[0] == str(number)]
    ours = ran.value(f"fit{number}")
    table = ours.table()
    # R prints a million as 1e+06, and fixest wraps a power in I() even if it is in one.
    assert table["term"].to_list() == [
        row[0].replace("1e+06", "1000000").replace("I(I(x^2))", "I(x^2)") for row in expected
    ]
    figures = np.array([row[1:] for row in expected], dtype=float)
    assert ours.rows == figures[0, 5]
    assert table.drop("term").to_numpy() == pytest.approx(figures[:, :5], rel=2e-5, abs=1e-12)
    assert ours.r2 == pytest.approx(figures[0, 6], abs=1e-7)
