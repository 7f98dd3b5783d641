import json
import sys

import polars as pl
import pytest
import xlsxwriter

from support import command, data_error, run, study_error


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")


def columns(ran, step="x"):
    return ran.frame(step).to_dict(as_series=False)


@pytest.mark.parametrize("shard_bytes", [None, 8])
def test_a_corpus_of_named_files(tmp_path, shard_bytes):
    save(tmp_path, {"a.csv": "body,n\n12,1\n,2\n", "my données/b.tsv": "n\tbody\n2.5\t007\n"})
    study = 'x <- corpus(c(train = "a.csv", "my données/*.tsv"), text = body, .id = "split")'
    ran = run(study, tmp_path, shard_bytes=shard_bytes)
    assert columns(ran) == {
        "doc_id": [1, 2, 3],
        "split": ["train", "train", "my données/b.tsv"],
        "body": ["12", "", "007"],
        "n": [1, 2, 2.5],
    }
    assert ran.value("x").text == "body"


def test_a_folder_of_documents(tmp_path):
    save(tmp_path, {"docs/2019/01.txt": "one", "docs/2020/01.html": "<p>two"})
    assert "`01` is in rows 1 and 2" in data_error('x <- corpus("docs")', tmp_path)
    found = columns(run('x <- corpus("docs", .id = "file", id = file)', tmp_path))
    assert (found["doc_id"], found["text"]) == (["docs/2019/01.txt", "docs/2020/01.html"], ["one", "two"])


def test_ids(tmp_path):
    save(tmp_path, {"a.csv": "doc_id,part,twice,gap,text\n007,1,5,,a\n007,2,5,1,b\n007,2,5,2,c\n"})
    assert "`007` is in rows" in data_error('x <- corpus("a.csv")', tmp_path)
    assert "no `gap`" in data_error('x <- corpus("a.csv", id = gap)', tmp_path)
    save(tmp_path, {"a.csv": "doc_id,part,text\n007,1,a\n007,2,b\n"})
    assert columns(run('x <- corpus("a.csv")', tmp_path))["doc_id"] == ["007", "007"]


def test_a_corpus_from_a_table(tmp_path):
    ran = run('x <- corpus(tibble(text = c(1, NA, 2.5), key = c("a", "b", "c"), all = TRUE), id = key)', tmp_path)
    assert columns(ran) == {
        "doc_id": ["a", "b", "c"],
        "text": ["1", "", "2.5"],
        "key": ["a", "b", "c"],
        "all": [True] * 3,
    }


def test_tibble_types(tmp_path):
    frame = run('x <- tibble(a = 1:2, b = NA, c = c(NA, "NA"))\ny <- tibble(a = 1, b = c())', tmp_path).frame
    assert frame("x").schema == {"a": pl.Float64, "b": pl.Boolean, "c": pl.String}
    assert frame("x").rows() == [(1, None, None), (2, None, "NA")]
    assert frame("y").shape == (0, 2)


def test_a_wrong_name_is_found_from_the_header(tmp_path):
    save(tmp_path, {"a.csv": 'id,sentence\n1,"never closed\n'})
    assert "did you mean `sentence`" in data_error('x <- corpus("a.csv", text = sentense)', tmp_path)


def test_a_json_key_may_first_come_late(tmp_path):
    rows = [{"text": "a" * 1_100_000}, {"text": "b", "late": 7}]
    save(tmp_path, {"a.jsonl": "\n".join(map(json.dumps, rows))})
    assert "some documents have no `late`" in data_error('x <- corpus("a.jsonl", id = late)', tmp_path)


def test_options_reach_the_reader_and_notes_the_summary(tmp_path):
    save(tmp_path, {"a.txt": 'a:b\nx:y\n"1:2,5\n2:.\n'})
    study = 'x <- read("a.txt", delim = ":", skip = 1, quote = "", na = ".", decimal = ",")'
    ran = run(study, tmp_path)
    assert columns(ran) == {"x": ['"1', "2"], "y": [2.5, None]}
    assert "`x` stays text" in ran.notes("x")


def test_a_file_is_read_once(tmp_path):
    save(tmp_path, {"a.csv": "a\n1\n"})
    assert "twice" in data_error('x <- read(c("a.csv", "*.csv"))', tmp_path)


def test_pending_data_wait(tmp_path):
    ran = run('x <- corpus("later.csv", pending = TRUE)\ny <- tibble(a = 1)', tmp_path)
    assert (ran.result("x").state, ran.figure("y", "rows")) == ("waiting", 1)


def test_a_file_in_a_package_that_is_not_imported(tmp_path, monkeypatch):
    save(tmp_path, {"site/some_corpus/__init__.py": "raise SystemExit", "site/some_corpus/data/a.txt": "one"})
    monkeypatch.syspath_prepend(tmp_path / "site")
    ran = run('x <- corpus(system.file("data/*.txt", package = "some_corpus"))', tmp_path)
    assert columns(ran) == {"doc_id": ["a"], "text": ["one"]}


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ('read("a.csv", encoding = "utf-9")', "no encoding"),
        ('read("a.csv", encoding = "zlib")', "no encoding"),
        ('read("a.csv", delim = "tab")', "one ASCII character"),
        ('read("")', "empty"),
        ('corpus(tibble(text = "a"), skip = 1)', "is for files"),
        ('corpus("a.csv", .id = "text")', "different columns"),
        ("tibble(a = 1:2, b = 1:3)", "`b` has 3 values"),
        ("tibble(a = 1, a = 2)", "twice"),
        ('download("file:///a.csv", "a.csv")', "https://"),
        ('download("https://example.org/a.csv", "../a.csv")', "inside the data folder"),
        ('download("https://example.org/a.csv", "C:a.csv")', "inside the data folder"),
        ('download("https://example.org/a.csv", "/a.csv")', "inside the data folder"),
        ('download("https://example.org/a.csv", "numba.py")', "name of a data file"),
        ('download("https://example.org/a.csv", ".github/workflows/a.yml")', "name of a data file"),
        ('system.file("../a.csv", package = "sotu")', "inside the package"),
        ('system.file("a.csv", package = "a.b")', "not the name of a package"),
    ],
)
def test_mistakes_that_need_no_data(call, says):
    assert says in study_error(f"x <- {call}")


def test_error_cells_of_a_workbook_are_counted(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B3", ["id", "ratio"])
        sheet.write_column("B4", [1, 2, 3])
        sheet.write("C4", 0.5)
        sheet.write_formula("C5", "=1/0", None, "#DIV/0!")
        sheet.write_formula("C6", "=NA()", None, "#N/A")
    ran = run('out <- read("a.xlsx")', tmp_path)
    assert ran.frame("out").rows() == [(1, 0.5), (2, None), (3, None)]
    assert "read as NA: 2. The first is in row 5, in `ratio`" in ran.notes("out")


def test_a_bare_na_is_missing_only_where_all_text_is_quoted(tmp_path):
    save(tmp_path, {"r.csv": '"id","land"\n1e+05,"NA"\n2,NA\n3,""\n4,"ZA"\n', "other.csv": '"id","land"\n1,ZA\n2,NA\n'})
    ran = run('r <- read("r.csv")\nother <- read("other.csv")', tmp_path)
    assert ran.frame("r")["land"].to_list() == ["NA", None, None, "ZA"]
    assert ran.frame("other")["land"].to_list() == ["ZA", "NA"]


def test_parquet_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("textspec.runtime.data.files.parquet.PARQUET_FREE_BYTES", 0)
    pl.DataFrame({"text": ["word " * 2000] * 2000}).write_parquet(tmp_path / "a.parquet")
    assert "1,000 times its size" in data_error('a <- read("a.parquet")', tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names are Unicode in any locale")
def test_accents_in_paths_where_the_locale_has_none(tmp_path):
    folder = tmp_path / "é"
    save(folder, {"docs/né.txt": "One. Two.", "b.study": 'export(tibble(x = 1), "é.csv")'})
    pl.DataFrame({"x": [1]}).write_parquet(folder / "a.parquet")
    pl.DataFrame({"x": [2]}).write_excel(folder / "a.xlsx")
    study = """export(read(c("a.parquet", "a.xlsx")), "x.parquet")
        export(corpus("docs/*.txt") |> sentences(), "docs.csv")"""
    save(folder, {"a.study": study + '\nnamed <- corpus("docs/né.txt")'})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "TEXTSPEC_CACHE": str(folder / "cache")}
    assert command("run", "a.study", "--out", folder / "out", "--no-report", cwd=folder, **ascii_only).returncode == 0
    assert pl.read_parquet(folder / "out/x.parquet")["x"].to_list() == [1, 2]
    assert pl.read_csv(folder / "out/docs.csv")["doc_id"].to_list() == ["né", "né"]
    assert "PYTHONUTF8" in command("run", "b.study", "--no-report", cwd=folder, **ascii_only).stderr


def test_a_format_may_stand_second_in_as_date(tmp_path):
    ran = run('x <- tibble(a = "03/04/2008 10:30") |> mutate(a = as.character(as.Date(a, "%m/%d/%Y")))', tmp_path)
    assert columns(ran) == {"a": ["2008-03-04"]}
