"""Every example in the manual runs, and the generated reference is current."""

import re

import pytest

from support import ROOT, command, real_data, run
from textspec.dsl.formatter import format_study
from textspec.dsl.parser import parse
from textspec.dsl.reference import markdown

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    for page in PAGES:
        found = re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), flags=re.M | re.S)
        yield from (pytest.param(text, id=f"{page.stem}-{number}") for number, text in enumerate(found, start=1))


@pytest.mark.parametrize("study", list(blocks("r")))
def test_a_whole_study_runs(study, tmp_path):
    (tmp_path / "news.csv").write_bytes((ROOT / "runtime/cli/templates/news.csv").read_bytes())
    assert run(study, tmp_path).rows


@pytest.mark.parametrize("fragment", list(blocks("r fragment")))
def test_a_fragment_parses(fragment):
    assert parse(fragment)


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert command("init", ".", cwd=tmp_path).returncode == 0
    (tmp_path / "words.study").write_text(re.search(r"```r\n(.*?)```", page, flags=re.S)[1])
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, flags=re.S)), names)
    assert names["matrix"].shape == (len(names["news"]), len(names["terms"]))


def test_the_tutorials_commands_reach_a_registered_result(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    for language, text in re.findall(r"^```(r|sh)\n(.*?)^```", page, flags=re.M | re.S):
        if language == "r":
            (tmp_path / "dictionary.study").write_text(text)
        for line in (line for line in text.splitlines() if line.startswith("textspec ")):
            done = command(*line.partition("#")[0].split()[1:], cwd=tmp_path)
            assert done.returncode == 0, (line, done.stderr)
    assert "\nprimary,tells_apart,,,supported,1," in (tmp_path / "results/dictionary/results.csv").read_text()
    assert (tmp_path / "dictionary.lock").exists()


@pytest.mark.parametrize("path", sorted(ROOT.glob("specs/*.study")), ids=lambda path: path.stem)
def test_an_example_is_formatted_and_runs(path, tmp_path):
    study = path.read_text(encoding="utf-8")
    assert format_study(study) == study
    ran = run(study, tmp_path, data=None if '"sotu"' in study else real_data(), report=True)
    assert {result.state for result in ran.completed.findings.results} == {"done"}
    assert (tmp_path / "out/report.html").stat().st_size < 5e6


def test_the_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == markdown(), "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
