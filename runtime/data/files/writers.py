"""Writes tables and matrices. Text from documents stays text in whatever program opens the file."""

import datetime
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from ...errors import DataError
from .formulas import FORMULA_START, defuse_formula

MAX_SHEET_ROWS = 1_048_575
MAX_SHEET_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
# Excel keeps 15 digits, and its calendar starts with a 29 February 1900 that never was.
_LONGEST_WHOLE_NUMBER = 10**15
_FIRST_EXCEL_DAY = (1900, 3)
# The same table gives the same bytes on every run.
_FIXED_TIME = datetime.datetime(2000, 1, 1)
_USE_PARQUET = "export it as .parquet or .csv"


@dataclass(frozen=True)
class Rows:
    """A table that comes in batches, all of one schema. There is at least one."""

    batches: Iterable[pl.DataFrame]
    height: int


def write_table(rows: Rows, path: Path) -> list[str]:
    """Writes the format that the path's ending names. Returns what its reader should be told."""
    return _WRITERS[path.suffix.lower()](Rows(map(factors_as_text, rows.batches), rows.height), path)


def write_matrix(matrix: Any, row_names: Sequence[str], terms: Sequence[str], path: Path) -> None:
    """A Matrix Market file, with the names of its rows and of its columns beside it, one a line."""
    import scipy.io

    with path.open("wb") as file:
        scipy.io.mmwrite(file, matrix, symmetry="general")
    for ending, names in ((".rows.txt", row_names), (".terms.txt", terms)):
        lines = (name.replace("\r", r"\r").replace("\n", r"\n") + "\n" for name in names)
        path.with_suffix(ending).write_bytes("".join(lines).encode())


def factors_as_text(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns((pl.selectors.enum() | pl.selectors.categorical()).cast(pl.String))


def _write_csv(rows: Rows, path: Path) -> list[str]:
    defused = 0
    with path.open("wb") as file:
        for number, batch in enumerate(rows.batches):
            safe = pl.DataFrame([_defused(column) if column.dtype == pl.String else column for column in batch])
            defused += sum(int((safe[column.name] != column).sum()) for column in batch.select(pl.col(pl.String)))
            if number == 0:
                header = _defused(pl.Series(batch.columns, dtype=pl.String))
                header.to_frame().transpose().write_csv(file, include_header=False)
            as_r_writes = safe.with_columns(
                pl.col(pl.Boolean).cast(pl.String).str.to_uppercase(),
                pl.selectors.float().fill_nan(None).cast(pl.String).str.strip_suffix(".0").str.replace("inf", "Inf"),
            )
            # A blank line would be no row at all.
            as_r_writes.write_csv(file, include_header=False, null_value='""' if batch.width == 1 else "")
    if not defused:
        return []
    return [
        f"Texts in {path.name} that start with =, +, - or @ were given a leading apostrophe, so that no spreadsheet "
        f"runs them as formulas: {defused:,}. An export as .parquet, .xlsx or .dta keeps them as they are."
    ]


def _defused(texts: pl.Series) -> pl.Series:
    rows = texts.str.contains(FORMULA_START).arg_true()
    return texts.clone().scatter(rows, list(map(defuse_formula, texts[rows]))) if len(rows) else texts


def _write_parquet(rows: Rows, path: Path) -> list[str]:
    import pyarrow.parquet

    tables = (batch.to_arrow(compat_level=pl.CompatLevel.oldest()) for batch in rows.batches)
    first = next(tables)
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)
    return []


def _write_workbook(rows: Rows, path: Path) -> list[str]:
    import xlsxwriter

    if rows.height > MAX_SHEET_ROWS:
        cause = f"{path.name} would have more than the {MAX_SHEET_ROWS:,} rows that a sheet can hold"
        raise DataError(cause, _USE_PARQUET, f"The table has {rows.height:,}.")
    options = {"constant_memory": True, "use_zip64": True, "remove_timezone": True, "tmpdir": str(path.parent)}
    with _as_system_error(xlsxwriter.exceptions.FileCreateError), xlsxwriter.Workbook(path, options) as book:
        book.set_properties({"created": _FIXED_TIME})
        sheet = _Sheet(book)
        for batch in rows.batches:
            _refuse_oversized(batch, sheet.rows, path)
            if not sheet.rows:
                sheet.append(batch.columns)
            for values in batch.iter_rows():
                sheet.append(values)
    return []


@contextmanager
def _as_system_error(wrapper: type[Exception]) -> Iterator[None]:
    """XlsxWriter wraps the error of a full disk in one of its own."""
    try:
        yield
    except wrapper as fault:
        raise fault.args[0] from None


def _refuse_oversized(batch: pl.DataFrame, rows_above: int, path: Path) -> None:
    if batch.width > MAX_SHEET_COLUMNS:
        raise DataError(f"{path.name} would have over {MAX_SHEET_COLUMNS:,} columns, a sheet's limit", _USE_PARQUET)
    for column in batch.select(pl.col(pl.String)):
        # Excel counts an emoji as two characters.
        lengths = column.str.len_chars() + column.str.count_matches("[\U00010000-\U0010ffff]")
        for row in (lengths > MAX_CELL_CHARACTERS).arg_true().head(1):
            raise DataError(
                f"a text in `{column.name}` is over the {MAX_CELL_CHARACTERS:,} characters that a cell can hold",
                f"export it as .parquet or .csv, or shorten it: `str_sub({column.name}, 1, 30000)`",
                f"Row {max(rows_above, 1) + row:,} has {lengths[row]:,}.",
            )


class _Sheet:
    """Writes each value by its type: XlsxWriter's own `write` would take text for formulas and links."""

    def __init__(self, book: Any) -> None:
        self.sheet = book.add_worksheet()
        self.sheet.freeze_panes(1, 0)
        self.day = book.add_format({"num_format": "yyyy-mm-dd"})
        self.time = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self.rows = 0

    def append(self, values: Iterable[object]) -> None:
        for column, value in enumerate(values):
            if value is not None and value == value:
                self._write((self.rows, column), value)
        self.rows += 1

    def _write(self, place: tuple[int, int], value: object) -> None:
        match value:
            case bool():
                self.sheet.write_boolean(*place, value)
            case float() if abs(value) == float("inf"):
                self.sheet.write_string(*place, "Inf" if value > 0 else "-Inf")
            case float() | int() if isinstance(value, float) or abs(value) < _LONGEST_WHOLE_NUMBER:
                self.sheet.write_number(*place, value)
            case datetime.date() if (value.year, value.month) >= _FIRST_EXCEL_DAY:
                self.sheet.write_datetime(
                    *place, value, self.time if isinstance(value, datetime.datetime) else self.day
                )
            case str() if value.startswith("<r>"):
                # As one string, XlsxWriter would copy this into the sheet as markup.
                self.sheet.write_rich_string(*place, "<", "r", value[2:])
            case _:
                self.sheet.write_string(*place, str(value))


def _write_stata(rows: Rows, path: Path) -> list[str]:
    import pandas

    frame = pl.DataFrame([_for_stata(column) for column in pl.concat(rows.batches)])
    dates = {name: "td" if dtype == pl.Date else "tc" for name, dtype in frame.schema.items() if dtype.is_temporal()}
    table = frame.to_pandas().astype(dict.fromkeys(frame.select(pl.col(pl.String)).columns, object))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pandas.errors.InvalidColumnName)
        table.to_stata(path, convert_dates=dates, write_index=False, version=None, time_stamp=_FIXED_TIME)
    with pandas.read_stata(path, iterator=True) as reader:
        names = zip(frame.columns, reader.variable_labels(), strict=True)
        renamed = ", ".join(f"`{old}` is `{new}`" for old, new in names if old != new)
    return [f"Stata does not allow every name, so in {path.name} {renamed}."] if renamed else []


def _for_stata(column: pl.Series) -> pl.Series:
    if column.dtype.is_float() and column.is_infinite().any():
        hint = f"make them missing: `ifelse(abs({column.name}) < Inf, {column.name}, NA)`"
        raise DataError(f"`{column.name}` has infinite values, which Stata can't hold", hint)
    if column.dtype.is_integer() and (column.cast(pl.Float64).abs() >= _LONGEST_WHOLE_NUMBER).any():
        column = column.cast(pl.String)
    if column.dtype in (pl.Boolean, pl.Null):
        return column.cast(pl.Int8)
    if column.dtype == pl.Datetime:
        return column.dt.replace_time_zone(None)
    return column.fill_null("") if column.dtype == pl.String else column


_WRITERS: dict[str, Callable[[Rows, Path], list[str]]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
    ".dta": _write_stata,
}
