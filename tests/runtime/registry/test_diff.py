"""`diff` and `prereg`."""

import re

import pytest
from markdown_it import MarkdownIt

from textspec.dsl.resolver import compile_study
from textspec.dsl.written import write_out
from textspec.runtime.registry.difference import plan_changes
from textspec.runtime.registry.markdown import escaped

STEM = "- `words`: stem none → porter; reaches `scored`, `fit` and hypothesis `helps`"
HOSTILE = [
    "<script>alert(1)</script>",
    "[a](http://example.org) ![b](c)",
    "`<b>` `` <i> ``` *x* __y__ ~~z~~ &amp;",
    "# a\n\n- b\n\n    c",
    "1. a | b",
    "\x1b[2J \\",
    "--- @someone",
]


def said(old, new):
    return [change.text for change in plan_changes(*(write_out(compile_study(text)) for text in (old, new)))]


def tags(markdown):
    return set(re.findall(r"<(\w+)", MarkdownIt("commonmark").enable(["strikethrough", "table"]).render(markdown)))


def test_against_the_registration_a_revision_and_a_file(registered):
    registered.write("old.study", registered.read("tone.study"))
    lines = ("diff", "diff --rev HEAD", "diff --rev :/Work", "diff old.study tone.study")
    registered.edit("words <- tokenizer(", "# No stems.\nwords = tokenizer(\n  lower = TRUE,\n  ")
    for line in lines:
        assert "no change in meaning" in registered(line)
    registered.edit('"none"', '"porter"')
    for line in lines:
        assert registered(line, 1).splitlines()[1:] == [STEM]
    assert STEM in registered("diff --format markdown", 1)


def test_it_says_when_data_changed(registered):
    other = registered.clone("other")
    registered.write_notes("notes.csv", rows=61)
    for line in ("diff", "diff --rev HEAD", "diff ../other/tone.study tone.study"):
        assert "- data `notes.csv`: has changed; reaches `notes`, `scored`" in registered(line, 1)
    registered(f"diff --data {(other.folder).as_posix()}")
    (registered / "notes.csv").unlink()
    assert "not compared for `notes.csv`" in registered("diff")


def test_data_that_git_does_not_track_are_compared_with_the_lock_of_the_time(project):
    project.write(".gitignore", "*.csv\n")
    project("register")
    project.commit()
    project.write_notes("notes.csv", rows=61)
    project("amend --reason more")
    assert "data `notes.csv`: has changed" in project("diff --rev HEAD", 1)


def test_a_study_in_a_folder_with_a_glob_beside_it(project):
    project.write("papers/a.study", 'texts <- corpus("../texts/*.txt")')
    project.write("texts/a.txt", "a")
    project.write("texts/deeper/b.txt", "b")
    project.commit()
    project.write("texts/deeper/b.txt", "c")
    project("diff papers/a.study --rev HEAD")
    project.write("texts/a.txt", "b")
    assert "`a.txt` changed" in project("diff papers/a.study --rev HEAD", 1)
    project.write("papers/b.study", "x <- 1")
    assert "the study is new" in project("diff papers/b.study --rev HEAD", 1)


def test_it_lists_the_words_of_a_dictionarys_file(project):
    project.write("mood.yml", "good: [good, fine]\nbad: [bad]\n")
    project.edit('dictionary(good = c("good", "fine"), bad = c("bad", "ugly"))', 'read_dictionary("mood.yml")')
    project("register")
    project.commit()
    project.clone("other")
    project.write("mood.yml", "good: [good, nice]\nbad: [bad]\n")
    for line in ("diff", "diff --rev HEAD", "diff ../other/tone.study tone.study"):
        assert "- `mood`: `good` adds `nice` and removes `fine`" in project(line, 1)
    assert "adds `nice`" in project("amend --reason why")


@pytest.mark.parametrize("revision", ["--output=made", "-h", "nowhere", "HEAD:tone.study", "HEAD..HEAD", "''"])
def test_a_revision_is_never_an_option(registered, revision):
    assert "git knows no revision" in registered(f"diff tone.study --rev={revision}", 2)
    assert registered.git("status", "--porcelain") == ""


def test_diff_refuses_what_it_cannot_compare(project):
    assert "not registered" in project("diff", 2)
    project("diff tone.study tone.study --rev HEAD", 2)
    project.write("broken.study", "x <- tokenizer(stim = 1)")
    for line in ("diff broken.study tone.study", "diff tone.study broken.study"):
        assert "broken.study:1:16" in project(line, 2)


TABLE = 't <- read("t.csv")'
AXES = 'g <- robustness(a = vary(1, 2), b = vary("none", "porter"))\nw <- tokenizer(ngrams = g$a, stem = g$b)'


@pytest.mark.parametrize(
    ("study", "old", "new", "expected"),
    [
        ('w <- tokenizer(stopwords = stopwords("nltk"))', 'stopwords("nltk")', 'setdiff(stopwords("nltk"), "not")',
         ["`w`: stopwords removes `not`"]),
        ("w <- tokenizer(ngrams = 1)", "1", "1:2", ["`w`: ngrams 1 → `c(1, 2)`"]),
        ("d <- dictionary(k = c(good = 1, bad = -1))", "= 1", "= 2", ["`d`: k good 1 → 2"]),
        ('d <- dictionary(k = "a")', '"a"', '"a", j = c("b", "c")', ["`d`: adds `j = c(b, c)`"]),
        (f"{TABLE} |> filter(a > 1)", "> 1", "> 2", ["`t`: filter() `a > 1` → `a > 2`"]),
        (f"{TABLE} |> arrange(a)", "arrange", "filter(b) |> arrange", ["`t`: adds `filter(b)`"]),
        (f"{TABLE} |> filter(b) |> arrange(a)", "filter(b) |> arrange(a)", "arrange(a) |> filter(b)",
         ["`t`: in another order"]),
        (f"{TABLE}\nf <- regress(y ~ x, t)", "x,", "x + z,", ["`f`: formula terms adds `z`"]),
        (f"{TABLE}\nf <- regress(y ~ x, t)", "t)", "t)\nh <- hypothesis('Up', f$x > 0)",
         ["`h`: new hypothesis, `hypothesis(statement = Up, claim = f$x > 0, level = 0.05)`"]),
        (TABLE, "t <-", "u <-",
         ['`u`: new step, `read(path = t.csv, encoding = utf-8, pending = FALSE)`', "`t`: renamed `u`"]),
        ("t <- tibble(a = 1)", "1", "TRUE", ["`t`: a 1 → TRUE"]),
        ("t <- tibble(a = 1)", "1", '"1"', ['`t`: a 1 → `"1"`']),
        (AXES, "(1, 2)", "(2, 1)", ["axis `a`: the primary option is now `2`; in another order; reaches `w`"]),
        (AXES, '"porter"))', '"porter"), design = "one_at_a_time")',
         ["grid: design full → one_at_a_time; drops the cells `a=2, b=porter`; reaches `w`"]),
        (AXES.replace("vary(1, 2)", "vary(1, two = 2)"), "two = 2", "two = 3", ["`w`: ngrams where `a=two`: 2 → 3"]),
    ],
)  # fmt: skip
def test_the_wording(study, old, new, expected):
    assert said(study, study.replace(old, new)) == expected


@pytest.mark.parametrize("text", HOSTILE)
def test_a_sentence_stays_text_in_markdown(text):
    assert tags(escaped(text)) <= {"p", "code"}
    assert "\x1b" not in escaped(text) and "@s" not in escaped(text)


def test_users_text_stays_text_in_every_command(registered):
    for text in HOSTILE:
        quoted = 'r"---(' + text + ')---"'
        registered.write("tone.study", f"study({quoted}, authors = {quoted})\nd <- dictionary(k = c({quoted}, 'a'))\n")
        registered.write("old.study", 'study("Old")\nd <- dictionary(k = "a")')
        difference = registered("diff old.study tone.study --format markdown", 1)
        assert tags(difference) <= {"p", "strong", "code", "ul", "li"}
        outputs = [registered(f"amend --reason '{text}'"), registered("log"), registered("plan"), registered("prereg")]
        assert tags(outputs[-1]) <= {"h1", "h2", "h3", "p", "code", "ul", "li"}
        assert outputs[-1].count("\n# ") == 0
        assert not any("\x1b" in output for output in (difference, *outputs))


@pytest.mark.parametrize(
    ("template", "heading"), [("osf", "### Inference criteria"), ("aspredicted", "## 5) Specify exactly")]
)
def test_prereg_says_the_registered_plan_and_no_addition(registered, template, heading):
    registered.add('later <- hypothesis("An afterthought", fit$good != 1)')
    (registered / "notes.csv").unlink()
    text = registered(f"prereg --template {template}")
    for words in (
        heading,
        "Good words raise the outcome",
        "regress `y` on `good`",
        "“ugly”",
        "Ada and Bo",
        "no prior look",
    ):
        assert words in text
    assert "afterthought" not in text and "added since the registration: `later`" in text


def test_prereg_of_a_draft_says_so_and_of_a_deviating_study_is_refused(project):
    assert "not frozen yet" in project("prereg")
    project("register")
    project.edit("seed = 3", "seed = 4")
    assert "seed 3 → 4" in project("prereg", 2)


@pytest.mark.parametrize(
    ("before", "osf", "aspredicted"),
    [("run", "prior to analysis", "It's complicated"), ("run --unblind", "following analysis", "It's complicated"),
     ("", "prior to accessing", "No, ")],
)  # fmt: skip
def test_prereg_picks_the_option_that_the_ledger_bears_out(project, before, osf, aspredicted):
    if before:
        project(before)
    else:
        project.edit('"notes.csv"', '"later.csv", pending = TRUE')
    project("register")
    assert f"### Existing data\n\nRegistration {osf}" in project("prereg")
    text = project("prereg --template aspredicted")
    assert f"already?\n\n{aspredicted}" in text and "The dependent variable of `fit` is `y`." in text
