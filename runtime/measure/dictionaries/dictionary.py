"""A dictionary as a plain value."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import polars as pl

from ...represent.rules import TokenRules

ENTRY_COLUMNS = pl.Schema({"term": pl.String, "key": pl.String, "weight": pl.Float64})


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Entries under keys, as their author wrote them: no tokenizer has seen them yet.

    `entries` has the columns `term`, `key` and `weight`. A term is a word or a phrase, in which `*` stands for any
    characters and `?` for one, unless a backslash comes first. `keys` gives the order of the score's columns.
    `exceptions` count for no key. `stemmed_by` has the stemmer and its language if the terms are its stems already.
    """

    keys: tuple[str, ...]
    entries: pl.DataFrame
    exceptions: tuple[str, ...] = ()
    stemmed_by: tuple[str, str] | None = None

    @classmethod
    def of(
        cls, entries: Iterable[tuple[str, str, float]], keys: Iterable[str] = (), exceptions: Iterable[str] = ()
    ) -> "Dictionary":
        """From (term, key, weight) rows. `keys` come first, then any other key in the order of its first entry."""
        rows = pl.DataFrame(list(entries), schema=ENTRY_COLUMNS, orient="row").unique(maintain_order=True)
        every_key = dict.fromkeys([*keys, *rows["key"].unique(maintain_order=True)])
        return cls(tuple(every_key), rows, tuple(exceptions))

    def with_spelled_stars(self) -> "Dictionary":
        """If no word starts or ends with a star, `sh*t` is a spelling, and not "sheet" or "shift"."""
        if self.entries["term"].str.contains(r"(^|\s)\*[^*]|[^*]\*($|\s)").any():
            return self
        return replace(self, entries=self.entries.with_columns(escaped(self.entries["term"], "*")))

    def matching_rules(self, rules: TokenRules) -> TokenRules:
        """Stems can only meet a text that is stemmed as they were."""
        return replace(rules, stem=self.stemmed_by[0], language=self.stemmed_by[1]) if self.stemmed_by else rules


def escaped(terms: pl.Series, wildcards: str = "*?") -> pl.Series:
    """The terms, with these wildcards as mere characters."""
    return terms.str.replace_all(rf"\\?([{wildcards}])", r"\$1")
