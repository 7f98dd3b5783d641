"""stringr's functions."""

import html
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from ....dsl.patterns import as_pattern
from .. import patterns
from ..files.html import html_to_text
from .types import as_floats, as_texts, from_floats, map_distinct

_LONGEST_TEXT = 2**40


def _by_pattern(
    search: Callable[..., pl.Series], result: pl.DataType, string: pl.Series, *settings: pl.Series
) -> pl.Series:
    """A pattern and its replacement may be columns, so each different one is applied to its own rows."""
    texts = as_texts(string)
    given = pl.DataFrame([as_texts(setting).alias(str(number)) for number, setting in enumerate(settings)])
    if len(texts) and all(not column.has_nulls() and (column == column[0]).all() for column in given):
        return search(texts, *given.row(0))
    results = pl.Series(dtype=result).extend_constant(None, len(texts))
    parts = given.with_row_index("row").drop_nulls().partition_by(given.columns, as_dict=True)
    found = [search(texts.gather(part["row"]), *key) for key, part in parts.items()]
    return results.scatter(pl.concat(part["row"] for part in parts.values()), pl.concat(found)) if found else results


def _detect(template: str, string: pl.Series, pattern: pl.Series, negate: bool) -> pl.Series:
    found = _by_pattern(
        lambda texts, written: patterns.detect(texts, template.format(written)), pl.Boolean(), string, pattern
    )
    return ~found if negate else found


def _replace(every: bool, string: pl.Series, pattern: pl.Series, replacement: pl.Series | None = None) -> pl.Series:
    replace = partial(patterns.replace, every=every)
    if replacement is None:
        return _by_pattern(partial(replace, replacement=""), pl.String(), string, pattern)
    # As in stringr, a missing replacement matters only where there is a match.
    replaced = _by_pattern(replace, pl.String(), string, pattern, as_texts(replacement).fill_null(""))
    if not replacement.has_nulls():
        return replaced
    return replaced.set(replacement.is_null() & _detect("{}", string, pattern, False).fill_null(False), None)


def _with_options(literal: bool, pattern: pl.Series, **options: bool) -> pl.Series:
    letters = {"ignore_case": "i", "multiline": "m", "dotall": "s"}
    flags = "".join(letters[option] for option, is_set in options.items() if is_set)
    return map_distinct(as_texts(pattern), partial(as_pattern, literal=literal, flags=flags), pl.String())


def _join(*columns: pl.Series, sep: str = "") -> pl.Series:
    return pl.select(pl.concat_str([as_texts(column) for column in columns], separator=sep)).to_series()


def _paste(*columns: pl.Series, sep: str = "") -> pl.Series:
    return _join(*(as_texts(column).fill_null("NA") for column in columns), sep=sep)


def _trim(string: pl.Series, side: str) -> pl.Series:
    texts = as_texts(string).str
    return {"both": texts.strip_chars, "left": texts.strip_chars_start, "right": texts.strip_chars_end}[side]()


def _squish(string: pl.Series) -> pl.Series:
    # A lone space is left as it is: it is nearly every match, and each match costs.
    return as_texts(string).str.strip_chars().str.replace_all(r"\s{2,}|[^\S ]", " ")


def _characters(string: pl.Series, start: pl.Series, end: pl.Series, counts_back: bool = True) -> pl.Series:
    texts = as_texts(string)
    first, last = (np.trunc(as_floats(place)).clip(-_LONGEST_TEXT, _LONGEST_TEXT) for place in (start, end))
    if counts_back and ((first < 0) | (last < 0)).any():
        beyond = as_floats(_length(texts)) + 1
        first, last = (np.where(place < 0, beyond + place, place) for place in (first, last))
    skipped = np.maximum(first - 1, 0)
    lengths = from_floats(np.maximum(last - skipped, 0)).cast(pl.Int64)
    cut = pl.lit(texts).str.slice(from_floats(skipped).cast(pl.Int64), lengths)
    return pl.select(pl.when(lengths.is_not_null()).then(cut)).to_series()


def _length(texts: pl.Series) -> pl.Series:
    return as_texts(texts).str.len_chars().cast(pl.Int64)


def _in_python(function: Callable[[str], str], x: pl.Series) -> pl.Series:
    return pl.Series([text and function(text) for text in as_texts(x)], dtype=pl.String)


def _unescape(x: pl.Series) -> pl.Series:
    texts = as_texts(x)
    rows = texts.str.contains("&", literal=True).arg_true()
    return texts.clone().scatter(rows, _in_python(html.unescape, texts.gather(rows))) if len(rows) else texts


FUNCTIONS: dict[str, Callable[..., pl.Series]] = {
    "tolower": lambda x: as_texts(x).str.to_lowercase(),
    "toupper": lambda x: as_texts(x).str.to_uppercase(),
    "nchar": lambda x: _length(x),
    "str_to_lower": lambda string: as_texts(string).str.to_lowercase(),
    "str_to_upper": lambda string: as_texts(string).str.to_uppercase(),
    "str_length": lambda string: _length(string),
    "paste0": _paste,
    "paste": _paste,
    "str_c": _join,
    "str_detect": partial(_detect, "{}"),
    "str_starts": partial(_detect, r"\A(?:{})"),
    "str_ends": partial(_detect, "(?:{})$"),
    "str_count": lambda string, pattern: _by_pattern(patterns.count, pl.Int64(), string, pattern),
    "str_extract": lambda string, pattern, group: _by_pattern(
        partial(patterns.first_match, group=group), pl.String(), string, pattern
    ),
    "str_remove": partial(_replace, False),
    "str_remove_all": partial(_replace, True),
    "str_replace": partial(_replace, False),
    "str_replace_all": partial(_replace, True),
    "fixed": partial(_with_options, True),
    "regex": partial(_with_options, False),
    "str_squish": _squish,
    "str_trim": _trim,
    "str_sub": _characters,
    "substr": lambda x, start, stop: _characters(x, start, stop, counts_back=False),
    "html_unescape": _unescape,
    "strip_html": partial(_in_python, html_to_text),
}
