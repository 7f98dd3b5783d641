import numpy as np
import pytest

from textspec.runtime.measure.breaks import find_breaks

pytestmark = pytest.mark.filterwarnings("error")


def panel(sources=6, periods=96):
    random = np.random.default_rng(0)
    noise = random.lognormal(0, 0.05, (sources, periods))
    return np.arange(1, sources + 1)[:, None] * np.linspace(1, 3, periods) * noise


def test_each_break_is_dated_and_has_its_direction():
    levels = panel()
    levels[1, 41:] *= 1.6
    levels[4, 66:] *= 0.5
    levels[4, 10:13] = np.nan
    found = find_breaks(levels, seed=1)
    assert sorted((each.source, each.period, each.rises) for each in found) == [(1, 41, True), (4, 66, False)]
    assert all(each.p < 0.01 for each in found)


def test_a_source_that_drops_to_nothing_is_a_break():
    levels = panel()
    levels[2, 50:] = 0
    assert [(each.source, each.period) for each in find_breaks(levels, seed=1)] == [(2, 50)]


def test_a_shared_shift_an_early_end_and_identical_sources_are_no_breaks():
    levels = panel()
    levels[:, 48:] *= 2
    levels[0, 60:] = np.nan
    assert find_breaks(levels, seed=1) == []
    assert find_breaks(np.outer([1, 3, 7], levels[1]), seed=1) == []


def test_two_sources_cannot_tell_which_one_broke():
    levels = panel(sources=2)
    levels[0, 48:] *= 2
    assert find_breaks(levels, seed=1) == []
