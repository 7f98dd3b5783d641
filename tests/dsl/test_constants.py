import json

import pytest

from support import rscript, study_error
from textspec.dsl.resolver import compile_study

EXPRESSIONS = [
    "1:5", "3:-1", "0.5:3", "-2^2", "2^-1", "10^(-4:-2)", "-7 %% 3", "7 %/% -2", "1 / 0", "1:4 * c(1, 10)",
    "seq(0, 1, by = 0.1)", "seq(0, 0.3, 0.1)", "seq(5)", "seq(10, 1, -3)", "seq(2, by = 2, length.out = 3)",
    "10^seq(-4, 4, length.out = 10)", "exp(seq(log(1e-4), log(1), length.out = 4))", "log(8, 2)",
    'c(1, "a", TRUE)', "c(TRUE, 2, NA)", "c(a = 1, b = c(2, 3), d = c(e = 4))", "c(NULL, 1)",
    'paste0("x", 1:3)', 'paste0(c("a", "b"), collapse = "|")',
    'paste0(1e20, " ", 123456, " ", 1e-4, " ", 0.1 + 0.2, NA)',
    'paste0(1 / 3, " ", 1e16, " ", 0.00012, " ", -1234.5)', 'setdiff(c("a", "b", "a", "c"), "b")',
    'rep(c("a", "b"), 2)', "rep(1:2, each = 2)", 'c(1, 5) %in% c("1", "2")', "!c(TRUE, NA) | FALSE", "NA & FALSE",
    "1:3 >= 2", "-(1:2)", "TRUE + TRUE", 'paste("a", 1:2, collapse = "|")', 'paste("a", "b", sep = "_")',
    'union(c("b", "a", "b"), c(1, "a"))', "rep(c(a = 1, b = 2), 2, each = 2)", "log(c(1000, 1e15), 10) == c(3, 15)",
    "log(2^29, 2) == 29",
]  # fmt: skip


def test_constants_are_what_r_computes():
    shown = "function(x) list(unname(as.list(if (is.numeric(x)) sprintf('%.13g', x) else x)), as.list(names(x)))"
    code = f"cat(jsonlite::toJSON(lapply(list({', '.join(EXPRESSIONS)}), {shown}), auto_unbox = TRUE, na = 'null'))"
    for text, (values, names) in zip(EXPRESSIONS, json.loads(rscript(code, packages=["jsonlite"])), strict=True):
        ours = compile_study(f"x <- {text}").steps["x"].primary
        spelled = [f"{v:.13g}".replace("inf", "Inf") if isinstance(v, float) else v for v in ours.values]
        assert (spelled, list(ours.names)) == ([None if v == "NA" else v for v in values], names), text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x <- 1:1e12", "1,000,000 values"),
        ("x <- 1:Inf", "1,000,000 values"),
        ("x <- seq(0, 1, by = 1e-12)", "1,000,000 values"),
        ("x <- seq(0, 1, length.out = 1e12)", "1,000,000 values"),
        ("x <- rep(1:1000, 1e9)", "1,000,000 values"),
        ('a0 <- "x"\n' + "".join(f"a{i + 1} <- paste0(a{i}, a{i})\n" for i in range(60)), "characters"),
        ("x <- seq(1, 5, by = -1)", "never reach"),
        ("x <- 1:3 + 1:2", "do not pair up"),
        ('x <- "a" + 1', "paste0"),
        ("x <- 0 / 0", "no value"),
        ("x <- 10^-4:-2", "10^(-4:-2)"),
    ],
    ids=lambda value: value[:30],
)
def test_a_constant_that_cannot_be_built_is_refused(text, words):
    assert words in study_error(text)
