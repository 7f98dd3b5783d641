"""Lines for a terminal, in which no text of the user's can act as a control code."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence

import typer

from ...dsl.diagnostics import printable

MOST_ROWS = 12
_WIDEST_CELL = 48
_WIDEST_LINE = 120
_INDENT = "  "


def heading(name: str, kind: str, rest: str = "") -> str:
    title = f"{typer.style(printable(name), bold=True, fg='cyan')} {typer.style(f'({kind})', dim=True)}"
    return f"{title}: {rest}" if rest else title


def paragraph(
    text: str, indent: str = _INDENT, fg: str | None = None, bold: bool = False, dim: bool = False
) -> list[str]:
    lines = textwrap.wrap(
        _plain(text.replace("\t", " ")),
        line_width(),
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return [typer.style(line, fg=fg, bold=bold or None, dim=dim or None) for line in lines]


def table(
    header: Sequence[str], rows: Sequence[Sequence[str]], most: int = MOST_ROWS, rest: str = "results.csv"
) -> Iterator[str]:
    """What does not fit the terminal is left out, since a wrapped table can't be read."""
    cells = [[_short(cell) for cell in row] for row in (header, *rows[:most])]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    while len(widths) > 2 and sum(widths) + 2 * len(widths) > line_width():
        widths.pop()
    for number, row in enumerate(cells):
        line = _INDENT + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False)).rstrip()
        yield typer.style(line, dim=True) if number == 0 else line
    left_out = {"row": len(rows) - most, "column": len(header) - len(widths)}
    if more := [f"{count:,} more {noun}" + "s" * (count > 1) for noun, count in left_out.items() if count > 0]:
        yield typer.style(f"{_INDENT}... and {' and '.join(more)} in {rest}", dim=True)


def line_width() -> int:
    return max(40, min(_WIDEST_LINE, shutil.get_terminal_size((_WIDEST_LINE, 24)).columns - 1))


def _short(text: str) -> str:
    line = _plain(" ".join(text.split()))
    return line if len(line) <= _WIDEST_CELL else line[: _WIDEST_CELL - 3] + "..."


def _plain(text: str) -> str:
    # Windows' consoles and files have no minus sign by default.
    return printable(text.replace("−", "-"))
