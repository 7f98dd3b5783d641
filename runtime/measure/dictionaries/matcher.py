"""A dictionary made ready for one tokenizer. This is done once, and every shard is then matched against it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...arrays import Codes
from ...represent.buffers import code_points
from ...represent.rules import TokenRules
from ...represent.words import stems
from .dictionary import Dictionary
from .entries import as_globs, read_terms
from .tries import Globs, Trie

NO_KEY = -1


@dataclass(frozen=True, eq=False)
class Matcher:
    """Entries are the dictionary's, and then its exceptions, whose key is `NO_KEY`.

    A word is a node of `spellings`, or a node of `stems` numbered after those. A symbol of `phrases` is twice a word,
    plus one if the entry has a break before it. A phrase's node has the `accepted` rows from `accepted_starts[node]`:
    each an entry, its key, and its rank, by which the lowest is the closest fit.
    """

    rules: TokenRules
    keys: tuple[str, ...]
    key_of_entry: Codes
    weights: NDArray[np.float64]
    spellings: Globs
    stems: Globs | None
    phrases: Trie
    accepted_starts: NDArray[np.int64]
    accepted: Codes
    # Entries of one key that differ only in their endings share a term. -1 for an entry that can never match.
    term_of_entry: NDArray[np.int64]
    # Entries that an earlier one of their key makes redundant.
    repeated: NDArray[np.bool_]

    @classmethod
    def of(cls, dictionary: Dictionary, rules: TokenRules) -> "Matcher":
        rules = dictionary.matching_rules(rules)
        entries, exceptions = dictionary.entries, pl.Series("term", dictionary.exceptions, pl.String)
        keys = entries["key"].cast(pl.Enum(dictionary.keys)).to_physical().to_numpy().astype(np.int32)
        key_of_entry = np.append(keys, np.full(len(exceptions), NO_KEY, np.int32))
        words = read_terms(pl.concat([entries["term"], exceptions]), rules)

        spellings = as_globs(words["word"])
        readings, stem_globs = [words.with_columns(id=spellings.trie.ends, by_stem=False)], None
        if rules.stem != "none":
            stemmed = stems(words["word"], rules)
            if dictionary.stemmed_by:
                # A stem's stem may be shorter still: increases, increas, increa.
                stemmed = words["word"].zip_with(words["term"] < entries.height, stemmed)
            stem_globs = Globs.of(*code_points(stemmed))
            stem_ids = len(spellings.hints) + stem_globs.trie.ends
            ids = np.where(words["is_wild"].to_numpy(), spellings.trie.ends, stem_ids)
            readings.append(words.with_columns(id=ids, by_stem=True))
        phrases, ends = _phrases(pl.concat(readings), key_of_entry)

        by_node = ends.sort("node")
        accepted_starts = np.append(0, np.cumsum(np.bincount(by_node["node"], minlength=len(phrases.edges))))
        accepted = by_node.select(pl.col("entry", "key", "rank").cast(pl.Int32)).to_numpy(order="c", writable=True)
        term_of_entry, repeated = _terms(ends, len(key_of_entry))
        weights = np.append(entries["weight"].to_numpy(), np.zeros(len(exceptions)))
        parts = (spellings, stem_globs, phrases, accepted_starts, accepted, term_of_entry, repeated)
        return cls(rules, dictionary.keys, key_of_entry, weights, *parts)

    def words_of_types(self, types: pl.Series) -> tuple[NDArray[np.int64], Codes]:
        """Where each type's words start, and the words: each doubled, plus one if the type is its possessive."""
        possessives = (types.str.ends_with("'s") | types.str.ends_with("’s")).arg_true()
        forms = pl.concat([types, types.gather(possessives).str.head(-2)])
        form, word = self.spellings.match(*code_points(forms))
        if self.stems is not None:
            stem_form, stem = self.stems.match(*code_points(stems(forms, self.rules)))
            form, word = np.append(form, stem_form), np.append(word, stem + len(self.spellings.hints))
        type_of_form = np.append(np.arange(len(types)), possessives.to_numpy())
        packed = np.sort(type_of_form[form] << 32 | word << 1 | (form >= len(types)))
        packed = packed[np.diff(packed >> 1, prepend=-1) > 0]
        return np.searchsorted(packed >> 32, np.arange(len(types) + 1)), packed.astype(np.int32)


def _phrases(words: pl.DataFrame, key_of_entry: Codes) -> tuple[Trie, pl.DataFrame]:
    """The trie, and a row for each reading of each entry, with the node at which it ends."""
    is_first = pl.col("term").diff().ne_missing(0) | pl.col("by_stem").ne_missing(pl.col("by_stem").shift())
    words = words.with_columns(is_first=is_first)
    firsts = np.flatnonzero(words["is_first"].to_numpy())
    # A dropped wildcard may leave a break before the first word.
    symbols = words.select(2 * pl.col("id") + (pl.col("after_break") & ~pl.col("is_first"))).to_series()
    trie = Trie.of(symbols.to_numpy().astype(np.int32), np.append(firsts, words.height))

    def total(column: pl.Series) -> NDArray[np.int64]:
        return np.add.reduceat(column.to_numpy().astype(np.int64), firsts)

    entry, by_stem = words["term"].to_numpy()[firsts], words["by_stem"].to_numpy()[firsts]
    letters = total(words["word"].str.replace_all("*", "", literal=True).str.len_chars())
    # The closest fit has no wildcard, is spelled as the text is, has the most letters, and comes first.
    closest_first = np.lexsort((entry, -letters, by_stem, total(words["is_wild"]) > 0))
    rank = np.empty(len(entry), np.int64)
    rank[closest_first] = np.arange(len(entry))
    ends = {"entry": entry, "key": key_of_entry[entry], "node": trie.ends, "rank": rank, "by_stem": by_stem}
    return trie, pl.DataFrame(ends)


def _terms(ends: pl.DataFrame, entries: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    ends = ends.with_columns(first=pl.col("entry").min().over("node", "key", "by_stem"))
    term_of_entry, repeated = np.full(entries, -1), np.zeros(entries, np.bool_)
    spelled = ends.filter(~pl.col("by_stem"))
    repeated[spelled["entry"].to_numpy()] = (spelled["entry"] != spelled["first"]).to_numpy()
    for reading in (spelled, ends.filter("by_stem")):
        term_of_entry[reading["entry"].to_numpy()] = reading["first"].to_numpy()
    return term_of_entry, repeated
