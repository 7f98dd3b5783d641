"""What a verb's function gives back."""

from __future__ import annotations

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from ..dsl.values import as_character

if TYPE_CHECKING:
    import polars as pl

Group: TypeAlias = tuple[tuple[str, str], ...]

# The report shows a table of this many rows by itself. A longer one needs an excerpt.
SHOWN_WHOLE_ROWS = 50
_LONGEST_EXCERPT = 400


@dataclass(frozen=True)
class Figure:
    """A row of `results.csv`. A value that is None or NaN is NA."""

    metric: str
    value: float | None
    group: Group = ()
    sample: str = ""
    low: float | None = None
    high: float | None = None
    n: int | None = None

    @property
    def group_text(self) -> str:
        return ", ".join(f"{name}={label}" for name, label in self.group)


@dataclass(frozen=True)
class Note:
    """A sentence for the summary and the report. A warning is shown prominently."""

    text: str
    warning: bool = False


@dataclass(frozen=True)
class Exhibit:
    """A small table for the report, which knows how to show each `kind`."""

    kind: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]

    @classmethod
    def of(cls, kind: str, frame: pl.DataFrame) -> Exhibit:
        """Long texts are cut short, and dates become ISO text."""
        return cls(kind, tuple(frame.columns), tuple(tuple(map(_cell, row)) for row in frame.iter_rows()))

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


@dataclass(frozen=True)
class Outcome:
    """`value` is for later steps. The rest is what a reader sees."""

    value: Any = None
    figures: Sequence[Figure] = ()
    notes: Sequence[Note] = ()
    exhibits: Sequence[Exhibit] = ()


def label(value: object) -> str:
    """A value as it is written in a figure's `group`: TRUE, 2008, 2001-01-01, NA."""
    if isinstance(value, float):
        return "NA" if math.isnan(value) else as_character(float(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    return as_character(value) if isinstance(value, bool | None) else str(value)


def _cell(value: object) -> object:
    if isinstance(value, bool | int | float | None):
        return value
    text = label(value)
    return text if len(text) <= _LONGEST_EXCERPT else text[:_LONGEST_EXCERPT] + "…"
