import json
import subprocess
import sys

import pytest

import textspec
from support import command


def test_check_speaks_to_people_editors_and_ci(tmp_path):
    (tmp_path / "good.study").write_text("a <- 1")
    (tmp_path / "a,b.study").write_text('a <- 1\nb <- tokenizer(stem = "50%\\n::stop-commands::x")')
    people, editors, ci = (
        command("check", "good.study", "a,b.study", "--format", form, cwd=tmp_path)
        for form in ("text", "json", "github")
    )
    assert {people.returncode, editors.returncode, ci.returncode} == {2}
    head, line, caret = people.stderr.splitlines()[:3]
    assert head.startswith("a,b.study:2:23: error: `stem` must be one of")
    assert line[caret.index("^") :].startswith('"50%')
    assert [(e["file"], e["line"], e["column"]) for e in json.loads(editors.stdout)] == [("a,b.study", 2, 23)]
    assert [line[:40] for line in ci.stdout.splitlines()[1:]] == ["::error file=a%2Cb.study,line=2,col=23::"]


def test_a_failed_run_leaves_earlier_results(tmp_path):
    def attempt(study):
        (tmp_path / "a.study").write_text(study)
        done = command("run", "a.study", "--no-report", cwd=tmp_path)
        return done, {path: path.read_bytes() for path in (tmp_path / "results").rglob("*") if path.is_file()}

    done, written = attempt('a <- tibble(x = 1:3)\nexport(a, "a.csv")')
    assert (done.returncode, done.stderr) == (0, "")
    assert "a (table): 3 rows" in done.stdout
    assert "\x1b" not in done.stdout
    for study, status, place in [
        ("a <- tibble(x = 1:3", 2, "1:12"),
        ("a <- tibble(x = 1) |> filter(y > 1)", 1, "1:30"),
    ]:
        done, after = attempt(study)
        assert (done.returncode, after) == (status, written)
        assert done.stderr.startswith(f"a.study:{place}: error: ")
        assert "hint: " in done.stderr
    assert not any(path.name == "a.csv" for path in attempt("a <- tibble(x = 1)")[1])


def test_a_run_overwrites_nothing_of_the_users(tmp_path):
    (tmp_path / "a.study").write_text('a <- tibble(x = 1)\nexport(a, "mine.csv")')
    (tmp_path / "b.study").write_text("a <- tibble(x = 1)")
    (tmp_path / "mine.csv").write_text("precious")
    assert command("run", "a.study", "--out", ".", "--no-report", cwd=tmp_path).returncode == 1
    assert command("run", "b.study", "--out", ".", "--no-report", cwd=tmp_path).returncode == 0
    assert (tmp_path / "mine.csv").read_text() == "precious"
    assert (tmp_path / "results.csv").exists()


def test_text_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "a.csv").write_text("g\n\x1b]0;title\x07\n")
    (tmp_path / "a.study").write_text(
        'a <- read("a.csv") |> summarise(n = n(), .by = g)\nb <- read("a.csv") |> assert(FALSE)'
    )
    failed = command("run", "a.study", "--no-report", cwd=tmp_path)
    (tmp_path / "a.study").write_text('a <- read("a.csv") |> summarise(n = n(), .by = g)')
    for shown in (failed.stderr, command("run", "a.study", "--no-report", cwd=tmp_path).stdout):
        assert "title" in shown
        assert "\x1b" not in shown


@pytest.mark.parametrize("template", ["dictionary", "classifier", "index"])
def test_a_starter_study_runs_as_it_is(tmp_path, template):
    assert command("init", "new", "--template", template, cwd=tmp_path).returncode == 0
    study = tmp_path / "new" / f"{template}.study"
    assert command("fmt", "--check", study, cwd=tmp_path).returncode == 0
    done = command("run", study, "--no-report", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stdout
    study.write_text("mine")
    assert command("init", "new", "--template", template, cwd=tmp_path).returncode == 1
    assert study.read_text() == "mine"


def test_help_and_version(tmp_path):
    assert command("--version", cwd=tmp_path).stdout == f"textspec {textspec.__version__}\n"
    assert "min_docs = 1" in command("help", "counts", cwd=tmp_path).stdout
    assert "str_detect" in command("help", cwd=tmp_path).stdout
    assert "--unblind" in command("help", "run", cwd=tmp_path).stdout
    unknown = command("help", "tokeniser", cwd=tmp_path)
    assert unknown.returncode == 2
    assert "`tokenizer`" in unknown.stderr


@pytest.mark.parametrize("module", ["typer", "textspec.dsl.diagnostics", "textspec.runtime.errors"])
def test_ctrl_c_while_starting_shows_no_traceback(module):
    code = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Interrupts:
    def find_spec(self, name, *_):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Interrupts())
from textspec.runtime.cli.main import main
main()
"""
    done = subprocess.run([sys.executable, "-c", code, "--version"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")


def test_what_is_sent_to_a_file_is_utf8_in_any_locale(tmp_path):
    (tmp_path / "a.study").write_text('study("Цены")', encoding="utf-8")
    assert "Цены" in command("plan", "a.study", cwd=tmp_path, PYTHONIOENCODING="cp1252").stdout


def test_a_study_as_notepad_saves_it(tmp_path):
    text = 'a <- tibble(x = "é")\r\nb <- a |>\r\n  filter(x == "é")\r\n'
    for name, encoding in [("plain", "utf-8"), ("with a mark é", "utf-8-sig"), ("ansi", "cp1252"), ("wide", "utf-16")]:
        (tmp_path / f"{name}.study").write_bytes(text.encode(encoding))
        causes = [error.cause for error in textspec.check(tmp_path / f"{name}.study")]
        assert causes == ([] if encoding.startswith("utf-8") else ["the study's encoding is not UTF-8"])
