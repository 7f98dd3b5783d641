"""Input past a limit of docs/limits.md is refused. The limits of files, vectors and the grid have tests beside them."""

import pytest

from support import data_error, study_error
from textspec.dsl import limits
from textspec.runtime.checking import mistakes_in

TOY = 'toy <- corpus(tibble(text = "a b", y = 1))\nwords <- counts(tokenizer())\nout <- '


@pytest.mark.parametrize(
    ("study", "words"),
    [
        ("".join(f"a{number} <- 1\n" for number in range(2001)), "over 2,000 steps"),
        ("x <- " + "(" * 5000 + "1" + ")" * 5000, "200 deep"),
        ("x <- 1" + " + 1" * 5000, "200 deep"),
        ("x <- " + "-" * 5000 + "1", "200 deep"),
        ("x <- " + 'r"(a" ' * 100_000, "raw string is never closed"),
        (TOY + 'filter(toy, str_detect(text, "((a{1000}){1000}){1000}"))', "100,000"),
        (TOY + 'filter(toy, str_detect(text, "a{60000}b{60000}"))', "100,000"),
        (TOY + 'tokenizer(pattern = paste0(1:100000, collapse = "|"))', "500,000 characters"),
        (TOY + 'tokenizer(pattern = "(?R)?a")', "cannot call itself"),
        (TOY + 'tokenizer(pattern = "(?x)(( ?1)*)")', "cannot call itself"),
        ("x <- c(" + "a" * 1000 + " = 1:100000)", "20,000,000 characters"),
        ("b <- 1:1e6\nx <- c(" + "b, " * 100 + ")", "uses over 30,000,000 values"),
        ("g <- robustness(" + "".join(f"a{number} = vary(1), " for number in range(201)) + ")", "over 200 axes"),
        (TOY + "regress(y ~ a * b * c * d * e * f * g * h * i * j * k, toy)", "over 2,000 terms"),
        (TOY + "tokenizer(ngrams = 1:11)", "1 to 10"),
        (TOY + "tokenizer(min_chars = 1e9)", "min_chars"),
        (TOY + 'score(toy, dictionary(a = "a"), negation = 1e9)', "negation"),
        (TOY + 'kwic(toy, dictionary(a = "a"), window = 1e9)', "window"),
        (TOY + "lasso(lambda = 1:1001)", "over 1,000 values"),
        (TOY + "cv(folds = 1e9)", "folds"),
        (TOY + "audit(model(y ~ words, toy), against = y, top = 1e9)", "top"),
        (TOY + "validate(toy, y, y, bootstrap = 1e9)", "bootstrap"),
        (TOY + "sensitivity(toy, words, pairs = 1e9)", "pairs"),
        (TOY + "regress(y ~ x, toy, vcov = ~ a + b + c + d + e)", "1 to 4"),
        (TOY + "newey_west(1e9, y)", "lags"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_study_past_a_limit(study, words):
    assert words in study_error(study)


def test_a_study_that_is_too_long(tmp_path):
    (tmp_path / "a.study").write_text("#" * 2_000_001)
    assert "over 2,000,000 characters" in mistakes_in(tmp_path / "a.study")[1][0].cause


@pytest.mark.parametrize("limit", ["CALLS", "CONSTANT_VALUES", "USED_VALUES"])
@pytest.mark.parametrize("step", ["g$a + 1 + 1 + 1 + 1 + 1", "mutate(tibble(y = 1), y * g$a" + " + a_column" * 9 + ")"])
def test_work_adds_up_over_the_cells(limit, step, monkeypatch):
    monkeypatch.setattr(limits, limit, 30)
    assert "counted in each cell" in study_error(f"g <- robustness(a = vary(1, 2, 3, 4, 5, 6, 7, 8))\nx <- {step}")


def test_mistakes_are_looked_for_up_to_a_number():
    words = ", ".join(f"w{number}" for number in range(1500))
    assert len(study_error(f"x <- c({words})").splitlines()) == 1000


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('left_join(many, many, by = "one", relationship = "many-to-many")', "over 200,000,000 rows"),
        ("model(name ~ number, many)", "over 1,000 classes"),
        ("validate(many, name, name)", "over 2,000 classes"),
        ("validate(many, number, number, by = name)", "over 1,000 groups"),
        ("regress(number ~ name, many)", "too many coefficients"),
        ('index(many, number, day, name, every = "day")', "over 50,000,000 combinations"),
    ],
)
def test_data_past_a_limit(call, words, tmp_path):
    many = (
        'tibble(number = 1:15000, one = 1) |> mutate(name = paste0("n", number), day = as.Date("1970-01-01") + number)'
    )
    assert words in data_error(f"many <- {many}\nout <- {call}", tmp_path)
