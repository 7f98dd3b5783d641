import itertools
import re
import shutil
import statistics
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from support import command, data_error, run
from textspec.runtime.engine.findings import Findings
from textspec.runtime.outcome import Exhibit
from textspec.runtime.report.page import write_report

LINE = "t <- tibble(x = 1:6, y = c(1, 3, 2, 5, 4, 7))\n"


class Page(HTMLParser):
    """What a reader sees: the text, and the tables' rows."""

    def __init__(self, folder):
        super().__init__()
        self.tags, self.ids, self.text, self.rows, self._cell = set(), [], "", [], None
        self.feed((folder / "report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.ids += [value for name, value in attributes if name == "id"]
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self._cell = ""
        if tag == "small":
            self.handle_data(" ")

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.rows[-1].append(self._cell.strip())
            self._cell = None

    def handle_data(self, data):
        self.text += data
        if self._cell is not None:
            self._cell += data


def page_of(study, folder, **options):
    return Page(run(study, folder, report=True, **options).completed.out)


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


def test_it_opens_with_the_question_the_state_and_the_verdicts(whole):
    text = Page(whole.completed.out).text
    order = ["Do the words tell", "Draft, unblinded", "Good words go with a high x", "The rows that each step kept"]
    assert sorted(order, key=text.index) == order
    assert "All its results are exploratory" in text


@pytest.mark.parametrize(
    "caption",
    [
        "The entries that make up each score in scored",
        "Entries that counted for nothing in scored",
        "The leading matches of scored, in context",
        "The dictionary that reader learned",
        "Training documents behind each term of reader",
        "The cross-validation of reader",
        "Results of reader across the grid",
        "Accuracy of agreement by outlet, on held-out rows",
        "True and estimated classes in agreement",
        "The index monthly",
        "The sources of monthly",
        "Estimates of fit",
        "Specification curve of “Good words go with a high x”",
    ],
)
def test_it_shows(whole, caption):
    assert caption in Page(whole.completed.out).text


def test_markup_stays_text(whole, hostile):
    out, page = whole.completed.out, Page(whole.completed.out)
    assert "script" not in page.tags
    assert hostile in page.text
    assert len(set(page.ids)) == len(page.ids)
    terms = {element.text for element in ElementTree.parse(out / "figures/reader-terms.svg").iter()}
    assert {"<script>alert(1)</script>", "$x^$", r"\input{a}", "уверенность", "跌"} <= terms
    for path in out.glob("tables/*.tex"):
        assert not re.search(r"\\input|(?<!\\)[%#]|<", path.read_text("utf-8")), path


def test_names_become_safe_and_distinct_files(whole):
    names = set(files_in(whole.completed.out)) - {"report.html", "results.csv", "cells.csv", ".textspec-files"}
    assert all(re.fullmatch(r"figures/[a-z0-9_-]+\.(pdf|svg)|tables/[a-z0-9_-]+\.tex", name) for name in names)
    assert {"tables/a-b-table.tex", "tables/a-b-table-2.tex"} <= names
    assert (whole.completed.out / "figures/reader-terms.pdf").read_bytes().startswith(b"%PDF")


def test_the_tables_compile(whole, tmp_path):
    if not shutil.which("lualatex"):
        pytest.skip("LuaLaTeX is not installed")
    tables = "".join(path.read_text("utf-8") + r"\clearpage" for path in whole.completed.out.glob("tables/*.tex"))
    paper = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper, encoding="utf-8")
    done = subprocess.run(["lualatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-3000:]


def test_a_browser_needs_nothing_else(whole):
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    address, events = (whole.completed.out / "report.html").as_uri(), []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 380, "height": 800})
        page.on("request", lambda request: events.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(what))
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 380
        assert page.locator("figure > svg").count() == len(list(whole.completed.out.glob("figures/*.svg")))
    assert events == [address]


def test_a_draft_does_not_depend_on_held_out_rows(tmp_path, notes, whole_study):
    written = []
    for seed, rows in ((1, 60), (2, 31)):
        (folder := tmp_path / str(seed)).mkdir()
        notes(folder, seed, rows)
        written.append(files_in(run(whole_study, folder, unblind=False, report=True, cache=True).completed.out))
    assert written[0] == written[1]
    text = Page(folder / "out").text
    assert "Sealed until textspec register: the held-out rows, fit, beats and rises." in text
    assert not re.search("onlyheldout|Estimates of|Specification curve", text)


def test_the_numbers_are_the_regression_s(tmp_path):
    # R: lm(y ~ x) gives a slope of 1.0286 (0.2624) and an R² of 0.7935.
    rows = page_of(LINE + 'fit <- regress(y ~ x, data = t, vcov = "iid")', tmp_path).rows
    assert ["x", "1.03 (0.262)"] in rows
    assert ["Observations", "6"] in rows
    assert ["R²", "0.793"] in rows


def test_rows_are_counted_verb_by_verb(tmp_path):
    rows = page_of("t <- tibble(year = 1001:3000) |> filter(year > 2997) |> mutate(half = year / 2)", tmp_path).rows
    assert rows[1:3] == [["t", "tibble", "2,000", ""], ["", "filter(year > 2997), mutate", "3", "−1,997"]]
    assert ["2999", "1499.5"] in rows


def test_a_step_shows_how_it_varies_with_no_hypothesis(tmp_path):
    study = "grid <- robustness(top = vary(6, 3))\n" + LINE + "m <- t |> filter(x <= grid$top) |> summarise(s = sum(y))"
    rows = page_of(study, tmp_path).rows
    assert rows[-3:] == [["top", "s"], ["6", "22"], ["3", "6"]]


def test_a_thousand_cells_with_failures_stay_small(tmp_path):
    ten = ", ".join(map(str, range(10)))
    study = f"""
    grid <- robustness(a = vary({ten}), b = vary({ten}), c = vary({ten}))
    {LINE}
    fit <- regress(I(y + grid$b * x^2 - grid$c * x) ~ x, data = filter(t, x > 100 * (grid$a == 9)))
    up <- hypothesis("It starts high", fit$`(Intercept)` > 0)
    total <- t |> summarise(s = sum(y) * grid$a - grid$b * grid$c)
    """
    page = page_of(study, tmp_path)
    assert "fit failed in the cell a=9 (and 99 more)" in page.text
    assert "Failed" in (tmp_path / "out/figures/up-curve.svg").read_text("utf-8")
    median = statistics.median(22 * a - b * c for a, b, c in itertools.product(range(10), repeat=3))
    assert ["s", "0", "−81", f"{median:.3g}", "198", "1,000"] in page.rows
    assert (tmp_path / "out/report.html").stat().st_size < 1_000_000


def test_an_unknown_exhibit_is_a_plain_table(tmp_path):
    completed = run(LINE, tmp_path).completed
    result = replace(completed.findings.results[0], exhibits=[Exhibit("new_kind", ("a", "b"), (("x", 0.25),))])
    write_report(replace(completed, findings=Findings(completed.findings.plan, [result])), tmp_path)
    assert "New kind of t" in Page(tmp_path).text
    assert Page(tmp_path).rows[-2:] == [["a", "b"], ["x", "0.250"]]


def test_registration_amendments_and_additions_are_told(tmp_path):
    study = 'study("Slope")\n' + LINE + 'fit <- regress(y ~ x, data = t)\nup <- hypothesis("It rises", fit$x > 0)\n'
    (tmp_path / "case.study").write_text(study, encoding="utf-8")
    assert command("register", "case.study", cwd=tmp_path).returncode == 0
    text = page_of(study + "later <- t |> summarise(m = mean(y))", tmp_path, unblind=False).text
    assert "Registered on" in text
    assert "It rises exploratory" not in text
    assert "The table later (exploratory)" in text
    text = page_of(study.replace("y ~ x", "log(y) ~ x"), tmp_path, unblind=False).text
    assert "Deviating." in text
    assert "log(y)" in text[: text.index("The rows that each step kept")]
    assert "Supported" not in text


def test_a_rerun_gives_the_same_bytes_and_draws_nothing(tmp_path):
    first = files_in(run(LINE + "plot(t, x, y)", tmp_path, unblind=False, report=True, cache=True).completed.out)
    code = (
        "import sys; from pathlib import Path; from textspec.dsl.source import Source;"
        "from textspec.runtime.runner import Options, run_study;"
        "run_study(Source.read(Path('case.study')), Options(out=Path('out')));"
        "print(sorted({'matplotlib', 'numpy', 'polars'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == "[]\n"
    assert files_in(tmp_path / "out") == first
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nlines.linewidth: 9\nsavefig.bbox: tight\n")
    assert command("run", "case.study", "--out", "out", "--no-cache", cwd=tmp_path).returncode == 0
    assert files_in(tmp_path / "out") == first


def test_an_export_may_hold_verbs_of_its_own(tmp_path):
    rows = page_of(LINE + 'export(t |> filter(x > 2), "some.csv")', tmp_path).rows
    assert rows[1] == ["t", "tibble", "6"]


def test_a_fault_in_drawing_says_how_to_get_the_results(tmp_path, monkeypatch):
    monkeypatch.delenv("TEXTSPEC_DEBUG", raising=False)
    monkeypatch.setattr("textspec.runtime.report.page.sections", lambda *given: 1 / 0)
    message = data_error(LINE, tmp_path, report=True)
    assert "--no-report" in message
    assert "ZeroDivisionError" in message
