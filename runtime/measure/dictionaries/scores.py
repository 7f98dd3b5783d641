"""Dictionary scores: each shard is tallied alone, and the tallies are merged into columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...represent.tokens import Tokens, tokenize
from ...represent.words import stems
from .context import Nearness, Negation
from .matcher import Matcher
from .matching import Matches, find_matches


@dataclass(frozen=True, eq=False)
class Scoring:
    matcher: Matcher
    unit: str = "share"
    negation: Negation | None = None
    nearness: Nearness | None = None

    @property
    def width(self) -> int:
        """There is a score for each key and then, with negation, for each key negated."""
        return len(self.matcher.keys) * (2 if self.negation else 1)

    def matches(self, tokens: Tokens) -> Matches:
        found = find_matches(tokens, self.matcher)
        return found.where(self.nearness.applies(tokens, found)) if self.nearness else found


@dataclass(frozen=True, eq=False)
class Tally:
    """One shard's matches.

    `sums` has a row for each column of scores. With the unit "tfidf", whose idf needs all shards, `terms` stands in for
    it: the `row`, `column`, `term` and `value` before idf of each matched term. Each of the `entries` that matched has
    a `count`, and the position of the `first` text that has it.
    """

    n_tokens: NDArray[np.int64]
    sums: NDArray[np.float64] | NDArray[np.bool_] | None
    terms: pl.DataFrame | None
    entries: pl.DataFrame


def tally_shard(texts: pl.Series, positions: NDArray[np.int64], scoring: Scoring) -> Tally:
    """`positions` are those of the texts in the whole table."""
    matcher, rows = scoring.matcher, len(texts)
    tokens = tokenize(texts, matcher.rules)
    matches = scoring.matches(tokens)
    columns = matcher.key_of_entry[matches.entries].astype(np.int64)
    if scoring.negation:
        columns += len(matcher.keys) * scoring.negation.applies(tokens, matches)

    counts = np.bincount(matches.entries, minlength=len(matcher.weights))
    firsts = np.full(len(counts), np.iinfo(np.int64).max)
    np.minimum.at(firsts, matches.entries, positions[matches.rows])
    matched = np.flatnonzero(counts)
    entries = pl.DataFrame({"entry": matched, "count": counts[matched], "first": firsts[matched]})

    n_tokens = np.diff(tokens.row_starts)
    if scoring.unit == "tfidf":
        return Tally(n_tokens, None, _term_frequencies(tokens, matches, columns, matcher), entries)
    weights = None if scoring.unit == "any" else matcher.weights[matches.entries]
    sums: NDArray[Any] = np.bincount(columns * rows + matches.rows, weights, scoring.width * rows)
    sums = sums > 0 if weights is None else sums.astype(np.float64, copy=False)
    return Tally(n_tokens, sums.reshape(scoring.width, rows), None, entries)


def merge_tallies(
    tallies: Sequence[Tally], scoring: Scoring, names: Sequence[str], teaching: NDArray[np.bool_] | None = None
) -> pl.DataFrame:
    """The scores and then the number of tokens, under `names`, for the shards' rows in turn.

    Only the rows marked in `teaching`, by default all, give the idf.
    """
    n_tokens = np.concatenate([tally.n_tokens for tally in tallies])
    sums: NDArray[Any]
    if scoring.unit == "tfidf":
        sums = _with_idf(tallies, scoring, np.ones(len(n_tokens), np.bool_) if teaching is None else teaching)
    else:
        sums = np.concatenate([tally.sums for tally in tallies if tally.sums is not None], axis=1)
    if scoring.unit == "count" and np.isin(scoring.matcher.weights, (0, 1)).all():
        sums = sums.astype(np.int64)
    elif scoring.unit in ("share", "percent"):
        sums = sums * (100 if scoring.unit == "percent" else 1) / np.where(n_tokens > 0, n_tokens, np.nan)
    return pl.DataFrame(dict(zip(names, [*sums, n_tokens], strict=True)), nan_to_null=True)


def _term_frequencies(tokens: Tokens, matches: Matches, columns: NDArray[np.int64], matcher: Matcher) -> pl.DataFrame:
    """(1 + log count) / (1 + log a) for each term in each row, where a is the row's tokens per distinct token."""
    word_of_type = stems(tokens.types, matcher.rules).rank("dense").to_numpy()
    n_tokens = np.diff(tokens.row_starts)
    uses = np.sort(np.repeat(np.arange(len(n_tokens)) << 32, n_tokens) | word_of_type[tokens.ids])
    distinct = np.bincount(uses[np.diff(uses, prepend=-1) > 0] >> 32, minlength=len(n_tokens))

    term_of_match = matcher.term_of_entry[matches.entries]
    negated = columns >= len(matcher.keys)
    packed = matches.rows.astype(np.int64) << 32 | term_of_match << 1 | negated
    packed, firsts, group, counts = np.unique(packed, return_index=True, return_inverse=True, return_counts=True)
    rows = packed >> 32
    mean_weights = np.bincount(group, matcher.weights[matches.entries]) / counts
    values = mean_weights * (1 + np.log(counts)) / (1 + np.log(n_tokens[rows] / distinct[rows]))
    return pl.DataFrame({"row": rows, "column": columns[firsts], "term": term_of_match[firsts], "value": values})


def _with_idf(tallies: Sequence[Tally], scoring: Scoring, teaching: NDArray[np.bool_]) -> NDArray[np.float64]:
    bounds = np.cumsum([0, *(len(tally.n_tokens) for tally in tallies)])
    shards = [(start, tally.terms) for start, tally in zip(bounds, tallies, strict=False) if tally.terms is not None]
    documents = np.zeros(len(scoring.matcher.weights), np.int64)
    for start, terms in shards:
        taught = terms.filter(teaching[start + terms["row"].to_numpy()]).unique(["row", "term"])
        documents += np.bincount(taught["term"].to_numpy(), minlength=len(documents))
    # A term that no teaching row has is as rare as a term can be: as if one had it.
    idf = np.log(max(teaching.sum(), 1) / np.maximum(documents, 1))
    sums = np.zeros((scoring.width, len(teaching)))
    for start, terms in shards:
        row, column, term, value = (series.to_numpy() for series in terms)
        np.add.at(sums, (column, start + row), value * idf[term])
    return sums
