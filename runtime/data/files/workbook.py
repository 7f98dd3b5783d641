"""Excel workbooks. Every cell is read as text, so that a column is typed by the same rule as in a CSV."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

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

# A full sheet of a million rows and fifty columns unpacks to about half of this.
MAX_WORKBOOK_BYTES = 4_000_000_000
MAX_SHEET_CELLS = 200_000_000
_LAST_CELL = re.compile(r'dimension ref="[A-Z]+[0-9]+:([A-Z]+)([0-9]+)"')


def open_workbook(path: Path, options: ReadOptions) -> Source:
    skip = options.skip or 0
    head, *_ = _load(path, options.sheet, "string", skip + HEAD_RECORDS)
    records = head.slice(skip).rows()
    number = find_header(records) if options.skip is None else None
    header = first_filled(records, path) if number is None else number
    names = column_names(records[header], path)

    def batches(notes: list[str]) -> Iterator[pl.DataFrame]:
        note_titles(records[:header], path, notes)
        texts, sheets, errors = _load(path, options.sheet, "string")
        numbers, *_ = _load(path, options.sheet, "float")
        if options.sheet is None and len(sheets) > 1:
            notes.append(f'Of the {len(sheets)} sheets of {path.name}, "{sheets[0]}" was read; `sheet` picks another.')
        if failed := sorted((row, column) for row, column in errors if row > skip + header):
            notes.append(
                f"Cells of {path.name} that hold an error, such as #N/A or #DIV/0!, were read as NA: {len(failed):,}. "
                f"The first is in row {failed[0][0] + 1:,}, in `{names[failed[0][1]]}`."
            )
        cells = pl.DataFrame({name: _exact(*pair) for name, *pair in zip(names, texts, numbers, strict=True)})
        return without_empty_rows(iter([cells.slice(skip + header + 1)]), path, notes)

    return Source(names, batches, has_dates=True)


def _load(
    path: Path, sheet: str | int | None, dtype: Literal["string", "float"], rows: int | None = None
) -> tuple[pl.DataFrame, list[str], list[tuple[int, int]]]:
    """A sheet's cells from its first row on, the names of all sheets, and as text the places of its error cells."""
    import fastexcel

    with reading_as("an Excel workbook", path, zipfile.BadZipFile, zlib.error, fastexcel.FastExcelError):
        _refuse_oversized(path)
        book = fastexcel.read_excel(path)
        name = _sheet_name(book.sheet_names, 1 if sheet is None else sheet, path)
        loaded = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype)
        cells, unread = loaded.to_arrow_with_errors() if dtype == "string" else (loaded.to_arrow(), None)
    return pl.DataFrame(cells), book.sheet_names, [cell.offset_position for cell in unread.errors] if unread else []


def _refuse_oversized(path: Path) -> None:
    """fastexcel sets aside memory for a sheet's whole rectangle, and ends the process if there is too little."""
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise DataError(f"{path.name} unpacks to over {MAX_WORKBOOK_BYTES:,} bytes", "save the sheet as CSV")
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as part:
                corner = _LAST_CELL.search(part.read(4096).decode("latin-1"))
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_SHEET_CELLS:
                raise DataError(
                    f"a sheet of {path.name} spans over {MAX_SHEET_CELLS:,} cells",
                    "delete the rows and columns beyond the table, or copy the table into a new workbook",
                    f"It reaches to the cell {corner[1]}{corner[2]}.",
                )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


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
