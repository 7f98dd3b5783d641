import subprocess
import sys

import pytest

from support import study_error
from textspec.dsl.resolver import compile_study

TOY = 'toy <- tibble(x = 1:4, text = c("a", "b", "c", "d"))\n'


def labels(text, step):
    return [cell.label for cell in compile_study(text).steps[step].variants]


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("a <- tokeniser()", "1:6", "did you mean `tokenizer`?"),
        ("a <- tokenizer(min_char = 2)", "1:16", "did you mean `min_chars`?"),
        ("a <- tokenizer(lower = TRUE, lower = FALSE)", "1:30", "given twice"),
        ("a <- tokenizer(lower = T)", "1:24", "write `TRUE`"),
        ("a <- tokenizer(stopwords = None)", "1:28", "write `NULL`"),
        ("a <- tokenizer(stem = porter)", "1:23", '"porter"'),
        ("a <- counts(tokenizer)", "1:13", "tokenizer()"),
        ("a <- counts(max_df = 0.5)", "1:13", "`max_share`"),
        ("a <- dtm()", "1:6", "needs `data`"),
        ("a <- b\nb <- 1", "1:6", "before it is set"),
        ("a <- 1\na <- 2", "2:1", "already set"),
        ("library(dplyr)", "1:1", "loads nothing"),
        ("tokenizer()", "1:1", "has no name"),
        ("study()\nstudy()", "2:1", "written once"),
        (TOY + "a <- toy %>% filter(x > 1)", "2:10", "`|>`"),
        (TOY + "a <- toy |> group_by(x)", "2:13", ".by"),
        (TOY + "a <- toy |> filter(x == NA)", "2:22", "is.na(x)"),
        (TOY + "a <- toy |> filter(x > 1 && x < 3)", "2:26", "`&`"),
        (TOY + "a <- toy |> filter(x == True)", "2:25", "`TRUE`"),
        (TOY + "a <- toy |> filter(x > mean(toy$x))", "2:33", "column's name alone"),
        (TOY + "a <- toy |> mutate(y = meen(x))", "2:24", "`mean`"),
        (TOY + "a <- toy |> filter(text %in% c(a, b))", "2:32", "quotes"),
        (TOY + "a <- toy |> filter(x == 1 | 2)", "2:29", "x %in% c("),
        (TOY + "a <- toy |> mutate(y = round(x / 1,000))", "2:36", "without a comma"),
        (TOY + "a <- toy |> filter(x == 1 | x == 2 | 3)", "2:38", "compared with nothing"),
        (TOY + "a <- toy |> filter(x == (1 | 2))", "2:30", "compared with nothing"),
        (TOY + "a <- toy |> filter(x %in% 1 | -1)", "2:31", "x %in% c("),
        (TOY + "a <- toy |> mutate(y = pmin(x, -1,000.50 * 2))", "2:35", "without a comma"),
        (TOY + "a <- toy |> mutate(y = x * 0,5)", "2:30", "without a comma"),
        (TOY + "a <- toy |> summarise(y = sum(x) / 1,500)", "2:38", "without a comma"),
        (TOY + 'a <- toy |> arrange("x")', "2:21", "without quotes"),
        (TOY + 'a <- toy |> count("x")', "2:19", "without quotes"),
        (TOY + 'a <- toy |> distinct("x")', "2:22", "without quotes"),
        (TOY + 'a <- toy |> slice_max("x")', "2:23", "without quotes"),
        (TOY + 'a <- toy |> holdout(0.5, "x")', "2:26", "without quotes"),
        ('a <- c("gain*”, “rise")', "1:8", "curly"),
        (r'a <- corpus("data\train.csv")', "1:13", "`/` between folders"),
        ("a <- tibble(.textspec.row = 1)", "1:6", "cannot begin"),
        ('a <- read("a.csv", .id = ".textspec.row")', "1:26", "cannot begin"),
        (TOY + 'a <- predict(toy, model(x ~ counts(), toy), ".holdout")', "2:45", "hold nothing out"),
        ("g <- robustness(a = vary(1, 2))\nx <- g$b + g$a", "2:8", "no axis `b`"),
        ("g <- robustness(a = vary(1, 2))\nx <- 1", "1:21", "no step uses the axis `a`"),
        ("g <- robustness(a = c(1, 2))\nx <- g$a", "1:21", "vary(a, b)"),
        ("g <- robustness(a = vary(1, 1))\nx <- g$a", "1:29", "two options"),
        ("g <- robustness(a = vary(1, 2), exclude = a == 1)\nx <- g$a", "1:45", "primary cell"),
        ('g <- robustness(a = vary("u", "porter"), exclude = a == "portr")\nx <- g$a', "1:57", "`porter`"),
        ('g <- robustness(a = vary(2, "b"))\nx <- tokenizer(min_chars = g$a)', "2:28", "in the cell a=b"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_mistake_has_its_place_and_its_fix(text, place, words):
    message = study_error(text)
    assert message.startswith(place + ":")
    assert words in message
    assert "\n" not in message


def test_every_mistake_is_reported_once_and_in_order():
    message = study_error('a <- tokenizer(stem = "x", lower = 1)\nb <- counts(a)\nc <- counts(a, min_doc = 2)\nd <- e')
    assert [line.split(": ")[0] for line in message.splitlines()] == ["1:23", "1:36", "3:16", "4:6"]


def test_a_step_has_cells_only_for_the_axes_that_reach_it():
    text = 'g <- robustness(a = vary(1, two = 2), b = vary("x", "y"))\nu <- g$a\nv <- paste0(u, g$b)\nw <- 1'
    assert labels(text, "u") == ["primary", "a=two"]
    assert labels(text, "v") == ["primary", "b=y", "a=two", "a=two, b=y"]
    assert labels(text, "w") == ["primary"]
    assert [value.values for value in compile_study(text).steps["v"].variants.values()] == [
        ("1x",),
        ("1y",),
        ("2x",),
        ("2y",),
    ]


def test_one_at_a_time_and_exclude():
    axes = "a = vary(1, 2, 3), b = vary(1, 2)"
    use = "\nx <- g$a + g$b"
    assert labels(f'g <- robustness({axes}, design = "one_at_a_time"){use}', "x") == ["primary", "a=2", "a=3", "b=2"]
    assert labels(f"g <- robustness({axes}, exclude = a != 1 & b == 1){use}", "x") == [
        "primary",
        "b=2",
        "a=2, b=2",
        "a=3, b=2",
    ]


def test_an_option_cannot_name_a_later_step():
    text = "g <- robustness(a = vary(0, later), b = vary(1, 2))\nlater <- g$b\nx <- g$a"
    assert "before it is set" in study_error(text)


def test_a_table_does_not_hide_a_column_or_lend_it_its_axes():
    text = TOY + "g <- robustness(k = vary(1, 2))\nx <- toy |> filter(x > g$k)\nother <- toy |> filter(x > 0)"
    assert labels(text, "other") == ["primary"]


def test_cells_share_equal_work():
    plan = compile_study(TOY + "g <- robustness(k = vary(1, 2, 3))\na <- toy |> mutate(y = x) |> filter(y > g$k)")
    assert [node.verb for node in plan.nodes] == ["tibble", "mutate", "filter", "filter", "filter"]


def test_how_a_call_is_written_is_no_part_of_its_meaning():
    plan = compile_study(
        "k <- 1:2\na <- counts(tokenizer(ngrams = k), 2)\n"
        "b = tokenizer('words', lower = TRUE, ngrams = c(1, 2),) |> counts(min_docs = (1 + 1))\n"
        "c <- counts(tokenizer(ngrams = k), 3)"
    )
    assert plan.steps["a"].primary == plan.steps["b"].primary != plan.steps["c"].primary


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("(a - b) - c", "a - (b - c)"),
        ("(-a)^2", "-a^2"),
        ("(-2)^a", "-2^a"),
        ("(!a) == b", "!a == b"),
        ("(a^b)^c", "a^b^c"),
    ],
)
def test_brackets_that_matter_change_the_node(first, second):
    plan = compile_study(f"{TOY}u <- mutate(toy, y = {first})\nv <- mutate(toy, y = {second})")
    assert plan.steps["u"].primary != plan.steps["v"].primary


def test_a_date_format_may_stand_second_as_in_r():
    plan = compile_study(
        TOY + 'u <- mutate(toy, as.Date(text, "%m/%d/%Y"))\nv <- mutate(toy, as.Date(text, format = "%m/%d/%Y"))'
    )
    assert plan.steps["u"].primary == plan.steps["v"].primary


def test_a_grid_past_the_limit_is_refused():
    axes = ", ".join(f"a{i} = vary(1, 2)" for i in range(60))
    assert "20,000 cells" in study_error(f"g <- robustness({axes})")


def test_the_longest_chain_of_steps_compiles():
    steps = "".join(f"t{i + 1} <- filter(t{i}, x > {i})\n" for i in range(1999))
    assert len(compile_study(f"t0 <- tibble(x = 1)\n{steps}").nodes) == 2000


def test_checking_imports_nothing_numerical(tmp_path):
    path = tmp_path / "a.study"
    path.write_text('a <- tokenizer(pattern = "[a-z]+", stopwords = c(stopwords("sklearn"), stopwords("nltk")))')
    code = (
        "import sys, textspec, textspec.runtime.cli.commands; assert not textspec.check(sys.argv[1]);"
        "print(*{'numpy', 'polars', 'pandas', 'sklearn', 'nltk', 'numba', 'scipy', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True).split() == []


def test_a_number_is_labelled_as_it_was_typed():
    grid = "g <- robustness(a = vary(1, 1e-4, 0.50, 100000, 2), exclude = a == 100000 | 2 == a)\n"
    assert [cell.label for cell in compile_study(grid + "x <- g$a").grid.cells] == ["primary", "a=1e-4", "a=0.50"]


@pytest.mark.parametrize("verb", ["distinct", "count"])
def test_no_verb_makes_a_column_from_both_sides_of_a_holdout(verb):
    assert "would mix held-out rows" in study_error(f"x <- tibble(y = 1:3) |> {verb}(y, m = mean(y)) |> holdout(y > 2)")
