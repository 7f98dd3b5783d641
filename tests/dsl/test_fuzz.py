"""Mutated studies give a plan or a StudyError, and nothing else. TEXTSPEC_FUZZ sets how many are tried."""

import os
import random

from support import ROOT
from textspec.dsl.diagnostics import StudyError
from textspec.dsl.formatter import format_study
from textspec.dsl.functions import FUNCTIONS
from textspec.dsl.parser import tokens
from textspec.dsl.resolver import compile_study
from textspec.dsl.spec import parameters
from textspec.dsl.verbs import all_verbs

ODD = [
    "NULL", "NA", "Inf", "-Inf", "0", "-1", "1e308", "0.5", '""', '"("', '"*"', "TRUE", "c()", "list()", "1:3", "_",
    "~x", "y ~ x", "(", ")", ",", "$", "|>", "\n", ";", "`", '"', "\\", "\0", "“", "é",
    "0x" + "f" * 300, "c(a = NA)", "grid",
]  # fmt: skip


def mutated(study, rng, names):
    parts = [str(token) for token in study]
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, way = rng.randrange(len(study)), rng.random()
        alike = [token for token in study if token.type == study[at].type]
        if way < 0.3:
            parts[at] = rng.choice(alike)
        elif way < 0.75:
            parts[at] = rng.choice(ODD if way < 0.6 else names)
        elif way < 0.9 and parts[at] == ")":
            parts[at] = f", {rng.choice(names)} = {rng.choice(ODD)})"
        else:
            parts[at] = parts[at][: rng.randrange(len(parts[at]) + 1)]
    return "".join(parts)


def invented(rng):
    """A call of any verb, with odd values for its own arguments."""
    cls = rng.choice(list(all_verbs().values()))
    values = [
        *ODD[:18],
        "toy",
        "toy",
        "x",
        "tokenizer()",
        "counts(tokenizer())",
        "toy$x",
        f"{rng.choice(list(FUNCTIONS))}(x, {rng.choice(ODD[:18])})",
    ]
    given = [p for p in parameters(cls) if p.default is None or rng.random() < 0.3]
    listed = (f"{p.name.replace('...', 'k')} = {'toy' if p.name == 'data' else rng.choice(values)}" for p in given)
    return f"toy <- tibble(x = 1)\nstep <- {cls.verb}({', '.join(listed)})"


def test_no_mutated_study_raises_anything_else():
    rng = random.Random(0)
    texts = (path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("specs/*.study")))
    studies = [[token for token in tokens(text) if token.type != "COMMENT"] for text in texts]
    names = sorted({*all_verbs(), *FUNCTIONS, *(p.name for cls in all_verbs().values() for p in parameters(cls))})
    tried, refused = int(os.environ.get("TEXTSPEC_FUZZ", "2000")), 0
    for number in range(tried):
        text = mutated(rng.choice(studies), rng, names) if number % 2 else invented(rng)
        try:
            compile_study(text)
            format_study(text)
        except StudyError as error:
            refused += 1
            assert error.diagnostics, text
            assert all(diagnostic.render("a.study", text) for diagnostic in error.diagnostics)
        except Exception as error:
            error.add_note(text)
            raise
    assert 0 < refused < tried
