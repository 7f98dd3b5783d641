"""Regular expressions on a column of text. A missing text gives a missing result.

Polars' engine takes linear time, and is used wherever it gives R's and Python's answer. The `regex` package does the
rest, such as look-around, against the clock. A pattern may be a held-out row's value, so errors show it as evidence.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...dsl.patterns import BadPattern, Pattern, read_pattern, read_replacement
from ..errors import DataError

T = TypeVar("T")

# One text, and a whole column, may each take this long, and a little more for each character.
SECONDS = 5.0
_SECONDS_PER_CHARACTER = 2e-5
_MARKERS = "\x00\x01\x02\x03\x04\x05\x06\x07"


@dataclass(frozen=True)
class Matches:
    """Text `i` has the matches `bounds[i]:bounds[i + 1]`. `starts` and `ends` count UTF-8 bytes from its start."""

    bounds: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]


def detect(texts: pl.Series, written: str) -> pl.Series:
    pattern = _read(written)
    if _suits_polars(pattern, texts):
        return texts.str.contains(pattern.source)
    search = pattern.compiled.search
    return _each(texts, pattern, lambda text, limit: search(text, timeout=limit) is not None, pl.Boolean())


def count(texts: pl.Series, written: str) -> pl.Series:
    pattern = _read(written)
    if _suits_polars(pattern, texts) and not pattern.may_match_nothing:
        return texts.str.count_matches(pattern.source).cast(pl.Int64)
    find = pattern.compiled.findall
    return _each(texts, pattern, lambda text, limit: len(find(text, timeout=limit)), pl.Int64())


def first_match(texts: pl.Series, written: str, group: int = 0) -> pl.Series:
    """What the first match, or one of its groups, holds."""
    pattern = _read(written)
    if group > pattern.compiled.groups:
        raise DataError(
            f"a pattern has no group {group}", "a group is a part in round brackets", f"it is `{written[:200]}`"
        )
    if _suits_polars(pattern, texts):
        return texts.str.extract(pattern.source, group)
    search = pattern.compiled.search
    return _each(
        texts, pattern, lambda text, limit: (found := search(text, timeout=limit)) and found[group], pl.String()
    )


def named_groups(texts: pl.Series, written: str) -> pl.DataFrame:
    """A column for each named group of the first match."""
    pattern = _read(written)
    if _suits_polars(pattern, texts):
        return texts.str.extract_groups(pattern.source).struct.unnest().select(pattern.names)

    def groups(text: str, limit: float) -> dict[str, Any] | None:
        found = pattern.compiled.search(text, timeout=limit)
        return found.groupdict() if found else None

    return _each(texts, pattern, groups, pl.Struct(dict.fromkeys(pattern.names, pl.String))).struct.unnest()


def replace(texts: pl.Series, written: str, replacement: str, every: bool = True) -> pl.Series:
    pattern = _read(written)
    try:
        parts = read_replacement(replacement, pattern)
    except BadPattern as bad:
        raise DataError("a replacement does not fit its pattern", evidence=str(bad)) from None
    if _suits_polars(pattern, texts) and not (every and parts and pattern.may_match_nothing):
        value = "".join(f"${{{part}}}" if isinstance(part, int) else part.replace("$", "$$") for part in parts)
        return texts.str.replace_all(pattern.source, value) if every else texts.str.replace(pattern.source, value)
    template = "".join(f"\\g<{part}>" if isinstance(part, int) else part.replace("\\", "\\\\") for part in parts)
    substitute, most = pattern.compiled.sub, 0 if every else 1
    return _each(texts, pattern, lambda text, limit: substitute(template, text, most, timeout=limit), pl.String())


def locate_all(texts: pl.Series, written: str) -> Matches:
    """Where every match that is not empty lies. A missing text has none."""
    pattern, texts = _read(written), texts.fill_null("")
    marker = next((marker for marker in _MARKERS if not texts.str.contains(marker, literal=True).any()), None)
    if marker is not None and _suits_polars(pattern, texts) and not pattern.may_match_nothing:
        # Polars gives no positions, so each match is wrapped in a byte that the texts lack.
        offsets, marked = _utf8(texts.str.replace_all(pattern.source, f"{marker}${{0}}{marker}"))
        edges = np.flatnonzero(marked == ord(marker))
        bounds = np.searchsorted(edges, offsets)
        edges -= np.repeat(offsets[:-1] - bounds[:-1], np.diff(bounds)) + np.arange(len(edges))
    else:
        found = _timed(texts, pattern, lambda text, limit: _byte_edges(pattern, text, limit))
        edges = np.concatenate([np.zeros(0, np.int64), *(each for each in found if each is not None)])
        bounds = np.cumsum([0, *(0 if each is None else len(each) for each in found)])
    starts, ends = edges[0::2], edges[1::2]
    empty = np.flatnonzero(starts == ends)
    bounds = bounds // 2 - np.searchsorted(empty, bounds // 2)
    return Matches(bounds.astype(np.int64), np.delete(starts, empty), np.delete(ends, empty))


def walls_of(written: str) -> str:
    """Spaces at which a text may be cut without changing any match that is not empty."""
    return _read(written).walls


def _read(written: str) -> Pattern:
    try:
        return read_pattern(written)
    except BadPattern as bad:
        raise DataError("a pattern is malformed", evidence=f"it is `{written[:200]}`: {bad}") from None


def _suits_polars(pattern: Pattern, texts: pl.Series) -> bool:
    if pattern.needs_backtracking or not _polars_reads(pattern.source):
        return False
    return not (pattern.has_end_anchor and texts.str.ends_with("\n").any())


@lru_cache(maxsize=256)
def _polars_reads(source: str) -> bool:
    try:
        pl.Series([""]).str.contains(source)
    except pl.exceptions.PolarsError:
        return False
    return True


def _each(texts: pl.Series, pattern: Pattern, work: Callable[[str, float], Any], dtype: pl.DataType) -> pl.Series:
    return pl.Series(texts.name, _timed(texts, pattern, work), dtype=dtype)


def _timed(texts: pl.Series, pattern: Pattern, work: Callable[[str, float], T]) -> list[T | None]:
    results: list[T | None] = []
    deadline = time.thread_time() + SECONDS
    for text in texts:
        allowance = len(text or "") * _SECONDS_PER_CHARACTER
        deadline += allowance + _SECONDS_PER_CHARACTER
        try:
            results.append(None if text is None else work(text, SECONDS + allowance))
            if time.thread_time() > deadline:
                raise TimeoutError
        except (TimeoutError, MemoryError):
            raise DataError(
                "a pattern runs away: it takes too long to match",
                "avoid a repeat inside a repeat, as in `(a+)+`, and a leading `.*`; "
                "without look-around and back-references, any pattern is fast",
                f"`{pattern.written[:200]}` was stopped on the text that begins {(text or '')[:80]!r}",
            ) from None
    return results


def _byte_edges(pattern: Pattern, text: str, limit: float) -> NDArray[np.int64]:
    spans = [match.span() for match in pattern.compiled.finditer(text, timeout=limit)]
    edges = np.array(spans, dtype=np.int64).ravel()
    if text.isascii():
        return edges
    return np.flatnonzero(np.frombuffer(text.encode() + b" ", np.uint8) & 0xC0 != 0x80)[edges]


def _utf8(texts: pl.Series) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    array = texts.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(array) + 1)
    return bounds, np.frombuffer(data or b"", np.uint8, bounds[-1])
