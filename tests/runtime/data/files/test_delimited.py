import csv
import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from textspec.runtime.data.files import decoding
from textspec.runtime.errors import DataError

CLEAN = 'id,text,x\n1,"Rates rose, then\nfell",2.5\n2,café,4\n'
EXPECTED = {"id": [1, 2], "text": ["Rates rose, then\nfell", "café"], "x": [2.5, 4]}


@pytest.fixture(params=[8_000_000, 5], ids=["one block", "many blocks"])
def blocks(request, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_CHARACTERS", request.param)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        "A title\n\n" + CLEAN + "\n,,\n  \n,\n",
        'sep=;\nid;text;x\n1;"Rates rose, then\nfell";2,5\n2;café;4\n',
        'Rates, March;;\n;;\nid;text;x\n1;"Rates rose, then\nfell";2,5\n2;café;4\n',
        'id\ttext\tx\n1\t"Rates rose, then\nfell"\t2.5\n2\tcafé\t4\n',
        '"id"|"text"|"x"\n"1"|"Rates rose, then\nfell"|"2.5"\n"2"|"café"|"4"',
        'id, text, x\n1, "Rates rose, then\nfell", 2.5\n2, café, 4\n',
        CLEAN.replace("text,", " text ,"),
        CLEAN.replace("text,", '"text\n",'),
    ],
)
def test_the_same_table_however_it_was_saved(read_files, blocks, content):
    assert read_files({"a.csv": content}) == EXPECTED


def test_gzip_and_other_encodings(read_files):
    assert read_files({"a.CSV.gz": gzip.compress(CLEAN.encode())}) == EXPECTED
    for encoding in ("windows-1252", "utf-16"):
        assert read_files({"a.csv": CLEAN.encode(encoding)}, encoding=encoding) == EXPECTED


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.jsonl", "a.txt"])
def test_a_byte_order_mark_that_contradicts_the_encoding(read_files, name):
    content = CLEAN.encode("utf-8-sig")
    with pytest.raises(DataError, match="byte-order mark of UTF-8"):
        read_files({name: gzip.compress(content) if "gz" in name else content}, text="text", encoding="windows-1252")


def test_skip_names_the_line_of_the_header(read_files, blocks):
    assert read_files({"a.csv": 'Source,"Fed\nUnits,percent\n' + CLEAN}, skip=2) == EXPECTED


def test_nothing_is_lost(read_files):
    content = 'id,text,n\n007,NA,NA\n008,,2\n#9,5" disk,3\n010,null,\n'
    assert read_files({"a.csv": content}, text="text") == {
        "id": ["007", "008", "#9", "010"],
        "text": ["NA", "", '5" disk', "null"],
        "n": [None, 2, 3, None],
    }


def test_a_row_of_totals_is_pointed_out(read_files):
    assert read_files({"a.csv": "state,n\nOhio,1\nTotal,1\n\n"})["n"] == [1, 1]
    assert "seems to be a total" in read_files.notes[0]


def test_one_column(read_files):
    assert read_files({"a.csv": 'text\n12\n""\n\n"a, b"\nc; d\n'}, text="text") == {"text": ["12", "", "a, b", "c; d"]}


def test_blank_lines_of_one_column_are_counted(read_files, blocks):
    assert read_files({"a.csv": '\ntext\na\n\n\n"b\n\nc"\n5" d\n\ne"\n'})["text"] == ["a", "b\n\nc", '5" d', 'e"']
    assert read_files.notes == ["Rows of a.csv with no value at all were left out: 3."]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_cells_that_span_many_parts(read_files, monkeypatch, pack):
    monkeypatch.setattr(decoding, "BLOCK_CHARACTERS", 400)
    name = "a.csv" if pack is bytes else "a.csv.gz"
    texts = ['a ""b"",\n' * lines for lines in (1, 300, 2, 70, 1000, 3)]
    content = "id,text\n" + "".join(f'{number},"{text}"\n' for number, text in enumerate(texts))
    assert read_files({name: pack(content.encode())})["text"] == [text.replace('""', '"') for text in texts]
    line = content.count("\n") + 1
    for ending, said in [("7\n", f"line {line:,} has 1"), ('7,"a\n' + "8,b\n" * 900, f"line {line:,} is never")]:
        with pytest.raises(DataError, match=said):
            read_files({name: pack((content + ending).encode())})


def test_a_header_alone_is_an_empty_table(read_files):
    assert read_files({"a.csv": ",b\n"}) == {"...1": [], "b": []}


def test_a_late_value_decides_the_type(read_files, blocks):
    assert read_files({"a.csv": "a,b\n" + "1,1\n" * 150 + "1.5,n/a\n"})["b"] == ["1"] * 150 + ["n/a"]
    assert '"n/a"' in read_files.notes[0]
    assert read_files({"a.csv": None}, na=("n/a",))["b"] == [1] * 150 + [None]


@pytest.mark.parametrize(
    ("content", "cause", "evidence"),
    [
        (CLEAN + "3,a,b,c\n", "more or fewer cells", "line 5 has 4"),
        ("Title\n" + CLEAN + "3,a\n", "more or fewer cells", "line 6 has 2"),
        ("text\nfine\nrose, then fell\nfine\n", "more or fewer cells", "line 3 has 2"),
        (CLEAN + '3,"open,1\n4,b,2\n', "stray quote", "line 5 is never closed"),
        (CLEAN + '3,"open,1\n4,"b",2\n', "stray quote", "line 5 is closed on line 6"),
        (CLEAN + '3,"Yes" he said,1\n', "stray quote", "line 5 is closed on line 5"),
        ('id\ttext\n1\t"open\n2\tb\n3\tshut"\n', "swallowed whole rows", "open"),
        ('id,"text\n1,a\n2,b\n', "stray quote", "line 1 is never closed"),
        ("a,b,a\n1,2,3\n", "same name", "`a`"),
        (CLEAN.encode("windows-1252"), 'encoding "utf-8"', "Line 4 has the byte 0xE9"),
        (CLEAN.encode("utf-16"), 'encoding "utf-8"', "Line 1"),
        ("a,b\n1,2\n".encode("utf-16-le"), 'encoding "utf-8"', ""),
        ("\n\n", "no header", ""),
    ],
)
def test_a_broken_file_is_refused_with_its_place(read_files, blocks, content, cause, evidence):
    with pytest.raises(DataError) as raised:
        read_files({"a.csv": content})
    assert "a.csv" in raised.value.cause
    assert cause in raised.value.cause
    assert evidence in raised.value.evidence
    assert raised.value.hint


def test_a_file_that_quotes_nothing(read_files):
    content = 'id\ttext\n1\t"open\n2\t"Yes" he said\n'
    assert read_files({"a.tsv": content}, quote="")["text"] == ['"open', '"Yes" he said']


def test_a_cut_gzip_is_refused(read_files):
    with pytest.raises(DataError, match="cut short"):
        read_files({"a.csv.gz": gzip.compress(CLEAN.encode())[:-6]})


def test_limits(read_files, monkeypatch):
    monkeypatch.setattr(decoding, "GZIP_FREE_CHARACTERS", 1000)
    with pytest.raises(DataError, match="times its size"):
        read_files({"a.csv.gz": gzip.compress(b"a,b\n" + b"1,2\n" * 100_000)})
    monkeypatch.setattr(decoding, "MAX_RECORD_CHARACTERS", 1000)
    with pytest.raises(DataError, match="a line of over"):
        read_files({"a.csv": "a" * 400_000})


cells = st.text('ab é,;\t|"\n#\u2028\ufeff', max_size=8)


@settings(derandomize=True, max_examples=80, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(cells, cells), max_size=6), st.sampled_from(",;\t"), st.sampled_from([0, csv.QUOTE_ALL]))
def test_reads_whatever_the_standard_writer_writes(read_files, blocks, pairs, separator, quoting):
    rows = [(left + "x", right) for left, right in pairs]
    content = io.StringIO()
    csv.writer(content, delimiter=separator, quoting=quoting).writerows([("a", "text"), *rows])
    table = read_files({"a.csv": content.getvalue()}, text="text", quote='"')
    assert list(zip(table["a"], table["text"], strict=True)) == rows
