"""A table: light columns in memory, long text in shards, and a hidden id on every row."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...dsl.expression import Column
from ...dsl.selection import HIDDEN as HIDDEN
from ...dsl.selection import HOLDOUT as HOLDOUT
from ...dsl.selection import renamed
from ...dsl.shape import Shape
from .batching import in_runs
from .hashing import digests, letter_hashes, stable_hash
from .shards import Map, Shelf, is_stored, map_in_turn, text_bytes

T = TypeVar("T")

# A row's id: a hash of the name of its source, its row there, and its part after `sentences()` (else 0).
SOURCE, ROW, PART = ROW_ID = (HIDDEN + "source", HIDDEN + "row", HIDDEN + "part")
# The text as `corpus()` first read it, from which the fingerprint comes.
ORIGINAL = HIDDEN + "original"
# A hash of `holdout()`'s `group`, kept apart so that no later step changes it.
HOLDOUT_GROUP = HIDDEN + "group"
# What `holdout()` decided. `.holdout` only shows it, so a file's column of that name decides nothing.
HELD_OUT = HIDDEN + "held_out"
DOC_ID = "doc_id"


@dataclass(frozen=True)
class Workspace:
    """Where shards are kept, and who works on them. `map` may send its function to another machine."""

    shelf: Shelf
    map: Map = map_in_turn


@dataclass(frozen=True)
class Mapped(Generic[T]):
    """One result for each piece of a table, and the table's rows that the piece held. There is at least one piece."""

    results: list[T]
    rows: list[NDArray[np.int64]]

    @property
    def order(self) -> NDArray[np.int64] | None:
        """Indexes the pieces' stacked rows into the table's order. None if they are in that order already."""
        stacked = np.concatenate(self.rows)
        return None if (np.diff(stacked) > 0).all() else np.argsort(stacked)


@dataclass(frozen=True)
class Table:
    """`frame` has the hidden columns too, and a handle in place of each stored text.

    Move rows and columns about in `frame`, through `with_frame`. Read values through `column`, `select` and the maps.
    """

    frame: pl.DataFrame
    workspace: Workspace
    text: str | None = None

    @classmethod
    def new(cls, frame: pl.DataFrame, workspace: Workspace, source: str = "") -> Table:
        """A table of new rows. Tables with the same `source` have the same row ids."""
        return cls(with_row_ids(workspace.shelf.store_long(frame), source), workspace)

    @classmethod
    def from_batches(cls, batches: Iterable[pl.DataFrame], workspace: Workspace) -> Table:
        """Stack one or more frames that have row ids, moving long text to shards as they come."""
        shelf = workspace.shelf
        # Many small files must not make many small shards.
        runs = in_runs(batches, lambda batch: int(text_bytes(batch).sum()), shelf.shard_bytes // 2)
        return cls(shelf.stack([shelf.store_long(shelf.stack(run)) for run in runs]).rechunk(), workspace)

    def with_frame(self, frame: pl.DataFrame) -> Table:
        """Other rows or columns of the same kind. It stops being a corpus if the text column is gone."""
        return replace(self, frame=frame, text=self.text if self.text in frame.columns else None)

    def with_columns(self, columns: Iterable[pl.Series]) -> Table:
        return self.with_frame(self.frame.with_columns(columns))

    def with_sources(self, sources: Mapping[str, str]) -> Table:
        """Only these columns, each taken from the one that it maps to. The hidden ones stay."""
        hidden = [column for column in self.frame.iter_columns() if column.name.startswith(HIDDEN)]
        frame = pl.DataFrame([*(self.frame.get_column(old).alias(new) for new, old in sources.items()), *hidden])
        return replace(self, frame=frame, text=renamed(self.shape, dict(sources), False).text)

    def with_held_out(self, held_out: NDArray[np.bool_]) -> Table:
        return self.with_columns(pl.Series(name, held_out, pl.Boolean) for name in (HOLDOUT, HELD_OUT))

    def as_corpus(self, text: str) -> Table:
        """Mark the text column. The first text that is marked gives the fingerprints for good."""
        original = [] if ORIGINAL in self.frame.columns else [self.frame[text].alias(ORIGINAL)]
        return replace(self.with_columns(original), text=text)

    def take(self, rows: NDArray[Any] | Sequence[int] | pl.Series) -> Table:
        """Rows by position, or where a mask is true."""
        rows = pl.Series(rows, dtype=None if len(rows) else pl.UInt32)
        return self.with_frame(self.frame.filter(rows) if rows.dtype == pl.Boolean else self.frame[rows])

    @property
    def height(self) -> int:
        return self.frame.height

    @property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if not name.startswith(HIDDEN)]

    @property
    def shape(self) -> Shape:
        return Shape(tuple(self.columns), self.text)

    def is_stored(self, name: str) -> bool:
        return is_stored(self.frame[name])

    def dtype(self, name: str) -> pl.DataType:
        column = self._held([name]).to_series()
        return pl.String() if is_stored(column) else column.dtype

    def column(self, name: str) -> pl.Series:
        return self.select([name]).to_series()

    def select(self, names: Sequence[str] | None = None) -> pl.DataFrame:
        """These columns, by default all that a user sees, in memory. For much text, use a map or `batches`."""
        return self.workspace.shelf.load(self._held(names))

    def batches(self, names: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """As `select`, in order, a shard's worth at a time."""
        held, shelf = self._held(names), self.workspace.shelf
        return (shelf.load(held.slice(*run)) for run in shelf.cut(held))

    def map_frames(self, names: Sequence[str], function: Callable[[pl.DataFrame], T]) -> Mapped[T]:
        """Call a picklable function on pieces of about a shard each. Rows that share a shard go together."""
        held, shelf = self._held(names), self.workspace.shelf
        rows = _by_shard(held)
        held = held if (np.diff(rows) > 0).all() else held[rows]
        runs = shelf.cut(held)
        results = self.workspace.map(partial(_on_piece, shelf, function), [held.slice(*run) for run in runs])
        return Mapped(results, [rows[start : start + length] for start, length in runs])

    def map_texts(self, function: Callable[[pl.Series], T]) -> Mapped[T]:
        """As `map_frames`, on a corpus's texts. A missing text is passed as an empty one."""
        return self.map_frames([self.shape.require_text()], partial(_on_texts, function))

    def compute(self, names: Sequence[str], function: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
        """New columns from a function that gives one row for each row. Long text comes back as handles."""
        shelf = self.workspace.shelf
        mapped = self.map_frames(names, partial(_storing, shelf, function))
        stacked, order = shelf.stack(mapped.results).rechunk(), mapped.order
        return stacked if order is None else stacked[order]

    def keys(self, names: Sequence[str]) -> pl.DataFrame:
        """These columns, with a 128-bit hash in place of each stored text: equal keys mean equal values."""
        held = self._held(names)
        stored = [column.name for column in held.iter_columns() if is_stored(column)]
        return held.with_columns(self.compute(stored, digests)) if stored else held

    def held_out(self) -> NDArray[np.bool_] | None:
        """Which rows are held out, or None without `holdout()`. In a draft none is, for they are gone."""
        return self.frame[HELD_OUT].fill_null(False).to_numpy() if HELD_OUT in self.frame.columns else None

    def documents(self) -> NDArray[np.int64]:
        """A number for each row's document, from 0 in order of first appearance. Its sentences share it."""
        return first_appearance(self.frame.select(SOURCE, ROW))

    def default_clusters(self) -> NDArray[np.int64] | None:
        """Numbers for the holdout's `group`, or after `sentences()` for the document. None if there is neither."""
        if HOLDOUT_GROUP in self.frame.columns:
            # Rows that were joined or stacked on later may have no group.
            document = pl.when(pl.col(HOLDOUT_GROUP).is_null()).then(pl.col(SOURCE, ROW))
            return first_appearance(self.frame.select(HOLDOUT_GROUP, document))
        return self.documents() if (self.frame[PART] > 0).any() else None

    def fingerprints(self) -> pl.Series:
        """A 64-bit hash of each document's text as first read, lower-cased, letters only. Null with no letters."""
        if ORIGINAL not in self.frame.columns:
            return pl.Series("fingerprint", dtype=pl.UInt64).extend_constant(None, self.height)
        texts = first_appearance(self.frame.select(ORIGINAL))
        distinct = self.take(np.unique(texts, return_index=True)[1])
        return distinct.compute([ORIGINAL], letter_hashes).to_series().gather(texts)

    def _held(self, names: Sequence[str] | None) -> pl.DataFrame:
        names = self.columns if names is None else list(dict.fromkeys(names))
        try:
            return pl.DataFrame([self.frame.get_column(name) for name in names])
        except pl.exceptions.ColumnNotFoundError:
            # Only now, since listing a wide table's columns for each one that is asked for takes quadratic time.
            self.shape.require(*(Column(name) for name in names if not name.startswith(HIDDEN)))
            raise


def with_row_ids(frame: pl.DataFrame, source: str, first_row: int = 0) -> pl.DataFrame:
    """Give rows their ids. `source` must not depend on the machine: a path as the study writes it will do."""
    rows = pl.int_range(first_row, first_row + frame.height, dtype=pl.Int64, eager=True)
    return frame.with_columns(rows.alias(ROW)).with_columns(
        pl.lit(stable_hash(source.encode()), pl.UInt64).alias(SOURCE), pl.lit(0, pl.UInt32).alias(PART)
    )


def first_appearance(keys: pl.DataFrame) -> NDArray[np.int64]:
    """Numbers equal rows alike, from 0 in order of first appearance. Missing values equal each other."""
    keys = pl.DataFrame([column.alias(f"key{number}") for number, column in enumerate(keys.iter_columns())])
    first = keys.with_row_index("row").select(pl.col("row").min().over(keys.columns)).to_series().to_numpy()
    numbers: NDArray[np.int64] = np.cumsum(first == np.arange(len(first)), dtype=np.int64) - 1
    return numbers.take(first)


def _by_shard(frame: pl.DataFrame) -> NDArray[np.int64]:
    stored = next((column for column in frame.iter_columns() if is_stored(column)), None)
    if stored is None:
        return np.arange(frame.height)
    shards = stored.struct.field("shard").fill_null(strategy="forward")
    return np.argsort(first_appearance(shards.to_frame()), kind="stable")


def _on_piece(shelf: Shelf, function: Callable[[pl.DataFrame], T], piece: pl.DataFrame) -> T:
    return function(shelf.load(piece))


def _on_texts(function: Callable[[pl.Series], T], piece: pl.DataFrame) -> T:
    texts = piece.to_series().cast(pl.String)
    return function(texts.fill_null("") if texts.has_nulls() else texts)


def _storing(shelf: Shelf, function: Callable[[pl.DataFrame], pl.DataFrame], piece: pl.DataFrame) -> pl.DataFrame:
    return shelf.store_long(function(piece))
