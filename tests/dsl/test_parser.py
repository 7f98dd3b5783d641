"""What we accept, R's parser must read as the same tree."""

import json
import random
import re

import pytest

from support import ROOT, rscript, study_error
from textspec.dsl import syntax
from textspec.dsl.diagnostics import StudyError
from textspec.dsl.parser import parse

R_TREES = r"""
tree <- function(e) {
  if (is.null(e)) return(list("null"))
  if (is.name(e)) return(list("name", as.character(e)))
  if (!is.call(e)) {
    if (is.na(e)) return(list("na"))
    return(if (is.numeric(e)) list("number", sprintf("%.12g", e)) else list(class(e), as.character(e)))
  }
  parts <- as.list(e)[-1]
  labels <- if (is.null(names(parts))) rep("", length(parts)) else names(parts)
  given <- Filter(function(i) !identical(parts[[i]], quote(expr = )), seq_along(parts))
  head <- if (identical(e[[1]], quote(`=`))) "<-" else as.character(e[[1]])
  if (head == "$") parts[[2]] <- as.name(parts[[2]])
  list("call", head, lapply(given, function(i) list(labels[i], tree(parts[[i]]))))
}
read <- function(text) tryCatch(lapply(suppressWarnings(parse(text = text)), tree), error = conditionMessage)
cat(jsonlite::toJSON(lapply(jsonlite::fromJSON(commandArgs(TRUE)[1]), read), auto_unbox = TRUE))
"""
ATOMS = [
    "a", "x.y", ".by", "café", "`1 Yr`", "1", "2.5", ".5", "1e-3", "0x1F", "3L", "Inf", "NA", "NULL", "TRUE",
    '"s"', "'it\\'s'", '"\\u00e9\\n"', 'r"(\\d+")"', "R'-[a)]-'", '"#"', "f()", "g$h",
]  # fmt: skip
BINARY = ["+", "-", "*", "/", "^", "**", ":", "%in%", "%%", "<", "<=", "==", "!=", ">", "&", "|", "&&", "~", "<-", "="]


def tree(node):
    def call(head, parts):
        return ["call", head, [[name, tree(part)] for name, part in parts]]

    match node:
        case syntax.Statement(name=""):
            return tree(node.value)
        case syntax.Statement():
            return call("<-", [("", syntax.Name(node.span, node.name)), ("", node.value)])
        case syntax.Name():
            return ["name", node.name]
        case syntax.Operation():
            return call(node.operator, [("", operand) for operand in node.operands])
        case syntax.Dollar():
            return call("$", [("", node.owner), ("", syntax.Name(node.span, node.name))])
        case syntax.Call():
            return call(node.function, [(given.name, given.value) for given in node.arguments])
        case syntax.Scalar(value=None):
            return ["na"]
        case syntax.Scalar(value=bool()):
            return ["logical", str(node.value).upper()]
        case syntax.Scalar(value=float()):
            return ["number", f"{node.value:.12g}".replace("inf", "Inf")]
        case syntax.Scalar():
            return ["character", node.value]
    return ["null"]


def snippet(rng, depth=0):
    def gap():
        return rng.choice(["", " ", " ", " ", "\n", " # note\n"])

    choice = rng.random()
    if depth > 3 or choice < 0.2:
        return rng.choice(ATOMS)
    left, right = snippet(rng, depth + 1), snippet(rng, depth + 1)
    if choice < 0.6:
        return left + gap() + rng.choice(BINARY) + gap() + right
    if choice < 0.72:
        return rng.choice("-+!~") + gap() + left
    if choice < 0.78:
        return f"({gap()}{left}{gap()})"
    if choice < 0.82:
        return left + rng.choice([";", "\n", "; ", "\n\n"]) + right
    label, rest = rng.choice(["", "k = ", "`a b`=", '"k"=']), rng.choice(["", ",", ", z", ", d = _"])
    call = f"f({gap()}{label}{right}{rest})"
    return call if choice < 0.9 else f"{left}{gap()}|>{gap()}{call}"


def accepted(texts):
    for text in texts:
        try:
            yield text, [tree(statement) for statement in parse(text)]
        except StudyError:
            continue


def test_r_reads_what_we_accept_as_we_do(tmp_path):
    rng = random.Random(1)
    studies = [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("specs/*.study"))]
    ours = dict(accepted([*studies, *(snippet(rng) for _ in range(8000))]))
    assert set(studies) <= set(ours)
    assert len(ours) > 1500
    (tmp_path / "texts.json").write_text(json.dumps(list(ours)), encoding="utf-8")
    theirs = json.loads(rscript(R_TREES, tmp_path / "texts.json", packages=["jsonlite"]))
    assert [(text, by_r) for (text, by_us), by_r in zip(ours.items(), theirs, strict=True) if by_us != by_r][:3] == []


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("a <- c(1,\n  2\nb <- 3", "1:7", "never closed"),
        ("a <- c(1, c(2)", "1:7", "never closed"),
        ("a <- c(1,\n", "1:7", "never closed"),
        ("a <- cafe\u0301", "1:10", "backticks"),
        ("a <- 1)", "1:7", "closes nothing"),
        ('a <- "x', "1:6", "string is never closed"),
        ("a <- 1 +", "1:8", "middle of a statement"),
        ("a <- c(1 2)", "1:10", "comma"),
        ("a <- “x”", "1:6", "curly"),
        ("a <-\u00a01", "1:5", "no-break space"),
        ('a <- "\\d+"', "1:6", 'r"(\\d+)"'),
        ('a <- "\\bfed"', "1:6", "backspace"),
        ('a <- r"\\d+"', "1:7", "brackets inside its quotes"),
        ("a <- 1\n  |> f()", "2:3", "end of the line before"),
        ("a <- 1 < 2 < 3", "1:12", "between"),
        ("a <- f(x<-1)", "1:9", "x < -1"),
        ("a <- b[1]", "1:7", "no indexing"),
        ("a <- dplyr::filter(x)", "1:12", "loads no packages"),
        ("1 -> a", "1:4", "name first"),
        ("a <- function(x) x", "1:6", "no loops"),
        ("a <- b |> f", "1:8", "f()"),
        ("a <- f(_)", "1:8", "named argument"),
        ("f(a) <- 1", "1:6", "only a name"),
        ("a <- " + "(" * 5000 + "1" + ")" * 5000, "1:206", "nested"),
        ("a <- " + "-" * 50_000 + "1", "1:206", "nested"),
        ("a <- 1" + " + 1" * 20_000, "1:", "nested"),
    ],
    ids=lambda value: re.sub(r"\W+", " ", value)[:30],
)
def test_a_syntax_error_has_its_place_and_its_fix(text, place, words):
    message = study_error(text)
    assert message.startswith(place)
    assert words in message


@pytest.mark.parametrize("after", ["", '\nb <- read("b.csv")'])
def test_a_string_closed_by_a_curly_quote_is_blamed(after):
    assert study_error('a <- c("x", "a.csv”)' + after).startswith("1:19: `”` (right double quotation mark)")


@pytest.mark.parametrize(
    ("call", "hint"),
    [("is.null(a)", "is.na"), ("length(a)", "`n()`"), ("startsWith(a, 'x')", "str_starts"), ("ymd(a)", "as.Date")],
)
def test_habits_from_r_get_their_own_hint(call, hint):
    assert hint in study_error(f"out <- tibble(a = 1) |> mutate(b = {call})")
