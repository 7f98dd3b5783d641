"""Quick runs of the simulations in benchmarks/correction.py. The bounds allow for their small size."""

import runpy

import pytest

from support import ROOT

SIMULATIONS = runpy.run_path(str(ROOT / "benchmarks/correction.py"))
Setting, coverage, rejections = (SIMULATIONS[name] for name in ("Setting", "coverage", "rejections"))


@pytest.mark.parametrize("side", ["outcome", "regressor"])
def test_the_corrected_interval_covers_where_the_naive_one_fails(side):
    rates = coverage(Setting(side, rows=1_500), runs=250)
    assert 0.92 <= rates["corrected"] <= 0.98
    assert rates["naive"] < 0.7
    assert rates["width"] < 1


@pytest.mark.parametrize("side", ["outcome", "regressor"])
def test_it_covers_with_few_labels_and_few_errors(side):
    rates = coverage(Setting(side, labels=100, errors=0.03, rows=1_000), runs=150)
    assert rates["corrected"] >= 0.9
    assert rates["width"] <= 1 + 1e-9


@pytest.mark.parametrize(
    "name", ["independent", "clustered", "AR(1) at 0.9, 200 periods", "clustered, effects of 2 random rows"]
)
def test_the_joint_test_holds_its_level(name):
    assert 0.02 <= rejections(SIMULATIONS["NULLS"][name], runs=200, draws=199)[">"] <= 0.1
