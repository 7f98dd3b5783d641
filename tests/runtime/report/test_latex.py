import re

from hypothesis import given
from hypothesis import strategies as st

from textspec.runtime.report.document import Entry, Table
from textspec.runtime.report.latex import escape, latex_of


@given(st.text(st.sampled_from('\\{}$&#%_^~[]*<>|`"-\n\x00 input')))
def test_nothing_that_tex_would_act_on_is_left(text):
    inert = r"\\[{}$&#%_]|\\text[a-z]+\{\}|\{[\[\]*]?\}"
    assert not re.search(r"[\\{}$&#%_^~\[\]*<>|`\"\n\x00]|--", re.sub(inert, " ", escape(text)))


def test_a_table_is_booktabs():
    rows = [[Entry("a_b"), Entry("−1.5", "(0.2)", is_number=True)], [Entry("N"), Entry("7", is_number=True)]]
    lines = latex_of(Table("t", "Of `x_1`", ["", "fit"], rows, footer_rows=1), "t").splitlines()
    assert r"\caption{Of \texttt{x\_1}}" in lines
    assert lines[lines.index(r"\begin{tabular}{lr}") + 1 : lines.index(r"\end{tabular}")] == [
        r"\toprule",
        r" & fit \\",
        r"\midrule",
        r"a\_b & $-$1.5 \\",
        r" & (0.2) \\",
        r"\midrule",
        r"N & 7 \\",
        r"\bottomrule",
    ]


def test_a_table_too_large_for_a_page_continues_with_every_entry():
    rows = [[Entry(f"r{row}c{column}x", "(1)", True) for column in range(12)] for row in range(50)]
    floats = latex_of(Table("t", "", ["heading"] * 12, rows), "t").split(r"\begin{table}")[1:]
    assert all(each.count("\\\\") < 45 for each in floats)
    assert [r"\caption" in each for each in floats] == [True] + [False] * (len(floats) - 1)
    assert len(set(re.findall(r"r\d+c\d+x", "".join(floats)))) == 600


@given(st.integers(1, 40))
def test_a_wide_table_is_cut_into_parts_that_keep_every_column(columns):
    parts = list(Table("t", "", ["c"] * columns, []).parts())
    assert all(part[0] == 0 and len(part) <= 8 for part in parts)
    assert [column for part in parts for column in part[1:]] == list(range(1, columns))
