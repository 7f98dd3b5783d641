"""Excel workbooks. Every cell is read as text, so that a column is typed by the same rule as in a CSV."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import polars as pl

from ...errors import DataError
from .source import (
    HEAD_RECORDS,
    ReadOptions,
    Source,
    column_names,
    find_header,
    first_filled,
    note_titles,
    reading_as,
    without_empty_rows,
)
from .workbook_size import refuse_oversized

# zipfile raises RuntimeError for a part that is encrypted, or packed by a method that it lacks.
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def open_workbook(path: Path, options: ReadOptions) -> Source:
    skip = options.skip or 0
    with reading_as("an Excel workbook", path, *_FAULTS):
        refuse_oversized(path)
    with _book(path) as book:
        sheets = book.sheet_names
        sheet = _sheet_name(sheets, options.sheet or 1, path)
        head = pl.DataFrame(_sheet(book, sheet, "string", skip + HEAD_RECORDS).to_arrow())
    records = head.slice(skip).rows()
    number = find_header(records) if options.skip is None else None
    header = first_filled(records, path) if number is None else number
    names = column_names(records[header], path)

    def batches(notes: list[str]) -> Iterator[pl.DataFrame]:
        note_titles(records[:header], path, notes)
        with _book(path) as book:
            texts, unread = _sheet(book, sheet, "string").to_arrow_with_errors()
            texts, numbers = pl.DataFrame(texts), pl.DataFrame(_sheet(book, sheet, "float").to_arrow())
        errors = [cell.offset_position for cell in unread.errors] if unread else []
        if options.sheet is None and len(sheets) > 1:
            notes.append(f'Of the {len(sheets)} sheets of {path.name}, "{sheets[0]}" was read; `sheet` picks another.')
        if failed := sorted((row, column) for row, column in errors if row > skip + header):
            notes.append(
                f"Cells of {path.name} that hold an error, such as #N/A or #DIV/0!, were read as NA: {len(failed):,}. "
                f"The first is in row {failed[0][0] + 1:,}, in `{names[failed[0][1]]}`."
            )
        cells = pl.DataFrame({name: _exact(*pair) for name, *pair in zip(names, texts, numbers, strict=True)})
        return without_empty_rows(iter([cells.slice(skip + header + 1)]), path, notes)

    return Source(names, batches, decimal=options.decimal_beside_numbers, has_dates=True)


@contextmanager
def _book(path: Path) -> Iterator[Any]:
    import fastexcel

    with reading_as("an Excel workbook", path, *_FAULTS, fastexcel.FastExcelError):
        # fastexcel takes no path that is not UTF-8.
        yield fastexcel.read_excel(path.read_bytes())


def _sheet(book: Any, name: str, dtype: Literal["string", "float"], rows: int | None = None) -> Any:
    """A sheet's cells from its first row on."""
    return book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype)


def _sheet_name(names: list[str], sheet: str | int, path: Path) -> str:
    if isinstance(sheet, int) and 1 <= sheet <= len(names):
        return names[sheet - 1]
    if isinstance(sheet, str) and sheet in names:
        return sheet
    listed = ", ".join(f'"{name}"' for name in names)
    raise DataError(f"{path.name} has no sheet {sheet!r}", f"give the name or the position of one of these: {listed}")


def _exact(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, fastexcel rounds a number to nine decimals and gives every date a time of day. This undoes both."""
    text = pl.lit(texts)
    rounded = text.cast(pl.Float64, strict=False) != numbers
    cell = pl.when(rounded).then(numbers.cast(pl.String)).when(text != "").then(text)
    return pl.select(cell.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}")).to_series()
