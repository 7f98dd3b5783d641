import polars as pl
import pytest
import scipy.io

from support import run, study_error


@pytest.mark.parametrize("shard_bytes", [None, 8])
def test_a_table_without_its_hidden_columns(tmp_path, shard_bytes):
    study = 'x <- corpus(tibble(text = c("one, two", "=three"), n = c(-1, NA)))\nexport(x, "data/x.csv")'
    run(study, tmp_path, shard_bytes=shard_bytes)
    assert (tmp_path / "out/data/x.csv").read_text() == 'doc_id,text,n\n1,"one, two",-1\n2,\'=three,\n'


def test_the_primary_cell_or_all(tmp_path):
    study = """
        grid <- robustness(n = vary(1, 2))
        x <- tibble(a = grid$n)
        export(x, "one.parquet")
        export(x, "all.parquet", cells = "all")
    """
    run(study, tmp_path)
    assert pl.read_parquet(tmp_path / "out/one.parquet").rows() == [(1,)]
    assert pl.read_parquet(tmp_path / "out/all.parquet").rows() == [("primary", 1), ("n=2", 2)]


def test_a_stack_says_which_cell_failed(tmp_path):
    study = """
        grid <- robustness(n = vary("1", "two"))
        x <- tibble(a = grid$n) |> mutate(a = as.numeric(a))
        saved <- export(x, "all.csv", cells = "all")
    """
    assert "n=two, which failed" in run(study, tmp_path).notes("saved")
    assert (tmp_path / "out/all.csv").read_text() == "cell,a\nprimary,1\n"


def test_a_matrix(tmp_path):
    study = """
        docs <- corpus(tibble(key = c("x", "y"), text = c("b a b", "c")), id = key)
        export(dtm(docs, counts(tokenizer())), "bag.mtx")
    """
    run(study, tmp_path)
    assert scipy.io.mmread(tmp_path / "out/bag.mtx", spmatrix=False).toarray().tolist() == [[1, 2, 0], [0, 0, 1]]
    assert (tmp_path / "out/bag.rows.txt").read_text() == "x\ny\n"
    assert (tmp_path / "out/bag.terms.txt").read_text() == "a\nb\nc\n"


@pytest.mark.parametrize(
    ("name", "says"),
    [
        *((name, "inside the output folder") for name in ("../a.csv", "/a.csv", "C:a.csv", r"..\\a.csv", "nul.csv")),
        *((name, "every run writes") for name in ("results.csv", "./Cells.CSV", "report.html", "tables/a.csv")),
        ("a.rds", "no format"),
        ("a.mtx", "for a `dtm()`"),
    ],
)
def test_names_that_are_refused(name, says):
    assert says in study_error(f'export(tibble(a = 1), "{name}")')


def test_two_exports_cannot_share_a_name():
    assert "two exports are named" in study_error('export(tibble(a = 1), "a.csv")\nexport(tibble(a = 2), "A.csv")')
