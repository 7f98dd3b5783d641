"""Measures a workbook before fastexcel opens it.

fastexcel sets aside memory for the rectangle around a sheet's values, and ends the process if there is too little.
The sizes that a file declares are no guide: some programs state none, and others count cells that are only formatted.
"""

import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from ...errors import DataError

# A full sheet of a million rows and fifty columns unpacks to about half of this.
MAX_WORKBOOK_BYTES = 4_000_000_000
MAX_SHEET_CELLS = 200_000_000
_CHUNK_BYTES = 1 << 22
_LONGEST_TAG_BYTES = 1024
# The end of a cell's opening tag. A cell without a value closes at once, with `/>`.
_FILLED_CELL = r"""\sr=["'][A-Z]{1,7}[0-9]{1,10}["'](?:[^<>]*[^<>/])?>"""


def refuse_oversized(path: Path) -> None:
    room = MAX_WORKBOOK_BYTES
    with zipfile.ZipFile(path) as archive:
        for part in archive.infolist():
            column, row, previous = "A", 1, b""
            for chunk in _unpacked(archive, part):
                if (room := room - len(chunk)) < 0:
                    cause = f"{path.name} unpacks to over {MAX_WORKBOOK_BYTES:,} bytes"
                    raise DataError(cause, "save the sheet as CSV")
                if previous or b"sheetData" in chunk:
                    column, row = _corner(previous[-_LONGEST_TAG_BYTES:] + chunk, column, row)
                    previous = chunk
                if _column_number(column) * row > MAX_SHEET_CELLS:
                    raise DataError(
                        f"a sheet of {path.name} spans over {MAX_SHEET_CELLS:,} cells",
                        "delete the rows and columns beyond the table, or copy the table into a new workbook",
                        f"It reaches to the cell {column}{row}.",
                    )


def _unpacked(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    # zipfile would stop at the declared size, and fastexcel does not.
    part.file_size = sys.maxsize
    with archive.open(part) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk


def _corner(xml: bytes, column: str, row: int) -> tuple[str, int]:
    """The furthest column and row of these, and of the cells in `xml` that have a value."""
    cells = pl.Series([xml.decode("latin-1")]).str.extract_all(_FILLED_CELL)[0]
    columns, rows = cells.str.extract("[A-Z]+", 0).unique(), cells.str.extract("[0-9]+", 0).cast(pl.Int64)
    return max([column, *columns], key=_column_number), max([row, *rows.top_k(1)])


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
