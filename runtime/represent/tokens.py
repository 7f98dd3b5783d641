"""Text as integers: every token of a shard, before any is dropped or stemmed."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..data.patterns import Matches, locate_all, walls_of
from ..errors import DataError
from ..kernels import kernel
from .buffers import Buffer, Bytes, Positions
from .characters import CODE_POINTS, LETTER, classify, fold, run_of
from .interning import intern
from .rules import TokenRules
from .scanning import code_points_in, find_breaks, find_runs


@dataclass(frozen=True, eq=False)
class Spans:
    """Where tokens lie. Row i has the tokens from `row_starts[i]` up to `row_starts[i + 1]`.

    `texts`, whose bytes are `buffer`, are each either as written or folded.
    """

    texts: pl.Series
    buffer: Buffer
    classes: Bytes
    starts: Positions
    ends: Positions
    row_starts: NDArray[np.int64]

    def breaks(self) -> NDArray[np.bool_]:
        """Whether a break lies before each token."""
        return find_breaks(self.buffer, self.classes, self.starts, self.ends, self.row_starts)


@dataclass(frozen=True, eq=False)
class Tokens(Spans):
    """Token i is `types[ids[i]]`. Types are folded, so that "The" and "the" are two types with one spelling."""

    ids: NDArray[np.int32]
    types: pl.Series


def tokenize(texts: pl.Series, rules: TokenRules) -> Tokens:
    """Lower and split one shard's texts. A missing text has no tokens."""
    spans = split(texts, rules)
    ids, firsts = intern(spans.buffer, spans.starts, spans.ends)
    types = fold(spans.buffer.cut(spans.starts[firsts], spans.ends[firsts]), rules)
    return Tokens(**vars(spans), ids=ids, types=types)


def split(texts: pl.Series, rules: TokenRules) -> Spans:
    texts = texts.cast(pl.String).fill_null("")
    run = run_of(rules)
    if run is None:
        return _split_by_pattern(fold(texts, rules), rules)
    buffer = Buffer.of(texts)
    classes, unfit = classify(code_points_in(buffer), rules)
    if unfit:
        rows = texts.str.contains("|".join(unfit)).arg_true()
        folded = fold(texts.gather(rows), rules)
        classes |= classify(code_points_in(Buffer.of(folded)), rules)[0]
        texts = texts.clone().scatter(rows, folded)
        buffer = Buffer.of(texts)
    return Spans(texts, buffer, classes, *find_runs(buffer, classes, run.shortest))


def _split_by_pattern(texts: pl.Series, rules: TokenRules) -> Spans:
    """An engine is slow, so it sees only the distinct pieces between the spaces that the pattern never crosses."""
    assert rules.pattern is not None
    buffer, in_piece = Buffer.of(texts), np.full(CODE_POINTS, LETTER, np.uint8)
    in_piece[list(walls_of(rules.pattern).encode())] = 0
    starts, ends, row_starts = find_runs(buffer, in_piece, 1)
    pieces, firsts = intern(buffer, starts, ends)
    found = locate_all(buffer.cut(starts[firsts], ends[firsts]), rules.pattern)
    _require_order(found, rules.pattern)
    spans = np.empty((2, np.diff(found.bounds) @ np.bincount(pieces, minlength=len(firsts))), np.uint32)
    _place_matches(pieces, starts, (found.bounds, found.starts, found.ends), row_starts, spans)
    return Spans(texts, buffer, classify(code_points_in(buffer), rules)[0], spans[0], spans[1], row_starts)


def _require_order(found: Matches, pattern: str) -> None:
    """Kernels trust that each token ends before the next starts."""
    opens_a_piece = np.zeros(len(found.starts) + 1, np.bool_)
    opens_a_piece[found.bounds] = True
    if (found.ends < found.starts).any() or ((found.starts[1:] < found.ends[:-1]) & ~opens_a_piece[1:-1]).any():
        cause = f"the matches of the pattern `{pattern[:200]}` overlap or run backwards, so they are no tokens"
        raise DataError(cause, "remove `(?r)`, and any `\\K` inside a look-around")


@kernel()
def _place_matches(
    pieces: NDArray[np.int32],
    piece_starts: Positions,
    matches: tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]],
    row_starts: NDArray[np.int64],
    spans: Positions,
) -> None:
    """Write each piece's matches where it lies, and make `row_starts` count those in place of pieces."""
    bounds, starts, ends = matches
    filled, first = 0, row_starts[0]
    for row in range(1, len(row_starts)):
        for at in range(np.uint64(first), np.uint64(row_starts[row])):
            piece, start = np.uint32(pieces[at]), piece_starts[at]
            for match in range(np.uint64(bounds[piece]), np.uint64(bounds[piece + 1])):
                spans[0, np.uint64(filled)], spans[1, np.uint64(filled)] = start + starts[match], start + ends[match]
                filled += 1
        first, row_starts[row] = row_starts[row], filled
