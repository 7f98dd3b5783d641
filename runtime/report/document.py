"""What a report is made of, apart from how it is set. Captions and sentences mark names with `backticks`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from .charts.chart import Chart

_MOST_COLUMNS = 8
_PROSE_LENGTH = 40


@dataclass(frozen=True)
class Entry:
    """A table's cell. `under` is set beneath it, as an interval or a standard error is."""

    text: str
    under: str = ""
    is_number: bool = False
    strong: bool = False


@dataclass(frozen=True)
class Table:
    """`name` is the stem of its file, before that is made safe. A `folded` table opens on a click."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    note: str = ""
    folded: bool = False
    # How many of the last rows are set off by a rule.
    footer_rows: int = 0

    def holds_numbers(self, column: int) -> bool:
        return any(row[column].is_number for row in self.rows)

    def holds_under(self, column: int) -> bool:
        return any(row[column].under for row in self.rows)

    @property
    def is_roomy(self) -> bool:
        """Whether intervals fit beside their values on a page. Standard errors stay beneath, by custom."""
        unders = sum(map(self.holds_under, range(len(self.header))))
        has_errors = any(entry.under.startswith("(") for row in self.rows for entry in row)
        return not has_errors and len(self.header) + 2 * unders <= _MOST_COLUMNS

    @property
    def leads_with_prose(self) -> bool:
        return sum(len(row[0].text) for row in self.rows) > _PROSE_LENGTH * len(self.rows)

    def parts(self, most: int = _MOST_COLUMNS) -> Iterator[list[int]]:
        """The columns in runs that fit a page, each led by the first column."""
        others = range(1, len(self.header))
        count = max(1, -(-len(others) // (most - 1)))
        for part in range(count):
            yield [0, *others[part * len(others) // count : (part + 1) * len(others) // count]]


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    chart: Chart
    note: str = ""


@dataclass(frozen=True)
class Excerpt:
    before: str
    match: str = ""
    after: str = ""
    source: str = ""


@dataclass(frozen=True)
class Excerpts:
    """Passages from documents, under headings. The first of each shows, and the rest open on a click."""

    caption: str
    groups: Sequence[tuple[str, Sequence[Excerpt]]]


@dataclass(frozen=True)
class Paragraph:
    text: str
    warning: bool = False


Block: TypeAlias = Table | Picture | Excerpts | Paragraph


@dataclass(frozen=True)
class Part:
    """What one step found, or with no `step` what several did."""

    blocks: Sequence[Block]
    step: str = ""
    heading: str = ""
    exploratory: bool = False


@dataclass(frozen=True)
class Section:
    heading: str
    parts: Sequence[Part]


def one_line(text: str) -> str:
    """One line, without the characters that XML and TeX refuse, or that would reverse the text around them."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+", " ", text)


def shortened(text: str, longest: int) -> str:
    """Cut between words, where that loses little."""
    if len(text) <= longest:
        return text
    words = text[:longest].rpartition(" ")[0]
    return (words if len(words) > 0.85 * longest else text[: longest - 1]).rstrip(" …") + "…"
