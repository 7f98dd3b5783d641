"""One table from one or more files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import polars as pl

from ....dsl.diagnostics import listing
from ...errors import DataError
from ..hashing import stable_hash
from ..shards import text_bytes
from ..table import DOC_ID, ROW, SOURCE, Table, Workspace, with_row_ids
from .column_types import DecimalMark, parse_numbers, type_column, why_still_text
from .documents import document_batches
from .formats import is_document, open_source
from .source import ReadOptions, Source

DOCUMENT_TEXT = "text"
# A column whose values are longer than this on average is not one of numbers, and need not be loaded to find out.
_LONGEST_TYPED_BYTES = 64
_MAX_NOTES = 20
_TOTAL = re.compile(r"\s*(grand )?totals?:?\s*", re.IGNORECASE)
_ISO_DAY = r"^\d{4}-\d\d-\d\d$"


class File(NamedTuple):
    """`name` is the path as the study would write it, the same on every machine. `label` fills the `.id` column."""

    path: str
    name: str
    label: str


@dataclass(frozen=True)
class Request:
    """What to read. `text` names a corpus's text column, and is None for any other table."""

    files: Sequence[File]
    options: ReadOptions = field(default_factory=ReadOptions)
    label_column: str | None = None
    text: str | None = None

    @property
    def labels(self) -> list[str]:
        return [self.label_column] if self.label_column else []

    def holds_documents(self) -> bool:
        """Whether each file is one document, and not a table."""
        kinds = {is_document(file.name, self.options): file for file in self.files} if self.text else {}
        if len(kinds) > 1:
            raise DataError(
                f"{kinds[True].name} is a document and {kinds[False].name} is not, and one corpus can't read both",
                'pick one kind with a glob, such as "speeches/*.txt"; read a table of metadata apart, and join it',
            )
        return True in kinds


def peek_columns(request: Request) -> tuple[list[str], bool]:
    """The column names, from the headers alone, and whether the rows may bring more."""
    if request.holds_documents():
        return _with_labels([DOC_ID, request.text or DOCUMENT_TEXT], request), False
    sources = [open_source(Path(file.path), request.options) for file in request.files]
    return _all_columns(sources, request), any(source.may_have_more_columns for source in sources)


def read_table(request: Request, workspace: Workspace) -> tuple[Table, list[str]]:
    """The files' rows in order, and what their reader should be told about them."""
    if request.holds_documents():
        return Table.from_batches(_document_frames(request), workspace), []
    notes: list[str] = []
    sources = [open_source(Path(file.path), request.options) for file in request.files]
    types = _agreed_types(sources) | dict.fromkeys(filter(None, [request.text, request.label_column]), pl.String())
    table = Table.from_batches(_frames(request, sources, types, notes), workspace)
    untyped = [name for name in table.columns if name not in types and _is_short(table.frame[name])]
    table = table.with_columns([_typed(text, sources, notes) for text in table.select(untyped)])
    if request.options.na:
        numeric = [name for name in table.columns if table.dtype(name).is_numeric()]
        table = table.with_columns([_without_codes(table.column(name), request.options.na) for name in numeric])
    notes += _absent_columns(request, sources)
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [f"There are {len(notes) - _MAX_NOTES:,} more notes like these."]
    return table, notes


def _with_labels(columns: list[str], request: Request) -> list[str]:
    if request.label_column in columns:
        raise DataError(f"there is already a column `{request.label_column}`", "give `.id` another name")
    return [*request.labels, *columns]


def _all_columns(sources: Sequence[Source], request: Request) -> list[str]:
    return _with_labels(list(dict.fromkeys(name for source in sources for name in source.columns)), request)


def _agreed_types(sources: Sequence[Source]) -> dict[str, pl.DataType]:
    """The types on which all files agree. Any other column goes through text, and is typed as a whole."""
    given: dict[str, set[pl.DataType | None]] = {}
    for source in sources:
        for name in source.columns:
            given.setdefault(name, set()).add(source.types.get(name))
    unseen = {None} if any(source.may_have_more_columns for source in sources) else set()
    return {name: dtype for name, dtypes in given.items() if len(dtypes | unseen) == 1 for dtype in dtypes if dtype}


def _frames(
    request: Request, sources: Sequence[Source], types: dict[str, pl.DataType], notes: list[str]
) -> Iterator[pl.DataFrame]:
    # An empty frame comes first, to fix the columns' order and to keep those of a file with no rows.
    schema = {name: types.get(name, pl.String()) for name in _all_columns(sources, request)}
    yield with_row_ids(pl.DataFrame(schema=schema), "")
    for file, source in zip(request.files, sources, strict=True):
        rows, seen = 0, set(source.columns)
        last_row: list[tuple[str | None, ...]] = []
        for batch in source.batches(notes):
            seen.update(_with_labels(batch.columns, request))
            conformed = _conformed(batch, types, request)
            labelled = conformed.with_columns(pl.lit(file.label).alias(name) for name in request.labels)
            yield with_row_ids(labelled, file.name, rows)
            rows += batch.height
            last_row = batch.tail(1).select(pl.col(pl.String)).rows() or last_row
        if any(_TOTAL.fullmatch(cell or "") for row in last_row for cell in row[:2]):
            notes.append(f"The last row of {file.name} seems to be a total, and was read as data. `filter()` drops it.")
        if request.text and request.text not in seen:
            raise DataError(
                f"{file.name} has no column `{request.text}`, which is to be the text",
                "read files that name their text differently apart, `rename()` it, and join them with `bind_rows()`",
            )


def _conformed(batch: pl.DataFrame, types: dict[str, pl.DataType], request: Request) -> pl.DataFrame:
    batch = batch.cast({name: types.get(name, pl.String()) for name in batch.columns})
    if request.options.na:
        texts = [pl.col(name) for name, dtype in batch.schema.items() if dtype == pl.String and name != request.text]
        batch = batch.with_columns(
            pl.when(~text.str.strip_chars().is_in(request.options.na)).then(text) for text in texts
        )
    if request.text:
        document = pl.col(request.text).fill_null("") if request.text in batch.columns else pl.lit("")
        batch = batch.with_columns(document.alias(request.text))
    return batch


def _without_codes(numbers: pl.Series, na: Sequence[str]) -> pl.Series:
    """A code is missing however the file has it: `-99` may be stored as a number, or written `-99.0`."""
    codes = parse_numbers(pl.Series(na)).drop_nulls()
    return numbers.set(numbers.cast(pl.Float64).is_in(codes.implode()).fill_null(False), None)


def _is_short(held: pl.Series) -> bool:
    values = held.drop_nulls().to_frame()
    return bool(text_bytes(values).sum() <= _LONGEST_TYPED_BYTES * values.height)


def _typed(text: pl.Series, sources: Sequence[Source], notes: list[str]) -> pl.Series:
    holders = [source for source in sources if text.name in source.columns] or sources
    decimal = _shared_mark({source.decimal for source in holders}, text)
    typed = type_column(text, decimal)
    if typed.dtype != pl.String:
        return typed
    has_dates = all(source.has_dates or source.types.get(text.name, pl.String()).is_temporal() for source in holders)
    if has_dates and (dates := _as_dates(text)) is not None:
        return dates
    notes.extend(filter(None, [why_still_text(text, decimal)]))
    return text


def _shared_mark(marks: set[DecimalMark], text: pl.Series) -> DecimalMark:
    """Where the files differ, a comma may mark thousands in one of them, and a point in another."""
    if len(marks) == 1:
        return marks.pop()
    return "." if text.str.contains(",", literal=True).any() else "either"


def _as_dates(text: pl.Series) -> pl.Series | None:
    """The dates or times that a reader passed on in ISO form, if every value is one."""
    times = text.str.replace(_ISO_DAY, "${0} 00:00:00").str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False)
    if times.null_count() > text.null_count():
        return None
    return times.dt.date() if text.str.contains(_ISO_DAY).all() else times


def _absent_columns(request: Request, sources: Sequence[Source]) -> Iterator[str]:
    columns = [name for name in _all_columns(sources, request) if name != request.label_column]
    for file, source in zip(request.files, sources, strict=True):
        if not source.may_have_more_columns and (absent := [name for name in columns if name not in source.columns]):
            yield f"{file.name} lacks {listing(absent)}, which other files have. Its rows have NA there."


def _document_frames(request: Request) -> Iterator[pl.DataFrame]:
    done = 0
    for texts in document_batches([file.path for file in request.files], request.options.encoding):
        files = request.files[done : done + len(texts)]
        done += len(texts)
        stems = [file.name.rpartition("/")[2].rpartition(".")[0] for file in files]
        columns = [*([file.label for file in files] for _ in request.labels), stems, texts]
        names = _with_labels([DOC_ID, request.text or DOCUMENT_TEXT], request)
        frame = pl.DataFrame(dict(zip(names, columns, strict=True)), schema=dict.fromkeys(names, pl.String))
        # Each file is a source of one row, so a document keeps its id when others are added.
        sources = pl.Series(SOURCE, [stable_hash(file.name.encode()) for file in files], pl.UInt64)
        yield with_row_ids(frame, "").with_columns(sources, pl.lit(0, pl.Int64).alias(ROW))
