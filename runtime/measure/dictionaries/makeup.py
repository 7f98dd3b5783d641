"""What a score is made of. One word, such as "vice" or "crude", often drives a result."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ....dsl.diagnostics import listing
from ...outcome import Exhibit, Note
from .concordance import concordance
from .dictionary import Dictionary
from .matcher import Matcher
from .scores import Scoring, Tally

_CANNOT_MATCH = "can never match under this tokenizer"
_REPEATED = "repeats an earlier entry of its key, which counts in its place"
_NEVER_MATCHED = "never matched"

# Most published lists have a few entries such as `a+`.
_NEGLIGIBLE_SHARE = 0.01
_KEYS_IN_NOTES = 12
_ENTRIES_IN_NOTES = 5
_ENTRIES_SHOWN = 15
_ENTRIES_IN_CONTEXT = 3
_ROWS_SHOWN = 1000
_ROWS_IN_CONTEXT = 60
_CONTEXT_TOKENS = 8


class Makeup:
    """`matched` has the entries that counted, by key and then by their share of the key's matches, as weighted."""

    def __init__(self, dictionary: Dictionary, scoring: Scoring, tallies: Sequence[Tally]) -> None:
        self.dictionary, self.scoring = dictionary, scoring
        found = pl.concat(tally.entries for tally in tallies)
        found = found.group_by("entry").agg(pl.sum("count"), pl.min("first")).sort("entry")
        mass = pl.col("count") * (1 if scoring.unit == "any" else pl.col("weight").abs())
        self.matched = (
            found.hstack(dictionary.entries[found["entry"]])
            .with_columns(share=(mass / mass.sum().over("key")).fill_nan(0))
            .sort(pl.col("key").cast(pl.Enum(dictionary.keys)), -pl.col("share"), "entry")
        )
        self.unmatched = self._unmatched()

    def leading(self, each_key: int, most: int) -> pl.DataFrame:
        """With many keys, each gets fewer rows."""
        each_key = max(1, min(each_key, most // max(len(self.dictionary.keys), 1)))
        return self.matched.filter(pl.int_range(pl.len()).over("key") < each_key).head(most)

    def rows_for_context(self) -> list[int]:
        return sorted(set(self.leading(_ENTRIES_IN_CONTEXT, _ROWS_IN_CONTEXT)["first"]))

    def exhibits(self, texts_for_context: pl.Series) -> list[Exhibit]:
        lines = concordance(texts_for_context, self.scoring, _CONTEXT_TOKENS).cast({"entry": pl.Int64})
        examples = self.leading(_ENTRIES_IN_CONTEXT, _ROWS_IN_CONTEXT).join(
            lines.unique("entry", keep="first"), on="entry", maintain_order="left"
        )
        matched = self.leading(_ENTRIES_SHOWN, _ROWS_SHOWN).select(
            "key", pl.col("term").alias("entry"), "count", "share"
        )
        tables = {
            "matched_entries": matched,
            "unmatched_entries": self.unmatched.head(_ROWS_SHOWN).rename({"term": "entry"}),
            "matches_in_context": examples.select("key", "before", "match", "after"),
        }
        return [Exhibit.of(kind, table) for kind, table in tables.items() if table.height]

    def notes(self) -> list[Note]:
        by_key = self.matched.partition_by("key")
        notes = [_makeup_of_key(entries) for entries in by_key[:_KEYS_IN_NOTES]]
        if len(by_key) > _KEYS_IN_NOTES:
            notes.append(Note(f"The report shows the entries behind {len(by_key) - _KEYS_IN_NOTES:,} more keys."))
        with_matches = {entries["key"][0] for entries in by_key}
        if silent := [key for key in self.dictionary.keys if key not in with_matches]:
            notes.append(Note(f"Nothing matched {listing(silent)}.", warning=not with_matches))
        total = self.dictionary.entries.height
        for reason, words in ((_NEVER_MATCHED, _NEVER_MATCHED), (_REPEATED, "repeat an earlier one of their key")):
            if len(terms := self.unmatched.filter(reason=reason)["term"]):
                notes.append(Note(f"Entries that {words}, {len(terms):,} of {total:,}: {_some(terms)}."))
        return notes

    def _unmatched(self) -> pl.DataFrame:
        """Those that can never match come first, so that no limit on rows hides them."""
        matcher, entries = self.scoring.matcher, self.dictionary.entries.select("key", "term")
        repeated = matcher.repeated[: entries.height]
        idle = (matcher.term_of_entry[: entries.height] >= 0) & ~repeated
        idle[self.matched["entry"].to_numpy()] = False
        parts = {
            _CANNOT_MATCH: unusable_entries(self.dictionary, matcher),
            _REPEATED: entries.filter(repeated),
            _NEVER_MATCHED: entries.filter(idle),
        }
        return pl.concat(part.with_columns(reason=pl.lit(reason)) for reason, part in parts.items())


def unusable_entries(dictionary: Dictionary, matcher: Matcher) -> pl.DataFrame:
    """The `key` and `term` of each entry and exception that the tokenizer cannot read whole."""
    exceptions = pl.DataFrame({"term": dictionary.exceptions}, {"term": pl.String}).with_columns(key=pl.lit("except"))
    every = pl.concat([dictionary.entries.select("key", "term"), exceptions.select("key", "term")])
    unusable = every.filter(np.asarray(matcher.term_of_entry < 0))
    return unusable.with_columns(pl.col("term").str.replace_all(r"\\([*?])", "$1"))


def unusable_notes(dictionary: Dictionary, matcher: Matcher, argument: str = "dictionary") -> list[Note]:
    terms = unusable_entries(dictionary, matcher)["term"].unique(maintain_order=True)
    text = f"Entries of `{argument}` that {_CANNOT_MATCH}, which drops some of their characters: {_some(terms)}."
    return [Note(text, warning=len(terms) > _NEGLIGIBLE_SHARE * dictionary.entries.height)] if len(terms) else []


def _makeup_of_key(entries: pl.DataFrame) -> Note:
    shares = ", ".join(
        f"{term} {share:.0%}" for term, share in entries.select("term", "share")[:_ENTRIES_IN_NOTES].rows()
    )
    total = int(entries["count"].sum())
    return Note(f"`{entries['key'][0]}` has {total:,} {'match' if total == 1 else 'matches'}: {shares}.")


def _some(terms: pl.Series) -> str:
    return listing(terms.to_list(), _ENTRIES_IN_NOTES + 3)
