import math
from dataclasses import replace

import pytest

from textspec.dsl.grid import PRIMARY, Cell
from textspec.runtime.engine.findings import StepResult
from textspec.runtime.outcome import Figure
from textspec.runtime.registry.documents import dump
from textspec.runtime.registry.figures import disagreements, figures_of


def wide_grid(change=lambda cell, metric, figure: figure):
    cells = [PRIMARY, *(Cell((("a", str(i // 30)), ("b", str(i % 30)))) for i in range(1, 1000))]
    return [
        StepResult("fit", cell, "done", [change(i, j, Figure(f"m{j}", math.sin(i + j), n=500)) for j in range(12)])
        for i, cell in enumerate(cells)
    ]


LOGGED = figures_of(wide_grid())


def test_a_thousand_cells_make_a_small_entry():
    assert len(dump(LOGGED)) < 30_000
    assert [row[0] for row in LOGGED["rows"][:12]] == ["primary"] * 12


def test_rounding_noise_in_every_figure_is_no_disagreement():
    noisy = wide_grid(lambda cell, metric, figure: replace(figure, value=figure.value + 1e-9 * math.cos(cell * metric)))
    assert not list(disagreements(LOGGED, noisy))


def test_a_later_release_may_add_a_metric_and_change_their_order():
    later = [replace(result, figures=[Figure("added", 1), *result.figures[::-1]]) for result in wide_grid()]
    assert not list(disagreements(LOGGED, later))


@pytest.mark.parametrize("place", [(0, 3), (517, 0)])
@pytest.mark.parametrize(
    "edit",
    [
        lambda figure: replace(figure, value=figure.value + 2e-6),
        lambda figure: replace(figure, value=None),
        lambda figure: replace(figure, n=501),
        lambda figure: replace(figure, metric="other"),
    ],
)
def test_one_changed_figure_in_any_cell_is_found(place, edit):
    changed = wide_grid(lambda cell, metric, figure: edit(figure) if (cell, metric) == place else figure)
    assert list(disagreements(LOGGED, changed))
