"""Seeded simulations of the corrected intervals and of the joint test. It prints rates, and times nothing.

python -m benchmarks.correction [RUNS]
"""

import sys
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from scipy import signal, special

from textspec.runtime.use.joint import CurveCell, joint_p
from textspec.runtime.use.regression import regress
from textspec.runtime.use.sample import Labels, Problem


@dataclass(frozen=True)
class Setting:
    """`side` is where the label stands. `errors` is the share of rows that the machine gets wrong."""

    side: str
    labels: int = 300
    errors: float = 0.15
    family: str = "gaussian"
    unequal: bool = False
    clusters: int = 0
    effects: int = 0
    rows: int = 3_000


def labelled_problem(setting: Setting, generator: np.random.Generator) -> tuple[Problem, float]:
    """A regression and its true coefficient. The machine's errors lean three to one against the other variable."""
    rows = setting.rows
    group = generator.integers(max(setting.clusters, setting.effects, 1), size=rows)
    shock = generator.uniform(-1, 1, rows)[group] * bool(setting.clusters or setting.effects)
    x = generator.integers(2, size=rows).astype(float)
    if setting.side == "outcome":
        slope, mean = (0.8, special.expit(0.8 * x - 1))
        if setting.family == "gaussian":
            slope, mean = 0.2, 0.25 + 0.2 * x + 0.2 * shock * (1 if setting.effects else 2 * x - 1)
        truth = (generator.random(rows) < mean).astype(float)
        variables, high, terms = {"x": x}, x > 0, [("x",)]
    else:
        truth = (generator.random(rows) < 0.3 + 0.2 * x).astype(float)
        slope = 1.0 if setting.family == "gaussian" else 0.5
        linear = slope * truth + 0.5 * x + shock * (1 if setting.effects else truth)
        y = generator.poisson(np.exp(linear)) if setting.family == "poisson" else generator.normal(linear)
        variables, high, terms = {"y": y, "x": x}, y > np.median(y), [("label",), ("x",)]
    wrong = generator.random(rows) < setting.errors * np.where(high == truth, 1.5, 0.5)
    probability = setting.labels / rows * (0.5 + x if setting.unequal else np.ones(rows))
    labelled = generator.random(rows) < probability
    variables["label"] = np.where(labelled, truth, np.nan)
    problem = Problem(
        {name: pl.Series(name, values) for name, values in variables.items()},
        "label" if setting.side == "outcome" else "y",
        terms,
        effects=[pl.Series("group", group)] * bool(setting.effects),
        family=setting.family,
        vcov="cluster" if setting.clusters else "hetero",
        groups=[pl.Series("group", group)] * bool(setting.clusters),
        labels=Labels({"label": pl.Series(np.where(wrong, 1 - truth, truth))}, labelled, pl.Series(probability)),
    )
    return problem, slope


def interval(problem: Problem, **changes: object) -> tuple[float, float]:
    regression, _ = regress(Problem(**(vars(problem) | changes)))
    return regression.estimate(regression.coefficients[regression.position(problem.terms[0][0])]).interval()


def coverage(setting: Setting, runs: int, seed: int = 1) -> dict[str, float]:
    """How often the corrected and the naive interval cover, and the corrected one's width over the labelled rows'."""
    generator, found = np.random.default_rng(seed), []
    for _ in range(runs):
        problem, slope = labelled_problem(setting, generator)
        labels = problem.labels
        corrected = interval(problem)
        naive = interval(problem, labels=None, variables={**problem.variables, **labels.machine})
        alone = interval(problem, labels=None, weights=1 / labels.probability)
        found.append([low <= slope <= high for low, high in (corrected, naive)] + [np.ptp(corrected), np.ptp(alone)])
    corrected, naive, width, width_alone = np.mean(found, axis=0)
    return {"corrected": corrected, "naive": naive, "width": width / width_alone}


@dataclass(frozen=True)
class Null:
    """`persistence` is that of AR(1) errors and regressors. `effect_size` gives every cell groups of so many rows."""

    errors: str
    rows: int = 300
    persistence: float = 0.7
    effect_size: int = 0
    effects_cross_clusters: bool = False


def null_curve(null: Null, generator: np.random.Generator, cells: int = 6) -> list:
    """Cells that differ in their measure, rows, controls and fixed effects, none of whose measures has any effect."""
    rows, errors, vcov, groups = null.rows, null.errors, "hetero", []
    x, control, noise = generator.normal(size=(3, rows))
    places = generator.permutation(rows) if null.effects_cross_clusters else np.arange(rows)
    effect = places // null.effect_size if null.effect_size else places % 25
    if errors == "independent":
        noise *= 0.5 + np.abs(x)
    elif errors == "autocorrelated":
        x, control, noise = signal.lfilter([1], [1, -null.persistence], [x, control, noise])
        vcov, groups = "newey_west", [np.arange(rows)]
    else:
        vcov, groups = "cluster", [np.arange(rows) // 10] + [effect] * (errors == "two-way")
        x, control, noise = np.array([x, control, noise]) + sum(
            generator.normal(size=(3, rows))[:, group] for group in groups
        )
    y = pl.Series("y", 0.5 * control + noise)
    curve = []
    for cell in range(cells):
        measure = np.where(generator.random(rows) < 0.1 * (cell % 2), np.nan, x + 0.5 * generator.normal(size=rows))
        problem = Problem(
            {"y": y, "x": pl.Series(measure), "control": pl.Series(control)},
            "y",
            [("x",), ("control",)][: 1 + (cell % 3 > 0)],
            effects=[pl.Series("effect", effect)] * bool(null.effect_size or cell % 3 == 2),
            vcov=vcov,
            groups=[pl.Series(f"group{way}", group) for way, group in enumerate(groups)],
            lags=4 * (vcov == "newey_west"),
        )
        curve.append(partial(CurveCell, regress(problem)[0], "x", 0))
    return curve


def rejections(null: Null, runs: int, draws: int = 1_000, seed: int = 1) -> dict[str, float]:
    """How often `joint_p` is below 0.05 under a true null."""
    generator, operators, found = np.random.default_rng(seed), (">", "!="), []
    for run in range(runs):
        curve = null_curve(null, generator)
        found.append([joint_p(curve, operator, run, draws) < 0.05 for operator in operators])
    return dict(zip(operators, np.mean(found, axis=0), strict=True))


SETTINGS = {
    "outcome": Setting("outcome"),
    "regressor": Setting("regressor"),
    "outcome, 100 labels, 3% errors": Setting("outcome", 100, 0.03),
    "regressor, 100 labels, 3% errors": Setting("regressor", 100, 0.03),
    "outcome, unequal label_prob": Setting("outcome", unequal=True),
    "regressor, unequal label_prob": Setting("regressor", unequal=True),
    "outcome, binomial": Setting("outcome", family="binomial"),
    "regressor, poisson": Setting("regressor", family="poisson"),
    "outcome, 60 clusters": Setting("outcome", clusters=60),
    "regressor, 60 clusters": Setting("regressor", clusters=60),
    "outcome, 300 fixed effects": Setting("outcome", effects=300),
    "regressor, 15 fixed effects": Setting("regressor", effects=15),
}
NULLS = {
    "independent": Null("independent"),
    "clustered": Null("clustered"),
    "two-way": Null("two-way"),
    "autocorrelated": Null("autocorrelated"),
    "AR(1) at 0.8, 200 periods": Null("autocorrelated", 200, 0.8),
    "AR(1) at 0.9, 200 periods": Null("autocorrelated", 200, 0.9),
    "AR(1) at 0.95, 200 periods": Null("autocorrelated", 200, 0.95),
    "independent, effects of 3 rows": Null("independent", effect_size=3),
    "autocorrelated, effects of 2 rows": Null("autocorrelated", effect_size=2),
    "clustered, effects of 2 clusters": Null("clustered", effect_size=20),
    "clustered, effects of 2 random rows": Null("clustered", effect_size=2, effects_cross_clusters=True),
}


def simulate(runs: int) -> None:
    print(f"Coverage of the 95% interval, {runs:,} runs each; width is relative to the labelled rows alone")
    for name, setting in SETTINGS.items():
        rates = coverage(setting, runs)
        print(
            f"  {name:34} corrected {rates['corrected']:.1%}  naive {rates['naive']:.1%}  width {rates['width']:.2f}",
            flush=True,
        )
    print(f"Share of joint_p below 0.05 under a true null, {runs:,} runs each")
    for name, null in NULLS.items():
        rates = rejections(null, runs)
        print(f"  {name:36} one-sided {rates['>']:.1%}  two-sided {rates['!=']:.1%}", flush=True)


if __name__ == "__main__":
    simulate(int(sys.argv[1]) if len(sys.argv) > 1 else 2_000)
