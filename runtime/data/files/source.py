"""What every reader takes and gives."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from ....dsl.selection import HIDDEN
from ...errors import DataError
from .column_types import DecimalMark

BATCH_BYTES = 32_000_000
# How many records a reader looks at to find the header.
HEAD_RECORDS = 100


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read()`. None leaves the choice to the reader."""

    sheet: str | int | None = None
    encoding: str = "utf-8"
    delim: str | None = None
    skip: int | None = None
    quote: str | None = None
    na: tuple[str, ...] = ()
    decimal: DecimalMark | None = None

    @property
    def decimal_beside_numbers(self) -> DecimalMark:
        """For a format that has numbers of its own: those come with a point, however its text spells one."""
        return "either" if self.decimal == "," else "."


@dataclass(frozen=True)
class Source:
    """A file whose header has been read.

    `batches` reads the rows, and adds to the list that it is given anything that the reader should be told. A column
    in `types` comes with that type. Every other comes as text, to be typed once all its values are in.
    """

    columns: list[str]
    batches: Callable[[list[str]], Iterator[pl.DataFrame]]
    types: Mapping[str, pl.DataType] = field(default_factory=dict)
    decimal: DecimalMark = "."
    has_dates: bool = False
    may_have_more_columns: bool = False


def has_value(cell: str | None) -> bool:
    return bool(cell and cell.strip())


def find_header(records: Sequence[Sequence[str | None]]) -> int | None:
    """The first record with anything past its first cell; those above it are titles."""
    return next((number for number, cells in enumerate(records) if any(map(has_value, cells[1:]))), None)


def first_filled(records: Sequence[Sequence[str | None]], path: Path) -> int:
    for number, cells in enumerate(records):
        if any(map(has_value, cells)):
            return number
    raise DataError(f"{path.name} has no header and no rows", "check that it is the right file, and `skip` if given")


def column_names(header: Sequence[str | None], path: Path) -> list[str]:
    """A header's cells as names. A cell without one is named by its position, as readr does: `...3`."""
    names = [usable_name((cell or "").strip()) or f"...{position}" for position, cell in enumerate(header, start=1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(
            f"{path.name} has two columns with the same name",
            "rename one of them in the file; if the header is further down, give the lines above it as `skip`",
            f"The name is `{repeated[0][:80]}`.",
        )
    return names


def usable_name(name: str) -> str:
    """With an X before it, as in R, if Polars would take it for a pattern of names, or a table would hide it."""
    is_pattern = name == "*" or (name.startswith("^") and name.endswith("$"))
    return f"X{name}" if is_pattern or name.startswith(HIDDEN) else name


def without_empty_rows(batches: Iterator[pl.DataFrame], path: Path, notes: list[str]) -> Iterator[pl.DataFrame]:
    """Drops the rows that have no value at all, which spreadsheets leave between and under their data."""
    dropped = 0
    for batch in batches:
        kept = batch.filter(pl.any_horizontal(pl.all().str.contains(r"\S")))
        dropped += batch.height - kept.height
        yield kept
    note_empty_rows(dropped, path, notes)


def note_empty_rows(dropped: int, path: Path, notes: list[str]) -> None:
    if dropped:
        notes.append(f"Rows of {path.name} with no value at all were left out: {dropped:,}.")


def note_titles(records_above: Sequence[Sequence[str | None]], path: Path, notes: list[str]) -> None:
    if titles := sum(any(map(has_value, cells)) for cells in records_above):
        notes.append(f"Lines of {path.name} above its header were taken for titles and left out: {titles}.")


@contextmanager
def reading_as(kind: str, path: Path, *faults: type[BaseException]) -> Iterator[None]:
    """Turns a library's complaint about a file's bytes into an error that names the file."""
    try:
        yield
    except (FileNotFoundError, IsADirectoryError, PermissionError) as fault:
        raise DataError(
            f"{path.name} can't be opened: {fault.strerror or 'no access'}",
            "check the path and its permissions, and close the file in any other program",
        ) from None
    except faults as fault:
        raise DataError(
            f"{path.name} can't be read as {kind}",
            "it may be cut short, or be another kind of file under this name; save or download it again",
            str(fault).partition("\n")[0][:200],
        ) from None
