"""A table as LaTeX, for `\\input`. It needs only the package booktabs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .document import Entry, Table, one_line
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
        "–": r"\textendash{}",
        "…": r"\ldots{}",
        "²": r"\textsuperscript{2}",
        "’": "'",
        "“": r"\textquotedblleft{}",
        "”": r"\textquotedblright{}",
        "≠": r"$\neq$",
        "ˋ": r"\textasciigrave{}",
    }
)
_CONTINUED = r"\tablename~\thetable, continued\par\smallskip"
# About how many characters fill a line, and how many lines a page.
_LINE = 78
_PAGE = 42
_PADDING = 3
_NARROWEST = 24


def escape(text: str) -> str:
    return one_line(text).translate(_ESCAPES).replace("--", "-{}-")


def latex_of(table: Table, label: str) -> str:
    """A float cannot cross a page or wrap its columns, so a large table continues in further ones."""
    if table.is_roomy:
        table = replace(table, rows=[[_beside(entry) for entry in row] for row in table.rows])
    parts = [(columns, _heights(table, columns)) for columns in _parts(table)]
    pieces = [(columns, rows) for columns, heights in parts for rows in _pages(heights)]
    fits = sum(2 + sum(heights) for _, heights in parts) <= _PAGE
    floats = [pieces] if fits else [[piece] for piece in pieces]
    return "".join(_float(table, own, label if own is floats[0] else "", own is floats[-1]) for own in floats)


def _float(table: Table, pieces: Sequence[tuple[Sequence[int], range]], label: str, is_last: bool) -> str:
    lines = [r"\begin{table}[htbp]", r"\centering\small"]
    lines += [rf"\caption{{{_sentence(table.caption)}}}", rf"\label{{tab:{label}}}"] if label else [_CONTINUED]
    for columns, rows in pieces:
        lines += [*_tabular(table, columns, rows), r"\par\smallskip"]
    if table.note and is_last:
        lines.append(rf"\parbox{{0.9\linewidth}}{{\footnotesize {_sentence(table.note)}}}")
    return "\n".join([*lines, r"\end{table}", ""])


def _sentence(text: str) -> str:
    return "".join(rf"\texttt{{{escape(piece)}}}" if is_code else escape(piece) for is_code, piece in spans(text))


def _tabular(table: Table, columns: Sequence[int], rows: range) -> Iterator[str]:
    wrapped = _wrapped(table, columns)
    paragraphs = {column: rf"p{{{width / _LINE:.2f}\linewidth}}" for column, width in wrapped.items()}
    alignment = (paragraphs.get(column, "r" if table.holds_numbers(column) else "l") for column in columns)
    yield rf"\begin{{tabular}}{{{''.join(alignment)}}}"
    yield r"\toprule"
    yield _row([Entry(table.header[column]) for column in columns])
    for place in rows:
        if place in (rows.start, len(table.rows) - table.footer_rows):
            yield r"\midrule"
        entries = [table.rows[place][column] for column in columns]
        yield _row(entries)
        if any(entry.under for entry in entries):
            yield _row([Entry(entry.under) for entry in entries])
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _beside(entry: Entry) -> Entry:
    return replace(entry, text=f"{entry.text} {entry.under}".strip(), under="")


def _row(entries: Sequence[Entry]) -> str:
    cells = (rf"\textbf{{{escape(entry.text)}}}" if entry.strong else escape(entry.text) for entry in entries)
    return " & ".join(cells) + r" \\"


def _width(table: Table, column: int) -> int:
    texts = (text for row in table.rows for text in (row[column].text, row[column].under))
    return _PADDING + max(map(len, (table.header[column], *texts)))


def _may_wrap(table: Table, column: int) -> bool:
    return _width(table, column) > _NARROWEST and not table.holds_numbers(column)


def _parts(table: Table) -> list[list[int]]:
    """The fewest runs of columns that each fit a line."""
    least = [_NARROWEST if _may_wrap(table, column) else _width(table, column) for column in range(len(table.header))]
    choices = [list(table.parts(most)) for most in range(max(2, len(least)), 1, -1)]
    return next(
        (parts for parts in choices if all(sum(least[c] for c in part) <= _LINE for part in parts)), choices[-1]
    )


def _wrapped(table: Table, columns: Sequence[int]) -> dict[int, int]:
    """Columns of long text share the width that the others leave."""
    if sum(_width(table, column) for column in columns) <= _LINE:
        return {}
    long = [column for column in columns if _may_wrap(table, column)]
    left = _LINE - sum(_width(table, column) for column in columns if column not in long)
    return {column: max(_NARROWEST, left // len(long)) - _PADDING for column in long}


def _heights(table: Table, columns: Sequence[int]) -> list[int]:
    """About how many lines each row takes."""
    wrapped = _wrapped(table, columns)
    return [
        max(1 + bool(row[c].under) + (len(row[c].text) // wrapped[c] if c in wrapped else 0) for c in columns)
        for row in table.rows
    ]


def _pages(heights: Sequence[int]) -> Iterator[range]:
    start = 0
    for place in range(1, len(heights)):
        if sum(heights[start : place + 1]) > _PAGE:
            yield range(start, place)
            start = place
    yield range(start, len(heights))
