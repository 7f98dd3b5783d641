"""Matches with the words around them, as they were written."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...represent.buffers import Buffer
from ...represent.characters import fold
from ...represent.rules import TokenRules
from ...represent.tokens import Tokens, tokenize
from .scores import Scoring

# A run of ASCII with nothing that attaches to it, or else one character with its marks. Each folds on its own.
_CLUSTER = r"(?s)[\x00-\x7f][\p{M}ﾞﾟ]*|[^\x00-\x7f][\p{M}ﾞﾟ\u1160-\u11ff]*"


def concordance(texts: pl.Series, scoring: Scoring, window: int) -> pl.DataFrame:
    """A row for each match: its `row` and `entry`, and the `match` with `window` tokens `before` and `after` it."""
    rules, texts = scoring.matcher.rules, texts.fill_null("")
    tokens = tokenize(texts, rules)
    matches = scoring.matches(tokens)
    order = np.lexsort((scoring.matcher.key_of_entry[matches.entries], matches.starts))
    rows, entries, first = matches.rows[order], matches.entries[order], matches.starts[order].astype(np.int64)
    last = first + matches.lengths[order] - 1
    earliest = np.maximum(first - window, tokens.row_starts[rows])
    latest = np.minimum(last + window, tokens.row_starts[rows + 1] - 1)

    written = Buffer.of(texts)
    edges = np.stack([tokens.starts[earliest], tokens.starts[first], tokens.ends[last], tokens.ends[latest]])
    edges = _as_written(edges - tokens.buffer.offsets[rows], rows, texts, tokens, rules) + written.offsets[rows]
    parts = {name: written.cut(*edges[at : at + 2]) for at, name in enumerate(("before", "match", "after"))}
    return pl.DataFrame({"row": rows, "entry": entries, **parts}).with_columns(
        pl.col("before", "after").str.strip_chars()
    )


def _as_written(
    edges: NDArray[np.int64], rows: NDArray[np.int32], texts: pl.Series, tokens: Tokens, rules: TokenRules
) -> NDArray[np.int64]:
    """Move positions in texts that were folded to the same places in the texts as written.

    The first two rows of `edges` are starts and the others ends, so that `1` in a folded `½` gives all of `½`.
    """
    folded = (texts != tokens.texts) & (texts.str.len_bytes() != texts.str.len_chars())
    affected = folded.to_numpy()[rows]
    folded_rows, place = np.unique(rows[affected], return_inverse=True)
    by_row = texts.gather(folded_rows).str.extract_all(_CLUSTER)
    clusters = by_row.explode().drop_nulls()
    written, seen = (
        np.append(0, np.cumsum(each.str.len_bytes().to_numpy(), dtype=np.int64))
        for each in (clusters, fold(clusters, rules))
    )
    bounds = np.append(0, np.cumsum(by_row.list.len().to_numpy(), dtype=np.int64))
    first, last = bounds[place], bounds[place + 1]
    sought = edges[:, affected] + seen[first]
    found = np.concatenate([np.searchsorted(seen, sought[:2], side="right") - 1, np.searchsorted(seen, sought[2:])])
    edges[:, affected] = written[np.clip(found, first, last)] - written[first]
    return edges
