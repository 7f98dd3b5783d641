"""Tables from files, and tables written in place."""

from collections import Counter
from typing import cast

import polars as pl

from ...dsl.values import DataPath, Named, Vector
from ...dsl.verbs.sources import MORE_COLUMNS, Corpus, Read, Tibble
from ..data.files.column_types import DecimalMark
from ..data.files.source import ReadOptions
from ..data.files.tables import File, Request, peek_columns, read_table
from ..data.table import DOC_ID, PART, Table
from ..engine.functions import peeks, runs
from ..engine.inputs import as_recorded
from ..engine.run import Run
from ..errors import DataError
from ..outcome import Note, Outcome, label

_DTYPES: dict[type, pl.DataType] = {str: pl.String(), float: pl.Float64(), bool: pl.Boolean()}


@peeks(Read, Corpus)
def header(node: Read | Corpus, run: Run) -> tuple[str, ...]:
    columns, may_have_more = peek_columns(_request(node, run))
    return (*columns, MORE_COLUMNS) if may_have_more else tuple(columns)


@runs(Read)
def read(node: Read | Corpus, run: Run) -> Outcome:
    table, notes = read_table(_request(node, run), run.workspace)
    return Outcome(table, notes=[Note(text) for text in notes])


@runs(Corpus)
def corpus(node: Corpus, run: Run) -> Outcome:
    given = read(node, run) if isinstance(node.source, tuple) else Outcome(run.table(node.source))
    table: Table = given.value
    table.shape.require(*filter(None, [node.text, node.id]))
    text = node.text.name
    if table.dtype(text) != pl.String or table.frame[text].has_nulls():
        table = table.with_columns(table.compute([text], _as_documents))
    if node.id or (DOC_ID in table.columns and node.files()):
        named_by = node.id.name if node.id else DOC_ID
        _check_ids(table, named_by)
        ids = table.frame[named_by]
    elif DOC_ID in table.columns:
        ids = table.frame[DOC_ID]
    else:
        ids = _row_numbers(table)
    frame = table.frame.with_columns(ids.alias(DOC_ID)).select(DOC_ID, pl.exclude(DOC_ID))
    return Outcome(table.with_frame(frame).as_corpus(text), notes=given.notes)


@runs(Tibble)
def tibble(node: Tibble, run: Run) -> Outcome:
    frame = pl.DataFrame({column.name: _column(column.value, node.height) for column in node.columns})
    return Outcome(Table.new(frame, run.workspace, node.digest))


def _column(vector: Vector, height: int) -> pl.Series:
    # As in R, NA alone is logical.
    kind = next((type(value) for value in vector.values if value is not None), bool)
    return pl.Series(vector.values * (height if len(vector.values) == 1 else 1), dtype=_DTYPES[kind])


def _request(node: Read | Corpus, run: Run) -> Request:
    paths = cast(tuple[Named[DataPath], ...], node.path if isinstance(node, Read) else node.source)
    files = []
    for path in paths:
        found = run.files.find(path.value)
        package = f"{path.value.package}:" if path.value.package else ""
        names = map(as_recorded, found.names)
        files += [File(at, package + name, path.name or name) for at, name in zip(found.locations, names, strict=True)]
    for name, count in Counter(file.name for file in files).most_common(1):
        if count > 1:
            raise DataError(f"`{name}` is among the files twice, so its rows would be too", "list each file once")
    decimal = cast(DecimalMark | None, node.decimal)
    options = ReadOptions(node.sheet, node.encoding, node.delim, node.skip, node.quote, node.na or (), decimal)
    return Request(files, options, node.label_column, node.text.name if isinstance(node, Corpus) else None)


def _row_numbers(table: Table) -> pl.Series:
    """Training rows come first, so that each keeps in the registered run the number that a draft gave it."""
    held_out = table.held_out()
    sides = pl.zeros(table.height, pl.Boolean, eager=True) if held_out is None else pl.Series(held_out)
    return sides.rank("ordinal").cast(pl.Int64)


def _as_documents(piece: pl.DataFrame) -> pl.DataFrame:
    values = piece.to_series()
    if values.dtype != pl.String:
        values = pl.Series(values.name, [None if value is None else label(value) for value in values], pl.String)
    return values.fill_null("").to_frame()


def _check_ids(table: Table, name: str) -> None:
    """The sentences of a document share its id, also in a table of them that was exported and is read again."""
    keys = table.select([name, PART, *(["part"] if "part" in table.columns else [])])
    ids = keys[name]
    if ids.has_nulls():
        evidence = f"The first is row {ids.is_null().arg_true()[0] + 1:,}, of {ids.null_count():,}."
        raise DataError(f"some documents have no `{name}`", "name a column with a value in every row as `id`", evidence)
    if len(repeated := keys.is_duplicated().arg_true()):
        value = ids[repeated[0]]
        first, second = (ids == value).arg_true().head(2) + 1
        raise DataError(
            f"`{name}` is the same for several documents, so it cannot be their id",
            'name another `id`; for text files, their paths: `.id = "file", id = file`; '
            "to drop copies, write `read(...) |> distinct() |> corpus(...)`",
            f"`{label(value)[:80]}` is in rows {first:,} and {second:,}; {len(repeated):,} rows share an id.",
        )
