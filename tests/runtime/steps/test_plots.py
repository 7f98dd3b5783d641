import numpy as np
import polars as pl
import pytest

from support import data_error, run, study_error

SMALL = 't <- tibble(g = c("b", "a", "b", "a", NA), x = c(3, 1, 2, NA, 5), y = c(30, 10, 20, 40, 50))\n'


def marks(ran, step="plot"):
    return [tuple(record.values()) for record in ran.result(step).exhibits[0].records()]


def test_a_line_is_in_order_of_x_and_counts_what_it_leaves_out(tmp_path):
    ran = run(SMALL + "plot(t, x, y / 10, color = g)", tmp_path)
    assert marks(ran) == [("a", 1, 1), ("b", 2, 2), ("b", 3, 3), (None, 5, 5)]
    assert "left out: 1." in ran.notes("plot")


def test_bars_add_up_y_or_count_rows(tmp_path):
    ran = run(SMALL + 'plot(t, g, y, geom = "bar")\nplot(t, g, geom = "bar")', tmp_path)
    assert marks(ran) == [("", "a", 50), ("", "b", 50)]
    assert marks(ran, "plot 2") == [("", "a", 2), ("", "b", 2)]


def test_categories_keep_the_order_of_a_factor(tmp_path):
    ran = run('plot(tibble(n = c(10, 9, 100)), factor(n), geom = "bar")', tmp_path)
    assert ran.result("plot").exhibits[1].rows == (("9",), ("10",), ("100",))


def test_dates_are_days_since_1970(tmp_path):
    ran = run('plot(tibble(d = c("1970-01-11", "1969-12-31"), y = 1:2), as.Date(d), y)', tmp_path)
    assert ran.result("plot").exhibits[0].kind == "plot_by_date"
    assert marks(ran) == [("", -1, 2), ("", 10, 1)]


def test_only_the_primary_cell_is_drawn(tmp_path):
    ran = run("grid <- robustness(k = vary(1, 2))\n" + SMALL + "plot(t, x, y * grid$k)", tmp_path)
    assert [result.cell.label for result in ran.completed.findings.by_step()["plot"]] == ["primary"]


def test_a_million_rows_give_few_marks_and_lose_no_spike(tmp_path):
    values = np.random.default_rng(1).normal(size=1_000_000)
    values[[123_456, 654_321]] = 9.5, -8.5
    pl.DataFrame({"x": np.arange(len(values)), "y": values}).write_parquet(tmp_path / "big.parquet")
    plots = 'plot(t, x, y)\ndots <- plot(t, x, y, geom = "point")\nbins <- plot(t, y, geom = "histogram")'
    ran = run('t <- read("big.parquet")\n' + plots, tmp_path, report=True)
    assert {("", 123_456, 9.5), ("", 654_321, -8.5), ("", 0, values[0])} <= set(marks(ran))
    assert len(marks(ran)) < 3100
    assert len(marks(ran, "dots")) == 3000
    assert all(y == values[int(x)] for _, x, y in marks(ran, "dots"))
    counts = np.histogram(values, 30)[0]
    assert [mark[2] for mark in marks(ran, "bins")] == list(counts[counts > 0])
    assert (ran.completed.out / "report.html").stat().st_size < 1_000_000


def test_each_bin_of_whole_numbers_holds_as_many_of_them(tmp_path):
    ran = run('plot(tibble(n = 1:100), n, geom = "histogram")', tmp_path)
    assert [mark[2] for mark in marks(ran)] == [4] * 25


def test_many_categories_keep_the_longest_bars(tmp_path):
    ran = run('plot(tibble(g = paste0("g", 1:60), y = 1:60), g, y, geom = "bar")', tmp_path)
    assert sorted(mark[2] for mark in marks(ran)) == list(range(21, 61))
    assert "Of 60 categories" in ran.notes("plot")


def test_an_empty_table_warns(tmp_path):
    ran = run(SMALL + "t |> filter(y < 0) |> plot(x, y)", tmp_path, report=True)
    assert "There is no row to plot." in (ran.completed.out / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("call", "cause"),
    [("plot(t, x)", "needs `y`"), ('plot(t, x, y, geom = "histogram")', "takes no `y`")],
)
def test_mistakes_in_the_study(call, cause):
    assert cause in study_error(SMALL + call)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("plot(t, x, g)", "`g` must be numbers"),
        ('plot(t, g, geom = "histogram")', "`g` must be numbers"),
        ("plot(t, x, z)", "no column `z`"),
        ("plot(tibble(a = 1:20), a, a, color = a)", "over 16 values"),
        ('plot(tibble(a = 1:50), paste0("x", a), a)', "as.Date()"),
        ('plot(tibble(a = 1:2000), a, geom = "bar")', "histogram"),
    ],
)
def test_mistakes_in_the_data(call, cause, tmp_path):
    assert cause in data_error(SMALL + call, tmp_path)
