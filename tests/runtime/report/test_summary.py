from support import run
from textspec.runtime.engine.findings import StepResult
from textspec.runtime.outcome import Note
from textspec.runtime.report.opening import worries_of
from textspec.runtime.report.summary import summary_text

STUDY = """
grid <- robustness(top = vary(6, 4))
t <- tibble(x = 1:6, y = c(1, 3, 2, 5, 4, 7), side = rep(c("a", "b"), 3)) |> filter(x <= grid$top)
m <- t |> summarise(total = sum(y), least = min(y))
best <- t |> slice_max(y, n = 1)
fit <- regress(y ~ x, data = t, vcov = "iid")
rises <- hypothesis("y rises with x", fit$x > 0)
"""


def test_it_shows_short_tables_what_the_grid_moves_and_the_estimate(tmp_path):
    text = summary_text(run(STUDY, tmp_path).completed)
    lines = [line.split() for line in text.splitlines()]
    assert "t (table): 6 rows (4 to 6 across the grid)" in text
    assert ["6", "7", "b"] in lines
    assert lines[lines.index(["cell", "total"]) + 2] == ["top=4", "11"]
    assert "Supported: y rises with x" in text
    # The slope is 18 / 17.5.
    assert "The estimate is 1.03" in " ".join(text.split())
    assert text.isascii()


def test_tables_fit_a_narrow_terminal(whole, monkeypatch):
    monkeypatch.setenv("COLUMNS", "72")
    *lines, _written = summary_text(whole.completed).splitlines()
    assert max(map(len, lines)) < 72


def test_a_warning_is_not_repeated_with_each_cell_s_numbers(whole):
    primary, second, third = whole.completed.findings.plan.grid.cells[:3]
    texts = {primary: "`x1` is off by 2.5e-3.", second: "`x1` is off by 1,200.", third: "`x2` is off by 3."}
    results = [StepResult("a", cell, "done", notes=[Note(text, warning=True)]) for cell, text in texts.items()]
    assert list(worries_of(results)) == [f"`a`: {texts[primary]}", f"`a`, in the cell {third.label}: {texts[third]}"]


def test_one_cell_s_warning_or_failure_does_not_hide_another_s(whole):
    primary, second, third = whole.completed.findings.plan.grid.cells[:3]
    texts = {second: "It has 2 rows.", third: "It did not converge."}
    warned = [StepResult("a", cell, "done", notes=[Note(text, warning=True)]) for cell, text in texts.items()]
    failed = [StepResult("a", cell, "failed", failure=text) for cell, text in texts.items()]
    for subject, results in (("`a`,", warned), ("`a` failed", failed)):
        expected = [f"{subject} in the cell {cell.label}: {text}" for cell, text in texts.items()]
        assert list(worries_of([StepResult("a", primary, "done"), *results])) == expected


def test_a_model_s_heaviest_terms_come_first_on_each_side(tmp_path):
    study = """
    t <- corpus(tibble(text = rep(c("aa", "bb", "cc", "dd"), 5), y = rep(c(1, 9, -1, -9), 5)))
    m <- model(y ~ counts(), data = t, learner = ridge(lambda = 1), tuning = cv(assign = "sklearn"))
    """
    assert "Raises it: bb, aa\n  Lowers it: dd, cc" in summary_text(run(study, tmp_path).completed)
