import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT
from textspec.dsl.resolver import compile_study
from textspec.dsl.spec import VERBS, Node, Spec
from textspec.dsl.verbs.tables import OfOneTable
from textspec.runtime.report.prose.methods import TOPICS, passages
from textspec.runtime.report.prose.say import Telling, say
from textspec.runtime.report.prose.words import code, series, spans

START = 't <- corpus("t.csv")\n'


def told(study, step="s", future=False):
    return " ".join(passage.text for passage in passages(compile_study(START + study), future) if passage.step == step)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('filter(t, a >= 2, b %in% c("x", "y"))', "where `a` is at least 2 and `b` is “x” or “y”"),
        ("filter(t, !is.na(a) & (b | c))", "`a` is not missing and `b | c` holds"),
        ('filter(t, !str_detect(text, "a+"))', "`text` does not match the pattern `a+`"),
        ('filter(t, str_detect(text, "a", negate = TRUE))', "negate = TRUE)` holds"),
        ('mutate(t, text = tolower(str_remove_all(text, "x")))', "after removing the matches of `x` and lower-casing"),
        ("rename(t, outlet = `News Outlet`)", "rename `News Outlet` to `outlet`"),
        ("select(t, text, score = theirs)", "(renaming `theirs` to `score`)"),
        ('left_join(t, read("u.csv"))', "by the columns that both tables have"),
        ('read_dictionary("d.csv", except = c("a", "b"))', "No key counts “a” or “b”."),
        ("model(y ~ a * b, data = t)", "from `a`, `b` and `a:b`, using"),
        ("model(y ~ counts(), data = paragraphs(t))", "together repeated texts and the paragraphs of a document"),
        ("model(y ~ counts(), data = holdout(t, share = 0.2, group = g))", "texts and rows with the same `g`"),
        ("validate(sentences(t), a, b)", "draws that keep together the sentences of a document"),
        ("validate(t, a, b)", "bootstrap draws of the rows"),
        ("holdout(t, share = 0.2, group = firm)", "about 20% of the values of `firm`"),
        ('dtm(t, counts(tokenizer(stopwords = stopwords("nltk"), ngrams = 1:2)))', "NLTK’s 179 stop words are dropped"),
        ("dtm(t, tfidf(min_docs = 3, max_share = 0.9))", "at least three documents and at most 90% of the documents"),
        ('score(t, dictionary(a = "x"), negation = 3, unit = "count")', "A key’s score is the number of its matches."),
        ("model(y ~ counts(), data = t, learner = ridge(C = 2))", "The penalty `C` is fixed at 2."),
        ('model(y ~ counts(), data = t, tuning = cv(10, "auc"))', "by area under the ROC curve in 10-fold"),
        ("regress(y ~ a * b | f, data = t, vcov = ~g)", "on `a`, `b` and `a:b` in `t` by least squares, with fixed"),
        ("regress(y ~ 1, data = t, proxy = c(y = m), label_prob = 0.1, power = 1)", "design-based supervised"),
    ],
)
def test_a_step_is_told_with_its_settings(call, words):
    assert words in told(f"s <- {call}")


def test_the_future_changes_our_verbs_and_not_the_author_s_words():
    study = 'fit <- regress(y ~ x, data = t)\ns <- hypothesis("We gain", fit$x != 0, level = 0.01)'
    assert told(study, future=True) == (
        "For `s`, we will test the hypothesis “We gain”. It is supported if a two-sided test at the 1% level finds "
        "that the coefficient of `x` in `fit` differs from 0."
    )


def test_the_grid_says_which_cells_are_run():
    axes = "a = vary(1, big = 2), b = vary(3, 4)"
    for design, words in (("", "Every combination"), (', design = "one_at_a_time"', "one at a time")):
        text = told(f"grid <- robustness({axes}{design})\ns <- filter(t, x > grid$a + grid$b)", step="")
        assert words in text
        assert "The choice `a`, in `s`, is `1` or `big` (`2`)." in text


def test_every_verb_that_runs_has_words_of_its_own():
    nodes = (cls for cls in VERBS.values() if issubclass(cls, Node) and cls.__module__.startswith("textspec"))
    assert [cls.verb for cls in nodes if not cls.stands_alone and say.dispatch(cls) is say.dispatch(Spec)] == []


def test_an_unknown_verb_is_given_as_its_call():
    class Shuffle(OfOneTable):
        verb = "shuffle"

    table = compile_study(START).steps["t"].primary
    assert list(say(Shuffle(data=table), Telling())) == ["apply `shuffle()`, with `data` set to `t`"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("specs/**/*.study")), ids=lambda path: path.stem)
def test_every_step_of_an_example_is_told(path):
    plan = compile_study(path.read_text("utf-8"))
    said = passages(plan)
    steps = {step.name for step in plan.steps.values() if step.nodes and not step.primary.stands_alone}
    assert {passage.step for passage in said} - {""} == steps
    assert all(passage.topic in TOPICS and passage.text.endswith(".") for passage in said)


@given(st.text("a` ", min_size=1).map(str.strip).filter(bool))
def test_a_name_with_backticks_stays_one_span(name):
    assert spans(f"see {code(name)}.") == [(False, "see "), (True, name), (False, ".")]


def test_a_long_series_counts_what_it_leaves_out():
    assert series("abcde", most=2) == "a, b and 3 more"


def test_it_imports_nothing_numerical():
    code = "import sys, textspec.runtime.report.prose.methods; assert not {'numpy', 'polars'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
