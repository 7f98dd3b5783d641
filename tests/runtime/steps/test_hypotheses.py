import numpy as np
import polars as pl
import pytest
from scipy import stats

from support import data_error, run
from textspec.dsl.grid import PRIMARY
from textspec.runtime.engine.run import Run

ROWS = 120
FITS = """
data <- read("data.csv")
strong <- regress(y ~ x, data, "iid")
weak <- regress(y ~ z, data, "iid")
"""
CLAIMS = """
rises <- hypothesis("It rises", strong$x > 0.1)
differs <- hypothesis("It differs", weak$z != 0)
falls <- hypothesis("It falls", weak$z < 0, level = 0.999)
"""


@pytest.fixture
def data(tmp_path):
    generator = np.random.default_rng(6)
    x, z, noise, other = generator.normal(size=(4, ROWS))
    number = np.arange(ROWS)
    columns = {"x": x, "z": z, "y": 0.5 * x + 0.1 * z + noise, "other": other, "constant": np.ones(ROWS)}
    columns |= {"row": number, "pair": number // 2, "truth": x > 0, "guess": x + noise > 0, "late": number >= 40}
    frame = pl.DataFrame(columns)
    frame.write_csv(tmp_path / "data.csv")
    return frame


def unadjusted(data):
    strong, weak = stats.linregress(data["x"], data["y"]), stats.linregress(data["z"], data["y"])
    rises = stats.t.sf((strong.slope - 0.1) / strong.stderr, ROWS - 2)
    return [rises, weak.pvalue, stats.t.cdf(weak.slope / weak.stderr, ROWS - 2)]


@pytest.mark.parametrize("method", ["holm", "bonferroni", "BH", "none"])
def test_p_values_are_adjusted_across_the_study(data, tmp_path, method):
    ran, raw = run(f'study(adjust = "{method}")' + FITS + CLAIMS, tmp_path), np.array(unadjusted(data))
    assert raw[0] < raw[2] < raw[1]
    expected = {
        "holm": np.array([3 * raw[0], max(raw[1], 2 * raw[2]), 2 * raw[2]]),
        "bonferroni": raw * 3,
        "BH": stats.false_discovery_control(raw),
        "none": raw,
    }[method].clip(max=1)
    steps = ("rises", "differs", "falls")
    assert [ran.figure(step, "p") for step in steps] == pytest.approx(expected)
    assert [ran.figure(step, "supported") for step in steps] == list(expected < [0.05, 0.05, 0.999])
    assert ran.row("rises", "share_supported") is None
    assert ran.row("rises", "joint_p") is None


def test_exploratory_hypotheses_leave_the_registered_ones_as_they_were(data, tmp_path):
    study = "grid <- robustness(added = vary(z, other))" + FITS + 'rises <- hypothesis("It rises", strong$x > 0.1)\n'
    study += 'later <- regress(y ~ x + grid$added, data)\nalso <- hypothesis("It still does", later$x > 0)'
    whole = run(study, tmp_path).completed.run
    revised = Run(whole.plan, whole.site, sealed=False, exploratory=frozenset({"later", "also"}))
    figures = revised.report(whole.plan.steps["rises"].nodes[PRIMARY]).figures
    assert {figure.metric: figure.value for figure in figures} == pytest.approx(
        {"p": unadjusted(data)[0], "supported": 1}
    )


def test_a_failed_cell_stays_in_the_curve_and_counts_against_it(data, tmp_path):
    ran = run(
        """
        grid <- robustness(measure = vary(x, other, constant), least = vary(0, 10, 500))
        data <- read("data.csv") |> filter(row >= grid$least) |> mutate(tone = grid$measure)
        fit <- regress(y ~ tone, data)
        rises <- hypothesis("It rises", fit$tone > 0)
        """,
        tmp_path,
    )
    assert ran.figure("rises", "share_supported") == pytest.approx(2 / 9)
    assert ran.figure("rises", "joint_p") == 1
    for cell in ("least=500", "measure=constant"):
        assert [ran.figure("rises", metric, cell=cell) for metric in ("p", "supported", "failed")] == [None, 0, 1]
    (curve,) = ran.result("rises").exhibits
    assert curve.columns == ("cell", "estimate", "low", "high", "p", "supported", "failed")
    assert [row["failed"] for row in curve.records()] == [False, False, True] * 2 + [True] * 3
    assert "5 of 9 cells failed" in ran.notes("rises")


def test_joint_tests_are_adjusted_across_one_another(data, tmp_path):
    study = """
        grid <- robustness(control = vary(NULL, z, other))
        data <- read("data.csv")
        fit <- regress(y ~ x + grid$control, data)
        logit <- regress(guess ~ x, data, family = "binomial")
        rises <- hypothesis("It rises", fit$x > 0)
        bounded <- hypothesis("It stays small", fit$x < 2)
        likelier <- hypothesis("It grows likelier", logit$x > 0)
    """
    ran = run(study, tmp_path)
    assert [ran.figure(step, "joint_p") for step in ("rises", "bounded")] == pytest.approx([2 / 1001] * 2)
    assert ran.row("likelier", "joint_p") is None
    assert ran.figure("likelier", "supported", cell="control=z") == 1


def test_summarised_rows_are_drawn_together_in_cells_that_keep_different_ones(data, tmp_path):
    study = """
        grid <- robustness(least = vary(0, 2, 4, 6, 8))
        pairs <- read("data.csv") |> filter(row >= grid$least) |> summarise(y = mean(y), z = mean(z), .by = pair)
        fit <- regress(y ~ z, pairs)
        differs <- hypothesis("It differs", fit$z != 0)
    """
    ran = run(study, tmp_path)
    all_rows, fewer = (ran.value("fit", cell).moments.row_ids for cell in ("primary", "least=8"))
    assert (all_rows[4:] == fewer).all()


@pytest.mark.parametrize("unblind", [True, False])
@pytest.mark.parametrize(
    ("claim", "says"), [("late", "did you mean `lateTRUE`"), ("constant", "`constant` was dropped as collinear")]
)
def test_a_term_that_is_not_there_is_named(data, tmp_path, claim, says, unblind):
    study = f'fit <- regress(y ~ late + constant, read("data.csv"))\nclaim <- hypothesis("It does", fit${claim} > 0)'
    assert says in data_error(study, tmp_path, unblind=unblind)


def test_a_metric_is_tested_on_the_held_out_rows(data, tmp_path):
    study = """
        data <- read("data.csv") |> holdout(late)
        agreement <- validate(data, guess, truth)
        good <- hypothesis("It beats 60%", agreement$accuracy > 0.6)
        finds <- hypothesis("It finds half", agreement$recall > 0.5, group = c(class = TRUE))
    """
    ran, held_out = run('study(adjust = "none")' + study, tmp_path), data.filter("late")
    for step, rows, bound in (("good", held_out, 0.6), ("finds", held_out.filter("truth"), 0.5)):
        z = ((rows["guess"] == rows["truth"]).mean() - bound) / np.sqrt(bound * (1 - bound) / rows.height)
        assert ran.figure(step, "p") == pytest.approx(stats.norm.sf(z))
    assert run(study, tmp_path, unblind=False).result("good").state == "sealed"


def test_a_misspelt_metric_is_found_in_a_draft(data, tmp_path):
    study = """
        agreement <- read("data.csv") |> holdout(late) |> validate(guess, truth)
        good <- hypothesis("It beats 60%", agreement$acuracy > 0.6)
    """
    assert "acuracy" in data_error(study, tmp_path, unblind=False)


def test_a_term_is_followed_through_cells_that_name_it_otherwise(data, tmp_path):
    study = """
    grid <- robustness(order = vary(a = y ~ x * z, b = y ~ z * x), measure = vary(x, other))
    data <- read("data.csv")
    crossed <- regress(grid$order, data)
    varied <- regress(y ~ grid$measure, data, "iid")
    both <- hypothesis("They interact", crossed$`x:z` != 0)
    either <- hypothesis("It matters", varied$`grid$measure` != 0)
    """
    ran = run('study(adjust = "none")' + study, tmp_path)
    assert ran.figure("both", "p", cell="order=b") == pytest.approx(ran.figure("both", "p"))
    expected = stats.linregress(data["other"], data["y"]).pvalue
    assert ran.figure("either", "p", cell="measure=other") == pytest.approx(expected)
