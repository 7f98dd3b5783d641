"""A dictionary as a plain value."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

ENTRY_COLUMNS = pl.Schema({"term": pl.String, "key": pl.String, "weight": pl.Float64})


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Entries under keys, as their author wrote them: no tokenizer has seen them yet.

    `entries` has the columns `term`, `key` and `weight`. A term is a word or a phrase, in which `*` stands for any
    characters and `?` for one. `keys` gives the order of the score's columns. `exceptions` count for no key.
    `stemmed_by` names the stemmer if the terms are its stems already. Without `wild_stars`, `*` is a character.
    """

    keys: tuple[str, ...]
    entries: pl.DataFrame
    exceptions: tuple[str, ...] = ()
    stemmed_by: str | None = None
    wild_stars: bool = True

    @classmethod
    def of(
        cls, entries: Iterable[tuple[str, str, float]], keys: Iterable[str] = (), exceptions: Iterable[str] = ()
    ) -> "Dictionary":
        """From (term, key, weight) rows. `keys` come first, then any other key in the order of its first entry."""
        rows = pl.DataFrame(list(entries), schema=ENTRY_COLUMNS, orient="row").unique(maintain_order=True)
        every_key = dict.fromkeys([*keys, *rows["key"].unique(maintain_order=True)])
        return cls(tuple(every_key), rows, tuple(exceptions))

    def has_outer_stars(self) -> bool:
        """Whether some word starts or ends with a star. If none does, `sh*t` is a spelling, not "sheet" or "shift"."""
        return bool(self.entries["term"].str.contains(r"(^|\s)\*[^*]|[^*]\*($|\s)").any())
