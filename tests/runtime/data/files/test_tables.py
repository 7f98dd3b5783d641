import datetime
import decimal
import json
import re
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from textspec.runtime.data.files import json_lines, workbook_size
from textspec.runtime.data.files.html import html_to_text
from textspec.runtime.data.table import ROW_ID
from textspec.runtime.errors import DataError

DAY = datetime.date(2020, 3, 15)


def test_parquet_keeps_its_types(read_files, tmp_path):
    pl.DataFrame(
        {
            "code": ["12", None],
            "small": pl.Series([1, None], dtype=pl.Int8),
            "wide": pl.Series([2**64 - 1, 1], dtype=pl.UInt64),
            "money": [decimal.Decimal("1.50"), None],
            "ratio": [float("nan"), 0.5],
            "party": pl.Series(["D", "R"], dtype=pl.Categorical),
            "day": [DAY, None],
            "tags": [["a", "b"], None],
            "user": [{"name": "x"}, None],
        }
    ).write_parquet(tmp_path / "a.parquet", row_group_size=1)
    assert read_files({"a.parquet": None}) == {
        "code": ["12", None],
        "small": [1, None],
        "wide": [str(2**64 - 1), "1"],
        "money": [1.5, None],
        "ratio": [None, 0.5],
        "party": ["D", "R"],
        "day": [DAY, None],
        "tags": ['["a","b"]', None],
        "user.name": ["x", None],
    }
    assert read_files({"a.parquet": None}, text="small")["small"] == ["1", ""]


def test_json_lines(read_files):
    lines = [
        '{"id": 12345678901234567890123, "text": "half \\ud83d", "x": NaN, "user": {"ok": true}, "tags": [1.10, "é"]}',
        "",
        '{"id": 2, "x": 2.5, "user": {"ok": null}}',
    ]
    assert read_files({"a.jsonl": "\r\n".join(lines)}, text="text") == {
        "id": ["12345678901234567890123", "2"],
        "text": ["half �", ""],
        "x": [None, 2.5],
        "user.ok": [True, None],
        "tags": ['[1.10,"é"]', None],
    }


def test_a_key_that_first_comes_late_is_kept(read_files, monkeypatch):
    monkeypatch.setattr(json_lines, "_HEAD_CHARACTERS", 4)
    lines = [{"a": 1}, {"a": 2}, {"a": 3, "late": 7}]
    assert read_files({"a.jsonl": "\n".join(map(json.dumps, lines))}) == {"a": [1, 2, 3], "late": [None, None, 7]}


@pytest.mark.parametrize("line", ['{"a": ', "[1]", '{"a": 1, "a": 2}', '{"a": ' * 100_000], ids=lambda line: line[:9])
def test_a_broken_json_line_is_named(read_files, line):
    with pytest.raises(DataError) as raised:
        read_files({"a.jsonl": '{"a": 1}\n' + line})
    assert raised.value.evidence.startswith("Line 2 ")


@pytest.fixture
def book(tmp_path):
    book = openpyxl.Workbook()
    noon = datetime.datetime(2020, 3, 15, 12)
    for row in [
        ["Coded in March"],
        [],
        ["id", "x", "mixed", "day", "time", "ok", 2020],
        ["007", 1e-12, 0.123456789012345, DAY, noon, True, 1],
        [],
        ["NA", 2, "NULL", None, DAY, False, "2"],
    ]:
        book.active.append(row)
    book.create_sheet("notes").append(["only"])
    book.save(tmp_path / "a.xlsx")
    return {"a.xlsx": None}


def test_a_workbook_loses_no_digit(read_files, book):
    assert read_files(book) == {
        "id": ["007", "NA"],
        "x": [1e-12, 2],
        "mixed": ["0.123456789012345", "NULL"],
        "day": [DAY, None],
        "time": [datetime.datetime(2020, 3, 15, 12), datetime.datetime(2020, 3, 15)],
        "ok": [True, False],
        "2020": [1, 2],
    }
    assert any("2 sheets" in note for note in read_files.notes)


def test_choosing_a_sheet(read_files, book, monkeypatch):
    assert read_files(book, sheet="notes") == read_files(book, sheet=2) == {"only": []}
    assert read_files(book, skip=2)["id"] == ["007", "NA"]
    with pytest.raises(DataError, match='"notes"'):
        read_files(book, sheet=3)
    monkeypatch.setattr(workbook_size, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(DataError, match="unpacks to over"):
        read_files(book)


def test_a_stray_cell_in_the_far_corner_is_named(read_files, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD200000", "oops")
    with pytest.raises(DataError, match="XFD200000"):
        read_files({"a.xlsx": None})


def rewritten(path, change=bytes, declared_size=None):
    """The workbook again, with `change` made to the XML of its first sheet."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, change(content) if name == sheet else content)
        if declared_size:
            archive.getinfo(sheet).file_size = declared_size


@pytest.mark.parametrize("chunk_bytes", [1 << 22, 700])
def test_a_sheet_is_measured_by_its_values(read_files, tmp_path, monkeypatch, chunk_bytes):
    monkeypatch.setattr(workbook_size, "_CHUNK_BYTES", chunk_bytes)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["n", *range(50)])
        sheet.write_blank("XFD200000", None, book.add_format({"bold": True}))
    assert read_files({"a.xlsx": None}) == {"n": list(range(50))}
    rewritten(tmp_path / "a.xlsx", lambda xml: re.sub(b"<dimension[^>]*>", b"", xml))
    rewritten(tmp_path / "a.xlsx", lambda xml: xml.replace(b's="1"/>', b"><v>1</v></c>"))
    with pytest.raises(DataError, match="XFD200000"):
        read_files({"a.xlsx": None})


def test_a_workbook_that_understates_its_size(read_files, book, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_size, "MAX_WORKBOOK_BYTES", 100_000)
    rewritten(tmp_path / "a.xlsx", lambda xml: xml + b" " * 100_000, declared_size=10)
    with pytest.raises(DataError, match="unpacks to over"):
        read_files(book)


def test_a_decimal_comma_in_a_format_that_has_numbers(read_files, tmp_path):
    pl.DataFrame({"typed": ["2,5", "4"], "true": [0.25, 3]}).write_excel(tmp_path / "a.xlsx")
    lines = '{"typed": "2,5", "true": 0.25}\n{"typed": "4", "true": 3}'
    for files in ({"a.xlsx": None}, {"a.jsonl": lines}):
        assert read_files(files, decimal=",") == {"typed": [2.5, 4], "true": [0.25, 3]}


def test_na_reaches_the_numbers_of_parquet(read_files, tmp_path):
    pl.DataFrame({"n": [-99, 1], "x": [0.5, -99], "s": ["-99", "."], "ok": True}).write_parquet(tmp_path / "a.parquet")
    expected = {"n": [None, 1], "x": [0.5, None], "s": [None, None], "ok": [True, True]}
    assert read_files({"a.parquet": None}, na=("-99", ".")) == expected


@pytest.mark.parametrize("version", [114, 117])
@pytest.mark.parametrize(("saved", "options"), [("windows-1252", {}), ("macroman", {"encoding": "macroman"})])
def test_text_from_stata_13_or_earlier(read_files, tmp_path, version, saved, options):
    text = "“It’s” a café – €5"
    as_bytes = text.encode(saved).decode("latin-1")
    frame = pd.DataFrame({"text": [as_bytes, "plain"], "vote": [1, 2]})
    frame.to_stata(tmp_path / "a.dta", write_index=False, version=version, value_labels={"vote": {1: as_bytes}})
    assert read_files({"a.dta": None}, **options) == {"text": [text, "plain"], "vote": [text, "2"]}
    with pytest.raises(DataError, match="Stata 13 or earlier"):
        read_files({"a.dta": None}, encoding="ascii")


def test_utf8_from_stata_13_or_earlier_is_not_garbled(read_files, tmp_path):
    texts = ["café", "plain", "it’s 経済"]
    frame = pd.DataFrame({"text": [text.encode().decode("latin-1") for text in texts]})
    frame.to_stata(tmp_path / "a.dta", write_index=False, version=117)
    with pytest.raises(DataError, match="seems to be UTF-8"):
        read_files({"a.dta": None})
    assert read_files({"a.dta": None}, encoding="utf-8-sig") == {"text": texts}


@pytest.mark.parametrize("rows", ["n,x\n-99,-99.0\n1,0.5\n", "n;x\n-99;-99,00\n1;0,5\n"])
def test_a_code_is_missing_however_it_is_written(read_files, rows):
    assert read_files({"a.csv": rows}, na=("-99",)) == {"n": [None, 1], "x": [None, 0.5]}


def test_stata(read_files, tmp_path):
    frame = pd.DataFrame(
        {
            "code": ["12", ""],
            "n": [1, 2],
            "x": [0.1 + 0.2, None],
            "vote": [1, 9],
            "day": pd.to_datetime([DAY, None]),
            "text": ["é" * 3000, "b"],
        }
    )
    options = {"write_index": False, "version": 118, "convert_dates": {"day": "td"}}
    frame.to_stata(tmp_path / "a.dta", value_labels={"vote": {1: "yes", 2: "yes"}}, **options)
    assert read_files({"a.dta": None}) == {
        "code": ["12", None],
        "n": [1, 2],
        "x": [0.1 + 0.2, None],
        "vote": ["yes", "9"],
        "day": [DAY, None],
        "text": ["é" * 3000, "b"],
    }
    pd.DataFrame({"n": range(10_001)}).to_stata(tmp_path / "long.dta", write_index=False)
    assert read_files({"long.dta": None}) == {"n": list(range(10_001))}
    frame[["n"]].head(0).to_stata(tmp_path / "b.dta", write_index=False)
    assert read_files({"b.dta": None}) == {"n": []}


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.dta", "a.csv.gz", "a.jsonl", "a.pdf"])
@pytest.mark.parametrize("content", ["", "<html>Not found</html>"])
def test_another_kind_of_file_is_refused_by_name(read_files, name, content):
    with pytest.raises(DataError, match=name):
        read_files({name: content})


@pytest.mark.parametrize("shard_bytes", [32_000_000, 10])
def test_files_with_different_columns_and_types(read_files, tmp_path, shard_bytes):
    pl.DataFrame({"x": [2.5], "code": [7], "day": [DAY]}).write_parquet(tmp_path / "b.parquet")
    files = {"a.csv": "code,x\n007,1\n", "b.parquet": None}
    assert read_files(files, label_column="from", shard_bytes=shard_bytes) == {
        "from": ["a.csv", "b.parquet"],
        "code": ["007", "7"],
        "x": [1, 2.5],
        "day": [None, DAY],
    }
    assert read_files.notes == ["a.csv lacks `day`, which other files have. Its rows have NA there."]
    assert not read_files.table.frame.select(ROW_ID).is_duplicated().any()


def test_files_with_different_separators_guess_no_mark(read_files):
    files = {"a.csv": "n;x;y\n1.200;2.5;7\n", "b.csv": 'n,x,y\n87,0.25,"1,200"\n'}
    assert read_files(files) == {"n": ["1.200", "87"], "x": [2.5, 0.25], "y": ["7", "1,200"]}


@pytest.mark.parametrize("name", ["*", "^t.*$", ".textspec.row"])
def test_a_name_that_a_table_cannot_hold(read_files, tmp_path, name):
    pd.DataFrame({name: [5], "text": ["a"]}).to_parquet(tmp_path / "a.parquet")
    files = {"a.csv": f"{name},text\n5,a\n", "a.jsonl": json.dumps({name: 5, "text": "a"}), "a.parquet": None}
    assert read_files(files) == {f"X{name}": [5] * 3, "text": ["a"] * 3}


def test_every_file_of_a_corpus_needs_the_text(read_files):
    with pytest.raises(DataError, match=r"b\.csv has no column `text`"):
        read_files({"a.csv": "id,text\n1,a\n", "b.csv": "id,body\n2,b\n"}, text="text")


def test_the_label_takes_no_column_of_the_file(read_files):
    with pytest.raises(DataError, match="already a column `id`"):
        read_files({"a.csv": "id,text\n1,a\n"}, label_column="id")


def test_documents(read_files):
    files = {"007.txt": "\ufeffone\r\n\r\ntwo", "a.b.TXT": "", "c.html": "<p>R&amp;<b>D</b><script>x()</script><p>next"}
    assert read_files(files, text="text") == {"doc_id": ["007", "a.b", "c"], "text": ["one\n\ntwo", "", "R&D\n\nnext"]}
    assert not read_files.table.frame.select(ROW_ID).is_duplicated().any()
    with pytest.raises(DataError, match=r"d\.txt is not valid"):
        read_files({"d.txt": b"caf\xe9"}, text="text")
    with pytest.raises(DataError, match="can't read both"):
        read_files({"d.txt": "a", "e.csv": "text\na"}, text="text")


def test_unclosed_tags_lose_no_text():
    assert html_to_text("<font>" * 1000 + "deep") == "deep"
