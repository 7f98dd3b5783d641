"""Keeping only those columns of a count that a dictionary lists."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...represent.buffers import code_points
from ...represent.counts import Counts
from ...represent.rules import TokenRules
from ...represent.words import stems
from .dictionary import Dictionary
from .entries import as_globs, read_terms

_TERMS_AT_ONCE = 500_000


def restrict(counts: Counts, dictionary: Dictionary, rules: TokenRules) -> tuple[Counts, list[str]]:
    """The counts of the terms that are entries and no exceptions, and the entries that are no term."""
    entries = dictionary.entries["term"].unique(maintain_order=True)
    listed, found = _match(counts.terms, entries, rules, dictionary.wild_stars)
    if dictionary.exceptions:
        listed &= ~_match(counts.terms, pl.Series(dictionary.exceptions), rules, dictionary.wild_stars)[0]
    columns = np.flatnonzero(listed)
    return Counts(counts.matrix[:, columns], counts.terms.gather(columns)), entries.filter(~found).to_list()


def _match(
    terms: pl.Series, entries: pl.Series, rules: TokenRules, wild_stars: bool
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which terms some entry matches whole, and which entries match some term."""
    spellings = _spellings(read_terms(entries, rules, wild_stars), rules)
    globs = as_globs(spellings["word"], wild_stars)
    spaces = np.zeros(len(globs.hints), np.int64)
    spaces[globs.trie.ends] = spellings["word"].str.count_matches(" ", literal=True).to_numpy()
    listed, reached = np.zeros(len(terms), np.bool_), np.zeros(len(globs.hints), np.bool_)
    for start in range(0, len(terms), _TERMS_AT_ONCE):
        some = terms.slice(start, _TERMS_AT_ONCE)
        term, node = globs.match(*code_points(some))
        # A wildcard stays within its word.
        whole = some.gather(term).str.count_matches(" ", literal=True).to_numpy() == spaces[node]
        listed[start + term[whole]] = reached[node[whole]] = True
    return listed, np.isin(np.arange(len(entries)), spellings["term"].to_numpy()[reached[globs.trie.ends]])


def _spellings(words: pl.DataFrame, rules: TokenRules) -> pl.DataFrame:
    """Each entry as a term would be spelled. Terms are stems, so `happiness*` must also stand for "happi"."""
    readings = [words["word"]]
    if rules.stem != "none":
        bare = words["word"].str.strip_suffix("*")
        stemmed = stems(bare, rules).zip_with(~bare.str.contains(r"[*?]") & (bare != ""), words["word"])
        readings += [stemmed, words["word"].zip_with(words["is_wild"], stemmed)]
    joined = (words.with_columns(word=each).group_by("term").agg(pl.col("word").str.join(" ")) for each in readings)
    return pl.concat(joined)
