"""Keeping only those columns of a count that a dictionary lists."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...represent.buffers import code_points
from ...represent.counts import Counts
from ...represent.rules import TokenRules
from ...represent.weighting import Rows, term_totals
from ...represent.words import stems
from .dictionary import Dictionary
from .entries import as_globs, read_terms

_TERMS_AT_ONCE = 500_000


def restrict(
    counts: Counts, dictionary: Dictionary, rules: TokenRules, teaching: Rows = None
) -> tuple[Counts, list[str]]:
    """The counts of the terms that are entries and no exceptions, and the entries that no `teaching` row has."""
    entries, is_taught = dictionary.entries["term"].unique(maintain_order=True), term_totals(counts, teaching)[0] > 0
    are_stems = dictionary.stemmed_by == (rules.stem, rules.language)
    found = _match(counts.terms, is_taught, _spellings(entries, rules, are_stems))
    columns = np.unique(found["column"].to_numpy())
    if dictionary.exceptions:
        excepted = _match(counts.terms, is_taught, _spellings(pl.Series(dictionary.exceptions), rules))
        columns = np.setdiff1d(columns, excepted["column"].to_numpy())
    absent = entries.filter(~np.isin(np.arange(len(entries)), found["term"].to_numpy()))
    return Counts(counts.matrix[:, columns], counts.terms.gather(columns)), absent.to_list()


def _match(terms: pl.Series, is_taught: NDArray[np.bool_], spellings: pl.DataFrame) -> pl.DataFrame:
    """A row for each entry (`term`) and each taught `column` that it matches whole."""
    globs = as_globs(spellings["word"])
    pieces = [np.empty((2, 0), np.int64)]
    for start in range(0, len(terms), _TERMS_AT_ONCE):
        pieces.append(globs.match(*code_points(terms.slice(start, _TERMS_AT_ONCE))) + np.array([[start], [0]]))
    columns, nodes = np.concatenate(pieces, axis=1)
    return (
        pl.DataFrame({"column": columns, "node": nodes, "spelled": terms.gather(columns)})
        .filter(is_taught[columns])
        .join(spellings.with_columns(node=globs.trie.ends.astype(np.int64)), on="node")
        # A wildcard stays within its word.
        .filter(pl.col("spelled").str.count_matches(" ") == pl.col("word").str.count_matches(" "))
        .filter(~pl.col("is_fallback") | pl.col("is_fallback").all().over("term"))
    )


def _spellings(entries: pl.Series, rules: TokenRules, are_stems: bool = False) -> pl.DataFrame:
    """Each entry as a term would be spelled. Terms are stems, so `happiness*` must also stand for "happi".

    An entry may be a stem already, as `increas` is. That reading is a fallback: `government` means "govern", although
    "government" is also a term, the stem of "governmental".
    """
    if rules.stem == "porter":
        # After one `s`, an apostrophe is more likely a plural's: "workers' rights".
        entries = entries.str.replace_all(r"([^s\s]|ss)'( |$)", "${1}'s$2")
    words = read_terms(entries, rules)
    # Porter's stem of "fed's" is "fed'".
    written = words["word"].str.replace(r"'s$", "'") if rules.stem == "porter" else words["word"]
    readings = [words.with_columns(word=written, is_fallback=True)]
    if rules.stem != "none" and not are_stems:
        bare = words["word"].str.strip_suffix("*")
        stemmed = stems(bare, rules).zip_with(~bare.str.contains(r"[*?]") & (bare != ""), words["word"])
        for each in (stemmed, words["word"].zip_with(words["is_wild"], stemmed)):
            readings.append(words.with_columns(word=each, is_fallback=False))
    return pl.concat(each.group_by("term", "is_fallback").agg(pl.col("word").str.join(" ")) for each in readings)
