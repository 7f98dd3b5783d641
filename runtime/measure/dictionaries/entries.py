"""A dictionary's terms as the tokenizer reads them: the words of each, or the reason that it can never match."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...represent.buffers import Buffer, code_points
from ...represent.characters import fold
from ...represent.rules import TokenRules
from ...represent.tokens import Spans, split
from .tries import ANY_ONE, ANY_RUN, Globs

# What the tokenizer may skip in a term without changing its meaning, with \x01 for each character of a token.
# Were `a+` read as "a", or `café` under `[a-z]+` as "caf", they would match what their author never meant.
_HARMLESS_GAPS = (
    r"""^[\s'‘’"]*\p{Pd}?"""
    r"""\x01([\x01\s\p{Pd}\p{Pc}\p{Ps}\p{Pe}\p{Pi}\p{Pf}.,;:!'"/&·・、。]*\x01)?"""
    r"""\p{Pd}?[\s.,!'‘’")]*$"""
)
# While a term is read, an escaped wildcard is one character, from those that Unicode keeps out of text.
_ESCAPED = {r"\*": "\ufdd0", r"\?": "\ufdd1"}


def read_terms(terms: pl.Series, rules: TokenRules) -> pl.DataFrame:
    """A row for each word of each usable term, in order: `term` (a position), `word`, `is_wild` and `after_break`."""
    terms = fold(terms.cast(pl.String).fill_null(""), rules).str.replace_many(_ESCAPED)
    points, offsets, is_wild = _characters(terms)
    spans = split(_with_stand_ins(points, offsets, is_wild), rules)
    # Stand-ins keep each character in its place, but not each byte.
    characters_before = np.append(0, np.cumsum(spans.buffer.data & 0xC0 != 0x80))
    starts, ends = characters_before[spans.starts], characters_before[spans.ends]
    term = np.repeat(np.arange(len(terms)), np.diff(spans.row_starts))
    wildcards_before = np.append(0, np.cumsum(is_wild))
    wildcards = wildcards_before[ends] - wildcards_before[starts]
    frame = pl.DataFrame(
        {
            "term": term,
            "word": terms.gather(term).str.slice(pl.Series(starts - offsets[term]), pl.Series(ends - starts)),
            "is_wild": wildcards > 0,
            "after_break": spans.breaks(),
        }
    )
    # In `日本*` and `u.s.*` the star lengthens nothing. Only one that stands apart is a word, as in `not * good`.
    spaced = np.pad(np.isin(points, [ord(" "), ord("\t"), ord("\n")]), 1)
    apart = (spaced[starts] | (starts == offsets[term])) & (spaced[ends + 1] | (ends == offsets[term + 1]))
    return frame.filter(_loses_nothing(spans)[term] & ((frame["word"] != "*").to_numpy() | apart))


def as_globs(words: pl.Series) -> Globs:
    """`words` are from `read_terms()`."""
    points, offsets, is_wild = _characters(words)
    points[is_wild] = np.where(points[is_wild] == ord("*"), ANY_RUN, ANY_ONE)
    return Globs.of(points, offsets)


def _characters(terms: pl.Series) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.bool_]]:
    """The code points, where each term starts among them, and which are wildcards."""
    points, offsets = code_points(terms)
    is_wild = _wildcards(points, offsets)
    for written, placeholder in _ESCAPED.items():
        points[points == ord(placeholder)] = ord(written[1])
    return points, offsets, is_wild


def _wildcards(points: NDArray[np.int32], offsets: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Where `?` and `*` are. Stars in a row, as in `f**k`, are a spelling: as wildcards they would match "fork"."""
    is_star = points == ord("*")
    follows_star = np.zeros(len(points) + 1, np.bool_)
    follows_star[1:-1] = is_star[1:] & is_star[:-1]
    follows_star[offsets] = False
    return np.asarray((points == ord("?")) | (is_star & ~follows_star[:-1] & ~follows_star[1:]))


def _with_stand_ins(points: NDArray[np.int32], offsets: NDArray[np.int64], is_wild: NDArray[np.bool_]) -> pl.Series:
    """The terms with a letter for each wildcard: one of the term's own if it has any, which the tokenizer accepts."""
    distinct = np.flatnonzero(np.bincount(points))
    letters = np.flatnonzero(np.isin(points, [point for point in distinct if chr(point).isalnum()]))
    places = np.flatnonzero(is_wild)
    term = np.searchsorted(offsets, places, side="right") - 1
    padded, following = np.pad(letters, 1, constant_values=-1), np.searchsorted(letters, places)
    nearest = np.where(padded[following] >= offsets[term], padded[following], padded[following + 1])
    # In a term with no letter, `*` is every token, but `??` is punctuation.
    otherwise = np.where(points[places] == ord("*"), ord("x"), points[places])
    replaced = points.copy()
    replaced[places] = np.where((offsets[term] <= nearest) & (nearest < offsets[term + 1]), points[nearest], otherwise)
    whole = Buffer.of(pl.Series([replaced.astype("<i4").tobytes().decode("utf-32-le")]))
    bounds = np.flatnonzero(whole.data & 0xC0 != 0x80)[offsets]
    return whole.cut(bounds[:-1], bounds[1:])


def _loses_nothing(spans: Spans) -> NDArray[np.bool_]:
    depth = np.zeros(len(spans.buffer.data), np.int8)
    depth[spans.starts] += 1
    depth[spans.ends] -= 1
    masked = np.where(np.cumsum(depth, dtype=np.int8) > 0, np.uint8(1), spans.buffer.data)
    masked.flags.writeable = False
    offsets = spans.buffer.offsets
    return Buffer(masked, offsets).cut(offsets[:-1], offsets[1:]).str.contains(_HARMLESS_GAPS).to_numpy()
