import csv
import datetime

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import scipy.io
import scipy.sparse

from textspec.runtime.data.files.writers import Rows, write_matrix, write_table
from textspec.runtime.errors import DataError

TABLE = pl.DataFrame(
    {
        "text": ['café, "so"\nthen', "007", None],
        "x": [-1.5, 2.0, None],
        "n": [1, None, -3],
        "wide": [1234567890123456789, 2, 3],
        "ok": [True, None, False],
        "day": [datetime.date(1790, 1, 8), datetime.date(2020, 3, 15), None],
        "party": pl.Series(["D", "R", "D"], dtype=pl.Enum(["R", "D"])),
    }
)
RISKY = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "{=1}", "<r><t>a</t></r>", "http://example.org", "-5"]


def write(frame, path):
    return write_table(Rows([frame.head(1), frame.slice(1)], frame.height), path)


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx", "dta"])
def test_what_is_written_reads_back(read_files, tmp_path, ending):
    write(TABLE, tmp_path / f"a.{ending}")
    found, expected = read_files({f"a.{ending}": None}), TABLE.to_dict(as_series=False)
    for name in ("wide", "day"):
        found[name], expected[name] = list(map(str, found[name])), list(map(str, expected[name]))
    assert found == expected


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx", "dta"])
def test_an_empty_table_keeps_its_columns(read_files, tmp_path, ending):
    write(TABLE.head(0), tmp_path / f"a.{ending}")
    assert read_files({f"a.{ending}": None}) == {name: [] for name in TABLE.columns}


def test_csv_has_no_formula_and_keeps_numbers(tmp_path):
    notes = write(pl.DataFrame({"=name": RISKY, "x": [-2.0] * len(RISKY)}), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=name", "x"]
    assert rows == [["'" * (number < 5) + text, "-2"] for number, text in enumerate(RISKY)]
    assert "formulas: 5." in notes[0]


def test_csv_keeps_the_missing_rows_of_one_column(read_files, tmp_path):
    write(pl.DataFrame({"x": [None, float("-inf"), 1e20]}), tmp_path / "a.csv")
    assert read_files({"a.csv": None}) == {"x": [None, float("-inf"), 1e20]}


def test_a_workbook_holds_text_as_text(tmp_path):
    write(pl.DataFrame({"=name": RISKY}), tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [
        (t, "s", None) for t in ["=name", *RISKY]
    ]


@pytest.mark.parametrize("text", ["a" * 32_768, "😀" * 16_384], ids=["letters", "emoji"])
def test_a_workbook_refuses_a_text_that_it_would_cut(tmp_path, text):
    with pytest.raises(DataError, match="32,767") as raised:
        write(pl.DataFrame({"text": ["a" * 32_767, text]}), tmp_path / "a.xlsx")
    assert raised.value.evidence == "Row 2 has 32,768."


def test_a_workbook_refuses_too_many_rows(tmp_path):
    with pytest.raises(DataError, match="1,048,575 rows"):
        write(pl.DataFrame({"x": np.zeros(2**20)}), tmp_path / "a.xlsx")


def test_a_workbook_that_cannot_be_saved_raises_the_system_error(tmp_path):
    (tmp_path / "a.xlsx").mkdir()
    with pytest.raises(OSError, match=r"a\.xlsx"):
        write(TABLE, tmp_path / "a.xlsx")


def test_stata_says_which_names_it_changed(tmp_path):
    frame = pl.DataFrame({".pred": [0.5], "_pred": [1.5], "release.day": [datetime.date(2020, 3, 15)]})
    (note,) = write(frame, tmp_path / "a.dta")
    saved = pd.read_stata(tmp_path / "a.dta")
    assert saved.iloc[0].tolist() == [0.5, 1.5, pd.Timestamp(2020, 3, 15)]
    assert f"`.pred` is `{saved.columns[0]}`" in note


def test_stata_refuses_infinity(tmp_path):
    with pytest.raises(DataError, match="`x` has infinite"):
        write(pl.DataFrame({"x": [float("inf")]}), tmp_path / "a.dta")


def test_a_matrix_comes_with_its_names(tmp_path):
    dense = np.array([[0.1 + 0.2, 1], [1, 0]])
    write_matrix(scipy.sparse.csr_array(dense), ["a", "b"], ["café", "two\nlines"], tmp_path / "m.v2.mtx")
    assert (scipy.io.mmread(tmp_path / "m.v2.mtx", spmatrix=False).toarray() == dense).all()
    assert "general" in (tmp_path / "m.v2.mtx").read_text()
    assert (tmp_path / "m.v2.rows.txt").read_text() == "a\nb\n"
    assert (tmp_path / "m.v2.terms.txt").read_text("utf-8") == "café\ntwo\\nlines\n"
