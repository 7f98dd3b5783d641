"""Short runs of benchmarks/intervals.py, with bounds that allow for their own sampling error."""

import runpy
from pathlib import Path

import numpy as np
import pytest

simulations = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "intervals.py"))


@pytest.mark.parametrize("design", ["no clusters", "25 unequal"])
def test_intervals_cover(design):
    rates = simulations["interval_coverage"](design, runs=250, draws=200)
    assert 0.93 <= np.mean(list(rates.values())) <= 0.97
    assert {name: rate for name, rate in rates.items() if not 0.90 <= rate <= 0.99} == {}


@pytest.mark.parametrize("design", ["no clusters", "25 unequal"])
def test_the_gap_test_holds_its_level_and_sees_the_detectable_gap(design):
    rates = simulations["gap_rejections"](design, runs=300)
    assert 0.70 <= rates.pop("power at detectable_gap") <= 0.88
    assert max(rates.values()) <= 0.085


def test_breaks_are_found_and_seldom_imagined():
    panels = ["5 sources, 120 periods", "gaps, a late start, an early end"]
    assert max(simulations["break_alarms"](0, 150, [*panels, "autocorrelation 0.8"]).values()) <= 0.02
    assert min(simulations["break_alarms"](0.5, 40, panels).values()) >= 0.8
