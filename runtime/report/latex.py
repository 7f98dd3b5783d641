"""A table as LaTeX, for `\\input`. It needs only the package booktabs."""

from collections.abc import Iterator, Sequence

from .document import Entry, Table, printable
from .prose.words import spans

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "{}$&#%_"}
    # After `\\`, a bracket or a star would be read as its argument.
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        '"': "''",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "≠": r"$\neq$",
        "ˋ": r"\textasciigrave{}",
    }
)
# About how many characters fill a line.
_LINE = 84
_NARROWEST = 14


def escape(text: str) -> str:
    return printable(text).translate(_ESCAPES).replace("--", "-{}-")


def latex_of(table: Table, label: str) -> str:
    lines = [r"\begin{table}[htbp]", r"\centering\small", rf"\caption{{{_sentence(table.caption)}}}"]
    lines.append(rf"\label{{tab:{label}}}")
    for columns in table.parts():
        lines += [*_tabular(table, columns), r"\par\smallskip"]
    if table.note:
        lines.append(rf"\parbox{{0.9\linewidth}}{{\footnotesize {_sentence(table.note)}}}")
    return "\n".join([*lines, r"\end{table}", ""])


def _sentence(text: str) -> str:
    return "".join(rf"\texttt{{{escape(piece)}}}" if is_code else escape(piece) for is_code, piece in spans(text))


def _tabular(table: Table, columns: Sequence[int]) -> Iterator[str]:
    yield rf"\begin{{tabular}}{{{_alignment(table, columns)}}}"
    yield r"\toprule"
    is_roomy = table.is_roomy
    yield _row([Entry(table.header[column]) for column in columns])
    for place, row in enumerate(table.rows):
        if place in (0, len(table.rows) - table.footer_rows):
            yield r"\midrule"
        entries = [_beside(row[column]) if is_roomy else row[column] for column in columns]
        yield _row(entries)
        if any(entry.under for entry in entries):
            yield _row([Entry(entry.under) for entry in entries])
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _beside(entry: Entry) -> Entry:
    return Entry(f"{entry.text} {entry.under}".strip(), strong=entry.strong)


def _row(entries: Sequence[Entry]) -> str:
    cells = (rf"\textbf{{{escape(entry.text)}}}" if entry.strong else escape(entry.text) for entry in entries)
    return " & ".join(cells) + r" \\"


def _alignment(table: Table, columns: Sequence[int]) -> str:
    """Columns of long text share the width that the others leave, and wrap."""
    widths = {
        column: 3
        + max([len(table.header[column]), *(max(len(r[column].text), len(r[column].under)) for r in table.rows)])
        for column in columns
    }
    long = [column for column in columns if widths[column] > 2 * _NARROWEST and not table.holds_numbers(column)]
    left = _LINE - sum(width for column, width in widths.items() if column not in long)
    wrapped = long if sum(widths.values()) > _LINE else []
    paragraph = rf"p{{{max(_NARROWEST, left / max(1, len(long)) - 3) / _LINE:.2f}\linewidth}}"
    return "".join(paragraph if c in wrapped else "r" if table.holds_numbers(c) else "l" for c in columns)
