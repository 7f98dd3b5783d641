"""Cuts documents into sentences or paragraphs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import accumulate

import numpy as np
import polars as pl
import regex

from .groups import Groups
from .shards import Shelf
from .table import ORIGINAL, PART, ROW, SOURCE, Table

# Puts a form feed between the units of each text.
Splitter = Callable[[pl.Series], pl.Series]

_LINE_END = r"\r\n?|[\x0b\x85\u2028]"
_BLANK_LINE = r"\n[^\S\n]*\n\s*|[\f\u2029]"
# sentencex ends a sentence at some of these.
_CUT_TITLE = (
    r"((?-u:\b)(?:Mr|Ms|Mx|Mrs|Mses|Mmes|Messrs|Dr|Drs|Prof|Sens?|Reps?|Govs?)\.[^\S\n\f]*\n?[^\S\n\f]*)\f([^\n])"
)
# What marks a list's item, a quotation or an aside to sentencex. An apostrophe inside a word does not.
_ITEM_MARK = r"^\s*(?:[^\w\s]+|\w{1,4}[.)]\s)"
_ENCLOSING_MARK = r"""["`<>„‚\p{Ps}\p{Pe}\p{Pi}”»›]|\B['’]|['’]\B"""
_CLOSING, _OPENING = r"""["'\p{Pe}\p{Pi}\p{Pf}]*""", r"""["'¿¡\p{Ps}\p{Pi}\p{Pf}]*"""
_LIKELY_END = rf"(\p{{Sentence_Terminal}}{_CLOSING}\s+|[。！？]){_OPENING}[\p{{Lu}}\p{{Lo}}]"
_LIKELY_ENDS = regex.compile(_LIKELY_END)


def paragraphs(texts: pl.Series, at_every_line: bool = False) -> pl.Series:
    return texts.str.replace_all(_LINE_END, "\n").str.replace_all(_BLANK_LINE + r"|\n" * at_every_line, "\f")


def sentences(texts: pl.Series, language: str) -> pl.Series:
    """`language` is a code of ISO 639-1."""
    from sentencex import segment

    blocks = paragraphs(texts).str.replace_all("\f", "\n\n", literal=True)
    cut = partial(segment, language)
    marked = pl.Series(["\f".join(cut(text)) for text in blocks], dtype=pl.String)
    units = marked.str.split("\f").to_frame("unit").with_row_index("row").explode("unit")
    enclosing = units["unit"].str.contains(_LIKELY_END).arg_true()
    long = units["unit"].gather(enclosing)
    recut = pl.Series(list(map(partial(_cut_inside_marks, cut), long, _without_marks(long))), dtype=pl.String)
    units = units.with_columns(units["unit"].scatter(enclosing, recut))
    marked = units.group_by("row", maintain_order=True).agg(pl.col("unit").str.join("\f"))["unit"]
    return marked.str.replace_all(_CUT_TITLE, "${1}${2}")


def _without_marks(units: pl.Series) -> pl.Series:
    """With a space for each character of a mark, so that all else keeps its place."""
    unit = pl.col(units.name)
    unlisted = unit.str.replace(_ITEM_MARK, "").str.pad_start(unit.str.len_chars())
    bare = unlisted.str.replace_all("--", "  ", literal=True).str.replace_all(_ENCLOSING_MARK, " ")
    return units.to_frame().select(bare).to_series()


def _cut_inside_marks(cut: Callable[[str], list[str]], unit: str, bare: str) -> str:
    """sentencex keeps a quotation or an item whole, however long. So it is asked again, with the marks blanked out."""
    if bare == unit:
        return unit
    ends = set(accumulate(map(len, cut(bare))))

    def marked(likely: regex.Match[str]) -> str:
        is_end = not ends.isdisjoint(range(likely.start() + 1, likely.end()))
        return likely[1] + "\f" * is_end + likely[0].removeprefix(likely[1])

    return _LIKELY_ENDS.sub(marked, unit)


def split(table: Table, splitter: Splitter, number_column: str) -> tuple[Table, int]:
    """A row for each unit that is not blank, and the number of rows that had none."""
    text, shelf = table.shape.require_text(), table.workspace.shelf
    mapped = table.map_texts(partial(_units, shelf, splitter))
    units = shelf.stack(mapped.results).rechunk()
    rows = np.concatenate(
        [rows[piece["row"].to_numpy()] for rows, piece in zip(mapped.rows, mapped.results, strict=True)]
    )
    order = np.argsort(rows, kind="stable")
    if table.height and ORIGINAL in table.frame.columns and not table.is_stored(ORIGINAL):
        # Otherwise each sentence would carry a copy of its whole document.
        table = table.with_columns([shelf.store(table.frame[ORIGINAL].cast(pl.String))])
    parts = table.with_frame(table.frame.drop(text)).take(rows[order])
    documents = Groups.of(table, [SOURCE, ROW]).within(rows[order])
    numbers = pl.Series(documents.places(documents.order([parts.frame[PART]])) + 1)
    made = [units["unit"].gather(order).alias(text), numbers.alias(number_column), numbers.cast(pl.UInt32).alias(PART)]
    frame = parts.frame.with_columns(made).select(list(dict.fromkeys([*table.frame.columns, number_column])))
    return replace(table, frame=frame), int((np.bincount(rows, minlength=table.height) == 0).sum())


def _units(shelf: Shelf, splitter: Splitter, texts: pl.Series) -> pl.DataFrame:
    units = splitter(texts).str.split("\f").to_frame("unit").with_row_index("row").explode("unit")
    return shelf.store_long(units.with_columns(pl.col("unit").str.strip_chars()).filter(pl.col("unit") != ""))
