import pytest

from support import study_error
from textspec.dsl.resolver import compile_study

DATA = 'data <- read("data.csv")\n'
FIT = DATA + "fit <- regress(y ~ x * recent + log(`a b`) | firm, data)\n"


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("y ~ x, proxy = c(y = guess)", "needs `label_prob`"),
        ("y ~ x, proxy = c(y = guess), label_prob = 0", "in (0, 1]"),
        ("y ~ x, proxy = c(y = guess), label_prob = 25", "in (0, 1]"),
        ("y ~ x, proxy = c(y = guess), label_prob = NA", "in (0, 1]"),
        ("y ~ x, proxy = c(y = guess), label_prob = 0.5, power = 2", "`power` must be"),
        ("y ~ x, proxy = guess, label_prob = 0.5", "c(human = machine)"),
        ("y ~ x, proxy = c(guess = y), label_prob = 0.5", "not in the formula"),
        ("y ~ x | kind, proxy = c(kind = guess), label_prob = 0.5", "factor(kind)"),
        ("y ~ lag(x), proxy = c(x = guess), label_prob = 0.5", "reads other rows"),
        ("y ~ x, label_prob = 0.5", "does nothing without `proxy`"),
        ("y ~ x, vcov = firm", "write `~firm`"),
        ('y ~ x, vcov = "robust"', "newey_west(lags, time)"),
        ("y ~ x, vcov = ~1", "does not name groups"),
        ("y ~ x | firm * year", "firm^year"),
        ("y ~ 1 | firm", "no term to estimate"),
        ("y ~ y + x", "both sides"),
        ("y ~ 2 * x", "is not a term"),
        ('y ~ "x"', "without quotes"),
        ("y ~ x + (1 | firm)", "no random effects"),
        ("y ~ .", "name each column"),
        ("y ~ (x + z)^2", "`a * b` for interactions"),
        ("y ~ " + " * ".join(f"x{number}" for number in range(40)), "over 2,000 terms"),
    ],
)
def test_a_wrong_regression_is_refused_without_data(arguments, says):
    assert says in study_error(f"{DATA}fit <- regress({arguments}, data = data)")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("fit$z > 0", "no term `z`"),
        ("fit$`(Intercept)` > 0", "no term `(Intercept)`"),
        ("fit$x >= 0", "write `>`"),
        ("fit$x == 0", "no test can show equality"),
        ("fit$x > 0 & fit$x < 1", "one comparison"),
        ("fit$x > fit$recentTRUE", "compare()"),
        ("1 > 0", "fit$tone > 0"),
        ("data$rows > 0", "not `read()`"),
        ('fit$x > 0, group = c(a = "b")', "no `group`"),
        ("fit$x > 0, level = 95", "`level` must be"),
    ],
)
def test_a_wrong_hypothesis_is_refused_without_data(arguments, says):
    assert says in study_error(f'{FIT}claim <- hypothesis("It does", {arguments})')


@pytest.mark.parametrize("term", ["recentTRUE", "`x:recentTRUE`", "`log(a b)`"])
def test_a_term_that_the_formula_could_give_is_let_through(term):
    plan = compile_study(f'{FIT}claim <- hypothesis("It does", 0 < fit${term})')
    claim = plan.steps["claim"].primary.claim
    assert (claim.name.replace("`", ""), claim.operator, claim.bound) == (term.strip("`"), ">", 0)


@pytest.mark.parametrize(
    ("formula", "written", "named"),
    [
        ("lag(x, 1)", "lag(x,1)", "lag(x)"),
        ("z * I(year >= cutoff)", "z:I(year >= cutoff)TRUE", "z:I(year >= 2008)TRUE"),
        ("I((x * z) / 2)", "I((x * z)/2)", "I(x * z/2)"),
        ("factor(k, levels = 3:1)", "factor(k, levels = 3:1)2", "factor(k, levels = c(3, 2, 1))2"),
    ],
)
def test_a_term_may_be_named_as_the_formula_writes_it(formula, written, named):
    study = (
        f'{DATA}cutoff <- 2008\nfit <- regress(y ~ {formula}, data)\nclaim <- hypothesis("It is", fit$`{written}` > 0)'
    )
    assert compile_study(study).steps["claim"].primary.claim.name == named


def test_writing_the_default_errors_out_changes_the_plan_only_where_rows_may_be_clustered():
    def are_equal(table):
        steps = compile_study(f'data <- {table}\na <- regress(y ~ x, data)\nb <- regress(y ~ x, data, "hetero")').steps
        return steps["a"].primary == steps["b"].primary

    assert are_equal('corpus("data.csv") |> holdout(share = 0.2)')
    assert not are_equal('corpus("data.csv") |> holdout(share = 0.2, group = speaker)')
    assert not are_equal('corpus("data.csv") |> sentences()')
    assert are_equal('corpus("data.csv") |> sentences() |> summarise(y = mean(y), .by = x)')
