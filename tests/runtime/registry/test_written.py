"""What changes a plan and what does not, over every verb's declaration, and across releases."""

import dataclasses
import itertools
import random
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import textspec
from textspec.dsl.diagnostics import StudyError
from textspec.dsl.formatter import format_study
from textspec.dsl.functions import FUNCTIONS
from textspec.dsl.kinds import Choice, Flag
from textspec.dsl.resolver import compile_study
from textspec.dsl.spec import VERBS, Constant, Node, Output, arg, parameters
from textspec.dsl.variation import AXIS, canonical, fold
from textspec.dsl.verbs import all_verbs
from textspec.dsl.written import write_out
from textspec.runtime.engine.functions import runs
from textspec.runtime.registry.difference import plan_changes

STEPS = """
t <- corpus("t.csv")
u <- corpus("u.csv")
d <- dictionary(k = "a")
e <- dictionary(k = "b")
m <- model(y ~ tfidf(), t)
n <- model(z ~ tfidf(), t)
v <- validate(m)
"""
# What each verb needs to compile, where the values below would be slow to find it.
NEEDS = {
    "hypothesis": {"claim": "v$accuracy > 0.5"},
    "holdout": {"data": 'corpus("h.csv")', "share": "0.2"},
    "corpus": {"x": '"c.csv"'},
    "compare": {"...": "a = m, b = n"},
    "regress": {"formula": "y ~ x + z"},
    "model": {"formula": "y ~ tfidf()"},
    "export": {"path": '"a.csv"'},
    "extract": {"pattern": '"(?<a>b)"'},
    "reliability": {"coders": "c(x, z)"},
    "validate": {"x": "t", "estimate": "x", "truth": "z"},
    "plot": {"y": "z"},
    "slice_head": {"n": "2"},
    "slice_tail": {"n": "2"},
    "slice_sample": {"n": "2"},
}
VALUES = [
    *("t", "u", "d", "e", "m", "n", "x", "z", "c(x, z)", "c(z, y)", "TRUE", "FALSE", "2", "3", "500", "0.25", "0.5"),
    *('"a"', '"b"', '"iid"'),
    *('c("a", "b")', '"b.csv"', '"latin-1"', '";"', '"french"', '"(?<a>c)"', "y ~ z", "z ~ counts()", "c(x = z)"),
    *("tokenizer(lower = FALSE)", "tfidf()", "counts(binary = TRUE)", "ridge()", "cv(3)", "v$accuracy < 0.5"),
    *('c(model = "a")', 'c("2000-01-01", "2001-01-01")', 'corpus("g.csv")'),
]  # fmt: skip
DOTS = ["x", "z", "a = x", "a = z", 'a = "b"', 'a = "c"', "t, u", "u, t", "a = n, b = m"]
# Settings that are allowed only with others, or in place of one.
WITH = {
    "holdout.condition": {"share": "NULL", "condition": "z"},
    "regress.proxy": {"proxy": "c(z = y2)", "label_prob": "0.5"},
    "regress.label_prob": {"proxy": "c(z = y2)", "label_prob": "0.75"},
    "regress.power": {"proxy": "c(z = y2)", "label_prob": "0.5"},
    "score.negators": {"negation": "3"},
    "score.window": {"near": "e"},
    "cv.time": {"assign": '"forward"', "time": "y"},
    **{f"slice_{end}.prop": {"n": "NULL", "prop": "0.1"} for end in ("head", "tail", "sample")},
}
DECLARED = sorted(
    name for name, cls in all_verbs().items() if not issubclass(cls, Constant) and name not in ("robustness", "vary")
)


def study_of(verb, arguments, between=", "):
    call = f"{verb}({between.join(text if name == '...' else f'{name} = {text}' for name, text in arguments.items())})"
    return STEPS + (call if verb == "study" or issubclass(VERBS[verb], Output) else f"subject <- {call}")


def written(study):
    try:
        return write_out(compile_study(study))
    except StudyError:
        return None


def values_for(parameter):
    options = parameter.kind.options if isinstance(parameter.kind, Choice) else ()
    return DOTS if parameter.name == "..." else [*(f'"{option}"' for option in options), *VALUES]


def least_call(verb):
    """Each required argument gets the first value that no error points at."""
    needs = NEEDS.get(verb, {})
    free = {p.name: iter(values_for(p)) for p in parameters(VERBS[verb]) if p.default is None and p.name not in needs}
    arguments = needs | {name: next(values) for name, values in free.items()}
    while True:
        study = study_of(verb, arguments, ",\n")
        try:
            compile_study(study)
            return arguments
        except StudyError as error:
            name = list(arguments)[error.diagnostics[0].span.line - 1 - STEPS.count("\n")]
            name = name if name in free and "must be" in str(error) else list(free)[-1]
            arguments[name] = next(free[name])


@pytest.mark.parametrize("verb", DECLARED)
def test_every_setting_changes_the_plan(verb):
    least = least_call(verb)
    for parameter in parameters(VERBS[verb]):
        base = least | WITH.get(f"{verb}.{parameter.name}", {})
        before = written(study_of(verb, base))
        usual = base.get(parameter.name, parameter.default)
        others = (written(study_of(verb, base | {parameter.name: v})) for v in values_for(parameter) if v != usual)
        changed = list(itertools.islice(filter(None, others), 1))
        assert changed, f"no other value of `{parameter.name}` compiles: add one to VALUES or WITH"
        assert changed[0].sha256 != before.sha256, parameter.name
        assert any(not change.is_addition for change in plan_changes(before, changed[0])), parameter.name


@pytest.mark.parametrize("verb", DECLARED)
def test_layout_order_and_written_defaults_change_no_plan(verb):
    least, draw = least_call(verb), random.Random(verb)
    plan = written(study_of(verb, least)).sha256
    defaults = {p.name: p.default for p in parameters(VERBS[verb]) if p.default is not None}
    for share in (0.5, 1):
        given = [(name, text) for name, text in (defaults | least).items() if name in least or draw.random() < share]
        study = study_of(verb, dict(draw.sample(given, len(given))), ", # why\n\t").replace("t <-", "t =")
        assert written(study).sha256 == written(format_study(study)).sha256 == plan


def test_the_order_of_axes_and_steps_and_the_names_of_constants_change_no_plan():
    first = 'g <- robustness(a = vary(1, 2), b = vary(3, 4), exclude = a == "2" & b == "4")\nstop <- c("x", "y")\n'
    second = 'g <- robustness(b = vary(3, 4), a = vary(1, 2), exclude = b != "3" & a != "1")\n'
    steps = ["v <- tokenizer(ngrams = g$a, min_chars = g$a + g$b)\n", "w <- tokenizer(stopwords = stop)\n"]
    inlined = steps[1].replace("= stop", "= c('y', 'x')")
    assert written(first + "".join(steps)).sha256 == written(second + inlined + steps[0]).sha256


def unfolded(tree, cell):
    if isinstance(tree, dict) and (key := next(iter(tree), "")).startswith(AXIS):
        return unfolded(tree[key][cell[key.removeprefix(AXIS)]], cell)
    if isinstance(tree, dict):
        return {key: unfolded(part, cell) for key, part in tree.items()}
    return [item for part in tree if (item := unfolded(part, cell)) is not None] if isinstance(tree, list) else tree


SETTINGS = st.recursive(
    st.sampled_from([0, 1, True, "a", "b"]),
    lambda parts: st.lists(parts, max_size=3) | st.dictionaries(st.sampled_from("xy"), parts),
    max_leaves=4,
)


@settings(max_examples=200)
@given(st.dictionaries(st.tuples(*[st.sampled_from("01")] * 3), SETTINGS, min_size=1))
def test_folding_loses_no_cells_settings(by_cell):
    cells = [dict(zip("pqr", options, strict=True)) for options in by_cell]
    folded = fold(list(by_cell.values()), cells)
    assert canonical([unfolded(folded, cell) for cell in cells]) == canonical(list(by_cell.values()))


def test_a_thousand_cells_and_a_long_stop_list_make_a_short_plan(project):
    axes = ", ".join(f"c{i} = vary(none = NULL, x{i})" for i in range(9))
    project.write(
        "tone.study",
        f'g <- robustness({axes}, stop = vary(none = NULL, iso = stopwords("iso")))\n'
        "words <- tokenizer(stopwords = g$stop)\n"
        f'fit <- regress(y ~ x + {" + ".join(f"g$c{i}" for i in range(9))}, read("notes.csv"))',
    )
    plan, _, lists = project("plan").partition("lists:")
    assert len(plan.splitlines()) < 110 and len(lists.splitlines()) < 120
    assert {"no", "off", "null"} <= set(*yaml.safe_load("lists:" + lists)["lists"].values())


@pytest.fixture
def later_release(monkeypatch):
    """Declares a verb again, with more arguments or other defaults."""

    def declare(verb, **fields):
        cls = all_verbs()[verb]
        namespace = {"__annotations__": dict.fromkeys(fields, object), "__module__": cls.__module__, **fields}
        later = type(cls.__name__, (cls,), namespace)
        monkeypatch.setitem(VERBS, verb, later)
        if issubclass(cls, Node):
            monkeypatch.setitem(runs._functions, later, runs._functions[cls])

    return declare


def with_default(verb, name, default):
    (field,) = (field for field in dataclasses.fields(all_verbs()[verb]) if field.name == name)
    return arg(field.metadata["parameter"].kind, "", default)


def test_a_later_releases_argument_changes_no_registered_study(registered, later_release):
    later_release("score", accents=arg(Flag(), "", "TRUE"))
    later_release("study", strict=arg(Flag(), "", "FALSE"))
    assert "reproduces" in registered("run")
    assert "all the results of" in registered("verify --rerun")
    registered.edit("mood, words", "mood, words, accents = TRUE")
    registered("verify")
    registered("diff --rev HEAD")
    registered.edit("accents = TRUE", "accents = FALSE")
    assert "`scored`: accents now FALSE" in registered("verify", 3)
    registered("amend --reason why")
    registered("verify")


def test_a_later_releases_default_changes_no_registered_study(registered, later_release):
    later_release("tokenizer", min_chars=with_default("tokenizer", "min_chars", "4"))
    later_release("tokenizer", pattern=with_default("tokenizer", "pattern", '"[a-f]+"'))
    assert "reproduces" in registered("run --no-cache")
    registered.edit("seed = 3", "seed = 4")
    assert "words" not in registered("amend --reason why").partition("Amended")[0]
    assert "min_chars: 1" in registered("plan")
    registered.write("new.study", registered.read("tone.study"))
    assert "min_chars: 4" in registered("plan new.study")


def test_check_reads_a_registered_study_with_its_locks_defaults(registered, later_release):
    later_release("score", near=with_default("score", "near", '"no_such_key"'))
    registered("check")
    assert not textspec.check(registered / "tone.study")
    registered.write("new.study", registered.read("tone.study"))
    registered("check new.study", 2)


def test_column_functions_keep_their_arguments_and_defaults():
    """A lock does not freeze these. A release may add a function, or an argument at the end, and change nothing."""
    for released in (Path(__file__).parent / "format_1_functions.txt").read_text(encoding="utf-8").splitlines():
        now = FUNCTIONS[released.partition("(")[0]].signature
        assert now == released or now.startswith(released.removesuffix(")") + ", ")
