"""Stata's .dta files. A variable with value labels is read as its labels."""

import codecs
import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from ...errors import DataError
from .source import ReadOptions, Source, reading_as

_BATCH_ROWS = 10_000
_FAULTS = (ValueError, struct.error, KeyError, IndexError, OverflowError, OSError)
# Files from Stata 14 on are UTF-8, and start so. Older ones do not say what their encoding is.
_UTF8_START = re.compile(rb"<stata_dta><header><release>(?!117)")
_UTF8_AS_LATIN1 = r"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}"


def open_stata(path: Path, options: ReadOptions) -> Source:
    with _reader(path) as reader:
        names = list(reader.variable_labels())
        first: Any = next(reader, {})
    strings = [name for name in first if pl.Series(first[name]).dtype == pl.String]

    with path.open("rb") as file:
        is_old = not _UTF8_START.match(file.read(64))

    def batches(notes: list[str]) -> Iterator[pl.DataFrame]:
        with _reader(path) as reader:
            label_sets = reader.value_labels()
            # pandas applies labels only where no two codes share one, and has no public list of whose they are.
            labels = [label_sets.get(set_name, {}) for set_name in reader._lbllist]
        with _reader(path) as reader:
            for chunk in reader:
                texts = [_as_text(pl.Series(name, chunk[name]), own) for name, own in zip(names, labels, strict=True)]
                yield pl.DataFrame([_decoded(text, path, options.encoding) for text in texts] if is_old else texts)

    return Source(names, batches, types=dict.fromkeys(strings, pl.String()), has_dates=True)


@contextmanager
def _reader(path: Path) -> Iterator[Any]:
    import pandas

    with (
        reading_as("a Stata file", path, *_FAULTS),
        pandas.read_stata(path, chunksize=_BATCH_ROWS, convert_categoricals=False) as reader,
    ):
        yield reader


def _as_text(values: pl.Series, labels: Mapping[int, str]) -> pl.Series:
    if values.dtype == pl.Datetime:
        return values.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    text = values.cast(pl.String)
    if values.dtype.is_numeric():
        # pandas makes whole numbers decimals wherever one is missing. A code without a label stays a number.
        text = text.str.strip_suffix(".0").replace({str(code): label for code, label in labels.items()})
    return text.replace("", None)


def _decoded(texts: pl.Series, path: Path, encoding: str) -> pl.Series:
    """pandas reads an old file as Latin-1, which lacks the curly quotes and dashes that Stata for Windows wrote."""
    rows = (texts.str.len_bytes() > texts.str.len_chars()).arg_true()
    if codecs.lookup(encoding).name == "utf-8":
        encoding = "windows-1252"
        if len(rows) and texts[rows].str.contains(_UTF8_AS_LATIN1).all():
            raise DataError(
                f"{path.name} is from Stata 13 or earlier, which states no encoding, and its text seems to be UTF-8",
                'if it is, say `encoding = "utf-8-sig"`; otherwise name its encoding, such as "windows-1252"',
            )
    try:
        decoded = [text.encode("latin-1").decode(encoding) for text in texts[rows]]
    except UnicodeError:
        raise DataError(
            f'{path.name} is from Stata 13 or earlier, and its text is not valid in the encoding "{encoding}"',
            'name its encoding, such as `encoding = "macroman"`, or "utf-8-sig" for UTF-8',
        ) from None
    return texts.scatter(rows, decoded) if decoded else texts
