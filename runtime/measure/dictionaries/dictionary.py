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
    `stemmed_by` names the stemmer if the terms are its stems already.
    """

    keys: tuple[str, ...]
    entries: pl.DataFrame
    exceptions: tuple[str, ...] = ()
    stemmed_by: str | None = None

    @classmethod
    def of(
        cls, entries: Iterable[tuple[str, str, float]], keys: Iterable[str] = (), exceptions: Iterable[str] = ()
    ) -> "Dictionary":
        """From (term, key, weight) rows. `keys` come first, then any other key in the order of its first entry."""
        rows = pl.DataFrame(list(entries), schema=ENTRY_COLUMNS, orient="row").unique(maintain_order=True)
        every_key = dict.fromkeys([*keys, *rows["key"].unique(maintain_order=True)])
        return cls(tuple(every_key), rows, tuple(exceptions))
