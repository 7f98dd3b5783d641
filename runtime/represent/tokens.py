"""Text as integers: every token of a shard, before any is dropped or stemmed."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..data.patterns import locate_all
from .buffers import Buffer, Bytes, Positions
from .characters import classify, fold, run_of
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
        rows = texts.str.contains("|".join(rf"\x{{{ord(character):x}}}" for character in unfit)).arg_true()
        folded = fold(texts.gather(rows), rules)
        classes |= classify(code_points_in(Buffer.of(folded)), rules)[0]
        texts = texts.clone().scatter(rows, folded)
        buffer = Buffer.of(texts)
    return Spans(texts, buffer, classes, *find_runs(buffer, classes, run.shortest))


def _split_by_pattern(texts: pl.Series, rules: TokenRules) -> Spans:
    assert rules.pattern is not None
    buffer, found = Buffer.of(texts), locate_all(texts, rules.pattern)
    text_starts = np.repeat(buffer.offsets[:-1], np.diff(found.bounds))
    starts, ends = ((within + text_starts).astype(np.uint32) for within in (found.starts, found.ends))
    return Spans(texts, buffer, classify(code_points_in(buffer), rules)[0], starts, ends, found.bounds)
