"""What a dictionary matched."""

from __future__ import annotations

from collections.abc import Iterator

from ..outcome import Exhibit
from .document import Entry, Excerpt, Excerpts, Table
from .found import Found
from .tabulate import bounded, grouped_records

_MOST_ENTRIES = 8
_MOST_UNMATCHED = 40


def matched_entries(found: Found, exhibit: Exhibit) -> Iterator[Table]:
    rows = [
        [Entry(key), Entry(", ".join(f"{r['entry']} {r['share']:.0%} ({r['count']:,})" for r in own[:_MOST_ENTRIES]))]
        for (key,), own in grouped_records(exhibit, "key").items()
    ]
    caption = f"The entries that make up each score in {found.title}"
    note = "Each entry’s share of its key’s score, with its number of matches in parentheses."
    yield bounded(
        Table(found.name("entries"), caption, ["Key", "Leading entries"], rows, note), "the rest are left out"
    )


def unmatched_entries(found: Found, exhibit: Exhibit) -> Iterator[Table]:
    rows = [
        [
            Entry(key),
            Entry(reason),
            Entry(", ".join(r["entry"] for r in own[:_MOST_UNMATCHED]) + ", …" * (len(own) > _MOST_UNMATCHED)),
        ]
        for (key, reason), own in grouped_records(exhibit, "key", "reason").items()
    ]
    caption = f"Entries that counted for nothing in {found.title}"
    table = Table(found.name("unmatched"), caption, ["Key", "Why", "Entries"], rows, folded=True)
    yield bounded(table, "the rest are left out")


def matches_in_context(found: Found, exhibit: Exhibit) -> Iterator[Excerpts]:
    groups = [
        (key, [Excerpt(f"…{r['before']} ", r["match"], f"{' ' * r['after'][:1].isalnum()}{r['after']}…") for r in own])
        for (key,), own in grouped_records(exhibit, "key").items()
    ]
    yield Excerpts(f"The leading matches of {found.title}, in context", groups)
